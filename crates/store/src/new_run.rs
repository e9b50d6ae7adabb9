//! Storing a new run.

use std::sync::Arc;

use baton_engine::{Event, FORMAT_VERSION, Run, Setup};
use baton_runtime::Bundle;

use crate::postgres::lease;
use crate::sql::{Sql, sql};
use crate::transaction::Transaction;
use crate::{
    DueTime, HeldFiles, LogWriter, NewMail, OverridesRecord, Result, RunId, RunRecord, Store,
    StoreError, TriggerRecord, UserId, chats, events, files, hash, questions, run_keys,
};

/// Inherited events are stored in rows of this many, so that they too are read a page at a time.
const EVENTS_IN_A_ROW: usize = 512;

pub struct NewRun<'a> {
    pub record: &'a RunRecord,
    pub bundle: &'a Bundle,
    pub overrides: &'a OverridesRecord,
    /// It has had `inherited` applied.
    pub run: Run,
    /// The events that a rerun takes over from an earlier run.
    pub inherited: &'a [Event],
    /// Of the questions that it inherits open.
    pub mail: &'a [NewMail],
    /// Whether it is kept from the authors.
    pub is_private: bool,
    pub claims: &'a Claims,
    pub files: &'a HeldFiles,
}

/// What only one run can have. Another is refused with [`StoreError::KeyTaken`].
#[derive(Clone, Default)]
pub struct Claims {
    pub keys: Vec<String>,
    pub due_time: Option<DueTime>,
}

impl Store {
    /// One transaction stores the run and, in a cluster, its place in the queue. A chat's turn that
    /// inherits nothing is given the chat's history and globals there too, so use the run that
    /// comes back.
    pub async fn add_run(&self, new: NewRun<'_>) -> Result<(Run, LogWriter)> {
        let NewRun { record, run, .. } = &new;
        let id = record.id.clone();
        let bundle = serde_json::to_string(new.bundle)?;
        let bundle_hash = hash(&bundle);
        let add_row = add_row(record, run.event_count(), new.is_private)?;
        let add_start = sql(
            "INSERT INTO starts (run, format, bundle, steering, setup) SELECT position, $2, $3, $4, $5 FROM runs WHERE id = $1",
        )
        .bind(&id)
        .bind(i64::from(FORMAT_VERSION))
        .bind(bundle_hash.as_str())
        .bind(serde_json::to_string(new.overrides)?);
        let rest = self.what_follows(&new, &id)?;
        let chat = record.chat.clone().filter(|_| new.inherited.is_empty());
        let replaced = (record.chat.clone().zip(record.origin.clone())).filter(|_| chat.is_none());
        let due_time = new.claims.due_time.iter().map(|due| due.pass(Some(&id)));
        let keys = new
            .claims
            .keys
            .iter()
            .map(|key| run_keys::claim(key, record));
        let mut claims: Vec<_> = due_time.chain(keys).collect();
        let mut setup = run.setup().clone();
        let (held, in_chat) = (new.files.clone(), record.chat.clone());
        let written = self.write(|mut db| {
            Box::pin(async move {
                let mut all = vec![add_row];
                all.extend(keep_bundle(&mut db, bundle_hash, bundle).await?);
                if chat.is_some() || replaced.is_some() || in_chat.is_some() && !claims.is_empty() {
                    // Once its row is in, no other turn can begin or end.
                    add(&mut db, std::mem::take(&mut all)).await?;
                    for claim in claims.drain(..) {
                        if db.execute(claim).await? == 0 {
                            return Err(StoreError::KeyTaken);
                        }
                    }
                }
                let claimed = all.len()..all.len() + claims.len();
                all.extend(claims);
                if let Some((chat, turn)) = &replaced
                    && !chats::are_reruns(&db.rows(chats::later_turns(chat, turn)).await?)?
                {
                    return Err(StoreError::ChatMovedOn);
                }
                if let Some(chat) = &chat {
                    chats::recall(&mut db, chat, Arc::<Setup>::make_mut(&mut setup)).await?;
                }
                all.push(add_start.bind(serde_json::to_string(&setup)?));
                all.extend(rest);
                if claimed.is_empty() {
                    add(&mut db, all).await?;
                } else if !db.execute_requiring(all, claimed).await? {
                    return Err(StoreError::KeyTaken);
                }
                for upload in &held.uploads {
                    files::claim(&mut db, &id, upload).await?;
                }
                let copies = held.copies(&id, in_chat.as_ref(), &setup.all_files());
                db.execute_all(copies).await?;
                Ok(chat.map(|_| setup))
            })
        });
        let run = match written.await? {
            Some(setup) => Run::new(run.plan().clone(), setup),
            None => new.run,
        };
        let mut writer = LogWriter::new(self, new.record, FORMAT_VERSION, 0);
        writer.may_have_questions = !new.inherited.is_empty();
        Ok((run, writer))
    }

    fn what_follows(&self, new: &NewRun<'_>, id: &RunId) -> Result<Vec<Sql>> {
        let mut statements = Vec::new();
        if !new.inherited.is_empty() {
            let mut count = 0;
            for row in new.inherited.chunks(EVENTS_IN_A_ROW) {
                count += row.len() as u64;
                statements.push(events::insert(id, count, serde_json::to_string(row)?));
            }
            let asked_at = new.record.created_at;
            statements.extend(questions::insert(id, new.run.pending(), asked_at)?);
        }
        for mail in new.mail {
            statements.extend(mail.insert()?);
        }
        if new.record.owner == UserId::trigger() {
            let due_time = new.claims.due_time.as_ref();
            statements.push(TriggerRecord::started(new.record, due_time).insert());
        }
        let chat = new.record.chat.as_ref();
        statements.extend(chat.map(|chat| chats::begin_turn(chat, new.record)));
        statements.extend(self.cluster().map(|_| lease::release_and_enqueue(id)));
        Ok(statements)
    }
}

/// It adds nothing if the run's chat has an unfinished turn. A rerun has itself sent none of the
/// calls that it inherits open.
fn add_row(record: &RunRecord, inherited: u64, is_private: bool) -> Result<Sql> {
    let insert = sql(
        "INSERT INTO runs (id, workflow, plain_chat, chat, info, last_event, is_test, created_at, owner, is_private, unsent_after)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, CASE WHEN $6 > 0 THEN 0 END)
         ON CONFLICT (chat) WHERE chat IS NOT NULL AND ended_at IS NULL DO NOTHING",
    );
    Ok(insert
        .bind(&record.id)
        .bind(record.workflow.as_str())
        .bind(record.plain_chat)
        .bind(record.chat.as_ref().map(|chat| chat.as_str()))
        .bind(serde_json::to_string(record)?)
        .bind(inherited)
        .bind(record.test)
        .bind(record.created_at)
        .bind(&record.owner)
        .bind(is_private))
}

/// The first statement changes a row unless the chat is busy.
async fn add(db: &mut Transaction<'_>, mut statements: Vec<Sql>) -> Result<()> {
    match db.execute_guarded(statements.remove(0), statements).await {
        Ok(0) => Err(StoreError::ChatBusy),
        Err(StoreError::BrokenReference(_)) => Err(StoreError::NoSuchChat),
        added => added.map(drop),
    }
}

/// The statement that stores the sources, unless they are known to be there.
async fn keep_bundle(db: &mut Transaction<'_>, hash: String, body: String) -> Result<Option<Sql>> {
    if db.is_shared() {
        // The lock keeps other replicas from forgetting them before the run is committed.
        let find = sql("SELECT hash FROM bundles WHERE hash = $1 FOR KEY SHARE");
        if db
            .row::<(String,)>(find.bind(hash.as_str()))
            .await?
            .is_some()
        {
            return Ok(None);
        }
    }
    let insert = sql("INSERT INTO bundles (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    Ok(Some(insert.bind(hash).bind(body)))
}
