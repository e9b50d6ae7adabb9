//! What a completed run gave as `Workflow.Outputs`.

use baton_api::{RunFile, RunStatus};
use leptos::prelude::*;
use serde_json::Value;

use crate::client;
use crate::model::grid::Grid;
use crate::model::results::in_words;
use crate::state::{Remote, Run};
use crate::ui::files::download;
use crate::ui::placeholder;

/// Only a run that has written one asks the server.
pub(super) fn outputs(run: Run) -> AnyView {
    let has_outputs = Memo::new(move |_| {
        let is_whole = run.status.get() == RunStatus::Completed && run.invoked_by.is_none();
        is_whole && run.stored(|view| view.has_outputs)
    });
    (move || has_outputs.get().then(|| untrack(|| loaded(run.id())))).into_any()
}

fn loaded(id: String) -> AnyView {
    let run = id.clone();
    let remote = Remote::new(move || Some(client::runs::outputs(&id)));
    let list = move || {
        let outputs = remote.value.get()?;
        let entry = |(name, value): (String, Value)| view! { <dt>{name}</dt> <dd>{shown(&run, &value)}</dd> };
        (!outputs.is_empty()).then(|| {
            view! {
                <div class="outputs" role="group" aria-label="Outputs">
                    <p class="outputs-head">"Outputs"</p>
                    <dl>{outputs.into_iter().map(entry).collect_view()}</dl>
                </div>
            }
        })
    };
    let failure = move || remote.failure.read().is_some().then(|| placeholder(remote));
    view! { {list} {failure} }.into_any()
}

/// A list of records is a table. A long one ends in the server's note of what it has cut.
fn shown(run: &str, value: &Value) -> AnyView {
    if value.get("MediaType").is_some()
        && let Ok(file) = client::parse::<RunFile>(&value.to_string())
    {
        return download(run, None, &file);
    }
    let items = value.as_array().map_or(&[][..], Vec::as_slice);
    let (cut, items) = match items.split_last() {
        Some((Value::String(note), records)) => (Some(note.clone()), records),
        _ => (None, items),
    };
    let Some(grid) = Grid::of(items).filter(|grid| grid.has_names) else {
        return match in_words(value) {
            text if text.is_empty() => view! { <span class="muted">"empty"</span> }.into_any(),
            text => text.into_any(),
        };
    };
    let headings = (grid.columns.iter()).map(|column| view! { <th>{column.name.clone()}</th> });
    let row = |item: &Value| {
        let cells = (grid.columns.iter()).map(|column| in_words(&item[&column.name]));
        view! { <tr>{cells.map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }
    };
    view! {
        <div class="outputs-table" tabindex="0">
            <table>
                <thead><tr>{headings.collect_view()}</tr></thead>
                <tbody>{items.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
        {cut.map(|note| view! { <p class="muted">{note}</p> })}
    }
    .into_any()
}
