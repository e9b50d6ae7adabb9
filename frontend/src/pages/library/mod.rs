//! Agents & Workflows: everything in the agents folder, and what can be done with it.

mod archives;
mod authoring;
mod entry;
mod job_form;
mod state;

use baton_api::{EntryKind, LibraryEntry};
use leptos::prelude::*;

use crate::state::AppState;
use crate::ui::{Dialog, EmptyState, Submission, Tone, icon, icons, notice, placeholder};
use state::LibraryDialog;

pub fn dialogs(app: AppState) -> AnyView {
    let is_open =
        move || app.navigation.is_library_open.get() && app.viewer.me.value.read().is_some();
    view! { <Show when=is_open>{list(app)}</Show> }.into_any()
}

fn list(app: AppState) -> AnyView {
    let is_author = untrack(|| app.viewer.is_author());
    let dialog = LibraryDialog {
        app,
        is_author,
        job: RwSignal::new(None),
        submission: Submission::default(),
        picker: NodeRef::new(),
    };
    let search = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let (library, wanted) = (
            app.library.files.value.read(),
            search.read().trim().to_lowercase(),
        );
        let matches = |entry: &&LibraryEntry| {
            [&entry.name, &entry.id, &entry.description]
                .iter()
                .any(|text| text.to_lowercase().contains(&wanted))
        };
        Some(
            library
                .as_ref()?
                .entries
                .iter()
                .filter(|entry| is_author || entry.kind == EntryKind::Workflow)
                .filter(matches)
                .map(|entry| entry.id.clone())
                .collect::<Vec<_>>(),
        )
    });
    let nothing = move || match search.read().is_empty() {
        true => {
            view! { <EmptyState icon=icons::LuWorkflow title="No workflows yet" text="Those that an author opens to you appear here." /> }
        }
        false => {
            view! { <EmptyState icon=icons::LuSearch title="Nothing matches" text="Try another name, or part of a description." /> }
        }
    };
    let model = move || {
        let library = app.library.files.value.read();
        Some(
            library
                .as_ref()?
                .model
                .as_ref()
                .map_or("No model connected".to_owned(), |model| {
                    format!("Model: {model}")
                }),
        )
    };
    view! {
        <Dialog
            title=if is_author { "Agents & Workflows" } else { "Workflows" }
            class="library"
            on_close=move || app.navigation.is_library_open.set(false)
        >
            <div class="library-search">
                {icon(icons::LuSearch)}
                <input
                    class="field"
                    placeholder="Search"
                    aria-label=if is_author { "Search agents and workflows" } else { "Search workflows" }
                    autofocus
                    bind:value=search
                /> {is_author.then(|| authoring::create_menu(dialog))}
            </div>
            {move || app.library.read_only().map(|reason| notice(Tone::Neutral, reason))}
            {dialog.submission.notice()}
            <div class="library-list" tabindex="-1">
                {placeholder(app.library.files)} <ul>
                    <For
                        each=move || found.get().unwrap_or_default()
                        key=String::clone
                        children=move |id| entry::row(dialog, id)
                    />
                </ul> <Show when=move || found.read().as_ref().is_some_and(Vec::is_empty)>
                    {nothing}
                </Show> {is_author.then(|| authoring::deleted_files(dialog))}
            </div>
            <div class="dialog-foot library-foot" hidden=!is_author>
                <span>"Files in the agents folder appear here as they change."</span>
                <span>{model}</span>
            </div>
            {is_author.then(|| archives::importer(dialog))}
        </Dialog>
        {move || dialog.job.get().map(|entry| job_form::dialog(dialog, entry))}
    }
    .into_any()
}
