//! The form of the selected step, or of the workflow, made from the catalogue.

mod binding;
mod code_box;
mod condition;
mod control;
mod data;
mod fields;
mod format;
mod offers;
mod options;
mod preview;
mod problem;
mod rows;
mod samples;
mod triggers;
mod words;

use baton_api::{Diagnostic, EntryKind};
use baton_edit::{Address, EditableDocument, Target, child};
use baton_frontend::browser::focus_soon;
use baton_frontend::ui::{
    Button, IconButton, Tone, action_icon, copy_text, icon, icons, notice, with_code,
};
use baton_ide::forms::is_unfinished;
use baton_lang::catalogue::{self, Field, Kind, Shape};
use leptos::prelude::*;

use super::commands::{nudge, on_selected};
use super::state::Editor;
use fields::fields;
use problem::problem;

pub fn pane(editor: Editor) -> AnyView {
    samples::Samples::provide(editor);
    // Typing changes none of these, so the controls stay and keep their focus.
    let subject = Memo::new(move |_| {
        let (draft, step) = (
            editor.document.last_parsed.read(),
            editor.selection.step.get()?,
        );
        Some((
            draft.address(step)?.clone(),
            draft.program[step].kind.map(|kind| kind.name),
        ))
    });
    let is_agent =
        Memo::new(move |_| editor.document.last_parsed.read().document.kind() == EntryKind::Prompt);
    let is_export = Memo::new(move |_| editor.document.last_parsed.read().document.is_export);
    let shows_triggers = Memo::new(move |_| {
        editor.selection.shows_triggers.get() && subject.read().is_none() && !is_export.get()
    });
    let content = move |([is_agent, _, shows_triggers], subject): (
        [bool; 3],
        Option<(Address, Option<&str>)>,
    )| {
        match subject {
            _ if is_agent => notice(
                Tone::Neutral,
                "This file is a Prompt agent, not a workflow. Edit it in the YAML pane.".into(),
            ),
            Some((address, kind)) => untrack(|| {
                step_form(
                    editor,
                    address,
                    catalogue::kinds().find(|known| Some(known.name) == kind),
                )
            }),
            None if shows_triggers => untrack(|| triggers::form(editor)),
            None => untrack(|| workflow_form(editor)),
        }
    };
    view! {
        <div class="form" inert=move || !editor.document.draft.read().document.parsed>
            <For each=move || [([is_agent.get(), is_export.get(), shows_triggers.get()], subject.get())] key=Clone::clone children=content />
        </div>
    }
    .into_any()
}

/// An export holds its workflow as one text, whose fields the form can neither read nor write.
fn controls(
    editor: Editor,
    base: &Address,
    shown: &[&'static Field],
    siblings: &'static [Field],
) -> AnyView {
    if editor
        .document
        .last_parsed
        .read_untracked()
        .document
        .is_export
    {
        let advice = "This file is an export of Foundry's. Change it in the YAML pane.";
        return notice(Tone::Neutral, advice.to_owned());
    }
    fields(editor, base, shown, siblings)
}

fn workflow_form(editor: Editor) -> AnyView {
    let own: Vec<_> = catalogue::WORKFLOW
        .iter()
        .filter(|field| field.is_offered() && !["schedules", "webhook"].contains(&field.key))
        .collect();
    view! {
        <div class="pane-head">{icon(icons::LuSettings2)} <h2>"Workflow"</h2></div>
        <div class="form-fields">
            <p class="muted" hidden=editor.document.last_parsed.read_untracked().document.is_export>
                "Select a step to change it, or press + in the diagram to add one."
            </p>
            {controls(editor, &Address::new(), &own, catalogue::WORKFLOW)}
            <div hidden=editor.document.last_parsed.read_untracked().document.is_export>
                <Button
                    label="Start on a schedule or by webhook"
                    icon=icons::LuZap
                    look="small"
                    on_press=move || editor.selection.show_triggers()
                />
            </div>
        </div>
    }
    .into_any()
}

fn step_form(editor: Editor, base: Address, kind: Option<&'static Kind>) -> AnyView {
    let siblings = kind.map_or(&[][..], |kind| kind.fields);
    let is_current = kind.is_some_and(Kind::is_offered);
    let common = |key| {
        catalogue::COMMON
            .iter()
            .filter(move |field| field.key == key)
    };
    let own = siblings
        .iter()
        .filter(|field| field.is_offered() || !is_current);
    let shown: Vec<_> = common("displayName")
        .chain(own)
        .chain(common("id"))
        .chain(common("disabled"))
        .collect();
    let controls = controls(editor, &base, &shown, siblings);
    let base = StoredValue::new(base);
    let id = Memo::new(move |_| {
        let draft = editor.document.last_parsed.read();
        Some(
            draft.program[draft.step(&base.read_value())?]
                .id
                .to_string(),
        )
    });
    let failure = Memo::new(move |_| {
        editor
            .test_run
            .failure
            .get()
            .filter(|(failed, _)| Some(failed) == id.read().as_ref())
            .map(|(_, why)| why)
    });
    Effect::new(move |_| {
        let key = blame(
            &editor.document.last_parsed.get_untracked(),
            &base.read_value(),
            siblings,
            &failure.get()?,
        )?;
        focus_soon(format!(
            "[data-field='{key}'] :is(input, textarea, select, .cm-content, .data-button)"
        ));
        Some(())
    });
    // Problems with a field are shown under it. These are the rest.
    let general = Memo::new(move |_| {
        let (draft, by_step) = (
            editor.document.last_parsed.read(),
            editor.document.step_problems.read(),
        );
        let has_field = |problem: &Diagnostic| {
            let target = |field| Target::Field {
                base: base.get_value(),
                field,
                siblings,
            };
            let mut valued = shown
                .iter()
                .filter(|field| !matches!(field.shape, Shape::Actions));
            !draft.document.is_export
                && valued.any(|field| draft.field_range(&target(field), problem.span).is_some())
        };
        let problems = id
            .get()
            .and_then(|id| by_step.get(&id))
            .into_iter()
            .flatten();
        problems
            .filter(|problem| !has_field(problem) && !is_unfinished(problem))
            .cloned()
            .collect::<Vec<_>>()
    });
    let copy = move || {
        _ = editor
            .selection
            .step
            .get_untracked()
            .and_then(|step| editor.document.current().copy(step))
            .map(|text| copy_text(&text))
    };
    let stops = Signal::derive(move || {
        id.get()
            .is_some_and(|id| editor.test_run.breakpoints.read().contains(&id))
    });
    let toggle_stop = move |_| {
        editor.test_run.breakpoints.update(|ids| {
            _ = id
                .get_untracked()
                .map(|id| ids.remove(&id) || ids.insert(id))
        })
    };
    let is_export = editor
        .document
        .last_parsed
        .read_untracked()
        .document
        .is_export;
    let has_handler = Memo::new(move |_| {
        editor
            .document
            .last_parsed
            .read()
            .node(&child(&base.read_value(), "onError"))
            .is_some_and(|lane| !lane.is_null())
    });
    let handler = move || {
        let (label, icon) = if has_handler.get() {
            ("Remove the error lane", icons::LuX)
        } else {
            ("Add a lane for errors", icons::LuPlus)
        };
        let on_press = move || {
            editor.change(|draft| {
                draft.set_error_lane(&base.read_value(), !has_handler.get_untracked())
            })
        };
        view! { <Button label icon look="small" on_press /> }
    };
    view! {
        <div class="pane-head">
            {kind.map(|kind| action_icon(kind.category, kind.canonical()))}
            <h2>{kind.map_or("Unknown step", |kind| kind.title)}</h2> <span class="muted"></span>
            <IconButton
                label="Move up"
                icon=icons::LuArrowUp
                look="small repeatable"
                on_press=move || nudge(editor, false)
            />
            <IconButton
                label="Move down"
                icon=icons::LuArrowDown
                look="small repeatable"
                on_press=move || nudge(editor, true)
            />
            <IconButton label="Copy as YAML" icon=icons::LuClipboard look="small" on_press=copy />
            <IconButton
                label="Duplicate"
                icon=icons::LuCopy
                look="small"
                on_press=move || on_selected(editor, EditableDocument::duplicate)
            />
            <IconButton
                label="Delete"
                icon=icons::LuTrash2
                look="small"
                on_press=move || on_selected(editor, EditableDocument::remove_step)
            />
        </div>
        <div class="form-fields">
            <p class="muted">{kind.map(|kind| with_code(kind.help))}</p>
            {move || {
                failure.get().map(|why| notice(Tone::Danger, format!("This step failed: {why}")))
            }}
            {move || general.get().into_iter().map(|found| problem(editor, found)).collect_view()}
            {controls}
            <label class="check">
                <input type="checkbox" prop:checked=stops on:change=toggle_stop />
                "Stop here in test runs"
            </label>
            <div hidden=is_export>{handler}</div>
        </div>
    }
    .into_any()
}

/// The field that an error names or quotes, or else the first with a formula, or else the first.
fn blame(
    draft: &EditableDocument,
    base: &Address,
    siblings: &'static [Field],
    error: &str,
) -> Option<&'static str> {
    let suspicion = |field: &'static Field| {
        let text = draft.field_text(&Target::Field {
            base: base.clone(),
            field,
            siblings,
        });
        let is_named = field
            .spellings()
            .any(|key| error.contains(&format!("`{key}`")));
        let is_quoted = text.len() > 3 && error.contains(text.trim_start_matches('='));
        (
            is_named,
            is_quoted,
            text.starts_with('=') || text.contains('{'),
        )
    };
    let valued = siblings
        .iter()
        .filter(|field| !matches!(field.shape, Shape::Actions));
    valued
        .rev()
        .max_by_key(|field| suspicion(field))
        .map(|field| field.key)
}
