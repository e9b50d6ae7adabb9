use serde_json::json;

use super::*;

const ASK: &str = "- {kind: Question, question: Password?, variable: Local.password}\n";

#[test]
fn a_secret_answer_is_only_in_its_variable() {
    let mut play = play(&format!(
        "{ASK}- {{kind: SetVariable, variable: last, value: =System.LastMessageText}}
- {{kind: InvokeAzureAgent, agent: Echo}}"
    ));
    assert!(play.report().question.unwrap().secret);
    play.answer("hunter2");
    assert_eq!(play.prompt(), ["system: Repeat.", "user: hello"]);
    assert_eq!(
        play.local(),
        json!({"password": "hunter2", "last": "hello"})
    );
}

#[test]
fn what_is_said_of_a_secret_is_masked_however_short_it_is() {
    let mut play = play(&format!(
        r#"{ASK}- {{kind: SetVariable, variable: copy, value: '="x" & Upper(Local.password)'}}
- {{kind: SendActivity, activity: Thanks a lot}}
- {{kind: SendActivity, activity: "Is it {{Local.copy}}?"}}
- {{kind: send, text: "Or y${{password}}?"}}
- {{kind: ParseValue, variable: n, value: =Local.copy, valueType: number}}"#
    ));
    play.answer("a");
    assert_eq!(play.messages(), ["Thanks a lot", "Is it x***?", "Or y***?"]);
    assert!(play.error().contains("x***"), "{}", play.error());
}

#[test]
fn a_call_gets_the_secret_that_its_author_passes_and_people_see_none() {
    let mut play = play(&format!(
        "{ASK}- {{kind: InvokeFunctionTool, functionName: lookup, arguments: {{login: =Local.password}}, requireApproval: true}}
- {{kind: Question, question: \"Still {{Local.password}}?\", variable: again, default: =Local.password}}"
    ));
    let approval = play.answer("hunter2").report().question.unwrap();
    assert_eq!(approval.details, Some(json!({"login": "***"})));
    let Request::Tool(call) = play.answer(APPROVE).request() else {
        panic!("no call")
    };
    assert_eq!(call.arguments["login"], "hunter2");
    play.settle(Outcome::Tool(ToolOutput::text("Welcome, hunter2")));
    assert_eq!(play.messages(), ["Welcome, ***"]);
    let question = play.report().question.unwrap();
    assert_eq!(
        (&*question.text, question.default, question.secret),
        ("Still ***?", None, true)
    );
    assert_eq!(play.answer("").local()["again"], "hunter2");
}

#[test]
fn an_error_quotes_no_variable_with_a_secret_name() {
    let play = play(
        "- {kind: SetVariable, variable: apiKey, value: sk-12345}
- {kind: ParseValue, variable: n, value: =Local.apiKey, valueType: number}",
    );
    assert!(play.error().contains("***") && !play.error().contains("12345"));
}

#[test]
fn a_choice_about_a_secret_is_no_secret() {
    let mut play = play(
        "- {kind: Question, question: Which?, variable: authorization, choices: [granted, denied], allowFreeText: false}
- {kind: SendActivity, activity: =System.LastMessageText}",
    );
    assert_eq!(play.answer("granted").messages(), ["granted"]);
}

#[test]
fn a_secret_that_an_earlier_turn_was_told_stays_one() {
    let source = "actions:
- {kind: Question, question: Password?, variable: Global.password, entity: String}
- {kind: SendActivity, activity: 'Using {Global.password}'}";
    let mut play = Play::new(plan(source, &[]), false);
    let global = play.answer("hunter2").run.global();
    let setup = Setup {
        global,
        ..Setup::clone(play.run.setup())
    };
    play.run = Run::new(play.run.plan().clone(), Arc::new(setup));
    play.advance();
    assert_eq!(play.messages(), ["Using ***"]);
}
