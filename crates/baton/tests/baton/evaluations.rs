//! Evaluations, from the command line and on a server.

use reqwest::Method;
use serde_json::{Value, json};

use crate::costs::PRICES;
use crate::harness::{Site, baton};
use crate::releases::{publish, save, write};
use crate::team::on_both_databases;

const ECHO: &str = "
inputs: {code: string}
actions:
- {kind: InvokeAzureAgent, agent: {name: CORE}, input: {messages: =System.LastMessageText}}
- {kind: SetVariable, variable: Workflow.Outputs.code, value: =Workflow.Inputs.code}";
const ECHOES: &str = "checks: {echo: '=Reply = \"re:\" & Case.message'}\n";

/// The exit status, and the report or else the complaint.
async fn evaluate(site: &Site, text: &str) -> (i32, Value) {
    write(site, "flow.eval.yaml", text);
    let mut command = baton(site.folder.path());
    command
        .envs(site.env.clone())
        .args(["evaluate", "--json"])
        .arg(site.path("agents/flow.yaml"));
    let output = tokio::task::spawn_blocking(move || command.output().unwrap())
        .await
        .unwrap();
    let said = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| String::from_utf8_lossy(&output.stderr).into());
    (output.status.code().unwrap(), said)
}

fn column(report: &Value, key: &str) -> Value {
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case[key].clone())
        .collect()
}

#[tokio::test]
async fn each_table_must_have_the_columns_that_a_check_reads() {
    let site = Site::start(&[("flow", ECHO)]).await;
    write(&site, "full.csv", "message,code,wanted\na,007,re:a\n");
    write(&site, "lacks.csv", "message,code\nb,007\n");
    write(&site, "empty.csv", "message,code,wanted\nb,007,\n");
    let with =
        |more| format!("cases: [full.csv, {more}]\nchecks: {{reply: =Case.wanted in Reply}}");
    for (more, table) in [
        ("lacks.csv", "lacks.csv"),
        ("{message: b, code: '007'}", "cases"),
    ] {
        let (status, said) = evaluate(&site, &with(more)).await;
        let reason =
            format!("reads `Case.wanted`, but the cases in `{table}` have only `message`, `code`");
        assert!(status == 2 && said.to_string().contains(&reason), "{said}");
    }
    assert_eq!(evaluate(&site, &with("empty.csv")).await.1["total"], 2);
    for check in [
        "Case.wanted in Reply",
        "Lower(Case.wanted) exactin Lower(Reply)",
        "StartsWith(Reply, Case.wanted)",
        "Not(IsBlank(Find(Case.wanted, Reply)))",
        "IsBlank(Case.message) Or Text(Case.wanted) in Reply",
    ] {
        let text = format!("cases: empty.csv\nchecks:\n  reply: ={check}");
        let (status, said) = evaluate(&site, &text).await;
        let reason = "looks for `Case.wanted`, which is empty in every case";
        assert!(status == 2 && said.to_string().contains(reason), "{said}");
    }
    for check in [
        "IsBlank(Case.wanted) Or Case.wanted in Reply",
        "IsBlank(Trim(Case.Wanted)) Or Case.wanted in Reply",
        "Not(Case.wanted in [\"x\"])",
    ] {
        let text = format!("cases: empty.csv\nchecks:\n  reply: ={check}");
        assert_eq!(evaluate(&site, &text).await.0, 0, "{check}");
    }
}

#[tokio::test]
async fn a_case_that_two_tables_have_counts_once() {
    let site = Site::start(&[("flow", ECHO)]).await;
    write(&site, "one.csv", "message,code\na,x\na,x\nb,x\n");
    write(&site, "two.csv", "message,code\nb,x\nc,x\n");
    write(&site, "us.csv", "message,code,amount\nd,x,$5.00\n");
    write(&site, "eu.csv", "message,code,amount\nd,x,€5.00\n");
    let (_, report) = evaluate(
        &site,
        &format!("cases: [one.csv, two.csv, us.csv, eu.csv, eu.csv]\n{ECHOES}"),
    )
    .await;
    assert_eq!(
        column(&report, "input"),
        json!(["a", "a", "b", "c", "d", "d"])
    );
}

#[tokio::test]
async fn a_workbook_is_read_as_its_notes_advise() {
    let flow = "inputs: {code: string, pin: {type: string, secret: true}}
actions: [{kind: SetVariable, variable: Workflow.Outputs.size, value: =Len(Workflow.Inputs.code)}]";
    let site = Site::start(&[("flow", flow)]).await;
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, code) in [("Old", "a"), ("New", "abc")] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet
            .write_row_matrix(0, 0, [["code", "pin", "size"], [code, "x", "3"]])
            .unwrap();
    }
    workbook.save(site.path("agents/cases.xlsx")).unwrap();
    let with =
        |more| format!("cases: cases.xlsx\nchecks: {{size: =Outputs.size = Case.size}}\n{more}");
    for (more, status) in [
        ("sheet: New", 1),
        ("columns: {Size: number}", 1),
        ("sheet: Newer", 2),
        ("sheet: [New]", 2),
        ("columns: {size: big}", 2),
        ("columns: size", 2),
    ] {
        assert_eq!(evaluate(&site, &with(more)).await.0, status, "{more}");
    }
    let (status, report) = evaluate(&site, &with("sheet: New\ncolumns: {size: number}")).await;
    assert_eq!(
        (status, column(&report, "input")),
        (0, json!(["code: abc"]))
    );
}

#[tokio::test]
async fn a_tables_time_with_an_offset_is_moved_to_the_zone_of_the_checks() {
    let actions = "actions: [{kind: SendActivity, activity: Hello}]";
    let site = Site::start(&[("flow", actions)]).await;
    write(&site, "cases.csv", "message,due\na,2026-03-01T00:00:00Z\n");
    let with = |hour| {
        format!(
            "cases: cases.csv\ntimeZone: Asia/Tokyo\nchecks: {{hour: =Hour(Case.due) = {hour}}}"
        )
    };
    assert_eq!(evaluate(&site, &with(9)).await.0, 0);
    write(
        &site,
        "flow.yaml",
        &format!("timeZone: Europe/Paris\n{actions}"),
    );
    assert_eq!(evaluate(&site, &with(1)).await.0, 0);
}

#[tokio::test]
async fn a_list_in_a_case_stays_a_list() {
    let site = Site::start(&[("flow", ECHO)]).await;
    write(
        &site,
        "cases.json",
        r#"[{"message": "a,b", "code": "1", "tags": ["a", "b"]}]"#,
    );
    let text = "cases: cases.json\nchecks:\n  all: =Concat(Case.tags, Value, \",\") in Reply";
    let (status, report) = evaluate(&site, text).await;
    assert_eq!(status, 0, "{report}");
}

#[tokio::test]
async fn a_table_is_taken_while_the_evaluations_file_is_broken() {
    let site = Site::start(&[("flow", ECHO)]).await;
    write(&site, "flow.eval.yaml", "cases: [");
    let request = site.request(Method::POST, "/api/case-tables?workflow=flow&name=a.csv");
    let added = request.body("message,code\na,007\n").send().await.unwrap();
    assert_eq!(added.json::<Value>().await.unwrap()["cases"], 1);
}

#[tokio::test]
async fn a_cell_that_meets_a_text_is_taken_as_it_is_written() {
    let flow = r#"actions:
- {kind: SendActivity, activity: We refund $500.00}
- {kind: SetVariable, variable: Workflow.Outputs.zip, value: '="12345"'}
- {kind: SetVariable, variable: Workflow.Outputs.amount, value: =500}"#;
    let site = Site::start(&[("flow", flow)]).await;
    let cases = "message,Amount,zip\na,$50.00,1234\nb,$500.00,12345\n";
    write(&site, "cases.csv", cases);
    let checks = [
        "true And Case.amount in Reply",
        "Case.amount in Lower(Reply)",
        "Trim(Case.amount) in Reply",
        "EndsWith(Reply, Case.amount)",
        "Text(Case.amount) in Reply",
        "Text(Case.amount, \"0.0\") = \"500.0\"",
        "Replace(Case.amount, 1, 0, \" \") in Reply",
        "Concat(Case.amount, \"\") in Reply",
        "Outputs.zip = Case.zip",
        "Outputs.zip & \"\" = Case.zip",
        "Case.zip in [Outputs.zip]",
        "Outputs.amount = Case.amount",
        "Case.amount in Reply And Case.amount / 100 = 5",
        "With({said: Reply}, Case.amount in said)",
        "With({wanted: Case.amount}, wanted in Reply)",
        "With({wanted: Case.amount}, wanted > 60)",
        "CountIf(Split(Reply, \" \"), Value = Case.amount) > 0",
        "CountIf([Outputs.amount], Value = Case.amount) > 0",
        "Not(IsBlank(Find(Case.amount, Reply)))",
        "$\"{Case.amount}\" in Reply",
        "Coalesce(Case.amount, \"none\") in Reply",
        "Switch(Case.amount, \"$500.00\", true, false)",
    ];
    let lines = checks.iter().enumerate();
    let lines: Vec<_> = lines.map(|(n, own)| format!("  c{n}: '={own}'")).collect();
    let text = format!("cases: cases.csv\nchecks:\n{}", lines.join("\n"));
    let report = evaluate(&site, &text).await.1;
    for (n, check) in checks.iter().enumerate() {
        let verdicts = [0, 1].map(|case| &report["cases"][case]["checks"][format!("c{n}")]);
        assert_eq!(verdicts, [false, true], "{check}: {report}");
    }
    let reason = report["cases"][0]["reasons"]["c0"].as_str().unwrap();
    assert!(reason.starts_with(r#"Case.amount is "$50.00""#), "{reason}");
}

#[tokio::test]
async fn a_tables_cases_pass_or_fail_and_the_threshold_decides_the_status() {
    let site = Site::with(&[("flow", ECHO)], &PRICES).await;
    write(
        &site,
        "cases.csv",
        "\u{feff}Message;Code;Wanted\r\n1/2/2026;007;re:1/2/2026\r\nb;010;other\r\n",
    );
    let text =
        "cases: cases.csv\nchecks: {reply: =Reply = Case.wanted, code: =Len(Outputs.code) = 3}\n";
    let (status, report) = evaluate(&site, text).await;
    assert_eq!(
        (status, &report["passed"], &report["total"]),
        (1, &json!(1), &json!(2)),
        "{report}"
    );
    assert_eq!(
        column(&report, "checks"),
        json!([{"reply": true, "code": true}, {"reply": false, "code": true}])
    );
    assert_eq!(
        report["cases"][1]["reasons"]["reply"],
        r#"Reply is "re:b"; Case.wanted is "other""#
    );
    assert_eq!(column(&report, "cost").to_string(), "[0.007,0.007]");
    assert_eq!(evaluate(&site, &format!("{text}threshold: 50%")).await.0, 0);
}

#[tokio::test]
async fn a_judge_that_fails_or_gives_no_verdict_is_an_error_and_never_a_pass() {
    let flow = "actions: [{kind: SendActivity, activity: Hello}]";
    let site = Site::start(&[
        ("flow", flow),
        ("grader", "name: Grader\ninstructions: Be strict."),
    ])
    .await;
    let text = "cases: [{message: a}]\nchecks: {polite: {judge: Grader, criterion: It is polite.}}";
    for (reply, verdict, status) in [
        (
            r#"{"reason": "It greets.", "passed": true}"#,
            json!(true),
            0,
        ),
        (
            r#"{"reason": "Too short.", "passed": false}"#,
            json!(false),
            1,
        ),
        (r#"{"reason": "Fine.", "passed": "yes"}"#, Value::Null, 1),
        ("It passes.", Value::Null, 1),
    ] {
        site.model.reply_with(&[reply; 4]);
        let (got, report) = evaluate(&site, text).await;
        let case = &report["cases"][0];
        assert_eq!(
            (got, &case["checks"]["polite"]),
            (status, &verdict),
            "{report}"
        );
        assert_eq!(
            case["judged_by"]["polite"] == "scripted",
            !verdict.is_null()
        );
    }
    let briefing = site.model.requests()[0]["messages"][0]["content"].to_string();
    assert!(briefing.contains("Be strict.") && briefing.contains("It is polite."));
}

#[tokio::test]
async fn a_call_with_a_side_effect_is_made_only_if_it_is_live() {
    let flow = "actions:
- {kind: Question, id: ask, question: Which?, variable: Local.which}
- {kind: Wait, duration: 3d}
- {kind: HttpRequestAction, id: pay, method: POST, url: 'SERVICE', response: Local.paid}
- {kind: SendActivity, activity: '{Local.which} {Local.paid}'}";
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (host, (sender, calls)) = (
        listener.local_addr().unwrap().to_string(),
        std::sync::mpsc::channel(),
    );
    let pay = async move || sender.send(()).map(|()| "really").unwrap();
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(pay)).into_future());
    let env = [
        ("WORKFLOW_HTTP_ACTIONS_ENABLED", "true"),
        ("WORKFLOW_HTTP_PRIVATE_HOSTS", &host),
    ];
    let site = Site::with(
        &[("flow", &flow.replace("SERVICE", &format!("http://{host}/")))],
        &env,
    )
    .await;
    for (more, error, reply, made) in [
        ("", "asks “Which?”, and has no answer", "", 0),
        ("answers: {ask: [one]}", "list `pay` under `live`", "", 0),
        (
            "answers: {ask: [one]}\nreplies: {pay: [scripted]}",
            "null",
            "one scripted",
            0,
        ),
        (
            "answers: {ask: [one]}\nlive: [pay]",
            "null",
            "one really",
            1,
        ),
    ] {
        let (_, report) = evaluate(
            &site,
            &format!("cases: [{{message: a}}]\nchecks: {{any: =true}}\n{more}"),
        )
        .await;
        let case = &report["cases"][0];
        assert!(case["error"].to_string().contains(error), "{report}");
        assert_eq!(
            (&case["reply"], &case["passed"], calls.try_iter().count()),
            (&json!(reply), &json!(!reply.is_empty()), made)
        );
    }
}

#[tokio::test]
async fn a_mistake_in_the_file_is_named_before_any_model_is_called() {
    let site = Site::start(&[("flow", ECHO)]).await;
    write(&site, "other.csv", "question\nWhy?\n");
    let case = "cases: [{message: a}]\n";
    for (text, words) in [
        (case.to_owned(), "needs `checks`"),
        (
            format!("{case}checks: {{a: =Case.team = 1}}"),
            "reads `Case.team`",
        ),
        (
            format!("{case}checks: {{a: =Output.team = 1}}"),
            "cannot read `Output`",
        ),
        (
            format!("{case}checks: {{a: {{judge: Nobody, criterion: Good.}}}}"),
            "`Nobody`",
        ),
        (
            format!("{case}{ECHOES}threshold: 90"),
            "line 3: `threshold`",
        ),
        (format!("{case}{ECHOES}live: [none]"), "`none`"),
        (
            format!("cases: other.csv\n{ECHOES}"),
            "no case has any of the columns",
        ),
        (format!("cases: ../baton.db\n{ECHOES}"), "cannot be used"),
    ] {
        let (status, said) = evaluate(&site, &text).await;
        assert!(
            status == 2 && said.to_string().contains(words),
            "{text}: {status} {said}"
        );
    }
    write(
        &site,
        "flow.yaml",
        "actions: [{kind: SendActivity, activity: =Env.HOME}]",
    );
    let (status, said) = evaluate(&site, &format!("{case}{ECHOES}")).await;
    assert!(
        status == 2 && said.to_string().contains("WORKFLOW_ENV_ALLOWED"),
        "{said}"
    );
    assert!(site.model.requests().is_empty());
}

async fn start(site: &Site, wanted: Value) -> String {
    let (status, body) = site.post("/api/evaluations", wanted).await;
    assert_eq!(status, 201, "{body}");
    format!("/api/evaluations/{}", body["id"].as_str().unwrap())
}

async fn finished(site: &Site, path: &str) -> Value {
    site.until(path, |own| own["summary"]["status"] == "finished")
        .await
}

async fn calls_reach(site: &Site, count: usize) {
    site.until("/healthz", |_| site.model.requests().len() >= count)
        .await;
}

async fn an_evaluation_keeps_to_its_concurrency_stops_and_outlives_its_server(database: &str) {
    let cases =
        "cases: [{message: a}, {message: hold}, {message: hold}, {message: b}]\nconcurrency: 2";
    let files = [("flow", ECHO), ("flow.eval", &format!("{ECHOES}{cases}"))];
    let mut site = Site::with(&files, &[("DATABASE_URL", database)]).await;
    let wanted = json!({"workflow": "flow"});
    let stopped = start(&site, wanted.clone()).await;
    calls_reach(&site, 3).await;
    assert_eq!(site.post("/api/evaluations", wanted.clone()).await.0, 409);
    assert_eq!(
        site.post(&format!("{stopped}/stop"), Value::Null).await.0,
        204
    );

    let resumed = start(&site, wanted).await;
    calls_reach(&site, 6).await;
    site.kill();
    write(&site, "flow.eval.yaml", "");
    site.model.release();
    site.restart();
    assert_eq!(
        column(&finished(&site, &resumed).await, "passed"),
        json!([true, false, false, true])
    );
    let count = |text: &str| {
        site.model
            .inputs()
            .iter()
            .filter(|own| *own == text)
            .count()
    };
    assert_eq!([count("a"), count("b")], [2, 1]);
    let kept = site.get(&stopped).await;
    assert_eq!(
        (&kept["summary"]["status"], column(&kept, "input")),
        (&json!("stopped"), json!(["a"]))
    );
    assert_eq!(
        site.send(Method::DELETE, &stopped, Value::Null).await.0,
        204
    );
    assert_eq!(
        site.get("/api/evaluations?workflow=flow")
            .await
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(site.get("/api/runs").await["runs"], json!([]));
}

async fn past_runs_become_cases_on_which_a_release_and_the_draft_are_compared(database: &str) {
    let flow = |rate: u32| {
        format!(
            "inputs: {{api_key: string}}
actions:
- {{kind: Question, id: ask, question: How many?, variable: Local.count}}
- {{kind: SetVariable, variable: Workflow.Outputs.total, value: =Value(Local.count) * {rate}}}"
        )
    };
    let site = Site::with(&[("flow", &flow(2))], &[("DATABASE_URL", database)]).await;
    publish(&site, "flow").await;
    let mut ids = Vec::new();
    for answer in ["0", "5"] {
        let run = site
            .started(
                "/api/runs",
                json!({"workflow": "flow", "inputs": {"api_key": "hush-hush"}}),
            )
            .await;
        site.answer(&run, answer).await;
        ids.push(site.at_rest(&run).await["id"].clone());
    }
    let (status, table) = site
        .post(
            "/api/case-tables/from-runs",
            json!({"workflow": "flow", "runs": ids}),
        )
        .await;
    assert_eq!(
        (status, &table["file"]),
        (201, &json!("flow.runs.jsonl")),
        "{table}"
    );
    assert!(
        !std::fs::read_to_string(site.path("agents/flow.runs.jsonl"))
            .unwrap()
            .contains("hush-hush")
    );
    let text = "cases: flow.runs.jsonl\nchecks: {total: =Outputs.total = Case.total}";
    let save_as = |text: &str| {
        site.send(
            Method::PUT,
            "/api/evaluation-files/flow",
            json!({"text": text}),
        )
    };
    assert_eq!(save_as(text).await.1["cases"], 2);
    assert_eq!(save_as("cases: []").await.0, 409);

    save(&site, "flow", &flow(3)).await;
    let live = finished(
        &site,
        &start(&site, json!({"workflow": "flow", "release": 1})).await,
    )
    .await;
    let draft = finished(&site, &start(&site, json!({"workflow": "flow"})).await).await;
    assert_eq!(
        [column(&live, "passed"), column(&draft, "passed")],
        [json!([true, true]), json!([true, false])]
    );
    assert_eq!(column(&live, "key"), column(&draft, "key"));
    assert_eq!(
        site.get("/api/library").await["entries"]
            .to_string()
            .matches("flow.eval")
            .count(),
        0
    );
}

on_both_databases![
    an_evaluation_keeps_to_its_concurrency_stops_and_outlives_its_server,
    past_runs_become_cases_on_which_a_release_and_the_draft_are_compared,
];
