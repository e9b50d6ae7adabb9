//! Small pieces of the browser, as functions and signals. Each cleans up with its owner.

use std::time::Duration;

use leptos::prelude::*;
use leptos::{ev, html};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, HtmlElement, KeyboardEvent, MouseEvent, ResizeObserver};

use crate::model::geometry::{Point, Size, point, size};

/// The `keyCode` of a key that an input method has taken.
const IME_KEY_CODE: u32 = 229;

pub fn now() -> i64 {
    js_sys::Date::now() as i64
}

/// In the user's language and time zone.
pub fn local_time(time: i64) -> String {
    time_with(time, &[])
}

/// To the minute, and with the year only if that is not this one.
pub fn brief_time(time: i64) -> String {
    let year = |time: i64| js_sys::Date::new(&(time as f64).into()).get_full_year();
    let parts = [
        ("year", "numeric"),
        ("month", "short"),
        ("day", "numeric"),
        ("hour", "numeric"),
        ("minute", "2-digit"),
    ];
    time_with(time, &parts[usize::from(year(time) == year(now()))..])
}

fn time_with(time: i64, parts: &[(&str, &str)]) -> String {
    let options = js_sys::Object::new();
    for (part, style) in parts {
        let _ = js_sys::Reflect::set(&options, &(*part).into(), &(*style).into());
    }
    let language = window()
        .navigator()
        .language()
        .unwrap_or_else(|| "en".to_owned());
    js_sys::Date::new(&(time as f64).into())
        .to_locale_string(&language, &options)
        .into()
}

/// The time, updated every second.
pub fn use_clock() -> Signal<i64> {
    let time = RwSignal::new(now());
    if let Ok(timer) = set_interval_with_handle(move || time.set(now()), Duration::from_secs(1)) {
        on_cleanup(move || timer.clear());
    }
    time.into()
}

pub fn screen_size() -> Size {
    let root = document().document_element();
    root.map(|root| size(root.client_width().into(), root.client_height().into()))
        .unwrap_or_default()
}

pub fn use_screen_size() -> Signal<Size> {
    let screen = RwSignal::new(screen_size());
    let listener = window_event_listener(ev::resize, move |_| screen.set(screen_size()));
    on_cleanup(move || listener.remove());
    screen.into()
}

struct Observation {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// Keeps `measured` at the element's size. A hidden element keeps the size that it last had.
pub fn watch_size(element: NodeRef<html::Div>, measured: RwSignal<Size>) {
    // An effect keeps what it returns until it runs again or is disposed of.
    Effect::new(move |_| {
        let element = element.get()?;
        let target = element.clone();
        let callback = Closure::<dyn Fn()>::new(move || {
            if target.client_width() > 0 {
                measured.set(size(
                    target.client_width().into(),
                    target.client_height().into(),
                ));
            }
        });
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element);
        Some(Observation {
            observer,
            _callback: callback,
        })
    });
}

/// What this browser remembers. Storage may be blocked, and then it remembers nothing.
pub fn recall(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

pub fn remember(key: &str, value: Option<&str>) {
    store(window().local_storage().ok().flatten(), key, value);
}

/// What outlasts a reload but not its tab.
pub fn recall_in_tab(key: &str) -> Option<String> {
    window().session_storage().ok()??.get_item(key).ok()?
}

pub fn remember_in_tab(key: &str, value: Option<&str>) {
    store(window().session_storage().ok().flatten(), key, value);
}

pub fn forget_all_in_tab() {
    if let Ok(Some(storage)) = window().session_storage() {
        let _ = storage.clear();
    }
}

pub fn recall_json_in_tab<T: DeserializeOwned + Default>(key: &str) -> T {
    let kept = recall_in_tab(key).and_then(|json| serde_json::from_str(&json).ok());
    kept.unwrap_or_default()
}

pub fn remember_json_in_tab(key: &str, value: &impl Serialize) {
    remember_in_tab(key, serde_json::to_string(value).ok().as_deref());
}

fn store(storage: Option<web_sys::Storage>, key: &str, value: Option<&str>) {
    if let Some(storage) = storage {
        let _ = match value {
            Some(value) => storage.set_item(key, value),
            None => storage.remove_item(key),
        };
    }
}

/// Whether the key is an Enter that means "send", and not one that picks an IME candidate.
pub fn is_submit_key(event: &KeyboardEvent) -> bool {
    event.key() == "Enter"
        && !event.shift_key()
        && !event.is_composing()
        && event.key_code() != IME_KEY_CODE
}

/// In the window.
pub fn pointer_position(event: &MouseEvent) -> Point {
    point(event.client_x().into(), event.client_y().into())
}

/// One unit in the direction of an arrow key.
pub fn arrow_direction(event: &KeyboardEvent) -> Option<Point> {
    match event.key().as_str() {
        "ArrowLeft" => Some(point(-1.0, 0.0)),
        "ArrowRight" => Some(point(1.0, 0.0)),
        "ArrowUp" => Some(point(0.0, -1.0)),
        "ArrowDown" => Some(point(0.0, 1.0)),
        _ => None,
    }
}

pub fn focused() -> Option<HtmlElement> {
    document().active_element()?.dyn_into().ok()
}

pub fn is_focus_in(selector: &str) -> bool {
    focused().is_some_and(|element| around(&element, selector).is_some())
}

/// The element itself or the nearest one around it that matches.
pub fn around(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok().flatten()
}

pub fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        let _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

/// Moves the focus once pending changes have been drawn.
pub fn focus_soon(selector: impl Into<String>) {
    let selector = selector.into();
    request_animation_frame(move || focus(&selector));
}

/// An id that no other tab has. It is no secret.
pub fn random_id() -> String {
    let part = || (js_sys::Math::random() * 2f64.powi(52)) as u64;
    format!("{:013x}{:013x}", part(), part())
}

/// An id for tying a label to its control.
pub fn unique_id() -> String {
    static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    format!(
        "id-{}",
        NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    )
}
