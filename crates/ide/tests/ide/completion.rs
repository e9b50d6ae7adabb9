use baton_ide::{SuggestionKind, signature_in_field};
use baton_lang::ActionIx;
use baton_lang::catalogue::Shape;

use crate::{HEAD, ask};

fn labels(steps: &str) -> Vec<String> {
    let found = ask(steps, |ide, at| ide.complete(at).suggestions);
    found
        .into_iter()
        .map(|suggestion| suggestion.label)
        .collect()
}

/// The steps after the suggestion with this label is accepted.
#[track_caller]
fn accept(steps: &str, label: &str) -> String {
    ask(steps, |ide, at| {
        let (found, mut text) = (ide.complete(at), ide.draft.text().to_owned());
        let chosen = found
            .suggestions
            .iter()
            .find(|suggestion| suggestion.label == label);
        text.replace_range(found.span.start..found.span.end, &chosen.expect(steps).text);
        text[HEAD.len()..].to_owned()
    })
}

#[test]
fn fields_come_with_their_types_and_descriptions() {
    let found = ask(
        "  - kind: If\n    condition: =Local.refund.§",
        |ide, at| ide.complete(at).suggestions,
    );
    let shown: Vec<_> = found
        .iter()
        .map(|found| [&*found.label, &found.detail, &found.help])
        .collect();
    assert_eq!(
        shown,
        [
            ["amount", "a number", "What the customer wants back."],
            ["team", "\"billing\" or \"tech\"", ""],
            ["lines", "a table", ""],
        ]
    );
}

#[test]
fn fields_are_found_however_much_is_unfinished() {
    for steps in [
        "  - kind: If\n    condition: Local.refund.am§ > 1\n",
        "  - kind: If\n    condition: =Len(Text(refund.§",
        "  - kind: If\n    condition: =1 == Local.refund.§",
        "  - kind: If\n    condition: |\n      =true And\n        Local.refund.§\n    then: []",
        "  - kind: SendActivity\n    activity: {Local.refund.§}",
        "  - kind: SendActivity\n    activity: {Local.refund.§\n  - kind: EndWorkflow",
        "  - kind: SendActivity\n    activity: \"Pay {Local.refund.§\n  - kind: EndWorkflow",
        "  - kind: SendActivity\n    activity:\n      text: 'it''s {Local.refund.§}'",
        "  - kind: SetVariable\n    value: =$\"a {Local.refund.§",
        "  - {kind: If, condition: =Local.refund.§",
        "  - kind: If\n    condition: =Local.refund.§\n    the\n  - [",
        "  - kind: If\n    displayName: a: b\n    condition: =Local.refund.§",
        "  - kind: ConditionGroup\n    conditions:\n      - condition: Local.refund.§",
    ] {
        assert_eq!(labels(steps), ["amount", "team", "lines"], "{steps}");
    }
}

#[test]
fn rows_and_columns_have_fields_too() {
    let set = "  - kind: SetVariable\n    variable: x\n    value: ";
    for value in [
        "=First(Local.refund.lines).§",
        "=Sum(Local.refund.lines As line, line.§)",
        "=ShowColumns(Local.refund.lines, §",
    ] {
        assert_eq!(
            labels(&format!("{set}{value}")),
            ["sku", "'unit price'"],
            "{value}"
        );
    }
    assert_eq!(
        labels(&format!("{set}=Filter(Local.refund.lines, s§"))[..3],
        ["sku", "'unit price'", "Local.refund"]
    );
    assert_eq!(
        accept(&format!("{set}'=First(refund.lines).u§'"), "'unit price'"),
        format!("{set}'=First(refund.lines).''unit price'''")
    );
    assert!(labels(&format!("{set}=DateAdd(Now(), 1, TimeUnit.§")).contains(&"Days".to_owned()));
}

#[test]
fn the_values_of_an_enum_follow_a_comparison() {
    let test = "  - kind: If\n    condition: ";
    for (typed, accepted) in [
        ("=Local.refund.team =§", r#"=Local.refund.team ="tech""#),
        (
            "=Local.refund.team <> §\n",
            "=Local.refund.team <> \"tech\"\n",
        ),
        (
            r#"=Local.refund.team = "t§" Or true"#,
            r#"=Local.refund.team = "tech" Or true"#,
        ),
        (
            r#""=Local.refund.team = \"§""#,
            r#""=Local.refund.team = \"tech\"""#,
        ),
        (
            r#"=Local.refund.team in ["billing", §"#,
            r#"=Local.refund.team in ["billing", "tech""#,
        ),
        (
            "=Switch(Local.refund.team, §",
            r#"=Switch(Local.refund.team, "tech""#,
        ),
    ] {
        assert_eq!(
            labels(&format!("{test}{typed}"))[..2],
            ["\"billing\"", "\"tech\""],
            "{typed}"
        );
        assert_eq!(
            accept(&format!("{test}{typed}"), "\"tech\""),
            format!("{test}{accepted}")
        );
    }
    assert!(labels(&format!("{test}=\"in a string§")).is_empty());
}

#[test]
fn only_what_a_step_can_have_is_offered() {
    let steps = "  - {kind: SetVariable, variable: own, value: =Local.§}\n  - {kind: SetVariable, variable: later}";
    let found = labels(steps);
    assert_eq!(
        found[..4],
        [
            "Local.refund",
            "Workflow.Inputs.input",
            "Workflow.Inputs.who",
            "Local.own"
        ]
    );
    assert!(
        found.contains(&"System.LastMessageText".to_owned())
            && !found.contains(&"Local.later".to_owned())
    );
    assert!(accept(steps, "Local.refund").contains("value: =Local.refund}"));
    assert_eq!(
        labels("  - kind: SetVariable\n    variable: new§"),
        ["Local.refund", "Workflow.Outputs.paid"]
    );
}

#[test]
fn keys_kinds_and_names() {
    assert_eq!(labels("  - §"), ["kind"]);
    assert_eq!(accept("  - kind: Que§", "Question"), "  - kind: Question");
    assert_eq!(
        accept("  - kind: If\n    cond§\n    then: []", "condition"),
        "  - kind: If\n    condition: \n    then: []"
    );
    assert_eq!(
        labels("  - kind: InvokeAzureAgent\n    output:\n      §"),
        ["autoSend", "property", "responseObject", "messages"]
    );
    assert_eq!(
        labels("  - kind: Question\n    choices:\n      - value: a\n        §"),
        ["value", "label"]
    );
    assert_eq!(
        labels("  - kind: InvokeAzureAgent\n    agent:\n      name: §"),
        ["Reader"]
    );
    assert_eq!(labels("  - kind: GotoAction\n    actionId: §"), ["read"]);
    assert!(labels("§").contains(&"maxTurns".to_owned()));
    assert!(labels("  - kind: SendActivity\n    activity: |\n      Dear\n      cust§").is_empty());
}

#[test]
fn a_form_has_the_same_for_text_that_is_not_in_the_file() {
    let found = ask("  - kind: SendActivity§", |ide, _| {
        ide.complete_in_field(
            Some(ActionIx(1)),
            Shape::Message,
            "Pay {Local.refund.am} now",
            20,
        )
    });
    assert_eq!((found.span.start, found.span.end), (18, 20));
    assert_eq!(
        (found.suggestions[0].kind, &*found.suggestions[0].text),
        (SuggestionKind::Field, "amount")
    );
    assert_eq!(
        signature_in_field(Shape::Value, "=Left(Upper(\"(\"), (")
            .unwrap()
            .name,
        "Left"
    );
    let in_file = ask("  - kind: If\n    condition: =Len(§", |ide, at| {
        ide.signature(at)
    });
    assert_eq!(in_file.unwrap().name, "Len");
}
