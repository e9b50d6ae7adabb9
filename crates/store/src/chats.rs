//! Chats. Their turns are runs.

use baton_api::{ChatSummary, RunInfo};
use baton_fx::{Message, Record, Role};

use crate::{Result, Store};

/// A run is given at most this many of its chat's earlier turns.
const TURNS_REMEMBERED: i64 = 100;

/// What a chat's next run starts from.
pub struct ChatMemory {
    pub history: Vec<Message>,
    pub global: Record,
}

type ChatRow = (String, String, Option<String>, i64);

fn summary((id, title, workflow, updated_at): ChatRow) -> ChatSummary {
    ChatSummary {
        id,
        title,
        workflow,
        updated_at,
    }
}

impl Store {
    pub async fn add_chat(&self, chat: &ChatSummary) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO chats (id, title, workflow, updated_at) VALUES ($1, $2, $3, $4)",
        );
        insert
            .bind(&chat.id)
            .bind(&chat.title)
            .bind(&chat.workflow)
            .bind(chat.updated_at)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn chats(&self) -> Result<Vec<ChatSummary>> {
        let rows = sqlx::query_as(
            "SELECT id, title, workflow, updated_at FROM chats ORDER BY updated_at DESC",
        );
        Ok(rows
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(summary)
            .collect())
    }

    pub async fn chat(&self, id: &str) -> Result<Option<ChatSummary>> {
        let row = sqlx::query_as("SELECT id, title, workflow, updated_at FROM chats WHERE id = $1")
            .bind(id);
        Ok(row.fetch_optional(&self.readers).await?.map(summary))
    }

    pub async fn rename_chat(&self, id: &str, title: &str) -> Result<()> {
        sqlx::query("UPDATE chats SET title = $2 WHERE id = $1")
            .bind(id)
            .bind(title)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn retarget_chat(&self, id: &str, workflow: Option<&str>) -> Result<()> {
        sqlx::query("UPDATE chats SET workflow = $2 WHERE id = $1")
            .bind(id)
            .bind(workflow)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Its runs go with it.
    pub async fn delete_chat(&self, id: &str) -> Result<()> {
        sqlx::query("DELETE FROM chats WHERE id = $1")
            .bind(id)
            .execute(&self.writer)
            .await?;
        self.forget_unused_bundles().await
    }

    /// The ids of its runs, the oldest first.
    pub async fn turns(&self, chat: &str) -> Result<Vec<String>> {
        Ok(
            sqlx::query_scalar("SELECT id FROM runs WHERE chat = $1 ORDER BY position")
                .bind(chat)
                .fetch_all(&self.readers)
                .await?,
        )
    }

    pub async fn chat_memory(&self, chat: &str) -> Result<ChatMemory> {
        let turns = sqlx::query_as(
            "SELECT info, reply FROM runs WHERE chat = $1 ORDER BY position DESC LIMIT $2",
        );
        let turns: Vec<(String, Option<String>)> = turns
            .bind(chat)
            .bind(TURNS_REMEMBERED)
            .fetch_all(&self.readers)
            .await?;
        let mut history = Vec::new();
        for (info, reply) in turns.into_iter().rev() {
            history.push(Message::new(
                Role::User,
                &serde_json::from_str::<RunInfo>(&info)?.message,
            ));
            history.extend(
                reply
                    .filter(|reply| !reply.is_empty())
                    .map(|reply| Message::new(Role::Assistant, &reply)),
            );
        }
        let globals: Option<Option<String>> =
            sqlx::query_scalar("SELECT globals FROM chats WHERE id = $1")
                .bind(chat)
                .fetch_optional(&self.readers)
                .await?;
        Ok(ChatMemory {
            history,
            global: globals
                .flatten()
                .map(|json| serde_json::from_str(&json))
                .transpose()?
                .unwrap_or_default(),
        })
    }
}
