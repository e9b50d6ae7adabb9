//! The list of models.

use std::sync::Arc;

use baton_api::{ModelEntry, ModelList, ModelProtocol};
use leptos::prelude::*;

use super::model_form::{self, change_models};
use crate::client;
use crate::state::{AppState, Remote};
use crate::ui::{
    Button, Confirmation, EmptyState, IconButton, Submission, Tone, badge, confirm, icon, icons,
    placeholder,
};

#[derive(Clone, Copy)]
struct Page {
    listed: Remote<ModelList>,
    editing: RwSignal<Option<ModelEntry>>,
    submission: Submission,
}

impl Page {
    fn change(self, change: impl FnOnce(&mut Vec<ModelEntry>) + 'static) {
        self.submission
            .send_in_turn(change_models(self.listed, change));
    }
}

pub(super) fn page(app: AppState) -> AnyView {
    let listed = Remote::new(move || {
        app.session.stream.track_library();
        Some(client::settings::models())
    });
    let page = Page {
        listed,
        editing: RwSignal::new(None),
        submission: Submission::default(),
    };
    let rows = move || {
        let models = listed.value.get()?.models;
        let row = |model: &ModelEntry| {
            let first = models.iter().find(|other| embeds(other) == embeds(model));
            row(
                page,
                model.clone(),
                first == Some(model),
                first.is_some_and(|first| first.fixed),
            )
        };
        let empty = models.is_empty().then(|| {
            view! {
                <EmptyState
                    icon=icons::LuPlug
                    title="No model is connected"
                    text="Until one is, a stand-in answers in the examples, and other agents cannot run."
                />
            }
        });
        Some(view! {
            {empty}
            <ul>
                {models.iter().map(row).collect_view()}
            </ul>
        })
    };
    view! {
        <div class="settings-lead">
            <p class="muted">"An agent uses the model that its file names, or else the default."</p>
            <Button
                label="Add a model"
                icon=icons::LuPlus
                look="primary"
                on_press=move || page.editing.set(Some(ModelEntry::default()))
            />
        </div>
        {page.submission.notice()}
        {placeholder(listed)}
        {rows}
        {move || {
            page
                .editing
                .get()
                .map(|model| model_form::dialog(
                    listed,
                    model,
                    Callback::new(move |()| page.editing.set(None)),
                ))
        }}
    }
    .into_any()
}

fn embeds(model: &ModelEntry) -> bool {
    model.protocol == ModelProtocol::Embeddings
}

/// The models for embeddings have a default of their own.
fn row(page: Page, model: ModelEntry, is_default: bool, has_fixed: bool) -> AnyView {
    let stored = StoredValue::new(model.clone());
    let (role, loss) = match embeds(&model) {
        true => ("Used for search", "Searches will do without it."),
        false => (
            "Default",
            "An agent that names it will not run until it names another.",
        ),
    };
    let make_default = move || {
        let name = stored.get_value().name;
        page.change(move |models| models.sort_by_key(|other| other.name != name));
    };
    let remove = move || {
        let name = stored.get_value().name;
        confirm(Confirmation {
            title: "Remove this model?",
            text: format!("The address and the key of “{name}” will be forgotten. {loss}"),
            action: "Remove",
            on_confirm: Arc::new(move || {
                let name = name.clone();
                page.change(move |models| models.retain(|other| other.name != name));
            }),
        });
    };
    let prices = (model.input_price.zip(model.output_price))
        .map(|(input, output)| format!("{input} in and {output} out, for a million tokens"));
    let actions = (!model.fixed).then(|| {
        view! {
            {(!is_default && !has_fixed)
                .then(|| {
                    view! {
                        <Button label="Make default" look="quiet small" on_press=make_default />
                    }
                })}
            <IconButton
                label="Edit"
                icon=icons::LuPencil
                look="small"
                on_press=move || page.editing.set(Some(stored.get_value()))
            />
            <IconButton label="Remove" icon=icons::LuTrash2 look="small" on_press=remove />
        }
    });
    view! {
        <li class="entry">
            <span class="tile agent">{icon(icons::LuSparkles)}</span>
            <div class="entry-text">
                <div class="entry-name">
                    <strong>{model.name}</strong>
                    {is_default.then(|| badge(Tone::Accent, role))}
                    {model.fixed.then(|| badge(Tone::Neutral, "Set by the server's environment"))}
                </div>
                <p class="muted">{format!("{} at {}", model.model, model.base_url)}</p>
                {prices.map(|text| view! { <p class="muted">{text}</p> })}
            </div>
            <div class="entry-actions">{actions}</div>
        </li>
    }
    .into_any()
}
