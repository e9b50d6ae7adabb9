//! What somebody reads who sees no YAML.

use baton_api::Topic;
use baton_lang::in_plain_words;

use crate::{check, read};

fn title(step: &str) -> String {
    let graph = read(&format!("actions:\n- {step}")).graph();
    graph.nodes[0].label.clone()
}

#[test]
fn a_step_is_titled_by_its_content() {
    for (step, expected) in [
        (
            "{kind: If, condition: =Local.refund.amount > 100}",
            "If refund amount is more than 100",
        ),
        (
            "{kind: SendActivity, activity: '**{Local.name}**, hello'}",
            "‹name›, hello",
        ),
        (
            "{kind: SendActivity, activity: \"# Done\\n\\n- `one`\"}",
            "Done one",
        ),
        (
            "{kind: Question, question: Pay it?, variable: go}",
            "Pay it?",
        ),
        (
            "{kind: SetVariable, variable: n, value: =Local.n + 1}",
            "Set n to n + 1",
        ),
        (
            "{kind: SetVariable, variable: t, value: =System.LastMessage.Text}",
            "Set t to latest message",
        ),
        (
            "{kind: InvokeAzureAgent, agent: {name: Clerk}}",
            "Ask Clerk",
        ),
        (
            "{kind: Foreach, source: =Workflow.Inputs.rows}",
            "For each item in rows",
        ),
        (
            "{kind: GotoAction, id: again, actionId: again}",
            "Go to again",
        ),
        (
            "{kind: SendActivity, displayName: Mine, activity: Hello}",
            "Mine",
        ),
        ("{kind: SendActivity}", "Send a message"),
    ] {
        assert_eq!(title(step), expected);
    }
}

#[test]
fn a_title_holds_no_secret() {
    for step in [
        "{kind: SetVariable, variable: password, value: hunter2}",
        r#"{kind: If, condition: '=Lower(Local.password) = Lower("hunter2")'}"#,
        r#"{kind: If, condition: '=Local.password = "hunter2"'}"#,
        r#"{kind: SetVariable, variable: r, value: '={password: "hunter2"}'}"#,
        "{kind: HttpRequestAction, url: 'https://a.example/?token=hunter2'}",
    ] {
        assert!(!title(step).contains("hunter2"), "{}", title(step));
    }
}

#[test]
fn lanes_read_as_words() {
    let source = "actions:
- {kind: If, condition: true}
- {kind: ConditionGroup, conditions: [{condition: =Local.n >= 5, actions: []}]}";
    let graph = read(source).graph();
    let lanes = graph.nodes.iter().flat_map(|node| &node.lanes);
    let labels: Vec<_> = lanes.map(|lane| lane.label.as_str()).collect();
    assert_eq!(labels, ["Yes", "No", "n is at least 5", "Otherwise"]);
}

#[test]
fn a_problem_names_things_as_the_forms_do() {
    for (steps, topic, expected) in [
        (
            "{kind: SendActivity}",
            Topic::Form,
            "“Send a message” needs “Message”",
        ),
        (
            "{kind: SetVariable, variable: r, value: {amount: 1}}, {kind: SendActivity, activity: =Local.r.amout}",
            Topic::Data,
            "“r” has no field `amout`",
        ),
        ("{kind: SendActivity, activity: =1 +}", Topic::Formula, ""),
        (
            "{kind: InvokeAzureAgent, agent: {name: Nobody}}",
            Topic::Reference,
            "Nobody",
        ),
    ] {
        let source = format!("actions: [{steps}]");
        let (problem, document) = (&check(&source)[0], read(&source));
        let words = in_plain_words(problem, document.program().unwrap());
        assert!(words.contains(expected), "{words}");
        assert_eq!(problem.topic, topic, "{words}");
    }
}
