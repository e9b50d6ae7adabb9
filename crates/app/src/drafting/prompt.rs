//! What the model is told. The instructions are the same for every request, so a provider can
//! cache them, and short enough for a small model's window.

use std::fmt::Write;

use baton_api::Diagnostic;
use baton_lang::Policy;
use baton_lang::catalogue::{self, Field, Kind, Presence, Shape};
use baton_runtime::{Entry, Library};

const EXAMPLE: &str = include_str!("example.yaml");
const MOST_FILES: usize = 30;
const MOST_PROBLEMS: usize = 8;

const RULES: &str = "\
You write workflows in YAML. Reply with the whole file in one ```yaml block, and nothing else.
Change only what is asked, and keep every other step and id as it is. Give each new step an id.
A value that starts with = is a Power Fx formula. In a message, {formula} is filled in.
Variables are Local.name. The user's message is System.LastMessageText. Results go in Workflow.Outputs.name.
`inputs` declares inputs by name, with a `type`. Read them as Workflow.Inputs.name.
Use an agent that exists, or write one under `agents`. CORE is a general one.
An approval is a Question with choices and allowFreeText: false. Anything but approval must go the safe way.
These are the kinds of step, with their fields (* is required, and a dot leads into a map):
";

pub(super) fn instructions(policy: &Policy) -> String {
    let is_on = |kind: &Kind| (kind.class).is_none_or(|class| policy.enabled.contains(&class));
    let mut text = RULES.to_owned();
    for kind in catalogue::kinds().filter(|kind| kind.is_offered() && is_on(kind)) {
        let _ = writeln!(text, "{}({}) {}", kind.name, fields(kind.fields), kind.help);
    }
    format!("{text}An example:\n```yaml\n{EXAMPLE}```")
}

fn fields(all: &[Field]) -> String {
    let named = |field: &Field| {
        let mark = match field.presence {
            Presence::Required => "*",
            Presence::Usual => "",
            _ => return None,
        };
        let inside = match field.shape {
            Shape::Rows(row) => format!(": [{}]", fields(row)),
            Shape::Word(words) => format!(": {}", words.join("|")),
            _ => String::new(),
        };
        Some(format!("{}{mark}{inside}", field.key))
    };
    all.iter().filter_map(named).collect::<Vec<_>>().join(", ")
}

pub(super) fn request(library: &Library, old: &Entry, description: &str) -> String {
    let mut text = String::new();
    let is_usable = |entry: &&Entry| entry.is_runnable() && entry.document.id != old.document.id;
    let mut files: Vec<_> = library.entries().iter().filter(is_usable).collect();
    // If there are too many, those that are spoken of come first.
    if files.len() > MOST_FILES {
        let spoken = format!("{description} {}", old.document.source).to_lowercase();
        files.sort_by_key(|entry| !spoken.contains(&entry.document.name.to_lowercase()));
    }
    for entry in files.into_iter().take(MOST_FILES) {
        let _ = writeln!(text, "{}", file(entry));
    }
    let policy = &library.check_context().policy;
    if let Some(bases) = policy.knowledge.as_ref().filter(|bases| !bases.is_empty()) {
        let _ = writeln!(text, "Knowledge bases: {:.1000}", bases.join(", "));
    }
    if policy.enabled.contains(&baton_lang::CallClass::Function) {
        let _ = writeln!(text, "Functions: {}", policy.functions.join(", "));
    }
    if policy.enabled.contains(&baton_lang::CallClass::Mcp) {
        for server in &policy.mcp_servers {
            let tools = server.tools.join(", ");
            let _ = writeln!(text, "MCP server {}: {tools:.1000}", server.label);
        }
    }
    let source = old.document.source.trim_end();
    format!("{text}The workflow now:\n```yaml\n{source}\n```\nWhat is wanted: {description}")
}

fn file(entry: &Entry) -> String {
    let (name, about) = (&entry.document.name, &entry.document.description);
    let Some(agent) = entry.document.agent() else {
        return format!("Workflow \"{name}\": {about:.100}");
    };
    let fields = agent.signature.gives.as_record().into_iter();
    let fields = fields.flat_map(|record| &record.fields);
    let fields = fields.map(|(name, field)| format!(" Gives {name}: {}.", field.shape));
    format!(
        "Agent \"{name}\": {about:.100}{:.400}",
        String::from_iter(fields)
    )
}

pub(super) fn complaint(problems: &[&Diagnostic]) -> String {
    let mut text =
        "The checker found problems. Mend them, and reply with the whole file.".to_owned();
    for problem in problems.iter().take(MOST_PROBLEMS) {
        let explanation = problem.explanation().replace('\n', "; ");
        let _ = write!(text, "\nLine {}: {explanation:.400}", problem.line);
    }
    text
}

/// The first fenced block, or else all of the reply. A fence inside the YAML would be indented.
pub(super) fn yaml_in(reply: &str) -> String {
    let is_fence = |line: &&str| line.starts_with("```");
    let first = reply.lines().position(|line| is_fence(&line));
    let lines = reply.lines().skip(first.map_or(0, |fence| fence + 1));
    let lines = lines.take_while(|line| !is_fence(line));
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use baton_runtime::{Env, SourceFile};

    use super::*;

    #[test]
    fn the_example_has_no_problem() {
        let files = vec![SourceFile::new("example", EXAMPLE)];
        let library = Library::new(files, Policy::default(), Env::new());
        assert_eq!(library.entries()[0].diagnostics, []);
    }

    #[test]
    fn a_kind_that_is_switched_off_is_not_offered() {
        let mut policy = Policy::default();
        assert!(instructions(&policy).contains("\nSendActivity(activity*) "));
        assert!(!instructions(&policy).contains("HttpRequestAction"));
        policy.enabled.push(baton_lang::CallClass::Http);
        assert!(instructions(&policy).contains("HttpRequestAction"));
    }

    #[test]
    fn words_around_the_yaml_are_left_out() {
        let yaml = "a: |\n  ```\n  x\n  ```\n";
        assert_eq!(yaml_in(&format!("Here:\n```yaml\n{yaml}```\nEnjoy.")), yaml);
        assert_eq!(yaml_in(yaml), yaml);
    }
}
