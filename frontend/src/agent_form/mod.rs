//! Making and changing a Prompt agent, in a form beside a place to try it, and its YAML.

mod editing;
mod fields;
mod reply_fields;
mod tools;
mod trial;

use std::sync::Arc;

use baton_api::{FileText, ToolList};
use leptos::prelude::*;

use crate::browser::{recall, remember};
use crate::client;
use crate::state::{LibraryState, Remote, Stream};
use crate::ui::form::watched;
use crate::ui::{
    Button, Confirmation, Dialog, Tone, confirm, notice, placeholder, refusal_notice, tabs,
};
use editing::{Editing, Task, discard_draft};

const NEW_AGENT: &str =
    "kind: Prompt\nname: New agent\ninstructions: You are a helpful assistant.\n";

const TAB_KEY: &str = "baton.agent.tab";
const TABS: [(&str, &str); 2] = [("try", "Try it"), ("yaml", "YAML")];

/// The page that the form opens over.
#[derive(Clone, Copy)]
pub struct Host {
    pub library: LibraryState,
    pub stream: Stream,
    pub on_saved: Callback<FileText>,
    pub on_close: Callback<()>,
}

/// Without a file id, the agent is a new one.
pub fn dialog(host: Host, id: Option<String>) -> AnyView {
    let (is_new, id) = (id.is_none(), StoredValue::new(id));
    let file = Remote::<FileText>::new(move || id.get_value().as_deref().map(client::files::get));
    let (tools, is_dirty) = (
        Remote::<ToolList>::new(|| Some(client::settings::tools())),
        RwSignal::new(false),
    );
    // Escape has closed the dialog by the time that it can be asked about, so it is opened again.
    let close = move || {
        if !is_dirty.get_untracked() {
            return host.on_close.run(());
        }
        let dialog = document().query_selector(".agent-form").ok().flatten();
        let _ = dialog.map(|dialog| {
            wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlDialogElement>(dialog).show_modal()
        });
        let (title, text) = (
            "Discard your changes?",
            "They have not been saved.".to_owned(),
        );
        confirm(Confirmation {
            title,
            text,
            action: "Discard",
            on_confirm: Arc::new(move || {
                discard_draft(id.get_value().as_deref());
                host.on_close.run(())
            }),
        });
    };
    let library = host.library.files;
    let awaits_models =
        Memo::new(move |_| library.value.read().is_none() && library.failure.read().is_none());
    let content = move || match file.value.get() {
        _ if awaits_models.get() => placeholder(library),
        None if !is_new => placeholder(file),
        file => untrack(|| {
            panes(
                Editing::start(host, file, NEW_AGENT, is_dirty),
                tools,
                close.into(),
            )
        }),
    };
    view! {
        <Dialog
            title=if is_new { "New agent" } else { "Edit the agent" }
            class="agent-form"
            on_close=close
        >
            {content}
        </Dialog>
    }
    .into_any()
}

const YAML_ONLY: &str = "The form cannot show this file, which has a problem or is an export of Foundry's. Change it as YAML.";

fn panes(editing: Editing, tools: Remote<ToolList>, close: Callback<()>) -> AnyView {
    let problems = move || {
        let tone = |is_blocking| {
            if is_blocking {
                Tone::Danger
            } else {
                Tone::Neutral
            }
        };
        editing
            .diagnostics
            .get()
            .into_iter()
            .map(|found| {
                notice(
                    tone(found.is_blocking()),
                    format!("Line {}: {}", found.line, found.message),
                )
            })
            .collect_view()
    };
    let on_input = move |event| {
        editing.text.set(event_target_value(&event));
        editing.push(Task::Read);
    };
    let beside = move |tab| match tab {
        "try" => trial::pane(editing),
        _ => view! {
            <textarea
                class="field code"
                spellcheck="false"
                aria-label="YAML"
                prop:value=editing.text
                on:input=on_input
            ></textarea>
        }
        .into_any(),
    };
    let last = TABS
        .iter()
        .find(|(tab, _)| recall(TAB_KEY).as_deref() == Some(tab));
    let tab = watched(last.unwrap_or(&TABS[0]).0, |tab| {
        remember(TAB_KEY, Some(tab))
    });
    Effect::new(move |_| (!editing.is_readable.get()).then(|| tab.set("yaml")));
    view! {
        <div class="agent-panes">
            <div>
                {move || {
                    (!editing.is_readable.get() && editing.fields.read().is_none())
                        .then(|| notice(Tone::Neutral, YAML_ONLY.to_owned()))
                }}
                <fieldset class="agent-fields" disabled=move || !editing.is_readable.get()>
                    {move || {
                        editing
                            .fields
                            .get()
                            .map(|written| untrack(|| fields::all(editing, written, tools)))
                    }}
                </fieldset>
            </div>
            <div class="agent-beside">
                {tabs("Beside the form", &TABS, tab, ().into_any(), beside)} {problems}
            </div>
        </div>
        {move || editing.refusal.get().map(refusal_notice)}
        <div class="dialog-foot">
            <Button label="Cancel" on_press=close />
            <Button label="Save" look="primary" on_press=move || editing.push(Task::Save) />
        </div>
    }
    .into_any()
}
