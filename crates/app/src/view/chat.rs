//! Chats and their turns.

use baton_api::{Chat, ChatSummary};
use baton_store::ChatRecord;

use super::View;
use crate::access::{Authorized, Member};
use crate::error::{Error, Result};

const TURNS_ON_A_PAGE: u32 = 20;
const MOST_TURNS_ON_A_PAGE: u32 = 200;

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
    pub async fn chats(&self, member: &Member, limit: Option<u32>) -> Result<Vec<ChatSummary>> {
        Ok(self
            .store
            .chats(&member.owners(), limit)
            .await?
            .iter()
            .map(chat_summary)
            .collect())
    }

    /// The latest turns, or those before a page's `next`.
    pub async fn chat(
        &self,
        chat: &Authorized<ChatRecord>,
        before: Option<i64>,
        limit: Option<u32>,
    ) -> Result<Chat> {
        let limit = limit
            .unwrap_or(TURNS_ON_A_PAGE)
            .clamp(1, MOST_TURNS_ON_A_PAGE);
        let page = self.store.turn_page(&chat.id, before, limit).await?;
        let mut turns = Vec::new();
        for turn in page
            .turns
            .into_iter()
            .filter_map(|turn| self.access.turn_of(chat, turn))
        {
            match self.run(&turn).await {
                // It was deleted just now, which does not mean that the chat was.
                Err(Error::NotFound(_)) => {}
                view => turns.push(view?),
            }
        }
        Ok(Chat {
            summary: chat_summary(chat),
            turns,
            earlier: page.earlier,
            next: page.next.map(|next| next.to_string()),
        })
    }
}
