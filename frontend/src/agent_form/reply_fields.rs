//! The rows of an agent's output schema.

use std::collections::HashSet;

use leptos::prelude::*;
use serde_json::{Value, json};

use crate::browser::{focus_soon, unique_id};
use crate::model::agent::{choices_text, reply_fields, set_choices, set_key, set_reply_fields};
use crate::ui::form::{check_box, choices, open_drop_down, text_box, watched};
use crate::ui::{Button, IconButton, Tone, icons, notice};

/// Text with an `enum`.
const ONE_OF: &str = "one of";
const TYPES: &[(&str, &str)] = &[
    ("string", "Text"),
    (ONE_OF, "One of"),
    ("number", "Number"),
    ("integer", "Integer"),
    ("boolean", "Yes or no"),
    ("array", "List"),
    ("object", "Record"),
];

#[derive(Clone)]
struct Row {
    key: String,
    name: String,
    particulars: Value,
}

/// `objection` is told why the rows cannot be written, if they cannot.
pub(super) fn section(schema: RwSignal<Value>, objection: RwSignal<Option<String>>) -> AnyView {
    objection.set(None);
    let row_of = |(name, particulars)| Row {
        key: unique_id(),
        name,
        particulars,
    };
    let initial = reply_fields(&schema.read_untracked())
        .into_iter()
        .map(row_of)
        .collect();
    let rows = watched(initial, move |rows: &Vec<Row>| {
        let (mut seen, mut names) = (HashSet::new(), rows.iter().map(|row| &row.name));
        let repeated = names.find(|name| !name.is_empty() && !seen.insert(*name));
        objection.set(repeated.map(|name| format!("Two fields are named “{name}”. Rename one.")));
        if repeated.is_some() {
            return;
        }
        set_reply_fields(
            &mut schema.write(),
            rows.iter()
                .map(|row| (row.name.clone(), row.particulars.clone()))
                .collect(),
        )
    });
    let add = move || {
        rows.write().push(row_of((
            String::new(),
            json!({"type": "string", "required": true}),
        )));
        focus_soon(".reply-field:last-of-type .field");
    };
    view! {
        <fieldset>
            <legend>"Structured reply"</legend>
            <For
                each=move || rows.get()
                key=|row| row.key.clone()
                children=move |own| row(rows, own)
            />
            {move || objection.get().map(|reason| notice(Tone::Warning, reason))}
            <p>
                <Button label="Add a field" icon=icons::LuPlus look="small" on_press=add />
            </p>
        </fieldset>
    }
    .into_any()
}

fn row(
    rows: RwSignal<Vec<Row>>,
    Row {
        key,
        name,
        particulars,
    }: Row,
) -> AnyView {
    let key = StoredValue::new(key);
    let change = move |change: &dyn Fn(&mut Row)| {
        rows.write()
            .iter_mut()
            .filter(|row| row.key == *key.read_value())
            .for_each(change)
    };
    let particular = |field: &'static str, otherwise| {
        let initial = particulars[field].as_str().unwrap_or(otherwise).to_owned();
        watched(initial, move |text| {
            change(&|row| set_key(&mut row.particulars, field, text))
        })
    };
    let name = watched(name, move |name| {
        change(&|row| name.trim().clone_into(&mut row.name))
    });
    let is_required = watched(particulars["required"] == true, move |is_required| {
        change(&|row| row.particulars["required"] = (*is_required).into())
    });
    let type_key = if particulars.get("kind").is_some() {
        "kind"
    } else {
        "type"
    };
    let had_choices = particulars["enum"].is_array();
    let listed = watched(choices_text(&particulars), move |text| {
        change(&|row| set_choices(&mut row.particulars, text))
    });
    let kind = match particulars[type_key].as_str().unwrap_or("string") {
        "string" if had_choices => ONE_OF,
        kind => kind,
    };
    let has_choices = RwSignal::new(had_choices);
    let kind = watched(kind.to_owned(), move |kind| {
        let is_one_of = kind == ONE_OF;
        has_choices.set(is_one_of);
        let (kind, choices) = match is_one_of {
            true => ("string", listed.get_untracked()),
            false => (kind.as_str(), String::new()),
        };
        change(&|row| {
            set_key(&mut row.particulars, type_key, kind);
            set_choices(&mut row.particulars, &choices);
        })
    });
    let named = |label: &'static str, control: AnyView| {
        control.add_any_attr(view! { <{..} aria-label=label placeholder=label /> })
    };
    view! {
        <div class="reply-field">
            {named("Field name", text_box("text", name))}
            {named("Field type", open_drop_down(choices(TYPES), kind))}
            {named("What it holds", text_box("text", particular("description", "")))}
            {check_box(
                "Required",
                is_required.into(),
                Callback::new(move |is_on| is_required.set(is_on)),
            )}
            <IconButton
                label="Remove the field"
                icon=icons::LuX
                look="small"
                on_press=move || {
                    let key = key.get_value();
                    rows.write().retain(|row| row.key != key);
                }
            />
            <div class="reply-choices" hidden=move || !has_choices.get()>
                {named("Choices, with commas between them", text_box("text", listed))}
            </div>
        </div>
    }
    .into_any()
}
