//! What a key costs in an editor: `cargo bench -p baton-ide`. See docs/figures.md.

use std::hint::black_box;
use std::time::{Duration, Instant};

use baton_edit::EditableDocument;
use baton_ide::Ide;
use baton_lang::CheckContext;

const ROUNDS: usize = 101;

const AGENT: &str = "instructions: Read the order.
outputSchema:
  properties:
    total: {type: number, required: true}
    team: {type: string, enum: [billing, tech]}
    lines: {type: array, items: {properties: {sku: string, count: integer}}}";

/// Five steps: an agent, a loop over its reply, a choice, and a row or a message.
fn group(n: usize) -> String {
    format!(
        r#"  - kind: InvokeAzureAgent
    id: read_{n}
    agent: {{name: reader}}
    output: {{responseObject: Local.order{n}}}
  - kind: Foreach
    id: each_{n}
    source: =Filter(Local.order{n}.lines, count > 0)
    actions:
      - kind: If
        id: if_{n}
        condition: =Local.order{n}.team = "tech" And Local.item.count > 1
        then:
          - kind: EditTableV2
            id: add_{n}
            table: Local.rows
            item: '={{sku: Local.item.sku, share: Local.item.count / Local.order{n}.total}}'
        else:
          - kind: SendActivity
            id: say_{n}
            activity: Only {{Local.item.count}} of {{Local.item.sku}}, in {{Local.order{n}.total}}
"#
    )
}

fn median<T>(mut work: impl FnMut() -> T) -> Duration {
    let mut time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    let mut times: Vec<Duration> = (0..ROUNDS).map(&mut time).collect();
    times.sort();
    times[ROUNDS / 2]
}

fn main() {
    let agent = EditableDocument::read("reader", AGENT).document;
    let check_context = &CheckContext {
        files: vec![agent.file_facts(&[])].into(),
        ..CheckContext::default()
    };
    for steps in [200, 2000] {
        let text = format!("actions:\n{}", String::from_iter((0..steps / 5).map(group)));
        let draft = &EditableDocument::read("large", &text);
        let ide = Ide {
            draft,
            check_context,
        };
        let caret = text.rfind("total").unwrap();
        assert_eq!(ide.diagnostics(), []);
        assert_eq!(ide.complete(caret).suggestions.len(), 3);
        let key = || {
            EditableDocument::read("large", &text)
                .document
                .check(check_context)
        };
        println!("{steps} steps, the median of {ROUNDS}");
        println!("  read and check  {:.2?}", median(key));
        println!("  check alone     {:.2?}", median(|| ide.diagnostics()));
        println!("  complete        {:.2?}", median(|| ide.complete(caret)));
        println!("  hover           {:.2?}", median(|| ide.hover(caret)));
    }
}
