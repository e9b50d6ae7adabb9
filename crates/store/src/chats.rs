//! Chats. Their turns are runs.

use baton_engine::{Run, Setup};
use baton_fx::{Message, Role};
use serde::{Deserialize, Serialize};

use crate::sql::{Sql, sql};
use crate::transaction::Transaction;
use crate::{ChatId, ChatRecord, Result, RunId, RunRecord, Store, UserId};

/// A run is given at most this many of its chat's earlier turns.
const TURNS_REMEMBERED: i64 = 100;
const TITLE_CHARACTERS: usize = 60;

/// All that followed a turn's message.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Reply {
    Text(String),
    /// Each with whether it is the user's answer.
    Lines(Vec<(bool, String)>),
    /// A model would not take the turn, and so would take no later one that recalled it.
    Refused,
}

type ChatRow = (String, String, Option<String>, i64, String);

fn record((id, title, workflow, updated_at, owner): ChatRow) -> ChatRecord {
    ChatRecord {
        id: id.into(),
        title,
        workflow,
        updated_at,
        owner: owner.into(),
    }
}

impl Store {
    pub async fn add_chat(&self, chat: &ChatRecord) -> Result<()> {
        let insert =
            sql("INSERT INTO chats (id, title, workflow, updated_at, owner) VALUES ($1, $2, $3, $4, $5)")
                .bind(&chat.id)
                .bind(chat.title.as_str())
                .bind(chat.workflow.as_deref())
                .bind(chat.updated_at)
.bind(&chat.owner);
        self.execute(insert).await.map(drop)
    }

    /// The latest first.
    pub async fn chats(&self, owners: &[UserId], limit: Option<u32>) -> Result<Vec<ChatRecord>> {
        let mut chats = Vec::new();
        for owner in owners {
            let query = sql(
                "SELECT id, title, workflow, updated_at, owner FROM chats WHERE owner = $1 ORDER BY updated_at DESC LIMIT $2",
            );
            let query = query.bind(owner).bind(limit.map_or(i64::MAX, i64::from));
            chats.extend(self.rows(query).await?.into_iter().map(record));
        }
        chats.sort_by_key(|chat| std::cmp::Reverse(chat.updated_at));
        chats.truncate(limit.map_or(usize::MAX, |limit| limit as usize));
        Ok(chats)
    }

    pub async fn chat(&self, id: &ChatId) -> Result<Option<ChatRecord>> {
        let query = sql("SELECT id, title, workflow, updated_at, owner FROM chats WHERE id = $1");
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
        self.forget_unused().await
    }

    /// Whether the turn is for the chat's last message.
    pub async fn is_latest_turn(&self, chat: &ChatId, turn: &RunId) -> Result<bool> {
        are_reruns(&self.rows(later_turns(chat, turn)).await?)
    }

    /// Its runs, the oldest first.
    pub async fn turns(&self, chat: &ChatId) -> Result<Vec<RunRecord>> {
        let query = sql("SELECT info FROM runs WHERE chat = $1 ORDER BY position");
        let rows: Vec<(String,)> = self.rows(query.bind(chat)).await?;
        let parse = |(info,): &(String,)| Ok(serde_json::from_str(info)?);
        rows.iter().map(parse).collect()
    }
}

pub(crate) fn later_turns(chat: &ChatId, turn: &RunId) -> Sql {
    sql("SELECT info FROM runs WHERE chat = $1 AND position > (SELECT position FROM runs WHERE id = $2) ORDER BY position DESC LIMIT $3")
        .bind(chat)
        .bind(turn)
        .bind(TURNS_REMEMBERED)
}

pub(crate) fn are_reruns(turns: &[(String,)]) -> Result<bool> {
    for (info,) in turns {
        if serde_json::from_str::<RunRecord>(info)?.origin.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Gives a turn what the chat's finished turns have said, and the globals that they have left. A
/// rerun counts in place of the turn that it repeats.
pub(crate) async fn recall(
    db: &mut Transaction<'_>,
    chat: &ChatId,
    setup: &mut Setup,
) -> Result<()> {
    let turns = sql(
        "SELECT info, reply, status FROM runs WHERE chat = $1 AND ended_at IS NOT NULL ORDER BY position DESC LIMIT $2",
    );
    let turns: Vec<(String, Option<String>, String)> =
        db.rows(turns.bind(chat).bind(TURNS_REMEMBERED)).await?;
    // The last message's runs, and where its turn begins in the history.
    let (mut attempts, mut start) = (Vec::new(), 0);
    for (info, reply, status) in turns.into_iter().rev() {
        let mut turn: RunRecord = serde_json::from_str(&info)?;
        match turn.origin.as_ref().is_some_and(|id| attempts.contains(id)) {
            true => setup.history.truncate(start),
            false => (attempts, start) = (Vec::new(), setup.history.len()),
        }
        attempts.extend([turn.id].into_iter().chain(turn.origin));
        let lines = match reply.as_deref().map(serde_json::from_str).transpose()? {
            Some(Reply::Text(text)) => vec![(false, text)],
            Some(Reply::Lines(lines)) => lines,
            Some(Reply::Refused) => continue,
            None => Vec::new(),
        };
        // A file that has failed one turn would fail every later one too.
        if status == crate::Status::Failed.as_str() {
            turn.files.clear();
        }
        setup
            .history
            .push(Message::new(Role::User, &turn.message).with_files(turn.files));
        for (is_users, text) in lines.iter().filter(|(_, text)| !text.is_empty()) {
            let role = if *is_users {
                Role::User
            } else {
                Role::Assistant
            };
            setup.history.push(Message::new(role, text));
        }
    }
    let globals = sql("SELECT globals FROM chats WHERE id = $1").bind(chat);
    if let Some((Some(globals),)) = db.row::<(Option<String>,)>(globals).await? {
        setup.global = serde_json::from_str(&globals)?;
    }
    Ok(())
}

/// A chat with no title takes one from its first message.
pub(crate) fn begin_turn(chat: &ChatId, turn: &RunRecord) -> Sql {
    let file = turn.files.first().map(|file| &*file.name);
    let line = turn.message.trim().lines().next().or(file).unwrap_or("");
    let title: String = line.chars().take(TITLE_CHARACTERS).collect();
    sql("UPDATE chats SET updated_at = $2, title = CASE title WHEN '' THEN $3 ELSE title END WHERE id = $1")
        .bind(chat)
        .bind(turn.created_at)
        .bind(title)
}

/// Keeps what the next turn needs of one that has ended.
pub(crate) fn end_turn(chat: &ChatId, id: &RunId, turn: &Run) -> Result<[Sql; 2]> {
    let line = |said: &Message| (said.role == Role::User, said.text().to_string());
    let reply = serde_json::to_string(&match turn.was_refused() {
        true => Reply::Refused,
        false => Reply::Lines(turn.transcript().iter().map(line).collect()),
    })?;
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
