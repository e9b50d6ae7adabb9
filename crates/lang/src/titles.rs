//! What steps and conditions are called, in words made from their content.

use std::cell::Cell;

use baton_fx::{Value, in_words};

use crate::catalogue::{self, Presence};
use crate::{
    Action, Arguments, Expr, MASK, Op, Path, Program, TableOperation, Test, UNFINISHED, WaitTime,
    is_secret_name, mask_text, namespace,
};

const LINE_CHARACTERS: usize = 120;

impl Program {
    /// Its display name, or else what it does.
    pub fn title(&self, action: &Action) -> String {
        (action.display_name.clone())
            .or_else(|| content(self, action))
            .unwrap_or_else(|| kind_title(action).to_owned())
    }

    /// The step that had this id and this title in an earlier version of the file. A generated id
    /// counts positions, so by itself it may mean another step by now.
    pub fn find_again(&self, id: &str, title: &str) -> Option<&Action> {
        let named = self.actions.iter().find(|action| &*action.id == id);
        let is_titled = |action: &&Action| self.title(action) == title;
        let mut titled = self.actions.iter().filter(is_titled);
        let only = titled.next().filter(|_| titled.next().is_none());
        (named.filter(is_titled).or(only)).or(named.filter(|action| action.id_span.is_some()))
    }
}

pub(crate) fn kind_title(action: &Action) -> &str {
    let current = action
        .kind
        .and_then(|kind| catalogue::kind(kind.canonical()));
    current.map_or(&action.spelling, |kind| kind.title)
}

/// Absent where the kind says it all, or the step is still blank.
pub(crate) fn content(program: &Program, action: &Action) -> Option<String> {
    let led = |lead: &str, rest: String| (!rest.is_empty()).then(|| format!("{lead} {rest}"));
    let line = match &action.op {
        Op::Set(assignments) => {
            let each = assignments.iter().map(|(path, to)| assignment(path, to));
            led("Set", each.collect::<Vec<_>>().join("; "))?
        }
        Op::Clear(space) => format!("Empty {space}"),
        Op::Parse {
            variable, value, ..
        } => format!("Convert {} into {}", words(value), stored(variable)),
        Op::EditTable(edit) => {
            let verb = match edit.operation {
                TableOperation::Add => "Add to",
                TableOperation::Remove => "Remove from",
                TableOperation::Update | TableOperation::AddOrUpdate => "Update",
                TableOperation::Clear => "Empty",
                TableOperation::TakeFirst | TableOperation::TakeLast => "Take from",
            };
            format!("{verb} {}", stored(&edit.table))
        }
        Op::Choose {
            subject: Some(subject),
            ..
        } => led("Choose by", words(subject))?,
        Op::Choose { tests, .. } => match &tests[..] {
            [test] => led("If", test_words(test))?,
            _ => return None,
        },
        Op::Foreach(each) => {
            let manner = each.parallelism.map_or("", |_| ", in parallel");
            let lead = format!("For each {} in", stored(&each.item));
            led(&lead, words(&each.source))? + manner
        }
        Op::Goto(target) => {
            let place = program.targets.get(target);
            let found = place.and_then(|place| program.action_at(*place));
            let found = found.map(|found| &program[found]);
            // Two jumps may name each other.
            match found.filter(|found| found.id == *target && !matches!(found.op, Op::Goto(_))) {
                Some(found) => format!("Go to “{}”", program.title(found)),
                None => format!("Go to {target}"),
            }
        }
        Op::Wait(WaitTime::For(length)) => led("Wait", words(length))?,
        Op::Wait(WaitTime::Until(end)) => led("Wait until", words(end))?,
        Op::Send(message) => prose(message),
        Op::Ask(ask) => prose(&ask.prompt),
        Op::Plain(name, arguments) => plain(name, arguments)?,
        Op::Agent(call) => led("Ask", words(&call.agent))?,
        Op::Tool(tool) => led("Call", words(&tool.name))?,
        Op::Http(call) if let Some(name) = &call.connection => {
            format!("{name}: {}", led(&words(&call.method), words(&call.url))?)
        }
        Op::Http(call) => led(&words(&call.method), words(&call.url))?,
        Op::ReadFile(read) => led("Read", words(&read.file))?,
        Op::WriteFile(write) => led("Write", prose(&write.name))?,
        Op::Search(search) => led("Search", search.knowledge.clone())?,
        Op::Invoke(call) => led("Run", call.workflow.clone())?,
        Op::End { whole_run: true } => "End the whole run".to_owned(),
        Op::Nothing | Op::Parallel { .. } | Op::Break | Op::Continue | Op::End { .. } => {
            return None;
        }
    };
    Some(one_line(&line)).filter(|line| !line.is_empty())
}

/// The variable that it must write, or else its first field.
fn plain(kind: &str, arguments: &Arguments) -> Option<String> {
    let kind = catalogue::kind(kind)?;
    let mut required = (kind.fields.iter()).filter(|field| field.presence == Presence::Required);
    let detail = match required.find_map(|field| arguments.path(field.key)) {
        Some(path) => stored(path),
        None => words(arguments.expr(kind.fields.first()?.key)),
    };
    (!detail.is_empty()).then(|| format!("{}: {detail}", kind.title))
}

fn assignment(path: &Path, value: &Expr) -> String {
    let value = match value {
        _ if path.is_secret() => MASK.to_owned(),
        Expr::Literal(Value::Blank) => "nothing".to_owned(),
        Expr::Literal(Value::Text(_)) | Expr::Template(_) => format!("“{}”", words(value)),
        _ => words(value),
    };
    format!("{} to {value}", stored(path))
}

pub(crate) fn test_words(test: &Test) -> String {
    one_line(&match test {
        Test::Condition(expr) | Test::Matches(expr) => words(expr),
        Test::TextEquals { name, text } => formula_words(&format!("{name} = \"{text}\"")),
    })
}

fn stored(path: &Path) -> String {
    variable(path.segments())
}

/// What a person would call a built-in variable, on a card and on a chip alike.
pub fn familiar_name(path: &[impl AsRef<str>]) -> Option<&'static str> {
    let names: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    let (space, used) = namespace::of(&names)?;
    Some(match (space, names.get(used..)?) {
        (namespace::INPUTS, ["input"]) => "first message",
        (namespace::SYSTEM, ["LastMessageText"] | ["LastMessage"] | ["LastMessage", "Text"]) => {
            "latest message"
        }
        (namespace::SYSTEM, ["LastMessage", "Files"]) => "attached files",
        (namespace::SYSTEM, ["ConversationId"]) => "this chat's id",
        (namespace::SYSTEM, ["User", "Name"]) => "user's name",
        (namespace::SYSTEM, ["User", "Email"]) => "user's email",
        (namespace::SYSTEM, ["User", "Groups"]) => "user's groups",
        (namespace::SYSTEM, ["RunUrl"]) => "link to this run",
        (namespace::SYSTEM, ["Trigger", "Kind"]) => "what started this run",
        (namespace::SYSTEM, ["Trigger", "ScheduledAt"]) => "scheduled time",
        (namespace::SYSTEM, ["Trigger", "Body"]) => "delivery",
        (namespace::AGENT, ["text"]) => "last agent's reply",
        _ => return None,
    })
}

/// A path without the namespace that nearly every path has.
pub(crate) fn variable(path: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    let skipped = match (namespace::of(&names), &names[..]) {
        _ if let Some(name) = familiar_name(path) => return name.to_owned(),
        (_, [name]) if *name == UNFINISHED.trim_matches('\'') => return "…".to_owned(),
        (_, [namespace::INPUTS | namespace::OUTPUTS, _, ..]) => 1,
        (Some((namespace::LOCAL | namespace::INPUTS | namespace::OUTPUTS, used)), _) => used,
        _ => 0,
    };
    names[skipped.min(names.len().saturating_sub(1))..].join(" ")
}

/// Masking goes by the `=` and `:` of the text as written, which words would lose.
fn formula_words(source: &str) -> String {
    let masked = mask_text(source);
    if masked != source {
        return masked;
    }
    let reads_a_secret = Cell::new(false);
    let words = in_words(source, &|path| {
        if path.iter().any(|name| is_secret_name(name.as_ref())) {
            reads_a_secret.set(true);
        }
        variable(path)
    });
    // What a secret is compared with is one too.
    match words.split_once(['“', '"']) {
        Some((before, _)) if reads_a_secret.get() => format!("{before}{MASK}"),
        _ => words,
    }
}

fn words(expr: &Expr) -> String {
    match expr {
        Expr::Literal(Value::Record(_)) | Expr::Record(_) => "a record".to_owned(),
        Expr::Literal(Value::Table(_)) | Expr::List(_) => "a list".to_owned(),
        Expr::Literal(Value::Boolean(truth)) => truth.to_string(),
        Expr::Literal(value) => value.render(),
        Expr::Formula(formula) => formula_words(formula.source()),
        Expr::Placeholder(name) => format!("‹{name}›"),
        Expr::Template(pieces) => pieces.iter().map(piece).collect(),
    }
}

fn piece(expr: &Expr) -> String {
    match expr {
        // Text with data in it reads the same as a template and as a formula.
        Expr::Formula(formula) if formula.source().starts_with("Concat(\"") => {
            words(expr).trim_matches(['“', '”']).to_owned()
        }
        Expr::Formula(_) => format!("‹{}›", words(expr)),
        other => words(other),
    }
}

/// The start of a message, without the marks of Markdown.
fn prose(message: &Expr) -> String {
    let text = piece(message);
    let lines = text.lines().take(LINE_CHARACTERS).map(|line| {
        let line = line.trim_start();
        let bare = line.trim_start_matches(['#', '>', '-', '*']);
        let line = if bare.starts_with(' ') { bare } else { line };
        line.replace("**", "").replace('`', "")
    });
    lines.collect::<Vec<_>>().join(" ")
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
