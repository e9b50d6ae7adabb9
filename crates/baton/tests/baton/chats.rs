use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::Site;

pub async fn new_chat(site: &Site, workflow: Option<&str>) -> String {
    format!(
        "/api/chats/{}",
        site.post("/api/chats", json!({"workflow": workflow}))
            .await
            .1["id"]
            .as_str()
            .unwrap()
    )
}

pub async fn say(site: &Site, chat: &str, text: &str) -> String {
    site.started(&format!("{chat}/messages"), json!({"text": text}))
        .await
}

#[tokio::test]
async fn a_chat_keeps_its_history_and_its_globals_across_a_restart() {
    let source = "actions: [{kind: SetVariable, variable: Global.n, value: =Global.n + 1}, {kind: SendActivity, activity: '{Global.n} of {CountRows(Conversation.messages)}'}]";
    let mut site = Site::start(&[("count", source)]).await;
    let chat = new_chat(&site, Some("count")).await;
    assert_eq!(
        site.at_rest(&say(&site, &chat, "one").await).await["messages"][0],
        "1 of 1"
    );
    site.restart();
    assert_eq!(
        site.at_rest(&say(&site, &chat, "two").await).await["messages"][0],
        "2 of 3"
    );
    assert_eq!(site.get(&chat).await["summary"]["title"], "one");
}

#[tokio::test]
async fn the_active_agent_answers_plain_chat_with_its_tools_and_the_messages_own_choices() {
    let site = Site::start(&[(
        "clock",
        "instructions: Tell the time.\ntools: [{name: current_time}]",
    )])
    .await;
    assert_eq!(
        site.send(Method::PUT, "/api/active-agent", json!({"id": "clock"}))
            .await
            .0,
        204
    );
    let message = json!({"text": "time?", "steering": {"reasoning_effort": "high"}});
    let run = site
        .started(
            &format!("{}/messages", new_chat(&site, None).await),
            message,
        )
        .await;
    assert!(
        site.at_rest(&run).await["messages"][0]
            .as_str()
            .unwrap()
            .ends_with("+00:00")
    );
    assert_eq!(
        site.get(&format!("{run}/view")).await["parts"][0]["content"],
        json!({"type": "tool_call", "name": "current_time", "failed": false})
    );
    let sent = &site.model.requests()[1];
    assert_eq!(
        (&sent["messages"][0]["content"], &sent["reasoning_effort"]),
        (&json!("Tell the time."), &json!("high"))
    );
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
async fn a_models_key_is_private_and_stays_with_its_address() {
    let site = Site::with(&[], &[("OPENAI_MODEL", "")]).await;
    let entry = json!({"name": "Mine", "base_url": site.model.url, "model": "m", "api_key": "sk-hush-hush"});
    let (_, listed) = site
        .send(Method::PUT, "/api/models", json!({"models": [entry]}))
        .await;
    let mut entry: Value = listed["models"][0].clone();
    assert!(entry["has_key"] == true && !listed.to_string().contains("hush"));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&site.path("models.json").metadata().unwrap()) & 0o777,
        0o600
    );
    assert_eq!(
        site.post("/api/models/test", entry.clone()).await.1["reply"],
        "re:Say hello."
    );
    assert_eq!(site.get("/api/library").await["model"], "Mine");
    entry["base_url"] = format!("{}/elsewhere", site.model.url).into();
    assert_eq!(site.post("/api/models/test", entry).await.0, 422);
}
