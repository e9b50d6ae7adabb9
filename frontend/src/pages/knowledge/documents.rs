//! A base's documents, and how far their indexing has got.

use std::sync::Arc;

use baton_api::{DocumentState, KnowledgeBase, KnowledgeDocument};
use leptos::prelude::*;

use super::adding::{ADD, Adding};
use crate::browser::focus_soon;
use crate::client;
use crate::model::format::{count, file_size, number};
use crate::model::states::NodeState;
use crate::state::Remote;
use crate::ui::files::{file_chooser, take_drops};
use crate::ui::{
    Button, Confirmation, EmptyState, IconButton, Tone, attempt, confirm, icons, notice, state_icon,
};

/// A shorter list needs no filter.
const LONG_LIST: u32 = 10;

#[derive(Clone, Copy)]
pub(super) struct Documents {
    pub name: StoredValue<String>,
    pub described: Remote<KnowledgeBase>,
    pub filter: RwSignal<String>,
    pub can_write: Memo<bool>,
}

fn progress(base: &KnowledgeBase) -> String {
    let (total, embedding) = (
        count(base.total.into(), "document"),
        base.embedding.as_ref(),
    );
    let mut words = match base.waiting {
        0 => total,
        waiting => format!(
            "Indexing: {} of {total} done",
            number((base.total - waiting).into())
        ),
    };
    if base.unreadable > 0 {
        words += &format!(" · {} not read whole", number(base.unreadable.into()));
    }
    if let Some(own) = embedding.filter(|own| own.waiting > 0 && own.problem.is_none()) {
        words += &format!(" · embedding {}", count(own.waiting.into(), "passage"));
    }
    words
}

pub(super) fn section(page: Documents) -> AnyView {
    let base = page.described.value;
    let adding = Adding::new(page.name, page.described.loader);
    let take = Callback::new(move |files| {
        if page.can_write.get_untracked() {
            adding.add(files);
        }
    });
    let ((chooser, open), is_over) = (file_chooser(true, take), take_drops(take));
    let total = Memo::new(move |_| base.read().as_ref().map_or(0, |base| base.total));
    let status = Memo::new(move |_| base.read().as_ref().map(progress));
    let trouble = Memo::new(move |_| {
        let cause = base.read().as_ref()?.embedding.clone()?.problem?;
        Some(format!("Searches go by words alone, as {cause}."))
    });
    let rest = move || match base.read().as_ref()? {
        base if base.matching == 0 && base.total > 0 => {
            Some("No document has that in its name.".to_owned())
        }
        base => (base.matching as usize > base.documents.len()).then(|| {
            format!(
                "These are the first of {}. Filter to find the others.",
                number(base.matching.into())
            )
        }),
    };
    let documents = move || base.get().map(|base| base.documents).unwrap_or_default();
    let key = |document: &KnowledgeDocument| document.source.clone();
    view! {
        <section class="documents" class:dropping=is_over aria-label="Documents">
            <div class="knowledge-head">
                <h2>"Documents"</h2>
                <p class="muted" role="status">{status}</p>
                {chooser}
                <Button
                    label="Add documents"
                    icon=icons::LuPlus
                    look="primary"
                    attr:id=ADD
                    attr:hidden=move || !page.can_write.get()
                    on_press=open
                />
            </div>
            {move || trouble.get().map(|words| notice(Tone::Warning, words))}
            {move || page.described.failure.get().map(|failure| notice(Tone::Danger, failure.message))}
            {adding.list()}
            <input
                class="field"
                type="search"
                placeholder="Filter by name"
                aria-label="Filter documents by name"
                hidden=move || total.get() <= LONG_LIST && page.filter.read().is_empty()
                bind:value=page.filter
            />
            <Show when=move || total.get() == 0>
                <EmptyState
                    icon=icons::LuFileText
                    title="No documents yet"
                    text="Drop PDF, Word, Excel, HTML or text files here."
                />
            </Show>
            <ul><For each=documents key=key children=move |document| row(page, document) /></ul>
            <p class="muted">{rest}</p>
        </section>
    }
    .into_any()
}

fn facts(KnowledgeDocument { size, state, .. }: &KnowledgeDocument) -> (NodeState, String) {
    let size = file_size(*size);
    match state {
        DocumentState::Waiting => (NodeState::Running, format!("{size} · indexing")),
        DocumentState::Partial { problem } => (
            NodeState::Skipped,
            format!("Searched in part, as {problem}."),
        ),
        DocumentState::Unreadable { problem } => {
            (NodeState::Failed, format!("Not searched, as {problem}."))
        }
        DocumentState::Indexed {
            pages: Some(pages), ..
        } => (
            NodeState::Done,
            format!("{size} · {}", count((*pages).into(), "page")),
        ),
        DocumentState::Indexed { passages, .. } => (
            NodeState::Done,
            format!("{size} · {}", count((*passages).into(), "passage")),
        ),
    }
}

/// It outlasts a change of its state, so that it keeps the focus.
fn row(page: Documents, first: KnowledgeDocument) -> AnyView {
    let source = StoredValue::new(first.source.clone());
    let address = client::knowledge::document_address(&page.name.read_value(), &first.source);
    let facts = Memo::new(move |_| {
        let base = page.described.value.read();
        let mut all = base.iter().flat_map(|base| &base.documents);
        facts(all.find(|own| own.source == first.source).unwrap_or(&first))
    });
    let delete = move || {
        let (name, source) = (page.name.get_value(), source.get_value());
        confirm(Confirmation {
            title: "Delete this document?",
            text: format!("“{source}” will be deleted for good, and no search will find it."),
            action: "Delete",
            on_confirm: Arc::new(move || {
                let request = client::knowledge::delete_document(&name, &source);
                attempt(async move {
                    request.await.or_else(client::Failure::unless_gone)?;
                    page.described.reload();
                    focus_soon(format!("#{ADD}"));
                    Ok(())
                });
            }),
        });
    };
    view! {
        <li class="document">
            {move || state_icon(facts.read().0)}
            <div>
                <a href=address download>{source.get_value()}</a>
                <p class="muted">{move || facts.get().1}</p>
            </div>
            <IconButton
                label=format!("Delete {}", source.get_value())
                icon=icons::LuTrash2
                look="small"
                attr:hidden=move || !page.can_write.get()
                on_press=delete
            />
        </li>
    }
    .into_any()
}
