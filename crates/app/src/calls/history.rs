//! A client's conversation as a new run's history. Clients send secret answers again with every turn.

use baton_fx::{Message, Role};
use baton_lang::MASK;
use baton_store::hash;
use serde_json::json;

use super::{Call, Calls};
use crate::completions::Said;
use crate::error::{Error, Result};
use crate::identity::Actor;

/// Of a conversation, a new run is given only the latest.
pub(super) const MOST_MESSAGES: usize = 200;

pub(super) fn prompt_hash(actor: &Actor, reply: &str) -> String {
    hash(&json!([actor.owner(), reply.trim()]).to_string())
}

impl Calls {
    /// All but the last message, without secrets. It refuses if the last is one itself.
    pub(super) async fn history(
        &self,
        actor: &Actor,
        call: &Call,
        conversation: &[Said],
    ) -> Result<Vec<Message>> {
        let latest = &conversation[conversation.len().saturating_sub(MOST_MESSAGES + 2)..];
        let hash_of =
            |said: &Said| (said.role == Role::Assistant).then(|| prompt_hash(actor, &said.text));
        let hashes: Vec<_> = latest.iter().map(hash_of).collect();
        let prompts: Vec<_> = hashes.iter().flatten().map(String::as_str).collect();
        let secret_prompts = self.store.secret_prompts(&prompts).await?;
        let all_are_secret = latest.len() > 1 && self.message_may_fill_a_secret(call).await?;
        let (mut messages, mut follows_secret_prompt) = (Vec::new(), false);
        for (said, hash) in latest.iter().zip(&hashes) {
            if let Some(hash) = hash {
                follows_secret_prompt = secret_prompts.contains(hash);
            }
            messages.push(
                match said.role == Role::User && (all_are_secret || follows_secret_prompt) {
                    true => Message::new(Role::User, MASK),
                    false => said.to_message(),
                },
            );
        }
        if follows_secret_prompt {
            let reason = "no run waits for this secret, as the conversation has changed or the run is gone; start a new conversation";
            return Err(Error::Conflict(reason.to_owned()));
        }
        messages.pop();
        Ok(messages)
    }

    async fn message_may_fill_a_secret(&self, call: &Call) -> Result<bool> {
        let program = self.sources.live_program(&call.workflow).await?;
        let mut inputs = program.iter().flat_map(|program| &program.inputs);
        Ok(inputs.any(|input| input.secret && !call.inputs.contains_key(&input.name)))
    }
}
