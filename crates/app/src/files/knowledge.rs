//! Knowledge bases, for authors. Anybody else reaches one only through a run.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;

use baton_api::{
    DocumentState, Hits, KnowledgeBase, KnowledgeDocument, KnowledgeList, LARGEST_UPLOAD,
    MOST_HITS, RunFile, USUAL_HITS,
};
use baton_documents::{media_type, safe_name};
use baton_knowledge::{Base, document_paths, is_document};
use baton_lang::Linked;
use baton_runtime::{Entry, KNOWLEDGE_FOLDER, yaml_files};
use baton_store::Store;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::io::AsyncReadExt;
use tokio::task::block_in_place;

use super::paths::{confined, write_bytes_inside};
use crate::access::{Access, Author};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::services::RunServices;
use crate::sources::Sources;
use crate::sync::off_thread;
use crate::view::Download;

const MOST_LISTED: usize = 200;
/// In characters.
const LONGEST_NAME: usize = 60;
const PIECE: u64 = 512 << 10;

pub struct Knowledge {
    pub(crate) access: Arc<Access>,
    pub(crate) audit: Audit,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) store: Store,
}

impl From<baton_knowledge::Error> for Error {
    fn from(error: baton_knowledge::Error) -> Self {
        match error {
            baton_knowledge::Error::NoBase(_) => Self::not_found("knowledge base"),
            _ => Self::failed("the knowledge base cannot be read", error),
        }
    }
}

/// The source is looked for among the documents, so it can lead nowhere else.
fn path_of(base: &Base, source: &str) -> Result<PathBuf> {
    let found = block_in_place(|| {
        document_paths(base.folder()).map(|mut all| all.find(|(own, _)| own == source))
    });
    Ok(found?.ok_or_else(|| Error::not_found("document"))?.1)
}

impl Knowledge {
    fn base(&self, name: &str) -> Result<Arc<Base>> {
        Ok(self.services.bases.get(name)?)
    }

    pub fn list(&self, _: &Author) -> KnowledgeList {
        KnowledgeList {
            names: self.services.bases.names(),
            read_only: self.sources.writable().err().map(|why| why.to_string()),
        }
    }

    /// It lists the documents that have `filter` in their paths, and starts any indexing that is due.
    pub async fn describe(&self, _: &Author, name: &str, filter: &str) -> Result<KnowledgeBase> {
        let (base, searcher) = (self.base(name)?, self.services.searcher(false));
        let (own, embedder) = (base.clone(), searcher.embedder.clone());
        let (documents, embedding) = off_thread(move || {
            let progress = embedder.map(|embedder| own.embedding_progress(&*embedder));
            (own.documents(), progress.transpose())
        })
        .await?;
        let (mut documents, embedding) = (documents?, embedding?);
        searcher.catch_up(&base);
        let rank = |document: &KnowledgeDocument| match document.state {
            DocumentState::Unreadable { .. } | DocumentState::Partial { .. } => 0,
            DocumentState::Waiting => 1,
            DocumentState::Indexed { .. } => 2,
        };
        let count = |own| documents.iter().filter(|one| rank(one) == own).count() as u32;
        let (unreadable, waiting, total) = (count(0), count(1), documents.len() as u32);
        let filter = filter.trim().to_lowercase();
        documents.retain(|document| document.source.to_lowercase().contains(&filter));
        documents.sort_by_key(rank);
        let matching = documents.len() as u32;
        documents.truncate(MOST_LISTED);
        Ok(KnowledgeBase {
            documents,
            matching,
            total,
            waiting,
            unreadable,
            embedding,
            used_by: self.users(name),
        })
    }

    fn users(&self, name: &str) -> Vec<(String, String)> {
        let (library, link) = (
            self.sources.as_last_seen(),
            Linked::Knowledge(name.to_owned()),
        );
        let names_it =
            |entry: &&Entry| (entry.document.facts.links.iter()).any(|own| own.to == link);
        (library.entries().iter().filter(names_it))
            .map(|entry| (entry.document.id.clone(), entry.document.name.clone()))
            .collect()
    }

    pub async fn search(
        &self,
        _: &Author,
        name: &str,
        query: &str,
        limit: Option<usize>,
    ) -> Result<Hits> {
        let limit = limit.unwrap_or(USUAL_HITS);
        if !(1..=MOST_HITS).contains(&limit) {
            return Err(Error::invalid(format!(
                "`limit` must be from 1 to {MOST_HITS}"
            )));
        }
        let (base, searcher) = (self.base(name)?, self.services.searcher(false));
        Ok(searcher.search_in(&base, query, limit).await?.into())
    }

    /// One that exists is left as it is.
    pub async fn create(&self, author: &Author, name: &str) -> Result<()> {
        let folder = self.access.authoring(author)?;
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_".contains(letter);
        if !name.starts_with(char::is_alphanumeric)
            || name.ends_with(' ')
            || !name.chars().all(is_plain)
            || name.chars().count() > LONGEST_NAME
        {
            return Err(Error::invalid(format!(
                "a knowledge base's name has up to {LONGEST_NAME} letters, digits, spaces, dashes and underscores, and starts with a letter or a digit"
            )));
        }
        let path = confined(folder, &folder.join(KNOWLEDGE_FOLDER).join(name))?;
        if !path.is_dir() {
            std::fs::create_dir_all(path)
                .map_err(|cause| Error::failed("the knowledge base cannot be made", cause))?;
            self.sources.library();
            self.audit
                .record(author, "knowledge.create", name, "")
                .await;
        }
        Ok(())
    }

    pub async fn delete(&self, author: &Author, name: &str) -> Result<()> {
        let (folder, base) = (self.access.authoring(author)?, self.base(name)?);
        confined(folder, base.folder())?;
        let _lock = self.store.lock_files().await?;
        block_in_place(|| {
            if !yaml_files(base.folder()).is_empty() {
                let reason =
                    "its folder also holds workflows or agents; move or delete those first";
                return Err(Error::Conflict(reason.to_owned()));
            }
            std::fs::remove_dir_all(base.folder())
                .map_err(|cause| Error::failed("the knowledge base cannot be deleted", cause))?;
            self.services.bases.forget(name);
            Ok(())
        })?;
        self.sources.library();
        self.audit
            .record(author, "knowledge.delete", name, "")
            .await;
        Ok(())
    }

    /// Gives the document's path in the base. Another of that name is replaced only if that is asked for.
    pub async fn add(
        &self,
        author: &Author,
        name: &str,
        (file_name, replaces): (&str, bool),
        body: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<String> {
        let (folder, source) = (self.access.authoring(author)?, safe_name(file_name));
        self.base(name)?;
        if !is_document(&source) {
            return Err(Error::invalid(format!(
                "`{source}` is a YAML file or a program's own, and not a document; if it is one, end its name in .txt"
            )));
        }
        let (mut body, mut bytes) = (pin!(body), Vec::new());
        while let Some(piece) = body.try_next().await? {
            bytes.extend_from_slice(piece.as_ref());
            if bytes.len() as u64 > LARGEST_UPLOAD {
                return Err(Error::FileTooLarge);
            }
        }
        let _lock = self.store.lock_files().await?;
        let base = self.base(name)?;
        let path = base.folder().join(&source);
        block_in_place(|| match replaces || !holds_other_than(&path, &bytes) {
            true => write_bytes_inside(folder, &path, &bytes),
            false => Err(Error::Conflict(format!(
                "there is another document named `{source}`"
            ))),
        })?;
        self.services.searcher(false).catch_up(&base);
        self.audit
            .record(author, "document.save", name, &source)
            .await;
        Ok(source)
    }

    pub async fn remove(&self, author: &Author, name: &str, source: &str) -> Result<()> {
        let (folder, base) = (self.access.authoring(author)?, self.base(name)?);
        let path = path_of(&base, source)?;
        // A link is deleted, and not what it leads to.
        confined(folder, path.parent().unwrap_or(&path))?;
        match std::fs::remove_file(path) {
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                return Err(Error::failed("the document cannot be deleted", cause));
            }
            _ => self.services.searcher(false).catch_up(&base),
        }
        self.audit
            .record(author, "document.delete", name, source)
            .await;
        Ok(())
    }

    pub async fn download(&self, _: &Author, name: &str, source: &str) -> Result<Download> {
        let unreadable = |cause| Error::failed("the document cannot be read", cause);
        let path = path_of(&*self.base(name)?, source)?;
        let opened = tokio::fs::File::open(path).await.map_err(unreadable)?;
        let file = RunFile {
            id: source.to_owned(),
            name: safe_name(source.rsplit('/').next().unwrap_or(source)),
            media_type: media_type(source).to_owned(),
            size: opened.metadata().await.map_err(unreadable)?.len(),
        };
        let pieces = stream::try_unfold(opened, move |mut opened| async move {
            let mut piece = Vec::new();
            let read = (&mut opened).take(PIECE).read_to_end(&mut piece).await;
            Ok((read.map_err(unreadable)? > 0).then_some((piece, opened)))
        });
        let pieces = pieces.boxed();
        Ok(Download { file, pieces })
    }
}

fn holds_other_than(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|file| {
        file.len() != bytes.len() as u64 || std::fs::read(path).ok().as_deref() != Some(bytes)
    })
}
