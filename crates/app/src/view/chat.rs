//! Chats and their turns.

use baton_api::{Chat, ChatSummary};
use baton_store::ChatRecord;

use super::View;
use crate::access::Authorized;
use crate::error::Result;

pub(crate) fn chat_summary(chat: &ChatRecord) -> ChatSummary {
    ChatSummary {
        id: chat.id.to_string(),
        title: chat.title.clone(),
        workflow: chat.workflow.clone(),
        updated_at: chat.updated_at,
    }
}

impl View {
    /// The latest first.
    pub async fn chats(&self) -> Result<Vec<ChatSummary>> {
        Ok(self.store.chats().await?.iter().map(chat_summary).collect())
    }

    pub async fn chat(&self, chat: &Authorized<ChatRecord>) -> Result<Chat> {
        let mut turns = Vec::new();
        for turn in self.access.turns(chat).await? {
            turns.push(self.run(&turn).await?);
        }
        let summary = chat_summary(chat);
        Ok(Chat { summary, turns })
    }
}
