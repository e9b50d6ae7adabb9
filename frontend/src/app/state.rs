//! What every page shares. It lives as long as the tab, so it may be read after any `await`.

use baton_api::{ChatSummary, ChatTarget, Library, LibraryEntry, ModelList, Steering};
use leptos::prelude::*;

use super::router;
use crate::client::http::{self, Method, chat_address};
use crate::client::{Remote, Stream};
use crate::model::route::Route;
use crate::ui::browser::{focus_soon, recall, remember, use_clock};

/// Until a chat's first message there is no chat on the server to hold its target.
const NEW_CHAT_TARGET: &str = "baton.new-chat-target";

#[derive(Clone, Copy)]
pub struct App {
    pub route: RwSignal<Route>,
    pub stream: Stream,
    pub library: Remote<Library>,
    pub chats: Remote<Vec<ChatSummary>>,
    /// The id of the workflow that messages start in the chat on screen.
    pub target: RwSignal<Option<String>>,
    /// A run that this tab has just started, whose canvas has yet to open.
    pub fresh_run: StoredValue<Option<String>>,
    pub models: Remote<ModelList>,
    /// What has been chosen for the next message of plain chat.
    pub steering: RwSignal<Steering>,
    pub is_library_open: RwSignal<bool>,
    pub is_settings_open: RwSignal<bool>,
    /// The agent whose form is open: its file id, unless it is new.
    pub agent_form: RwSignal<Option<Option<String>>>,
    /// Whether the sidebar is out, on a screen too narrow to keep it there.
    pub is_menu_open: RwSignal<bool>,
    pub now: Signal<i64>,
}

impl App {
    pub(super) fn new() -> Self {
        let stream = Stream::open();
        Self {
            route: RwSignal::new(router::current()),
            stream,
            library: Remote::new(move || {
                stream.track_library();
                Some("/api/library".to_owned())
            }),
            chats: Remote::new(move || {
                stream.track_chats();
                Some("/api/chats".to_owned())
            }),
            target: RwSignal::new(None),
            fresh_run: StoredValue::new(None),
            models: Remote::new(move || {
                stream.track_library();
                Some("/api/models".to_owned())
            }),
            steering: RwSignal::default(),
            is_library_open: RwSignal::new(false),
            is_settings_open: RwSignal::new(false),
            agent_form: RwSignal::new(None),
            is_menu_open: RwSignal::new(false),
            now: use_clock(),
        }
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn go_to(self, route: Route) {
        self.is_menu_open.set(false);
        if self.route.get_untracked() != route {
            router::push(&route);
            self.route.set(route);
        }
    }

    pub fn open_menu(self) {
        self.is_menu_open.set(true);
        focus_soon(".sidebar a");
    }

    pub fn entry(self, id: &str) -> Option<LibraryEntry> {
        self.library
            .value
            .read()
            .as_ref()?
            .entries
            .iter()
            .find(|entry| entry.id == id)
            .cloned()
    }

    pub fn active_agent(self) -> Option<LibraryEntry> {
        let id = self.library.value.read().as_ref()?.active_agent.clone();
        self.entry(&id)
    }

    pub fn new_chat_target() -> Option<String> {
        recall(NEW_CHAT_TARGET)
    }

    pub fn forget_new_chat_target() {
        remember(NEW_CHAT_TARGET, None);
    }

    /// Aims the chat on screen at a workflow, or back at the agent. Elsewhere it starts a new chat.
    pub async fn set_target(self, workflow: Option<String>) -> http::Result<()> {
        let route = self.route.get_untracked();
        if let Route::Chat(id) = &route {
            let target = ChatTarget {
                workflow: workflow.clone(),
            };
            http::send(Method::PUT, &chat_address(id, "/target"), &target).await?;
            if self.route.get_untracked() != route {
                return Ok(());
            }
        } else {
            remember(NEW_CHAT_TARGET, workflow.as_deref());
            self.go_to(Route::NewChat);
        }
        self.target.set(workflow);
        self.is_library_open.set(false);
        self.is_menu_open.set(false);
        focus_soon(".composer textarea");
        Ok(())
    }
}
