//! The state of a stored chat that is on screen.

use std::collections::HashMap;

use baton_api::{Chat, RunView, Upload};
use leptos::html;
use leptos::prelude::*;

use crate::browser::{focus, focused, use_screen_size};
use crate::client;
use crate::model::geometry::Size;
use crate::model::turns::Turns;
use crate::model::windows::{WindowStack, dock_width};
use crate::state::{AppState, Remote, Run};
use crate::ui::toast;

/// Where loading older turns stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Paging {
    Idle,
    Loading,
    /// The latest change to the transcript was that older turns came.
    Loaded,
    /// Scrolling does not ask again, but the button does.
    Failed,
}

#[derive(Clone, Copy)]
pub struct Conversation {
    pub chat: Remote<Chat>,
    /// What is on screen: the stored turns, and then the unconfirmed ones.
    pub turns: RwSignal<Vec<Run>>,
    pub stored: RwSignal<Turns<Run>>,
    pub paging: RwSignal<Paging>,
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
                Some(client::chats::get(&own_id, None))
            }),
            turns: RwSignal::default(),
            stored: RwSignal::default(),
            paging: RwSignal::new(Paging::Idle),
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

    pub fn id(self) -> String {
        self.id.get_value()
    }

    /// The last turn, while it has not ended.
    pub fn unfinished(self) -> Option<Run> {
        self.turns
            .read()
            .last()
            .copied()
            .filter(|run| !run.status.get().is_finished())
    }

    /// Whether this message may have started a turn already.
    pub fn is_resend(self, text: &str, files: &[Upload]) -> bool {
        let request = self
            .app
            .chats
            .send(&self.id(), text.to_owned(), files.to_vec());
        request.call.is_resend()
    }

    pub async fn send(self, text: String, files: Vec<Upload>) -> client::Result<()> {
        let Some(id) = self.id.try_get_value() else {
            return Ok(());
        };
        let view = self.app.chats.send(&id, text, files).await?;
        if let Some(run) = self.adopt(&view) {
            if !self.turns.read_untracked().contains(&run) {
                self.expect_news();
                self.turns.write().push(run);
                self.unconfirmed.write_value().push(run);
            }
            self.present(run);
        }
        Ok(())
    }

    pub fn load_earlier(self) {
        let next = self.stored.read_untracked().next.clone();
        let Some(next) = next.filter(|_| self.paging.get_untracked() != Paging::Loading) else {
            return;
        };
        self.paging.set(Paging::Loading);
        let request = client::chats::get(&self.id.read_value(), Some(&next));
        leptos::task::spawn_local(async move {
            match request.await {
                _ if self.paging.is_disposed() => {}
                Ok(chat) => {
                    self.keep_place();
                    let page = self.page_of(&chat);
                    self.stored.write().take_earlier(&next, page);
                    self.show_turns();
                }
                Err(failure) => {
                    self.paging.set(Paging::Failed);
                    toast(failure.message);
                }
            }
        });
    }

    /// Drawing older turns puts the others back into the page, which loses the focus and what the
    /// browser was holding still. This restores both before they are seen, and ends the loading.
    fn keep_place(self) {
        let place = self
            .scroller
            .get_untracked()
            .map(|area| (area.scroll_top(), area));
        let (held, first) = (
            focused(),
            self.turns.read_untracked().first().map(|run| run.id()),
        );
        request_animation_frame(move || {
            match held {
                Some(held) if held.is_connected() => _ = held.focus(),
                // It was the button, so the focus stays with what is being read.
                _ => focus(&format!(".turn[data-run='{}']", first.unwrap_or_default())),
            }
            if let Some((from_the_end, area)) = place {
                area.set_scroll_top(from_the_end);
            }
            self.paging.try_set(Paging::Loaded);
        });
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
        let page = self.page_of(chat);
        let fresh = self.app.chats.fresh_run.write_value().take();
        if let Some(&run) = page.loaded.iter().find(|run| Some(run.id()) == fresh) {
            self.present(run);
        }
        self.expect_news();
        self.stored.write().take_latest(page);
        self.show_turns();
    }

    fn expect_news(self) {
        if self.paging.get_untracked() == Paging::Loaded {
            self.paging.set(Paging::Idle);
        }
    }

    fn page_of(self, chat: &Chat) -> Turns<Run> {
        Turns {
            loaded: chat
                .turns
                .iter()
                .filter_map(|view| self.adopt(view))
                .collect(),
            earlier: chat.earlier,
            next: chat.next.clone(),
        }
    }

    fn show_turns(self) {
        let mut turns = self.stored.read_untracked().loaded.clone();
        self.unconfirmed
            .write_value()
            .retain(|run| !turns.contains(run));
        turns.extend(self.unconfirmed.get_value());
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
