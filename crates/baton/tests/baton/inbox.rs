//! Assigned questions: who may see and answer them, and whose inbox holds them.

use reqwest::Method;
use serde_json::{Value, json};

use crate::chats::{new_chat, say};
use crate::harness::{Site, read_until};
use crate::team::{Person, add, change, new_key, on_both_databases, status_of};

/// Its message names the assignees.
pub const PAY: &str = r#"name: Pay
actions:
  - {kind: SetVariable, variable: Local.rule, value: hidden-rule}
  - {kind: SendActivity, activity: An invoice has come.}
  - kind: Question
    id: approve
    question: Pay it?
    variable: Local.verdict
    choices: [{value: yes, label: Approve}, {value: no, label: Reject}]
    allowFreeText: false
    assignee: =Workflow.Inputs.input
  - {kind: SendActivity, activity: "Afterwards: {Local.verdict} from {System.LastMessage.Author}"}
"#;
const TWO: &str = "actions:
  - {kind: Question, id: mine, question: How much?, variable: Local.amount}
  - {kind: Question, id: theirs, question: Agreed?, variable: Local.agreed, assignee: finance}
  - {kind: Question, id: last, question: Anything else?, variable: Local.more}";
const BESIDE_A_WAIT: &str = "actions:
  - kind: Parallel
    branches:
      - actions: [{kind: Wait, duration: PT2H}]
      - actions: [{kind: Question, question: Mine?, variable: Local.a}]
      - actions: [{kind: Question, question: Theirs?, variable: Local.b, assignee: finance}]";
const MANY: &str = "actions:
  - kind: Foreach
    source: [finance, 'Finance, approver@example.com', approver@example.com, others, finance]
    mode: parallel
    actions: [{kind: Question, question: Well?, variable: Local.a, assignee: =Local.item}]";
const FILES: [(&str, &str); 4] = [
    ("pay", PAY),
    ("two", TWO),
    ("beside", BESIDE_A_WAIT),
    ("many", MANY),
];

struct Team {
    site: Site,
    admin: Person,
    author: Person,
    owner: Person,
    approver: Person,
}

async fn team(database: &str) -> Team {
    let site = Site::with(&FILES, &[("DATABASE_URL", database)]).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    Team {
        author: add(&admin, "author", "author", &[]).await,
        owner: add(&admin, "owner", "member", &[]).await,
        approver: add(&admin, "approver", "member", &["Finance"]).await,
        admin,
        site,
    }
}

pub async fn answer(site: &Site, run: &str, key: &str, text: &str) -> u16 {
    let body = json!({"key": key, "text": text});
    site.post(&format!("{run}/answer"), body).await.0
}

/// A job of `pay` that waits.
pub async fn asking(site: &Site, assignees: &str) -> String {
    let run = site.run("pay", assignees).await;
    assert_eq!(site.at_rest(&run).await["status"], "waiting");
    run
}

fn column(page: &Value, name: &str) -> Vec<String> {
    let entries = page["questions"].as_array().unwrap().iter();
    let cell = |entry: &Value| entry["question"][name].as_str().unwrap().to_owned();
    entries.map(cell).collect()
}

async fn inbox(site: &Site) -> Vec<String> {
    column(&site.get("/api/inbox").await, "text")
}

async fn only_an_assignee_or_an_admin_answers(database: &str) {
    let team = team(database).await;
    let run = asking(&team.owner, "FINANCE, nobody@example.com").await;
    let page = format!("{run}/questions/1");
    let limited = json!({"name": "limited", "workflows": ["pay"]});
    let (_, limited) = new_key(&team.approver, limited).await;
    // No group stands for an email.
    let stranger = add(&team.admin, "stranger", "member", &["nobody@example.com"]).await;
    for (caller, status) in [
        (&*team.owner, 403),
        (&*team.author, 403),
        (&*stranger, 404),
        (&limited, 404),
    ] {
        for key in ["1", "+1", "01"] {
            assert_eq!(answer(caller, &run, key, "yes").await, status);
        }
    }
    assert_eq!(status_of(&stranger, &page).await, 404);
    let own = asking(&limited, "finance").await;
    assert_eq!(answer(&limited, &own, "1", "yes").await, 403);
    assert_eq!(answer(&team.admin, &own, "1", "yes").await, 204);
    let seen = team.owner.get(&page).await;
    assert_eq!(
        [&seen["may_answer"], &seen["entry"]["question"]["assignees"]],
        [&json!(false), &json!(["finance", "nobody@example.com"])]
    );
    for person in [&team.owner, &team.author, &team.admin, &stranger] {
        assert_eq!(inbox(person).await, [""; 0]);
    }

    assert_eq!(inbox(&team.approver).await, ["Pay it?"]);
    assert_eq!(answer(&team.approver, &run, "1", "perhaps").await, 422);
    assert_eq!(answer(&team.approver, &run, "1", "Approve").await, 204);
    assert_eq!(answer(&team.approver, &run, "1", "no").await, 409);
    assert_eq!(
        team.owner.at_rest(&run).await["messages"][1],
        "Afterwards: yes from approver@example.com"
    );
    let late = team.approver.get(&page).await;
    assert_eq!(
        [
            &late["closed"]["answer"],
            &late["closed"]["by"],
            &late["messages"]
        ],
        [
            &json!("Approve"),
            &json!("approver"),
            &json!(["An invoice has come."])
        ]
    );
    assert_eq!(inbox(&team.approver).await, [""; 0]);
}

async fn an_assignee_gets_nothing_else_of_a_private_run(database: &str) {
    let team = team(database).await;
    let chat = new_chat(&team.owner, Some("pay")).await;
    let run = say(
        &team.owner,
        &chat,
        "Author@Example.com, finance, words-of-the-chat",
    )
    .await;
    team.owner.at_rest(&run).await;
    let page = format!("{run}/questions/1");
    let next = json!({"text": "yes"});
    assert_eq!(
        team.owner.post(&format!("{chat}/messages"), next).await.0,
        409
    );

    let unknown = "/api/runs/none/questions/1";
    assert_eq!(
        team.admin.send(Method::GET, &page, Value::Null).await,
        team.admin.send(Method::GET, unknown, Value::Null).await
    );
    assert_eq!(answer(&team.admin, &run, "1", "yes").await, 404);
    for assignee in [&team.author, &team.approver] {
        let seen = assignee.get(&page).await;
        assert_eq!(
            [
                &seen["messages"],
                &seen["may_answer"],
                &seen["may_open_run"]
            ],
            [
                &json!(["An invoice has come."]),
                &json!(true),
                &json!(false)
            ]
        );
        let seen = seen.to_string() + &assignee.get("/api/inbox").await.to_string();
        assert!(!seen.contains("hidden-rule") && !seen.contains(&chat[11..]));
        for rest in [
            "",
            "/view",
            "/events",
            "/outputs",
            "/log",
            "/source",
            "/variables",
            "/steps/0",
            "/questions/2",
        ] {
            assert_eq!(
                status_of(assignee, &format!("{run}{rest}")).await,
                404,
                "{rest}"
            );
        }
        for (method, rest) in [
            (Method::POST, "/cancel"),
            (Method::POST, "/again"),
            (Method::PUT, "/share"),
            (Method::DELETE, ""),
        ] {
            let path = format!("{run}{rest}");
            assert_eq!(
                assignee.send(method, &path, json!({})).await.0,
                404,
                "{rest}"
            );
        }
        assert_eq!(status_of(assignee, &chat).await, 404);
        assert_eq!(assignee.get("/api/runs").await["runs"], json!([]));
    }

    let share = format!("{run}/share");
    assert_eq!(
        team.owner.send(Method::PUT, &share, Value::Null).await.0,
        204
    );
    assert_eq!(team.admin.get(&page).await["may_answer"], true);
    assert_eq!(
        team.owner
            .post(&format!("{run}/cancel"), Value::Null)
            .await
            .0,
        204
    );
    assert_eq!(
        team.approver.get(&page).await["closed"]["type"],
        "withdrawn"
    );
    assert_eq!(answer(&team.approver, &run, "1", "yes").await, 409);
}

async fn each_answers_only_their_own_questions_of_a_run(database: &str) {
    let Team {
        owner,
        approver,
        site: _site,
        ..
    } = team(database).await;
    for _ in 0..10 {
        let run = owner.run("two", "").await;
        owner.at_rest(&run).await;
        assert_eq!(inbox(&owner).await, ["How much?"]);
        assert_eq!(answer(&approver, &run, "1", "5").await, 404);
        // The second is sent before its question is open, and must not be waiting for it.
        let (first, early) = tokio::join!(
            answer(&owner, &run, "1", "5"),
            answer(&owner, &run, "2", "forged")
        );
        assert!(
            first == 204 && [403, 409].contains(&early),
            "{first} {early}"
        );
        assert_eq!(owner.at_rest(&run).await["question"]["id"], "theirs");
        assert_eq!(answer(&approver, &run, "2", "yes").await, 204);
        owner.at_rest(&run).await;
        assert_eq!(answer(&approver, &run, "3", "no").await, 404);
        assert_eq!(answer(&owner, &run, "3", "no").await, 204);
    }
}

async fn the_count_is_live_and_follows_groups(database: &str) {
    let team = team(database).await;
    let replica = (!database.is_empty()).then(|| team.site.replica());
    let approver =
        (replica.as_ref().unwrap_or(&team.site)).with_header("cookie", &team.approver.cookie);
    let mut theirs = approver.open_stream("/api/stream").await;
    let mut mine = team.owner.open_stream("/api/stream").await;
    read_until(&mut theirs, r#""waiting":0"#).await;

    let run = team.owner.run("beside", "").await;
    read_until(&mut theirs, r#""waiting":1"#).await;
    read_until(&mut mine, r#""waiting":1"#).await;
    assert_eq!(team.owner.get(&run).await["status"], "running");
    assert_eq!(inbox(&team.owner).await, ["Mine?"]);
    let page = approver.get("/api/inbox").await;
    assert_eq!(column(&page, "text"), ["Theirs?"]);

    let key = &column(&page, "key")[0];
    assert_eq!(
        change(&team.admin, &team.approver, json!({"groups": []})).await,
        200
    );
    assert_eq!(inbox(&approver).await, [""; 0]);
    assert_eq!(answer(&approver, &run, key, "yes").await, 404);
    assert_eq!(
        change(&team.admin, &team.author, json!({"groups": ["FINANCE"]})).await,
        200
    );
    assert_eq!(inbox(&team.author).await, ["Theirs?"]);

    assert_eq!(
        change(&team.admin, &team.approver, json!({"groups": ["finance"]})).await,
        200
    );
    let mut theirs = approver.open_stream("/api/stream").await;
    read_until(&mut theirs, r#""waiting":1"#).await;
    assert_eq!(
        team.owner.send(Method::DELETE, &run, Value::Null).await.0,
        204
    );
    read_until(&mut theirs, r#""waiting":0"#).await;
}

async fn the_inbox_is_paged_and_holds_each_question_once(database: &str) {
    let Team {
        owner,
        approver,
        site: _site,
        ..
    } = team(database).await;
    let run = owner.run("many", "").await;
    owner.at_rest(&run).await;
    approver.at_rest(&approver.run("two", "").await).await;
    let (mut keys, mut before) = (Vec::new(), String::new());
    loop {
        let page = approver.get(&format!("/api/inbox?limit=2{before}")).await;
        keys.push(column(&page, "key"));
        let Some(next) = page["next"].as_str() else {
            break;
        };
        before = format!("&before={next}");
    }
    assert_eq!(json!(keys), json!([["1", "5"], ["3", "2"], ["1"]]));
    read_until(
        &mut approver.open_stream("/api/stream").await,
        r#""waiting":5"#,
    )
    .await;
    assert_eq!(
        approver.get(&format!("{run}/questions/3")).await["next"],
        "1"
    );
    assert_eq!(status_of(&approver, "/api/inbox?before=1.x").await, 422);
}

async fn whoever_is_alone_or_testing_answers_everything(database: &str) {
    let site = Site::with(&FILES, &[("DATABASE_URL", database)]).await;
    let run = asking(&site, "finance").await;
    assert_eq!(inbox(&site).await, ["Pay it?"]);
    assert_eq!(answer(&site, &run, "1", "yes").await, 204);
    let blank = site.at_rest(&site.run("pay", " , ").await).await;
    assert_eq!(
        blank["error"]["message"],
        "`assignee` names nobody, so the question cannot be asked"
    );

    asking(&site, "finance").await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let author = add(&admin, "author", "author", &[]).await;
    let approver = add(&admin, "approver", "member", &["finance"]).await;
    let test = json!({"workflow": "pay", "text": PAY, "message": "finance"});
    let test = author.started("/api/test-runs", test).await;
    author.at_rest(&test).await;
    assert_eq!(inbox(&approver).await, ["Pay it?"]);
    assert_eq!(inbox(&author).await, [""; 0]);
    assert_eq!(answer(&approver, &test, "1", "yes").await, 404);
    assert_eq!(answer(&author, &test, "1", "yes").await, 204);
    assert_eq!(
        admin.get("/api/mail").await,
        json!({"setup": null, "count": 0, "outbox": []})
    );
}

on_both_databases![
    only_an_assignee_or_an_admin_answers,
    an_assignee_gets_nothing_else_of_a_private_run,
    each_answers_only_their_own_questions_of_a_run,
    the_count_is_live_and_follows_groups,
    the_inbox_is_paged_and_holds_each_question_once,
    whoever_is_alone_or_testing_answers_everything,
];
