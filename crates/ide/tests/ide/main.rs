//! `§` marks the caret.

mod completion;
mod conditions;
mod empty_data;
mod forms;
mod navigation;
mod wording;

use baton_edit::EditableDocument;
use baton_fx::{Dialect, Formula, Host, Name, Value};
use baton_ide::Ide;
use baton_lang::CheckContext;

const READER: &str = "
name: Reader
instructions: Read the request.
outputSchema:
  properties:
    amount: {type: number, required: true, description: What the customer wants back.}
    team: {type: string, enum: [billing, tech], required: true}
    lines: {type: array, items: {properties: {sku: string, unit price: number}}}";

const HEAD: &str = "inputs: {who: {description: The customer.}}
outputs: {paid: {}}
actions:
  - kind: InvokeAzureAgent
    id: read
    displayName: Read it
    agent: Reader
    output: {responseObject: Local.refund}
";

fn check_context() -> CheckContext {
    let agent = EditableDocument::read("agents/reader", READER).document;
    CheckContext {
        files: vec![agent.file_facts(&[])].into(),
        ..CheckContext::default()
    }
}

/// Asks about a file of these steps, after one that stores the reader's reply in `Local.refund`.
fn ask<T>(steps: &str, question: impl FnOnce(Ide, usize) -> T) -> T {
    let marked = format!("{HEAD}{steps}");
    let draft = &EditableDocument::read("test", &marked.replace('§', ""));
    let check_context = &check_context();
    question(
        Ide {
            draft,
            check_context,
        },
        marked.find('§').unwrap(),
    )
}

/// The time in [`run`], which is a Wednesday's.
const NOW: &str = "2025-01-15T09:30:00";

/// Works out a field's formula, with `Local.x` set to this.
fn run(written: &str, x: impl Into<Value>) -> Value {
    attempt(written, x).unwrap_or_else(|error| panic!("{written}: {error}"))
}

fn attempt(written: &str, x: impl Into<Value>) -> Result<Value, String> {
    struct Variables(Value);

    impl Host for Variables {
        fn read(&self, _: &[Name]) -> Option<(Value, usize)> {
            Some((self.0.clone(), 2))
        }
        fn now(&self) -> jiff::Timestamp {
            format!("{NOW}Z").parse().unwrap()
        }
        fn random(&self) -> u64 {
            0
        }
    }

    let formula = Formula::compile(written.strip_prefix('=').unwrap(), Dialect::Workflow);
    let formula = formula.unwrap_or_else(|problems| panic!("{written}: {problems:?}"));
    let value = formula.evaluate(&Variables(x.into()));
    value.map_err(|error| error.to_string())
}

/// Text full of what means something to YAML, a template or a formula.
fn awkward_text(random: &mut fastrand::Rng) -> String {
    const PIECES: &str = r#"a|B| |"|""|'|{|}|{{|=|(|)|,| And |//|/*|#|: |\|é|😀|$"|Local.y|5"#;
    let pieces: Vec<_> = PIECES.split('|').collect();
    let count = random.usize(1..6);
    (0..count)
        .map(|_| *random.choice(&pieces).unwrap())
        .collect()
}

/// Every start of a file is a file that somebody has half typed.
#[test]
fn no_place_in_a_half_typed_file_is_a_fault() {
    let whole = "\u{feff}actions:\r\n- {kind: Foreach, source: \"=[{é: \\\"😀\\\"}]\", actions: []}\r\n\
        - kind: If\r\n  condition: |\r\n    =$\"{Local.item.'é'}\" <> \"\"\r\n  then:\r\n  \
        - kind: SendActivity\r\n    activity: 'it''s {First([1]).Value}'\r\n";
    let check_context = &check_context();
    let mut answers = 0;
    for (end, _) in whole.char_indices() {
        for text in [&whole[..end], whole] {
            let ide = Ide {
                draft: &EditableDocument::read("test", text),
                check_context,
            };
            let span = ide.complete(end).span;
            assert!(text.get(span.start..span.end).is_some(), "{text}");
            answers += usize::from(ide.hover(end).is_some()) + ide.definitions(end).len();
            let _ = (
                ide.signature(end),
                ide.references(end),
                ide.rename(end, "other"),
                ide.diagnostics(),
            );
        }
    }
    assert!(answers > 20);
}
