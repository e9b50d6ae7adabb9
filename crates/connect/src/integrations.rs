//! The operator's settings, turned into services.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use baton_lang::{CallClass, Policy};
use baton_runtime::{Env, Function, Models, Services, StandIn};

use crate::mail::Mailer;
use crate::mcp::McpPool;
use crate::models::{ModelConfig, ModelSet};
use crate::operator_file::FileError;
use crate::web::{GuardedWeb, PrivateHost, Reach};
use crate::{functions, operator_file};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Holds `models.json`, `mcp-tools.json` and `http-headers.json`.
    pub data_dir: PathBuf,
    /// The model that the environment names, which is then the default.
    pub model: Option<ModelConfig>,
    /// The model for embeddings that the environment names.
    pub embeddings: Option<ModelConfig>,
    pub max_steps: Option<u64>,
    pub enabled: Vec<CallClass>,
    pub allowed_hosts: Vec<String>,
    /// These are allowed too.
    pub private_hosts: Vec<PrivateHost>,
    pub http_timeout: Duration,
    pub env_allowed: Vec<String>,
    pub mcp_file: PathBuf,
    /// The folder of the file and shell tools, if they are on.
    pub workspace: Option<PathBuf>,
    pub mailer: Option<Arc<Mailer>>,
}

pub struct Integrations {
    pub models: Arc<ModelSet>,
    pub mcp: Arc<McpPool>,
    pub env: Env,
    pub web: Arc<GuardedWeb>,
    functions: Vec<Arc<dyn Function>>,
    settings: Settings,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the workspace {} cannot be opened: {}", .0.display(), .1)]
    Workspace(PathBuf, std::io::Error),
}

impl Integrations {
    /// Reads the operator's files. Nothing is contacted until a run needs it.
    pub fn open(settings: Settings) -> Result<Self, OpenError> {
        let file = |name| settings.data_dir.join(name);
        let value = |name: &String| Some((name.clone(), std::env::var(name).ok()?));
        let headers = operator_file::read(&file("http-headers.json"))?;
        let mut functions =
            functions::built_in(settings.workspace.as_deref()).map_err(|cause| {
                OpenError::Workspace(settings.workspace.clone().unwrap_or_default(), cause)
            })?;
        functions.extend(settings.mailer.as_ref().and_then(Mailer::function));
        let from_env = settings.model.iter().chain(&settings.embeddings).cloned();
        Ok(Self {
            models: Arc::new(ModelSet::open(file("models.json"), from_env)?),
            mcp: Arc::new(McpPool::open(&settings.mcp_file, file("mcp-tools.json"))?),
            env: settings.env_allowed.iter().filter_map(value).collect(),
            web: Arc::new(GuardedWeb::new(
                Reach::new(
                    settings.allowed_hosts.clone(),
                    settings.private_hosts.clone(),
                ),
                settings.http_timeout,
                headers,
            )),
            functions,
            settings,
        })
    }

    /// Reads the models and the switched-on tools again, as another process may have written them.
    pub fn reload(&self) -> Result<(), FileError> {
        self.models.reload()?;
        self.mcp.reload()
    }

    pub fn policy(&self) -> Policy {
        Policy {
            assignees: None,
            max_steps: self.settings.max_steps,
            enabled: self.settings.enabled.clone(),
            allowed_hosts: (self.settings.allowed_hosts.iter().cloned())
                .chain(self.settings.private_hosts.iter().map(ToString::to_string))
                .collect(),
            connections: self.web.connections.origins(),
            knowledge: None,
            env_allowed: self.settings.env_allowed.clone(),
            functions: self
                .functions
                .iter()
                .map(|function| function.describe().name)
                .collect(),
            function_signatures: (self.functions.iter().map(|function| function.describe()))
                .map(|info| (info.name.clone(), info.signature()))
                .collect(),
            mcp_servers: self.mcp.facts(),
            mcp_signatures: self.mcp.signatures(),
            models: self.models.names(),
        }
    }

    /// The policy for the files of an agents folder, which knows that folder's knowledge bases.
    pub fn policy_in(&self, folder: &std::path::Path) -> Policy {
        Policy {
            knowledge: Some(baton_runtime::knowledge_bases(folder)),
            ..self.policy()
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn functions(&self) -> &[Arc<dyn Function>] {
        &self.functions
    }

    /// With a stand-in, no model is called.
    pub fn services(&self, stand_in: Option<StandIn>) -> Services {
        Services {
            models: stand_in.map_or(self.models.clone() as Arc<dyn Models>, |stand_in| {
                Arc::new(stand_in)
            }),
            functions: self.functions.clone(),
            mcp: Some(self.mcp.clone()),
            web: Some(self.web.clone()),
            knowledge: None,
            policy: self.policy(),
        }
    }
}
