//! The operator's named models, over OpenAI's protocols.

mod call;
mod chat;
mod config;
mod embeddings;
mod error;
mod format;
mod habits;
mod responses;
mod schema;
mod stream;
mod surrogates;
mod transport;
mod turns;
mod window;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use async_trait::async_trait;
use baton_engine::Reply;
use baton_lang::ModelNames;
use baton_runtime::{Embedder, ModelRequest, Models, OnText};
use serde::{Deserialize, Serialize};

use crate::operator_file::{self, FileError};
use call::Caller;
pub use config::ModelConfig;
pub use transport::RetryPolicy;

pub const NO_MODEL: &str = "no model is connected; add one under Settings, or set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL";

/// Lies beside the models' file, and lists every name that has been in it.
const NAMES_FILE: &str = "model-names.json";

#[derive(Default, Serialize, Deserialize)]
struct ModelsFile {
    models: Vec<ModelConfig>,
}

#[derive(Default)]
struct Stored {
    models: Vec<ModelConfig>,
    ever_used: BTreeSet<String>,
}

#[derive(Default)]
pub struct ModelSet {
    path: PathBuf,
    from_env: Vec<ModelConfig>,
    stored: RwLock<Stored>,
    caller: Caller,
}

impl ModelSet {
    pub fn open(
        path: PathBuf,
        from_env: impl IntoIterator<Item = ModelConfig>,
    ) -> Result<Self, FileError> {
        let set = Self {
            path,
            from_env: from_env.into_iter().collect(),
            ..Self::default()
        };
        set.reload().map(|()| set)
    }

    /// One model that no file holds, and of which nothing has been learnt.
    pub fn only(config: ModelConfig) -> Self {
        Self {
            from_env: vec![config],
            ..Self::default()
        }
    }

    fn read_models(&self) -> Result<Vec<ModelConfig>, FileError> {
        let ModelsFile { mut models } = operator_file::read(&self.path)?;
        for config in &mut models {
            config.model = config.model.trim().to_owned();
            let name = Some(config.name.trim()).filter(|name| !name.is_empty());
            config.name = name.unwrap_or(&config.model).to_owned();
        }
        Ok(models)
    }

    pub(crate) fn reload(&self) -> Result<(), FileError> {
        let mut stored = self.stored.write().unwrap_or_else(PoisonError::into_inner);
        self.take_in(&mut stored, self.read_models()?)
    }

    fn take_in(&self, stored: &mut Stored, models: Vec<ModelConfig>) -> Result<(), FileError> {
        let path = self.path.with_file_name(NAMES_FILE);
        let recorded: BTreeSet<String> = operator_file::read(&path)?;
        let names = models.iter().flat_map(|model| [&model.name, &model.model]);
        stored.ever_used.extend(names.chain(&recorded).cloned());
        stored.models = models;
        self.caller.forget();
        if stored.ever_used != recorded
            && let Err(problem) = operator_file::write(&path, &stored.ever_used)
        {
            // The folder may be read-only, and the models work all the same.
            tracing::info!("{problem}");
        }
        Ok(())
    }

    pub fn with_retries(mut self, retries: RetryPolicy) -> Self {
        self.caller.transport.retries = retries;
        self
    }

    pub fn from_env(&self) -> &[ModelConfig] {
        &self.from_env
    }

    pub fn stored(&self) -> Vec<ModelConfig> {
        let stored = self.stored.read().unwrap_or_else(PoisonError::into_inner);
        stored.models.clone()
    }

    /// Those of the environment come first.
    pub fn all(&self) -> Vec<ModelConfig> {
        self.from_env.iter().cloned().chain(self.stored()).collect()
    }

    /// Those that can answer for agents. The default model is the first.
    pub fn list(&self) -> Vec<ModelConfig> {
        let mut models = self.all();
        models.retain(|config| !config.embeds());
        models
    }

    /// The first model that is for embeddings.
    pub fn embedder(self: &Arc<Self>) -> Option<Arc<dyn Embedder>> {
        let (set, config) = (
            self.clone(),
            self.all().into_iter().find(ModelConfig::embeds)?,
        );
        Some(Arc::new(embeddings::EmbeddingModel { set, config }))
    }

    pub(crate) fn names(&self) -> ModelNames {
        self.names_of(&self.list())
    }

    fn names_of(&self, models: &[ModelConfig]) -> ModelNames {
        let stored = self.stored.read().unwrap_or_else(PoisonError::into_inner);
        let names = |config: &ModelConfig| (config.name.clone(), config.model.clone());
        ModelNames {
            configured: models.iter().map(names).collect(),
            ever_used: stored.ever_used.iter().cloned().collect(),
            unpriced: (models.iter().filter(|config| config.prices().is_none()))
                .map(|config| config.name.clone())
                .collect(),
        }
    }

    /// False, and nothing is written, if someone has edited the file since it was read.
    pub fn store(&self, models: Vec<ModelConfig>) -> Result<bool, FileError> {
        let mut stored = self.stored.write().unwrap_or_else(PoisonError::into_inner);
        if self.read_models()? != stored.models {
            return Ok(false);
        }
        let file = ModelsFile { models };
        operator_file::write(&self.path, &file)?;
        self.take_in(&mut stored, file.models).map(|()| true)
    }
}

#[async_trait]
impl Models for ModelSet {
    async fn complete(&self, request: &ModelRequest, on_text: OnText<'_>) -> Result<Reply, String> {
        let models = self.list();
        let chosen = self
            .names_of(&models)
            .choose(&request.agent.models)
            .map_err(|unknown| unknown.to_string())?;
        let config = models.get(chosen.unwrap_or(0)).ok_or(NO_MODEL)?;
        match window::call_within(&self.caller, config, request, on_text).await {
            Ok(reply) => Ok(Reply {
                model: config.name.clone(),
                cost: config.cost_of(&reply),
                ..reply
            }),
            Err(cause) if cause.is_past_the_window() => Err(format!(
                "{}. It is more than the model can read, so send less",
                config.failure(&cause).trim_end_matches('.')
            )),
            Err(cause) => Err(config.failure(&cause)),
        }
    }
}
