//! Documents on their way to a base. They go one at a time, and go on if the page is left.

use baton_api::LARGEST_UPLOAD;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use web_sys::File;

use crate::browser::{focus_soon, unique_id};
use crate::client;
use crate::state::Loader;
use crate::ui::{Button, IconButton, Submission, icon, icons, toast};

/// The id of the button that adds documents.
pub(super) const ADD: &str = "add-documents";

#[derive(Clone, PartialEq)]
enum Progress {
    /// From 0 to 1.
    Sending(f64),
    /// The base has another document of its name.
    Clash,
    Failed(String),
}

#[derive(Clone)]
struct Transfer {
    key: String,
    file: SendWrapper<File>,
    progress: ArcRwSignal<Progress>,
}

#[derive(Clone, Copy)]
pub(super) struct Adding {
    base: StoredValue<String>,
    documents: Loader,
    transfers: RwSignal<Vec<Transfer>>,
    queue: Submission,
}

impl Adding {
    pub fn new(base: StoredValue<String>, documents: Loader) -> Self {
        Self {
            base,
            documents,
            transfers: RwSignal::default(),
            queue: Submission::default(),
        }
    }

    pub fn add(self, files: Vec<File>) {
        for file in files {
            let transfer = Transfer {
                key: unique_id(),
                file: SendWrapper::new(file),
                progress: ArcRwSignal::new(Progress::Sending(0.0)),
            };
            self.transfers.write().push(transfer.clone());
            self.send(transfer, false);
        }
    }

    fn remove(self, key: &str) {
        self.transfers
            .try_update(|all| all.retain(|one| one.key != key));
    }

    fn send(
        self,
        Transfer {
            key,
            file,
            progress,
        }: Transfer,
        replaces: bool,
    ) {
        if file.size() > LARGEST_UPLOAD as f64 {
            return progress.set(Progress::Failed(
                "It is larger than the limit of 50 MB.".to_owned(),
            ));
        }
        progress.set(Progress::Sending(0.0));
        let (base, sent) = (self.base.get_value(), progress.clone());
        self.queue.send_in_turn(async move {
            let on_progress = move |part| sent.set(Progress::Sending(part));
            match client::knowledge::add_document(&base, &file, replaces, on_progress).await {
                Ok(()) => self.remove(&key),
                Err(failure) if self.transfers.is_disposed() => toast(format!(
                    "{} was not added: {}",
                    file.name(),
                    failure.message
                )),
                Err(failure) if failure.is_conflict() => progress.set(Progress::Clash),
                Err(failure) => progress.set(Progress::Failed(failure.message)),
            }
            self.documents.reload();
            Ok(())
        });
    }

    fn row(self, transfer: Transfer) -> AnyView {
        let (name, progress) = (
            transfer.file.name(),
            RwSignal::from(transfer.progress.clone()),
        );
        let part = move || match progress.get() {
            Progress::Sending(part) => Some(part.to_string()),
            _ => None,
        };
        let problem = move || match progress.get() {
            Progress::Sending(_) => String::new(),
            Progress::Clash => "Another document has this name.".to_owned(),
            Progress::Failed(cause) => cause,
        };
        let key = transfer.key.clone();
        let dismiss = move || {
            self.remove(&key);
            focus_soon(format!("#{ADD}"));
        };
        let replace = move || {
            if progress.get_untracked() == Progress::Clash {
                self.send(transfer.clone(), true);
                focus_soon(format!("#{ADD}"));
            }
        };
        view! {
            <div class="file">
                {icon(icons::LuFile)}
                <span class="file-name" title=name.clone()>{name.clone()}</span>
                <progress aria-label="Uploading" value=part hidden=move || part().is_none()></progress>
                <Button label="Replace" look="small" attr:hidden=move || progress.get() != Progress::Clash on_press=replace />
                <IconButton
                    label=format!("Leave out {name}")
                    icon=icons::LuX
                    look="small"
                    attr:hidden=move || part().is_some()
                    on_press=dismiss
                />
                <span class="file-problem" role="alert">{problem}</span>
            </div>
        }
        .into_any()
    }

    pub fn list(self) -> AnyView {
        view! {
            <div class="files">
                <For each=move || self.transfers.get() key=|one| one.key.clone() children=move |one| self.row(one) />
            </div>
        }
        .into_any()
    }
}
