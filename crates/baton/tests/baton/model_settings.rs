//! The operator's models: their keys, and which of them a prompt goes to.

use reqwest::Method;
use serde_json::{Value, json};

use crate::chats::new_chat;
use crate::harness::Site;

async fn save(site: &Site, models: Value) -> Value {
    let (status, listed) = site
        .send(Method::PUT, "/api/models", json!({"models": models}))
        .await;
    assert_eq!(status, 200, "{listed}");
    listed["models"].clone()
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

#[tokio::test]
async fn a_key_in_an_address_is_never_shown_and_never_lost() {
    let mut site = Site::with(&[], &[("OPENAI_MODEL", "")]).await;
    let servers = json!({"mcpServers": {"docs": {"url": "https://docs.test/s/hush-3/mcp"}}});
    std::fs::write(site.path("mcp.json"), servers.to_string()).unwrap();
    site.restart();
    let address = site.model.url.replace("//", "//me:hush-1@") + "?code=hush-2";
    let listed = save(&site, json!([{"base_url": address, "model": "m"}])).await;
    let mut entry = save(&site, listed).await[0].clone();
    assert!(
        std::fs::read_to_string(site.path("models.json"))
            .unwrap()
            .contains(&address)
    );
    assert_eq!(site.post("/api/models/test", entry.clone()).await.0, 200);
    assert_eq!(
        site.model.requests()[0]["tools"][0]["function"]["name"],
        "current_time"
    );
    let refusal = json!({"messages": [{"role": "user", "content": "refuse 400"}]});
    let error = site
        .post("/v1/chat/completions", refusal)
        .await
        .1
        .to_string();
    assert!(error.contains("/v1/chat/completions?code=***"), "{error}");
    for shown in [entry.clone(), site.get("/api/surroundings").await] {
        assert!(!shown.to_string().contains("hush"), "{shown}");
    }
    entry["base_url"] = entry["base_url"]
        .as_str()
        .unwrap()
        .replace("/v1", "/v2")
        .into();
    assert_eq!(site.post("/api/models/test", entry).await.0, 422);
}

#[tokio::test]
async fn a_prompt_goes_to_the_default_model_only_while_there_was_never_another() {
    let flow = |agent| {
        format!(
            "actions: [{{kind: Question, question: Go?, variable: go}}, {{kind: InvokeAzureAgent, agent: {agent}}}]"
        )
    };
    let site = Site::start(&[
        ("Private", "instructions: Help.\nmodel: Local"),
        ("Unset", "instructions: Help.\nmodel: =Env.NOTHING"),
        ("private", &flow("Private")),
        ("unset", &flow("Unset")),
    ])
    .await;
    let start = async |workflow| site.post("/api/runs", json!({"workflow": workflow})).await;
    let model = |name| json!([{"name": name, "base_url": site.model.url, "model": "small"}]);
    assert_eq!(start("private").await.0, 201);

    save(&site, model("Other")).await;
    let (status, refusal) = start("private").await;
    assert!(
        status == 422 && refusal.to_string().contains("`Local` is not configured"),
        "{refusal}"
    );
    assert_eq!(start("unset").await.0, 201);

    save(&site, model("Local")).await;
    let waiting = site.run("private", "").await;
    save(&site, json!([])).await;
    assert_eq!(start("private").await.0, 422);
    site.answer(&waiting, "yes").await;
    let chat = new_chat(&site, None).await;
    let message = json!({"text": "hi", "steering": {"model": "Local"}});
    let chosen = site.started(&format!("{chat}/messages"), message).await;
    for run in [waiting, chosen] {
        let error = site.at_rest(&run).await["error"].to_string();
        assert!(
            error.contains("`Local` has been renamed or removed"),
            "{error}"
        );
    }
    assert!(site.model.requests().is_empty());
}
