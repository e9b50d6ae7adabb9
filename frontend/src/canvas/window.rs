//! A canvas in a window that floats over the chat.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::panes::Canvas;
use crate::browser::{around, focus_soon};
use crate::model::geometry::{Point, Size};
use crate::model::route::Route;
use crate::model::windows::{self, WindowStack};
use crate::run::status_badge;
use crate::state::Run;
use crate::ui::{DragHandle, IconButton, icon, icons};

#[component]
pub fn CanvasWindow(
    run: Run,
    /// Which turn of the chat it shows, counted from 1.
    turn: usize,
    stack: RwSignal<WindowStack>,
    screen: Signal<Size>,
) -> impl IntoView {
    let info = run.info.get_value();
    let slot = Memo::new(move |_| stack.read().slot(&run.id()));
    // Absent until the user moves or resizes it.
    let placed = RwSignal::new(None);
    let rect = Memo::new(move |_| match placed.get() {
        Some(rect) => windows::moved(rect, Point::default(), screen.get()),
        None => windows::docked(screen.get(), slot.get().unwrap_or_default()),
    });
    let drag = move |by| {
        placed.set(Some(windows::moved(
            rect.get_untracked(),
            by,
            screen.get_untracked(),
        )))
    };
    let resize = move |by| {
        placed.set(Some(windows::resized(
            rect.get_untracked(),
            by,
            screen.get_untracked(),
        )))
    };
    let close = move || {
        stack.write().hide(&run.id());
        focus_soon(format!("[data-opens='{}']", run.id()));
    };
    let raise = move || {
        _ = slot
            .try_get_untracked()
            .flatten()
            .map(|_| stack.write().raise(&run.id()))
    };
    let on_key = move |event: KeyboardEvent| {
        let is_for_a_dialog = around(&event_target(&event), "dialog").is_some();
        if event.key() == "Escape" && !event.is_composing() && !is_for_a_dialog {
            close();
        }
    };
    view! {
        <div
            class="window"
            role="dialog"
            aria-label=format!("Run canvas: {}, turn {turn}", info.name)
            tabindex="-1"
            data-run=info.id.clone()
            hidden=move || slot.get().is_none()
            style=move || format!("{};--level:{}", rect.get().css(), stack.read().level(&run.id()))
            on:pointerdown=move |_| raise()
            on:focusin=move |_| raise()
            on:keydown=on_key
        >
            <div class="window-bar">
                <DragHandle label="Move window" class="window-grip" on_move=drag />
                {icon(icons::LuWorkflow)}
                <h2>{info.name.clone()}</h2>
                {move || status_badge(run.status.get())}
                <span class="muted tally">{move || run.states.read().tally()}</span>
                <span class="muted window-message">{info.message.clone()}</span>
                <a
                    class="icon-button"
                    href=Route::Run(info.id.clone()).address()
                    title="Open at full size"
                    aria-label="Open at full size"
                >
                    {icon(icons::LuMaximize2)}
                </a>
                <IconButton label="Close canvas" icon=icons::LuX on_press=close />
            </div>
            <Canvas run is_visible=Signal::derive(move || slot.get().is_some()) />
            <DragHandle label="Resize window" class="window-corner" on_move=resize />
        </div>
    }
}
