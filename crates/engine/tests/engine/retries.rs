use super::*;

fn http(method: &str, retry: &str) -> String {
    format!(
        "- {{kind: HttpRequestAction, id: call, url: 'https://shop.test', method: {method}, retry: {{attempts: 3{retry}}}}}\n"
    )
}

fn status(status: u16) -> Outcome {
    Outcome::Http(HttpResponse {
        status,
        ..HttpResponse::default()
    })
}

fn key(play: &Play) -> String {
    let Request::Http(request) = play.request() else {
        panic!("no request")
    };
    let mut keys = request.headers.into_iter();
    let (_, key) = keys.rfind(|(name, _)| name == "Idempotency-Key").unwrap();
    key
}

fn is_retried(play: &Play) -> bool {
    play.pending()
        .iter()
        .any(|open| open.request == Request::Delay)
}

#[test]
fn a_call_that_may_have_taken_effect_is_repeated_only_if_that_is_safe() {
    let crash = || Outcome::Failed("interrupted".into());
    for (method, retry, outcome, expected) in [
        ("POST", "", crash(), false),
        ("POST", "", Outcome::Elapsed, false),
        ("PATCH", "", status(504), false),
        ("POST", "", status(500), false),
        ("POST", "", status(429), true),
        ("POST", "", status(503), true),
        ("POST", "", Outcome::Unsent("refused".into()), true),
        ("POST", ", idempotent: true", crash(), true),
        ("PUT", "", crash(), true),
        ("DELETE", "", Outcome::Elapsed, true),
        ("GET", "", status(500), true),
    ] {
        let mut play = play(&http(method, retry));
        play.settle(outcome.clone());
        assert_eq!(is_retried(&play), expected, "{method} {outcome:?}");
        assert!(expected || play.error().contains("`idempotent: true`"));
    }
}

#[test]
fn every_attempt_of_a_step_has_one_key_and_each_step_its_own() {
    let second = "- {kind: HttpRequestAction, url: 'https://shop.test', method: POST, headers: {idempotency-key: =GUID()}, retry: {attempts: 2}}";
    let mut play = play(&(http("POST", "") + second));
    let first = key(&play);
    assert_eq!(
        key(play.settle(status(503)).settle(Outcome::Elapsed)),
        first
    );
    let authors = key(play.settle(status(200)));
    assert_ne!(authors, first);
    assert_eq!(
        key(play.settle(status(429)).settle(Outcome::Elapsed)),
        authors
    );
}

#[test]
fn a_workflow_is_not_invoked_again_once_it_has_had_an_effect() {
    let inner = "actions: [{kind: HttpRequestAction, url: 'https://shop.test', method: POST}, {kind: SendActivity, activity: =1/0}]";
    let outer = "actions: [{kind: InvokeWorkflow, workflow: inner, retry: {attempts: 3}}]";
    let mut play = Play::new(plan(outer, &[("inner", inner)]), true);
    assert!(is_retried(play.settle(status(503))));
    play.settle(Outcome::Elapsed).settle(status(200));
    assert!(play.error().contains("not tried again"), "{}", play.error());
}

#[test]
fn an_agent_is_not_asked_again_after_losing_a_tool_call() {
    let calling = Outcome::Reply(Reply {
        calls: vec![ModelCall {
            id: "1".into(),
            name: "lookup".into(),
            arguments: "{}".into(),
            extra: None,
            target: Some(ToolTarget::Function("lookup".into())),
            needs_approval: false,
        }],
        ..Reply::default()
    });
    let mut play = play("- {kind: InvokeAzureAgent, agent: Echo, retry: {attempts: 3}}");
    play.settle(calling);
    let lost = || Outcome::Failed("lost".into());
    assert!(!is_retried(play.clone().settle(lost())));
    play.settle(Outcome::Tool(ToolOutput::text("done")));
    assert!(is_retried(play.settle(lost())));
}
