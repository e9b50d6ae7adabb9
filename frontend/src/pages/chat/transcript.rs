//! A chat's turns. Older ones load as the reader scrolls back to them.

use leptos::prelude::*;

use super::conversation::{Conversation, Paging};
use super::turn;

use crate::model::format::count;
use crate::ui::{Button, placeholder};

/// Older turns are asked for this many pixels before the top comes into sight.
const LOOKAHEAD: i32 = 600;

/// `after` follows the turns in the area that scrolls.
pub fn transcript(conversation: Conversation, after: AnyView) -> AnyView {
    let Conversation {
        chat,
        turns,
        paging,
        scroller,
        ..
    } = conversation;
    let on_scroll = move |_| {
        // It scrolls from its end, so its position is negative.
        let above = scroller
            .get_untracked()
            .map(|area| area.scroll_height() - area.client_height() + area.scroll_top());
        let has_failed = paging.get_untracked() == Paging::Failed;
        if above.is_some_and(|above| above < LOOKAHEAD) && !has_failed {
            conversation.load_earlier();
        }
    };
    // A screen reader should not read out older turns as if they had just been said.
    let is_quiet = move || {
        matches!(paging.get(), Paging::Loading | Paging::Loaded)
            && conversation.unfinished().is_none()
    };
    view! {
        <div class="transcript-scroll" node_ref=scroller on:scroll=on_scroll>
            <div
                class="transcript"
                role="log"
                aria-label="Conversation"
                aria-live=move || is_quiet().then_some("off")
            >
                {placeholder(chat)}
                {earlier(conversation)}
                <For
                    each=move || turns.get()
                    key=|run| run.id()
                    children=move |run| turn::turn(conversation, run)
                />
            </div>
            {after}
        </div>
    }
    .into_any()
}

fn earlier(conversation: Conversation) -> AnyView {
    let earlier = Memo::new(move |_| conversation.stored.read().earlier);

    let content = move || {
        let earlier = Some(earlier.get()).filter(|&earlier| earlier > 0)?;
        let label = format!("Show earlier ({})", count(earlier, "turn"));
        let on_press = move || conversation.load_earlier();
        Some(view! { <Button label look="small earlier-turns" on_press /> })
    };
    content.into_any()
}
