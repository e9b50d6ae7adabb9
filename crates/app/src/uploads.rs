//! Taking files in, and handing a run its own. Bytes go to and from the store a piece at a time.

use std::pin::pin;

use async_trait::async_trait;
use baton_fx::File;
use baton_runtime::{Bytes, Files, NewFile, now};
use baton_store::{FileKey, RunId, Store, StoredFile};
use futures_util::{Stream, TryStreamExt, stream};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;

const PIECE: usize = 512 << 10;
const UNCLAIMED_LIFE_MS: i64 = 24 * 3_600_000;
/// Of one person or key.
const MOST_UNCLAIMED: u64 = 2 << 30;

#[derive(Clone)]
pub struct Uploads {
    pub(crate) store: Store,
}

/// A limited key has none of its owner's uploads.
fn owner_of(actor: &Actor) -> String {
    match actor.limited_key() {
        Some(key) => format!("key:{}", key.id),
        None => actor.owner().to_string(),
    }
}

impl Uploads {
    /// Gives the id by which the actor can hand it to runs.
    pub async fn receive(
        &self,
        actor: &Actor,
        name: &str,
        body: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<String> {
        let stored = self.store(Some(actor), name, body).await?;
        Ok(stored.key.to_string())
    }

    /// With no actor, it is a run's or a delivery's, and nobody can claim it by its id.
    pub(crate) async fn store(
        &self,
        actor: Option<&Actor>,
        name: &str,
        body: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<StoredFile> {
        let key: FileKey = new_id();
        let owner = actor.map_or_else(|| format!("nobody:{key}"), owner_of);
        let kept_until = now() + UNCLAIMED_LIFE_MS;
        let stored = match self.store.begin_file(&key, &owner, kept_until).await? {
            ..MOST_UNCLAIMED => self.fill(key.clone(), name, body).await,
            _ => Err(Error::Conflict(
                "you have 2 GiB of uploads that no run has been given; each expires after a day"
                    .to_owned(),
            )),
        };
        if stored.is_err() {
            self.discard(&key).await;
        }
        stored
    }

    async fn fill(
        &self,
        key: FileKey,
        name: &str,
        body: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<StoredFile> {
        let (mut body, mut file) = (pin!(body), NewFile::named(name));
        let (mut piece, mut number) = (Vec::new(), 0);
        while let Some(bytes) = body.try_next().await? {
            for part in bytes.as_ref().chunks(PIECE) {
                file.add(part).map_err(|_| Error::FileTooLarge)?;
                piece.extend_from_slice(part);
                if piece.len() >= PIECE {
                    let full = std::mem::take(&mut piece);
                    self.store.add_piece(&key, number, full).await?;
                    number += 1;
                }
            }
        }
        if !piece.is_empty() {
            self.store.add_piece(&key, number, piece).await?;
        }
        let file = file.finish();
        let stored = StoredFile { key, file };
        self.store.finish_file(&stored).await?;
        Ok(stored)
    }

    /// If this fails, the file expires.
    pub(crate) async fn discard(&self, key: &FileKey) {
        let _ = self.store.discard_file(key).await.map_err(Error::from);
    }

    pub(crate) async fn find(&self, actor: &Actor, id: &str) -> Result<StoredFile> {
        let found = self.store.upload(&id.into(), &owner_of(actor)).await?;
        Ok(found.ok_or(baton_store::StoreError::NoSuchUpload)?)
    }

    /// Puts its file value in place of an input that is `{"upload": id}`, or of each such item of a list.
    pub(crate) async fn put_in(&self, actor: &Actor, input: &mut Value) -> Result<Vec<StoredFile>> {
        let mut found = Vec::new();
        let items = match input {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        for item in items {
            let only = item.as_object().filter(|fields| fields.len() == 1);
            let id = only.and_then(|fields| fields.get("upload")?.as_str());
            // An input of another kind may have a field of that name.
            if let Some(id) = id.filter(|id| uuid::Uuid::try_parse(id).is_ok()) {
                let stored = self.find(actor, id).await?;
                *item = stored.file.to_value().to_json();
                found.push(stored);
            }
        }
        Ok(found)
    }
}

/// It fails if the file is deleted meanwhile, so that a part cannot pass for the whole.
pub(crate) fn pieces(
    store: Store,
    stored: StoredFile,
) -> impl Stream<Item = Result<Vec<u8>>> + Send {
    let start = (store, stored.key, 0, stored.file.size);
    stream::try_unfold(start, |(store, key, number, left)| async move {
        if left == 0 {
            return Ok(None);
        }
        let piece = store.piece(&key, number).await?;
        let piece = piece.ok_or_else(|| Error::not_found("file"))?;
        let left = left.saturating_sub(piece.len() as u64);
        Ok(Some((piece, (store, key, number + 1, left))))
    })
}

pub(crate) struct RunFiles {
    pub uploads: Uploads,
    pub run: RunId,
}

#[async_trait]
impl Files for RunFiles {
    async fn open(&self, id: &str) -> std::result::Result<Option<(File, Bytes)>, String> {
        let store = &self.uploads.store;
        let opened = async {
            let Some(stored) = store.file_of_run(&self.run, id).await? else {
                return Ok(None);
            };
            let file = stored.file.clone();
            let bytes = pieces(store.clone(), stored).try_concat().await?;
            Ok(Some((file, bytes.into())))
        };
        opened.await.map_err(|error: Error| error.to_string())
    }

    async fn keep(&self, file: &File, bytes: Bytes) -> std::result::Result<(), String> {
        let store = &self.uploads.store;
        let kept = async {
            if store.file_of_run(&self.run, &file.id).await?.is_none() {
                let body = stream::iter([Ok(Vec::clone(&bytes))]);
                let stored = self.uploads.store(None, &file.name, body).await?;
                store.give_file(&self.run, &stored).await?;
            }
            Ok(())
        };
        kept.await.map_err(|error: Error| error.to_string())
    }
}
