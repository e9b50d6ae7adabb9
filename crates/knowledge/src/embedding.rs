//! Getting a model's vectors for a base's passages and for a query. Without them, words still find.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use baton_api::EmbeddingProgress;
use baton_runtime::Embedder;

use crate::base::{Base, start_of};
use crate::error::Result;
use crate::locked;
use crate::ranking::Vector;

/// Passages in one request.
const BATCH: u32 = 32;
/// So long a model that has failed is left alone, so that it does not slow every search.
const REST: Duration = Duration::from_secs(30);
const STILL_EMBEDDING: &str = "the documents are still being embedded";

#[derive(Default)]
pub(crate) struct Embedding {
    turn: tokio::sync::Mutex<()>,
    /// When the turn was last taken.
    since: Mutex<Option<Instant>>,
    /// When, which model, and why.
    failure: Mutex<Option<(Instant, String, String)>>,
}

impl Embedding {
    fn last_failure(&self, model: &str) -> Option<(Instant, String)> {
        let (at, own, cause) = locked(&self.failure).clone()?;
        (own == model).then_some((at, cause))
    }

    pub fn is_busy(&self) -> bool {
        self.turn.try_lock().is_err()
    }

    async fn embed(
        &self,
        embedder: &dyn Embedder,
        texts: Vec<String>,
        patience: Duration,
    ) -> std::result::Result<Vec<Vector>, String> {
        let model = embedder.id();
        if let Some((_, cause)) = self
            .last_failure(&model)
            .filter(|(at, _)| at.elapsed() < REST)
        {
            return Err(cause);
        }
        let late = |_| {
            Err(format!(
                "the model `{}` was slow to answer",
                embedder.name()
            ))
        };
        let outcome = tokio::time::timeout(patience, embedder.embed(texts)).await;
        let outcome = outcome.unwrap_or_else(late);
        *locked(&self.failure) =
            (outcome.as_ref().err()).map(|cause| (Instant::now(), model, cause.clone()));
        Ok(outcome?.iter().map(|exact| Vector::new(exact)).collect())
    }
}

impl Base {
    /// Embeds the passages that lack a vector. One that has not changed keeps its own.
    pub(crate) async fn embed_passages(
        self: &Arc<Self>,
        embedder: &dyn Embedder,
    ) -> std::result::Result<(), String> {
        let (_turn, mut last) = (self.embedding.turn.lock().await, 0);
        *locked(&self.embedding.since) = Some(Instant::now());
        loop {
            let model = embedder.id();
            let next = self.in_turn(move |base| {
                base.with_index(|index| match index.has_vectors(&model) {
                    true => Ok(Vec::new()),
                    false => index.unembedded(&model, last, BATCH),
                })
            });
            let batch = next.await.map_err(|error| error.to_string())?;
            let Some(end) = batch.last().map(|passage| passage.id) else {
                return Ok(());
            };
            let (hashes, texts): (Vec<_>, Vec<_>) =
                batch.into_iter().map(|one| (one.hash, one.text)).unzip();
            let vectors = self.embedding.embed(embedder, texts, Duration::MAX).await?;
            let (model, new): (_, Vec<_>) =
                (embedder.id(), hashes.into_iter().zip(vectors).collect());
            let storing = self
                .in_turn(move |base| base.with_index(|index| index.store_vectors(&model, &new)));
            storing.await.map_err(|error| error.to_string())?;
            last = end;
        }
    }

    /// The query's vector, once every passage has one. An error is a sentence.
    pub(crate) async fn meaning(
        self: &Arc<Self>,
        embedder: &Arc<dyn Embedder>,
        query: &str,
        patience: Duration,
    ) -> std::result::Result<Vector, String> {
        let since = locked(&self.embedding.since).filter(|_| self.embedding.is_busy());
        let left = patience.checked_sub(since.map_or(Duration::ZERO, |since| since.elapsed()));
        let (left, base, model) = (left.ok_or(STILL_EMBEDDING)?, self.clone(), embedder.clone());
        // It goes on when the search no longer waits.
        let passages = tokio::spawn(async move { base.embed_passages(&*model).await });
        match tokio::time::timeout(left, passages).await {
            Ok(Ok(outcome)) => outcome?,
            _ => return Err(STILL_EMBEDDING.to_owned()),
        }
        let texts = vec![start_of(query).to_owned()];
        let asking = self.embedding.embed(&**embedder, texts, patience);
        let asked = asking.await?.pop().ok_or("the model gave no vector")?;
        let model = embedder.id();
        let checked = self.in_turn(move |base| {
            base.with_index(|index| match index.vectors(&model)? {
                Some(vectors) if vectors.fit(&asked) => Ok(Some(asked)),
                // Another model has taken the name.
                Some(_) => index.drop_vectors(true).map(|()| None),
                None => Ok(None),
            })
        });
        let checked = checked.await.map_err(|error| error.to_string())?;
        checked.ok_or_else(|| STILL_EMBEDDING.to_owned())
    }

    pub fn embedding_progress(&self, embedder: &dyn Embedder) -> Result<EmbeddingProgress> {
        let model = embedder.id();
        Ok(EmbeddingProgress {
            model: embedder.name(),
            waiting: self.with_index(|index| index.count_unembedded(&model))?,
            problem: self.embedding.last_failure(&model).map(|(_, cause)| cause),
        })
    }
}
