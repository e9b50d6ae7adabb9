//! What one event adds to its step's log.

use baton_api::{LogBody, LogEntry, StepLog, VariableChange};
use baton_engine::{
    Change, Delta, Event, Exit, Note, Outcome, Pending, Request, Run, StepResult, Transition,
};
use baton_fx::{Table, Value};
use baton_lang::namespace;
use serde_json::{Map, json};

use super::conditions::Condition;
use super::mask::{MOST_ITEMS, Mask};
use super::prompts::{ShownPrompts, logged};
use super::updates::shown_answer;
use crate::error::Result;

/// Of entries, and of changes. A loop's log gives its first passes only.
pub(super) const MOST_ENTRIES: usize = 500;

/// Applies the event to the run. With `shown`, a prompt leaves out what earlier ones have shown.
pub(super) fn apply_and_log(
    mask: &Mask,
    run: &mut Run,
    event: &Event,
    mut shown: Option<&mut ShownPrompts>,
) -> Result<StepLog> {
    let changes = event
        .changes
        .iter()
        .filter_map(|change| variable_change(mask, run, event.thread, change));
    let changes = changes.take(MOST_ENTRIES).collect();
    let mut entries = what_came(mask, run, event);
    run.apply_watched(event, |run| {
        for pending in &event.opened {
            entries.extend(what_went(mask, run, event, pending, shown.as_deref_mut()));
        }
    })?;
    let entry = |(title, body)| LogEntry {
        at: event.at,
        title,
        body,
    };
    Ok(StepLog {
        entries: entries.into_iter().map(entry).collect(),
        changes,
    })
}

fn variable_change(mask: &Mask, run: &Run, thread: u32, change: &Change) -> Option<VariableChange> {
    let path = change
        .path()
        .filter(|path| ![namespace::SYSTEM, namespace::AGENT].contains(&path.namespace()))?;
    let old = run.value_at(thread, path);
    let rows = if let Value::Table(table) = &old {
        table.rows()
    } else {
        &[]
    };
    let row = |place: &usize| rows.get(*place).cloned().unwrap_or_default();
    let (suffix, before, after) = match change {
        Change::Set(_, value) => (String::new(), old.clone(), value.clone()),
        // Both the old table and the new would be cut, perhaps before the rows that differ.
        Change::Patch(_, Delta::Rows(_, new)) if rows.len() >= MOST_ITEMS && !new.is_empty() => {
            (" (new rows)".to_owned(), Value::Blank, new.clone().into())
        }
        Change::Patch(_, delta) => {
            let mut new = old.clone();
            delta.apply(&mut new);
            (String::new(), old.clone(), new)
        }
        Change::Insert(_, place, new) => (
            format!("[{}]", place.unwrap_or(rows.len())),
            Value::Blank,
            Table::item_of(new),
        ),
        Change::Replace(_, place, new) => (
            format!("[{place}]"),
            Table::item_of(&row(place)),
            Table::item_of(new),
        ),
        Change::Remove(_, places) => (
            " (rows removed)".to_owned(),
            places.iter().map(row).collect::<Table>().into(),
            Value::Blank,
        ),
        Change::Append(..) | Change::Say(_) | Change::File { .. } | Change::Sources(_) => {
            return None;
        }
    };
    Some(VariableChange {
        path: format!("{path}{suffix}"),
        before: mask.value(path.segments(), &before),
        after: mask.value(path.segments(), &after),
    })
}

fn text(mask: &Mask, text: &str) -> LogBody {
    LogBody::Text {
        text: mask.text(text),
    }
}

fn error(mask: &Mask, text: &str) -> LogBody {
    LogBody::Error {
        text: mask.text(text),
    }
}

fn data(mask: &Mask, json: serde_json::Value) -> LogBody {
    LogBody::Data {
        value: mask.json(&json),
    }
}

fn pairs(pairs: &[(String, String)]) -> Map<String, serde_json::Value> {
    pairs
        .iter()
        .map(|(name, value)| (name.clone(), value.as_str().into()))
        .collect()
}

fn json_or_text(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// What the step was given and what it did, before any new request.
fn what_came(mask: &Mask, run: &Run, event: &Event) -> Vec<(String, LogBody)> {
    let mut entries = Vec::new();
    let mut add = |title: &str, body| entries.push((title.to_owned(), body));
    match event.settled.as_deref().map(|(_, outcome)| outcome) {
        Some(Outcome::Reply(reply)) => {
            let (model, input_tokens, output_tokens) =
                (reply.model.clone(), reply.input_tokens, reply.output_tokens);
            if reply.left_out > 0 {
                let words = format!(
                    "To stay within the model's limits, the chat was shortened. Of the messages after the instructions, it read those from number {} on.",
                    reply.left_out + 1
                );
                add("Left out", text(mask, &words));
            }
            if !reply.reasoning.is_empty() {
                add("Reasoning", text(mask, &reply.reasoning));
            }
            add(
                if reply.cut {
                    "Reply, cut off at its limit of tokens"
                } else {
                    "Reply"
                },
                LogBody::Reply {
                    text: mask.text(&reply.text),
                    model,
                    input_tokens,
                    output_tokens,
                },
            );
        }
        Some(Outcome::Tool(output)) if output.failed => {
            add("The tool reported an error", error(mask, &output.joined()))
        }
        Some(Outcome::Tool(output)) => add("Result", data(mask, json_or_text(&output.joined()))),
        Some(Outcome::Http(response)) => {
            add(
                "Response",
                data(
                    mask,
                    json!({"status": response.status, "headers": pairs(&response.headers), "body": json_or_text(&response.body)}),
                ),
            );
        }
        Some(Outcome::Read { notes, .. }) => {
            notes.iter().for_each(|note| add("Note", text(mask, note)))
        }
        Some(Outcome::Found(found)) => {
            add(
                "Passages",
                data(mask, baton_engine::Hit::table(&found.hits).to_json()),
            );
            found
                .notes
                .iter()
                .for_each(|note| add("Note", text(mask, note)))
        }
        Some(Outcome::Written(file)) => add("File", data(mask, file.to_value().to_json())),
        Some(Outcome::Answer(answer)) => add("Answer", text(mask, &shown_answer(event, answer))),
        _ => {}
    }
    for note in &event.notes {
        match note {
            Note::Condition {
                source,
                operands,
                holds,
            } => {
                let condition = Condition {
                    source,
                    operands,
                    holds: *holds,
                };
                let text = condition.explain(mask, run, event);
                add("Condition", LogBody::Code { text })
            }
            Note::AnsweredBy(by) => add("Answered by", text(mask, &by.name)),
            Note::Remark(remark) => add("Note", text(mask, remark)),
            Note::UnfitReply(reply) => {
                let text = mask.text(reply);
                add("Reply, which does not fit", LogBody::Code { text })
            }
            Note::ToolCalled { .. }
            | Note::CutShort { .. }
            | Note::FailedAt(_)
            | Note::SecretAnswer => {}
        }
    }
    let is_reply = matches!(event.settled.as_deref(), Some((_, Outcome::Reply(_))));
    for change in event.changes.iter().filter(|_| !is_reply) {
        match change {
            Change::Say(said) => add("Sent to the user", text(mask, said)),
            Change::Sources(hits) => add(
                "Shown as sources",
                data(mask, baton_engine::Hit::table(hits).to_json()),
            ),
            _ => {}
        }
    }
    match &event.then {
        Transition::Loop(items)
        | Transition::Fork {
            items: Some(items), ..
        } => add(
            "Items",
            LogBody::Data {
                value: mask.value(&[], &items.clone().into()),
            },
        ),
        Transition::Call {
            workflow, inputs, ..
        } => add(
            &format!("Inputs of {workflow}"),
            LogBody::Data {
                value: mask.value(&[], &inputs.clone().into()),
            },
        ),
        Transition::Retry(cause) => add("The attempt failed", error(mask, cause)),
        Transition::Catch(failure) => add("Handling an error", error(mask, &failure.message)),
        Transition::Finish {
            exit: Exit::Fail(_),
            mark: StepResult::Failed(Some(cause)),
        } => add("Error", error(mask, cause)),
        Transition::Finish {
            exit: Exit::Goto(target),
            ..
        } => add("Jump", text(mask, &format!("The run goes on at {target}."))),
        _ => {}
    }
    entries
}

fn what_went(
    mask: &Mask,
    run: &Run,
    event: &Event,
    pending: &Pending,
    shown: Option<&mut ShownPrompts>,
) -> Option<(String, LogBody)> {
    if pending.reused.is_some() {
        let words = "Nothing was sent or asked. What follows is from the reused run.";
        return Some(("Reused".to_owned(), text(mask, words)));
    }
    Some(match &pending.request {
        Request::Model(input) => {
            let prompt = run.prompt(pending.key)?;
            let conversation = input.as_ref().map(|input| &input.conversation);
            let messages = match shown {
                Some(shown) => shown.abridge(mask, event.step, conversation, &prompt.messages),
                None => prompt
                    .messages
                    .iter()
                    .map(|message| logged(mask, message))
                    .collect(),
            };
            (
                format!("Sent to {}", prompt.agent.name),
                LogBody::Messages { messages },
            )
        }
        Request::Tool(call) => (
            format!("Call of {}", call.target),
            data(mask, call.arguments.clone().into()),
        ),
        Request::Approval(_, call) => (
            format!("Asked to approve {}", call.target),
            data(mask, call.arguments.clone().into()),
        ),
        Request::Http(request) => {
            let body = request.body.as_deref().map(json_or_text);
            (
                match &request.connection {
                    Some(name) => format!("{} request through {name}", request.method),
                    None => format!("{} request", request.method),
                },
                data(
                    mask,
                    json!({"url": request.url, "query": pairs(&request.query), "headers": pairs(&request.headers), "body": body}),
                ),
            )
        }
        Request::Question(inquiry) | Request::Held(inquiry, _) => {
            ("Question".to_owned(), text(mask, &inquiry.text))
        }
        Request::Delay => (
            "Waiting".to_owned(),
            text(
                mask,
                &format!(
                    "The next attempt is in {} ms.",
                    (pending.deadline? - event.at).max(0)
                ),
            ),
        ),
        Request::Wait { .. } => {
            let until = run.setup().time_in_words(pending.deadline?);
            ("Waiting".to_owned(), text(mask, &format!("Until {until}.")))
        }
        Request::ReadFile(read) => (
            "File".to_owned(),
            data(mask, read.file.to_value().to_json()),
        ),
        Request::Search(search) => (
            format!("Search of {}", search.knowledge),
            text(mask, &search.query),
        ),
        Request::WriteFile(_) | Request::Watch | Request::Breakpoint(_) => return None,
    })
}
