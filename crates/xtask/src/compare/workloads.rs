//! The workflows that both runtimes run, and what each must say.

use anyhow::{Context, Result};

use super::model::REPLY;

pub struct Workload {
    pub name: &'static str,
    pub title: &'static str,
    /// The items that both runtimes get, and the larger number in which Baton's cost shows.
    /// With none, the whole process is the figure.
    pub sizes: Option<(u32, u32)>,
    /// The file of the agent that it calls.
    pub agent: Option<&'static str>,
    pub script: fn(items: u32) -> Script,
}

pub struct Script {
    pub yaml: String,
    pub says: String,
}

static ALL: [Workload; 5] = [
    Workload {
        name: "start",
        title: "Start, and say hello",
        sizes: None,
        agent: None,
        script: hello,
    },
    Workload {
        name: "count",
        title: "Count, a pass of three steps",
        sizes: Some((200, 20_000)),
        agent: None,
        script: count,
    },
    Workload {
        name: "formulas",
        title: "The same, with two formulas",
        sizes: Some((200, 10_000)),
        agent: None,
        script: formulas,
    },
    Workload {
        name: "table",
        title: "The same, adding a row to a table",
        // Each row costs Python more than the last, so 200 would take minutes.
        sizes: Some((100, 5_000)),
        agent: None,
        script: table,
    },
    Workload {
        name: "model",
        title: "The same, calling a mock model",
        sizes: Some((20, 300)),
        agent: Some("{kind: Prompt, name: Clerk, instructions: Acknowledge each order.}"),
        script: model,
    },
];

/// All of them, if there are no names.
pub fn named(names: &[String]) -> Result<Vec<&'static Workload>> {
    if names.is_empty() {
        return Ok(ALL.iter().collect());
    }
    let known = ALL.each_ref().map(|workload| workload.name).join(", ");
    let find = |name: &String| {
        (ALL.iter().find(|workload| workload.name == name))
            .with_context(|| format!("there is no workload `{name}` (known: {known})"))
    };
    names.iter().map(find).collect()
}

fn hello(_: u32) -> Script {
    let yaml = r#"
kind: Workflow
name: Hello
actions:
- {kind: SendActivity, id: greet, activity: {text: '="Hello, " & Lower("WORLD")'}}
"#;
    Script {
        yaml: yaml.into(),
        says: "Hello, world".into(),
    }
}

fn count(items: u32) -> Script {
    Script {
        yaml: counting(items, "0", "", "Local.pass"),
        says: items.to_string(),
    }
}

fn formulas(items: u32) -> Script {
    let steps = r#"
- kind: SetVariable
  id: describe
  variable: Local.label
  value: '=If(Mod(Local.pass, 2) = 0, "even ", "odd ") & Right("000000" & Local.pass, 6)'
- kind: SetVariable
  id: add_up
  variable: Local.result
  value: '=Local.result + Sum(Filter([5, 10, 20, 50], Value > 9), Value) + Len(Local.label)'"#;
    // 80 from the table, and a label of 10 characters or, on even passes, of 11.
    Script {
        yaml: counting(items, "0", steps, "Local.result"),
        says: (90 * items + items / 2).to_string(),
    }
}

fn table(items: u32) -> Script {
    let steps = r#"
- kind: EditTableV2
  id: add_row
  table: Local.result
  operation: add
  item: '={number: Local.pass, label: "order " & Local.pass}'"#;
    let first = r#"[{number: 0, label: "none"}]"#;
    let report = r#"CountRows(Local.result) & " rows, to " & Last(Local.result).label"#;
    Script {
        yaml: counting(items, first, steps, report),
        says: format!("{} rows, to order {items}", items + 1),
    }
}

/// Each call has a new conversation, as Python would otherwise send ever longer prompts than Baton.
fn model(items: u32) -> Script {
    let steps = r#"
- {kind: CreateConversation, id: begin, conversationId: Local.conversation}
- kind: InvokeAzureAgent
  id: ask
  agent: {name: Clerk}
  conversationId: =Local.conversation
  input: {messages: '="Order " & Local.pass'}
  output: {autoSend: false}
  resultProperty: Local.result"#;
    Script {
        yaml: counting(items, r#""""#, steps, r#"Local.pass & " " & Local.result"#),
        says: format!("{items} {REPLY}"),
    }
}

/// Sets `Local.result` to the formula `first`, makes `items` passes over `steps`, and says `report`.
fn counting(items: u32, first: &str, steps: &str, report: &str) -> String {
    format!(
        r#"
kind: Workflow
name: Count
actions:
- {{kind: SetVariable, id: prepare, variable: Local.result, value: '={first}'}}
- {{kind: SetVariable, id: reset, variable: Local.pass, value: 0}}
- {{kind: SetVariable, id: count, variable: Local.pass, value: '=Local.pass + 1'}}{steps}
- kind: If
  id: unfinished
  condition: =Local.pass < {items}
  then: [{{kind: GotoAction, id: go_back, actionId: count}}]
- {{kind: SendActivity, id: tell, activity: {{text: '="" & {report}'}}}}
"#
    )
}
