use baton_api::{EntryKind, Span};
use baton_ide::{Definition, LineIndex, Position, apply_fix, quick_fixes};

use crate::ask;

fn hover(steps: &str) -> String {
    ask(steps, |ide, at| ide.hover(at)).map_or(String::new(), |hover| hover.to_string())
}

/// The line of each, counted from 1.
fn definitions(steps: &str) -> Vec<usize> {
    ask(steps, |ide, at| {
        let line = |found| match found {
            Definition::Here(span) => {
                LineIndex::new(ide.draft.text()).position(span.start).line + 1
            }
            Definition::File(..) => 0,
        };
        ide.definitions(at).into_iter().map(line).collect()
    })
}

#[test]
fn hover_says_what_a_value_is_and_which_step_writes_it() {
    let send = |text| {
        hover(&format!(
            "  - {{kind: SendActivity, activity: \"é\\n{{1 + Len(1)}} {text}\"}}"
        ))
    };
    assert_eq!(
        send("{Local.refund.amo§unt}"),
        "Local.refund.amount: a number\nWhat the customer wants back.\nWritten by the step “Read it” (read)."
    );
    assert_eq!(
        send("{ref§und.amount}"),
        "Local.refund: a record\n  amount: a number\n  team: \"billing\" or \"tech\"\n  lines: a table\nWritten by the step “Read it” (read)."
    );
    assert_eq!(
        send("{inputs.wh§o}"),
        "Workflow.Inputs.who: text\nThe customer.\nIt may be blank.\nAn input of the workflow."
    );
    assert!(send("{Concat(refund.lines, s§ku)}").starts_with("sku: text"));
    assert!(send("{Up§per(1)}").starts_with("Upper(text)\n"));
    assert_eq!(send("pla§in"), "");
    assert!(
        hover("  - {kind: Foreach, source: [1], itemName: n§, actions: []}")
            .starts_with("Local.n: a number")
    );
    assert!(hover("  - kind: EndWork§flow").starts_with("EndWorkflow: End the workflow"));
}

#[test]
fn a_definition_is_each_write_that_can_reach_the_read() {
    let steps = "  - {kind: SetVariable, variable: n, value: 0}
  - {kind: SetVariable, variable: n, value: 1}
  - {kind: If, condition: true, then: [{kind: SetVariable, variable: n, value: 2}]}
  - {kind: SendActivity, activity: =Local.§n}
  - {kind: SetVariable, variable: n, value: 3}";
    assert_eq!(definitions(steps), [10, 11]);
    assert_eq!(
        definitions("  - {kind: SendActivity, activity: =Local.refund.te§am}"),
        [8]
    );
    assert_eq!(
        definitions("  - {kind: SendActivity, activity: =inputs.w§ho}"),
        [1]
    );
    assert_eq!(definitions("  - {kind: GotoAction, actionId: re§ad}"), [5]);
    assert_eq!(
        ask(
            "  - {kind: InvokeAzureAgent, agent: Rea§der}",
            |ide, at| ide.definitions(at)
        ),
        [Definition::File("agents/reader".into(), EntryKind::Prompt)]
    );
}

#[test]
fn references_and_rename_find_the_same_names() {
    let steps =
        "  - {kind: SendActivity, activity: \"refund {Topic.ref§und.team} {refund.amount}\"}";
    ask(steps, |ide, at| {
        let text = ide.draft.text();
        let found: Vec<_> = (ide.references(at).iter())
            .map(|found| {
                (
                    &text[found.name_span.start..found.name_span.end],
                    found.defines,
                )
            })
            .collect();
        assert_eq!(
            found,
            [("refund", true), ("refund", false), ("refund", false)]
        );
        let renamed = ide.rename(at, "claim").unwrap();
        assert!(
            renamed.contains("Local.claim}")
                && renamed.contains("\"refund {Topic.claim.team} {claim.amount}\"")
        );
        assert!(ide.rename(at, "two words").is_err() && ide.rename(0, "fine").is_err());
    });
}

#[test]
fn a_quick_fix_is_offered_at_its_problem() {
    ask(
        "  - {kind: If, condition: =Local.refund.am§out > 1}",
        |ide, at| {
            let problems = ide.diagnostics();
            let found: Vec<_> = quick_fixes(&problems, Span { start: at, end: at }).collect();
            assert_eq!(found[0].title, "Change to amount");
            assert!(
                apply_fix(ide.draft.text(), found[0].fix)
                    .unwrap()
                    .ends_with("refund.amount > 1}")
            );
            assert_eq!(quick_fixes(&problems, Span::default()).count(), 0);
        },
    );
}

#[test]
fn columns_are_counted_in_utf_16() {
    let text = "a\r\n😀é!\rb\n";
    let lines = LineIndex::new(text);
    for (line, column, offset) in [
        (0, 1, 1),
        (1, 0, 3),
        (1, 2, 7),
        (1, 3, 9),
        (2, 0, 11),
        (3, 0, 13),
    ] {
        assert_eq!(lines.position(offset), Position { line, column });
        assert_eq!(lines.offset(Position { line, column }), offset);
    }
    for (line, column, offset) in [(0, 99, 1), (1, 1, 3), (usize::MAX, 0, 13)] {
        assert_eq!(lines.offset(Position { line, column }), offset);
    }
}
