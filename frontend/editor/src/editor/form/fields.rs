//! The controls for a list of fields.

use baton_edit::{Address, Target};
use baton_lang::catalogue::{self, Field, Presence, Shape};
use leptos::prelude::*;

use super::super::state::Editor;
use super::{control, offers, rows};

/// The rare fields are folded away, unless the file uses them.
pub(super) fn fields(
    editor: Editor,
    base: &Address,
    shown: &[&'static Field],
    siblings: &'static [Field],
) -> AnyView {
    let target = |field: &'static Field| Target::Field {
        base: base.clone(),
        field,
        siblings,
    };
    let draft = editor.document.last_parsed.get_untracked();
    let valued = shown
        .iter()
        .copied()
        .filter(|field| !matches!(field.shape, Shape::Actions));
    let (usual, rare): (Vec<_>, Vec<_>) = valued.partition(|field| {
        // Few files have a kind of answer, but a number or a date cannot be asked for without it.
        field.presence != Presence::Rare
            || field.key == "entity"
            || draft.node(&draft.locate(&target(field))).is_some()
    });
    let row = move |(target, field): (Target, &'static Field)| match (field.shape, field.key) {
        (Shape::Rows(inner), _) => rows::group(editor, target, field, Some(inner), fields),
        (Shape::ValueMap, _) => rows::group(editor, target, field, None, fields),
        (Shape::Other, "inputs") => {
            rows::group(editor, target, field, Some(catalogue::INPUT), fields)
        }
        (Shape::Other, "outputs") => {
            rows::group(editor, target, field, Some(catalogue::OUTPUT), fields)
        }
        (_, "agent.name") => {
            let agent = control::labelled(editor, target, field.label);
            (agent, offers::fields_of_reply(editor)).into_any()
        }
        _ => control::labelled(
            editor,
            target,
            if field.label.is_empty() {
                field.key
            } else {
                field.label
            },
        ),
    };
    let usual = usual
        .into_iter()
        .map(|field| row((target(field), field)))
        .collect_view();
    let rare: Vec<_> = rare
        .into_iter()
        .map(|field| (target(field), field))
        .collect();
    let is_open = RwSignal::new(false);
    let more = (!rare.is_empty()).then(|| {
        view! {
            <details
                class="more"
                on:toggle=move |_| {
                    if !is_open.get_untracked() {
                        is_open.set(true)
                    }
                }
            >
                <summary>"More options"</summary>
                <div>
                    {move || {
                        is_open
                            .get()
                            .then(|| untrack(|| rare.iter().cloned().map(row).collect_view()))
                    }}
                </div>
            </details>
        }
    });
    view! {
        {usual}
        {more}
    }
    .into_any()
}
