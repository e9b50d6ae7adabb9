//! Schedules: one run for each due time, and what becomes of times that cannot run.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Site, baton, runs_on};
use crate::hooks::outcomes;
use crate::team::on_both_databases;

const EACH_SECOND: &str = "* * * * * *";
const TELL: &str = "
inputs: {zip: {required: true}}
actions: [{kind: SetVariable, variable: Workflow.Outputs.all, value: '=[System.Trigger.Kind, System.Trigger.Id, Workflow.Inputs.zip, System.Conversation.LocalTimeZone]'}]";

fn scheduled(cron: &str, more: &str, rest: &str) -> String {
    format!("schedules: [{{id: tick, cron: '{cron}', inputs: {{zip: 0150}}, {more}}}]\n{rest}")
}

/// The workflow's log, the earliest first, once it has this many entries with this outcome.
async fn until_logged(site: &Site, workflow: &str, outcome: &str, count: usize) -> Vec<Value> {
    let has_enough = |status: &Value| {
        let log = status["log"].as_array().unwrap().iter();
        log.filter(|entry| entry["outcome"] == outcome).count() >= count
    };
    let status = site
        .until(&format!("/api/triggers?workflow={workflow}"), has_enough)
        .await;
    status["log"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .cloned()
        .collect()
}

async fn each_due_time_has_one_run_through_kills(database: &str) {
    let text = scheduled(EACH_SECOND, "overlap: allow, timeZone: Asia/Tokyo", TELL);
    let mut site = Site::with(&[("flow", &text)], &[("DATABASE_URL", database)]).await;
    let other = (!database.is_empty()).then(|| site.replica());
    for count in [2, 4] {
        until_logged(&site, "flow", "started", count).await;
        site.restart();
    }
    until_logged(&site, "flow", "started", 6).await;
    std::fs::write(
        site.path("agents/flow.yaml"),
        text.replace("overlap", "disabled: true, overlap"),
    )
    .unwrap();
    tokio::time::sleep(Duration::from_millis(1500)).await;
    let log = until_logged(&site, "flow", "started", 6).await;
    let mut times: Vec<_> = log
        .iter()
        .map(|entry| entry["at"].as_i64().unwrap())
        .collect();
    times.sort();
    // A server that restarts may miss times, and then records the first.
    let is_missed =
        |at: i64| (log.iter()).any(|entry| entry["at"] == at && entry["outcome"] == "skipped");
    let follows =
        |pair: &[i64]| pair[1] == pair[0] + 1000 || pair[1] > pair[0] && is_missed(pair[0]);
    assert!(times.windows(2).all(follows), "{log:#?}");
    let mut logged: Vec<_> = (log.iter().filter_map(|entry| entry["run"].as_str()))
        .map(|id| format!("/api/runs/{id}"))
        .collect();
    let mut stored = runs_on(&site.get("/api/runs").await);
    logged.sort();
    stored.sort();
    assert_eq!(logged, stored);
    for run in stored {
        let report = other.as_ref().unwrap_or(&site).at_rest(&run).await;
        assert_eq!(
            report["outputs"]["all"],
            json!(["schedule", "tick", "0150", "Asia/Tokyo"])
        );
    }
}

async fn a_time_that_cannot_run_is_recorded_with_why(database: &str) {
    let asking = scheduled(
        EACH_SECOND,
        "",
        "actions: [{kind: Question, question: Well?, variable: a}]",
    );
    let broken = scheduled(
        EACH_SECOND,
        "",
        "actions: [{kind: InvokeWorkflow, workflow: absent}]",
    );
    let twice = asking.replace("[{id: tick", "[{id: tick, cron: '@daily'}, {id: tick");
    let site = Site::with(
        &[
            ("a-repeated-id", &twice),
            ("asking", &asking),
            ("broken", &broken),
        ],
        &[("DATABASE_URL", database)],
    )
    .await;
    let first = until_logged(&site, "asking", "skipped", 2).await.remove(0);
    let skipped = "skipped: the run before it had not finished";
    assert_eq!(
        outcomes(&site, "asking").await[..3],
        ["started", skipped, skipped]
    );
    assert_eq!(
        site.answer(
            &format!("/api/runs/{}", first["run"].as_str().unwrap()),
            "yes"
        )
        .await,
        204
    );
    until_logged(&site, "asking", "started", 2).await;

    until_logged(&site, "broken", "refused", 1).await;
    assert!(outcomes(&site, "broken").await[0].contains("no workflow `absent`"));
    std::fs::write(site.path("agents/broken.yaml"), "actions: [").unwrap();
    site.until("/api/triggers?workflow=broken", |status| {
        !status["log"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("absent")
    })
    .await;
    std::fs::write(
        site.path("agents/broken.yaml"),
        scheduled(EACH_SECOND, "", TELL),
    )
    .unwrap();
    until_logged(&site, "broken", "started", 1).await;
}

on_both_databases![
    each_due_time_has_one_run_through_kills,
    a_time_that_cannot_run_is_recorded_with_why
];

/// Does to the stored times what the passing of time, or a change of the clock, would.
async fn move_due_times(site: &mut Site, due_at: &str) {
    use sqlx::Connection;
    site.kill();
    let url = format!("sqlite:{}", site.path("baton.db").display());
    let mut db = sqlx::SqliteConnection::connect(&url).await.unwrap();
    let update = sqlx::AssertSqlSafe(format!("UPDATE schedules SET due_at = {due_at}"));
    assert!(
        sqlx::query(update)
            .execute(&mut db)
            .await
            .unwrap()
            .rows_affected()
            > 0
    );
    db.close().await.unwrap();
    site.restart();
}

#[tokio::test]
async fn after_downtime_the_latest_missed_time_runs_once() {
    let [eager, lazy] = ["", "catchUp: false"].map(|more| scheduled("@yearly", more, TELL));
    let clock = scheduled(EACH_SECOND, "overlap: allow", TELL);
    let mut site = Site::start(&[("eager", &eager), ("lazy", &lazy), ("clock", &clock)]).await;
    until_logged(&site, "clock", "started", 1).await;
    let new_year_2020 = "1577836800000";
    move_due_times(&mut site, new_year_2020).await;
    let log = until_logged(&site, "eager", "skipped", 1).await;
    let age = baton_runtime::now() - log[0]["at"].as_i64().unwrap();
    assert!(
        log.len() == 2 && log[0]["outcome"] == "started" && (0..367 * 86_400_000).contains(&age),
        "{log:?}"
    );
    until_logged(&site, "lazy", "skipped", 2).await;
    assert!(outcomes(&site, "lazy").await[0].contains("`catchUp` is off"));

    // The same time comes round again, and then the clock is a century ahead for a while.
    for due_at in [new_year_2020, "5000000000000"] {
        move_due_times(&mut site, due_at).await;
        let so_far = outcomes(&site, "clock")
            .await
            .iter()
            .filter(|line| *line == "started")
            .count();
        until_logged(&site, "clock", "started", so_far + 1).await;
    }
    assert_eq!(
        runs_on(&site.get("/api/runs?workflow=eager").await).len(),
        1
    );
    assert_eq!(runs_on(&site.get("/api/runs?workflow=lazy").await).len(), 0);
}

#[tokio::test]
async fn an_idle_server_finds_a_new_file() {
    let site = Site::start(&[]).await;
    site.get("/api/library").await;
    std::fs::write(
        site.path("agents/late.yaml"),
        scheduled(EACH_SECOND, "", TELL),
    )
    .unwrap();
    until_logged(&site, "late", "started", 1).await;
}

#[tokio::test]
async fn a_time_waits_for_a_file_that_is_away() {
    let text = scheduled(EACH_SECOND, "overlap: allow", TELL);
    let site = Site::start(&[("flow", &text)]).await;
    until_logged(&site, "flow", "started", 1).await;
    std::fs::write(site.path("agents/flow.yaml"), "").unwrap();
    tokio::time::sleep(Duration::from_millis(2500)).await;
    std::fs::write(site.path("agents/flow.yaml"), text).unwrap();
    let log = until_logged(&site, "flow", "started", 5).await;
    let at = |place: usize| log[place]["at"].as_i64().unwrap();
    assert_eq!(at(4) - at(0), 4000, "{log:?}");
}

#[test]
fn a_mistake_in_a_trigger_is_found_where_it_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let problems = |text: &str, flags: &[&str]| {
        let text = format!(
            "inputs: {{n: {{type: number, required: true}}}}\n{text}\nactions: [{{kind: EndWorkflow}}]"
        );
        std::fs::write(folder.path().join("flow.yaml"), text).unwrap();
        let mut command = baton(folder.path());
        let output = command
            .current_dir(folder.path())
            .args(["check", "flow.yaml"])
            .args(flags)
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let schedule = |fields: &str| format!("schedules:\n- inputs: {{n: 1}}\n  {fields}");
    for (text, place, cause) in [
        (schedule("cron: 0 7 * *"), "4:9", "five fields"),
        (schedule("cron: 0 25 * * *"), "4:9", "`cron` is not valid"),
        (schedule("cron: 0 7 30 FEB *"), "4:9", "never comes"),
        (
            schedule("cron: 0 7 * * *\n  timeZone: Oslo"),
            "5:13",
            "not a time zone",
        ),
        (
            schedule("cron: 0 7 * * *\n  overlap: queue"),
            "5:12",
            "cannot be `queue`",
        ),
        (
            "schedules: [{cron: 0 7 * * *}]".to_owned(),
            "2:20",
            "needs a value for the input `n`",
        ),
        (
            "schedules: [{inputs: {n: x}, cron: 0 7 * * *}]".to_owned(),
            "2:22",
            "`n` is not valid",
        ),
        ("webhook: true".to_owned(), "2:10", "must be a map"),
        (
            "webhook: {key: '=\"same\"'}".to_owned(),
            "2:16",
            "must be made of the delivery",
        ),
    ] {
        let (passes, said) = problems(&text, &[]);
        assert!(
            !passes && said.contains(&format!("flow.yaml:{place}")) && said.contains(cause),
            "{text}\n{said}"
        );
    }
    let good = schedule("cron: 0 7 * * MON\nwebhook: {key: =System.Trigger.Body.id}");
    assert!(problems(&good, &[]).0);
    assert_eq!(
        problems(&good, &["--portable"])
            .1
            .matches("is an extension")
            .count(),
        2
    );
}

#[test]
fn a_test_and_the_command_line_can_give_the_trigger() {
    let folder = tempfile::tempdir().unwrap();
    let flow = "timeZone: Europe/Oslo\nactions: [{kind: SendActivity, activity: '{System.Trigger.Kind} {Hour(System.Trigger.ScheduledAt)}'}]";
    let trigger = r#"{"kind": "schedule", "scheduledAt": "2027-01-04T06:00:00Z"}"#;
    std::fs::write(folder.path().join("flow.yaml"), flow).unwrap();
    let test = format!("trigger: {trigger}\nexpect: {{messages: [schedule 7]}}");
    std::fs::write(folder.path().join("flow.test.yaml"), test).unwrap();
    for (arguments, words) in [
        (&["test", "."][..], "ok  "),
        (&["run", "flow.yaml", "--trigger", trigger], "schedule 7"),
    ] {
        let output = baton(folder.path())
            .current_dir(folder.path())
            .args(arguments)
            .output()
            .unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains(words),
            "{output:?}"
        );
    }
}
