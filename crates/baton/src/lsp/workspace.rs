//! The open files, each checked against the others in its folder, saved or not.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use baton_api::Diagnostic;
use baton_edit::EditableDocument;
use baton_ide::{Ide, LineIndex};
use baton_runtime::{Env, Library, Policy, SourceFile, is_document, knowledge_bases, read_folder};
use serde_json::{Value, json};
use url::Url;

use super::protocol::{self, TextDocument};
use crate::settings;

/// While someone types, the disk is looked at no more often than this.
const DISK_INTERVAL: Duration = Duration::from_secs(2);
/// More would only slow the editor down.
const MOST_DIAGNOSTICS: usize = 500;

pub struct Workspace {
    agents: Option<PathBuf>,
    empty: Library,
    /// By URI.
    open: BTreeMap<String, OpenFile>,
    folders: HashMap<PathBuf, Folder>,
    closed: Vec<String>,
    is_checked: bool,
}

pub struct OpenFile {
    pub draft: EditableDocument,
    pub diagnostics: Vec<Diagnostic>,
    source: SourceFile,
    folder: Option<PathBuf>,
    version: Option<i64>,
    is_published: bool,
    /// Editors send every YAML file. Once one has looked like Baton's, it stays so while it is mended.
    is_batons: bool,
}

struct Folder {
    library: Library,
    on_disk: Vec<SourceFile>,
    read_at: Option<Instant>,
}

/// With links followed, so that one file has one path, even before it is saved.
fn real(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    match path.is_dir() {
        true => path.canonicalize().ok(),
        false => in_real_folder(),
    }
    .unwrap_or_else(|| path.to_owned())
}

fn looks_like_batons(draft: &EditableDocument) -> bool {
    let is_sign = |line: &str| match line.split_once(':') {
        Some(("kind", kind)) => {
            ["workflow", "prompt"].contains(&&*kind.trim().to_lowercase())
                && !draft.text().contains("apiVersion:")
        }
        Some(("actions" | "  actions", _)) => {
            draft.text().contains("kind:") && !draft.document.parsed
        }
        _ => false,
    };
    draft.document.agent().is_some()
        || draft.document.is_export
        || draft
            .program
            .actions
            .iter()
            .any(|action| !action.spelling.is_empty())
        || draft.text().split(['\u{feff}', '\r', '\n']).any(is_sign)
}

impl Workspace {
    pub fn new(agents: Option<PathBuf>, policy: Policy, env: Env) -> Self {
        Self {
            agents,
            empty: Library::new(Vec::new(), policy, env),
            open: BTreeMap::new(),
            folders: HashMap::new(),
            closed: Vec::new(),
            is_checked: true,
        }
    }

    pub fn set_text(&mut self, TextDocument { uri, version }: TextDocument, text: String) {
        let url = Url::parse(&uri).ok().filter(|url| url.scheme() == "file");
        let path = url
            .and_then(|url| url.to_file_path().ok())
            .map(|path| real(&path));
        if path.as_deref().is_some_and(|path| !is_document(path)) {
            return;
        }
        let folder =
            (path.as_deref()).map(|path| real(&settings::agents_dir(self.agents.as_deref(), path)));
        let id = folder
            .as_deref()
            .zip(path.as_deref())
            .map(|(folder, path)| SourceFile::id_of(folder, path));
        let id = id.unwrap_or_else(|| "untitled".to_owned());
        let draft = EditableDocument::read(&id, &text);
        let file = OpenFile {
            is_batons: looks_like_batons(&draft)
                || self.open.get(&uri).is_some_and(|old| old.is_batons),
            draft,
            diagnostics: Vec::new(),
            source: SourceFile {
                id,
                path,
                text: Ok(text),
            },
            folder,
            version,
            is_published: false,
        };
        self.open.insert(uri, file);
        self.is_checked = false;
    }

    pub fn close(&mut self, uri: &str) {
        self.closed
            .extend(self.open.remove_entry(uri).map(|(uri, _)| uri));
        self.read_again();
    }

    pub fn read_again(&mut self) {
        self.folders
            .values_mut()
            .for_each(|folder| folder.read_at = None);
        self.is_checked = false;
    }

    /// Brings everything up to date, and gives the parameters of each `publishDiagnostics` that is due.
    pub fn check(&mut self) -> Vec<Value> {
        if std::mem::replace(&mut self.is_checked, true) {
            return Vec::new();
        }
        self.update_folders();
        let cleared = self
            .closed
            .drain(..)
            .map(|uri| json!({"uri": uri, "diagnostics": []}));
        let mut due: Vec<Value> = cleared.collect();
        for (uri, file) in &mut self.open {
            let folder = file
                .folder
                .as_ref()
                .and_then(|folder| self.folders.get(folder));
            let library = folder.map_or(&self.empty, |folder| &folder.library);
            let diagnostics = match library
                .entries()
                .iter()
                .find(|entry| entry.path == file.source.path)
            {
                _ if !file.is_batons => Vec::new(),
                Some(entry) => entry.diagnostics.clone(),
                None => library.check_unsaved(file.source.clone()).diagnostics,
            };
            if !std::mem::replace(&mut file.is_published, true) || diagnostics != file.diagnostics {
                let lines = LineIndex::new(file.draft.text());
                let shown = diagnostics.iter().take(MOST_DIAGNOSTICS);
                let shown: Vec<_> = shown
                    .map(|problem| protocol::diagnostic(&lines, problem))
                    .collect();
                due.push(json!({"uri": uri, "version": file.version, "diagnostics": shown}));
            }
            file.diagnostics = diagnostics;
        }
        due
    }

    fn update_folders(&mut self) {
        let own = || self.open.values().filter(|file| file.is_batons);
        let mut old = std::mem::take(&mut self.folders);
        for root in own().filter_map(|file| file.folder.as_ref()) {
            if self.folders.contains_key(root) {
                continue;
            }
            let mut folder = old.remove(root).unwrap_or_else(|| Folder {
                library: self.empty.clone(),
                on_disk: Vec::new(),
                read_at: None,
            });
            if folder
                .read_at
                .is_none_or(|then| then.elapsed() > DISK_INTERVAL)
            {
                (folder.on_disk, folder.read_at) = (read_folder(root), Some(Instant::now()));
                folder.library.set_knowledge(knowledge_bases(root));
            }
            let inside = |file: &OpenFile| {
                let path = file
                    .source
                    .path
                    .as_deref()
                    .filter(|path| path.starts_with(root))?;
                let id = SourceFile::id_of(root, path);
                Some(SourceFile {
                    id,
                    ..file.source.clone()
                })
            };
            let edited: Vec<SourceFile> = own().filter_map(inside).collect();
            let saved = (folder.on_disk.iter())
                .filter(|file| edited.iter().all(|open| open.path != file.path));
            folder.library = folder.library.with_files(saved.chain(&edited));
            self.folders.insert(root.clone(), folder);
        }
    }

    fn library(&self, file: &OpenFile) -> &Library {
        let folder = file
            .folder
            .as_ref()
            .and_then(|folder| self.folders.get(folder));
        folder.map_or(&self.empty, |folder| &folder.library)
    }

    /// Nothing for a file that is not open, or not Baton's.
    pub fn file(&self, uri: &str) -> Option<(&OpenFile, Ide<'_>)> {
        let file = self.open.get(uri).filter(|file| file.is_batons)?;
        let (draft, check_context) = (&file.draft, self.library(file).check_context());
        Some((
            file,
            Ide {
                draft,
                check_context,
            },
        ))
    }

    /// The URI of the file that has this id in the folder of `file`.
    pub fn uri_beside(&self, file: &OpenFile, id: &str) -> Option<String> {
        let path = self.library(file).entry(id)?.path.as_ref()?;
        Some(Url::from_file_path(path).ok()?.into())
    }
}
