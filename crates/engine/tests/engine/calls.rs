use serde_json::json;

use crate::*;

#[test]
fn what_a_tool_step_stores() {
    let function = "kind: InvokeFunctionTool, functionName: lookup";
    let mcp = "kind: InvokeMcpTool, serverLabel: docs, toolName: search";
    let two_items = ToolOutput {
        items: vec![ToolItem::Text("a".into()), ToolItem::Text("2".into())],
        failed: false,
    };
    for (step, output, stored, sent) in [
        (function, ToolOutput::text("[1]"), json!([1]), 1),
        (
            function,
            ToolOutput::error("down"),
            json!({"error": "down"}),
            0,
        ),
        (mcp, two_items, json!(["a", 2]), 1),
        (mcp, ToolOutput::error("down"), json!("Error: down"), 0),
    ] {
        let mut play = play(&format!("- {{{step}, output: {{result: r}}}}"));
        assert_eq!(
            (
                play.settle(Outcome::Tool(output)).local()["r"].clone(),
                play.messages().len()
            ),
            (stored, sent)
        );
    }
    assert!(
        play(&format!("- {{{function}}}"))
            .settle(Outcome::Tool(ToolOutput::error("down")))
            .error()
            .contains("down")
    );
}

#[test]
fn exactly_the_approved_arguments_are_used() {
    let asked = play(
        "- {kind: InvokeFunctionTool, functionName: lookup, arguments: {n: =Rand()}, requireApproval: yes, output: {result: r}}",
    );
    let shown = asked.report().question.unwrap().details.unwrap();
    assert!(
        matches!(asked.clone().answer("approve").request(), Request::Tool(call) if call.arguments["n"] == shown["n"])
    );
    assert_eq!(
        asked.clone().answer("reject").local()["r"]["rejected"],
        true
    );
}

#[test]
fn an_http_step() {
    let mut play = play(
        "
- kind: HttpRequestAction
  id: post
  url: https://example.com/a
  method: post
  headers: {X-Empty: '', X-Count: =1+1, idempotency-key: order-7}
  queryParameters: {on: true, none: =Blank()}
  body: {name: =System.LastMessageText}
  response: body
  responseHeaders: headers",
    );
    let pairs = |pairs: &[(&str, &str)]| {
        pairs
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect::<Vec<_>>()
    };
    let expected = HttpRequest {
        connection: None,
        method: "POST".into(),
        url: "https://example.com/a".into(),
        query: pairs(&[("on", "true")]),
        headers: pairs(&[
            ("X-Count", "2"),
            ("Content-Type", "application/json"),
            ("Idempotency-Key", "order-7"),
        ]),
        body: Some(r#"{"name":"hello"}"#.into()),
        timeout_ms: None,
    };
    assert_eq!(play.request(), Request::Http(expected));
    let response = |status| {
        Outcome::Http(HttpResponse {
            status,
            headers: pairs(&[("Vary", "a"), ("vary", "b")]),
            body: "[1]".into(),
        })
    };
    assert_eq!(
        play.clone().settle(response(200)).local(),
        json!({"headers": {"vary": "a,b"}, "body": [1]})
    );
    assert_eq!(
        play.settle(response(404)).error(),
        "post: the service answered with status 404"
    );
    assert_eq!(play.local(), json!({"headers": {"vary": "a,b"}}));
}

#[test]
fn a_tools_error_is_retried_and_caught_even_if_it_is_stored() {
    let step = "kind: InvokeMcpTool, serverLabel: docs, toolName: search, output: {result: r}";
    let handler = "onError: [{kind: SendActivity, activity: =System.Error.Message}]";
    let down = || Outcome::Tool(ToolOutput::error("down"));
    for actions in [
        format!("- {{{step}, {handler}}}"),
        format!("- {{kind: If, condition: true, then: [{{{step}}}], {handler}}}"),
    ] {
        let mut play = play(&actions);
        assert_eq!(
            play.settle(down()).messages(),
            ["the tool reported an error: down"]
        );
        assert_eq!(play.local()["r"], "Error: down");
    }
    // Nothing is left to handle the last attempt's error, or one inside the handler.
    let mut retried = play(&format!("- {{{step}, retry: {{attempts: 2}}}}"));
    assert_eq!(retried.settle(down()).request(), Request::Delay);
    retried.settle(Outcome::Elapsed).settle(down());
    let mut inside = play(&format!("- {{{step}, onError: [{{{step}}}]}}"));
    inside.settle(down()).settle(down());
    for play in [retried, inside] {
        assert_eq!(play.run.status(), baton_api::RunStatus::Completed);
    }
}
