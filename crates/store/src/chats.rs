//! Chats. Their turns are runs.

use baton_engine::{Run, Setup};
use baton_fx::{Message, Role};

use crate::sql::{Sql, sql};
use crate::transaction::Transaction;
use crate::{ChatId, ChatRecord, Result, RunId, RunRecord, Store};

/// A run is given at most this many of its chat's earlier turns.
const TURNS_REMEMBERED: i64 = 100;
const TITLE_CHARACTERS: usize = 60;

type ChatRow = (String, String, Option<String>, i64);

fn record((id, title, workflow, updated_at): ChatRow) -> ChatRecord {
    ChatRecord {
        id: id.into(),
        title,
        workflow,
        updated_at,
    }
}

impl Store {
    pub async fn add_chat(&self, chat: &ChatRecord) -> Result<()> {
        let insert =
            sql("INSERT INTO chats (id, title, workflow, updated_at) VALUES ($1, $2, $3, $4)")
                .bind(&chat.id)
                .bind(chat.title.as_str())
                .bind(chat.workflow.as_deref())
                .bind(chat.updated_at);
        self.execute(insert).await.map(drop)
    }

    /// The latest first.
    pub async fn chats(&self, limit: Option<u32>) -> Result<Vec<ChatRecord>> {
        let query = sql(
            "SELECT id, title, workflow, updated_at FROM chats ORDER BY updated_at DESC LIMIT $1",
        )
        .bind(limit.map_or(i64::MAX, i64::from));
        Ok(self.rows(query).await?.into_iter().map(record).collect())
    }

    pub async fn chat(&self, id: &ChatId) -> Result<Option<ChatRecord>> {
        let query = sql("SELECT id, title, workflow, updated_at FROM chats WHERE id = $1");
        Ok(self.row(query.bind(id)).await?.map(record))
    }

    pub async fn rename_chat(&self, id: &ChatId, title: &str) -> Result<()> {
        let update = sql("UPDATE chats SET title = $2 WHERE id = $1");
        self.execute(update.bind(id).bind(title)).await.map(drop)
    }

    pub async fn retarget_chat(&self, id: &ChatId, workflow: Option<&str>) -> Result<()> {
        let update = sql("UPDATE chats SET workflow = $2 WHERE id = $1");
        self.execute(update.bind(id).bind(workflow)).await.map(drop)
    }

    /// Its runs go with it.
    pub async fn delete_chat(&self, id: &ChatId) -> Result<()> {
        let delete = sql("DELETE FROM chats WHERE id = $1");
        self.execute(delete.bind(id)).await?;
        self.forget_unused_bundles().await
    }

    /// Its runs, the oldest first.
    pub async fn turns(&self, chat: &ChatId) -> Result<Vec<RunRecord>> {
        let query = sql("SELECT info FROM runs WHERE chat = $1 ORDER BY position");
        let rows: Vec<(String,)> = self.rows(query.bind(chat)).await?;
        let parse = |(info,): &(String,)| Ok(serde_json::from_str(info)?);
        rows.iter().map(parse).collect()
    }
}

/// Gives a turn what the chat's finished turns have said, and the globals that they have left.
pub(crate) async fn recall(
    db: &mut Transaction<'_>,
    chat: &ChatId,
    setup: &mut Setup,
) -> Result<()> {
    let turns = sql(
        "SELECT info, reply FROM runs WHERE chat = $1 AND ended_at IS NOT NULL ORDER BY position DESC LIMIT $2",
    );
    let turns: Vec<(String, Option<String>)> =
        db.rows(turns.bind(chat).bind(TURNS_REMEMBERED)).await?;
    for (info, reply) in turns.into_iter().rev() {
        let said = serde_json::from_str::<RunRecord>(&info)?.message;
        setup.history.push(Message::new(Role::User, &said));
        let reply: Option<String> = reply.as_deref().map(serde_json::from_str).transpose()?;
        let reply = reply.filter(|reply| !reply.is_empty());
        (setup.history).extend(reply.map(|reply| Message::new(Role::Assistant, &reply)));
    }
    let globals = sql("SELECT globals FROM chats WHERE id = $1").bind(chat);
    if let Some((Some(globals),)) = db.row::<(Option<String>,)>(globals).await? {
        setup.global = serde_json::from_str(&globals)?;
    }
    Ok(())
}

/// A chat with no title takes one from its first message.
pub(crate) fn begin_turn(chat: &ChatId, turn: &RunRecord) -> Sql {
    let line = turn.message.trim().lines().next().unwrap_or("");
    let title: String = line.chars().take(TITLE_CHARACTERS).collect();
    sql("UPDATE chats SET updated_at = $2, title = CASE title WHEN '' THEN $3 ELSE title END WHERE id = $1")
        .bind(chat)
        .bind(turn.created_at)
        .bind(title)
}

/// Keeps what the next turn needs of one that has ended.
pub(crate) fn end_turn(chat: &ChatId, id: &RunId, turn: &Run) -> Result<[Sql; 2]> {
    let reply = serde_json::to_string(&turn.report().messages.join("\n\n"))?;
    let globals = serde_json::to_string(&turn.global())?;
    Ok([
        sql("UPDATE runs SET reply = $2 WHERE id = $1")
            .bind(id)
            .bind(reply),
        sql("UPDATE chats SET globals = $2 WHERE id = $1")
            .bind(chat)
            .bind(globals),
    ])
}
