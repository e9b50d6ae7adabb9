use crate::*;

#[test]
fn a_reply_with_no_schema_is_still_data() {
    let call = "- {kind: InvokeAzureAgent, agent: Echo, output: {autoSend: false, responseObject: r}}\n- kind: SendActivity\n  activity: ";
    assert_eq!(
        play(&format!("{call}=Last(Local.r.rows).n"))
            .settle(reply(r#"{"rows":[{"n":4},{"n":9}]}"#))
            .messages(),
        ["9"]
    );
    assert_eq!(
        play(&format!("{call}=CountRows(Local.r)"))
            .settle(reply("[3,5]"))
            .messages(),
        ["2"]
    );
    assert_eq!(
        play("- {kind: InvokeAzureAgent, agent: Echo}")
            .settle(reply("[3,5]"))
            .messages(),
        ["[3,5]"]
    );
}

#[test]
fn arguments_fill_placeholders_or_go_ahead_of_the_text() {
    assert_eq!(
        play("- {kind: InvokeAzureAgent, agent: Echo, input: {arguments: {city: Oslo}}}").prompt(),
        ["system: Repeat.", "user: city: Oslo"]
    );
    let play = play(
        "- {kind: InvokeAzureAgent, agent: Greeter, input: {messages: hi, arguments: {name: '{{language}}', mood: glad}}}",
    );
    assert_eq!(
        play.prompt(),
        [
            "system: Greet {{language}} in {{language}}.",
            "user: mood: glad\nhi"
        ]
    );
}

#[test]
fn agents_take_turns_in_the_main_conversation() {
    let mut play = play(
        "- {kind: InvokeAzureAgent, agent: Echo}\n- {kind: InvokeAzureAgent, agent: Echo}\n- {kind: SendActivity, activity: =Last(Conversation.messages).Role}",
    );
    assert_eq!(
        play.settle(reply("one")).prompt(),
        ["system: Repeat.", "user: hello", "user: one"]
    );
    assert_eq!(
        play.settle(reply("two")).messages(),
        ["one", "two", "assistant"]
    );
}

#[test]
fn a_failed_call_stops_the_run_there() {
    let mut play = play(
        "- {kind: InvokeAzureAgent, id: call, agent: Echo}\n- {kind: SendActivity, activity: next}",
    );
    assert_eq!(
        play.settle(Outcome::Failed("it broke off".into())).error(),
        "call: it broke off"
    );
    assert_eq!(play.report().steps, ["call"]);
}

#[test]
fn the_external_loop_tests_again_before_it_calls() {
    let mut play = play(
        "- {kind: InvokeAzureAgent, agent: Echo, input: {messages: start, externalLoop: {when: =Local.userInput <> \"bye\"}}}",
    );
    assert_eq!(
        play.settle(reply("one")).answer("more").prompt(),
        [
            "system: Repeat.",
            "user: start",
            "assistant: one",
            "user: more"
        ]
    );
    assert_eq!(
        play.settle(reply("two")).answer("bye").run.status(),
        baton_api::RunStatus::Completed
    );
}

fn wish(id: &str, arguments: &str, needs_approval: bool) -> ModelCall {
    let target = Some(ToolTarget::Function("lookup".into()));
    ModelCall {
        id: id.into(),
        name: "lookup".into(),
        arguments: arguments.into(),
        extra: None,
        target,
        needs_approval,
    }
}

fn calling(calls: Vec<ModelCall>) -> Outcome {
    Outcome::Reply(Reply {
        calls,
        ..Reply::default()
    })
}

#[test]
fn two_calls_await_approval_apart() {
    let mut play = play("- {kind: InvokeAzureAgent, agent: Echo}");
    play.settle(calling(vec![
        wish("a", r#"{"n": 1}"#, true),
        wish("b", "", true),
        wish("c", "{oops", true),
    ]));
    let questions = play.report().questions;
    assert!(questions.len() == 2 && questions[0].key != questions[1].key);
    assert_eq!(
        play.settle_at(1, Outcome::Answer("no".into()))
            .report()
            .questions,
        questions[..1]
    );
    assert!(
        matches!(play.answer("Approve").request(), Request::Tool(call) if call.approved && call.arguments["n"] == 1)
    );
    let prompt = play
        .settle(Outcome::Tool(ToolOutput::text("found")))
        .prompt();
    assert_eq!(
        prompt[3..5],
        ["tool: found", "tool: Error: the user rejected this call."]
    );
    assert!(prompt[5].contains("not a JSON object"));
}

#[test]
fn tool_rounds_are_bounded() {
    let mut play = Play::new(
        plan("actions: [{kind: InvokeAzureAgent, agent: Echo}]", &[]),
        false,
    );
    while !play.pending().is_empty() {
        let is_model = matches!(play.request(), Request::Model(_));
        play.settle(if is_model {
            calling(vec![wish("a", "{}", false)])
        } else {
            Outcome::Tool(ToolOutput::text("x"))
        });
    }
    assert!(play.error().contains("limit of 10 rounds"));
}
