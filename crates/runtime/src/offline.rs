//! What answers when there is no model. It knows nothing of any workflow.

use std::time::Duration;

use async_trait::async_trait;
use baton_engine::Reply;

use crate::sample::sample;
use crate::{ModelRequest, Models, OnText};

const LONGEST_QUOTE: usize = 600;

/// Fills an agent's output schema with valid values, or else restates its input.
#[derive(Debug, Clone, Copy, Default)]
pub struct StandIn {
    /// The pause after each word, so that a person can watch a reply being written.
    pub pace: Duration,
}

#[async_trait]
impl Models for StandIn {
    async fn complete(&self, request: &ModelRequest, on_text: OnText<'_>) -> Result<Reply, String> {
        let input = request
            .messages
            .last()
            .map_or("", |message| message.text.trim());
        let text = match &request.agent.output {
            Some(output) => sample(&output.schema, input).to_string(),
            None => {
                let quote: String = shorten(input, LONGEST_QUOTE)
                    .lines()
                    .map(|line| format!("\n> {line}"))
                    .collect();
                format!(
                    "No model is connected, so a stand-in answers for {}. It was given:\n{quote}",
                    request.agent.name
                )
            }
        };
        for word in text.split_inclusive(' ') {
            on_text(word);
            if !self.pace.is_zero() {
                tokio::time::sleep(self.pace).await;
            }
        }
        Ok(Reply::free("offline stand-in", text))
    }
}

pub(crate) fn shorten(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or(text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}
