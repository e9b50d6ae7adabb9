//! Ids and names for a file that take nothing away from the others.

use std::path::Path;

use baton_api::EntryKind;
use baton_lang::Linked;
use baton_runtime::testing::tests_in;
use baton_runtime::{Entry, Library, read_document};

use super::paths::first_free;
use crate::error::{Error, Result};

/// No file goes by it, and no deleted workflow has left its tests or its evaluation under it.
pub(super) fn free_id(stem: &str, library: &Library, folder: &Path) -> String {
    let tests = tests_in(folder, &[]);
    first_free(stem, '-', |id| {
        let paths =
            ["", ".yaml", ".eval.yaml", ".eval.yml"].map(|end| folder.join(format!("{id}{end}")));
        library.check_context().files.called(id).next().is_none()
            && paths.iter().all(|path| path.symlink_metadata().is_err())
            && tests.iter().all(|(_, workflow)| workflow != id)
    })
}

/// Refuses a name by which a workflow finds another file, since it would then find two.
pub(super) fn check_name(id: &str, text: &str, library: &Library) -> Result<()> {
    let document = read_document(id, text, library.env());
    let (name, kind) = (&document.name, document.kind());
    let [other] = library.check_context().files.find(name, kind)[..] else {
        return Ok(());
    };
    let uses_it = |entry: &&Entry| {
        entry
            .document
            .facts
            .links
            .iter()
            .any(|link| match &link.to {
                Linked::Agent(used) => kind == EntryKind::Prompt && **used == **name,
                Linked::Workflow(used) => kind == EntryKind::Workflow && **used == **name,
                _ => false,
            })
    };
    let is_contested = other.id != id && other.id != *name;
    match library
        .entries()
        .iter()
        .find(uses_it)
        .filter(|_| is_contested)
    {
        Some(user) => Err(Error::Invalid(format!(
            "`{}` is named “{name}” already, and “{}” uses it by that name; choose another",
            other.id, user.document.name
        ))),
        None => Ok(()),
    }
}
