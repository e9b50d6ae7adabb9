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

pub fn wish(id: &str, arguments: &str, needs_approval: bool) -> ModelCall {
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

pub fn calling(calls: Vec<ModelCall>) -> Outcome {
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

#[test]
fn a_message_that_the_conversation_holds_is_not_added_again() {
    let mut play = play(
        "- {kind: InvokeAzureAgent, agent: Echo, conversationId: =System.ConversationId, input: {messages: '=[System.LastMessage, UserMessage(\"hello\")]'}}
- {kind: SetVariable, variable: count, value: =CountRows(Conversation.messages)}",
    );
    assert_eq!(
        play.prompt(),
        ["system: Repeat.", "user: hello", "user: hello"]
    );
    assert_eq!(play.settle(reply("hi")).local()["count"], 3);
}

#[test]
fn the_chats_message_never_stands_in_for_an_input() {
    let step = |input| {
        play(&format!(
            "- {{kind: InvokeAzureAgent, agent: Greeter, input: {input}}}"
        ))
    };
    for input in [
        "{messages: =Blank()}",
        "{messages: =\"\"}",
        "{arguments: =Blank()}",
    ] {
        assert!(
            step(input).error().ends_with("its `input` is blank"),
            "{input}"
        );
    }
    assert_eq!(
        step("{arguments: {name: Ada}}").prompt()[1..],
        ["user: name: Ada"]
    );
}

#[test]
fn a_variable_for_both_outputs_keeps_the_messages_unless_there_is_json() {
    let stored = |text| {
        play("- {kind: InvokeAzureAgent, agent: Echo, output: {messages: r, responseObject: r}}")
            .settle(reply(text))
            .local()
    };
    assert_eq!(stored("Fine.")["r"][0]["Text"], "Fine.");
    assert_eq!(stored(r#"{"a": 1}"#)["r"]["a"], 1);
}

#[test]
fn a_cut_reply_is_marked_and_is_not_parsed() {
    let text = r#"First {"a": 1}, and then"#;
    for cut in [true, false] {
        let local = play(
            "- {kind: InvokeAzureAgent, agent: Echo, output: {messages: said, responseObject: r}}
- {kind: SetVariable, variable: cut, value: =Agent.truncated}",
        )
        .settle(Outcome::Reply(Reply {
            text: text.into(),
            cut,
            ..Reply::default()
        }))
        .local();
        assert_eq!(local["cut"], cut);
        assert_eq!(local["said"][0]["Metadata"]["truncated"] == true, cut);
        assert_eq!(local["r"] == text, cut);
    }
}

#[test]
fn a_tools_image_reaches_the_model_as_an_image_by_every_road() {
    let image = "data:image/png;base64,QUJD";
    let items = [image, "data:audio/wav;base64,QUJD"].map(|uri| ToolItem::Uri(uri.into()));
    let output = |count: usize| {
        Outcome::Tool(ToolOutput {
            items: items[..count].into(),
            failed: false,
        })
    };
    let after_step = |input: &str, count| {
        let mut play = play(&format!(
            "- {{kind: InvokeMcpTool, serverLabel: docs, toolName: search, conversationId: side, output: {{result: r, messages: m}}}}
- {{kind: InvokeAzureAgent, agent: Echo, {input}}}"
        ));
        play.settle(output(count)).clone()
    };
    let mut called = play("- {kind: InvokeAzureAgent, agent: Echo}");
    called
        .settle(calling(vec![wish("a", "{}", false)]))
        .settle(output(2));
    assert!(called.prompt()[3].contains("`audio/wav`"));
    for play in [
        called,
        after_step("conversationId: side", 2),
        after_step("input: {messages: =Local.m}", 2),
        after_step("input: {messages: =Local.r}", 1),
    ] {
        let prompt = play.run.prompt(play.pending()[0].key).unwrap();
        assert_eq!(prompt.messages.last().unwrap().image_urls, [image]);
        assert!(!play.prompt().concat().contains("QUJD"));
    }
}

#[test]
fn a_report_says_whether_a_message_was_cut_off() {
    let cut = Outcome::Reply(Reply {
        text: "Hal".into(),
        cut: true,
        ..Reply::default()
    });
    let mut play = play(
        "- {kind: InvokeAzureAgent, agent: Echo, output: {autoSend: false}}\n- {kind: InvokeAzureAgent, agent: Echo}",
    );
    assert!(!play.settle(cut.clone()).report().truncated);
    assert!(play.settle(cut).report().truncated);
}
