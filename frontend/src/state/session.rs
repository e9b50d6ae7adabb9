//! The tab's link to the server, and its clock.

use leptos::prelude::*;

use super::stream::Stream;
use crate::browser::use_clock;

#[derive(Clone, Copy)]
pub struct Session {
    pub stream: Stream,
    pub now: Signal<i64>,
}

impl Session {
    pub(super) fn start() -> Self {
        Self {
            stream: Stream::open(),
            now: use_clock(),
        }
    }
}
