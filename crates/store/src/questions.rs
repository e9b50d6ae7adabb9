//! The open questions of each run, kept beside its log for lists.

use std::collections::BTreeMap;

use baton_engine::{Event, Key, Outcome, Pending};

use crate::sql::{Sql, sql};
use crate::{ChoiceRecord, QuestionRecord, Result, RunId, inbox};

const ROWS_AT_ONCE: usize = 200;

/// The statements that these events of an unfinished run call for.
pub(crate) fn follow(run: &RunId, events: &[Event]) -> Result<Vec<Sql>> {
    let (mut opened, mut closed) = (BTreeMap::new(), Vec::new());
    for event in events {
        let settled = event.settled.as_deref().filter(|(_, outcome)| {
            !matches!(
                outcome,
                Outcome::Reply(_)
                    | Outcome::Tool(_)
                    | Outcome::Http(_)
                    | Outcome::Read { .. }
                    | Outcome::Written(_)
                    | Outcome::Found(_)
            )
        });
        for key in settled
            .map(|(key, _)| key)
            .into_iter()
            .chain(&event.dropped)
        {
            if opened.remove(key).is_none() {
                closed.push(*key);
            }
        }
        opened.extend(event.opened.iter().map(|new| (new.key, (event.step, new))));
    }
    let at = events.last().map_or(0, |event| event.at);
    let mut statements = insert(run, opened.into_values(), at)?;
    statements.extend(closed.chunks(ROWS_AT_ONCE).map(|keys| delete(run, keys)));
    Ok(statements)
}

/// Of these requests, each with its step, only the questions are kept.
pub(crate) fn insert<'a>(
    run: &RunId,
    requests: impl IntoIterator<Item = (u32, &'a Pending)>,
    asked_at: i64,
) -> Result<Vec<Sql>> {
    let (mut rows, mut assigned) = (Vec::new(), Vec::new());
    for (step, pending) in requests {
        if let Some(question) = record(step, pending) {
            rows.push((pending.key, serde_json::to_string(&question)?));
            assigned.push((pending.key, question.assignees));
        }
    }
    let insert = |rows: &[(Key, String)]| {
        sql("INSERT INTO questions (run, number, body) SELECT position, column1, column2 FROM runs, (VALUES {rows}) AS asked WHERE id = $1")
            .bind(run)
            .with_rows(rows.iter().map(|(key, body)| [(*key).into(), body.as_str().into()]))
    };
    let mut statements: Vec<_> = rows.chunks(ROWS_AT_ONCE).map(insert).collect();
    statements.extend(inbox::insert(run, &assigned, asked_at)?);
    Ok(statements)
}

fn delete(run: &RunId, keys: &[Key]) -> Sql {
    sql("DELETE FROM questions WHERE run = (SELECT position FROM runs WHERE id = $1) AND number IN (VALUES {rows})")
        .bind(run)
        .with_rows(keys.iter().map(|key| [(*key).into()]))
}

pub(crate) fn delete_all(run: &RunId) -> Sql {
    sql("DELETE FROM questions WHERE run = (SELECT position FROM runs WHERE id = $1)").bind(run)
}

fn record(step: u32, pending: &Pending) -> Option<QuestionRecord> {
    let asked = pending.request.inquiry()?.to_question(pending.key, step);
    let choices = asked.choices.into_iter().map(|choice| ChoiceRecord {
        value: choice.value,
        label: choice.label,
    });
    Some(QuestionRecord {
        id: asked.id,
        key: asked.key,
        step,
        text: asked.text,
        choices: choices.collect(),
        allow_free_text: asked.allow_free_text,
        default: asked.default,
        details: asked.details,
        secret: asked.secret,
        assignees: asked.assignees,
        wants_file: asked.wants_file,
    })
}
