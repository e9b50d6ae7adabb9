//! Edits that a form suggests for the selected step.

use baton_edit::{EditableDocument, Symbol};
use baton_frontend::browser::focus_soon;
use baton_frontend::ui::{Button, icons};
use baton_ide::forms::Wording;
use baton_lang::{Path, namespace};
use leptos::prelude::*;

use super::super::commands::{self, on_selected};
use super::super::state::Editor;
use super::binding::Binding;

/// For a question with choices.
pub fn lanes(editor: Editor) -> AnyView {
    let is_offered = move || {
        let (draft, step) = (
            editor.document.last_parsed.read(),
            editor.selection.step.get(),
        );
        step.is_some_and(|step| !draft.choices_without_lanes(step).is_empty())
    };
    let on_press = move || on_selected(editor, EditableDocument::add_choice_lanes);
    view! {
        <Show when=is_offered>
            <Button label="Add a lane for each choice" icon=icons::LuSplit look="small" on_press />
        </Show>
    }
    .into_any()
}

/// For a variable that other fields read, which typing a new name here would leave behind.
pub fn rename(binding: Binding) -> AnyView {
    let editor = binding.editor;
    let symbol = Memo::new(move |_| {
        let (draft, path) = (
            editor.document.last_parsed.read(),
            Path::parse(&binding.value.read()).ok()?,
        );
        let (space, name) = (path.namespace(), path.segments().get(1)?);
        let is_it = |read: &baton_lang::Read| {
            namespace::of(&read.names)
                .is_some_and(|(own, used)| own == space && read.names.get(used) == Some(name))
        };
        draft
            .document
            .facts
            .reads
            .iter()
            .any(is_it)
            .then(|| Symbol::Variable {
                space: space.to_owned(),
                name: name.to_string(),
            })
    });
    view! {
        <Show when=move || symbol.read().is_some()>
            <div class="field-tools">
                <Button
                    label="Rename"
                    look="small quiet"
                    on_press=move || commands::rename(editor, symbol.get_untracked())
                    attr:aria-label="Rename everywhere"
                    attr:title="Rename it in every step that uses it"
                />
            </div>
        </Show>
    }
    .into_any()
}

/// For a box whose text may be meant in another way than it is taken.
pub fn wording(binding: Binding, underlines: Memo<String>) -> AnyView {
    let offer = Memo::new(move |_| {
        let (wording, usual) = (binding.wording.get(), binding.usual_wording());
        let is_faulty = !binding.is_raw.get() && *underlines.read() != "[]";
        Some(match wording {
            Wording::Sum { .. } => ("This is worked out.", "Keep it as text", usual),
            _ if wording.looks_like_sum(&binding.typed.read()) => (
                "This is put together as text, and not worked out.",
                "Calculate it",
                Wording::SUM,
            ),
            _ if binding.is_formula() && is_faulty => (
                "With = at its start, this is a formula.",
                "Keep it as text",
                usual.quoted(),
            ),
            _ => return None,
        })
    });
    let draw = move |(words, label, other): (&'static str, &'static str, Wording)| {
        let on_press = move || {
            binding.reword(other);
            focus_soon(format!(
                ".cm-content[aria-describedby='{}']",
                binding.help_id()
            ));
        };
        view! {
            <div class="field-problem" class:harmless=move || binding.wording.get().is_sum()>
                <p>{words}</p>
                <Button label look="small" on_press />
            </div>
        }
    };
    let choose = move |event| {
        let fails_if_empty = event_target_checked(&event);
        binding.reword(Wording::Sum { fails_if_empty });
    };
    view! {
        {move || offer.get().map(draw)}
        <Show when=move || binding.wording.get().is_sum()>
            <label class="if-empty">
                <input type="checkbox" prop:checked=move || binding.wording.get() == Wording::SUM on:change=choose />
                "Fail this step if the data is empty"
            </label>
        </Show>
    }
    .into_any()
}

/// For an agent that has got fields since it was chosen.
pub fn fields_of_reply(editor: Editor) -> AnyView {
    let is_offered = move || {
        editor.document.check_context.value.track();
        let (draft, step) = (
            editor.document.last_parsed.read(),
            editor.selection.step.get(),
        );
        step.is_some_and(|step| editor.document.ask(&draft, |ide| ide.drops_fields(step)))
    };
    let on_press = move || {
        if let Some(step) = editor.selection.step.get_untracked() {
            editor.change(|draft| editor.document.ask(draft, |ide| ide.keep_fields(step)));
            focus_soon("[data-field='agent.name'] select");
        }
    };
    view! {
        <Show when=is_offered>
            <div class="field-problem">
                <p>"This agent replies with fields, which later steps cannot use yet."</p>
                <Button label="Keep them" look="small" on_press />
            </div>
        </Show>
    }
    .into_any()
}
