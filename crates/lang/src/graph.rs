//! A program as a tree to draw, with a line on what each step does.

use baton_api::{Category, Graph, Lane, Node};
use baton_fx::Value;

use crate::catalogue::{self, Presence};
use crate::{
    Action, Arguments, Expr, LaneIx, MASK, Op, Path, Program, TableOperation, Test, mask_text,
};

const LINE_CHARACTERS: usize = 120;

pub(crate) fn of(program: &Program) -> Graph {
    Graph {
        nodes: if program.lanes.is_empty() {
            Vec::new()
        } else {
            nodes(program, Program::TOP)
        },
    }
}

fn nodes(program: &Program, lane: LaneIx) -> Vec<Node> {
    program[lane]
        .actions
        .iter()
        .map(|action| node(program, &program[*action]))
        .collect()
}

fn node(program: &Program, action: &Action) -> Node {
    let lane = |lane: &LaneIx| Lane {
        id: program[*lane].id.as_ref().map(|(id, _)| id.to_string()),
        role: program[*lane].role,
        label: program[*lane].label.clone(),
        nodes: nodes(program, *lane),
    };
    Node {
        id: action.id.to_string(),
        kind: action
            .kind
            .map_or(&*action.spelling, |kind| kind.canonical())
            .to_owned(),
        category: action.kind.map_or(Category::Control, |kind| kind.category),
        label: action
            .display_name
            .clone()
            .unwrap_or_else(|| action.id.to_string()),
        summary: one_line(&summary(&action.op)),
        disabled: action.disabled,
        jump: if let Op::Goto(target) = &action.op {
            Some(target.to_string())
        } else {
            None
        },
        lanes: action.lanes.iter().map(lane).collect(),
    }
}

fn summary(op: &Op) -> String {
    match op {
        Op::Set(assignments) => assignments
            .iter()
            .map(|(path, value)| assignment(path, value))
            .collect::<Vec<_>>()
            .join("; "),
        Op::Clear(namespace) => format!("Empty {namespace}"),
        Op::Parse {
            variable, value, ..
        } => assignment(variable, value),
        Op::EditTable(edit) => {
            let verb = match edit.operation {
                TableOperation::Add => "Add to",
                TableOperation::Remove => "Remove from",
                TableOperation::Update | TableOperation::AddOrUpdate => "Update",
                TableOperation::Clear => "Empty",
                TableOperation::TakeFirst | TableOperation::TakeLast => "Take from",
            };
            format!("{verb} {}", edit.table)
        }
        Op::Choose {
            subject: Some(subject),
            ..
        } => describe(subject),
        Op::Choose { tests, .. } => match &tests[..] {
            [test] => describe_test(test),
            _ => format!("{} conditions", tests.len()),
        },
        Op::Foreach(each) => {
            let index = each
                .index
                .as_ref()
                .map_or(String::new(), |index| format!(", {index}"));
            let manner = if each.parallelism.is_some() {
                ", in parallel"
            } else {
                ""
            };
            format!("{}{index} in {}{manner}", each.item, describe(&each.source))
        }
        Op::Goto(target) => format!("Go to {target}"),
        Op::Send(message) => describe(message),
        Op::Plain(name, arguments) => plain_summary(name, arguments).unwrap_or_default(),
        Op::Agent(call) => describe(&call.agent),
        Op::Ask(ask) => describe(&ask.prompt),
        Op::Tool(tool) => describe(&tool.name),
        Op::Http(call) => format!("{} {}", describe(&call.method), describe(&call.url)),
        Op::Invoke(call) => call.workflow.clone(),
        Op::Nothing | Op::Parallel { .. } | Op::Break | Op::Continue | Op::End => String::new(),
    }
}

/// The variable that it must write, or else its first field.
fn plain_summary(kind: &str, arguments: &Arguments) -> Option<String> {
    let fields = catalogue::kind(kind)?.fields;
    let mut required = fields
        .iter()
        .filter(|field| field.presence == Presence::Required);
    let stored = required.find_map(|field| arguments.path(field.key));
    let first = || Some(describe(arguments.expr(fields.first()?.key)));
    stored.map(|path| format!("→ {path}")).or_else(first)
}

fn assignment(path: &Path, value: &Expr) -> String {
    match value {
        _ if path.is_secret() => format!("{path} = {MASK}"),
        Expr::Literal(Value::Blank) => format!("{path} = Blank()"),
        _ => format!("{path} = {}", describe(value)),
    }
}

pub(crate) fn describe_test(test: &Test) -> String {
    one_line(&match test {
        Test::Condition(expr) | Test::Matches(expr) => describe(expr),
        Test::TextEquals { name, text } => format!("{name} = \"{text}\""),
    })
}

fn describe(expr: &Expr) -> String {
    match expr {
        Expr::Literal(Value::Record(_)) | Expr::Record(_) => "{…}".to_owned(),
        Expr::Literal(Value::Table(_)) | Expr::List(_) => "[…]".to_owned(),
        Expr::Literal(Value::Boolean(truth)) => truth.to_string(),
        Expr::Literal(value) => value.render(),
        Expr::Formula(formula) => formula.source().to_owned(),
        Expr::Placeholder(name) => format!("${{{name}}}"),
        Expr::Template(pieces) => {
            let piece = |piece: &Expr| match piece {
                Expr::Formula(formula) => format!("{{{}}}", formula.source()),
                other => describe(other),
            };
            pieces.iter().map(piece).collect()
        }
    }
}

pub(crate) fn one_line(text: &str) -> String {
    let masked = mask_text(text);
    let mut line = masked
        .split_whitespace()
        .take(LINE_CHARACTERS)
        .collect::<Vec<_>>()
        .join(" ");
    if let Some((cut, _)) = line.char_indices().nth(LINE_CHARACTERS) {
        line.replace_range(cut.., "…");
    }
    line
}
