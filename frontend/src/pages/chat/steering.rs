//! What plain chat may choose for each message.

use baton_api::ModelOverrides;
use leptos::prelude::*;

use crate::state::AppState;
use crate::ui::form::{Choices, choices, drop_down};
use crate::ui::{IconButton, icons};

pub fn controls(app: AppState) -> AnyView {
    let chosen = app.chats.steering.get_untracked();
    let [model, effort, verbosity] = [chosen.model, chosen.reasoning_effort, chosen.verbosity]
        .map(|text| RwSignal::new(text.unwrap_or_default()));
    let structured = RwSignal::new(chosen.structured);
    Effect::new(move || {
        let [model, reasoning_effort, verbosity] =
            [model, effort, verbosity].map(|text| Some(text.get()).filter(|text| !text.is_empty()));
        app.chats.steering.set(ModelOverrides {
            model,
            reasoning_effort,
            verbosity,
            structured: structured.get(),
        });
    });
    let control = |label: &'static str, choices: Choices, chosen| {
        drop_down(choices, chosen).add_any_attr(view! { <{..} aria-label=label title=label /> })
    };
    // The chosen model may have been removed since, and the box would then show another.
    Effect::new(move || {
        if let Some(listed) = app.library.model_names()
            && !listed.contains(&model.read_untracked())
        {
            model.set(String::new());
        }
    });
    let known = Memo::new(move |_| app.library.model_names());
    let models = move || {
        let names = known.get()?.into_iter().map(|name| (name.clone(), name));
        Some(control(
            "Model",
            choices(&[("", "Model: auto")])
                .into_iter()
                .chain(names)
                .collect(),
            model,
        ))
    };
    let efforts = choices(&[
        ("", "Effort: auto"),
        ("low", "Low effort"),
        ("medium", "Medium effort"),
        ("high", "High effort"),
    ]);
    let lengths = choices(&[
        ("", "Length: auto"),
        ("low", "Brief"),
        ("medium", "Medium length"),
        ("high", "Detailed"),
    ]);
    view! {
        <div class="steering">
            {models} {control("Reasoning effort", efforts, effort)}
            {control("Verbosity", lengths, verbosity)}
            <IconButton
                label="Structured output"
                icon=icons::LuBraces
                look="small"
                pressed=structured
                on_press=move || structured.update(|is_on| *is_on = !*is_on)
            />
        </div>
    }
    .into_any()
}
