use crate::agents::{calling, wish};
use crate::*;

fn assignees(play: &Play) -> Vec<String> {
    play.report().question.unwrap().assignees
}

fn asking(assignee: &str) -> Play {
    play(&format!(
        "- kind: Question\n  id: ask\n  question: Well?\n  variable: Local.a\n  assignee: {assignee}"
    ))
}

#[test]
fn an_assignee_is_text_or_a_table() {
    for (written, names) in [
        ("Finance", &["finance"][..]),
        ("007", &["007"]),
        (
            "' A@Example.com ,finance,, FINANCE'",
            &["a@example.com", "finance"],
        ),
        (
            "['cn=a,ou=b', =Blank(), =System.LastMessageText]",
            &["cn=a,ou=b", "hello"],
        ),
        (r#"'=Table({Email: "a@example.com"})'"#, &["a@example.com"]),
    ] {
        assert_eq!(assignees(&asking(written)), names, "{written}");
    }
}

#[test]
fn a_question_for_nobody_is_not_asked() {
    for (written, words) in [
        ("=Blank()", "names nobody"),
        ("=Trim(\" \")", "names nobody"),
        ("'=Filter([\"a\"], false)'", "names nobody"),
        ("[=Blank()]", "names nobody"),
        ("=1 > 0", "not a Boolean"),
        ("'=Table({a: 1, b: 2})'", "several columns"),
        ("=\"A <a@example.com>\"", "not one plain address"),
        ("=Sequence(101)", "more than 100"),
    ] {
        let error = asking(written).error();
        assert!(
            error.starts_with("ask: `assignee` ") && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn every_kind_that_asks_has_its_assignee() {
    let step = |fields: &str| play(&format!("- {{{fields}, assignee: finance}}"));
    let tool = "kind: InvokeFunctionTool, functionName: lookup";
    let mut asked = [
        "kind: RequestExternalInput",
        "kind: WaitForInput",
        "kind: Confirmation, text: Sure?",
        "kind: InvokeMcpTool, serverLabel: docs, toolName: search, requireApproval: true",
        &format!("{tool}, requireApproval: true"),
    ]
    .map(step)
    .to_vec();
    for (fields, outcome) in [
        (tool, Outcome::NeedsApproval),
        ("kind: InvokeTool, tool: lookup", Outcome::NeedsApproval),
        (
            "kind: InvokeAzureAgent, agent: Echo",
            calling(vec![wish("a", "{}", true)]),
        ),
        (
            "kind: InvokeAzureAgent, agent: Echo, input: {externalLoop: {when: =true}}",
            reply("And?"),
        ),
        (
            "kind: Question, question: How many?, variable: n, entity: Number",
            Outcome::Answer("a few".into()),
        ),
    ] {
        asked.push(step(fields).settle(outcome).clone());
    }
    for play in &asked {
        assert_eq!(assignees(play), ["finance"]);
    }
}
