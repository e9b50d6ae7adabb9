//! The entries of a step's log.

use baton_api::{LogBody, LogEntry, LoggedMessage, VariableChange};
use leptos::prelude::*;
use serde_json::Value;

use crate::model::format::number;
use crate::ui::{Tone, ValueTree, notice};

/// `error` is the step's own, which is shown above the log and not again in it.
pub fn list(entries: Vec<LogEntry>, error: Option<String>) -> Vec<AnyView> {
    let is_repeat = |entry: &LogEntry| matches!(&entry.body, LogBody::Error { text } if Some(text) == error.as_ref());
    let entries = entries.into_iter().filter(|entry| !is_repeat(entry));
    entries
        .map(|entry| section(entry.title, body(entry.body)))
        .collect()
}

pub fn draft(text: String) -> AnyView {
    section(
        "Reply".to_owned(),
        view! { <p class="log-text draft">{text}</p> }.into_any(),
    )
}

pub fn changes(changes: Vec<VariableChange>) -> Option<AnyView> {
    let change = |VariableChange {
                      path,
                      before,
                      after,
                  }| {
        let before = (!before.is_null()).then(|| tree("was", before, false));
        view! { <div class="log-change">{tree(&path, after, true)} {before}</div> }
    };
    let title = (!changes.is_empty()).then(|| "Variables changed".to_owned())?;
    Some(section(
        title,
        changes.into_iter().map(change).collect_view().into_any(),
    ))
}

fn section(title: String, body: AnyView) -> AnyView {
    view! {
        <div class="log-entry">
            <p class="overline">{title}</p>
            {body}
        </div>
    }
    .into_any()
}

fn tree(name: &str, value: Value, is_open: bool) -> AnyView {
    view! { <ValueTree name value is_open /> }.into_any()
}

fn body(body: LogBody) -> AnyView {
    match body {
        LogBody::Text { text } => view! { <p class="log-text">{text}</p> }.into_any(),
        LogBody::Code { text } => view! { <pre class="log-text">{text}</pre> }.into_any(),
        LogBody::Error { text } => notice(Tone::Danger, text),
        LogBody::Data { value } => tree("value", value, true),
        LogBody::Messages { messages } => {
            let message = |LoggedMessage { role, text }| {
                view! {
                    <dt>{role}</dt>
                    <dd>{text}</dd>
                }
            };
            view! { <dl class="log-text log-messages">{messages.into_iter().map(message).collect_view()}</dl> }.into_any()
        }
        LogBody::Reply {
            text,
            model,
            input_tokens,
            output_tokens,
        } => {
            let is_empty = text.trim().is_empty();
            let usage = format!(
                "{model} · {} tokens in, {} out",
                number(input_tokens),
                number(output_tokens)
            );
            view! {
                <p class="log-text" class:muted=is_empty>{if is_empty { "No text.".to_owned() } else { text }}</p>
                <p class="muted">{usage}</p>
            }
            .into_any()
        }
    }
}
