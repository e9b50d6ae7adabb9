//! The connection that brings a tab its events.

use baton_api::StreamEvent;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Event, EventSource, MessageEvent};

use super::http::parse;
use crate::model::route::query;

pub enum Received {
    Opened,
    Event(StreamEvent),
    /// The connection is closed, and stays so.
    Lost,
}

/// Open until it is dropped.
pub struct Connection {
    source: EventSource,
    _listener: Closure<dyn Fn(Event)>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.source.close();
    }
}

/// `cursors` has `ID:CURSOR` for each run to follow.
pub fn connect(cursors: &[String], receive: impl Fn(Received) + 'static) -> Option<Connection> {
    let runs = Some(cursors.join(",")).filter(|runs| !runs.is_empty());
    let address = format!("/api/stream{}", query(&[("runs", runs.as_deref())]));
    let source = EventSource::new(&address).ok()?;
    let own_source = source.clone();
    let listener =
        Closure::<dyn Fn(Event)>::new(move |event: Event| match event.type_().as_str() {
            "message" => {
                let data = event.unchecked_into::<MessageEvent>().data();
                // A newer server may send kinds of event that this page does not know.
                if let Ok(event) = parse(&data.as_string().unwrap_or_default()) {
                    receive(Received::Event(event));
                }
            }
            "open" => receive(Received::Opened),
            _ => {
                // The browser's own retry would ask again from the old cursors.
                own_source.close();
                receive(Received::Lost);
            }
        });
    let function = Some(listener.as_ref().unchecked_ref());
    source.set_onmessage(function);
    source.set_onopen(function);
    source.set_onerror(function);
    Some(Connection {
        source,
        _listener: listener,
    })
}
