//! The routes under `/v1`.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::Site;

/// The status, the text or the error, and the reason for finishing, which streaming must not change.
async fn ask(site: &Site, content: Value) -> (u16, String, String) {
    let send = async |stream| {
        let request = json!({"stream": stream, "messages": [{"role": "user", "content": content}]});
        site.post("/v1/chat/completions", request).await
    };
    let ((status, whole), (streamed_status, streamed)) = (send(false).await, send(true).await);
    let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
    assert_eq!(status, streamed_status);
    if status != 200 {
        assert_eq!(whole, streamed);
        return (
            status,
            text(&whole["error"]["message"]),
            text(&whole["error"]["type"]),
        );
    }
    let streamed = text(&streamed);
    let chunks = streamed
        .lines()
        .filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok());
    let gathered: (String, String) = chunks
        .map(|chunk: Value| {
            let choice = &chunk["choices"][0];
            (
                text(&choice["delta"]["content"]),
                text(&choice["finish_reason"]),
            )
        })
        .collect();
    let choice = &whole["choices"][0];
    assert_eq!(
        gathered,
        (
            text(&choice["message"]["content"]),
            text(&choice["finish_reason"])
        )
    );
    (status, gathered.0, gathered.1)
}

#[tokio::test]
async fn programs_reach_the_active_agent_as_a_model() {
    let site = Site::start(&[]).await;
    assert_eq!(site.get("/v1/models").await["data"][0]["id"], "CORE");
    let ask = async |stream| {
        site.post("/v1/chat/completions", json!({"stream": stream, "messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]})).await.1
    };
    let whole = ask(false).await;
    assert_eq!(
        (
            &whole["choices"][0]["message"]["content"],
            &whole["usage"]["total_tokens"]
        ),
        (&json!("re:hi"), &json!(5))
    );
    let streamed = ask(true).await;
    assert!(streamed.as_str().is_some_and(
        |text| text.contains(r#""content":"re:hi""#) && text.ends_with("data: [DONE]\n\n")
    ));
    assert_eq!(
        site.post("/v1/chat/completions", json!({"messages": []}))
            .await
            .1["error"]["type"],
        "invalid_request_error"
    );
}

#[tokio::test]
async fn the_answer_is_the_same_whether_or_not_it_streams() {
    let agent =
        "instructions: Be brief.\nmodel: {options: {maxOutputTokens: 5}}\ntools: [current_time]";
    let site = Site::start(&[("team/Brief", agent)]).await;
    site.send(
        Method::PUT,
        "/api/active-agent",
        json!({"id": "team/Brief"}),
    )
    .await;
    assert_eq!(site.get("/v1/models/team/Brief").await["object"], "model");
    let (status, missing) = site.send(Method::GET, "/v1/models/CORE", Value::Null).await;
    assert_eq!(
        (status, &missing["error"]["code"]),
        (404, &json!("model_not_found"))
    );
    for (message, text, reason) in [
        ("hi \n", "re:hi", "stop"),
        ("long", "re:long", "length"),
        (
            "call nothing {}",
            "Calling.\n\nre:Error: there is no tool `nothing`.",
            "stop",
        ),
    ] {
        assert_eq!(
            ask(&site, message.into()).await,
            (200, text.into(), reason.into())
        );
    }
    for (message, status) in [("refuse 400", 400), ("refuse 401", 502)] {
        let answer = ask(&site, message.into()).await;
        assert!(
            answer.0 == status && answer.1.contains("no, not at"),
            "{answer:?}"
        );
    }
}

#[tokio::test]
async fn an_image_is_passed_on_and_other_content_is_refused_by_name() {
    let site = Site::start(&[]).await;
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,QUJD"}});
    let content = json!([{"type": "text", "text": "see"}, image]);
    assert_eq!(ask(&site, content.clone()).await.1, "re:see");
    assert_eq!(
        site.model.requests()[0]["messages"].as_array().unwrap()[1..],
        [json!({"role": "user", "content": content})]
    );
    let (status, error, _) = ask(&site, json!([{"type": "input_audio", "input_audio": {}}])).await;
    assert!(status == 400 && error.contains("`input_audio`"), "{error}");
}
