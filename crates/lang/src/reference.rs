//! The reference page of actions, written from the catalogue.

use crate::catalogue::{self, Field, Kind, KindStatus, Presence, Shape};
use crate::problems::quoted;

const INTRODUCTION: &str = "\
# Actions

<!-- Written from crates/lang/src/catalogue. To refresh: UPDATE_DOCS=1 cargo test -p baton-lang -->

[Workflows](workflows.md) explains the types of field. Required fields are in **bold**, and a dot
leads into a nested map. † marks what only Baton runs.
";

pub fn action_reference() -> String {
    let mut page = format!(
        "{INTRODUCTION}\n## Every action\n\n{}",
        table(catalogue::COMMON)
    );
    page.extend(
        catalogue::kinds()
            .filter(|kind| kind.is_offered())
            .map(section),
    );
    page.push_str("\n## Older kinds\n\n| Kind | Is read as | Fields |\n|---|---|---|\n");
    for kind in catalogue::kinds().filter(|kind| !kind.is_offered()) {
        let now = if kind.canonical() == kind.name {
            "A step that does nothing".to_owned()
        } else {
            format!("`{}`", kind.canonical())
        };
        page.push_str(&format!(
            "| `{}` | {now} | {} |\n",
            kind.name,
            quoted(kind.fields.iter().map(|field| field.key))
        ));
    }
    page
}

fn section(kind: &Kind) -> String {
    let mut text = format!(
        "\n## {}{}\n\n{}",
        kind.name,
        if kind.status == KindStatus::Extension {
            " †"
        } else {
            ""
        },
        kind.help
    );
    if !kind.aliases.is_empty() {
        text.push_str(&format!(
            " Also spelt {}.",
            quoted(kind.aliases.iter().copied())
        ));
    }
    text.extend(
        kind.class
            .map(|class| format!(" Needs `{}=true`.", class.flag())),
    );
    let example: String = kind
        .example
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect();
    text.push_str(&format!(
        "\n\n```yaml\n- kind: {}\n{example}```\n",
        kind.name
    ));
    if !kind.fields.is_empty() {
        text.push_str(&format!("\n{}", table(kind.fields)));
    }
    text
}

fn table(fields: &[Field]) -> String {
    let row = |field: &Field| {
        let bold = if field.presence == Presence::Required {
            "**"
        } else {
            ""
        };
        let mark = if field.extension { " †" } else { "" };
        let others = field
            .spellings()
            .nth(1)
            .map(|_| format!(" Also {}.", quoted(field.spellings().skip(1))));
        format!(
            "| {bold}`{}`{bold}{mark} | {} | {}{} |\n",
            field.key,
            type_name(field.shape),
            field.help,
            others.unwrap_or_default()
        )
    };
    let rows: String = fields
        .iter()
        .filter(|field| field.is_offered())
        .map(row)
        .collect();
    format!("| Field | Type | Meaning |\n|---|---|---|\n{rows}")
}

fn type_name(shape: Shape) -> String {
    match shape {
        Shape::Word(words) => return quoted(words.iter().copied()),
        Shape::Flag(default) => return format!("flag, {default} by default"),
        Shape::Value | Shape::Line | Shape::AgentName => "value",
        Shape::ValueMap => "map of values",
        Shape::Template | Shape::Message => "template",
        Shape::Condition => "condition",
        Shape::Path => "variable",
        Shape::Text | Shape::ActionId | Shape::WorkflowName => "text",
        Shape::Number => "number",
        Shape::Actions => "steps",
        Shape::Rows(_) => "list",
        Shape::Other => "",
    }
    .to_owned()
}
