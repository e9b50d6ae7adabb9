//! A model that never stops fails its call, and is then read no further.

use axum::body::Body;
use axum::response::Response;
use serde_json::json;
use tokio::sync::mpsc;

use crate::provider::*;

/// `alive` is dropped when the reader has hung up.
pub fn endless(start: String, again: &str, alive: mpsc::Sender<()>) -> Response {
    let block = again.repeat(65_536usize.div_ceil(again.len()));
    let rest = std::iter::repeat_with(move || {
        let _ = &alive;
        block.clone()
    });
    let blocks = std::iter::once(start).chain(rest).map(std::io::Result::Ok);
    let response = Response::builder().header("content-type", "text/event-stream");
    response
        .body(Body::from_stream(futures_util::stream::iter(blocks)))
        .unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn each_endless_stream_meets_a_limit() {
    let event =
        |field: &str, length| format!("data: {}\n\n", delta(json!({field: "x".repeat(length)})));
    let call = delta(json!({"tool_calls": [{"function": {"name": "again"}}]}));
    for (start, again, limit) in [
        ("data: ", "x".to_owned(), "16 MiB"),
        ("", "data: x\n".to_owned(), "50,000 lines"),
        ("", ": ping\n\n".to_owned(), "50,000 lines"),
        ("", event("content", 1), "250,000 pieces"),
        ("", event("reasoning_content", 50_000), "16 MiB"),
        ("", format!("data: {call}\n\n"), "256 tool calls"),
    ] {
        let (alive, mut hung_up) = mpsc::channel(1);
        let alive = std::sync::Mutex::new(Some(alive));
        let provider = Provider::new(move |_| {
            endless(
                start.to_owned(),
                &again,
                alive.lock().unwrap().take().unwrap(),
            )
        });
        let error = provider.await.ask("").await.result.unwrap_err();
        assert!(error.contains(&format!("limit of {limit}")), "{error}");
        assert_eq!(hung_up.recv().await, None);
    }
}
