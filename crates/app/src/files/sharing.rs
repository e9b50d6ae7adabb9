//! Copying, exporting and importing, and following a file's new name.

use std::path::Path;

use baton_api::{Fate, Import, ImportAction, NewCopy};
use baton_edit::EditableDocument;
use baton_runtime::{Library, read_text};
use baton_store::VersionCause;
use serde_json::json;
use tokio::task::block_in_place;

use super::Files;
use super::package::{Package, clash_of};
use crate::access::Author;
use crate::error::{Error, Result};

impl Files {
    pub fn export(&self, _: &Author, id: &str) -> Result<Vec<u8>> {
        let library = self.sources.library();
        let found = library.entry(id).zip(self.sources.path());
        let (entry, folder) = found.ok_or_else(|| Error::not_found("file"))?;
        block_in_place(|| Package::of(&library, entry, folder)?.to_zip())
    }

    /// `seen` is the revision of the preview that the action was chosen on.
    pub async fn import(
        &self,
        author: &Author,
        archive: &[u8],
        action: ImportAction,
        seen: Option<&str>,
        key: Option<&str>,
    ) -> Result<Import> {
        let folder = self.access.authoring(author)?;
        let package = block_in_place(|| Package::from_zip(archive))?;
        let lock = self.store.lock_files().await?;
        let wish = json!(["import", action, archive.len()]);
        self.once(
            author,
            &lock,
            key,
            wish,
            self.unpack(author, package, action, seen, folder),
        )
        .await
    }

    async fn unpack(
        &self,
        author: &Author,
        mut package: Package,
        action: ImportAction,
        seen: Option<&str>,
        folder: &Path,
    ) -> Result<Import> {
        let library = self.sources.library();
        if action == ImportAction::KeepBoth {
            package = block_in_place(|| package.copy("", &library, folder))?;
        }
        let preview = block_in_place(|| package.preview(&library, folder))?;
        if action == ImportAction::Preview {
            return Ok(preview);
        }
        if action == ImportAction::Replace && seen.is_some_and(|seen| seen != preview.revision) {
            let reason = "a file that this would replace has changed since the preview";
            return Err(Error::Conflict(reason.to_owned()));
        }
        let files = preview.files.iter();
        let mut unsettled =
            files.filter(|file| action != ImportAction::Replace || file.fate != Fate::Differs);
        if let Some(clash) = unsettled.find_map(clash_of) {
            return Err(Error::Conflict(clash));
        }
        self.add(author, &package, &preview, &library, folder)
            .await?;
        Ok(preview)
    }

    /// Gives the copy's id.
    pub async fn copy(&self, author: &Author, copy: NewCopy, key: Option<&str>) -> Result<String> {
        let folder = self.access.authoring(author)?;
        let lock = self.store.lock_files().await?;
        self.once(
            author,
            &lock,
            key,
            json!(["copy", copy]),
            self.make_copy(author, &copy, folder),
        )
        .await
    }

    async fn make_copy(&self, author: &Author, copy: &NewCopy, folder: &Path) -> Result<String> {
        let library = self.sources.library();
        let agent = library
            .entry(&copy.id)
            .filter(|entry| entry.document.agent().is_some());
        let package = match copy.example {
            true => Package::of_example(&copy.id)?,
            false => Package::with_what_it_needs(
                &library,
                agent.ok_or_else(|| Error::not_found("agent"))?,
            ),
        };
        let package = package.copy(&copy.name, &library, folder)?;
        let preview = package.preview(&library, folder)?;
        if let Some(clash) = preview.files.iter().find_map(clash_of) {
            return Err(Error::Conflict(clash));
        }
        if copy.example {
            package.add_example_documents(folder)?;
        }
        self.add(author, &package, &preview, &library, folder)
            .await?;
        Ok(preview.workflow)
    }

    async fn add(
        &self,
        author: &Author,
        package: &Package,
        preview: &Import,
        library: &Library,
        folder: &Path,
    ) -> Result<()> {
        let documents = package.documents(preview)?;
        for (id, _) in &documents {
            if let Some(path) = library.entry(id).and_then(|entry| entry.path.as_ref()) {
                let found = read_text(path).map_err(Error::invalid)?;
                self.keep(author, id, VersionCause::Replaced, &found)
                    .await?;
            }
        }
        block_in_place(|| package.write(preview, library, folder))?;
        self.sources.library();
        for (id, text) in documents {
            self.keep(author, id, VersionCause::Saved, &text).await?;
        }
        Ok(())
    }

    /// Changes what named the file by the name that it had in `before`. Gives those files' names.
    pub(super) async fn follow_rename(
        &self,
        author: &Author,
        folder: &Path,
        id: &str,
        before: &Library,
    ) -> Result<Vec<String>> {
        let library = self.sources.library();
        let (Some(old), Some(new)) = (before.entry(id), library.entry(id)) else {
            return Ok(Vec::new());
        };
        let (old, new) = (&old.document, &new.document);
        let means_it = |library: &Library, name: &str| matches!(library.check_context().files.find(name, old.kind())[..], [file] if file.id == id);
        // A file that cannot be read has lost its name only for now.
        if !new.parsed
            || new.kind() != old.kind()
            || !means_it(before, &old.name)
            || means_it(&library, &old.name)
        {
            return Ok(Vec::new());
        }
        let is_usable = means_it(&library, &new.name) && !new.name.starts_with('=');
        let reference = if is_usable { &new.name } else { id };
        let mut followers = Vec::new();
        for user in before
            .entries()
            .iter()
            .filter(|user| before.named_by(user).contains(&id))
        {
            let Some(user) = library.entry(&user.document.id) else {
                continue;
            };
            let (document, path) = (&user.document, user.path.as_deref().unwrap_or(folder));
            let draft = EditableDocument::read(&document.id, &document.source);
            let text = draft.retarget(|kind, name| {
                (kind == old.kind() && name == old.name).then(|| reference.to_owned())
            });
            // One that cannot be changed here shows its problem in the list, and the save stands.
            if let Ok(text) = text.map_err(Error::Invalid)
                && *text != *document.source
            {
                self.keep(
                    author,
                    &document.id,
                    VersionCause::Replaced,
                    &document.source,
                )
                .await?;
                let written = self
                    .write(author, folder, path, document.id.clone(), text)
                    .await;
                followers.extend(written.is_ok().then(|| document.name.clone()));
            }
        }
        Ok(followers)
    }
}
