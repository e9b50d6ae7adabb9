//! One schedule: when, in which zone, its next times, and what it starts a run with.

use baton_api::ScheduleTimes;
use baton_edit::{Address, EditableDocument, Key, Target, child};
use baton_frontend::client;
use baton_frontend::state::Remote;
use baton_frontend::ui::with_code;
use baton_lang::catalogue::{Field, SCHEDULE};
use baton_lang::{Recurrence, cron_in_words, parse_cron};
use leptos::prelude::*;

use super::super::super::state::Editor;
use super::super::control::labelled;
use super::super::fields::fields;
use super::parts::{field_of, loose_problems};
use super::recurrence;

pub(super) fn controls(
    editor: Editor,
    base: &Address,
    all: &[&'static Field],
    siblings: &'static [Field],
) -> AnyView {
    let target = |key| Target::Field {
        base: base.clone(),
        field: field_of(SCHEDULE, key),
        siblings,
    };
    let draft = editor.document.last_parsed.get_untracked();
    let has_inputs =
        !draft.program.inputs.is_empty() || draft.node(&child(base, "inputs")).is_some();
    let is_other = |field: &&Field| match field.key {
        "cron" | "timeZone" => false,
        key => key != "inputs" || has_inputs,
    };
    let others: Vec<_> = all.iter().copied().filter(is_other).collect();
    let (cron, inputs) = (target("cron"), child(base, "inputs"));
    let plain = all
        .iter()
        .filter(|field| !["cron", "inputs"].contains(&field.key));
    let plain: Vec<_> = plain.map(|field| target(field.key)).collect();
    let shown = move |draft: &EditableDocument| {
        let line = Recurrence::read(&draft.field_text(&cron))
            .is_none()
            .then(|| cron.clone());
        let values = (0..draft.row_count(&inputs))
            .map(|row| Target::Value([&inputs[..], &[Key::At(row)]].concat()));
        plain.iter().cloned().chain(line).chain(values).collect()
    };
    view! {
        {loose_problems(editor, base.clone(), shown)}
        {recurrence::controls(editor, target("cron"))}
        {labelled(editor, target("timeZone"), "Time zone")}
        {next_times(editor, target("cron"), target("timeZone"))}
        {fields(editor, base, &others, siblings)}
    }
    .into_any()
}

/// The server works them out, as it has the zones that count.
fn next_times(editor: Editor, cron: Target, zone: Target) -> AnyView {
    let [cron, zone] = [cron, zone]
        .map(|target| Memo::new(move |_| editor.document.last_parsed.read().field_text(&target)));
    let is_valid = Memo::new(move |_| parse_cron(&cron.read()).is_ok());
    let times = Remote::<ScheduleTimes>::new(move || {
        let zone = Some(zone.get()).filter(|name| !name.is_empty());
        (is_valid.get()).then(|| client::triggers::next_times(&cron.read(), zone.as_deref()))
    });
    let list = move || match times.failure.get() {
        Some(failure) => {
            view! { <p class="form-problem">{with_code(&failure.message)}</p> }.into_any()
        }
        None => {
            let next = times.value.get().into_iter().flat_map(|next| next.times);
            view! {
                <ol aria-label="Next five times" class:outdated=times.is_outdated()>
                    {next.map(|time| view! { <li>{time.text}</li> }).collect_view()}
                </ol>
            }
            .into_any()
        }
    };
    view! {
        <div class="next-times" hidden=move || !is_valid.get()>
            <strong aria-live="polite">{move || cron_in_words(&cron.read())}</strong>
            {list}
        </div>
    }
    .into_any()
}
