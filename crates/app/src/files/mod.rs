//! Reading, saving and deleting the agents folder's files, and their versions.

mod agent_form;
mod evaluation_files;
mod knowledge;
mod names;
mod package;
mod paths;
mod receipts;
mod releases;
mod sharing;
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_api::{FileText, FileVersion, NewFile, SaveFile, UNSAVED_WORKFLOW};
use baton_runtime::{now, read_text};
use baton_store::{Store, VersionCause, VersionRecord, hash};
use serde_json::json;
use tokio::task::block_in_place;

use crate::access::{Access, Author};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::sources::{Sources, examples};
pub use evaluation_files::EvaluationFiles;
pub use knowledge::Knowledge;
use names::{check_name, free_id};
pub use package::{LARGEST_ARCHIVE, Package, clash_of};
use paths::{confined, new_path, slug, write_inside};
pub use releases::Releases;
pub use tests::Tests;

#[derive(Clone)]
pub struct Files {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) audit: Audit,
    pub(crate) sources: Arc<Sources>,
}

fn file_text(id: String, text: String) -> FileText {
    let revision = hash(&text);
    FileText {
        id,
        revision,
        text,
        followed_by: Vec::new(),
    }
}

impl Files {
    pub fn read(&self, _: &Author, id: String) -> Result<FileText> {
        let path = self.path_of(&id).ok_or_else(|| Error::not_found("file"))?;
        Ok(file_text(id, read_text(&path).map_err(Error::invalid)?))
    }

    /// Its id is made from its name, with a number added if that is taken.
    pub async fn create(
        &self,
        author: &Author,
        file: NewFile,
        key: Option<&str>,
    ) -> Result<FileText> {
        let folder = self.access.authoring(author)?;
        let lock = self.store.lock_files().await?;
        let make = async {
            let library = self.sources.library();
            let id =
                block_in_place(|| free_id(&slug(&file.name, UNSAVED_WORKFLOW), &library, folder));
            block_in_place(|| check_name(&id, &file.text, &library))?;
            let path = new_path(folder, &id)?;
            // An earlier file of that id may have been taken off the disk.
            self.sources.withdraw(&lock, &id).await?;
            Ok(self
                .write(author, folder, &path, id, file.text.clone())
                .await?
                .id)
        };
        let id = self
            .once(author, &lock, key, json!(["create", file.text]), make)
            .await?;
        self.adopt(author, file.test_runs, &id).await?;
        Ok(file_text(id, file.text))
    }

    /// Gives a new file the runs that were made of its text while it had no id.
    async fn adopt(&self, author: &Author, runs: Vec<String>, file: &str) -> Result<()> {
        for id in runs {
            match self.access.run(author, &id.into()).await {
                Ok(run) if run.is_own() && run.test && run.workflow == UNSAVED_WORKFLOW => {
                    self.store.move_run(&run, file).await?
                }
                Ok(_) | Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Refuses if the file has changed since it was read. Workflows that name it follow a new name.
    pub async fn save(&self, author: &Author, id: String, file: SaveFile) -> Result<FileText> {
        let folder = self.access.authoring(author)?;
        let _lock = self.store.lock_files().await?;
        let path = self
            .path_of(&id)
            .map_or_else(|| new_path(folder, &id), Ok)?;
        let found = confined(folder, &path)?.exists().then(|| read_text(&path));
        let found = found.transpose().map_err(Error::invalid)?;
        if found.as_deref().map(hash) != file.base {
            let reason = match found {
                Some(_) => "the file has changed on disk",
                None => "the file has been deleted from disk",
            };
            return Err(Error::Conflict(reason.to_owned()));
        }
        let before = self.sources.library();
        block_in_place(|| check_name(&id, &file.text, &before))?;
        if let Some(found) = found {
            self.keep(author, &id, VersionCause::Replaced, &found)
                .await?;
        }
        let mut saved = self.write(author, folder, &path, id, file.text).await?;
        saved.followed_by = self
            .follow_rename(author, folder, &saved.id, &before)
            .await?;
        Ok(saved)
    }

    /// Its text is kept as a version.
    pub async fn delete(&self, author: &Author, id: &str) -> Result<()> {
        let lock = self.store.lock_files().await?;
        let path = self.path_of(id).ok_or_else(|| Error::not_found("file"))?;
        confined(self.access.authoring(author)?, &path)?;
        let text = read_text(&path).map_err(|reason| {
            Error::invalid(format!(
                "no version can be kept, so it is not deleted: {reason}"
            ))
        })?;
        self.keep(author, id, VersionCause::Deleted, &text).await?;
        std::fs::remove_file(path)
            .map_err(|cause| Error::failed("the file cannot be deleted", cause))?;
        self.sources.library();
        self.sources.withdraw(&lock, id).await?;
        Ok(self.store.forget_triggers(id).await?)
    }

    /// The bundled examples, as shipped.
    pub fn examples(&self, _: &Author) -> Vec<FileText> {
        let example = |(id, text): (&str, &str)| file_text(id.to_owned(), text.to_owned());
        examples().map(example).collect()
    }

    /// A file's versions; without a file, the last version of each deleted one.
    pub async fn versions(&self, _: &Author, file: Option<&str>) -> Result<Vec<FileVersion>> {
        let listed = |version: VersionRecord| FileVersion {
            number: version.number,
            file: version.file,
            cause: match version.cause {
                VersionCause::Saved => baton_api::VersionCause::Saved,
                VersionCause::Replaced => baton_api::VersionCause::Replaced,
                VersionCause::Deleted => baton_api::VersionCause::Deleted,
            },
            at: version.at,
            by: version.author,
        };
        let versions = self.store.versions(file).await?;
        Ok(versions.into_iter().map(listed).collect())
    }

    pub async fn version(&self, _: &Author, number: i64) -> Result<FileText> {
        let version = self.store.version(number).await?;
        let (id, text) = version.ok_or_else(|| Error::not_found("version"))?;
        Ok(file_text(id, text))
    }

    fn path_of(&self, id: &str) -> Option<PathBuf> {
        self.sources.library_for(id).entry(id)?.path.clone()
    }

    async fn write(
        &self,
        author: &Author,
        folder: &Path,
        path: &Path,
        id: String,
        text: String,
    ) -> Result<FileText> {
        write_inside(folder, path, &text)?;
        self.sources.library();
        self.keep(author, &id, VersionCause::Saved, &text).await?;
        Ok(file_text(id, text))
    }

    async fn keep(&self, author: &Author, id: &str, cause: VersionCause, text: &str) -> Result<()> {
        // Who wrote the text that a save replaces is not known.
        let (action, by) = match cause {
            VersionCause::Saved => (Some("file.save"), author.signature()),
            VersionCause::Deleted => (Some("file.delete"), author.signature()),
            VersionCause::Replaced => (None, None),
        };
        if let Some(action) = action {
            self.audit.record(author, action, id, "").await;
        }
        Ok(self
            .store
            .add_version(id, cause, text, now(), by.as_deref())
            .await?)
    }
}
