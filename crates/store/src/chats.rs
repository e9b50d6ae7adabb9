//! Chats. Their turns are runs.

use baton_api::{ChatSummary, RunInfo};
use baton_engine::Run;
use baton_fx::{Message, Record, Role};
use sqlx::AnyConnection;

use crate::{Result, Store, plain};

/// A run is given at most this many of its chat's earlier turns.
const TURNS_REMEMBERED: i64 = 100;
const TITLE_CHARACTERS: usize = 60;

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
        let insert = insert
            .bind(plain(&chat.id))
            .bind(plain(&chat.title))
            .bind(chat.workflow.as_deref().map(plain))
            .bind(chat.updated_at);
        self.execute(insert).await.map(drop)
    }

    pub async fn chats(&self) -> Result<Vec<ChatSummary>> {
        let rows = sqlx::query_as(
            "SELECT id, title, workflow, updated_at FROM chats ORDER BY updated_at DESC",
        );
        Ok(rows
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(summary)
            .collect())
    }

    pub async fn chat(&self, id: &str) -> Result<Option<ChatSummary>> {
        let row = sqlx::query_as("SELECT id, title, workflow, updated_at FROM chats WHERE id = $1")
            .bind(plain(id));
        Ok(row.fetch_optional(&self.pool).await?.map(summary))
    }

    pub async fn rename_chat(&self, id: &str, title: &str) -> Result<()> {
        let update = sqlx::query("UPDATE chats SET title = $2 WHERE id = $1");
        let update = update.bind(plain(id)).bind(plain(title));
        self.execute(update).await.map(drop)
    }

    pub async fn retarget_chat(&self, id: &str, workflow: Option<&str>) -> Result<()> {
        let update = sqlx::query("UPDATE chats SET workflow = $2 WHERE id = $1");
        let update = update.bind(plain(id)).bind(workflow.map(plain));
        self.execute(update).await.map(drop)
    }

    /// Its runs go with it.
    pub async fn delete_chat(&self, id: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM chats WHERE id = $1");
        self.execute(delete.bind(plain(id))).await?;
        self.forget_unused_bundles().await
    }

    /// The ids of its runs, the oldest first.
    pub async fn turns(&self, chat: &str) -> Result<Vec<String>> {
        Ok(
            sqlx::query_scalar("SELECT id FROM runs WHERE chat = $1 ORDER BY position")
                .bind(plain(chat))
                .fetch_all(&self.pool)
                .await?,
        )
    }

    pub async fn chat_memory(&self, chat: &str) -> Result<ChatMemory> {
        let turns = sqlx::query_as(
            "SELECT info, reply FROM runs WHERE chat = $1 ORDER BY position DESC LIMIT $2",
        );
        let turns: Vec<(String, Option<String>)> = turns
            .bind(plain(chat))
            .bind(TURNS_REMEMBERED)
            .fetch_all(&self.pool)
            .await?;
        let mut history = Vec::new();
        for (info, reply) in turns.into_iter().rev() {
            history.push(Message::new(
                Role::User,
                &serde_json::from_str::<RunInfo>(&info)?.message,
            ));
            let reply: Option<String> = reply.as_deref().map(serde_json::from_str).transpose()?;
            history.extend(
                reply
                    .filter(|reply| !reply.is_empty())
                    .map(|reply| Message::new(Role::Assistant, &reply)),
            );
        }
        let globals: Option<Option<String>> =
            sqlx::query_scalar("SELECT globals FROM chats WHERE id = $1")
                .bind(plain(chat))
                .fetch_optional(&self.pool)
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

/// A chat with no title takes one from its first message.
pub(crate) async fn begin_turn(db: &mut AnyConnection, chat: &str, turn: &RunInfo) -> Result<()> {
    let line = turn.message.trim().lines().next().unwrap_or("");
    let title: String = line.chars().take(TITLE_CHARACTERS).collect();
    let sql = "UPDATE chats SET updated_at = $2, title = CASE title WHEN '' THEN $3 ELSE title END WHERE id = $1";
    let update = sqlx::query(sql).bind(chat).bind(turn.created_at);
    Ok(update.bind(plain(&title)).execute(db).await.map(drop)?)
}

/// Keeps what the next turn needs of one that has ended.
pub(crate) async fn remember(
    db: &mut AnyConnection,
    chat: &str,
    position: i64,
    turn: &Run,
) -> Result<()> {
    let reply = serde_json::to_string(&turn.report().messages.join("\n\n"))?;
    let update = sqlx::query("UPDATE runs SET reply = $2 WHERE position = $1");
    update.bind(position).bind(reply).execute(&mut *db).await?;
    let globals = serde_json::to_string(&turn.global())?;
    let update = sqlx::query("UPDATE chats SET globals = $2 WHERE id = $1");
    Ok(update
        .bind(chat)
        .bind(globals)
        .execute(db)
        .await
        .map(drop)?)
}
