use reqwest::Method;
use serde_json::json;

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
