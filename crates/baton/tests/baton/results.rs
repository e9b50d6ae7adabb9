//! Finding runs by what they gave, were told and went through.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::Site;
use crate::scratch;

const REFUND: &str = "
name: Refund
actions:
- {kind: SetVariable, id: read, variable: Workflow.Outputs.amount, value: '=Value(Last(Split(System.LastMessageText, \" \")).Value)'}
- kind: If
  id: is_large
  condition: =Workflow.Outputs.amount > 100
  then:
  - {kind: Question, id: Approve, question: 'Pay out {Workflow.Outputs.amount}?', variable: approval, choices: [{value: y, label: Granted}, {value: n, label: Denied}]}
- {kind: SetVariable, id: note, variable: Workflow.Outputs.note, value: =System.LastMessageText}
";
const SECRETS: &str = "
actions:
- {kind: SetVariable, variable: Workflow.Outputs.early, value: seen before tok3nvalue}
- {kind: Question, question: Password?, variable: password}
- {kind: SetVariable, variable: Local.api_key, value: tok3nvalue}
- {kind: SetVariable, variable: Workflow.Outputs.copy, value: '=\"it is \" & Local.password'}
- {kind: SetVariable, variable: Workflow.Outputs.login, value: {user: ada, token: n3sted}}
outputs: {copy: {type: string}}
";

fn id(run: &str) -> &str {
    run.rsplit('/').next().unwrap()
}

/// The messages of the runs that fit.
async fn found(site: &Site, query: &str) -> Vec<String> {
    let page = site.get(&format!("/api/runs?{query}")).await;
    let runs = page["runs"].as_array().unwrap().iter();
    runs.map(|run| run["info"]["message"].as_str().unwrap().to_owned())
        .collect()
}

async fn csv(site: &Site, query: &str) -> String {
    let response = site.open_stream(&format!("/api/runs.csv?{query}")).await;
    assert_eq!(
        response.headers()["content-type"],
        "text/csv; charset=utf-8"
    );
    String::from_utf8(response.bytes().await.unwrap().into()).unwrap()
}

async fn runs_are_found_by_their_results(database: &str) {
    let site = Site::with(&[("refund", REFUND)], &[("DATABASE_URL", database)]).await;
    let mut runs = Vec::new();
    for (message, answer) in [
        ("Ada 50", None),
        ("Åsa 5000", Some("y")),
        ("Bo 700", Some("n")),
        ("Cy 800", None),
        ("Di much", None),
    ] {
        let run = site.run("refund", message).await;
        if let Some(answer) = answer {
            assert_eq!(site.answer(&run, answer).await, 204);
            site.until(&run, |report| report["status"] == "completed")
                .await;
        }
        site.at_rest(&run).await;
        runs.push(run);
    }
    let list = site.get("/api/runs").await["runs"].take();
    assert!(
        list[0]["error"].as_str().unwrap().contains("much"),
        "{list}"
    );
    assert_eq!(list[1]["outputs"], json!({"amount": 800}));
    assert_eq!(
        list[3]["answers"],
        json!([{"name": "approval", "question": "Pay out 5000?", "answer": "Granted"}])
    );

    let started =
        jiff::Timestamp::from_millisecond(list[4]["info"]["created_at"].as_i64().unwrap());
    let day = started.unwrap().in_tz("Pacific/Kiritimati").unwrap().date();
    let dates = |name: &str, day| format!("search=ada&zone=Pacific/Kiritimati&{name}={day}");
    for (query, messages) in [
        ("search=%C3%A5SA", &["Åsa 5000"][..]),
        ("search=pay+gran", &["Åsa 5000"]),
        ("search=gran+pay", &[]),
        ("search=pay+out", &["Cy 800", "Bo 700", "Åsa 5000"]),
        ("search=pay&status=waiting&workflow=refund", &["Cy 800"]),
        ("search=%22denied*%27%25%00", &["Bo 700"]),
        ("search=%25", &[]),
        ("step=Approve&status=completed", &["Bo 700", "Åsa 5000"]),
        ("step=approve", &[]),
        (&dates("from", day), &["Ada 50"]),
        (&dates("to", day), &["Ada 50"]),
        (&dates("from", day.tomorrow().unwrap()), &[]),
        (&dates("to", day.yesterday().unwrap()), &[]),
        ("search=ada&from=0001-01-01&to=9999-12-31", &["Ada 50"]),
    ] {
        assert_eq!(found(&site, query).await, messages, "{query}");
    }
    let long = format!("search={}", "a".repeat(201));
    for query in ["from=May", "to=2026-01-01&zone=Mars", &long] {
        let refused = site
            .send(Method::GET, &format!("/api/runs?{query}"), Value::Null)
            .await;
        assert_eq!(refused.0, 422, "{query}");
    }

    assert_eq!(
        site.get(&format!("{}/neighbours?step=note", runs[1])).await,
        json!({"newer": id(&runs[2]), "older": id(&runs[0])})
    );
    assert_eq!(
        site.get(&format!("{}/neighbours?step=note", runs[2])).await["newer"],
        Value::Null
    );
    assert_eq!(
        site.get("/api/run-paths?workflow=refund").await,
        json!({"runs": 5, "steps": {
            "read": {"runs": 5, "lanes": {}},
            "is_large": {"runs": 4, "lanes": {"0": 3, "1": 1}},
            "Approve": {"runs": 3, "lanes": {}},
            "note": {"runs": 3, "lanes": {}},
        }})
    );

    assert_eq!(
        site.send(Method::DELETE, &runs[1], Value::Null).await.0,
        204
    );
    assert_eq!(found(&site, "search=pay").await, ["Cy 800", "Bo 700"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn runs_are_found_on_sqlite() {
    runs_are_found_by_their_results("").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn runs_are_found_on_postgres() {
    runs_are_found_by_their_results(&scratch::postgres().await).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_cell_of_the_csv_file_is_a_formula() {
    let site = Site::start(&[("refund", REFUND)]).await;
    let hostile = site.run("refund", "=SUM(1,\"2\") -5").await;
    site.at_rest(&hostile).await;
    let asked = site.run("refund", "Bo 700").await;
    site.answer(&asked, "@cmd").await;
    site.until(&asked, |report| report["status"] == "completed")
        .await;
    let file = csv(&site, "").await;
    let lines: Vec<_> = file.split_terminator("\r\n").collect();
    let [heading, answered, first] = lines[..] else {
        panic!("{file}");
    };
    assert!(
        heading.starts_with("\u{feff}\"Run\",\"Workflow\""),
        "{file}"
    );
    let names = r#""Output: amount","Output: note","Question: approval","Answer: approval""#;
    assert!(heading.ends_with(names), "{file}");
    assert!(
        answered.ends_with(r#",700,"'@cmd","Pay out 700?","'@cmd""#),
        "{file}"
    );
    let cells = r#","'=SUM(1,""2"") -5","","",-5,"'=SUM(1,""2"") -5","","""#;
    assert!(first.ends_with(cells), "{file}");
    assert_eq!(csv(&site, "search=nobody").await.lines().count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn secrets_are_masked_in_the_list_the_search_and_the_file() {
    let site = Site::start(&[("secrets", SECRETS)]).await;
    let run = site.run("secrets", "hello").await;
    site.answer(&run, "hunter2").await;
    site.until(&run, |report| report["status"] == "completed")
        .await;
    let list = site.get("/api/runs").await;
    assert_eq!(list["runs"][0]["answers"][0]["answer"], "***");
    assert_eq!(
        list["runs"][0]["outputs"],
        json!({"early": "seen before ***", "copy": "it is ***", "login": {"user": "ada", "token": "***"}})
    );
    let file = csv(&site, "").await;
    assert_eq!(found(&site, "search=ada").await, ["hello"]);
    for secret in ["hunter2", "tok3nvalue", "n3sted"] {
        assert!(!format!("{list}{file}").contains(secret), "{secret}");
        assert!(found(&site, &format!("search={secret}")).await.is_empty());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_that_breaks_its_schema_is_shown_without_secrets() {
    let workflow = "inputs: {api_key: {type: string, default: k3yvalue}}
actions:
- {kind: Question, question: 'Password for {Workflow.Inputs.api_key}?', variable: password}
- {kind: InvokeAzureAgent, agent: reader, input: '=\"use \" & Local.password & \" \" & Workflow.Inputs.api_key'}";
    let reader = "instructions: Read.\noutputSchema: {properties: {amount: {type: number}}}";
    let site = Site::start(&[("read", workflow), ("reader", reader)]).await;
    let run = site.run("read", "").await;
    site.at_rest(&run).await;
    let file = csv(&site, "").await;
    assert!(file.contains("Password for ***?"), "{file}");
    site.answer(&run, "hunter2").await;
    site.until(&run, |report| report["status"] == "failed")
        .await;
    assert_eq!(
        site.get(&format!("{run}/view")).await["parts"][1],
        json!({"step": 1, "content": {"type": "unfit_reply", "text": "re:use *** ***"}})
    );
    let log = site.get(&format!("{run}/steps/1")).await.to_string();
    assert!(
        log.contains("Reply, which does not fit") && log.contains("re:use ***"),
        "{log}"
    );
}
