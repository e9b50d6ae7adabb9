//! What is written in a chat's composer. The tab keeps it until the server has it.

use leptos::prelude::*;

use crate::browser::{recall_in_tab, remember_in_tab};

fn key_of(chat: Option<&str>) -> String {
    format!("baton.message:{}", chat.unwrap_or_default())
}

fn keep(key: &str, text: &str) {
    remember_in_tab(key, Some(text).filter(|text| !text.is_empty()));
}

#[derive(Clone, Copy)]
pub struct Draft {
    pub text: RwSignal<String>,
    /// What has left the box, and may yet come back to it.
    sending: RwSignal<String>,
    key: StoredValue<String>,
}

/// A draft on its way. It outlives the page that it was sent from.
pub struct Sending {
    pub text: String,
    draft: Draft,
    key: String,
    is_secret: bool,
}

impl Draft {
    /// What is typed while `is_secret` is neither kept, nor left in the box afterwards.
    pub fn open(chat: Option<&str>, is_secret: Memo<bool>) -> Self {
        let key = key_of(chat);
        let draft = Self {
            text: RwSignal::new(recall_in_tab(&key).unwrap_or_default()),
            sending: RwSignal::default(),
            key: StoredValue::new(key),
        };
        Effect::new(move |was_secret: Option<bool>| {
            let is_secret = is_secret.get();
            if was_secret == Some(true) && !is_secret {
                draft.text.set(String::new());
            }
            let text = draft.sending.get() + &draft.text.read();
            keep(&draft.key.read_value(), if is_secret { "" } else { &text });
            is_secret
        });
        draft
    }

    pub fn take(self, is_secret: bool) -> Sending {
        let text = std::mem::take(&mut *self.text.write());
        if !is_secret {
            self.sending.set(text.clone());
        }
        Sending {
            text,
            draft: self,
            key: self.key.get_value(),
            is_secret,
        }
    }
}

impl Sending {
    /// What was typed meanwhile goes along to the chat that the message has made, if it made one.
    pub fn arrived(self, new_chat: Option<&str>) {
        self.draft.sending.try_set(String::new());
        let kept = recall_in_tab(&self.key).unwrap_or_default();
        let rest = kept.strip_prefix(&self.text).unwrap_or(&kept);
        keep(&self.key, "");
        keep(&new_chat.map_or(self.key, |id| key_of(Some(id))), rest);
        if new_chat.is_some() {
            self.draft.text.try_set(String::new());
        }
    }

    pub fn put_back(self) {
        self.draft.sending.try_set(String::new());
        if !self.is_secret {
            let text = self.draft.text;
            text.try_update(|text| text.insert_str(0, &self.text));
        }
    }
}
