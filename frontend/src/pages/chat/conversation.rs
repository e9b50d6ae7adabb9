//! The state of a stored chat that is on screen.

use std::collections::HashMap;

use baton_api::{Chat, RunView};
use leptos::html;
use leptos::prelude::*;

use crate::browser::use_screen_size;
use crate::client;
use crate::model::geometry::Size;
use crate::model::windows::{WindowStack, dock_width};
use crate::state::{AppState, Remote, Run};

#[derive(Clone, Copy)]
pub struct Conversation {
    pub chat: Remote<Chat>,
    pub turns: RwSignal<Vec<Run>>,
    pub windows: RwSignal<WindowStack>,
    pub screen: Signal<Size>,
    pub scroller: NodeRef<html::Div>,
    app: AppState,
    id: StoredValue<String>,
    /// Runs belong to the page, not to whichever effect or request first saw them.
    owner: StoredValue<WeakOwner>,
    known: StoredValue<HashMap<String, Run>>,
    /// Turns sent from here that no loaded copy of the chat has held yet.
    unconfirmed: StoredValue<Vec<Run>>,
}

impl Conversation {
    pub fn open(app: AppState, id: String) -> Self {
        let (track, own_id) = (app.session.stream.chat_tracker(id.clone()), id.clone());
        let conversation = Self {
            chat: Remote::new(move || {
                track();
                Some(client::chats::get(&own_id))
            }),
            turns: RwSignal::default(),
            windows: RwSignal::default(),
            screen: use_screen_size(),
            scroller: NodeRef::new(),
            app,
            id: StoredValue::new(id),
            owner: StoredValue::new(Owner::current().unwrap_or_default().downgrade()),
            known: StoredValue::default(),
            unconfirmed: StoredValue::default(),
        };
        Effect::new(move |_| {
            conversation
                .chat
                .value
                .read()
                .as_ref()
                .map(|chat| conversation.merge(chat))
        });
        conversation
    }

    /// The last turn, while it has not ended.
    pub fn unfinished(self) -> Option<Run> {
        self.turns
            .read()
            .last()
            .copied()
            .filter(|run| !run.status.get().is_finished())
    }

    pub async fn send(self, text: String) -> client::Result<()> {
        let Some(id) = self.id.try_get_value() else {
            return Ok(());
        };
        let view = self.app.chats.send(&id, text).await?;
        if let Some(run) = self.adopt(&view) {
            if !self.turns.read_untracked().contains(&run) {
                self.turns.write().push(run);
                self.unconfirmed.write_value().push(run);
            }
            self.present(run);
        }
        Ok(())
    }

    /// Opens a run's canvas unasked, unless it would cover the conversation.
    pub fn present(self, run: Run) {
        if !run.info.read_value().plain_chat && dock_width(self.screen.get_untracked()).is_some() {
            self.windows.write().show(&run.id());
        }
    }

    pub fn scroll_to_end(self) {
        // The transcript scrolls from its end, which keeps it there as a reply grows.
        if let Some(scroller) = self.scroller.get_untracked() {
            scroller.set_scroll_top(0);
        }
    }

    /// A run that is already known is left to the stream, which is never behind.
    fn merge(self, chat: &Chat) {
        self.app.chats.target.set(chat.summary.workflow.clone());
        let mut turns: Vec<Run> = chat
            .turns
            .iter()
            .filter_map(|view| self.adopt(view))
            .collect();
        self.unconfirmed
            .write_value()
            .retain(|run| !turns.contains(run));
        turns.extend(self.unconfirmed.get_value());
        let fresh = self.app.chats.fresh_run.write_value().take();
        if let Some(&run) = turns.iter().find(|run| Some(run.id()) == fresh) {
            self.present(run);
        }
        self.turns.set(turns);
    }

    /// Gives nothing once the page has been left.
    fn adopt(self, view: &RunView) -> Option<Run> {
        let owner = self.owner.try_get_value()?.upgrade()?;
        let follow = || owner.with(|| Run::follow(view.clone(), self.app.session.stream));
        Some(
            *self
                .known
                .write_value()
                .entry(view.info.id.clone())
                .or_insert_with(follow),
        )
    }
}
