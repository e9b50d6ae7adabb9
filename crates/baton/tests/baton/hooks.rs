//! Webhooks: proofs, bodies, repeats and limits.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use standardwebhooks::Webhook;

use crate::harness::{Site, runs_on};
use crate::team::{add, on_both_databases, status_of};

const INTAKE: &str = "
webhook: {key: =Workflow.Inputs.invoice}
audience: [finance]
inputs: {invoice: string, amount: {type: number, required: true}, payee: {default: nobody}}
actions:
- {kind: SetVariable, variable: Workflow.Outputs.inputs, value: =Workflow.Inputs}
- {kind: SetVariable, variable: Workflow.Outputs.trigger, value: =System.Trigger}";
const ECHO: &str = "webhook:\nactions: [{kind: SendActivity, activity: =System.LastMessageText}]";
const JSON: (&str, &str) = ("content-type", "application/json");

/// Somebody who has a webhook's secret.
pub struct Sender {
    workflow: &'static str,
    pub secret: String,
}

pub async fn post(
    site: &Site,
    path: &str,
    headers: &[(&str, &str)],
    body: impl Into<reqwest::Body>,
) -> (u16, Value) {
    let request = site.request(Method::POST, &format!("/hooks/{path}"));
    let request = (headers.iter()).fold(request, |request, (name, value)| {
        request.header(*name, *value)
    });
    let response = request.body(body).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

impl Sender {
    pub async fn of(author: &Site, workflow: &'static str) -> Self {
        let (status, made) = author
            .post("/api/hook-secrets", json!({"workflow": workflow}))
            .await;
        assert_eq!(status, 201, "{made}");
        let secret = made["secret"].as_str().unwrap().to_owned();
        Self { workflow, secret }
    }

    /// Signed by the Standard Webhooks library, this many seconds ago.
    pub async fn signed(&self, site: &Site, id: &str, age: i64, body: Value) -> (u16, Value) {
        let (time, body) = (baton_runtime::now() / 1000 - age, body.to_string());
        let signature = Webhook::new(&self.secret)
            .unwrap()
            .sign(id, time, body.as_bytes());
        let signatures = format!("v1,b2xk {}", signature.unwrap());
        let headers = [
            JSON,
            ("webhook-id", id),
            ("webhook-timestamp", &time.to_string()),
            ("webhook-signature", &signatures),
        ];
        post(site, self.workflow, &headers, body).await
    }

    async fn send(
        &self,
        site: &Site,
        query: &str,
        headers: &[(&str, &str)],
        body: impl Into<reqwest::Body>,
    ) -> (u16, Value) {
        let bearer = format!("Bearer {}", self.secret);
        let headers = [headers, &[("authorization", &bearer)]].concat();
        post(site, &format!("{}{query}", self.workflow), &headers, body).await
    }
}

/// The outcomes of a workflow's triggers, each with its reason, the earliest first.
pub async fn outcomes(site: &Site, workflow: &str) -> Vec<String> {
    let status = site
        .get(&format!("/api/triggers?workflow={workflow}"))
        .await;
    let line = |entry: &Value| {
        let reason = entry["reason"].as_str().map(|reason| format!(": {reason}"));
        entry["outcome"].as_str().unwrap().to_owned() + &reason.unwrap_or_default()
    };
    status["log"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(line)
        .collect()
}

async fn count_runs(site: &Site) -> usize {
    runs_on(&site.get("/api/runs").await).len()
}

async fn only_a_proven_delivery_starts_a_run(database: &str) {
    let site = Site::with(
        &[
            ("intake", INTAKE),
            ("plain", "actions: [{kind: EndWorkflow}]"),
        ],
        &[("DATABASE_URL", database)],
    )
    .await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let member = add(&admin, "member", "member", &["finance"]).await;
    assert_eq!(post(&site, "plain", &[], "").await.0, 404);
    assert_eq!(post(&admin, "intake", &[], "").await.0, 401);
    let (old, sender) = (
        Sender::of(&admin, "intake").await,
        Sender::of(&admin, "intake").await,
    );
    let body = || json!({"amount": 12.5});
    let refused = [
        post(&admin, "intake", &[JSON], "{}").await,
        old.send(&site, "", &[JSON], "{}").await,
        old.signed(&site, "a", 0, body()).await,
        sender.signed(&site, "a", 400, body()).await,
        sender.signed(&site, "a", -400, body()).await,
        post(
            &site,
            "intake",
            &[
                ("webhook-signature", "v1,?"),
                ("webhook-id", "a"),
                ("webhook-timestamp", "-9223372036854775808"),
            ],
            "",
        )
        .await,
        post(&site, "intake", &[("x-hub-signature-256", "sha256=00")], "").await,
    ];
    assert_eq!(refused.map(|(status, _)| status), [401; 7]);
    assert_eq!(
        sender
            .send(&site, "", &[], vec![b' '; (8 << 20) + 1])
            .await
            .0,
        413
    );
    assert_eq!(sender.send(&site, "?wait=soon", &[], "").await.0, 422);
    assert_eq!(count_runs(&admin).await, 0);
    let log = outcomes(&admin, "intake").await;
    let causes = [
        "no secret has",
        "no signature",
        "Bearer token is not",
        "does not fit",
        "five minutes",
        "five minutes",
        "five minutes",
        "does not fit",
        "8 MiB",
        "`wait`",
    ];
    assert_eq!(log.len(), causes.len(), "{log:#?}");
    assert!(
        log.iter()
            .zip(causes)
            .all(|(line, cause)| line.starts_with("refused") && line.contains(cause)),
        "{log:#?}"
    );

    let (status, accepted) = sender.signed(&site, "a", 200, body()).await;
    assert_eq!(status, 202);
    let run = format!("/api/runs/{}", accepted["id"].as_str().unwrap());
    assert_eq!(admin.at_rest(&run).await["outputs"]["trigger"]["Id"], "a");
    assert_eq!(status_of(&member, &run).await, 404);
    // The secret opens nothing else.
    assert_eq!(
        status_of(&crate::team::with_bearer(&site, &sender.secret), &run).await,
        401
    );

    let again = admin.started(&format!("{run}/again"), Value::Null).await;
    assert_eq!(
        admin.at_rest(&again).await["outputs"]["trigger"]["Body"],
        body()
    );
}

async fn a_repeat_gives_the_first_run(database: &str) {
    let mut site = Site::with(&[("intake", INTAKE)], &[("DATABASE_URL", database)]).await;
    let sender = Sender::of(&site, "intake").await;
    let other = (!database.is_empty()).then(|| site.replica());
    let servers = [&site, other.as_ref().unwrap_or(&site)];
    let invoice = |number: &str| json!({"invoice": number, "amount": 1});
    let at_once =
        join_all((0..12).map(|n| sender.signed(servers[n % 2], "one", 0, invoice("A-1")))).await;
    let first = at_once[0].clone();
    assert!(
        first.0 == 202 && at_once.iter().all(|answer| *answer == first),
        "{at_once:?}"
    );

    site.restart();
    assert_eq!(sender.signed(&site, "one", 0, invoice("A-2")).await, first);
    assert_eq!(sender.signed(&site, "two", 0, invoice(" A-1")).await, first);
    assert_eq!(count_runs(&site).await, 1);
    for header in ["x-github-delivery", "idempotency-key"] {
        let headers = [JSON, (header, "one")];
        let send = || sender.send(&site, "", &headers, r#"{"amount": 1}"#);
        let answer = send().await;
        assert!(answer != first && answer == send().await);
    }
    // Those two had no invoice, and were not taken for each other.
    assert_eq!(count_runs(&site).await, 3);

    let run = format!("/api/runs/{}", first.1["id"].as_str().unwrap());
    assert_eq!(site.send(Method::DELETE, &run, Value::Null).await.0, 204);
    assert_eq!(
        sender.signed(&site, "three", 0, invoice("A-1")).await,
        first
    );
    let log = outcomes(&site, "intake").await;
    assert_eq!(
        log.iter().filter(|line| *line == "started").count(),
        3,
        "{log:?}"
    );
}

on_both_databases![
    only_a_proven_delivery_starts_a_run,
    a_repeat_gives_the_first_run
];

#[tokio::test]
async fn a_signature_is_taken_as_github_makes_it() {
    let site = Site::start(&[("echo", ECHO)]).await;
    let sender = Sender::of(&site, "echo").await;
    let script = "process.stdout.write(require('crypto').createHmac('sha256', process.argv[1]).update('Hello').digest('hex'))";
    let digest = std::process::Command::new("node")
        .args(["-e", script, &sender.secret])
        .output();
    let signature = format!(
        "sha256={}",
        String::from_utf8(digest.unwrap().stdout).unwrap()
    );
    let headers = [
        ("x-hub-signature-256", &*signature),
        ("authorization", "Bearer of-a-proxy"),
    ];
    let (status, report) = post(&site, "echo?wait=60", &headers, "Hello").await;
    assert_eq!((status, &report["messages"]), (200, &json!(["Hello"])));
    assert_eq!(post(&site, "echo", &headers, "Hello!").await.0, 401);
}

#[tokio::test]
async fn each_kind_of_body_fills_only_the_declared_inputs() {
    let site = Site::start(&[("intake", INTAKE)]).await;
    let sender = Sender::of(&site, "intake").await;
    let form = "application/x-www-form-urlencoded";
    let part = |name, value| {
        format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
    };
    let multipart = [
        part("amount", "12.5"),
        part("payee", "Sør & co"),
        part("extra", "x"),
        "--b--\r\n".into(),
    ]
    .concat();
    let object = r#"{"amount": 12.5, "payee": "Sør & co", "extra": "x"}"#;
    for (kind, body) in [
        ("application/json", object),
        (
            "application/cloudevents+json; charset=utf-8",
            &format!("\u{feff}{object}\r\n"),
        ),
        (form, object),
        ("text/plain", object),
        (form, "amount=12.5&extra=x&payee=S%C3%B8r+%26+co\n"),
        ("multipart/form-data; boundary=b", &multipart),
    ] {
        let (status, report) = sender
            .send(
                &site,
                "?wait=60",
                &[("content-type", kind)],
                body.to_owned(),
            )
            .await;
        assert_eq!(status, 200, "{kind}: {report}");
        let inputs = json!({"input": "", "invoice": null, "amount": 12.5, "payee": "Sør & co"});
        assert_eq!(report["outputs"]["inputs"], inputs, "{kind}");
        assert_eq!(report["outputs"]["trigger"]["Body"]["extra"], "x", "{kind}");
        assert_eq!(report["variables"], json!({"Local": {}}));
    }
    let untyped = [("content-type", "application/octet-stream")];
    let (_, report) = sender.send(&site, "?wait=60", &untyped, object).await;
    assert_eq!(report["outputs"]["inputs"]["amount"], 12.5);
    assert_eq!(report["outputs"]["inputs"].get("extra"), None);
    let deep = format!(
        r#"{{"amount": 1, "a": {}{}}}"#,
        "[".repeat(100),
        "]".repeat(100)
    );
    for (kind, body, cause) in [
        ("application/json", &b"{\"amount\": "[..], "not JSON"),
        (
            "application/json",
            b"{\"message\": \"5\"}",
            "`amount` is required",
        ),
        (
            "application/json",
            b"{\"amount\": \"much\"}",
            "`amount` is not valid",
        ),
        ("application/json", deep.as_bytes(), "delivery is refused"),
        (form, b"amount=1&payee=S%F8r", "not UTF-8"),
        ("text/plain", b"S\xf8r", "not UTF-8"),
        ("multipart/form-data; boundary=b", b"--b\r\n", "multipart"),
    ] {
        let (status, refusal) = sender
            .send(&site, "", &[("content-type", kind)], body.to_vec())
            .await;
        assert!(
            status == 422 && refusal["error"].as_str().unwrap().contains(cause),
            "{cause}: {refusal}"
        );
    }
    assert_eq!(count_runs(&site).await, 7);
}

#[tokio::test]
async fn no_credential_reaches_the_run() {
    let site = Site::start(&[("intake", INTAKE)]).await;
    let sender = Sender::of(&site, "intake").await;
    let secret = sender.secret.as_str();
    let names = [
        "cookie",
        "x-api-key",
        "x-gitlab-token",
        "stripe-signature",
        "cf-access-jwt-assertion",
    ];
    let mut headers = names.map(|name| (name, "hush-hush")).to_vec();
    headers.extend([
        JSON,
        ("X-GitHub-Event", "push"),
        ("x-copy", secret),
        ("origin", "https://elsewhere.test"),
    ]);
    let query =
        format!("?wait=60&issue_key=north&key=hush-hush&access_token=hush-hush&copy={secret}");
    let body = json!({"amount": 1, "note": format!("use {secret}")}).to_string();
    let (_, report) = sender.send(&site, &query, &headers, body).await;
    let trigger = &report["outputs"]["trigger"];
    assert_eq!(
        [&trigger["Kind"], &trigger["Headers"]["x-github-event"]],
        ["webhook", "push"]
    );
    assert_eq!(trigger["Query"], json!({"issue_key": "north"}));
    assert!(
        !report.to_string().contains("hush") && !report.to_string().contains(&secret[6..40]),
        "{report}"
    );
}

#[tokio::test]
async fn a_flood_of_strangers_holds_up_no_sender() {
    let site = Site::start(&[("echo", ECHO)]).await;
    let sender = Sender::of(&site, "echo").await;
    assert_eq!(
        sender.send(&site, "", &[], vec![b'a'; 1 << 20]).await.0,
        202
    );
    for path in ["echo", "absent"] {
        let flood = join_all((0..300).map(|_| post(&site, path, &[], ""))).await;
        assert!(
            flood
                .iter()
                .all(|(status, _)| [401, 404, 429].contains(status))
        );
        assert!(flood.iter().any(|(status, _)| *status == 429));
    }
    assert_eq!(sender.send(&site, "", &[], "").await.0, 202);
    assert_eq!(count_runs(&site).await, 2);
    site.until("/api/triggers?workflow=echo", |status| {
        status["log"][22].is_null()
    })
    .await;
    assert_eq!(outcomes(&site, "echo").await[0], "started");
}

#[tokio::test]
async fn a_wait_that_runs_out_gives_the_report_so_far() {
    let site = Site::start(&[(
        "slow",
        "webhook: {}\nactions: [{kind: Wait, duration: 1 day}]",
    )])
    .await;
    let (status, report) = Sender::of(&site, "slow")
        .await
        .send(&site, "?wait=0.1", &[], "")
        .await;
    assert!(
        status == 202 && report["id"].is_string() && report["status"].is_string(),
        "{report}"
    );
}

#[tokio::test]
async fn what_is_imported_is_off_and_a_deleted_file_takes_its_secret_along() {
    let text = format!("schedules: [{{cron: '* * * * * *'}}]\n{ECHO}\n");
    let (source, site) = (
        Site::start(&[("echo", &text)]).await,
        Site::start(&[]).await,
    );
    let archive = source
        .open_stream("/api/archives/echo")
        .await
        .bytes()
        .await
        .unwrap();
    let import = async |site: &Site| {
        let request = site.request(Method::POST, "/api/archives?action=import");
        let done: Value = request
            .body(archive.clone())
            .send()
            .await
            .unwrap()
            .json()
            .await
            .unwrap();
        json!([
            done["files"][0]["fate"]["type"],
            done["files"][0]["has_triggers"]
        ])
    };
    assert_eq!(import(&site).await, json!(["new", true]));
    assert_eq!(
        [import(&site).await, import(&source).await],
        [(); 2].map(|()| json!(["same", null]))
    );
    let graph = site.get("/api/graphs/echo").await;
    assert_eq!(
        [
            &graph["triggers"][0]["disabled"],
            &graph["triggers"][1]["disabled"]
        ],
        [true; 2]
    );
    let sender = Sender::of(&site, "echo").await;
    assert_eq!(sender.send(&site, "", &[], "").await.0, 403);
    assert_eq!(
        outcomes(&site, "echo").await,
        ["refused: this webhook is switched off"]
    );

    assert_eq!(
        site.send(Method::DELETE, "/api/files/echo", Value::Null)
            .await
            .0,
        204
    );
    std::fs::write(site.path("agents/echo.yaml"), ECHO).unwrap();
    assert_eq!(sender.send(&site, "", &[], "").await.0, 401);
}
