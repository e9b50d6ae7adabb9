//! What a field may be set to, where that is known: agents, steps, workflows, servers and tools.

use baton_api::{EntryKind, ToolEntry};
use baton_edit::{Choice, EditableDocument, Key, Target, child, typed_as_text};
use baton_lang::catalogue::{Field, Shape};
use leptos::prelude::*;

use super::super::state::Editor;
use super::words;

const ENTITIES: [(&str, &str); 10] = [
    ("String", "Text"),
    ("Number", "A number"),
    ("Money", "An amount of money"),
    ("Boolean", "Yes or no"),
    ("Date", "A date"),
    ("DateTime", "A date and time"),
    ("Duration", "A length of time"),
    ("Email", "An email address"),
    ("URL", "A web address"),
    ("File", "A file"),
];

fn text_at(editor: Editor, base: &[Key], key: &str) -> Option<String> {
    editor
        .document
        .last_parsed
        .read()
        .node(&child(base, key))?
        .text()
        .map(str::to_owned)
}

/// Whether the field is written as a map, which no list can show.
fn has_parts(editor: Editor, base: &[Key], key: &str) -> bool {
    let draft = editor.document.last_parsed.read();
    (draft.node(&child(base, key))).is_some_and(|node| node.map().is_some())
}

/// The tools that a step could call: its MCP server's, or else the functions.
fn tools(editor: Editor, step: &[Key]) -> Vec<ToolEntry> {
    let list = editor.tools.value.read();
    let found = list
        .as_ref()
        .and_then(|list| match text_at(editor, step, "serverLabel") {
            Some(label) => Some(
                &list
                    .servers
                    .iter()
                    .find(|server| server.label == label)?
                    .tools,
            ),
            None => Some(&list.functions),
        });
    found.cloned().unwrap_or_default()
}

fn chosen_tool(editor: Editor, step: &[Key]) -> Option<ToolEntry> {
    let name =
        text_at(editor, step, "toolName").or_else(|| text_at(editor, step, "functionName"))?;
    tools(editor, step)
        .into_iter()
        .find(|tool| tool.name == name)
}

/// A name that a row could have, and its description.
type Offer = (String, String);

/// The inputs or arguments that are declared for the map at `address`, and that it lacks.
pub fn unset_names(editor: Editor, address: &[Key], field: &Field) -> Vec<Offer> {
    let draft = editor.document.last_parsed.read();
    let declared = match (address.split_last(), field.key) {
        (Some((_, [_, ..])), _) if address.starts_with(&child(&[], "schedules")) => {
            let inputs = draft.program.inputs.iter();
            Some(
                inputs
                    .map(|own| (own.name.clone(), own.description.clone()))
                    .collect(),
            )
        }
        (Some((_, step @ [_, ..])), "inputs") => inputs_of_chosen_workflow(editor, step),
        (Some((_, step)), "arguments") => arguments_of_chosen_tool(editor, step),
        _ => None,
    };
    let is_unset = |(name, _): &Offer| {
        draft
            .node(address)
            .and_then(|set| set.entry(name))
            .is_none()
    };
    declared.into_iter().flatten().filter(is_unset).collect()
}

fn arguments_of_chosen_tool(editor: Editor, step: &[Key]) -> Option<Vec<Offer>> {
    let tool = chosen_tool(editor, step)?;
    let arguments = tool.parameters["properties"].as_object()?.iter();
    let described = arguments.map(|(name, schema)| {
        (
            name.clone(),
            schema["description"].as_str().unwrap_or("").to_owned(),
        )
    });
    Some(described.collect())
}

/// Those that it declares come before those that it only reads, which have no type.
fn inputs_of_chosen_workflow(editor: Editor, step: &[Key]) -> Option<Vec<Offer>> {
    let name = text_at(editor, step, "workflow")?;
    let context = editor.document.check_context.value.read();
    let workflow = context
        .as_ref()?
        .files
        .find(&name, EntryKind::Workflow)
        .pop()?;
    let inputs = workflow.signature.takes.as_record()?.fields.iter();
    let (read, declared): (Vec<_>, Vec<_>) = inputs.partition(|(_, own)| own.shape.is_unknown());
    let read = read.into_iter().filter(|(name, _)| &***name != "input");
    let described = declared.into_iter().chain(read).map(|(name, own)| {
        (
            name.to_string(),
            own.description.as_deref().unwrap_or("").to_owned(),
        )
    });
    Some(described.collect())
}

/// What the default of a question that takes only its choices may be.
fn answers(
    draft: &EditableDocument,
    default: &Target,
    step: &[Key],
) -> Option<Vec<(String, String)>> {
    let step = draft.step(step).filter(|step| draft.is_closed(*step))?;
    let (choices, own) = (draft.choices(step), draft.field_text(default));
    let is_own = |choice: &Choice| own == choice.value || own == typed_as_text(&choice.value);
    let stray = (!own.is_empty() && !choices.iter().any(is_own))
        .then(|| (own.clone(), format!("{own} (not one of the choices)")));
    let answer = |choice: &Choice| match is_own(choice) {
        true => (own.clone(), choice.label.clone()),
        false => (typed_as_text(&choice.value), choice.label.clone()),
    };
    Some(
        stray
            .into_iter()
            .chain(choices.iter().map(answer))
            .collect(),
    )
}

fn time_zones() -> Vec<(String, String)> {
    let known = js_sys::Intl::supported_values_of(js_sys::Intl::SupportedValuesKey::TimeZone);
    let names = known.iter().filter_map(|name| name.as_string());
    (["UTC".to_owned()]
        .into_iter()
        .chain(names.filter(|name| name != "UTC")))
    .map(|name| (name.clone(), name.replace('_', " ")))
    .collect()
}

/// Each value with its label. Absent for a field that is typed in.
pub fn of(editor: Editor, target: &Target) -> Option<Vec<(String, String)>> {
    let Target::Field { base, field, .. } = target else {
        return None;
    };
    let plain = |name: &str| (name.to_owned(), name.to_owned());
    let files = |kind| {
        let library = editor.library.value.read();
        let entries = library
            .iter()
            .flat_map(|library| &library.entries)
            .filter(|entry| entry.kind == kind);
        entries
            .map(|entry| (entry.id.clone(), entry.name.clone()))
            .collect::<Vec<_>>()
    };
    if matches!(field.key, "functionName" | "serverLabel") && !editor.wants_tools.get_untracked() {
        editor.wants_tools.set(true);
    }
    Some(match (field.shape, field.key) {
        (Shape::Word(all), _) => words::labelled(all),
        (_, "valueType") if !has_parts(editor, base, field.key) => {
            words::labelled(words::VALUE_TYPES)
        }
        (Shape::ActionId, _) => editor.document.last_parsed.read().jump_targets(base),
        (Shape::WorkflowName, _) => files(EntryKind::Workflow),
        (Shape::AgentName, _) => [
            files(EntryKind::Prompt),
            editor
                .document
                .last_parsed
                .read()
                .program
                .agents
                .keys()
                .map(|name| plain(name))
                .collect(),
        ]
        .concat(),
        (_, "timeZone") if !base.is_empty() => time_zones(),
        (_, "default") => answers(&editor.document.last_parsed.read(), target, base)?,
        (_, "entity") if !has_parts(editor, base, field.key) => {
            let entity =
                |(name, label): (&str, &str)| (format!("{name}PrebuiltEntity"), label.to_owned());
            ENTITIES.map(entity).into()
        }
        (_, "connection.name") => {
            let known = editor.document.check_context.value.read();
            let names = known
                .iter()
                .flat_map(|known| known.policy.connections.keys());
            names.map(|name| plain(name)).collect()
        }
        (_, "knowledge") => {
            let known = editor.document.check_context.value.read();
            let names = known
                .iter()
                .flat_map(|known| known.policy.knowledge.iter().flatten());
            names.map(|name| plain(name)).collect()
        }
        (_, "serverLabel") => editor
            .tools
            .value
            .read()
            .iter()
            .flat_map(|list| &list.servers)
            .map(|server| plain(&server.label))
            .collect(),
        (_, "functionName" | "toolName") => tools(editor, base)
            .iter()
            .map(|ToolEntry { name, enabled, .. }| match enabled {
                true => plain(name),
                false => (name.clone(), format!("{name} (switched off)")),
            })
            .collect(),
        _ => return None,
    })
}
