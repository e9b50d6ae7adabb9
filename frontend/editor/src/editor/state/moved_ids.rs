//! The ids of the same steps in two versions of a file. A step with no `id` of its own has one that
//! counts positions, so an insertion passes it on to another step.

use std::collections::HashMap;

use baton_lang::{Document, moved_ids};

/// Only the ids that differ. A step that is gone, or cannot be told, has none.
#[derive(Clone, Default, PartialEq)]
pub struct MovedIds(HashMap<String, Option<String>>);

impl MovedIds {
    pub fn between(old: &Document, new: &Document) -> Self {
        if old.source == new.source {
            return Self::default();
        }
        let moved = moved_ids(old, new).into_iter();
        let texts = moved.map(|(old, new)| (old.to_string(), new.map(|new| new.to_string())));
        Self(texts.collect())
    }

    pub fn in_new(&self, old: &str) -> Option<String> {
        self.0.get(old).cloned().unwrap_or(Some(old.to_owned()))
    }

    pub fn in_old(&self, new: &str) -> Option<String> {
        let moved = self.0.iter().find(|(_, to)| to.as_deref() == Some(new));
        let stayed = || (!self.0.contains_key(new)).then(|| new.to_owned());
        moved.map(|(old, _)| old.clone()).or_else(stayed)
    }
}
