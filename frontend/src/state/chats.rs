//! The list of chats, and where the next message goes.

use baton_api::{ChatMessage, ChatSummary, ModelOverrides, RunView};
use leptos::prelude::*;

use super::navigation::Navigation;
use super::remote::Remote;
use super::stream::Stream;
use crate::browser::{focus_soon, recall, recall_json_in_tab, remember, remember_json_in_tab};
use crate::client::{self, Unanswered};
use crate::model::route::Route;

/// Until a chat's first message there is no chat on the server to hold its target.
const NEW_CHAT_TARGET: &str = "baton.new-chat-target";
const STEERING: &str = "baton.steering";
const CHATS_ON_A_PAGE: usize = 50;

#[derive(Clone, Copy)]
pub struct Chats {
    /// The latest `shown`, and one more if there is one.
    pub list: Remote<Vec<ChatSummary>>,
    pub shown: RwSignal<usize>,
    /// The id of the workflow that messages start in the chat on screen.
    pub target: RwSignal<Option<String>>,
    /// What has been chosen for the next message of plain chat.
    pub steering: RwSignal<ModelOverrides>,
    /// A run that this tab has just started, whose canvas has yet to open.
    pub fresh_run: StoredValue<Option<String>>,
    navigation: Navigation,
}

impl Chats {
    pub(super) fn new(stream: Stream, navigation: Navigation) -> Self {
        let shown = RwSignal::new(CHATS_ON_A_PAGE);
        let steering = RwSignal::<ModelOverrides>::new(recall_json_in_tab(STEERING));
        Effect::new(move || remember_json_in_tab(STEERING, &*steering.read()));
        Self {
            shown,
            list: Remote::new(move || {
                stream.track_chats();
                Some(client::chats::list(shown.get() + 1))
            }),
            target: RwSignal::new(None),
            steering,
            fresh_run: StoredValue::new(None),
            navigation,
        }
    }

    pub fn show_more(self) {
        *self.shown.write() += CHATS_ON_A_PAGE;
    }

    pub fn restore_new_chat_target(self) {
        self.target.set(recall(NEW_CHAT_TARGET));
    }

    /// Aims the chat on screen at a workflow, or back at the agent. Elsewhere it starts a new chat.
    pub async fn set_target(self, workflow: Option<String>) -> client::Result<()> {
        let navigation = self.navigation;
        let route = navigation.route.get_untracked();
        if let Route::Chat(id) = &route {
            client::chats::retarget(id, workflow.clone()).await?;
            if navigation.route.get_untracked() != route {
                return Ok(());
            }
        } else {
            remember(NEW_CHAT_TARGET, workflow.as_deref());
            navigation.go_to(Route::NewChat);
        }
        self.target.set(workflow);
        navigation.is_library_open.set(false);
        navigation.is_menu_open.set(false);
        focus_soon(".composer textarea");
        Ok(())
    }

    pub fn send(
        self,
        chat: &str,
        text: String,
        files: Vec<baton_api::Upload>,
    ) -> client::Request<RunView> {
        let steering = self.steering.get_untracked();
        client::chats::send(
            chat,
            &ChatMessage {
                text,
                files,
                steering,
            },
        )
    }

    /// Stores a chat with its first message, goes there, and gives its id.
    pub async fn start(
        self,
        text: String,
        files: Vec<baton_api::Upload>,
    ) -> client::Result<String> {
        let target = self.target.get_untracked();
        // A message that is sent again must go to the chat that may have it already.
        let uploads: Vec<_> = files.iter().map(|file| &file.upload).collect();
        let unanswered = Unanswered::new("new chat", (&target, &text, uploads));
        let (id, is_resend) = match unanswered.recall() {
            Some(id) => (id, true),
            None => (client::chats::create(target).await?.id, false),
        };
        unanswered.keep(&id);
        let view = match self.send(&id, text, files).await {
            Ok(view) => view,
            Err(failure) if failure.is_in_doubt() => return Err(failure),
            Err(failure) => {
                unanswered.forget();
                if !is_resend {
                    // If this fails too, an empty chat stays behind, which does no harm.
                    let _ = client::chats::delete(&id).await;
                }
                return Err(failure);
            }
        };
        unanswered.forget();
        remember(NEW_CHAT_TARGET, None);
        if self.navigation.route.get_untracked() == Route::NewChat {
            self.fresh_run.set_value(Some(view.info.id));
            self.navigation.go_to(Route::Chat(id.clone()));
        }
        Ok(id)
    }

    pub async fn rename(self, id: String, title: String) -> client::Result<()> {
        client::chats::rename(&id, title).await?;
        self.list.reload();
        Ok(())
    }

    pub async fn delete(self, id: String) -> client::Result<()> {
        client::chats::delete(&id).await?;
        self.list.reload();
        if self.navigation.route.get_untracked() == Route::Chat(id) {
            self.navigation.go_to(Route::NewChat);
        }
        Ok(())
    }
}
