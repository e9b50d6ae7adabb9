//! The agents, workflows and models that the server has.

use baton_api::{Library, LibraryEntry, ModelEntry, ModelList};
use leptos::prelude::*;

use super::remote::Remote;
use super::stream::Stream;
use crate::client;

#[derive(Clone, Copy)]
pub struct LibraryState {
    pub files: Remote<Library>,
    pub models: Remote<ModelList>,
}

impl LibraryState {
    pub fn new(stream: Stream) -> Self {
        Self {
            files: Remote::new(move || {
                stream.track_library();
                Some(client::files::library())
            }),
            models: Remote::new(move || {
                stream.track_library();
                Some(client::settings::models())
            }),
        }
    }

    pub fn entry(self, id: &str) -> Option<LibraryEntry> {
        let files = self.files.value.read();
        let mut entries = files.as_ref()?.entries.iter();
        entries.find(|entry| entry.id == id).cloned()
    }

    pub fn active_agent(self) -> Option<LibraryEntry> {
        let id = self.files.value.read().as_ref()?.active_agent.clone();
        self.entry(&id)
    }

    /// Why files cannot be written, if they cannot.
    pub fn read_only(self) -> Option<String> {
        self.files.value.read().as_ref()?.read_only.clone()
    }

    /// Saves the list of models as `change` leaves it.
    pub async fn change_models(
        self,
        change: impl FnOnce(&mut Vec<ModelEntry>),
    ) -> client::Result<()> {
        let mut list = client::settings::models().await?;
        change(&mut list.models);
        client::settings::save_models(&list).await?;
        self.models.reload();
        Ok(())
    }
}
