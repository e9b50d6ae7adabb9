//! The models and tools that runs are given, built once for each change of the settings.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use baton_connect::Integrations;
use baton_knowledge::{Bases, Searcher};
use baton_runtime::{Entry, Library, Services, StandIn, refusal};

use crate::error::{Error, Result};
use crate::model_choice;
use crate::sync::locked;

/// Slow enough for a person to see that it streams.
const STAND_IN: StandIn = StandIn {
    pace: Duration::from_millis(25),
};

/// So long a search waits for embeddings, before it goes by words alone.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct RunServices {
    integrations: Arc<Integrations>,
    pub bases: Arc<Bases>,
    /// Whether the stand-in answers for every agent.
    pub offline: bool,
    /// With models, and with the stand-in.
    built: Mutex<[Option<Arc<Services>>; 2]>,
}

impl RunServices {
    pub fn new(
        integrations: Arc<Integrations>,
        agents: Option<&std::path::Path>,
        offline: bool,
    ) -> Self {
        Self {
            bases: Bases::new(agents, &integrations.settings().data_dir),
            integrations,
            offline,
            built: Mutex::default(),
        }
    }

    pub fn get(&self, uses_stand_in: bool) -> Arc<Services> {
        let build = || {
            Arc::new(Services {
                knowledge: Some(Arc::new(self.searcher(uses_stand_in))),
                ..(self.integrations).services(uses_stand_in.then_some(STAND_IN))
            })
        };
        let mut built = locked(&self.built);
        built[usize::from(uses_stand_in)]
            .get_or_insert_with(build)
            .clone()
    }

    /// With the stand-in, no model is called.
    pub fn searcher(&self, uses_stand_in: bool) -> Searcher {
        let embedder = self.integrations.models.embedder();
        Searcher {
            bases: self.bases.clone(),
            embedder: embedder.filter(|_| !uses_stand_in && !self.offline),
            patience: PATIENCE,
        }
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
