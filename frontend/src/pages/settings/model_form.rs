//! Adding or changing one model.

use baton_api::{Cost, ModelEntry, ModelList, ModelProtocol, ModelTest};
use leptos::prelude::*;

use crate::client;
use crate::model::format::duration;
use crate::state::Remote;
use crate::ui::form::{FormDialog, choices, drop_down, form_row, text_box, watched};
use crate::ui::{Button, Submission, Tone, notice};

/// Each provider's address, and its name.
const PRESETS: &[(&str, &str)] = &[
    ("https://api.openai.com/v1", "OpenAI"),
    ("https://NAME.openai.azure.com/openai/v1", "Azure OpenAI"),
    ("https://api.anthropic.com/v1", "Anthropic"),
    (
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "Gemini",
    ),
    ("http://localhost:11434/v1", "Ollama"),
    ("", "Any compatible address"),
];
const PROTOCOLS: [(ModelProtocol, &str, &str); 3] = [
    (ModelProtocol::Chat, "", "Chat Completions"),
    (ModelProtocol::Responses, "responses", "Responses"),
    (
        ModelProtocol::Embeddings,
        "embeddings",
        "Embeddings, for search",
    ),
];

/// Saves the list of models as `change` leaves it.
pub(super) async fn change_models(
    listed: Remote<ModelList>,
    change: impl FnOnce(&mut Vec<ModelEntry>),
) -> client::Result<()> {
    let mut list = client::settings::models().await?;
    change(&mut list.models);
    client::settings::save_models(&list).await?;
    listed.reload();
    Ok(())
}

pub(super) fn dialog(
    listed: Remote<ModelList>,
    old: ModelEntry,
    on_close: Callback<()>,
) -> AnyView {
    let is_new = old.stored_as.is_none();
    let address = if is_new { PRESETS[0].0 } else { &old.base_url };
    let known = PRESETS
        .iter()
        .find(|(preset, _)| *preset == address)
        .map_or("", |(preset, _)| preset);
    let protocol = PROTOCOLS.iter().find(|(own, ..)| *own == old.protocol);
    let protocol = protocol.map_or("", |(_, value, _)| value);
    let [address, name, model, key, protocol] =
        [address, &old.name, &old.model, "", protocol].map(|text| RwSignal::new(text.to_owned()));
    let preset = watched(known.to_owned(), move |preset| address.set(preset.clone()));
    let key_help = if old.has_key {
        "A key is stored. Leave this empty to keep it."
    } else {
        "It stays on the server, and is never shown again. A local model needs none."
    };
    let prices = [old.input_price, old.output_price]
        .map(|price| RwSignal::new(price.map(|own| own.to_string()).unwrap_or_default()));
    let old = StoredValue::new(old);
    let entry = move || ModelEntry {
        name: name.get_untracked(),
        base_url: address.get_untracked(),
        model: model.get_untracked(),
        api_key: Some(key.get_untracked()).filter(|key| !key.is_empty()),
        protocol: (PROTOCOLS.iter())
            .find(|(_, value, _)| *value == protocol.get_untracked())
            .map_or(ModelProtocol::Chat, |(own, ..)| *own),
        input_price: Cost::parse(&prices[0].get_untracked()),
        output_price: Cost::parse(&prices[1].get_untracked()),
        ..old.get_value()
    };
    let verdict = RwSignal::new(None);
    let (is_testing, saving) = (RwSignal::new(false), Submission::default());
    Effect::new(move || {
        [address, model, key, protocol]
            .iter()
            .for_each(Track::track);
        verdict.set(None);
    });
    let refuses_prices = move || {
        let mut typed = prices.iter().map(GetUntracked::get_untracked);
        let is_bad = typed.any(|text| !text.trim().is_empty() && Cost::parse(&text).is_none());
        let reason = "A price is a number with a point and no sign, such as 0.4.";
        saving.refusal.set(is_bad.then(|| reason.to_owned()));
        is_bad
    };
    let test = move || {
        // A slow answer must not overtake the verdict on a later test.
        if is_testing.get_untracked() || refuses_prices() {
            return;
        }
        is_testing.set(true);
        let entry = entry();
        verdict.set(Some((Tone::Neutral, "Asking the model…".to_owned())));
        leptos::task::spawn_local(async move {
            verdict.set(Some(match client::settings::test_model(&entry).await {
                Ok(ModelTest {
                    reply,
                    milliseconds,
                    remarks,
                }) => {
                    let answer =
                        format!("It answered in {}: {reply}", duration(milliseconds as i64));
                    (Tone::Success, [remarks, vec![answer]].concat().join(" "))
                }
                Err(failure) => (Tone::Danger, failure.message),
            }));
            is_testing.set(false);
        });
    };
    let tools = move || view! { <Button label="Test connection" look="apart" on_press=test /> };
    // The name that an earlier save gave it, which holds if only the answer was lost.
    let tried = StoredValue::new(None::<String>);
    let submit = move || {
        if refuses_prices() {
            return;
        }
        let mut entry = entry();
        let put = move |models: &mut Vec<ModelEntry>| {
            let place_of = |name: &Option<String>| {
                (models.iter()).position(|other| !other.fixed && other.stored_as == *name)
            };
            let place = place_of(&entry.stored_as).or(place_of(&tried.try_get_value().flatten()));
            let name = [&entry.name, &entry.model].map(|name| name.trim().to_owned());
            let name = name.into_iter().find(|name| !name.is_empty());
            if place_of(&name).is_none() {
                tried.try_set_value(name);
            }
            match place {
                Some(place) => {
                    entry.stored_as = models[place].stored_as.take();
                    models[place] = entry;
                }
                None => models.push(entry),
            }
        };
        verdict.set(None);
        saving.send(async move {
            change_models(listed, put).await?;
            on_close.try_run(());
            Ok(())
        });
    };
    view! {
        <FormDialog
            title=if is_new { "Add a model" } else { "Edit the model" }
            action="Save"
            on_submit=submit
            on_close
            tools
            is_busy=saving.is_busy
        >
            {form_row("Provider", "", drop_down(choices(PRESETS), preset))}
            {form_row("Address", "", text_box("text", address))}
            {form_row("Key", key_help, text_box("password", key))}
            {form_row(
                "Model",
                "As the provider calls it. On Azure, the deployment.",
                text_box("text", model),
            )}
            <div class="form-columns">
                {form_row("Name in Baton", "Optional.", text_box("text", name))}
                {form_row(
                    "Protocol",
                    "",
                    drop_down(
                        choices(&PROTOCOLS.map(|(_, value, label)| (value, label))),
                        protocol,
                    ),
                )}
            </div>
            <div class="form-columns" hidden=move || *protocol.read() == "embeddings">
                {form_row("Input price", "Optional, for a million tokens.", text_box("text", prices[0]))}
                {form_row("Output price", "In one currency throughout.", text_box("text", prices[1]))}
            </div>
            <div role="status">
                {move || verdict.get().map(|(tone, message)| notice(tone, message))}
            </div>
            {saving.notice()}
        </FormDialog>
    }
    .into_any()
}
