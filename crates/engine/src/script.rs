//! Runs that are tried out: outcomes given in advance, and stops before chosen steps.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use baton_api::Choice;
use baton_fx::Name;
use baton_lang::Action;
use serde::{Deserialize, Serialize};

use crate::builder::EventBuilder;
use crate::thread::Thread;
use crate::{Event, Mismatch, OpenQuestion, Outcome, Pending, Request, Reuse, Run, Transition};

/// The answer to a breakpoint that stops again before the next step.
pub(crate) const STEP: &str = "step";

/// Outcomes by step, in the order that they are used. A step of an invoked workflow is named
/// `workflow/id`. Past the end of a list, the request is made as usual.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Script {
    /// Of models, tools, services and searches.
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reuse: Option<Reuse>,
}

/// What a run has made of its [`DebugOptions`] so far.
#[derive(Debug, Clone, Default)]
pub(crate) struct Debugging {
    pub breakpoints: Vec<String>,
    /// Whether it stops before every step.
    pub stepping: bool,
    /// How much of each list of the script has been used.
    script_used: BTreeMap<ScriptKey, usize>,
    /// The earlier run's outcomes that have been given again.
    pub reused: BTreeSet<u32>,
    /// Whether it makes the calls that none of those fits, without asking.
    pub is_live: bool,
}

impl Debugging {
    pub fn new(options: &DebugOptions) -> Self {
        Self {
            breakpoints: options.breakpoints.clone(),
            stepping: options.stepping,
            ..Self::default()
        }
    }

    fn used(&self, key: &ScriptKey) -> usize {
        self.script_used.get(key).copied().unwrap_or(0)
    }
}

/// A step's name in a script, and whether the list is that of its answers.
type ScriptKey = (String, bool);

impl Thread {
    /// An agent's own tool calls have no key: a script gives only the agent's final reply.
    fn script_key(&self, request: &Request, renamed: Option<&Name>) -> Option<ScriptKey> {
        let is_answer = match request {
            Request::Tool(call) | Request::Approval(_, call) if call.slot.is_some() => return None,
            Request::Model(_)
            | Request::Tool(_)
            | Request::Http(_)
            | Request::Search(_)
            | Request::Delay => false,
            Request::Question(_) | Request::Approval(..) => true,
            Request::ReadFile(_)
            | Request::WriteFile(_)
            | Request::Watch
            | Request::Wait { .. }
            | Request::Breakpoint(_)
            | Request::Held(..) => {
                return None;
            }
        };
        let id = renamed.unwrap_or(&self.program[self.frames.last()?.action].id);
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
        let (mut told, mut renamed) = (Vec::new(), HashMap::new());
        for event in events {
            let new_id = event.start.iter().flat_map(|start| &start.renamed);
            renamed.extend(new_id.map(|id| (event.step, id)));
            if let Some((key, outcome)) = event.settled.as_deref()
                && let Some((_, thread, pending)) = run
                    .find(*key)
                    .filter(|(.., pending)| pending.request != Request::Delay)
                && !matches!(outcome, Outcome::Reply(reply) if !reply.calls.is_empty())
            {
                let order = [&thread.lineage.branch[..], &[event.step]].concat();
                let key = thread.script_key(&pending.request, renamed.get(&event.step).copied());
                told.extend(key.map(|key| (order, key, thread.with_sources(outcome.clone()))));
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
        if script.replies.is_empty() && script.answers.is_empty() {
            return None;
        }
        let settle = |(_, pending): (u32, &Pending)| {
            let key = (self.find(pending.key)?.1).script_key(&pending.request, None)?;
            let outcome = script.list(&key).get(self.debugging.used(&key))?;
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

    /// Keeps the run's place in what it was given in advance, and how it has been told to go on.
    pub(crate) fn note_debugging(&mut self, event: &Event) -> Option<()> {
        self.setup.debug.as_ref()?;
        let reused = event.opened.iter().filter_map(|pending| pending.reused);
        self.debugging.reused.extend(reused);
        let (key, outcome) = event.settled.as_deref()?;
        let (_, thread, pending) = self.find(*key)?;
        let is = |word| matches!(outcome, Outcome::Answer(answer) if answer == word);
        match &pending.request {
            Request::Delay => {}
            Request::Breakpoint(_) => self.debugging.stepping = is(STEP),
            Request::Held(..) => self.debugging.is_live |= is(crate::reuse::CALL_ALL),
            request => {
                let key = thread.script_key(request, None)?;
                *self.debugging.script_used.entry(key).or_default() += 1;
            }
        }
        Some(())
    }

    /// Nothing if it is no test run, or has ended.
    pub fn set_breakpoints(&self, ids: Vec<String>, now: i64) -> Option<Event> {
        (self.setup.debug.is_some() && self.ending.is_none()).then(|| Event {
            at: now,
            then: Transition::Breakpoints(ids),
            ..Event::default()
        })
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
        let used = |step: &String, is_answer| self.debugging.used(&(step.clone(), is_answer));
        lists
            .filter(|((step, list), is_answer)| used(step, *is_answer) < list.len())
            .map(|((step, _), _)| step.as_str())
            .collect()
    }
}

impl EventBuilder<'_> {
    /// Asks whether to go on, if the run is to stop before this action.
    pub(crate) fn stops_before(&mut self, action: &Action) -> bool {
        let debugging = &self.run.debugging;
        let is_marked = debugging.breakpoints.iter().any(|id| **id == *action.id);
        let stops = debugging.stepping || is_marked && self.thread.lineage.call.is_none();
        if stops {
            let choices =
                [("continue", "Continue"), (STEP, "Next step")].map(|(value, label)| Choice {
                    value: value.to_owned(),
                    label: label.to_owned(),
                });
            let text = format!("Paused before “{}”.", self.thread.program.title(action));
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
