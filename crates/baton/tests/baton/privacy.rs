//! What each person sees of chats, runs and workflows.

use reqwest::Method;
use serde_json::{Value, json};

use crate::chats::{new_chat, say};
use crate::harness::{Site, read_until, runs_on};
use crate::team::{Person, add, change, new_key, on_both_databases, status_of, with_bearer};

const ASK: &str = r#"
actions:
- {kind: Question, id: ask, question: Well?, variable: answer}
- {kind: SendActivity, activity: '{System.User.Name} {System.User.Email} {First(System.User.Groups).Value} heard {System.LastMessage.Author}'}
- {kind: SetVariable, variable: Workflow.Outputs.link, value: =System.RunUrl & " " & System.RunId}"#;

/// Each word that ends in `plan` is for authors only.
const INNER: &str = r#"
inputs:
  topic: {type: string, default: any}
  api_key: {type: string, default: defaultplan}
agents:
  Thinker: {kind: Prompt, instructions: promptplan}
actions:
- {kind: SetVariable, variable: note, value: variableplan}
- {kind: InvokeAzureAgent, agent: Thinker, input: inputplan, output: {autoSend: false}}
- {kind: SetVariable, variable: n, value: '=Value("errorplan")', onError: [{kind: SetVariable, variable: n, value: 1}]}
- kind: ConditionGroup
  displayName: Sort it
  conditions: [{condition: '=Local.note <> "conditionplan"', actions: [{kind: SendActivity, activity: Done}]}]
- {kind: SetVariable, variable: Workflow.Outputs.result, value: 7}"#;

const PAYROLL: &str = "audience: [Finance]\nactions: [{kind: SendActivity, activity: paid}]";
const BROKEN: &str = "actions: [{kind: SendActivity, activity: =brokenplan(}]";

struct Team {
    site: Site,
    admin: Person,
    author: Person,
    member: Person,
}

async fn team(database: &str) -> Team {
    let files = [
        ("ask", ASK),
        ("inner", INNER),
        ("payroll", PAYROLL),
        ("broken", BROKEN),
        (
            "failing",
            "actions: [{kind: SetVariable, variable: n, value: '=Value(\"errorplan\")'}]",
        ),
        ("unreadable", "audience: [finance\nactions: ["),
        (
            "misshapen",
            "audience: {finance: true}\nactions: [{kind: SendActivity, activity: paid}]",
        ),
        ("helper", "instructions: Help."),
    ];
    let env = [
        ("DATABASE_URL", database),
        ("BATON_TOKEN", "open-sesame"),
        ("BATON_PUBLIC_URL", "http://baton.test/"),
    ];
    let site = Site::with(&files, &env).await;
    let admin = add(&with_bearer(&site, "open-sesame"), "admin", "admin", &[]).await;
    Team {
        author: add(&admin, "author", "author", &[]).await,
        member: add(&admin, "member", "member", &["support"]).await,
        admin,
        site,
    }
}

fn id_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

async fn listed(site: &Site, query: &str) -> Vec<String> {
    runs_on(&site.get(&format!("/api/runs?{query}")).await)
}

/// A turn that waits, in a new chat.
async fn confide(person: &Site) -> (String, String) {
    let chat = new_chat(person, Some("ask")).await;
    let run = say(person, &chat, "confidential").await;
    person.at_rest(&run).await;
    (chat, run)
}

async fn no_path_tells_of_anothers_chat(database: &str) {
    let Team {
        site,
        admin,
        author,
        member,
    } = team(database).await;
    let token = with_bearer(&site, "open-sesame");
    let mut streams = Vec::new();
    for other in [&*admin, &author, &token] {
        streams.push((other, other.open_stream("/api/stream").await));
    }
    let (chat, run) = confide(&member).await;
    assert_eq!(member.answer(&run, "confidential").await, 204);
    member.at_rest(&run).await;
    // It is no turn, and still has the chat's words.
    let again = member.started(&format!("{run}/again"), json!({})).await;
    member.at_rest(&again).await;
    assert_eq!(
        listed(&member, "search=confidential").await,
        [&*again, &run]
    );
    let secrets = ["confidential", id_of(&chat), id_of(&run), id_of(&again)];
    for (other, mut stream) in streams {
        let mut seen = String::new();
        for path in [
            "/api/chats",
            "/api/runs",
            "/api/runs?search=confidential",
            "/api/runs?status=waiting",
            "/api/runs.csv",
            "/api/audit",
            "/metrics",
        ] {
            seen += &other.open_stream(path).await.text().await.unwrap();
        }
        assert_eq!(other.get("/api/run-paths?workflow=ask").await["runs"], 0);
        let reusing = json!({"workflow": "ask", "text": ASK, "pinned": id_of(&run)});
        let refused = other.post("/api/test-runs", reusing).await;
        assert_eq!(
            refused,
            other.send(Method::GET, "/api/runs/none", Value::Null).await
        );
        let mut following = other
            .open_stream(&format!("/api/stream?runs={}:0", id_of(&run)))
            .await;
        let followed = read_until(&mut following, "run_gone").await;
        assert!(
            followed.contains(r#""waiting":0"#) && !followed.contains("Well?"),
            "{followed}"
        );
        let own = new_chat(other, None).await;
        let heard = read_until(&mut stream, id_of(&own)).await;
        assert!(!heard.contains(r#""waiting":1"#), "{heard}");
        seen += &heard;
        assert_eq!(
            secrets.iter().find(|secret| seen.contains(**secret)),
            None,
            "{seen}"
        );
    }
    // Nor are the token's chats the first admin's, once there are accounts.
    assert_eq!(status_of(&admin, &confide(&token).await.0).await, 404);
}

async fn authors_steer_jobs_and_only_read_what_is_shared(database: &str) {
    let Team {
        site: _site,
        admin,
        author,
        member,
    } = team(database).await;
    let job = member.run("ask", "").await;
    assert_eq!(author.answer(&job, "yes").await, 204);
    let report = member.at_rest(&job).await;
    assert_eq!(
        report["messages"],
        json!(["member member@example.com support heard author@example.com"])
    );
    assert_eq!(
        report["outputs"]["link"],
        format!("http://baton.test/runs/{0} {0}", id_of(&job))
    );
    let row = &author.get("/api/runs").await["runs"][0];
    assert_eq!(
        [&row["info"]["started_by"], &row["answers"][0]["by"]],
        ["member", "author"]
    );
    let sheet = author.get("/api/runs.csv").await;
    assert!(
        sheet.as_str().unwrap().ends_with("\"yes\",\"author\"\r\n"),
        "{sheet}"
    );
    assert_eq!(
        status_of(&member, &author.run("inner", "").await).await,
        404
    );

    let plain = say(&member, &new_chat(&member, None).await, "hello").await;
    member.at_rest(&plain).await;
    member
        .send(Method::PUT, &format!("{plain}/share"), Value::Null)
        .await;
    assert_eq!(listed(&author, "limit=1").await, [plain]);

    let (chat, run) = confide(&member).await;
    let share = async |person: &Site, method| {
        person
            .send(method, &format!("{run}/share"), Value::Null)
            .await
            .0
    };
    assert_eq!(share(&member, Method::PUT).await, 204);
    assert_eq!(listed(&author, "status=waiting").await, [&*run]);
    assert_eq!(
        author.get(&format!("{run}/view")).await["info"]["chat"],
        Value::Null
    );
    assert_eq!(status_of(&author, &format!("{run}/variables")).await, 200);
    assert_eq!(status_of(&author, &chat).await, 404);
    assert_eq!(author.answer(&run, "for you").await, 403);
    assert_eq!(author.send(Method::DELETE, &run, Value::Null).await.0, 403);
    assert_eq!(share(&author, Method::DELETE).await, 403);
    // An author's rerun is no turn of the member's chat, and no job for all.
    let rerun = author
        .started(&format!("{run}/rerun"), json!({"step": 0}))
        .await;
    assert_eq!(
        member.get(&chat).await["turns"].as_array().unwrap().len(),
        1
    );
    assert_eq!(
        [
            status_of(&member, &rerun).await,
            status_of(&admin, &rerun).await
        ],
        [404, 404]
    );

    let mut following = author
        .open_stream(&format!("/api/stream?runs={}:0", id_of(&run)))
        .await;
    read_until(&mut following, "Well?").await;
    assert_eq!(share(&member, Method::DELETE).await, 204);
    read_until(&mut following, "run_gone").await;
    assert_eq!(status_of(&author, &run).await, 404);
}

async fn a_member_sees_no_prompt_variable_or_formula(database: &str) {
    let Team {
        site,
        admin,
        author,
        member,
    } = team(database).await;
    let (_, key) = new_key(
        &admin,
        json!({"name": "k", "workflows": ["inner", "broken"]}),
    )
    .await;
    let everything = async |caller: &Site| {
        let run = caller.run("inner", "go").await;
        let mut seen = caller
            .open_stream(&format!("{run}/events"))
            .await
            .text()
            .await
            .unwrap();
        assert_eq!(
            caller.get(&format!("{run}/outputs")).await,
            json!({"result": 7})
        );
        for path in [
            &run,
            &format!("{run}/view"),
            "/api/graphs/inner",
            "/api/library",
            "/api/runs",
        ] {
            seen += &caller.open_stream(path).await.text().await.unwrap();
        }
        let (status, refusal) = caller
            .post("/api/runs", json!({"workflow": "broken"}))
            .await;
        assert_eq!(status, 422);
        seen + &refusal.to_string()
    };
    let seen = everything(&author).await;
    for word in [
        "defaultplan",
        "variableplan",
        "errorplan",
        "conditionplan",
        "Sort it",
    ] {
        assert!(seen.contains(word), "{word}");
    }
    for caller in [&*member, &key] {
        let seen = everything(caller).await;
        assert!(
            seen.contains("Sort it") && seen.contains("Done") && !seen.contains("plan"),
            "{seen}"
        );
    }
    assert_eq!(
        key.post("/api/runs", json!({"workflow": "ask"})).await.0,
        403
    );
    let failed = member.run("failing", "").await;
    for (reader, may_know) in [(&member, false), (&author, true)] {
        for path in [
            &format!("{failed}/events"),
            &failed,
            &format!("{failed}/view"),
            "/api/runs",
            "/api/runs.csv",
        ] {
            let seen = reader.open_stream(path).await.text().await.unwrap();
            assert_eq!(seen.contains("errorplan"), may_know, "{seen}");
        }
        assert_eq!(
            listed(reader, "search=errorpl").await.contains(&failed),
            may_know
        );
    }
    // A reply that is not for the user is not streamed to them either.
    let hidden = "actions: [{kind: InvokeAzureAgent, agent: CORE, output: {autoSend: false}}]";
    std::fs::write(site.path("agents/hidden.yaml"), hidden).unwrap();
    let run = member.run("hidden", "hold").await;
    let mut own = member.open_stream(&format!("{run}/events")).await;
    read_until(
        &mut author.open_stream(&format!("{run}/events")).await,
        "Hal",
    )
    .await;
    assert_eq!(
        member.get(&format!("{run}/view")).await["drafts"],
        json!([])
    );
    site.model.release();
    assert!(!read_until(&mut own, "completed").await.contains("Hal"));
}

async fn an_audience_hides_a_workflow_from_other_members(database: &str) {
    let Team {
        site: _site,
        admin,
        author,
        member,
    } = team(database).await;
    let offered = async || {
        let library = member.get("/api/library").await;
        let entries = library["entries"].as_array().unwrap().iter();
        entries
            .map(|entry| entry["id"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(offered().await, "CORE ask failing inner");
    for id in ["payroll", "unreadable", "misshapen", "helper"] {
        let missing = json!({"error": format!("This workflow, `{id}`, does not exist, or has been deleted.")});
        for path in ["/api/runs", "/api/chats"] {
            assert_eq!(
                member.post(path, json!({"workflow": id})).await,
                (404, missing.clone())
            );
        }
        assert_eq!(status_of(&member, &format!("/api/graphs/{id}")).await, 404);
    }
    assert_eq!(
        member
            .post("/api/keys", json!({"name": "k", "workflows": ["payroll"]}))
            .await
            .0,
        422
    );
    author.run("payroll", "").await;

    assert_eq!(
        change(&admin, &member, json!({"groups": ["finance"]})).await,
        200
    );
    assert_eq!(offered().await, "CORE ask failing inner payroll");
    let (chat, job) = (
        new_chat(&member, Some("payroll")).await,
        member.run("payroll", "").await,
    );
    let (_, key) = new_key(&member, json!({"name": "k", "workflows": ["payroll"]})).await;
    assert_eq!(change(&admin, &member, json!({"groups": []})).await, 200);
    assert_eq!(
        member
            .post(&format!("{chat}/messages"), json!({"text": "pay"}))
            .await
            .0,
        404
    );
    assert_eq!(member.post(&format!("{job}/again"), json!({})).await.0, 404);
    assert_eq!(
        key.post("/api/runs", json!({"workflow": "payroll"}))
            .await
            .0,
        404
    );
}

async fn an_idempotency_key_is_its_senders_own(database: &str) {
    let Team {
        site: _site,
        author,
        member,
        ..
    } = team(database).await;
    let start = async |person: &Site| {
        let request = person
            .request(Method::POST, "/api/runs")
            .header("idempotency-key", "1");
        let response = request
            .json(&json!({"workflow": "ask"}))
            .send()
            .await
            .unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    };
    let first = start(&member).await;
    assert_ne!(start(&author).await, first);
    assert_eq!(start(&member).await, first);
}

async fn a_saved_test_keeps_who_ran_it(database: &str) {
    let Team {
        site,
        author,
        member,
        ..
    } = team(database).await;
    let (_, run) = confide(&member).await;
    assert_eq!(member.answer(&run, "yes").await, 204);
    member.at_rest(&run).await;
    member
        .send(Method::PUT, &format!("{run}/share"), Value::Null)
        .await;
    let (status, saved) = author
        .post(&format!("{run}/test"), json!({"name": "kept"}))
        .await;
    assert_eq!(status, 201, "{saved}");
    let text = std::fs::read_to_string(site.path("agents/ask.kept.test.yaml")).unwrap();
    assert!(text.contains("support heard member@example.com"), "{text}");
}

on_both_databases![
    no_path_tells_of_anothers_chat,
    authors_steer_jobs_and_only_read_what_is_shared,
    a_member_sees_no_prompt_variable_or_formula,
    an_audience_hides_a_workflow_from_other_members,
    an_idempotency_key_is_its_senders_own,
    a_saved_test_keeps_who_ran_it,
];
