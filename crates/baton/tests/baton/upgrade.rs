//! Databases that Baton 0.1 wrote. `../release-0.1/make.mjs` says what is in them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::chats::say;
use crate::harness::{Site, runs_on};
use crate::scratch;
use crate::team::{Person, add, status_of, with_bearer};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/release-0.1")
        .join(name)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

/// Of the workflows, it has only the one that a chat goes on with. Runs hold their own sources.
async fn open(database: &str) -> Site {
    let env = [
        ("DATABASE_URL", database),
        ("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true"),
    ];
    Site::with(&[("count", &read("agents/count.yaml"))], &env).await
}

/// An object may have gained fields since.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, then)| holds(&now[name], then))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

async fn reads_as_it_did(site: &Site, said: &Value) {
    for (path, report) in said["reports"].as_object().unwrap() {
        let mut now = site.get(path).await;
        let fields = now.as_object_mut().unwrap();
        fields.retain(|name, _| name != "tokens" && name != "cost");
        assert_eq!(&now, report);
    }
    for (path, then) in said["others"].as_object().unwrap() {
        let now = site.get(path).await;
        assert!(holds(&now, then), "{path} was {then}\nand is {now}");
    }
}

/// The server works these out from the logs once it has started.
async fn is_found_by_its_results(site: &Site, said: &Value) {
    let found = async |query: &str, name: &str| {
        let (path, run) = (format!("/api/runs?{query}"), &said["runs"][name]);
        let is_alone = |page: &Value| json!(runs_on(page)) == json!([run]);
        site.until(&path, is_alone).await["runs"][0].take()
    };
    assert_eq!(
        found("search=tv%C3%A5&from=2020-01-01", "both").await["answers"],
        json!([{"name": "b", "question": "Second?", "answer": "två"}])
    );
    found("workflow=divide&step=who", "rerun").await;
    for (name, query, key) in [
        ("divide", "step=divide&status=failed", "error"),
        ("order", "search=order", "outputs"),
    ] {
        let report = &said["reports"][said["runs"][name].as_str().unwrap()][key];
        assert!(report.as_object().is_some_and(|own| !own.is_empty()));
        assert_eq!(
            &found(query, name).await[key],
            report.get("message").unwrap_or(report)
        );
    }
}

async fn goes_on(site: &Site, said: &Value) {
    let run = |name: &str| said["runs"][name].as_str().unwrap();
    let inbox = site.get("/api/inbox").await.to_string();
    for name in ["ask", "approve", "both", "rerun"] {
        assert!(
            inbox.contains(run(name).rsplit('/').next().unwrap()),
            "{name}"
        );
    }
    for (name, answers, messages) in [
        ("ask", &["small"][..], json!(["Hello", "small it is"])),
        ("approve", &["approve"], json!(["told the time"])),
        ("both", &["ett", "tre"], json!(["ett, två, tre"])),
        ("rerun", &["Ada"], json!(["Ada gets 3"])),
        ("limit-late", &["in time"], json!(["in time"])),
        ("limit-soon", &[], json!(["no answer"])),
        ("retry-soon", &[], json!(["re:refuse"])),
    ] {
        for answer in answers {
            assert_eq!(site.answer(run(name), answer).await, 204, "{name}");
        }
        let is_over =
            |report: &Value| report["status"] == "completed" || !report["error"].is_null();
        let report = site.until(run(name), is_over).await;
        assert_eq!(report["messages"], messages, "{name}: {report}");
    }
    assert_eq!(site.model.inputs(), ["refuse"]);
    assert_eq!(
        site.get("/api/runs?status=waiting").await["runs"],
        json!([])
    );

    let cancel = format!("{}/cancel", run("retry-late"));
    assert_eq!(site.post(&cancel, Value::Null).await.0, 204);
    assert_eq!(site.get(run("retry-late")).await["status"], "cancelled");

    let chat = |name: &str| said["chats"][name].as_str().unwrap();
    let turn = say(site, chat("count"), "three").await;
    assert_eq!(site.at_rest(&turn).await["messages"], json!(["3 of 5"]));
    site.at_rest(&say(site, chat("plain"), "three").await).await;
    let sent = site.model.requests().pop().unwrap();
    let texts: Vec<&Value> = (sent["messages"].as_array().unwrap().iter().skip(1))
        .map(|message| &message["content"])
        .collect();
    assert_eq!(texts, ["one", "re:one", "two", "re:two", "three"]);
}

/// With accounts, it all belongs to the token and the first admin. Gives a caller who is that admin.
async fn passes_to_its_owners(site: &mut Site, said: &Value) -> Person {
    site.env.push(("BATON_TOKEN", "open-sesame".to_owned()));
    site.restart();
    let token = with_bearer(site, "open-sesame");
    let (chats, runs) = (
        token.get("/api/chats").await,
        runs_on(&token.get("/api/runs").await),
    );
    let member = add(&token, "member", "member", &[]).await;
    let first = add(&token, "first", "admin", &[]).await;
    let second = add(&token, "second", "admin", &[]).await;
    for owner in [&token, &first] {
        assert_eq!(owner.get("/api/chats").await, chats);
        assert_eq!(runs_on(&owner.get("/api/runs").await), runs);
    }
    for other in [&member, &second] {
        assert_eq!(other.get("/api/chats").await, json!([]));
    }
    assert_eq!(member.get("/api/runs").await["runs"], json!([]));
    // Authors see the jobs, as they do any other.
    let jobs = second.get("/api/runs").await["runs"].take();
    assert!(
        jobs.as_array()
            .unwrap()
            .iter()
            .all(|run| run["info"]["sharing"] == "open")
    );
    assert_eq!(
        status_of(&second, said["runs"]["ask"].as_str().unwrap()).await,
        200
    );
    for chat in said["chats"].as_object().unwrap().values() {
        let turn = first.get(chat.as_str().unwrap()).await["turns"][0]["info"]["id"].take();
        assert_eq!(
            status_of(&second, &format!("/api/runs/{}", turn.as_str().unwrap())).await,
            404
        );
    }
    first
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sqlite_file_of_the_first_release_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("baton.db");
    std::fs::copy(fixture("sqlite.db"), &copy).unwrap();
    let mut site = open(&format!("sqlite://{}", copy.display())).await;
    let said = serde_json::from_str(&read("sqlite.json")).unwrap();
    reads_as_it_did(&site, &said).await;
    is_found_by_its_results(&site, &said).await;
    let first_admin = passes_to_its_owners(&mut site, &said).await;
    goes_on(&first_admin, &said).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_postgres_dump_of_the_first_release_opens_whole() {
    let url = scratch::postgres().await;
    scratch::execute(&url, &read("postgres.sql")).await;
    // PostgreSQL's operators for JSON refuse this character, and the migration must not.
    let odd = r#"UPDATE runs SET questions = replace(questions, 'Well?', 'Well\u0000?')"#;
    scratch::execute(&url, odd).await;
    let mut site = open(&url).await;
    let said = serde_json::from_str(&read("postgres.json")).unwrap();
    reads_as_it_did(&site, &said).await;
    is_found_by_its_results(&site, &said).await;
    let first_admin = passes_to_its_owners(&mut site, &said).await;
    goes_on(&first_admin, &said).await;
    // Only the seven that had ended keep their format.
    let untouched = "SELECT count(*) FROM starts WHERE format = 1";
    assert_eq!(scratch::number(&url, untouched).await, 7);
}
