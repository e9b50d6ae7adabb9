//! A workflow with its agents, the workflows that it invokes, and their tests.

mod archive;
mod copying;

use std::path::{Path, PathBuf};

use baton_api::{Fate, Import, ImportedFile};
use baton_edit::EditableDocument;
use baton_runtime::testing::tests_in;
use baton_runtime::{Entry, Library, SourceFile, read_text};
use baton_store::hash;

use super::paths::{confined, new_path, write_inside};
use crate::error::{Error, Result};
use crate::sources::{example_tests, examples};
pub use archive::LARGEST_ARCHIVE;

pub struct Package {
    /// The id of the file that it is of.
    root: String,
    members: Vec<Member>,
}

struct Member {
    /// Its path without the extension, such as `agents/writer` or `triage.urgent.test`.
    id: String,
    text: String,
}

impl Member {
    fn is_test(&self) -> bool {
        self.id.ends_with(".test")
    }

    /// What is written for it. Nothing that has just arrived may start by itself.
    fn text_on_arrival(&self) -> Result<String> {
        (EditableDocument::read(&self.id, &self.text).with_triggers_off())
            .map_err(|why| Error::Invalid(format!("`{}`: {why}", self.id)))
    }
}

fn library_of<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Library {
    let files = files.map(|(id, text)| SourceFile::new(id, text)).collect();
    Library::new(files, Default::default(), Default::default())
}

/// Files that differ only as Git or an editor has saved them are the same.
fn is_same(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| text.trim_start_matches('\u{feff}').trim_end().lines());
    a.eq(b)
}

impl Package {
    /// `folder` is where the library's files and their tests lie.
    pub fn of(library: &Library, root: &Entry, folder: &Path) -> Result<Self> {
        let mut package = Self::with_what_it_needs(library, root);
        let known = library.entries().iter().chain([root]);
        let known: Vec<_> = known
            .map(|entry| SourceFile::new(&entry.document.id, ""))
            .collect();
        for (path, workflow) in tests_in(folder, &known) {
            if package.members.iter().any(|member| member.id == workflow) {
                let id = SourceFile::id_of(folder, &path);
                let text =
                    read_text(&path).map_err(|why| Error::Invalid(format!("`{id}`: {why}")))?;
                package.members.push(Member { id, text });
            }
        }
        Ok(package)
    }

    pub(crate) fn of_example(id: &str) -> Result<Self> {
        let library = library_of(examples());
        let root = library
            .entry(id)
            .ok_or_else(|| Error::not_found("example"))?;
        let mut package = Self::with_what_it_needs(&library, root);
        for (id, text) in example_tests() {
            let workflow = id.split('.').next().unwrap_or(id);
            if package.members.iter().any(|member| member.id == workflow) {
                let (id, text) = (id.to_string(), text.to_string());
                package.members.push(Member { id, text });
            }
        }
        Ok(package)
    }

    /// Makes the knowledge bases that an example names, unless the folder has its own by those names.
    pub(crate) fn add_example_documents(&self, folder: &Path) -> Result<()> {
        let library = library_of((self.members.iter()).map(|member| (&*member.id, &*member.text)));
        let links = (library.entries().iter()).flat_map(|entry| &entry.document.facts.links);
        for link in links {
            let baton_lang::Linked::Knowledge(name) = &link.to else {
                continue;
            };
            let base = Path::new(baton_runtime::KNOWLEDGE_FOLDER).join(name);
            let is_missing = !folder.join(&base).exists();
            for (path, text) in crate::sources::EXAMPLE_DOCUMENTS {
                if is_missing && Path::new(path).starts_with(&base) {
                    super::paths::write_inside(folder, &folder.join(path), text)?;
                }
            }
        }
        Ok(())
    }

    /// An agent needs nothing.
    pub(crate) fn with_what_it_needs(library: &Library, root: &Entry) -> Self {
        let member = |entry: &Entry| Member {
            id: entry.document.id.clone(),
            text: entry.document.source.to_string(),
        };
        Self {
            root: root.document.id.clone(),
            members: (library.reach(root, |_| true).into_iter().map(member)).collect(),
        }
    }

    /// Its workflows and agents, as they find each other.
    fn library(&self) -> Library {
        let documents = self.members.iter().filter(|member| !member.is_test());
        library_of(documents.map(|member| (&*member.id, &*member.text)))
    }

    /// What would become of each file in a folder that has this library.
    pub fn preview(&self, local: &Library, folder: &Path) -> Result<Import> {
        let own = self.library();
        let (mut files, mut texts) = (Vec::new(), String::new());
        for member in &self.members {
            let document = own.entry(&member.id).map(|entry| &entry.document);
            // A reference by name that two files answer to breaks for both of their users.
            let namesake = document.and_then(|document| {
                let mut called = [&document.name, &document.id].into_iter().flat_map(|name| {
                    local
                        .check_context()
                        .files
                        .called(name)
                        .map(|(_, file)| file)
                });
                called.find(|file| file.id != member.id && file.kind == document.kind())
            });
            let path = place_of(member, local, folder)?;
            let found = path.symlink_metadata().is_ok().then(|| read_text(&path));
            texts += &hash(found.iter().flatten().next().map_or("", String::as_str));
            let arriving = member.text_on_arrival()?;
            let is_there = |text| is_same(text, &member.text) || is_same(text, &arriving);
            let fate = match (&found, namesake) {
                (Some(Ok(text)), _) if is_there(text) => Fate::Same,
                (_, Some(file)) => Fate::NameTaken {
                    by: file.id.clone(),
                },
                (Some(_), None) => Fate::Differs,
                (None, None) => Fate::New,
            };
            files.push(ImportedFile {
                id: member.id.clone(),
                name: document
                    .map_or(&member.id, |document| &document.name)
                    .clone(),
                kind: document.map(|document| document.kind()),
                has_triggers: fate != Fate::Same && arriving != member.text,
                fate,
            });
        }
        Ok(Import {
            workflow: self.root.clone(),
            files,
            revision: hash(&texts),
        })
    }

    /// Writes the files that the preview does not find there already: all of them, or none.
    pub fn write(&self, preview: &Import, local: &Library, folder: &Path) -> Result<()> {
        let mut written = Vec::new();
        let outcome = self.changes(preview).try_for_each(|member| {
            let path = place_of(member, local, folder)?;
            let before = read_text(&path).ok();
            write_inside(folder, &path, &member.text_on_arrival()?)?;
            written.push((path, before));
            Ok(())
        });
        for (path, before) in written.into_iter().filter(|_| outcome.is_err()) {
            // The first failure is the one to report.
            match before {
                Some(text) => drop(write_inside(folder, &path, &text)),
                None => drop(std::fs::remove_file(path)),
            }
        }
        outcome
    }

    fn changes<'a>(&'a self, preview: &'a Import) -> impl Iterator<Item = &'a Member> {
        let members = self.members.iter().zip(&preview.files);
        members.filter_map(|(member, file)| (file.fate != Fate::Same).then_some(member))
    }

    /// The id and text of each workflow and agent that [`write`](Self::write) writes.
    pub(crate) fn documents<'a>(&'a self, preview: &'a Import) -> Result<Vec<(&'a str, String)>> {
        let documents = self.changes(preview).filter(|member| !member.is_test());
        documents
            .map(|member| Ok((&*member.id, member.text_on_arrival()?)))
            .collect()
    }
}

fn place_of(member: &Member, local: &Library, folder: &Path) -> Result<PathBuf> {
    new_path(folder, member.id.trim_end_matches(".test"))?;
    let known = local.entry(&member.id).and_then(|entry| entry.path.clone());
    let path = known.unwrap_or_else(|| folder.join(format!("{}.yaml", member.id)));
    confined(folder, &path).map(|_| path)
}

/// Why a file of an import clashes, as a sentence.
pub fn clash_of(file: &ImportedFile) -> Option<String> {
    let ImportedFile { id, name, .. } = file;
    match &file.fate {
        Fate::New | Fate::Same => None,
        Fate::Differs => Some(format!("`{id}` is there already, with another text")),
        Fate::NameTaken { by } => Some(format!("`{id}` and your `{by}` would both go by `{name}`")),
    }
}
