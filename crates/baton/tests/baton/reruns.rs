//! A rerun continues the run that it came from, and a test run is no real run.

use std::sync::{Arc, Mutex};

use baton_engine::{DebugOptions, Event, HttpRequest, HttpResponse, Inheritance, Reuse, Run};
use baton_runtime::{Driver, Launch, Library, Services, SourceFile, StandIn, Web, WebError, now};
use reqwest::Method;
use serde_json::{Value, json};

use crate::chats::{new_chat, say};
use crate::harness::{Site, http_client};
use crate::service::{Service, tool_step};

async fn retry(site: &Site, run: &str, request: Value) -> (String, Value) {
    let new = site.started(&format!("{run}/rerun"), request).await;
    let report = site.at_rest(&new).await;
    (new, report)
}

async fn failed(site: &Site, workflow: &str) -> String {
    let run = site.run(workflow, "go").await;
    assert_eq!(site.at_rest(&run).await["status"], "failed");
    run
}

async fn info(site: &Site, run: &str) -> Value {
    site.get(&format!("{run}/view")).await["info"].clone()
}

fn sent(site: &Site) -> Vec<String> {
    let request = site.model.requests().pop().unwrap();
    let line = |said: &Value| format!("{}: {}", said["role"], said["content"]).replace('"', "");
    let messages = request["messages"].as_array().unwrap().iter();
    messages.skip(1).map(line).collect()
}

#[tokio::test]
async fn a_retry_keeps_what_other_branches_did_and_gives_questions_their_time_again() {
    let source = format!(
        "actions:
- kind: Parallel
  maxParallelism: 4
  branches:
  - actions: [{}]
  - actions: [{{kind: Question, question: Sure?, variable: sure, timeoutInMilliseconds: 600000}}]
  - actions: [{{kind: InvokeAzureAgent, agent: CORE, input: one}}, {}, {}]",
        tool_step("first", "flaky"),
        tool_step("book", "book"),
        tool_step("ship", "slow"),
    );
    let service = Service::start().await;
    let mut site = service.site(&[("flow", &source)]).await;
    let run = failed(&site, "flow").await;
    let (status, refusal) = site.post(&format!("{run}/rerun"), json!({})).await;
    assert_eq!(
        (status, &refusal["repeats"]),
        (409, &json!(["the tool `shop/act` in `ship`"]))
    );
    let (new, report) = retry(&site, &run, json!({"confirmed": true})).await;
    assert_eq!(report["question"]["text"], "Sure?");
    site.restart();
    site.answer(&new, "yes").await;
    assert_eq!(
        site.at_rest(&new).await["messages"],
        json!(["did flaky", "re:one", "did book", "did slow"])
    );
    assert_eq!(service.calls(), ["book", "flaky", "flaky", "slow", "slow"]);
    assert_eq!(site.model.inputs(), ["one"]);
    let steps = site.get(&format!("{new}/view")).await["steps"].clone();
    for (index, step) in steps.as_array().unwrap().iter().enumerate() {
        assert_eq!(
            (&step["index"], &step["state"]),
            (&json!(index), &json!("done"))
        );
    }
}

#[tokio::test]
async fn a_retry_starts_at_the_failure_that_ended_the_run_even_in_an_invoked_workflow() {
    let outer = "actions:
- kind: Parallel
  branches:
  - actions: [{kind: InvokeWorkflow, workflow: inner}]
  - actions:
    - {kind: InvokeAzureAgent, agent: CORE, input: refuse 400, onError: [{kind: SendActivity, activity: caught}]}";
    let inner = "actions:
- {kind: InvokeAzureAgent, agent: CORE, input: paid}
- {kind: Question, question: Go?, variable: go}
- {kind: InvokeAzureAgent, agent: CORE, input: flaky}";
    let site = Site::start(&[("outer", outer), ("inner", inner)]).await;
    let run = site.run("outer", "go").await;
    site.answer(&run, "yes").await;
    assert_eq!(site.at_rest(&run).await["status"], "failed");
    let (_, report) = retry(&site, &run, json!({})).await;
    assert_eq!(report["messages"], json!(["re:paid", "re:flaky", "caught"]));
    let mut inputs = site.model.inputs();
    inputs.sort();
    assert_eq!(inputs, ["flaky", "flaky", "paid", "refuse 400"]);
}

#[tokio::test]
async fn a_step_with_no_id_is_found_again_after_an_insertion_and_an_edit() {
    let source = |before: &str, divisor: u8| {
        format!(
            "actions:{before}
- {{kind: InvokeAzureAgent, agent: CORE, input: paid}}
- kind: Foreach
  source: [1]
  actions:{before}
  - {{kind: SendActivity, activity: '=\"Each gets \" & 6 / {divisor}'}}
- {{kind: SendActivity, activity: bye}}"
        )
        .replace("  actions:\n- {kind: Send", "  actions:\n  - {kind: Send")
    };
    let site = Site::start(&[("flow", &source("", 0))]).await;
    let run = failed(&site, "flow").await;
    let edited = source("\n- {kind: SendActivity, activity: new}", 2);
    let draft = json!({"source": {"type": "draft", "text": edited}});
    let (new, report) = retry(&site, &run, draft).await;
    assert_eq!(report["messages"], json!(["re:paid", "Each gets 3", "bye"]));
    let view = site.get(&format!("{new}/view")).await;
    assert_eq!(view["steps"][0]["action"], view["graph"]["nodes"][1]["id"]);
    assert_eq!(site.model.inputs(), ["paid"]);

    let gone =
        "actions: [{kind: InvokeAzureAgent, agent: CORE}, {kind: SendActivity, activity: x}]";
    let draft = json!({"source": {"type": "draft", "text": gone}});
    let (status, refusal) = site.post(&format!("{run}/rerun"), draft).await;
    assert!(
        status == 422 && refusal.to_string().contains("has no `id`"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_run_that_hit_the_cap_goes_on_under_a_higher_one() {
    let source = "actions: [{kind: Foreach, source: [a, b, c], actions: [{kind: InvokeAzureAgent, agent: CORE, input: =item}]}]";
    let mut site = Site::with(&[("flow", source)], &[("WORKFLOW_MAX_ITERATIONS", "3")]).await;
    let run = failed(&site, "flow").await;
    let (status, refusal) = site.post(&format!("{run}/rerun"), json!({})).await;
    assert!(
        status == 422
            && refusal
                .to_string()
                .contains("raise WORKFLOW_MAX_ITERATIONS")
    );
    site.env.push(("WORKFLOW_MAX_ITERATIONS", "4".to_owned()));
    site.restart();
    assert_eq!(retry(&site, &run, json!({})).await.1["status"], "completed");
    assert_eq!(site.model.inputs(), ["a", "b", "c"]);
}

const COUNTER: &str = "actions:
- {kind: SetVariable, variable: Global.n, value: =Global.n + 1}
- {kind: SendActivity, activity: 'turn {Global.n}'}";

#[tokio::test]
async fn a_draft_and_an_old_turn_are_rerun_outside_the_chat() {
    let site = Site::start(&[("count", COUNTER)]).await;
    let chat = new_chat(&site, Some("count")).await;
    let first = say(&site, &chat, "one").await;
    site.at_rest(&first).await;
    let second = say(&site, &chat, "two").await;
    site.at_rest(&second).await;
    let draft = json!({"type": "draft", "text": COUNTER.replace("+ 1", "+ 100")});
    let (test, report) = retry(&site, &second, json!({"step": 0, "source": draft})).await;
    assert_eq!(report["messages"], json!(["turn 101"]));
    let (old, report) = retry(&site, &first, json!({"step": 0})).await;
    assert_eq!(report["messages"], json!(["turn 1"]));
    assert_eq!(info(&site, &test).await["test"], true);
    assert_eq!(info(&site, &old).await["chat"], json!(null));
    let third = say(&site, &chat, "three").await;
    assert_eq!(site.at_rest(&third).await["messages"], json!(["turn 3"]));
    assert_eq!(site.get(&chat).await["turns"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn a_turn_that_the_model_refuses_is_not_sent_again_with_later_ones() {
    let site = Site::start(&[]).await;
    let chat = new_chat(&site, None).await;
    for text in ["one", "refuse 400", "refuse 413", "refuse 401", "two"] {
        site.at_rest(&say(&site, &chat, text).await).await;
    }
    let recalled = [
        "user: one",
        "assistant: re:one",
        "user: refuse 401",
        "user: two",
    ];
    assert_eq!(sent(&site), recalled);
}

#[tokio::test]
async fn a_chat_that_outgrows_its_model_goes_on_without_its_oldest_turns() {
    let site = Site::start(&[]).await;
    let chat = new_chat(&site, None).await;
    let mut are_marked = Vec::new();
    for number in 1..=5 {
        let run = say(&site, &chat, &format!("bulky {number}")).await;
        assert_eq!(site.at_rest(&run).await["status"], "completed");
        let view = site.get(&format!("{run}/view")).await.to_string();
        are_marked.push(view.contains("history_shortened"));
    }
    assert_eq!(are_marked, [false, false, false, false, true]);
    let latest = [
        "user: bulky 3",
        "assistant: re:bulky 3",
        "user: bulky 4",
        "assistant: re:bulky 4",
        "user: bulky 5",
    ];
    assert_eq!(sent(&site), latest);

    let too_long = "bulky ".repeat(8);
    let report = site.at_rest(&say(&site, &chat, &too_long).await).await;
    assert!(report.to_string().contains("so send less"), "{report}");
    assert_eq!(sent(&site).len(), 1);

    let said = ["user", "assistant", "user"]
        .map(|role| json!({"role": role, "content": "bulky bulky bulky"}));
    let (status, _) = site
        .post("/v1/chat/completions", json!({"messages": said}))
        .await;
    assert_eq!(status, 400);
}

#[tokio::test]
async fn a_reply_that_the_chat_leaves_no_room_for_is_asked_for_again() {
    let site = Site::start(&[]).await;
    let chat = new_chat(&site, None).await;
    for text in ["bulky 1", "bulky 2"] {
        site.at_rest(&say(&site, &chat, text).await).await;
    }
    let run = say(&site, &chat, "at length").await;
    let report = site.at_rest(&run).await;
    assert_eq!(
        (&report["messages"], &report["tokens"]),
        (&json!(["re:at length"]), &json!(10))
    );
    assert_eq!(
        sent(&site),
        ["user: bulky 2", "assistant: re:bulky 2", "user: at length"]
    );
    let log = site.get(&format!("{run}/steps/0")).await.to_string();
    assert!(log.contains("it read those from number 3 on"), "{log}");

    // This one is cut off at a limit of its own, which one more attempt shows.
    let asked = site.model.requests().len();
    let report = site.at_rest(&say(&site, &chat, "long").await).await;
    assert_eq!(report["status"], "failed");
    assert_eq!(site.model.requests().len(), asked + 2);

    let report = site
        .at_rest(&say(&site, &chat, "at length or not at all").await)
        .await;
    assert_eq!(
        (&report["status"], &report["tokens"]),
        (&json!("failed"), &json!(5))
    );
}

#[tokio::test]
async fn a_model_remembers_what_the_chat_shows() {
    let source = "actions:
- {kind: SendActivity, activity: Welcome.}
- {kind: Question, question: Size?, variable: size, choices: [{value: l, label: Large}]}
- {kind: Question, question: Password?, variable: password}
- {kind: InvokeAzureAgent, agent: CORE, input: flaky}";
    let site = Site::start(&[("order", source)]).await;
    let chat = new_chat(&site, Some("order")).await;
    let run = say(&site, &chat, "a pizza").await;
    site.answer(&run, "l").await;
    site.answer(&run, "hush-hush").await;
    assert_eq!(site.at_rest(&run).await["status"], "failed");
    for _ in 0..2 {
        let (new, _) = retry(&site, &run, json!({})).await;
        assert!(chat.ends_with(info(&site, &new).await["chat"].as_str().unwrap()));
    }
    let plain = json!({"workflow": null});
    site.send(Method::PUT, &format!("{chat}/target"), plain)
        .await;
    site.at_rest(&say(&site, &chat, "thanks").await).await;
    assert_eq!(
        sent(&site),
        [
            "user: a pizza",
            "assistant: Welcome.\\n\\nSize?",
            "user: Large",
            "assistant: Password?",
            "user: ***",
            "assistant: re:flaky",
            "user: thanks"
        ]
    );
}

#[tokio::test]
async fn a_minimal_file_reads_a_chats_message_by_that_name() {
    let source = "name: router\nactions:\n- {kind: agent, agent: CORE, input: '${message}', var: said}\n- {kind: send, text: '${said} ${other}'}";
    let site = Site::start(&[("router", source)]).await;
    let run = say(&site, &new_chat(&site, Some("router")).await, "hi").await;
    assert_eq!(site.at_rest(&run).await["messages"][0], "re:hi ${other}");
}

#[tokio::test]
async fn a_test_run_is_listed_apart_and_keeps_its_stand_in_but_not_its_breakpoints() {
    let source = "actions:
- {kind: Question, id: ask, question: Go?, variable: go}
- {kind: InvokeAzureAgent, id: call, agent: CORE}
- {kind: SendActivity, id: bye, activity: bye}";
    let site = Site::start(&[("flow", source)]).await;
    let test =
        json!({"workflow": "flow", "text": source, "offline": true, "breakpoints": ["call"]});
    let run = site.started("/api/test-runs", test).await;
    site.at_rest(&run).await;
    assert_eq!(site.get("/api/runs").await["runs"], json!([]));
    let tests = site.get("/api/runs?tests=true&status=waiting").await;
    assert_eq!(tests["runs"][0]["info"]["test"], true);
    let counts = site.get("/metrics").await;
    assert!(
        counts.as_str().unwrap().contains("status=\"waiting\"} 0"),
        "{counts}"
    );

    let path = format!("{run}/breakpoints");
    assert_eq!(
        site.send(Method::PUT, &path, json!({"steps": ["bye"]}))
            .await
            .0,
        204
    );
    assert_eq!(site.get(&run).await["question"]["id"], "ask");
    site.answer(&run, "yes").await;
    assert_eq!(site.at_rest(&run).await["question"]["id"], "bye");

    let (new, report) = retry(
        &site,
        &run,
        json!({"step": 1, "source": {"type": "current"}}),
    )
    .await;
    assert_eq!(report["status"], "completed");
    let again = site.started(&format!("{run}/again"), json!(null)).await;
    site.answer(&again, "yes").await;
    site.at_rest(&again).await;
    for run in [&new, &again] {
        let info = info(&site, run).await;
        assert_eq!(
            (&info["offline"], &info["test"]),
            (&json!(true), &json!(true))
        );
    }
    assert_eq!(site.model.inputs(), [""; 0]);
    let (_, report) = retry(&site, &run, json!({"step": 1, "breakpoints": ["call"]})).await;
    assert_eq!(report["question"]["id"], "call");
}

/// The server's own client refuses loopback, so this drives runs as an embedding program would.
struct Loopback;

#[async_trait::async_trait]
impl Web for Loopback {
    async fn send(&self, request: &HttpRequest) -> Result<HttpResponse, WebError> {
        let call = http_client().post(&request.url);
        let response = call
            .body(request.body.clone().unwrap())
            .send()
            .await
            .unwrap();
        Ok(HttpResponse {
            status: response.status().as_u16(),
            headers: Vec::new(),
            body: response.text().await.unwrap(),
        })
    }
}

#[tokio::test]
async fn finished_web_requests_are_neither_retried_nor_sent_by_a_run_that_reuses_them() {
    let service = Service::start().await;
    let post = |what| {
        format!(
            "{{kind: HttpRequestAction, id: {what}, method: POST, url: '{}/web', body: {what}}}",
            service.url
        )
    };
    let source = format!(
        "actions: [{{kind: Parallel, branches: [{{actions: [{}]}}, {{actions: [{}, {}]}}]}}]",
        post("flaky"),
        post("book"),
        post("slow")
    );
    let mut services = Services::new(StandIn::default());
    services.web = Some(Arc::new(Loopback));
    services.policy.enabled = baton_lang::CallClass::ALL.into();
    services.policy.allowed_hosts = vec!["127.0.0.1".to_owned()];
    let files = vec![SourceFile::new("flow", source)];
    let library = Library::new(files, services.policy.clone(), Default::default());
    let launch = |reuse| {
        let debug = Some(DebugOptions {
            reuse,
            ..Default::default()
        });
        let launch = Launch {
            debug,
            ..Default::default()
        };
        library
            .launch(library.entry("flow").unwrap(), launch)
            .unwrap()
    };
    let services = Arc::new(services);
    let drive = async |run: Run| {
        let log = Mutex::new(Vec::new());
        let keep = |event: &Event| log.lock().unwrap().push(event.clone());
        let mut driver = Driver::new(run, services.clone(), keep);
        driver.take_as_unsent(|_| true);
        driver.drive().await.unwrap();
        (driver.run().report(), log.lock().unwrap().clone())
    };
    let (fresh, mut bundle) = launch(None);
    let (_, log) = drive(fresh.clone()).await;

    let (report, _) = drive(launch(Reuse::of(fresh.clone(), &log).ok()).0).await;
    let asked: Vec<_> = report.questions.iter().map(|asked| &asked.id).collect();
    assert_eq!((asked.len(), service.calls().len()), (2, 3), "{asked:?}");

    bundle.follow_with(bundle.clone(), 0);
    let new = Run::new(Arc::new(bundle.plan().unwrap()), fresh.setup().clone());
    let inheritance = Inheritance::new(&fresh, &log, None).unwrap();
    let no_edits = |_: &Run, _| anyhow::Ok(Vec::new());
    let (report, _) = drive(inheritance.hand_over(&new, no_edits, now()).unwrap().0).await;
    assert_eq!(report.status.as_str(), "completed");
    assert_eq!(service.calls(), ["book", "flaky", "flaky", "slow", "slow"]);
}

#[tokio::test]
async fn a_workflow_raises_its_own_cap_unless_the_operator_has_set_one() {
    let source = "actions: [{kind: Foreach, source: =Sequence(150), actions: [{kind: SetVariable, variable: n, value: =item}]}]";
    let mut site = Site::start(&[("flow", source)]).await;
    let run = failed(&site, "flow").await;
    let error = site.get(&run).await["error"].to_string();
    assert!(
        error.contains("100 steps") && error.contains("set `maxSteps`"),
        "{error}"
    );
    std::fs::write(
        site.path("agents/flow.yaml"),
        format!("maxSteps: 151\n{source}"),
    )
    .unwrap();
    let (_, report) = retry(&site, &run, json!({"source": {"type": "current"}})).await;
    assert_eq!(report["variables"]["Local"]["n"], 150, "{report}");

    site.env.push(("WORKFLOW_MAX_ITERATIONS", "100".to_owned()));
    site.restart();
    let error = site.get(&failed(&site, "flow").await).await["error"].to_string();
    assert!(
        error.contains("100 steps") && error.contains("operator"),
        "{error}"
    );
}
