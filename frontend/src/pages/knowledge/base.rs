//! One knowledge base, kept fresh while it is indexed.

use std::sync::Arc;
use std::time::Duration;

use baton_api::{KnowledgeBase, KnowledgeList};
use leptos::prelude::*;

use super::documents::{self, Documents};
use super::search;
use crate::browser::focus_soon;
use crate::client;
use crate::model::format::count;
use crate::model::route::{Route, editor_address};
use crate::state::{AppState, Remote};
use crate::ui::{Button, Confirmation, EmptyState, attempt, confirm, icons, placeholder};

const TICK: Duration = Duration::from_millis(500);
/// A base at rest is looked at once in so many ticks, as others may change its folder.
const TICKS_AT_REST: u32 = 10;

fn follow(described: Remote<KnowledgeBase>) {
    let ticks = std::cell::Cell::new(0_u32);
    let tick = move || {
        let is_at_work = |base: &KnowledgeBase| {
            let embedding = base.embedding.as_ref();
            base.waiting > 0
                || embedding.is_some_and(|own| own.waiting > 0 && own.problem.is_none())
        };
        let is_due = ticks.replace(ticks.get() + 1) % TICKS_AT_REST == TICKS_AT_REST - 1
            || described
                .value
                .read_untracked()
                .as_ref()
                .is_some_and(is_at_work);
        if is_due && !document().hidden() {
            described.reload();
        }
    };
    if let Ok(timer) = set_interval_with_handle(tick, TICK) {
        on_cleanup(move || timer.clear());
    }
}

pub(super) fn pane(
    app: AppState,
    name: String,
    can_write: Memo<bool>,
    list: Remote<KnowledgeList>,
) -> AnyView {
    let (name, filter) = (StoredValue::new(name), RwSignal::new(String::new()));
    let described = Remote::<KnowledgeBase>::new(move || {
        app.session.stream.track_library();
        Some(client::knowledge::describe(
            &name.read_value(),
            &filter.read(),
        ))
    });
    follow(described);
    let delete = move || {
        let (name, base) = (name.get_value(), described.value.get_untracked());
        let (total, users) = base.map_or((0, 0), |base| (base.total, base.used_by.len()));
        let warning = if users > 0 {
            " The workflows and agents that search it will not run."
        } else {
            ""
        };
        confirm(Confirmation {
            title: "Delete this knowledge base?",
            text: format!(
                "“{name}” and its {} will be deleted for good.{warning}",
                count(total.into(), "document")
            ),
            action: "Delete",
            on_confirm: Arc::new(move || {
                let request = client::knowledge::delete(&name);
                attempt(async move {
                    request.await.or_else(client::Failure::unless_gone)?;
                    if list
                        .value
                        .try_set(Some(client::knowledge::list().await?))
                        .is_none()
                    {
                        list.reload();
                        app.navigation.replace_with(Route::Knowledge(None));
                        focus_soon("#new-base");
                    }
                    Ok(())
                });
            }),
        });
    };
    let used_by = Memo::new(move |_| {
        described
            .value
            .read()
            .as_ref()
            .map(|base| base.used_by.clone())
    });
    let users = move || {
        let users = used_by.get().unwrap_or_default();
        let lead = match users.is_empty() {
            true => {
                "Nothing uses it yet. Add the step “Search documents” to a workflow, or tick it among an agent's tools."
            }
            false => "Used by",
        };
        let link = |(id, name): (String, String)| view! { <a href=editor_address(&id)>{name}</a> };
        view! { <span>{lead}</span> {users.into_iter().map(link).collect_view()} }
    };
    let state = Memo::new(move |_| (described.is_not_found(), described.loader.has_value.get()));
    let content = move || {
        match state.get() {
        (true, _) => view! {
            <EmptyState icon=icons::LuBookOpen title="No such knowledge base" text="It may have been deleted." />
        }
        .into_any(),
        (_, false) => placeholder(described),
        _ => untrack(|| view! {
            <div class="knowledge-panes">
                {documents::section(Documents { name, described, filter, can_write })}
                {search::section(name, described)}
            </div>
            <div class="knowledge-foot">
                <p class="muted">{users}</p>
                <Button
                    label="Delete knowledge base"
                    icon=icons::LuTrash2
                    look="quiet small"
                    attr:hidden=move || !can_write.get()
                    on_press=delete
                />
            </div>
        }
        .into_any()),
    }
    };
    content.into_any()
}
