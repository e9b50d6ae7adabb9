//! The chat pages.

mod attaching;
mod composer;
mod conversation;
mod draft;
mod late_answer;
mod steering;
mod steps;
mod transcript;
mod turn;
mod welcome;

use leptos::prelude::*;

use crate::canvas::CanvasWindow;
use crate::model::format::{UNTITLED_CHAT, chat_title, why_gone};
use crate::model::windows::dock_width;
use crate::state::AppState;
use crate::ui::{EmptyState, PageHead, icons};
use composer::Composer;
use conversation::Conversation;

pub fn new_chat_page(app: AppState) -> AnyView {
    app.chats.restore_new_chat_target();
    view! {
        <div class="page chat">
            <PageHead title=UNTITLED_CHAT />
            <div class="transcript-scroll">{welcome::welcome(app)}</div>
            <Composer app conversation=None />
        </div>
    }
    .into_any()
}

pub fn chat_page(app: AppState, id: String) -> AnyView {
    let conversation = Conversation::open(app, id);
    let Conversation {
        chat,
        turns,
        windows,
        screen,
        ..
    } = conversation;
    let is_gone = Memo::new(move |_| chat.is_not_found());
    let title = Memo::new(move |_| {
        chat.value
            .read()
            .as_ref()
            .map_or("Chat".to_owned(), |chat| chat_title(&chat.summary))
    });
    let is_empty = move || chat.value.read().is_some() && turns.read().is_empty();
    let dock = move || {
        let width = dock_width(screen.get()).filter(|_| !windows.read().is_empty());
        format!("{}px", width.unwrap_or_default())
    };
    let opened = move || {
        let windows = windows.read();
        (conversation.stored.read().earlier as usize + 1..)
            .zip(turns.get())
            .filter(|(_, run)| windows.opened.contains(&run.id()))
            .collect::<Vec<_>>()
    };
    let gone = move || {
        view! {
            <EmptyState
                icon=icons::LuInbox
                title="This chat is gone"
                text=why_gone(app.viewer.is_signed_in())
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
                {transcript::transcript(
                    conversation,
                    view! { <Show when=is_empty>{welcome::welcome(app)}</Show> }.into_any(),
                )}
                <Composer app conversation=Some(conversation) />
                <For each=opened key=|(_, run)| run.id() let((turn, run))>
                    <CanvasWindow run turn stack=windows screen />
                </For>
            </Show>
        </div>
    }
    .into_any()
}
