//! A model on OpenAI's protocol for embeddings.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use baton_lang::shown_address;
use baton_runtime::Embedder;
use serde::Deserialize;
use serde_json::json;

use super::error::ModelError;
use super::stream::error_in;
use super::{ModelConfig, ModelSet};

/// For one attempt.
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// In characters. A text is not cut further than this for a model that finds it too long.
const SHORTEST_TEXT: usize = 200;

pub(super) struct EmbeddingModel {
    pub set: Arc<ModelSet>,
    pub config: ModelConfig,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

fn vectors_in(body: &str, count: usize) -> Result<Vec<Vec<f32>>, ModelError> {
    let Ok(Reply { mut data }) = serde_json::from_str(body) else {
        let json = serde_json::from_str(body).map_err(|_| ModelError::NotJson)?;
        return Err(error_in(&json).map_or(ModelError::NoVectors, ModelError::Reported));
    };
    data.sort_by_key(|row| row.index);
    let length = data.first().map_or(0, |row| row.embedding.len());
    match data.len() == count && length > 0 && data.iter().all(|row| row.embedding.len() == length)
    {
        true => Ok(data.into_iter().map(|row| row.embedding).collect()),
        false => Err(ModelError::NoVectors),
    }
}

impl EmbeddingModel {
    /// A model that takes only short texts is given the start of each.
    async fn ask(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, ModelError> {
        let transport = &self.set.caller.transport;
        let mut length = texts
            .iter()
            .map(|text| text.chars().count())
            .max()
            .unwrap_or(0);
        let mut attempt = 1;
        loop {
            let starts: Vec<_> = texts
                .iter()
                .map(|text| format!("{text:.length$}"))
                .collect();
            let body = json!({"model": self.config.model, "input": starts});
            let sent = tokio::time::timeout(TIME_LIMIT, transport.exchange(&self.config, &body));
            let failure = match sent.await.map_err(|_| ModelError::Silent(TIME_LIMIT))? {
                Ok(reply) => return vectors_in(&reply, texts.len()),
                Err(failure) => failure,
            };
            if length > SHORTEST_TEXT && failure.error.finds_it_too_long() {
                length = SHORTEST_TEXT.max(length * 2 / 3);
            } else {
                let wait = transport.retries.wait_after(attempt, &failure);
                tokio::time::sleep(wait.ok_or(failure.error)?).await;
                attempt += 1;
            }
        }
    }
}

#[async_trait]
impl Embedder for EmbeddingModel {
    fn name(&self) -> String {
        self.config.name.clone()
    }

    fn id(&self) -> String {
        format!(
            "{} {}",
            shown_address(&self.config.base_url),
            self.config.model
        )
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, String> {
        (self.ask(&texts).await).map_err(|cause| self.config.failure(&cause))
    }
}
