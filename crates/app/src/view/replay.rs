//! A run's state and its secrets, as a fold of its events.

use baton_engine::{Event, Run, Secrets};

use super::fold::Fold;
use super::mask::Mask;
use crate::error::Result;

pub(super) struct Replay {
    pub run: Run,
    secrets: Secrets,
}

impl Replay {
    pub fn new(fresh: Run) -> Self {
        Self {
            run: fresh,
            secrets: Secrets::default(),
        }
    }

    /// A value may turn out to be a secret only later, so this is for after the last event.
    pub fn mask(&mut self) -> Mask {
        self.secrets.add_given_to(&self.run);
        Mask(self.secrets.redactor())
    }

    /// `watch` sees the run as [`Run::apply_watched`] shows it.
    pub fn add_watched(&mut self, event: &Event, watch: impl FnMut(&Run)) -> Result<()> {
        self.secrets.add_event(event);
        Ok(self.run.apply_watched(event, watch)?)
    }
}

impl Fold for Replay {
    fn add(&mut self, event: &Event) -> Result<()> {
        self.add_watched(event, |_| {})
    }
}
