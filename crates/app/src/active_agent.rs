//! The agent that answers plain chat.

use std::sync::Arc;

use baton_api::{CORE_AGENT, EntryKind};
use baton_runtime::{Entry, Library, SourceFile};
use baton_store::Store;

use crate::access::{Author, Member};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::notifications::{Change, Notifications};
use crate::sources::Sources;

const SETTING: &str = "active_agent";

pub struct ActiveAgent {
    pub(crate) store: Store,
    pub(crate) audit: Audit,
    pub(crate) sources: Arc<Sources>,
    pub(crate) notifications: Arc<Notifications>,
}

impl ActiveAgent {
    pub async fn id(&self, _: &Member) -> Result<String> {
        Ok(self.with_library().await?.0)
    }

    /// For one who has just looked at the folder.
    pub(crate) async fn id_in(&self, library: &Library) -> Result<String> {
        Ok(or_built_in(self.store.setting(SETTING).await?, library))
    }

    /// Its id, and a library to run it from.
    pub(crate) async fn with_library(&self) -> Result<(String, Arc<Library>)> {
        let chosen = self.store.setting(SETTING).await?;
        let library = self
            .sources
            .library_for(chosen.as_deref().unwrap_or(CORE_AGENT));
        Ok((or_built_in(chosen, &library), library))
    }

    pub async fn choose(&self, author: &Author, id: &str) -> Result<()> {
        let library = self.sources.library();
        let mut files = library.check_context().files.iter();
        let found = files.find(|file| file.id == id && file.kind == EntryKind::Prompt);
        if let Some(problem) = &found.ok_or_else(|| Error::not_found("agent"))?.problem {
            return Err(Error::invalid(format!(
                "this agent has a problem: {problem}"
            )));
        }
        self.store.set_setting(SETTING, id).await?;
        self.notifications.publish(Change::Library);
        self.audit
            .record(author, "settings.active_agent", id, "")
            .await;
        Ok(())
    }
}

/// The built-in agent stands in for one whose file has gone.
fn or_built_in(chosen: Option<String>, library: &Library) -> String {
    let is_agent = |entry: &Entry| entry.document.agent().is_some();
    let chosen = chosen.filter(|id| library.entry(id).is_some_and(is_agent));
    chosen.unwrap_or_else(|| CORE_AGENT.to_owned())
}

/// Plain chat is a workflow of one step, so an agent behaves the same there as anywhere.
pub(crate) fn plain_chat(library: &Library, agent: &str) -> Entry {
    let step = serde_json::json!({"kind": "InvokeAzureAgent", "id": "reply", "displayName": "Reply", "agent": {"name": agent}});
    let text = serde_json::json!({"actions": [step]}).to_string();
    library.check_unsaved(SourceFile::new(".chat", text))
}
