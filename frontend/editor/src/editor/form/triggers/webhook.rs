//! A webhook: its address, its secret, a command to try it with, and its fields in the file.

use std::sync::Arc;

use baton_api::TriggerStatus;
use baton_edit::{Target, child};
use baton_frontend::browser::brief_time;
use baton_frontend::client;
use baton_frontend::model::curl;
use baton_frontend::state::Remote;
use baton_frontend::ui::form::{check_box, form_row};
use baton_frontend::ui::{
    Button, Confirmation, Dialog, IconButton, Submission, confirm, copy_text, icons,
};
use baton_lang::catalogue::WEBHOOK;
use leptos::prelude::*;

use super::super::super::state::Editor;
use super::super::binding::Binding;
use super::super::control::labelled;
use super::parts::{field_of, loose_problems};

pub(super) fn section(
    editor: Editor,
    saved_id: Memo<Option<String>>,
    status: Remote<TriggerStatus>,
) -> AnyView {
    let has_one = Memo::new(move |_| editor.document.last_parsed.read().program.webhook.is_some());
    let toggle = Callback::new(move |is_on| editor.change(|draft| draft.set_webhook(is_on)));
    let target = |key| Target::Field {
        base: child(&[], "webhook"),
        field: field_of(WEBHOOK, key),
        siblings: WEBHOOK,
    };
    let is_saved = Memo::new(move |_| {
        let saved = || {
            editor.library.value.with(|library| {
                let id = saved_id.get()?;
                let entry = library.as_ref()?.entries.iter().find(|own| own.id == id)?;
                Some(entry.triggers.iter().any(|own| own.is_webhook))
            })
        };
        saved().unwrap_or(false)
    });
    let details = move || {
        view! {
            <div class="row hook">
                <Show when=move || is_saved.get() fallback=|| view! { <p class="muted">"Save to get its address and a secret."</p> }>
                    {move || untrack(|| access(editor, saved_id, status))}
                </Show>
                {key_choice(editor, target("key"))}
                {labelled(editor, target("disabled"), "Switched off")}
            </div>
        }
    };
    view! {
        <fieldset class="rows">
            <legend class="form-label">"Webhook"</legend>
            {check_box("Let another system start it", has_one.into(), toggle)}
            {loose_problems(editor, child(&[], "webhook"), move |_| vec![target("disabled")])}
            {move || has_one.get().then(|| untrack(details))}
        </fieldset>
    }
    .into_any()
}

fn copyable(label: &'static str, name: &'static str, text: Signal<String>) -> AnyView {
    view! {
        <div class="copyable">
            <span class="form-label">{label}</span>
            <IconButton label=format!("Copy the {name}") icon=icons::LuCopy look="small" on_press=move || copy_text(&text.get_untracked()) />
            <code>{text}</code>
        </div>
    }
    .into_any()
}

fn access(
    editor: Editor,
    saved_id: Memo<Option<String>>,
    status: Remote<TriggerStatus>,
) -> AnyView {
    let url = Memo::new(move |_| {
        status
            .value
            .read()
            .as_ref()
            .map(|own| own.hook_url.clone())
            .unwrap_or_default()
    });
    let made_at = Memo::new(move |_| status.value.read().as_ref()?.secret_made_at);
    let command = move |secret: Option<&str>| {
        curl::delivery(
            &url.read(),
            secret,
            &editor.document.last_parsed.read().program.inputs,
        )
    };
    let (submission, fresh) = (Submission::default(), RwSignal::new(None::<String>));
    let make = move || {
        let request = client::triggers::make_secret(saved_id.get_untracked().unwrap_or_default());
        submission.send(async move {
            fresh.try_set(Some(request.await?.secret));
            status.reload();
            Ok(())
        });
    };
    let ask = move || {
        match made_at.get_untracked() {
        None => make(),
        Some(_) => confirm(Confirmation {
            title: "Replace the secret?",
            text: "The present one stops working at once, so its senders are refused until they have the new one.".to_owned(),
            action: "Replace",
            on_confirm: Arc::new(make),
        }),
    }
    };
    let once = move |secret: String| {
        let close = move || fresh.set(None);
        let line = untrack(|| command(Some(&secret)));
        view! {
            <Dialog title="Webhook secret" on_close=close holds_fast=true>
                <div class="dialog-body">
                    <p>"Copy it now, as it is not shown again. A sender signs with it, or sends it as a Bearer token."</p>
                    {copyable("Secret", "secret", secret.into())}
                    {copyable("This starts a run", "command with the secret", line.into())}
                </div>
                <div class="dialog-foot"><Button label="Done" look="primary" on_press=close /></div>
            </Dialog>
        }
    };
    view! {
        <div class="hook-access" hidden=move || url.read().is_empty()>
            {copyable("Address", "address", url.into())}
            <div class="hook-secret">
                <span class="muted">
                    {move || made_at.get().map_or("It needs a secret.".to_owned(), |at| format!("Secret made {}", brief_time(at)))}
                </span>
                <button type="button" class="button small" class:primary=move || made_at.read().is_none() on:click=move |_| ask()>
                    {move || if made_at.read().is_some() { "Replace the secret" } else { "Make a secret" }}
                </button>
            </div>
            {submission.notice()}
            <details class="more" hidden=move || made_at.read().is_none()>
                <summary>"Try it"</summary>
                {copyable("With the secret in SECRET", "command", Signal::derive(move || command(None)))}
            </details>
        </div>
        {move || fresh.get().map(once)}
    }
    .into_any()
}

/// A formula of the author's own is among the choices too.
fn key_choice(editor: Editor, target: Target) -> AnyView {
    let binding = Binding::new(editor, target);
    let options = move || {
        let (draft, written) = (editor.document.last_parsed.read(), binding.value.get());
        let of_input = |name: &str| {
            (
                format!("=Workflow.Inputs.{}", baton_fx::spelled(name)),
                format!("It has the same {name}"),
            )
        };
        let mut choices = vec![(String::new(), "Its sender says so".to_owned())];
        choices.extend(draft.program.inputs.iter().map(|own| of_input(&own.name)));
        if choices.iter().all(|(value, _)| *value != written) {
            choices.push((written.clone(), written.clone()));
        }
        let option = |(value, label): (String, String)| {
            view! { <option prop:selected=value == written value=value>{label}</option> }
        };
        choices.into_iter().map(option).collect_view()
    };
    let list = view! {
        <select class="field" on:change=move |event| binding.write(&event_target_value(&event))>{options}</select>
    };
    form_row(
        "A delivery is a repeat if",
        "For 7 days, a repeat starts nothing.",
        list.into_any(),
    )
}
