//! Which of a run's questions the viewer may answer.

use baton_api::{Question, RunInfo};
use leptos::prelude::*;

use super::viewer::Viewer;
use crate::model::assignees;

#[derive(Clone, Copy)]
pub struct Answering {
    /// For the questions that nothing else decides.
    usual: bool,
    /// Without one, assignees do not count: whoever tests a workflow answers in their place.
    viewer: Option<Viewer>,
}

impl Answering {
    pub fn of(run: &RunInfo) -> Self {
        Self {
            usual: run.rights.steer,
            viewer: use_context().filter(|_| !run.test),
        }
    }

    /// Where the server has said.
    pub fn settled(usual: bool) -> Self {
        let viewer = None;
        Self { usual, viewer }
    }

    /// It follows changes of the viewer's groups.
    pub fn allows(self, question: &Question) -> bool {
        let Some(viewer) = self.viewer.filter(|_| !question.assignees.is_empty()) else {
            return self.usual;
        };
        let me = viewer.me.value.read();
        (me.as_ref()).is_some_and(|me| assignees::may_answer(me, &question.assignees))
    }
}
