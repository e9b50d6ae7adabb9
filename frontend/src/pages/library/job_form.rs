//! "Run as job": a form made from the workflow's declared inputs.

use std::collections::HashMap;

use baton_api::{Created, InputField, InputType, LibraryEntry, StartRun};
use leptos::prelude::*;
use serde_json::Map;

use super::state::LibraryDialog;
use crate::browser::{
    focus_soon, recall_json_in_tab, remember_in_tab, remember_json_in_tab, unique_id,
};
use crate::client;
use crate::model::inputs::{self, InputError};
use crate::model::route::Route;
use crate::ui::files::file_picker;
use crate::ui::form::FormDialog;
use crate::ui::{Submission, list_grid};

#[derive(Clone)]
struct Field {
    declared: InputField,
    text: RwSignal<String>,
    problem: RwSignal<Option<InputError>>,
}

impl Field {
    fn new(declared: InputField) -> Self {
        Self {
            text: RwSignal::new(inputs::initial_text(&declared)),
            problem: RwSignal::new(None),
            declared,
        }
    }

    fn message() -> Self {
        Self::new(InputField {
            name: "Message".to_owned(),
            value_type: InputType::String,
            description: "Optional. What you would send it in a chat.".to_owned(),
            default: None,
            required: false,
            choices: Vec::new(),
            secret: false,
        })
    }
}

pub(super) fn dialog(
    LibraryDialog { app, job, .. }: LibraryDialog,
    entry: LibraryEntry,
) -> AnyView {
    let fields: Vec<_> = entry.inputs.into_iter().map(Field::new).collect();
    let message = Field::message();
    let key = StoredValue::new(format!("baton.job:{}", entry.id));
    keep_in_tab(key.get_value(), &fields, &message);
    let controls = fields
        .iter()
        .chain([&message])
        .cloned()
        .map(control)
        .collect_view();
    let submission = Submission::default();

    let submit = move || {
        let Some(inputs) = read(&fields) else {
            return focus_soon(".job-form [aria-invalid='true']");
        };
        let request = StartRun {
            workflow: entry.id.clone(),
            message: Some(message.text.get_untracked()).filter(|text| !text.trim().is_empty()),
            inputs: Some(inputs).filter(|inputs| !inputs.is_empty()),
        };
        let key = key.get_value();
        submission.send(async move {
            let Created { id } = client::runs::start(&request).await?;
            remember_in_tab(&key, None);
            app.navigation.is_library_open.set(false);
            app.navigation.go_to(Route::Run(id));
            Ok(())
        });
    };
    let close = move || {
        remember_in_tab(&key.read_value(), None);
        job.set(None)
    };
    view! {
        <FormDialog
            title=format!("Run {} as a job", entry.name)
            action="Start job"
            on_submit=submit
            on_close=close
            is_busy=submission.is_busy
        >
            <p class="muted">
                "A job runs in the background. You can close this tab and find it later under Runs."
            </p>
            {controls}
            {submission.notice()}
        </FormDialog>
    }
    .into_any()
}

/// What is typed outlasts a reload, but for secrets, which a message may fill too.
fn keep_in_tab(key: String, inputs: &[Field], message: &Field) {
    let open = inputs.iter().filter(|field| !field.declared.secret);
    let mut texts: Vec<_> = open
        .map(|field| (field.declared.name.clone(), field.text))
        .collect();
    if texts.len() == inputs.len() {
        texts.push((String::new(), message.text));
    }
    let mut kept: HashMap<String, String> = recall_json_in_tab(&key);
    for (name, text) in &texts {
        kept.remove(name)
            .into_iter()
            .for_each(|kept| text.set(kept));
    }
    Effect::new(move || {
        let typed: HashMap<_, _> = texts
            .iter()
            .map(|(name, text)| (name, text.get()))
            .collect();
        remember_json_in_tab(&key, &typed);
    });
}

/// Marks every field that has a problem, and gives the values only if none has.
fn read(fields: &[Field]) -> Option<Map<String, serde_json::Value>> {
    let (mut values, mut is_valid) = (Map::new(), true);
    for field in fields {
        let parsed = inputs::parse(&field.declared, &field.text.read_untracked());
        field.problem.set(parsed.as_ref().err().copied());
        is_valid &= parsed.is_ok();
        values.extend(
            parsed
                .ok()
                .flatten()
                .map(|value| (field.declared.name.clone(), value)),
        );
    }
    is_valid.then_some(values)
}

fn control(
    Field {
        declared,
        text,
        problem,
    }: Field,
) -> AnyView {
    let (id, help) = (unique_id(), unique_id());
    Effect::new(move || text.with(|_| problem.set(None)));
    let options = inputs::options(&declared);
    let is_list = options.is_empty() && declared.value_type == InputType::Array;
    let is_file = declared.value_type == InputType::File;
    let control = if is_file {
        file_picker(&declared.name, text)
    } else if !options.is_empty() {
        let option = |value: String| {
            let selected = value == text.get_untracked();
            view! {
                <option value=value.clone() selected=selected>
                    {value.clone()}
                </option>
            }
        };
        view! {
            <select class="field" on:change=move |event| text.set(event_target_value(&event))>
                {text.read_untracked().is_empty().then(|| view! { <option value="">"Choose…"</option> })}
                {options.into_iter().map(option).collect_view()}
            </select>
        }
        .into_any()
    } else if is_list {
        list_grid(&declared.name, text, declared.default.is_some())
    } else if matches!(declared.value_type, InputType::Integer | InputType::Number) {
        view! { <input class="field" inputmode="decimal" bind:value=text /> }.into_any()
    } else {
        let is_json = declared.value_type != InputType::String;
        view! { <textarea class="field" class:code=is_json rows="2" bind:value=text></textarea> }
            .into_any()
    };
    let is_required = declared.required && declared.default.is_none();
    let attributes = view! {
        <{..}
            id=id.clone()
            aria-describedby=help.clone()
            aria-required=(!is_list && !is_file).then(|| is_required.to_string())
            aria-invalid=move || problem.get().is_some().to_string()
        />
    };
    view! {
        <div class="form-row">
            <div class="form-label">
                <label for=id>{declared.name}</label>
                {is_required.then(|| view! { <span class="muted">"required"</span> })}
            </div>
            {control.add_any_attr(attributes)}
            <div id=help>
                <p class="form-problem">{move || problem.get().map(InputError::advice)}</p>
                <p class="muted">{declared.description}</p>
            </div>
        </div>
    }
    .into_any()
}
