//! The models and tools that runs are given, built once for each change of the settings.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use baton_connect::Integrations;
use baton_runtime::{Entry, Library, Services, StandIn, refusal};

use crate::error::{Error, Result};
use crate::model_choice;
use crate::sync::locked;

/// Slow enough for a person to see that it streams.
const STAND_IN: StandIn = StandIn {
    pace: Duration::from_millis(25),
};

pub(crate) struct RunServices {
    integrations: Arc<Integrations>,
    /// Whether the stand-in answers for every agent.
    pub offline: bool,
    /// With models, and with the stand-in.
    built: Mutex<[Option<Arc<Services>>; 2]>,
}

impl RunServices {
    pub fn new(integrations: Arc<Integrations>, offline: bool) -> Self {
        Self {
            integrations,
            offline,
            built: Mutex::default(),
        }
    }

    pub fn get(&self, uses_stand_in: bool) -> Arc<Services> {
        let build = || {
            Arc::new(
                self.integrations
                    .services(uses_stand_in.then_some(STAND_IN)),
            )
        };
        let mut built = locked(&self.built);
        built[usize::from(uses_stand_in)]
            .get_or_insert_with(build)
            .clone()
    }

    pub fn forget(&self) {
        *locked(&self.built) = Default::default();
    }

    pub fn model_names(&self) -> Vec<String> {
        let models = self.integrations.models.list().into_iter();
        models.map(|model| model.name).collect()
    }

    pub fn default_model(&self) -> Option<String> {
        self.model_names().into_iter().next()
    }

    /// Refuses a run that would need a model when there is none.
    pub fn uses_stand_in(&self, library: &Library, entry: &Entry, is_picked: bool) -> Result<bool> {
        let has_model = self.default_model().is_some();
        model_choice::uses_stand_in(library, entry, has_model, is_picked || self.offline)
            .map_err(|reason| Error::CannotStart(vec![refusal(reason.to_string())]))
    }
}
