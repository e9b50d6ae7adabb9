//! The chat pages.

mod composer;
mod conversation;
mod steering;
mod steps;
mod turn;
mod welcome;

use baton_api::{ChatMessage, ChatSummary, ChatTarget, RunView};
use leptos::prelude::*;

use crate::app::{App, PageHead};
use crate::canvas::CanvasWindow;
use crate::client::http::{self, Method, chat_address};
use crate::model::route::Route;
use crate::model::windows::dock_width;
use crate::ui::{EmptyState, icons};
use composer::Composer;
use conversation::Conversation;

const UNTITLED: &str = "New chat";

pub fn title_of(chat: &ChatSummary) -> String {
    if chat.title.is_empty() {
        UNTITLED.to_owned()
    } else {
        chat.title.clone()
    }
}

pub fn new_chat_page() -> AnyView {
    let app = App::get();
    app.target.set(App::new_chat_target());
    view! {
        <div class="page chat">
            <PageHead title=UNTITLED />
            <div class="transcript-scroll">{welcome::welcome(app)}</div>
            <Composer conversation=None />
        </div>
    }
    .into_any()
}

pub fn chat_page(id: String) -> AnyView {
    let app = App::get();
    let conversation = Conversation::open(app, id);
    let Conversation {
        chat,
        turns,
        windows,
        screen,
        ..
    } = conversation;
    let is_gone = Memo::new(move |_| {
        chat.failure
            .read()
            .as_ref()
            .is_some_and(http::Failure::is_not_found)
    });
    let title = Memo::new(move |_| {
        chat.value
            .read()
            .as_ref()
            .map_or("Chat".to_owned(), |chat| title_of(&chat.summary))
    });
    let is_empty = move || chat.value.read().is_some() && turns.read().is_empty();
    let dock = move || {
        let width = dock_width(screen.get()).filter(|_| !windows.read().is_empty());
        format!("{}px", width.unwrap_or_default())
    };
    let opened = move || {
        let windows = windows.read();
        (1..)
            .zip(turns.get())
            .filter(|(_, run)| windows.opened.contains(&run.id()))
            .collect::<Vec<_>>()
    };
    let gone = || {
        view! {
            <EmptyState
                icon=icons::LuInbox
                title="This chat is gone"
                text="It was deleted, or the link is wrong."
            >
                <a class="button" href="/">
                    "Start a new chat"
                </a>
            </EmptyState>
        }
    };
    view! {
        <div class="page chat" style:padding-right=dock>
            <PageHead title />
            <Show when=move || !is_gone.get() fallback=gone>
                <div class="transcript-scroll" node_ref=conversation.scroller>
                    <div class="transcript" role="log" aria-label="Conversation">
                        {chat.placeholder()}
                        <For
                            each=move || turns.get()
                            key=|run| run.id()
                            children=move |run| turn::turn(conversation, run)
                        />
                    </div>
                    <Show when=is_empty>{welcome::welcome(app)}</Show>
                </div>
                <Composer conversation=Some(conversation) />
                <For each=opened key=|(_, run)| run.id() let((turn, run))>
                    <CanvasWindow run turn stack=windows screen />
                </For>
            </Show>
        </div>
    }
    .into_any()
}

async fn post_message(app: App, chat: &str, text: String) -> http::Result<RunView> {
    let message = ChatMessage {
        text,
        steering: app.steering.get_untracked(),
    };
    let address = chat_address(chat, "/messages");
    http::post(&address, &message).await
}

/// Stores a chat with its first message, and goes there.
async fn start_chat(app: App, text: String) -> http::Result<()> {
    let target = ChatTarget {
        workflow: app.target.get_untracked(),
    };
    let chat: ChatSummary = http::post("/api/chats", &target).await?;
    match post_message(app, &chat.id, text).await {
        Ok(view) => {
            App::forget_new_chat_target();
            if app.route.get_untracked() == Route::NewChat {
                app.fresh_run.set_value(Some(view.info.id));
                app.go_to(Route::Chat(chat.id));
            }
            Ok(())
        }
        Err(failure) => {
            // If this fails too, an empty chat stays behind, which does no harm.
            let _ = http::call(Method::DELETE, &chat_address(&chat.id, "")).await;
            Err(failure)
        }
    }
}
