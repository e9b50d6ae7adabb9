//! The audit log.

use baton_api::{AuditEntry, AuditPage};
use leptos::prelude::*;

use crate::browser::local_time;
use crate::client;
use crate::model::people::audit_action;
use crate::model::route::Route;
use crate::state::Remote;
use crate::ui::{Pager, placeholder_while_outdated};

pub(super) fn page(is_shown: Signal<bool>) -> AnyView {
    let pager = Pager::default();
    let page = Remote::<AuditPage>::new(move || {
        is_shown
            .get()
            .then(|| client::people::audit(pager.before().as_deref()))
    });
    let rows = move || {
        let entries = page.value.get().filter(|_| !page.is_outdated())?.entries;
        Some(entries.into_iter().map(row).collect_view())
    };
    let next = Memo::new(move |_| page.value.read().as_ref()?.next.clone());
    view! {
        <p class="muted">"Who signed in, saved, answered and changed settings, people and keys. It never holds what anybody said."</p>
        {placeholder_while_outdated(page)}
        <ol class="audit">{rows}</ol>
        {pager.buttons(next)}
    }
    .into_any()
}

fn row(entry: AuditEntry) -> AnyView {
    let AuditEntry {
        at,
        actor,
        action,
        target,
        detail,
    } = entry;
    // A run's entry has its id as the target, and its workflow as the detail.
    let is_of_a_run = action.starts_with("run.") && !target.contains(' ');
    let (subject, detail) = match is_of_a_run {
        true => (
            view! { <a href=Route::Run(target).address() target="_blank">{detail}</a> }.into_any(),
            String::new(),
        ),
        false if target == actor && !action.starts_with("user.") => (().into_any(), detail),
        false => (view! { <strong>{target}</strong> }.into_any(), detail),
    };
    view! {
        <li>
            <p>
                {audit_action(&action).to_owned()} " " {subject}
                {(!detail.is_empty()).then(|| view! { <span class="muted">" · " {detail}</span> })}
            </p>
            <p class="muted">{actor} " · " {local_time(at)}</p>
        </li>
    }
    .into_any()
}
