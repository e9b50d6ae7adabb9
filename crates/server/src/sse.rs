//! Server-sent events.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::sync::mpsc;

/// The sending end of a stream. Sending waits for a slow client.
pub(crate) struct SseSender(mpsc::Sender<Event>);

impl SseSender {
    pub async fn send(&self, event: Event) {
        // Once the client has gone, the producer is dropped.
        let _ = self.0.send(event).await;
    }
}

pub(crate) fn data(value: &impl Serialize) -> Event {
    Event::default().data(serde_json::to_string(value).unwrap_or_default())
}

/// A stream that ends when `produce` does. That is dropped if the client goes.
pub(crate) fn stream<F: Future<Output: Send> + Send + 'static>(
    produce: impl FnOnce(SseSender) -> F,
) -> Response {
    let (sender, mut receiver) = mpsc::channel(16);
    let producing = produce(SseSender(sender.clone()));
    tokio::spawn(async move {
        tokio::select! {
            _ = producing => {}
            () = sender.closed() => {}
        }
    });
    let events = futures_util::stream::poll_fn(move |context| {
        let polled = receiver.poll_recv(context);
        polled.map(|event| event.map(Ok::<_, Infallible>))
    });
    let sse = Sse::new(events).keep_alive(KeepAlive::default());
    ([("x-accel-buffering", "no")], sse).into_response()
}
