//! What runs cost, who spent it, and `maxCost`.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::Site;
use crate::team::{add, on_both_databases};

/// The scripted model counts 3 and 2 tokens, so that a call costs 0.007.
pub const PRICES: [(&str, &str); 2] = [
    ("OPENAI_INPUT_PRICE", "1000"),
    ("OPENAI_OUTPUT_PRICE", "2000"),
];
const CALL: &str = "{kind: InvokeAzureAgent, agent: {name: CORE}, input: {messages: hi}}";

fn amount(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn calling(head: &str, times: usize) -> String {
    format!("{head}\nactions: [{}]", vec![CALL; times].join(", "))
}

async fn cost_adds_up_by_step_run_workflow_person_and_day(database: &str) {
    let both = format!("actions: [{CALL}, {{kind: InvokeWorkflow, workflow: twice}}]");
    let env = [&PRICES[..], &[("DATABASE_URL", database)]].concat();
    let site = Site::with(&[("twice", &calling("", 2)), ("thrice", &both)], &env).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let author = add(&admin, "author", "author", &[]).await;
    let run = author.run("thrice", "").await;
    let report = author.at_rest(&run).await;
    assert_eq!(
        [&report["cost"], &report["tokens"]],
        [&amount("0.021"), &json!(15)]
    );
    assert_eq!(
        author.get(&format!("{run}/view")).await["steps"][0]["cost"],
        amount("0.007")
    );
    assert_eq!(
        author.get("/api/runs").await["runs"][0]["cost"],
        amount("0.021")
    );
    admin.at_rest(&admin.run("twice", "").await).await;
    assert_eq!(author.send(Method::DELETE, &run, Value::Null).await.0, 204);

    let costs = admin.get("/api/costs?days=2&zone=Asia/Kathmandu").await;
    let rows = |key: &str| {
        Value::from_iter(
            costs[key]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| json!([row["name"], row["cost"].to_string()])),
        )
    };
    assert_eq!(costs["total"]["cost"], amount("0.035"));
    assert_eq!(
        rows("workflows"),
        json!([["thrice", "0.021"], ["twice", "0.014"]])
    );
    assert_eq!(
        rows("people"),
        json!([["author", "0.021"], ["admin", "0.014"]])
    );
    assert_eq!(
        costs["days"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|day| day["tokens"].as_u64())
            .sum::<u64>(),
        25
    );
    assert_eq!(author.get("/api/costs").await["people"], Value::Null);
    let of_one = admin.get("/api/costs?workflow=twice").await;
    assert_eq!(
        [&of_one["total"]["cost"], &of_one["people"]],
        [&amount("0.014"), &Value::Null]
    );
    assert!(
        admin
            .get("/metrics")
            .await
            .as_str()
            .unwrap()
            .contains(r#"baton_model_cost_total{workflow="twice"} 0.014"#)
    );
}

on_both_databases![cost_adds_up_by_step_run_workflow_person_and_day];

#[tokio::test]
async fn max_cost_fails_the_run_before_the_next_call_whatever_handles_errors() {
    let handled = format!(
        "maxCost: 0.01\nactions: [{CALL}, {{kind: InvokeWorkflow, workflow: free, onError: []}}]"
    );
    let files = [
        ("capped", &*calling("maxCost: 0.014", 3)),
        ("exact", &calling("maxCost: 0.014", 2)),
        ("free", &calling("", 3)),
        ("handled", &handled),
    ];
    let site = Site::with(&files, &PRICES).await;
    for (workflow, status) in [
        ("capped", "failed"),
        ("exact", "completed"),
        ("handled", "failed"),
    ] {
        let before = site.model.requests().len();
        let report = site.at_rest(&site.run(workflow, "").await).await;
        assert_eq!(
            [&report["status"], &report["cost"]],
            [&json!(status), &amount("0.014")],
            "{workflow}"
        );
        assert_eq!(site.model.requests().len() - before, 2);
        assert_eq!(
            report["error"]
                .to_string()
                .contains("has spent 0.014 of its `maxCost`"),
            status == "failed"
        );
    }
}

#[tokio::test]
async fn without_prices_cost_is_unknown_and_a_limit_is_not_taken_as_kept() {
    let site = Site::start(&[
        ("free", &calling("", 1)),
        ("capped", &calling("maxCost: 5", 2)),
    ])
    .await;
    let report = site.at_rest(&site.run("free", "").await).await;
    assert_eq!(
        [&report["cost"], &report["tokens"]],
        [&Value::Null, &json!(5)]
    );
    assert_eq!(site.get("/api/costs").await["total"]["has_unpriced"], true);
    let report = site.at_rest(&site.run("capped", "").await).await;
    assert!(
        report["error"]["message"]
            .as_str()
            .unwrap()
            .contains("a model has no price")
    );
    assert_eq!(site.model.requests().len(), 2);
}

#[tokio::test]
async fn calls_that_are_no_stored_run_count_too() {
    let site = Site::with(&[], &PRICES).await;
    assert_eq!(
        site.post("/v1/responses", json!({"input": "hi"})).await.0,
        200
    );
    site.until("/api/costs", |costs| {
        costs["total"]["cost"] == amount("0.007")
    })
    .await;
}
