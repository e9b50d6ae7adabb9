//! From one stored event to the updates of a client's view. It needs nothing but the event.

use baton_api::{PartContent, ReplyPart, RunStatus, RunUpdate, Step, StepState};
use baton_engine::{Change, Event, Note, Outcome, REJECT, Start, StepResult, Transition};
use baton_fx::Value;
use baton_lang::{MASK, namespace};

use super::mask::Mask;

pub(super) fn updates(event: &Event) -> Vec<RunUpdate> {
    let (step, at) = (event.step, event.at);
    let mut updates: Vec<RunUpdate> = event
        .start
        .iter()
        .map(|start| started(step, at, start))
        .collect();
    let closed = |key: &u64, answer| RunUpdate::Answered {
        key: key.to_string(),
        answer,
        by: event.answerer().map(|by| by.name.clone()),
    };
    let outcome = event.settled.as_deref().map(|(_, outcome)| outcome);
    let unanswered = |key: &u64| match outcome {
        Some(Outcome::Elapsed) => RunUpdate::TimedOut {
            key: key.to_string(),
        },
        _ => closed(key, None),
    };
    match event.settled.as_deref() {
        Some((key, Outcome::Answer(answer))) => {
            updates.push(closed(key, Some(shown_answer(event, answer))))
        }
        Some((_, Outcome::Reply(_))) => updates.push(model_finished(event)),
        Some((key, Outcome::Failed(_) | Outcome::Unsent(_) | Outcome::Elapsed)) => {
            updates.extend([unanswered(key), model_finished(event)])
        }
        _ => {}
    }
    let said = |content| RunUpdate::Said {
        part: ReplyPart { step, content },
    };
    updates.extend(event.changes.iter().filter_map(|change| match change {
        Change::Say(text) => Some(said(PartContent::Text {
            text: text.to_string(),
        })),
        Change::File {
            file,
            is_sent: true,
        } => Some(said(PartContent::File {
            file: baton_engine::wire_file(file),
        })),
        Change::Sources(hits) => Some(said(PartContent::Sources {
            passages: hits.iter().map(baton_engine::Hit::passage).collect(),
        })),
        _ => None,
    }));
    if let Some(reply) = event.sent_reply() {
        updates.extend(reply.cut.then(|| said(PartContent::Truncated)));
        updates.extend((reply.left_out > 0).then(|| said(PartContent::HistoryShortened)));
    }
    let mut written = event.changes.iter().filter_map(Change::path);
    if written.any(|path| path.namespace() == namespace::OUTPUTS) {
        updates.push(RunUpdate::OutputWritten);
    }
    let is_rejection = matches!(outcome, Some(Outcome::Answer(answer)) if answer == REJECT);
    updates.extend(event.notes.iter().filter_map(|note| match note {
        Note::ToolCalled { name, .. } if is_rejection => {
            Some(said(PartContent::ToolRejected { name: name.clone() }))
        }
        Note::ToolCalled { name, failed } => Some(said(PartContent::ToolCall {
            name: name.clone(),
            failed: *failed,
        })),
        Note::UnfitReply(reply) => Some(said(PartContent::UnfitReply {
            text: Mask::default().text(reply),
        })),
        Note::CutShort { step, text } => Some(RunUpdate::Said {
            part: ReplyPart {
                step: *step,
                content: PartContent::Text { text: text.clone() },
            },
        }),
        _ => None,
    }));
    updates.extend(event.dropped.iter().map(unanswered));
    updates.extend(event.abandoned.iter().map(|step| RunUpdate::StepEnded {
        step: *step,
        state: StepState::Cancelled,
        error: None,
        at,
    }));
    updates.extend(transition(event));
    for pending in &event.opened {
        updates.extend((pending.waits_until()).map(|until| RunUpdate::WaitsUntil { step, until }));
        let mut question = pending
            .request
            .inquiry()
            .map(|inquiry| inquiry.to_question(pending.key, step));
        question
            .iter_mut()
            .for_each(|question| Mask::default().question(question));
        updates.extend(question.map(|question| RunUpdate::Asked { question }));
    }
    updates
}

fn model_finished(event: &Event) -> RunUpdate {
    let usage = event.usage().unwrap_or_default();
    RunUpdate::ModelFinished {
        step: event.step,
        tokens: usage.tokens(),
        input_tokens: usage.input_tokens,
        cost: usage.cost,
    }
}

/// Whether the event is part of the step that it names, and not of the run as a whole.
pub(super) fn is_of_a_step(event: &Event) -> bool {
    !matches!(
        event.then,
        Transition::Pause
            | Transition::End(_)
            | Transition::Abort(_)
            | Transition::Rerun
            | Transition::Breakpoints(_)
    )
}

/// An answer is a secret if its question was, or if it goes into a secret-looking variable.
pub(super) fn shown_answer(event: &Event, answer: &str) -> String {
    let is_secret = event.notes.contains(&Note::SecretAnswer)
        || event.changes.iter().any(|change| {
            matches!(change, Change::Set(path, value) if path.is_secret() && !matches!(value, Value::Boolean(_)))
        });
    match baton_fx::File::in_answer(answer) {
        _ if is_secret => MASK.to_owned(),
        Some(file) => file.name.to_string(),
        None => answer.to_owned(),
    }
}

fn started(index: u32, at: i64, start: &Start) -> RunUpdate {
    let step = Step {
        index,
        action: start.id().to_string(),
        parent: start.parent,
        call: start
            .call
            .as_ref()
            .map(|(step, workflow)| (*step, workflow.to_string())),
        passes: start.passes.clone(),
        branch: start.branch.clone(),
        state: StepState::Running,
        started_at: at,
        ended_at: None,
        error: None,
        lane: None,
        progress: None,
        tokens: 0,
        retries: 0,
        cost: Some(baton_api::Cost::ZERO),
        open_questions: 0,
        waits_until: None,
    };
    RunUpdate::StepStarted {
        step: Box::new(step),
    }
}

fn transition(event: &Event) -> Option<RunUpdate> {
    let (step, at) = (event.step, event.at);
    Some(match &event.then {
        Transition::Enter(lane) => RunUpdate::LaneChosen { step, lane: *lane },
        Transition::Loop(items) => RunUpdate::Progress {
            step,
            started: 0,
            total: items.len() as u32,
        },
        Transition::Pass { index, total } | Transition::Branch { index, total } => {
            RunUpdate::Progress {
                step,
                started: index + 1,
                total: *total,
            }
        }
        Transition::Finish { mark, .. } => {
            let (state, error) = match mark {
                StepResult::Done => (StepState::Done, None),
                StepResult::Skipped => (StepState::Skipped, None),
                StepResult::Failed(cause) => (
                    StepState::Failed,
                    cause.as_deref().map(|cause| Mask::default().text(cause)),
                ),
            };
            RunUpdate::StepEnded {
                step,
                state,
                error,
                at,
            }
        }
        Transition::Retry(_) => RunUpdate::Retried { step },
        Transition::Pause => RunUpdate::Status {
            status: RunStatus::Waiting,
        },
        Transition::Rerun => RunUpdate::Status {
            status: RunStatus::Running,
        },
        Transition::End(ending) => {
            let error = ending.error().map(|error| baton_api::RunError {
                message: Mask::default().text(&error.message),
                ..error
            });
            let failed_step = event.notes.iter().find_map(|note| match note {
                Note::FailedAt(step) => Some(*step),
                _ => None,
            });
            RunUpdate::Ended {
                failed_step,
                status: ending.status(),
                error,
                at,
            }
        }
        Transition::Stay
        | Transition::Fork { .. }
        | Transition::Call { .. }
        | Transition::Catch(_)
        | Transition::Breakpoints(_)
        | Transition::Abort(_) => return None,
    })
}
