//! Reading replies: a scripted server sends what providers are documented, or reported, to send.

use std::sync::Mutex;
use std::time::Duration;

use axum::response::Response;
use baton_api::ModelProtocol::{self, Chat, Responses};
use baton_engine::{PromptMessage, Reply};
use baton_fx::Role;
use serde_json::{Value, json};

use crate::provider::*;

/// Past the end of its script, the server says nothing.
async fn exchange(
    protocol: ModelProtocol,
    rest_of_agent: &str,
    later: Vec<PromptMessage>,
    script: Vec<Response>,
) -> Exchange {
    let silence = Duration::from_millis(if script.is_empty() { 50 } else { 60_000 });
    let script = Mutex::new(script.into_iter());
    let provider = Provider::with(
        |config, retries| (config.protocol, retries.silence) = (protocol, silence),
        move |_| script.lock().unwrap().next(),
    );
    provider.await.talk(agent(rest_of_agent), later).await
}

async fn chat(agent: &str, script: Vec<Response>) -> Exchange {
    exchange(Chat, agent, Vec::new(), script).await
}

#[tokio::test]
async fn odd_chunks_are_read_and_only_what_the_author_set_is_sent() {
    let done = chat("", vec![events(&[
        json!({"choices": [], "prompt_filter_results": []}),
        json!({"choices": [{"delta": {"reasoning": "hm", "content": "Hal"}, "finish_reason": ""}], "usage": {}, "service_tier": "odd"}),
        delta(json!({"content": "lo"})),
        finish("eos"),
        json!({"choices": [{"content_filter_results": {}}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}),
    ])]).await;
    assert_eq!(
        done.result,
        Ok(Reply {
            text: "Hallo".into(),
            reasoning: "hm".into(),
            model: "m".into(),
            input_tokens: 7,
            output_tokens: 2,
            ..Reply::default()
        })
    );
    assert_eq!(done.streamed, "Hallo");
    let messages =
        json!([{"role": "system", "content": "Help."}, {"role": "user", "content": "Hi"}]);
    assert_eq!(
        done.requests,
        [
            json!({"model": "model-1", "messages": messages, "stream": true, "stream_options": {"include_usage": true}, "path": "/v1/chat/completions"})
        ]
    );
}

#[tokio::test]
async fn a_reply_that_does_not_end_well_is_a_failure_and_is_not_asked_for_again() {
    for (after, cause) in [
        (vec![], "broke off"),
        (
            vec![json!({"error": {"message": "overloaded", "code": 500}})],
            "overloaded",
        ),
        (
            vec![finish("stop"), finish("content_filter")],
            "content filter",
        ),
        (vec![finish("content_filter: RECITATION")], "RECITATION"),
        (
            vec![finish("function_call_filter: MALFORMED_FUNCTION_CALL")],
            "with an error",
        ),
        (vec![finish("length")], "cut off"),
        (
            vec![delta(json!({"refusal": "no"})), finish("stop")],
            "refused: no",
        ),
    ] {
        let done = chat(
            "",
            vec![events(
                &[vec![delta(json!({"content": "Hal"}))], after].concat(),
            )],
        )
        .await;
        assert!(
            done.result.as_ref().unwrap_err().contains(cause) && done.requests.len() == 1,
            "{:?}",
            done.result
        );
    }
}

#[tokio::test]
async fn passing_troubles_are_tried_again() {
    for trouble in [
        refuses(503, &[], "<html>busy</html>"),
        refuses(
            429,
            &[("retry-after-ms", "5"), ("retry-after", "9999")],
            r#"{"error": {"code": 429}}"#,
        ),
        refuses(429, &[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], ""),
    ] {
        let done = chat("", vec![trouble, says("ok")]).await;
        assert_eq!(
            (
                done.result.unwrap().text,
                done.streamed,
                done.requests.len()
            ),
            ("ok".into(), "ok".into(), 2)
        );
    }
    let done = chat("", (0..4).map(|_| refuses(500, &[], "")).collect()).await;
    assert_eq!(
        (done.result.unwrap_err(), done.requests.len()),
        (
            "the model `m` failed: HTTP 500 Internal Server Error".into(),
            3
        )
    );
}

#[tokio::test]
async fn lasting_troubles_keep_their_status_and_lose_the_key() {
    for (trouble, cause) in [
        (
            refuses(
                400,
                &[],
                r#"[{"error": {"code": 400, "message": "bad field"}}]"#,
            ),
            "HTTP 400 Bad Request: bad field",
        ),
        (
            refuses(
                401,
                &[],
                &format!(r#"{{"error": {{"message": "wrong key {KEY}"}}}}"#),
            ),
            "wrong key ***",
        ),
        (
            refuses(
                400,
                &[],
                r#"{"error": {"message": "It exceeds the context window."}}"#,
            ),
            "context window. It is more than the model can read, so send less",
        ),
        (refuses(404, &[], "<html>gone</html>"), "HTTP 404 Not Found"),
        (
            refuses(
                429,
                &[],
                r#"{"error": {"message": "pay", "code": "insufficient_quota"}}"#,
            ),
            "pay",
        ),
        (refuses(429, &[("retry-after", "9999")], "later"), "later"),
    ] {
        let done = chat("", vec![trouble, says("never")]).await;
        assert!(
            done.result.as_ref().unwrap_err().ends_with(cause),
            "{:?}",
            done.result
        );
    }
    assert!(
        chat("", vec![])
            .await
            .result
            .unwrap_err()
            .contains("said nothing")
    );
}

const WITH_TOOL: &str = "tools: [{name: current_time}]";

#[tokio::test]
async fn tool_calls_are_joined_by_index() {
    let piece = |piece: Value| delta(json!({"tool_calls": [piece]}));
    let done = chat(WITH_TOOL, vec![events(&[
        piece(json!({"index": 0, "id": "a", "function": {"name": "current_time", "arguments": "{\"time"}})),
        piece(json!({"index": 1, "id": "b", "function": {"name": "made_up", "arguments": "{"}})),
        piece(json!({"index": 0, "function": {"arguments": "zone\": \"UTC\"}"}})),
        finish("tool_calls"),
    ])]).await;
    let calls = done.result.unwrap().calls;
    let calls: Vec<_> = calls
        .iter()
        .map(|call| {
            (
                call.id.as_str(),
                call.arguments.as_str(),
                call.target.is_some(),
            )
        })
        .collect();
    assert_eq!(
        calls,
        [("a", r#"{"timezone": "UTC"}"#, true), ("b", "{", false)]
    );
    assert_eq!(
        done.requests[0]["tools"][0]["function"]["name"],
        "current_time"
    );
}

#[tokio::test]
async fn geminis_calls_have_no_index_and_their_extra_content_goes_back() {
    let call = |id| json!({"id": id, "function": {"name": "current_time", "arguments": "{}"}, "extra_content": {"signature": id}});
    let calls = chat(
        WITH_TOOL,
        vec![events(&[
            delta(json!({"tool_calls": [call("a"), call("b")]})),
            finish("stop"),
        ])],
    )
    .await
    .result
    .unwrap()
    .calls;
    let earlier = vec![PromptMessage {
        calls,
        ..PromptMessage::new(Role::Assistant, "")
    }];
    let sent = exchange(Chat, WITH_TOOL, earlier, vec![says("ok")])
        .await
        .requests
        .remove(0);
    assert_eq!(
        sent["messages"][2]["tool_calls"][1]["extra_content"],
        json!({"signature": "b"})
    );
}

#[tokio::test]
async fn a_strict_schema_is_sent_as_openai_wants_it_and_checked_here() {
    let agent = "model: {options: {maxOutputTokens: 9, effort: low}}\noutputSchema: {strict: true, properties: {a: {type: integer, required: true}, b: string}}";
    let done = chat(agent, vec![says(r#"{"a": "one"}"#)]).await;
    assert!(
        done.result
            .unwrap_err()
            .ends_with(r#"`a` is not of type "integer""#)
    );
    let properties =
        json!({"a": {"type": "integer"}, "b": {"anyOf": [{"type": "string"}, {"type": "null"}]}});
    let sent = &done.requests[0];
    assert_eq!(
        sent["response_format"]["json_schema"]["schema"],
        json!({"type": "object", "properties": properties, "required": ["a", "b"], "additionalProperties": false})
    );
    assert_eq!(
        (&sent["max_tokens"], &sent["reasoning_effort"]),
        (&json!(9), &json!("low"))
    );
}

#[tokio::test]
async fn the_responses_protocol() {
    let start = [
        json!({"type": "response.new_kind"}),
        json!({"type": "response.output_text.delta", "delta": "Hal"}),
    ];
    let ending = async |rest: Vec<Value>| {
        exchange(
            Responses,
            WITH_TOOL,
            Vec::new(),
            vec![events(&[start.to_vec(), rest].concat())],
        )
        .await
    };
    let done = ending(vec![
        json!({"type": "response.output_item.added", "item": {"type": "function_call", "id": "item", "call_id": "call", "name": "current_time", "arguments": ""}}),
        json!({"type": "response.function_call_arguments.delta", "item_id": "item", "delta": "{}"}),
        json!({"type": "response.completed", "response": {"usage": {"input_tokens": 3, "output_tokens": 4}}}),
    ]).await;
    let reply = done.result.unwrap();
    assert_eq!(
        (
            reply.text.as_str(),
            reply.usage().tokens(),
            reply.calls[0].id.as_str(),
            reply.calls[0].arguments.as_str()
        ),
        ("Hal", 7, "call", "{}")
    );
    assert_eq!(
        (&done.requests[0]["store"], &done.requests[0]["path"]),
        (&json!(false), &json!("/v1/responses"))
    );
    assert_eq!(done.requests[0]["tools"][0]["strict"], false);
    for (rest, cause) in [
        (vec![], "broke off before the end"),
        (vec![json!({"type": "error", "message": "lost"})], "lost"),
        (
            vec![json!({"type": "response.failed", "response": {"error": {"message": "down"}}})],
            "down",
        ),
        (
            vec![
                json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": "max_output_tokens"}}}),
            ],
            "tokens",
        ),
    ] {
        assert!(ending(rest).await.result.unwrap_err().ends_with(cause));
    }
}

#[tokio::test]
async fn only_text_cut_at_the_authors_own_limit_is_kept_and_it_is_marked() {
    let cut = async |more: &str, written: Value| {
        let agent = format!("model: {{options: {{maxOutputTokens: 9}}}}\n{more}");
        chat(&agent, vec![events(&[delta(written), finish("length")])])
            .await
            .result
    };
    let reply = cut("", json!({"content": "Hal"})).await.unwrap();
    assert_eq!((reply.text.as_str(), reply.cut), ("Hal", true));
    let call = json!({"index": 0, "function": {"name": "current_time", "arguments": "{}"}});
    for (more, written, cause) in [
        ("", json!({"reasoning_content": "Well"}), "on thinking"),
        ("", json!({"content": "<think>Well"}), "on thinking"),
        (WITH_TOOL, json!({"tool_calls": [call]}), "a tool call"),
        (
            "outputSchema: {}",
            json!({"content": "{\"a\": 1} and"}),
            "outputSchema",
        ),
    ] {
        let error = cut(more, written).await.unwrap_err();
        assert!(
            error.contains(cause) && error.contains("`maxOutputTokens` of 9"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn content_may_be_a_list_of_parts() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]});
    let chunks = [
        delta(json!({"content": [thinking]})),
        delta(json!({"content": [{"type": "text", "text": "Hal"}]})),
        delta(json!({"content": "lo"})),
        finish("stop"),
    ];
    let done = chat("", vec![events(&chunks)]).await;
    let reply = done.result.unwrap();
    assert_eq!(
        [reply.reasoning, reply.text, done.streamed],
        ["Hm.", "Hallo", "Hallo"]
    );
}

#[tokio::test]
async fn an_emoji_may_be_split_between_chunks_or_between_packets() {
    let pieces = [r"\\ud83d é \ud83d", r"\ude00 \ud83d\ude01 😂 \ud83d"];
    let chunks = pieces.map(|text| {
        format!("data: {{\"choices\": [{{\"delta\": {{\"content\": \"{text}\"}}}}]}}\r\n\r\n")
    });
    let body = format!("\u{feff}{}data: {}\n\n", chunks.concat(), finish("stop"));
    let packets = futures_util::StreamExt::then(
        futures_util::stream::iter(body.into_bytes()),
        async |byte| {
            tokio::task::yield_now().await;
            std::io::Result::Ok(vec![byte])
        },
    );
    let done = chat(
        "",
        vec![Response::new(axum::body::Body::from_stream(packets))],
    )
    .await;
    let text = "\\ud83d é 😀 😁 😂 \u{fffd}";
    assert_eq!([done.result.unwrap().text, done.streamed], [text, text]);
}
