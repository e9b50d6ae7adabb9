//! Answers what a code box asks, in the YAML pane and in a form alike, from `baton_ide`.

use baton_api::{EntryKind, Span};
use baton_edit::positions::{to_bytes, to_units};
use baton_edit::{EditableDocument, Target};
use baton_frontend::model::format::count;
use baton_frontend::model::route::editor_address;
use baton_frontend::ui::toast;
use baton_fx::FunctionInfo;
use baton_ide::forms::{Chip, Wording};
use baton_ide::{
    Completions, Definition, Hover, Ide, LineIndex, Suggestion, apply_fix, quick_fixes,
    signature_in_field,
};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::commands;
use super::state::Editor;

/// More would not help anyone to find one.
const PLACES_SHOWN: usize = 200;

/// `before` is the pane's text up to the caret, or up to the pointer.
pub fn in_file(editor: Editor, topic: &str, text: &str, before: &str) -> Option<String> {
    let draft = editor.document.current();
    let (source, offset) = (
        draft.text(),
        to_bytes(draft.text(), before.encode_utf16().count()),
    );
    editor.document.ask(&draft, |ide| match topic {
        "complete" => Some(suggestions(source, ide.complete(offset))),
        "signature" => ide.signature(offset).map(signature),
        "visit" => Some(to_units(source, visit(editor, text)?).to_string()),
        _ => about_name(
            editor,
            ide,
            topic,
            offset,
            |span| Some(span.start..span.end),
            source,
        ),
    })
}

pub fn in_field(
    editor: Editor,
    target: &Target,
    wording: Wording,
    topic: &str,
    text: &str,
    before: &str,
) -> Option<String> {
    let (draft, step) = (
        editor.document.last_parsed.get(),
        editor.selection.step.get(),
    );
    // A chip stands for its variable.
    let chip = || {
        let is_touched = |chip: &Chip| [chip.range.start, chip.range.end].contains(&before.len());
        wording.chips(text).into_iter().find(is_touched)
    };
    let offset = || {
        let written = wording.written(text);
        let at = match chip() {
            Some(chip) => {
                let (formula, variable) = (chip.formula(text), chip.datum.variable_spelling()?);
                written.find(formula)? + formula.find(&variable)? + variable.len()
            }
            None => (written == text).then_some(before.len())?,
        };
        draft.offset_in(&draft.locate(target), at)
    };
    editor.document.ask(&draft, |ide| match topic {
        "complete" if matches!(wording, Wording::Value(_)) && !text.starts_with('=') => {
            Some(suggestions(text, ide.complete_value(step, text)))
        }
        "complete" | "signature" if matches!(wording, Wording::Quoted(_) | Wording::Sum { .. }) => {
            None
        }
        "complete" => {
            let mut found = ide.complete_in_field(step, target.shape(), text, before.len());
            if wording == Wording::Name && !text.contains('.') {
                for Suggestion { label, text, .. } in &mut found.suggestions {
                    (*label, *text) = (wording.shown(label), wording.shown(text));
                }
            }
            Some(suggestions(text, found))
        }
        "signature" => signature_in_field(target.shape(), before).map(signature),
        "visit" => {
            visit(editor, text)?;
            editor.selection.focus_diagram();
            None
        }
        "rename" | "fix" | "hover" | "definitions" | "references" => about_name(
            editor,
            ide,
            topic,
            offset().unwrap_or(usize::MAX),
            |span| {
                chip()
                    .map(|chip| chip.range)
                    .or((wording == Wording::Name).then_some(0..text.len()))
                    .or(draft.field_range(target, span))
            },
            text,
        ),
        _ => None,
    })
}

/// `in_box` says where some bytes of the file are in the box's `text`.
fn about_name(
    editor: Editor,
    ide: Ide,
    topic: &str,
    offset: usize,
    in_box: impl Fn(Span) -> Option<std::ops::Range<usize>>,
    text: &str,
) -> Option<String> {
    match topic {
        "rename" => commands::rename(editor, ide.renamable(offset).map(|(symbol, _)| symbol)),
        "fix" => {
            let (problems, here) = (
                editor.document.problems.get(),
                Span {
                    start: offset,
                    end: offset,
                },
            );
            let fixed = quick_fixes(&problems, here)
                .find_map(|found| apply_fix(ide.draft.text(), found.fix));
            editor.change(|_| fixed.ok_or_else(|| "No problem at the caret has a fix.".to_owned()));
        }
        "hover" => {
            let found = ide.hover(offset)?;
            let range = in_box(found.span)?;
            let mut card = card(&found);
            card["from"] = to_units(text, range.start).into();
            card["to"] = to_units(text, range.end).into();
            let is_elsewhere = |place: &Definition| *place != Definition::Here(found.span);
            card["hasDefinition"] = ide.definitions(offset).iter().any(is_elsewhere).into();
            card["hasReferences"] = (!ide.references(offset).is_empty()).into();
            return Some(card.to_string());
        }
        "definitions" => return definitions(ide, offset),
        "references" => match &ide.references(offset)[..] {
            [] => toast("Put the caret on a variable or an id to see where it is used."),
            uses @ [first, ..] => {
                let title = format!(
                    "{} of {}",
                    count(uses.len() as u64, "use"),
                    first.symbol.name()
                );
                return Some(places(
                    ide.draft,
                    title,
                    uses.iter().map(|found| found.name_span),
                ));
            }
        },
        _ => {}
    }
    None
}

fn definitions(ide: Ide, offset: usize) -> Option<String> {
    let mut spans = Vec::new();
    for definition in ide.definitions(offset) {
        match definition {
            Definition::Here(span) => spans.push(span),
            Definition::File(id, EntryKind::Workflow) => {
                return Some(json!({ "address": editor_address(&id) }).to_string());
            }
            Definition::File(id, EntryKind::Prompt) => {
                toast(format!(
                    "This is the agent {id}. Open it under Agents & Workflows."
                ));
                return None;
            }
        }
    }
    if spans.is_empty() {
        toast("Put the caret on a variable or an id to go to where it comes from.");
        return None;
    }
    Some(places(
        ide.draft,
        format!("Written in {}", count(spans.len() as u64, "place")),
        spans.into_iter(),
    ))
}

fn places(draft: &EditableDocument, title: String, spans: impl Iterator<Item = Span>) -> String {
    let lines = LineIndex::new(draft.text());
    let place = |span: Span| {
        let line = lines.position(span.start).line;
        let step = draft
            .step_on_line(span.start)
            .map(|step| &draft.program[step]);
        let step = step.map(|action| draft.program.title(action));
        let text: String = lines.line(line).trim().chars().take(120).collect();
        json!({ "at": span.start, "step": step.as_deref().unwrap_or("Workflow"), "line": line + 1, "text": text })
    };
    let places: Value = spans.take(PLACES_SHOWN).map(place).collect();
    json!({ "title": title, "places": places }).to_string()
}

/// Selects the step at a place that [`places`] gave.
fn visit(editor: Editor, at: &str) -> Option<usize> {
    let at = at.parse().ok()?;
    editor
        .selection
        .select(editor.document.current().step_on_line(at));
    Some(at)
}

fn card(
    Hover {
        name,
        detail,
        notes,
        fields,
        more_fields,
        ..
    }: &Hover,
) -> Value {
    let fields: Value = fields
        .iter()
        .map(|field| json!([field.name, field.detail]))
        .collect();
    json!({ "name": name, "detail": detail, "notes": notes, "fields": fields, "moreFields": more_fields })
}

fn suggestions(text: &str, Completions { span, suggestions }: Completions) -> String {
    let one = |Suggestion {
                   kind,
                   label,
                   text,
                   detail,
                   help,
               }| {
        json!({ "rank": kind as u8, "label": label, "text": text, "detail": detail, "help": help })
    };
    let suggestions: Value = suggestions.into_iter().map(one).collect();
    json!({ "from": to_units(text, span.start), "to": to_units(text, span.end), "suggestions": suggestions }).to_string()
}

fn signature(function: FunctionInfo) -> String {
    format!("{}\n{}", function.signature, function.summary)
}
