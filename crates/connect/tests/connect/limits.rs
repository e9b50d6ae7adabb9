//! A model that never stops fails its call, and is then read no further.

use axum::body::Body;
use axum::response::Response;
use serde_json::json;
use tokio::sync::mpsc;

use crate::provider::*;

/// `sent` is told of each block of 64 KiB, and is dropped when the reader has hung up.
pub fn endless(start: String, again: &str, sent: mpsc::UnboundedSender<()>) -> Response {
    let block = again.repeat(65_536usize.div_ceil(again.len()));
    let rest = std::iter::repeat_with(move || {
        let _ = sent.send(());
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
        ("", event("reasoning_content", 50_000), "4 MiB"),
        ("", format!("data: {call}\n\n"), "256 tool calls"),
    ] {
        let (sent, mut blocks) = mpsc::unbounded_channel();
        let sent = std::sync::Mutex::new(Some(sent));
        let provider = Provider::new(move |_| {
            endless(
                start.to_owned(),
                &again,
                sent.lock().unwrap().take().unwrap(),
            )
        });
        let error = provider.await.ask("").await.result.unwrap_err();
        assert!(error.contains(&format!("limit of {limit}")), "{error}");
        let mut count = 0;
        while blocks.recv().await.is_some() {
            count += 1;
        }
        // The limit, and what the sockets can hold.
        assert!(count < 1024, "{limit}: {count} blocks were read");
    }
}
