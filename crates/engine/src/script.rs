//! Runs that are tried out: outcomes given in advance, and stops before chosen steps.

use std::collections::BTreeMap;

use baton_api::Choice;
use baton_lang::Action;
use serde::{Deserialize, Serialize};

use crate::builder::EventBuilder;
use crate::thread::Thread;
use crate::{Event, Mismatch, OpenQuestion, Outcome, Pending, Request, Run};

/// The answer to a breakpoint that stops again before the next step.
pub(crate) const STEP: &str = "step";

/// Outcomes by step, in the order that they are used. A step of an invoked workflow is named
/// `workflow/id`. Past the end of a list, the request is made as usual.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Script {
    /// Of models, tools and services.
    pub replies: BTreeMap<String, Vec<Outcome>>,
    pub answers: BTreeMap<String, Vec<Outcome>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DebugOptions {
    pub script: Script,
    /// The ids of the steps to stop before.
    pub breakpoints: Vec<String>,
    /// Whether to stop before the first step.
    pub stepping: bool,
}

/// A step's name in a script, and whether the list is that of its answers.
pub(crate) type ScriptKey = (String, bool);

impl Thread {
    /// An agent's own tool calls have no key: a script gives only the agent's final reply.
    pub(crate) fn script_key(&self, request: &Request) -> Option<ScriptKey> {
        let is_answer = match request {
            Request::Tool(call) | Request::Approval(_, call) if call.slot.is_some() => return None,
            Request::Model(_) | Request::Tool(_) | Request::Http(_) | Request::Delay => false,
            Request::Question(_) | Request::Approval(..) => true,
            Request::Watch | Request::Breakpoint(_) => return None,
        };
        let id = &self.program[self.frames.last()?.action].id;
        Some((
            self.lineage
                .call
                .as_ref()
                .map_or(id.to_string(), |(_, workflow)| format!("{workflow}/{id}")),
            is_answer,
        ))
    }
}

impl Script {
    fn list(&self, (step, is_answer): &ScriptKey) -> &[Outcome] {
        if *is_answer {
            &self.answers
        } else {
            &self.replies
        }
        .get(step)
        .map_or(&[], Vec::as_slice)
    }

    /// What a run was told from outside, from its state before its first event, and its events.
    pub fn of(mut run: Run, events: &[Event]) -> Result<Self, Mismatch> {
        let mut told = Vec::new();
        for event in events {
            if let Some((key, outcome)) = event.settled.as_deref()
                && let Some((_, thread, pending)) = run
                    .find(*key)
                    .filter(|(.., pending)| pending.request != Request::Delay)
                && !matches!(outcome, Outcome::Reply(reply) if !reply.calls.is_empty())
            {
                let order = [&thread.lineage.branch[..], &[event.step]].concat();
                let outcome = match outcome {
                    Outcome::Reply(reply) => Outcome::Reply(crate::Reply {
                        text: reply.text.clone(),
                        cut: reply.cut,
                        model: "pinned".to_owned(),
                        ..Default::default()
                    }),
                    other => other.clone(),
                };
                told.extend(
                    thread
                        .script_key(&pending.request)
                        .map(|script_key| (order, script_key, outcome)),
                );
            }
            run.apply(event)?;
        }
        // A script is played in branch order, whatever the timing was.
        told.sort_by(|a, b| a.0.cmp(&b.0));
        let mut script = Self::default();
        for (_, (step, is_answer), outcome) in told {
            if is_answer {
                &mut script.answers
            } else {
                &mut script.replies
            }
            .entry(step)
            .or_default()
            .push(outcome);
        }
        Ok(script)
    }
}

impl Run {
    /// Settles the first open request that the script has an outcome for.
    pub(crate) fn follow_script(&self, now: i64) -> Option<Event> {
        let script = &self.setup.debug.as_ref()?.script;
        let settle = |(_, pending): (u32, &Pending)| {
            let script_key = self.find(pending.key)?.1.script_key(&pending.request)?;
            let outcome = script
                .list(&script_key)
                .get(self.script_used.get(&script_key).copied().unwrap_or(0))?;
            // No time need pass before an attempt whose outcome is known.
            self.settle(
                pending.key,
                if pending.request == Request::Delay {
                    Outcome::Elapsed
                } else {
                    outcome.clone()
                },
                now,
            )
            .ok()
        };
        self.pending().into_iter().find_map(settle)
    }

    /// Keeps the run's place in its script, and whether it goes step by step.
    pub(crate) fn note_debugging(&mut self, event: &Event) -> Option<()> {
        let (key, outcome) = event
            .settled
            .as_deref()
            .filter(|_| self.setup.debug.is_some())?;
        let (_, thread, pending) = self
            .find(*key)
            .filter(|(.., pending)| pending.request != Request::Delay)?;
        match thread.script_key(&pending.request) {
            Some(script_key) => *self.script_used.entry(script_key).or_default() += 1,
            None if matches!(pending.request, Request::Breakpoint(_)) => {
                self.stepping = *outcome == Outcome::Answer(STEP.to_owned())
            }
            None => {}
        }
        Some(())
    }

    /// The steps for which the script has outcomes that were never used.
    pub fn unused_script(&self) -> Vec<&str> {
        let Some(DebugOptions { script, .. }) = self.setup.debug.as_ref() else {
            return Vec::new();
        };
        let lists = script
            .replies
            .iter()
            .map(|list| (list, false))
            .chain(script.answers.iter().map(|list| (list, true)));
        let used = |step: &String, is_answer| {
            self.script_used
                .get(&(step.clone(), is_answer))
                .copied()
                .unwrap_or(0)
        };
        lists
            .filter(|((step, list), is_answer)| used(step, *is_answer) < list.len())
            .map(|((step, _), _)| step.as_str())
            .collect()
    }
}

impl EventBuilder<'_> {
    /// Asks whether to go on, if the run is to stop before this action.
    pub(crate) fn stops_before(&mut self, action: &Action) -> bool {
        let is_marked = |debug: &DebugOptions| {
            self.thread.lineage.call.is_none()
                && debug.breakpoints.iter().any(|id| **id == *action.id)
        };
        let stops = self.run.stepping || self.run.setup.debug.as_ref().is_some_and(is_marked);
        if stops {
            let choices =
                [("continue", "Continue"), (STEP, "Next step")].map(|(value, label)| Choice {
                    value: value.to_owned(),
                    label: label.to_owned(),
                });
            let text = format!(
                "Paused before “{}”.",
                action.display_name.as_deref().unwrap_or(&action.id)
            );
            self.request(
                Request::Breakpoint(OpenQuestion {
                    action: action.id.clone(),
                    text,
                    choices: choices.into(),
                    ..OpenQuestion::default()
                }),
                None,
            );
        }
        stops
    }
}
