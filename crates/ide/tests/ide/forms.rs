//! What a form offers at a step, and what it writes besides the field that was changed.

use baton_edit::EditableDocument;
use baton_ide::Ide;
use baton_ide::forms::{Origin, is_unfinished};
use baton_lang::{ActionIx, LaneIx, Place, catalogue};

use crate::{READER, ask, check_context};

#[test]
fn data_is_listed_by_the_step_that_made_it() {
    let steps = "  - {kind: Question, id: ask, question: a, variable: Local.due, entity: Date}
  - {kind: SendActivity, id: here, activity: a§}
  - {kind: SetVariable, id: later, variable: Local.not_yet, value: 1}";
    let listed = ask(steps, |ide, _| {
        let line = |found: baton_ide::forms::Available| {
            let origin = match found.origin {
                Origin::Step(step) => ide.draft.program[step.0].id.to_string(),
                other => format!("{other:?}"),
            };
            format!("{origin}: {}, {}", found.datum.label(), found.data.name())
        };
        let available = ide.available(Some(ActionIx(2)));
        available.into_iter().map(line).collect::<Vec<_>>()
    });
    let expected = [
        "ask: due, Date",
        "read: refund › amount, Number",
        "read: refund › team, Choice",
        "read: refund › lines, List",
        "read: refund, Group of fields",
        "Inputs: who, Text",
        "Chat: first message, Text",
        "Chat: latest message, Text",
        "Chat: last agent's reply, Text",
        "Clock: today, Date",
        "Clock: now, Date and time",
        "Settings: this chat's id, Text",
        "Settings: user's email, Text",
        "Settings: user's name, Text",
        "Settings: user's groups, List",
        "Settings: link to this run, Text",
    ];
    assert_eq!(listed, expected);
}

fn with_agent(text: &str, agent: &str) -> String {
    let ide = Ide {
        draft: &EditableDocument::read("test", text),
        check_context: &check_context(),
    };
    ide.choose_agent(ActionIx(0), agent).unwrap()
}

#[test]
fn a_reply_with_fields_is_stored_and_not_shown() {
    let plain = "actions:\n  - kind: InvokeAzureAgent\n    agent:\n      name: CORE\n";
    let reading = with_agent(plain, "agents/reader");
    let output = "    output:\n      responseObject: Local.reader\n      autoSend: false\n";
    assert_eq!(reading, plain.replace("CORE", "Reader") + output);
    assert_eq!(with_agent(&reading, "CORE"), plain);

    let used = reading + "  - {kind: SendActivity, activity: '{Local.reader.amount}'}\n";
    assert_eq!(with_agent(&used, "CORE"), used.replace("Reader", "CORE"));
    let shown = format!("{plain}    output:\n      autoSend: true\n");
    assert!(with_agent(&shown, "Reader").contains("autoSend: true"));
}

#[test]
fn saving_an_agent_changes_its_step_only_if_the_fields_are_new() {
    let adopted = |text: &str, id| {
        let ide = Ide {
            draft: &EditableDocument::read("test", text),
            check_context: &check_context(),
        };
        let agent = EditableDocument::read(id, &READER.replace("Reader", "Other")).document;
        ide.adopt_agent(ActionIx(0), &agent).unwrap()
    };
    let showing = "actions:\n  - kind: InvokeAzureAgent\n    agent: agents/reader\n";
    assert_eq!(adopted(showing, "agents/reader"), showing);
    let by_name = |name| showing.replace("agents/reader", name);
    assert_eq!(
        adopted(&by_name("Reader"), "agents/reader"),
        by_name("Other")
    );
    // The file on disk follows a new name too, and the editor may have heard of that first.
    assert_eq!(
        adopted(&by_name("Other"), "agents/reader"),
        by_name("Other")
    );
    let twice = |name| by_name(name) + &format!("  - {{kind: InvokeAzureAgent, agent: {name}}}\n");
    assert_eq!(adopted(&twice("Reader"), "agents/reader"), twice("Other"));
    let output = "    output:\n      responseObject: Local.other\n      autoSend: false\n";
    assert_eq!(
        adopted(showing, "new"),
        showing.replace("agents/reader", "Other") + output
    );
}

#[test]
fn a_file_is_listed_as_one() {
    let text = "inputs: {invoice: {type: file}}\nactions: [{kind: ReadFile}]";
    let ide = Ide {
        draft: &EditableDocument::read("test", text),
        check_context: &check_context(),
    };
    let listed: Vec<_> = (ide.available(Some(ActionIx(0))).iter())
        .map(|found| format!("{}, {}", found.datum.label(), found.data.name()))
        .collect();
    for line in ["invoice, File", "attached files, List"] {
        assert!(listed.contains(&line.to_owned()), "{listed:?}");
    }
}

#[test]
fn a_new_step_has_no_mistakes_and_does_not_run_half_made() {
    let mut check_context = check_context();
    check_context.policy.enabled = baton_lang::CallClass::ALL.into();
    let start = Place {
        lane: LaneIx(0),
        index: 0,
    };
    let blank = EditableDocument::read("test", "actions: []\n");
    let added = |kind| blank.add_step(catalogue::kind(kind).unwrap(), start);
    let kinds = "SendActivity Question If ConditionGroup Foreach InvokeMcpTool InvokeWorkflow HttpRequestAction SearchKnowledge ReadFile WriteFile";
    for edit in kinds
        .split(' ')
        .map(added)
        .chain([blank.add_approval(start)])
    {
        let text = edit.unwrap().text;
        let ide = Ide {
            draft: &EditableDocument::read("test", &text),
            check_context: &check_context,
        };
        let problems = ide.diagnostics_for_forms();
        assert!(
            !problems.is_empty() && problems.iter().all(is_unfinished),
            "{text}{problems:?}"
        );
    }
}

#[test]
fn a_row_with_data_in_it_stays_a_row() {
    let wording = baton_ide::forms::Wording::Value("Concat");
    for (shown, written) in [
        (
            r#"{Order: "009", Amount: {Local.total}}"#,
            r#"={Order: "009", Amount: Local.total}"#,
        ),
        (
            r#"{Note: "for {Local.who}"} "#,
            r#"={Note: "for " & Local.who & ""}"#,
        ),
        (
            r#"{"json": {Local.total}}"#,
            r#"=Concat("{""json"": ", Local.total, "}")"#,
        ),
    ] {
        assert_eq!(wording.written(shown), written);
        assert_eq!(
            wording.written(&wording.keeping(written).shown(written)),
            written
        );
    }
}
