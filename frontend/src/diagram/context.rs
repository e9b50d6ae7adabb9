use leptos::prelude::*;

use super::camera::Camera;
use crate::model::states::RunStates;

/// What every part of one diagram needs.
#[derive(Clone, Copy)]
pub(super) struct Scene {
    pub camera: Camera,
    pub states: Option<Memo<RunStates>>,
    pub decorate: Option<Callback<String, AnyView>>,
    pub on_select: Option<Callback<String>>,
    pub on_trigger: Option<Callback<()>>,
}
