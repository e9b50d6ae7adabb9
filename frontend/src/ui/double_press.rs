//! One press does one thing. The second half of a double click, and an Enter that is held down,
//! reach neither the same control nor one that has taken its place.

use std::cell::Cell;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent, MouseEvent};

use crate::browser::{around, now};

/// What systems take for a double click, unless they are set otherwise.
const DOUBLE_CLICK_MS: i64 = 500;
/// Every control but those that only show something, or that are meant to be pressed in a row.
const ACTING: &str = ":is(button, a, [role=option]):not([aria-expanded], [role=tab], .node-card, .handle, .repeatable)";
const SHIELD: &str = "click-shield";

thread_local! {
    /// When and where the last click was, if it was on an acting control.
    static CLICK: Cell<Option<(i64, i32, i32)>> = const { Cell::new(None) };
}

pub(super) fn guard() {
    let listener = Closure::<dyn Fn(Event)>::new(|event: Event| {
        let is_second = match event.dyn_ref::<KeyboardEvent>() {
            Some(key) => is_held_enter(key),
            None => event.dyn_ref().is_some_and(is_second_click),
        };
        if is_second {
            event.prevent_default();
            event.stop_immediate_propagation();
        } else if event.type_() == "mousedown" {
            CLICK.set(None);
        } else if let Some(click) = event.dyn_ref() {
            note(click);
        }
    });
    for name in ["mousedown", "click", "keydown"] {
        let function = listener.as_ref().unchecked_ref();
        let _ = window().add_event_listener_with_callback_and_bool(name, function, true);
    }
    listener.forget();
}

fn is_in(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into().ok());
    target.is_some_and(|target: Element| around(&target, selector).is_some())
}

fn is_held_enter(event: &KeyboardEvent) -> bool {
    event.repeat()
        && event.key() == "Enter"
        && !event.shift_key()
        && !is_in(event, ".repeatable, .cm-content, textarea.code")
}

fn is_recent() -> bool {
    CLICK
        .get()
        .is_some_and(|(at, ..)| now() - at < DOUBLE_CLICK_MS)
}

fn is_second_click(event: &MouseEvent) -> bool {
    // The browser's own count holds however late a busy page hears of the click.
    let is_counted = event.detail() == 2 && CLICK.get().is_some();
    is_counted || event.detail() > 2 && is_recent() || is_in(event, &format!("#{SHIELD}"))
}

fn note(event: &MouseEvent) {
    // A click that a key made has a count of 0.
    if event.detail() > 0 && is_in(event, ACTING) {
        CLICK.set(Some((now(), event.client_x(), event.client_y())));
        if document().get_element_by_id(SHIELD).is_none() {
            request_animation_frame(keep_shield);
        }
        raise_shield();
    }
}

/// A dialog that opens lies over the shield, so it is raised again in each frame.
fn keep_shield() {
    if is_recent() {
        raise_shield();
        request_animation_frame(keep_shield);
    } else if let Some(shield) = document().get_element_by_id(SHIELD) {
        shield.remove();
    }
}

/// Covers the few pixels around the click.
fn raise_shield() -> Option<()> {
    let (_, x, y) = CLICK.get()?;
    let under = document().element_from_point(x as f32, y as f32)?;
    if under.id() == SHIELD {
        return None;
    }
    let shield = document().get_element_by_id(SHIELD);
    let shield = shield.or_else(|| document().create_element("div").ok())?;
    let shield: HtmlElement = shield.unchecked_into();
    shield.set_id(SHIELD);
    shield.set_attribute("popover", "manual").ok()?;
    HtmlElement::style(&shield).set_css_text(&format!("left:{x}px;top:{y}px"));
    // Nothing outside a modal dialog can be hit.
    around(&under, "dialog, body")?.append_child(&shield).ok()?;
    shield.show_popover().ok()
}
