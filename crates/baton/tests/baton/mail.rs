//! The outbox and `send_email`, against a real mail server.

use std::process::Output;

use serde_json::{Value, json};

use crate::backups;
use crate::harness::{Site, baton};
use crate::inbox::{PAY, answer, asking};
use crate::smtp::{Mail, Mood, Smtp};
use crate::team::{Person, add, change, on_both_databases, sign_in};

/// Its message is the address.
const REPORT: &str = r#"actions:
  - {kind: Question, id: ask, question: Password?, variable: Local.password}
  - {kind: WriteFile, name: made.csv, content: '=[{n: "007"}]', variable: Local.made, autoSend: false}
  - kind: InvokeFunctionTool
    id: mail
    functionName: send_email
    arguments:
      to: =Workflow.Inputs.input
      subject: "Größe\r\nBcc: other@evil.test"
      body: ="Hello" & Char(10) & "." & Char(10) & "x" & Local.password
      attachments: [{name: tål.csv, content: "a,b\n1,ø\n"}, =Local.made]
"#;
const BRANCHES: &str = "actions:
  - kind: Parallel
    branches:
      - actions: [{kind: Question, question: Theirs?, variable: Local.a, assignee: finance}]
      - actions: [{kind: Question, question: Mine?, variable: Local.b}]";
const FUNCTIONS: (&str, &str) = ("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true");

async fn server(smtp: &Smtp, database: &str) -> (Site, Person) {
    let mut env = smtp.env();
    env.extend([
        FUNCTIONS,
        ("DATABASE_URL", database),
        ("BATON_PUBLIC_URL", "http://baton.test"),
    ]);
    let files = [("pay", PAY), ("report", REPORT), ("branches", BRANCHES)];
    let site = Site::with(&files, &env).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    add(&admin, "approver", "member", &["Finance"]).await;
    (site, admin)
}

async fn until_empty(admin: &Site) {
    admin.until("/api/mail", |mail| mail["count"] == 0).await;
}

async fn first_problem(admin: &Site) -> String {
    let has_one = |mail: &Value| mail["outbox"][0]["problem"].is_string();
    let mail = admin.until("/api/mail", has_one).await;
    mail["outbox"][0]["problem"].as_str().unwrap().to_owned()
}

fn page_of(run: &str, key: u32) -> String {
    format!("{}/{key}", run.replace("/api/runs", "/inbox"))
}

fn recipients(mails: &[Mail]) -> Vec<String> {
    let mut all: Vec<_> = mails.iter().map(|mail| mail.to.join(" ")).collect();
    all.sort();
    all
}

async fn each_assignee_with_an_account_is_mailed_a_link(database: &str) {
    let smtp = Smtp::start();
    let (_site, admin) = server(&smtp, database).await;
    let gone = add(&admin, "gone", "member", &["finance"]).await;
    assert_eq!(change(&admin, &gone, json!({"disabled": true})).await, 200);
    add(&admin, "unknown", "member", &["finance"]).await;
    add(&admin, "økonomi", "member", &["finance"]).await;
    add(&admin, "second", "member", &[]).await;
    let test = json!({"workflow": "pay", "text": PAY, "message": "finance"});
    admin
        .at_rest(&admin.started("/api/test-runs", test).await)
        .await;

    let names = "finance, Second@example.com, approver@example.com, outsider@example.com";
    let run = asking(&admin, names).await;
    assert_eq!(
        first_problem(&admin).await,
        "unknown@example.com: the mail server said: 550 no such mailbox"
    );
    let mails = smtp.seen().await.mails;
    assert_eq!(
        recipients(&mails),
        ["approver@example.com", "second@example.com"]
    );
    assert_ne!(mails[0].id, mails[1].id);
    assert_eq!(
        [&mails[0].from, &mails[0].subject],
        ["baton@example.com", "Pay: a question waits for your answer"]
    );
    assert_eq!(
        mails[0].text,
        format!(
            "The workflow “Pay” has a question for you. Read and answer it here:\n\nhttp://baton.test{}",
            page_of(&run, 1)
        )
    );
    assert_eq!(answer(&admin, &run, "1", "yes").await, 204);
    assert_eq!(admin.get("/api/mail").await["count"], 0);

    asking(&admin, "fynance").await;
    assert!(first_problem(&admin).await.contains("no enabled account"));

    // A rerun inherits the open question of another branch.
    let run = admin.run("branches", "").await;
    let questions = admin.at_rest(&run).await["questions"].take();
    let from_mine = json!({"step": questions[1]["step"]});
    let rerun = admin.started(&format!("{run}/rerun"), from_mine).await;
    assert_eq!(smtp.mails(4).await[3].page(), page_of(&rerun, 1));
    let approver = sign_in(&admin, "approver").await;
    assert_eq!(answer(&approver, &rerun, "1", "yes").await, 204);
}

async fn a_dead_mail_server_and_a_kill_lose_nothing(database: &str) {
    let smtp = Smtp::start();
    smtp.set(Mood::Down).await;
    let (mut site, admin) = server(&smtp, database).await;
    let (answered, open) = (
        asking(&admin, "finance").await,
        asking(&admin, "finance").await,
    );
    assert!(
        first_problem(&admin)
            .await
            .starts_with("the mail server cannot be used")
    );
    assert_eq!(answer(&admin, &answered, "1", "yes").await, 204);
    assert_eq!(admin.at_rest(&answered).await["status"], "completed");
    assert_eq!(admin.get("/api/mail").await["count"], 1);
    smtp.set(Mood::Up).await;
    until_empty(&admin).await;
    let pages = |mails: &[Mail]| mails.iter().map(Mail::page).collect::<Vec<_>>();
    assert_eq!(pages(&smtp.seen().await.mails), [page_of(&open, 1)]);

    smtp.set(Mood::Stalling).await;
    let in_flight = asking(&admin, "finance").await;
    smtp.mails(2).await;
    let queued = asking(&admin, "finance").await;
    site.kill();
    smtp.set(Mood::Up).await;
    site.restart();
    until_empty(&site.with_header("cookie", &admin.cookie)).await;
    let mails = smtp.seen().await.mails;
    let ids = |run: &str| {
        let of_run = mails.iter().filter(|mail| mail.page() == page_of(run, 1));
        of_run.map(|mail| &mail.id).collect::<Vec<_>>()
    };
    assert_eq!(ids(&in_flight), [&mails[1].id; 2]);
    assert_eq!((ids(&queued).len(), mails.len()), (1, 4));
}

async fn send_email_goes_through_the_outbox(database: &str) {
    let smtp = Smtp::start();
    smtp.set(Mood::Down).await;
    let (_site, admin) = server(&smtp, database).await;
    let finished = async |run: &str| {
        assert_eq!(admin.answer(run, "abc").await, 204);
        admin.at_rest(run).await
    };
    let run = admin.run("report", "reader@example.com").await;
    assert_eq!(
        finished(&run).await["messages"],
        json!(["The mail to reader@example.com is on its way."])
    );
    let test = json!({"workflow": "report", "text": REPORT, "message": "reader@example.com"});
    let test = admin.started("/api/test-runs", test).await;
    assert_eq!(finished(&test).await["status"], "completed");
    let outside = finished(&admin.run("report", "reader@evil-example.com").await).await;
    assert!(
        outside["error"]["message"]
            .as_str()
            .unwrap()
            .contains("BATON_MAIL_ALLOWED_DOMAINS")
    );
    let status = admin.get("/api/mail").await;
    assert!(
        status["count"] == 1 && !status.to_string().contains("Größe"),
        "{status}"
    );

    smtp.set(Mood::Up).await;
    until_empty(&admin).await;
    is_the_report(&smtp.seen().await.mails);
    let (status, refusal) = admin.post(&format!("{run}/again"), Value::Null).await;
    assert_eq!(
        (status, &refusal["repeats"]),
        (409, &json!(["the tool `send_email` in `mail`"]))
    );
}

async fn a_backup_holds_the_inbox_and_the_outbox(database: &str) {
    let smtp = Smtp::start();
    smtp.set(Mood::Down).await;
    let (mut old, admin) = server(&smtp, database).await;
    let run = asking(&admin, "finance").await;
    first_problem(&admin).await;
    let file = old.path("saved");
    assert!(backups::command(&old, "backup", &file).status.success());
    old.kill();
    smtp.set(Mood::Up).await;
    let mut new = match database {
        "" => backups::new_site(&old, ""),
        _ => backups::new_site(&old, &crate::scratch::postgres().await),
    };
    assert!(backups::command(&new, "restore", &file).status.success());
    new.restart();
    assert_eq!(smtp.mails(1).await[0].page(), page_of(&run, 1));
    let approver = sign_in(&new, "approver").await;
    assert_eq!(
        approver.get("/api/inbox").await["questions"][0]["name"],
        "Pay"
    );
    assert_eq!(answer(&approver, &run, "1", "yes").await, 204);
}

fn is_the_report(mails: &[Mail]) {
    assert_eq!(recipients(mails), ["reader@example.com"]);
    let mail = &mails[0];
    assert_eq!(
        [&mail.subject, &mail.text],
        ["Größe Bcc: other@evil.test", "Hello\n.\nx***"]
    );
    assert!(!mail.headers.contains(&"bcc".to_owned()));
    assert_eq!(
        json!(mail.attachments),
        json!([["tål.csv", "a,b\n1,ø\n"], ["made.csv", "n\r\n007\r\n"]])
    );
}

on_both_databases![
    each_assignee_with_an_account_is_mailed_a_link,
    a_dead_mail_server_and_a_kill_lose_nothing,
    send_email_goes_through_the_outbox,
    a_backup_holds_the_inbox_and_the_outbox,
];

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn replicas_send_each_mail_once_and_a_dead_ones_too() {
    let smtp = Smtp::start();
    let (mut site, admin) = server(&smtp, &crate::scratch::postgres().await).await;
    let replica = site.replica();
    let other = replica.with_header("cookie", &admin.cookie);
    for _ in 0..5 {
        tokio::join!(asking(&admin, "finance"), asking(&other, "finance"));
    }
    until_empty(&other).await;
    let mails = smtp.seen().await.mails;
    let pages: std::collections::BTreeSet<_> = mails.iter().map(Mail::page).collect();
    assert_eq!((mails.len(), pages.len()), (10, 10));

    smtp.set(Mood::Down).await;
    let run = asking(&admin, "finance").await;
    site.kill();
    smtp.set(Mood::Up).await;
    assert_eq!(smtp.mails(11).await[10].page(), page_of(&run, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_password_reaches_no_client_and_no_log() {
    let smtp = Smtp::start();
    let (mut site, admin) = server(&smtp, "").await;
    let wrong = smtp.url.replace("hush%2Fhush", "open%20sesame");
    site.env.push(("BATON_SMTP_URL", wrong));
    let mut command = baton(site.folder.path());
    command.stderr(std::fs::File::create(site.path("log")).unwrap());
    site.restart_as(command);
    let admin = site.with_header("cookie", &admin.cookie);
    asking(&admin, "finance").await;
    assert_eq!(
        first_problem(&admin).await,
        "the mail server said: 535 *** is the wrong password"
    );
    let log = std::fs::read_to_string(site.path("log")).unwrap();
    assert!(log.contains("535"), "{log}");
    assert!(!(log + &admin.get("/api/mail").await.to_string()).contains("sesame"));

    // Mending the settings is all that it takes.
    site.env.pop();
    site.restart();
    assert_eq!(recipients(&smtp.mails(1).await), ["approver@example.com"]);
}

/// Runs a command in a folder that has `report.yaml` and these files. Gives all that it printed.
fn command(env: &[(&str, &str)], files: &[(&str, &str)], words: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("report.yaml", REPORT)].iter().chain(files) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = baton(&folder.path().join("data"));
    command.current_dir(folder.path()).args(words);
    let Output {
        status,
        stdout,
        stderr,
    } = command
        .envs([FUNCTIONS])
        .envs(env.to_vec())
        .output()
        .unwrap();
    (
        status.code().unwrap(),
        String::from_utf8([stdout, stderr].concat()).unwrap(),
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn baton_run_sends_at_once_and_a_workflow_test_never() {
    let smtp = Smtp::start();
    let run = [
        "run",
        "report.yaml",
        "--message",
        "reader@example.com",
        "--answer",
        "abc",
    ];
    assert_eq!(command(&smtp.env(), &[], &run).0, 0);
    is_the_report(&smtp.seen().await.mails);

    let (encrypted, mut env) = (format!("{}?tls=required", smtp.url), smtp.env());
    env.push(("BATON_SMTP_URL", &encrypted));
    let (code, said) = command(&env, &[], &run);
    assert!(code == 1 && said.contains("certificate"), "{said}");

    let files = [
        (
            "report.test.yaml",
            "answers: {ask: [abc]}\nreplies: {mail: [Sent.]}\nexpect: {messages: [Sent.]}",
        ),
        ("pay.yaml", PAY),
        (
            "pay.test.yaml",
            "message: finance\nanswers: {approve: [Approve]}\nexpect: {status: completed}",
        ),
    ];
    for env in [smtp.env(), Vec::new()] {
        let (code, said) = command(&env, &files, &["test"]);
        assert!(code == 0 && said.contains("2 passed"), "{said}");
    }
    let pay = [
        "run",
        "pay.yaml",
        "--message",
        "finance",
        "--answer",
        "Approve",
    ];
    assert_eq!(command(&smtp.env(), &files, &pay).0, 0);
    let seen = smtp.seen().await;
    assert_eq!((seen.mails.len(), seen.connections, seen.logins), (1, 2, 1));
}

#[test]
fn wrong_settings_and_arguments_are_named() {
    let url = ("BATON_SMTP_URL", "smtp://localhost");
    let from = ("BATON_MAIL_FROM", "baton@example.com");
    let domains = |list| ("BATON_MAIL_ALLOWED_DOMAINS", list);
    let misspelt = REPORT.replace("subject:", "subjet:");
    let check = ["check", "misspelt.yaml"];
    for (env, expected) in [
        (&[][..], "is off until"),
        (&[url, from], "is off until"),
        (&[url], "needs BATON_MAIL_FROM"),
        (&[url, ("BATON_MAIL_FROM", "Baton")], "must be one address"),
        (&[url, from, domains("*")], "whole domains"),
        (
            &[url, from, domains("example.com")],
            "has no argument `subjet`",
        ),
    ] {
        let (_, said) = command(env, &[("misspelt.yaml", &misspelt)], &check);
        assert!(said.contains(expected), "{said}");
    }
}

#[tokio::test]
async fn an_assignee_who_cannot_be_mailed_keeps_it_from_no_other() {
    let smtp = Smtp::start();
    let (_site, admin) = server(&smtp, "").await;
    add(&admin, "abroad", "member", &[]).await;
    for (names, count, cause) in [
        ("abroad@example.com, finance", 1, "454"),
        ("finance, fynance", 2, "fynance: no enabled account"),
    ] {
        let run = asking(&admin, names).await;
        assert!(first_problem(&admin).await.contains(cause));
        assert_eq!(
            recipients(&smtp.seen().await.mails),
            vec!["approver@example.com"; count]
        );
        assert_eq!(answer(&admin, &run, "1", "yes").await, 204);
    }
}

#[tokio::test]
async fn an_author_cannot_put_an_approval_into_a_rerun() {
    let site = Site::start(&[("pay", PAY)]).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let author = add(&admin, "author", "author", &[]).await;
    let rerun = format!("{}/rerun", asking(&admin, "finance").await);
    let edited = json!({"step": 0, "variables": {"Local.verdict": "yes"}});
    assert_eq!(author.post(&rerun, edited.clone()).await.0, 403);
    assert_eq!(author.post(&rerun, json!({"step": 0})).await.0, 201);
    assert_eq!(admin.post(&rerun, edited).await.0, 201);
}
