//! The agents, workflows and models that the server has.

use baton_api::{Library, LibraryEntry};
use leptos::prelude::*;

use super::remote::Remote;
use super::stream::Stream;
use crate::client;

#[derive(Clone, Copy)]
pub struct LibraryState {
    pub files: Remote<Library>,
}

impl LibraryState {
    pub fn new(stream: Stream) -> Self {
        Self {
            files: Remote::new(move || {
                stream.track_library();
                Some(client::files::library())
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

    /// The default first.
    pub fn model_names(self) -> Option<Vec<String>> {
        Some(self.files.value.read().as_ref()?.models.clone())
    }
}
