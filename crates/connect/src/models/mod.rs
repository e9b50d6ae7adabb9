//! The operator's named models, over OpenAI's two protocols.

mod chat;
mod format;
mod responses;
mod transport;

use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};

use async_trait::async_trait;
use baton_api::ModelProtocol;
use baton_engine::Reply;
use baton_runtime::{ModelRequest, Models, OnText};
use serde::{Deserialize, Serialize};

use crate::operator_file;
pub use transport::Patience;
use transport::Transport;

pub const NO_MODEL: &str = "no model is connected; add one under Settings, or set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelConfig {
    /// What agents' files and the UI call it.
    pub name: String,
    pub base_url: String,
    pub api_key: String,
    /// What the provider calls it. On Azure, the deployment.
    pub model: String,
    pub protocol: ModelProtocol,
}

impl std::fmt::Debug for ModelConfig {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ModelConfig")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct ModelsFile {
    models: Vec<ModelConfig>,
}

pub struct ModelSet {
    path: PathBuf,
    from_env: Option<ModelConfig>,
    stored: RwLock<Vec<ModelConfig>>,
    transport: Transport,
}

impl ModelSet {
    pub fn open(path: PathBuf, from_env: Option<ModelConfig>) -> Result<Self, String> {
        let set = Self {
            path,
            from_env,
            stored: RwLock::default(),
            transport: Transport::default(),
        };
        set.reload().map(|()| set)
    }

    pub(crate) fn reload(&self) -> Result<(), String> {
        let mut stored = self.stored.write().unwrap_or_else(PoisonError::into_inner);
        let ModelsFile { mut models } = operator_file::read(&self.path)?;
        for config in models.iter_mut().filter(|config| config.name.is_empty()) {
            config.name.clone_from(&config.model);
        }
        *stored = models;
        Ok(())
    }

    pub fn with_patience(mut self, patience: Patience) -> Self {
        self.transport.patience = patience;
        self
    }

    pub fn from_env(&self) -> Option<&ModelConfig> {
        self.from_env.as_ref()
    }

    pub fn stored(&self) -> Vec<ModelConfig> {
        self.stored
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// The default model is the first.
    pub fn list(&self) -> Vec<ModelConfig> {
        self.from_env.iter().cloned().chain(self.stored()).collect()
    }

    pub fn store(&self, models: Vec<ModelConfig>) -> Result<(), String> {
        let mut stored = self.stored.write().unwrap_or_else(PoisonError::into_inner);
        let file = ModelsFile { models };
        operator_file::write(&self.path, &file)?;
        *stored = file.models;
        Ok(())
    }

    /// Calls this model, whatever the agent's file names.
    pub async fn call(
        &self,
        config: &ModelConfig,
        request: &ModelRequest,
        on_text: OnText<'_>,
    ) -> Result<Reply, String> {
        let reply = match config.protocol {
            ModelProtocol::Chat => chat::complete(&self.transport, config, request, on_text).await,
            ModelProtocol::Responses => {
                responses::complete(&self.transport, config, request, on_text).await
            }
        };
        // Some providers quote a wrong key back.
        let without_key = |cause: String| {
            if config.api_key.len() < 8 {
                cause
            } else {
                cause.replace(&config.api_key, "***")
            }
        };
        let reply = reply.map_err(|cause| {
            format!("the model `{}` failed: {}", config.name, without_key(cause))
        })?;
        Ok(Reply {
            model: config.name.clone(),
            ..reply
        })
    }
}

#[async_trait]
impl Models for ModelSet {
    async fn complete(&self, request: &ModelRequest, on_text: OnText<'_>) -> Result<Reply, String> {
        let models = self.list();
        let named = |name: &String| {
            models
                .iter()
                .find(|config| config.name == *name)
                .or_else(|| models.iter().find(|config| config.model == *name))
        };
        let config = request
            .agent
            .models
            .iter()
            .find_map(named)
            .or(models.first())
            .ok_or(NO_MODEL)?;
        self.call(config, request, on_text).await
    }
}
