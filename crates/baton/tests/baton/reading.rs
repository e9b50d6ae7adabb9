//! Reads give a page, and what is longer than a page still comes whole.

use serde_json::{Value, json};

use crate::chats::{new_chat, say};
use crate::harness::Site;

const MANY_STEPS: &[(&str, &str)] = &[("WORKFLOW_MAX_ITERATIONS", "1000")];

fn each_of(count: &str, extra: &str, action: &str) -> String {
    format!(
        "actions: [{{kind: Foreach, id: each, items: '=Sequence({count})', value: Local.item, {extra} actions: [{action}]}}]"
    )
}

async fn text_log(site: &Site, run: &str) -> String {
    site.open_stream(&format!("{run}/log"))
        .await
        .text()
        .await
        .unwrap()
}

#[tokio::test]
async fn a_chat_comes_a_page_at_a_time_and_so_does_the_list_of_chats() {
    let site = Site::start(&[("ok", "actions: [{kind: SendActivity, activity: ok}]")]).await;
    new_chat(&site, None).await;
    let chat = new_chat(&site, Some("ok")).await;
    for number in 1..=23 {
        site.at_rest(&say(&site, &chat, &number.to_string()).await)
            .await;
    }
    let outline = |page: &Value| {
        let turns = page["turns"].as_array().unwrap();
        json!([page["earlier"], turns[0]["info"]["message"], turns.len()])
    };
    let before = |page: &Value| format!("{chat}?limit=2&before={}", page["next"].as_str().unwrap());
    let latest = site.get(&chat).await;
    let middle = site.get(&before(&latest)).await;
    let first = site.get(&before(&middle)).await;
    assert_eq!(outline(&latest), json!([3, "4", 20]));
    assert_eq!(outline(&middle), json!([1, "2", 2]));
    assert_eq!(
        (outline(&first), &first["next"]),
        (json!([0, "1", 1]), &Value::Null)
    );
    assert_eq!(site.get("/api/chats").await.as_array().unwrap().len(), 2);
    assert_eq!(
        site.get("/api/chats?limit=1").await,
        json!([latest["summary"]])
    );
}

#[tokio::test]
async fn a_log_of_many_pages_is_read_whole_and_a_late_secret_is_masked_from_its_start() {
    let source = "actions:
  - {kind: SetVariable, id: early, variable: Local.note, value: hunter22}
  - {kind: Foreach, id: each, items: =Sequence(600), value: Local.item, actions: [{kind: SetVariable, id: last, variable: Local.n, value: =Local.n + 1}]}
  - {kind: SetVariable, id: late, variable: Local.password, value: =Local.note}";
    let mut site = Site::with(&[("long", source)], MANY_STEPS).await;
    let run = site.run("long", "").await;
    assert_eq!(site.at_rest(&run).await["variables"]["Local"]["n"], 600);
    // So that nothing comes from memory.
    site.restart();
    let view = site.get(&format!("{run}/view")).await;
    assert_eq!(view["steps"].as_array().unwrap().len(), 603);
    for path in ["/steps/0", "/variables?step=0"] {
        let sent = site.get(&format!("{run}{path}")).await.to_string();
        assert!(sent.contains("***") && !sent.contains("hunter22"), "{sent}");
    }
    assert_eq!(
        site.get(&format!("{run}/steps/601")).await["changes"][0]["after"],
        600
    );
    let log = text_log(&site, &run).await;
    assert!(!log.contains("hunter22") && log.ends_with("Status: completed\n"));
    assert!(log.contains(" last #600: Done") && log.contains("Local.n: 599 → 600"));

    let events = site.open_stream(&format!("{run}/events?after=7")).await;
    let events = events.text().await.unwrap();
    let ids = events
        .lines()
        .filter_map(|line| line.strip_prefix("id:")?.trim().parse::<u64>().ok());
    assert!(ids.eq(8..=view["cursor"].as_u64().unwrap()));
    let beyond = site
        .open_stream(&format!("{run}/events?after={}", u64::MAX))
        .await;
    assert_eq!(beyond.status(), 204);
}

#[tokio::test]
async fn a_downloaded_log_grows_as_its_conversation_or_its_table_does() {
    let call = "{kind: InvokeAzureAgent, agent: {name: helper}, conversationId: =System.ConversationId, input: {messages: '=\"Say \" & Local.item'}}";
    let row = "{kind: SetVariable, variable: Local.t, value: '=Table(Local.t, {id: Local.item, s: \"abcdefghij\"})'}";
    let size = "Value(System.LastMessageText)";
    let site = Site::with(
        &[
            ("helper", "instructions: Help."),
            ("talk", &each_of(size, "", call)),
            ("table", &each_of(size, "", row)),
        ],
        MANY_STEPS,
    )
    .await;
    for (workflow, passes, last) in [("talk", 20, "Say 40"), ("table", 150, "\"id\":300")] {
        let mut logs = Vec::new();
        for passes in [passes, passes * 2] {
            let run = site.run(workflow, &passes.to_string()).await;
            assert_eq!(site.at_rest(&run).await["status"], "completed");
            logs.push(text_log(&site, &run).await);
        }
        assert!(logs[1].contains(last), "{}", logs[1]);
        assert!(logs[1].len() < logs[0].len() * 9 / 4, "{}", logs[1]);
    }
}

#[tokio::test]
async fn the_list_of_runs_has_the_start_of_a_message_and_the_first_questions() {
    let ask = "{kind: Question, question: 'Number {Local.item}?', variable: Local.answer}";
    let site = Site::start(&[(
        "ask",
        &each_of("12", "mode: Parallel, maxParallelism: 12,", ask),
    )])
    .await;
    let run = site.run("ask", &"é".repeat(5000)).await;
    let asked = site.at_rest(&run).await["questions"]
        .as_array()
        .unwrap()
        .clone();
    let answer = json!({"key": asked[1]["key"], "text": "yes"});
    site.post(&format!("{run}/answer"), answer).await;
    site.until(&run, |report| {
        report["questions"].as_array().unwrap().len() == 11
    })
    .await;

    let listed = &site.get("/api/runs").await["runs"][0];
    assert_eq!(listed["info"]["message"], "é".repeat(200) + "…");
    assert_eq!(listed["question_count"], 11);
    assert_eq!(listed["questions"], json!([asked[0], asked[2], asked[3]]));
    let view = site.get(&format!("{run}/view")).await;
    assert_eq!(
        view["questions"],
        json!([&asked[..1], &asked[2..]].concat())
    );
    let steps = view["steps"].as_array().unwrap().iter();
    assert_eq!(steps.filter(|step| step["state"] == "waiting").count(), 11);
}
