//! Several servers on one PostgreSQL database.

use reqwest::Method;
use serde_json::{Value, json};

use crate::durability::{LONG, finish, start_twenty};
use crate::harness::{Site, baton, read_until};
use crate::runs::{ASKING, CALLING};
use crate::scratch;

const BOTH: &str = "
actions:
- kind: Parallel
  branches:
  - actions: [{kind: InvokeAzureAgent, agent: CORE}]
  - actions: [{kind: Question, question: Essay?, variable: essay}, {kind: SendActivity, activity: =Len(essay)}]";

const CUT_CONNECTIONS: &str = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";

async fn first_replica() -> (Site, String) {
    let url = scratch::postgres().await;
    let files = [
        ("asking", ASKING),
        ("calling", CALLING),
        ("both", BOTH),
        ("long", LONG),
    ];
    (Site::with(&files, &[("DATABASE_URL", &url)]).await, url)
}

/// The only replica so far, which is therefore driving the run, and is in the middle of a reply.
async fn in_mid_reply(workflow: &str) -> (Site, String) {
    let (driver, _) = first_replica().await;
    let run = driver.run(workflow, "hold").await;
    read_until(
        &mut driver.open_stream(&format!("{run}/events")).await,
        "Hal",
    )
    .await;
    (driver, run)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_run_starts_on_one_streams_from_another_and_is_answered_on_a_third() {
    let (one, _) = first_replica().await;
    let (another, third) = (one.replica(), one.replica());
    let run = one.run("asking", "").await;
    let id = run.rsplit('/').next().unwrap();
    let mut stream = another
        .open_stream(&format!("/api/stream?runs={id}:0"))
        .await;
    read_until(&mut stream, "Size?").await;
    assert_eq!(third.answer(&run, "huge").await, 422);
    let answers = tokio::join!(third.answer(&run, "small"), async {
        read_until(&mut stream, "small it is").await
    });
    assert_eq!(answers.0, 204);
    assert_eq!(
        one.at_rest(&run).await["messages"],
        json!(["ok", "small it is"])
    );

    let model =
        json!({"name": "spare", "base_url": one.model.url, "model": "m", "protocol": "chat"});
    let (status, body) = one
        .send(Method::PUT, "/api/models", json!({"models": [model]}))
        .await;
    assert_eq!(status, 200, "{body}");
    third
        .until("/api/models", |list| list["models"][1]["name"] == "spare")
        .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn replies_and_answers_pass_between_replicas_while_a_run_is_driven() {
    let (driver, run) = in_mid_reply("both").await;
    let other = driver.replica();
    let mut stream = other.open_stream(&format!("{run}/events")).await;
    read_until(&mut stream, "Hal").await;
    let key = &other.get("/api/runs").await["runs"][0]["questions"][0]["key"];
    let (path, answer) = (
        format!("{run}/answer"),
        json!({"key": key, "text": "é".repeat(20_000)}),
    );
    assert_eq!(other.post(&path, answer.clone()).await.0, 204);
    assert_eq!(other.post(&path, answer).await.0, 409);
    driver.model.release();
    assert_eq!(
        other.at_rest(&run).await["messages"],
        json!(["Hallo", "20000"])
    );
    assert_eq!(driver.model.inputs(), ["hold"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_run_is_cancelled_from_another_replica() {
    let (driver, run) = in_mid_reply("calling").await;
    let (status, _) = driver
        .replica()
        .post(&format!("{run}/cancel"), Value::Null)
        .await;
    assert_eq!(
        (status, &driver.get(&run).await["status"]),
        (204, &json!("cancelled"))
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn killing_one_of_three_under_load_loses_nothing() {
    let finish_all = async |site: &Site, runs: &[String]| {
        futures_util::future::join_all(runs.iter().map(|run| finish(site, run))).await
    };
    let calm = Site::start(&[("long", LONG)]).await;
    let expected = finish_all(&calm, &start_twenty(&calm).await).await;

    let (mut victim, held) = in_mid_reply("calling").await;
    let (second, third) = (victim.replica(), victim.replica());
    let runs = start_twenty(&victim).await;
    let kill = async {
        while second.model.requests().len() < 100 {
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        }
        victim.kill();
        second.model.release();
    };
    let (mut results, rest, ()) = tokio::join!(
        finish_all(&second, &runs[..10]),
        finish_all(&third, &runs[10..]),
        kill
    );
    results.extend(rest);
    assert_eq!(results, expected);
    assert_eq!(third.at_rest(&held).await["messages"], json!(["Hallo"]));
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_stalled_replica_loses_its_run_and_then_serves_again() {
    let (stalled, run) = in_mid_reply("calling").await;
    let mut other = stalled.replica();
    stalled.signal("STOP");
    other.model.release();
    let report = other.at_rest(&run).await;
    assert_eq!(report["messages"], json!(["Hallo"]));
    stalled.signal("CONT");
    other.kill();
    let next = stalled.run("asking", "").await;
    assert_eq!(stalled.at_rest(&next).await["status"], "waiting");
    assert_eq!(stalled.get(&run).await, report);
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_replica_that_stops_hands_its_runs_on() {
    let (mut leaving, run) = in_mid_reply("calling").await;
    let other = leaving.replica();
    leaving.stop();
    other.model.release();
    assert_eq!(other.at_rest(&run).await["messages"], json!(["Hallo"]));
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_reply_reaches_a_client_that_came_while_its_replica_was_not_listening() {
    let (driver, url) = first_replica().await;
    let events = format!("{}/events", driver.run("calling", "hold").await);
    read_until(&mut driver.open_stream(&events).await, "Hal").await;
    driver.signal("STOP");
    scratch::execute(&url, CUT_CONNECTIONS).await;
    let other = driver.replica();
    let mut stream = other.open_stream(&events).await;
    driver.signal("CONT");
    read_until(&mut stream, "Hal").await;
    assert_eq!(driver.model.inputs(), ["hold"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn time_limits_and_chats_outlast_broken_connections() {
    let (site, url) = first_replica().await;
    let timed = "actions: [{kind: Question, question: Well?, variable: a, default: late, timeoutInMilliseconds: 1500}]";
    std::fs::write(site.path("agents/timed.yaml"), timed).unwrap();
    let run = site.run("timed", "").await;
    site.at_rest(&run).await;
    scratch::execute(&url, CUT_CONNECTIONS).await;
    let report = site
        .until(&run, |report| report["status"] == "completed")
        .await;
    assert_eq!(report["variables"]["Local"]["a"], "late");
    let (_, chat) = site.post("/api/chats", json!({})).await;
    let path = format!("/api/chats/{}/messages", chat["id"].as_str().unwrap());
    let turn = site.started(&path, json!({"text": "a\0b"})).await;
    assert_eq!(site.at_rest(&turn).await["messages"], json!(["re:a\0b"]));
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn an_answer_outlives_both_the_replica_that_took_it_and_the_one_that_held_the_run() {
    let (mut holder, run) = in_mid_reply("both").await;
    let mut taker = holder.replica();
    let key = &taker.get("/api/runs").await["runs"][0]["questions"][0]["key"];
    holder.signal("STOP");
    let answer = taker.request(Method::POST, &format!("{run}/answer"));
    let answer = tokio::spawn(answer.json(&json!({"key": key, "text": "four"})).send());
    let url = &holder.env.last().unwrap().1;
    let is_stored = "SELECT count(*) FROM runs WHERE last_command = 1";
    while scratch::number(url, is_stored).await == 0 {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    taker.stop();
    assert!(answer.await.unwrap().unwrap().status().is_success());
    holder.model.release();
    holder.restart();
    assert_eq!(
        holder.at_rest(&run).await["messages"],
        json!(["Hallo", "4"])
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn of_two_saves_from_the_same_revision_only_one_is_taken() {
    let (one, _) = first_replica().await;
    let other = one.replica();
    for round in 0..20 {
        let base = one.get("/api/files/asking").await["revision"].take();
        let revision = other.get("/api/models").await["revision"].take();
        let file = |side| json!({"text": format!("# {round} {side}"), "base": base});
        let models = |side| {
            let model =
                json!({"name": format!("{round} {side}"), "base_url": one.model.url, "model": "m"});
            json!({"models": [model], "revision": revision})
        };
        for (path, first, second) in [
            ("/api/files/asking", file("a"), file("b")),
            ("/api/models", models("a"), models("b")),
        ] {
            let (first, second) = tokio::join!(
                one.send(Method::PUT, path, first),
                other.send(Method::PUT, path, second)
            );
            let (taken, refused) = if first.0 == 200 {
                (first, second)
            } else {
                (second, first)
            };
            assert_eq!((taken.0, refused.0), (200, 409), "{path}");
            assert_eq!(
                [one.get(path).await, other.get(path).await],
                [taken.1.clone(), taken.1]
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_failure_of_the_database_is_told_to_the_log_and_not_to_the_client() {
    let (mut site, url) = first_replica().await;
    let mut command = baton(site.folder.path());
    command.stderr(std::fs::File::create(site.path("log")).unwrap());
    site.restart_as(command);
    scratch::execute(&url, "ALTER TABLE versions RENAME TO elsewhere").await;
    let (status, body) = site.send(Method::GET, "/api/versions", Value::Null).await;
    let sentence = "Something went wrong; the server's log has the cause.";
    assert_eq!((status, body), (500, json!({"error": sentence})));
    let log = std::fs::read_to_string(site.path("log")).unwrap();
    assert!(
        log.contains(r#"relation "versions" does not exist"#),
        "{log}"
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PgBouncer"]
async fn replicas_work_through_pgbouncer() {
    let pooler = std::env::var("BATON_TEST_PGBOUNCER").expect("run this with `cargo xtask rust`");
    let direct = scratch::postgres().await;
    let url = format!("{pooler}/{}", direct.rsplit('/').next().unwrap());
    let holder = Site::with(&[("both", BOTH)], &[("DATABASE_URL", &url)]).await;
    let run = holder.run("both", "hold").await;
    let events = format!("{run}/events");
    read_until(&mut holder.open_stream(&events).await, "Hal").await;
    // Only a notice can bring it a reply that is not finished.
    let other = holder.replica();
    read_until(&mut other.open_stream(&events).await, "Hal").await;
    other.model.release();
    assert_eq!(other.answer(&run, "four").await, 204);
    assert_eq!(
        holder.at_rest(&run).await["messages"],
        json!(["Hallo", "4"])
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_is_not_there_is_named() {
    let mut url = reqwest::Url::parse(&scratch::postgres().await).unwrap();
    url.set_path("absent");
    let folder = tempfile::tempdir().unwrap();
    let mut command = baton(folder.path());
    let output = command
        .env("DATABASE_URL", url.as_str())
        .args(["serve", "--port", "0"])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        said.contains("database \"absent\" does not exist") && !said.contains("at line"),
        "{said}"
    );
}
