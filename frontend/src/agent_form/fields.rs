//! The agent form's controls.

use baton_api::{AgentFields, ToolList};
use leptos::prelude::*;
use serde_json::Value;

use super::editing::Editing;
use super::{reply_fields, tools};
use crate::model::agent::{change_text, option_key, set_key};
use crate::model::format::plain;
use crate::state::Remote;
use crate::ui::form::{choices, form_row, open_drop_down, text_box, watched};

const LEVELS: &[(&str, &str)] = &[
    ("", "Auto"),
    ("low", "Low"),
    ("medium", "Medium"),
    ("high", "High"),
];

pub(super) fn all(editing: Editing, fields: AgentFields, known: Remote<ToolList>) -> AnyView {
    let text = |key: &'static str, initial| {
        watched(initial, move |text: &String| {
            editing.change(key, text.clone())
        })
    };
    let data = |key: &'static str, initial| {
        watched(initial, move |data: &Value| {
            editing.change(key, change_text(data))
        })
    };
    let (instructions, options, tools) = (
        text("instructions", fields.instructions),
        data("model.options", fields.options),
        data("tools", fields.tools),
    );
    let option = |spellings: &[&str]| {
        let key = option_key(&options.read_untracked(), spellings);
        let initial = options
            .read_untracked()
            .get(&key)
            .map(plain)
            .unwrap_or_default();
        watched(initial, move |text| {
            set_key(&mut options.write(), &key, text.trim())
        })
    };
    let names = untrack(|| editing.host.library.model_names()).unwrap_or_default();
    let configured = names.into_iter().map(|name| (name.clone(), name));
    let models = choices(&[("", "The default model")])
        .into_iter()
        .chain(configured)
        .collect();
    view! {
        <div class="form-columns">
            {form_row("Name", "", text_box("text", text("name", fields.name)))}
            {form_row("Model", "", open_drop_down(models, text("model.id", fields.model)))}
        </div>
        {form_row("Description", "", text_box("text", text("description", fields.description)))}
        {form_row(
            "Instructions",
            "A step's arguments fill each {{name}}.",
            view! { <textarea class="field" bind:value=instructions></textarea> }.into_any(),
        )}
        <div class="form-columns">
            {form_row("Temperature", "", text_box("text", option(&["temperature"])))}
            {form_row(
                "Most tokens",
                "",
                text_box("text", option(&["maxOutputTokens", "maxTokens"])),
            )}
            {form_row(
                "Effort",
                "",
                open_drop_down(choices(LEVELS), option(&["reasoningEffort", "effort"])),
            )}
            {form_row(
                "Verbosity",
                "",
                open_drop_down(choices(LEVELS), option(&["verbosity", "textVerbosity"])),
            )}
        </div>
        {reply_fields::section(data("outputSchema", fields.output_schema), editing.objection)}
        {tools::section(tools, known)}
    }
    .into_any()
}
