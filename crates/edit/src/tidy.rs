//! What a save writes besides the author's edits: missing ids, `Local.` before bare names,
//! `allowFreeText`, and the current spelling of old kinds and keys.

use baton_lang::Action;
use baton_lang::catalogue::{self, Field, KindStatus, Shape};

use crate::fields::qualified;
use crate::{Content, EditableDocument, Refusal, Tree, child};

impl EditableDocument {
    pub fn tidied(&self) -> Result<String, Refusal> {
        let in_trigger = self.node(&child(&[], "actions")).is_none();
        self.change(|tree| {
            // Inner steps first: respelling a container changes their addresses.
            for (step, action) in self
                .program
                .each_action()
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
            {
                if let Some(step) = self.address(step).and_then(|address| tree.at(address)) {
                    tidy_step(step, action, in_trigger);
                }
            }
            Some(())
        })
    }
}

fn tidy_step(step: &mut Tree, action: &Action, in_trigger: bool) -> Option<()> {
    let mut kind = action.kind?;
    if action.id_span.is_none() {
        step.set("id", Tree::text(&action.id));
    }
    if let KindStatus::Retired(now) = kind.status {
        let mut migrated = step.clone();
        if migrate(&mut migrated, kind.name).is_some() {
            *step = migrated;
            step.set("kind", Tree::text(now));
            kind = catalogue::kind(now)?;
        }
    }
    match kind.name {
        "Question" if step.get("allowFreeText").is_none() => {
            step.set("allowFreeText", Tree::flag(true))
        }
        "SetMultipleVariables" => assignments(step),
        "EditTableV2" => row(step),
        _ => None,
    };
    if !matches!(kind.status, KindStatus::Minimal(_)) {
        // .NET reads only `value` there.
        tidy_fields(
            step,
            kind.fields,
            in_trigger && kind.name == "SetTextVariable",
        );
    }
    Some(())
}

fn tidy_fields(map: &mut Tree, fields: &[Field], keeps_old: bool) {
    for field in fields {
        if !keeps_old
            && field
                .also
                .iter()
                .all(|spelling| map.get(spelling).is_none())
        {
            map.respell(field.old, field.key);
        }
        for spelling in field.spellings() {
            match (
                field.shape,
                map.get(spelling).map(|value| &mut value.content),
            ) {
                (Shape::Path, Some(Content::Text(path))) => *path = qualified(path),
                (Shape::Rows(inner), Some(Content::List(rows))) => {
                    let maps = rows
                        .iter_mut()
                        .filter(|row| matches!(row.content, Content::Map(_)));
                    maps.for_each(|row| tidy_fields(row, inner, false));
                }
                _ => {}
            }
        }
    }
}

fn assignments(step: &mut Tree) -> Option<()> {
    step.respell(&["variables"], "assignments");
    let list = step.get("assignments")?;
    if let Content::Map(entries) = &list.content {
        let assignment = |(path, value): &(String, Tree)| {
            Tree::map([
                ("variable", Tree::text(path)),
                ("value", value.content.clone().into()),
            ])
        };
        list.content = Tree::list(entries.iter().map(assignment)).content;
    }
    Some(())
}

fn row(step: &mut Tree) -> Option<()> {
    if step.get("item").is_some() || step.get("value").is_some() {
        return None;
    }
    let value: Tree = step.get("row.value")?.content.clone().into();
    let key = step
        .get("row.key")
        .and_then(|key| key.scalar().map(str::to_owned))
        .filter(|key| !key.is_empty());
    step.take(&child(&[], "row"));
    match key {
        Some(key) => {
            step.set("item", Tree::map([(key.as_str(), value)]));
            step.set("key", Tree::text(&key))
        }
        None => step.set("item", value),
    }
}

fn default_answer(step: &mut Tree, path: &str) -> Option<()> {
    let is_named = ["variable", "output.property", "property"]
        .iter()
        .any(|key| step.get(key).is_some());
    step.respell(&["property"], "variable");
    if is_named {
        Some(())
    } else {
        step.set("variable", Tree::text(path))
    }
}

/// Gives a retired kind the fields of its successor, unless that would change what it does.
fn migrate(step: &mut Tree, kind: &str) -> Option<()> {
    let take = |step: &mut Tree, key| step.take(&child(&[], key));
    match kind {
        "Goto" => Some(()),
        "Switch" if step.get("conditions").is_some() => Some(()),
        "Switch" => {
            let subject = operand(&take(step, "value")?)?;
            step.respell(&["cases"], "conditions")?;
            step.get("conditions")?
                .items()?
                .iter_mut()
                .try_for_each(|case| {
                    // A match across types is merely false, where `=` would be an error.
                    let wanted = case.get("match")?;
                    let condition = match wanted.content {
                        Content::Text(ref text) if !text.starts_with('=') => {
                            format!("=Text({subject}) = {}", operand(wanted)?)
                        }
                        _ => format!("=Text({subject}) = Text({})", operand(wanted)?),
                    };
                    case.respell(&["match"], "condition")?;
                    case.set("condition", Tree::text(&condition))
                })
        }
        "AppendValue" => {
            step.respell(&["value"], "item");
            step.respell(&["path", "variable"], "table")?;
            step.set("operation", Tree::text("add"))
        }
        "WaitForInput" => default_answer(step, "Local.input"),
        "Confirmation" => {
            step.respell(&["text", "message"], "question")?;
            default_answer(step, "Local.confirmed");
            let choices =
                [("yes", "yesLabel", "Yes"), ("no", "noLabel", "No")].map(|(value, key, label)| {
                    Tree::map([
                        ("value", Tree::text(value)),
                        ("label", take(step, key).unwrap_or(Tree::text(label))),
                    ])
                });
            step.set("choices", Tree::list(choices));
            step.set("allowFreeText", Tree::flag(false));
            step.set("entity", Tree::text("BooleanPrebuiltEntity"));
            step.set("alwaysPrompt", Tree::flag(true))
        }
        "InvokeTool" => {
            step.respell(&["tool", "toolName"], "functionName")?;
            step.respell(&["parameters"], "arguments");
            if let Some(input) = take(step, "input") {
                step.set("arguments.input", input)?;
            }
            if let Some(result) =
                take(step, "resultProperty").or_else(|| take(step, "output.property"))
            {
                step.set("output.result", result)?;
            }
            step.set("output.autoSend", Tree::flag(false))
        }
        _ => None,
    }
}

/// A value field as part of a formula.
fn operand(value: &Tree) -> Option<String> {
    match &value.content {
        Content::Literal(text) => Some(text.to_lowercase()),
        Content::Text(text) => Some(text.strip_prefix('=').map_or_else(
            || format!("\"{}\"", text.replace('"', "\"\"")),
            str::to_owned,
        )),
        _ => None,
    }
}
