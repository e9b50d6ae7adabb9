//! Giving an earlier run's replies and answers again. One is given only for the same request in the
//! same pass, and no call is made in its place until a person says so.

use std::collections::HashMap;

use baton_api::Choice;
use baton_lang::Action;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::builder::EventBuilder;
use crate::memory::Memory;
use crate::prompt::opening;
use crate::retry::IDEMPOTENCY_KEY;
use crate::thread::Thread;
use crate::{Event, Mismatch, OpenQuestion, Outcome, Pending, Reply, Request, Run};

const REUSE: &str = "reuse";
const CALL: &str = "call";
pub(crate) const CALL_ALL: &str = "call_all";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reuse {
    /// In the order of their passes.
    outcomes: Vec<Recorded>,
    /// A stand-in costs nothing, so nobody is asked before it answers.
    pub has_stand_in: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Recorded {
    passes: Vec<u32>,
    /// The ids of the steps that invoked its workflow, and then its own.
    step: String,
    /// Of what was asked.
    digest: String,
    outcome: Outcome,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HeldCall {
    request: Request,
    within_ms: Option<u64>,
    /// What the same step was given for another request.
    stale: Option<u32>,
}

impl Reuse {
    /// From a run before its first event, and its events. What went wrong is left out.
    pub fn of(mut run: Run, events: &[Event]) -> Result<Self, Mismatch> {
        let (mut outcomes, mut digests) = (Vec::new(), HashMap::new());
        for event in events {
            if let Some((key, outcome)) = event.settled.as_deref()
                && let Some((_, thread, pending)) = run.find(*key)
                && let Some(outcome) = reusable(outcome)
                && let Some(is_question) = is_question(&pending.request)
                && let Some(digest) = digests.remove(&(event.step, is_question))
            {
                let action = thread.frames.last().ok_or(Mismatch(run.events))?.action;
                outcomes.push(Recorded {
                    passes: thread.passes(),
                    step: step_name(&run, thread, &thread.program[action]),
                    digest,
                    outcome: thread.with_sources(outcome),
                });
            }
            run.apply(event)?;
            for Pending { request, .. } in &event.opened {
                let thread = run.threads.get(&event.thread).ok_or(Mismatch(run.events))?;
                let key = is_question(request).map(|is_question| (event.step, is_question));
                digests.extend(key.zip(digest(&run, thread, &thread.memory, request)));
            }
        }
        outcomes.sort_by(|a, b| a.passes.cmp(&b.passes));
        Ok(Self {
            outcomes,
            has_stand_in: false,
        })
    }

    fn in_pass(&self, passes: &[u32]) -> impl Iterator<Item = (u32, &Recorded)> + Clone {
        let start = self.outcomes.partition_point(|one| *one.passes < *passes);
        let rest = (start as u32..).zip(&self.outcomes[start..]);
        rest.take_while(move |(_, one)| one.passes == passes)
    }
}

fn reusable(outcome: &Outcome) -> Option<Outcome> {
    match outcome {
        Outcome::Reply(reply) if reply.calls.is_empty() => Some(Outcome::Reply(Reply {
            cut: reply.cut,
            left_out: reply.left_out,
            sources: reply.sources.clone(),
            ..Reply::free(&reply.model, reply.text.clone())
        })),
        Outcome::Tool(output) if !output.failed => Some(outcome.clone()),
        Outcome::Http(response) if (200..300).contains(&response.status) => Some(outcome.clone()),
        Outcome::Answer(_) => Some(outcome.clone()),
        _ => None,
    }
}

/// Nothing for a request that is never reused. Of an agent's turns and tools, only its last reply is.
fn is_question(request: &Request) -> Option<bool> {
    match request {
        Request::Tool(call) | Request::Approval(_, call) if call.slot.is_some() => None,
        Request::Model(_) | Request::Tool(_) | Request::Http(_) => Some(false),
        Request::Question(_) | Request::Approval(..) => Some(true),
        _ => None,
    }
}

/// It covers all that the outcome depends on, and no id that differs from run to run.
fn digest(run: &Run, thread: &Thread, memory: &Memory, request: &Request) -> Option<String> {
    is_question(request)?;
    let asked = match request {
        Request::Model(Some(brief)) => {
            let agent = run.plan.agent(&thread.program, &brief.agent).ok()?;
            let messages = opening(agent, brief, memory).into_iter();
            let messages: Value = messages
                .map(|mut said| {
                    (said.image_urls).extend(said.files.iter().map(|file| file.id.to_string()));
                    json!([said.role.as_str(), said.text, said.image_urls])
                })
                .collect();
            let schema = agent.output.as_ref().map(|output| &output.schema);
            let settings = format!("{:?}", (&agent.models, &agent.options));
            json!([messages, schema, settings])
        }
        Request::Tool(call) => json!([call.target, call.arguments]),
        Request::Http(http) => {
            let mut headers = http.headers.clone();
            headers.retain(|(name, _)| name != IDEMPOTENCY_KEY);
            let asked = json!([http.method, http.url, http.query, headers, http.body]);
            match &http.connection {
                Some(connection) => json!([connection, asked]),
                None => asked,
            }
        }
        Request::Question(asked) | Request::Approval(asked, _) => json!([
            asked.text,
            asked.choices,
            asked.allow_free_text,
            asked.details
        ]),
        _ => return None,
    };
    Some(format!("{:.32x}", Sha256::digest(asked.to_string())))
}

fn step_name(run: &Run, thread: &Thread, action: &Action) -> String {
    let (mut name, mut inner) = (action.id.to_string(), thread);
    while let Some(outer) = (inner.lineage.parent).and_then(|(id, _)| run.threads.get(&id)) {
        if let Some(frame) = outer.frames.last().filter(|_| !inner.lineage.merges) {
            name = format!("{}/{name}", outer.program[frame.action].id);
        }
        inner = outer;
    }
    name
}

impl Run {
    pub(crate) fn settle_reused(&self, now: i64) -> Option<Event> {
        let reuse = self.setup.debug.as_ref()?.reuse.as_ref()?;
        self.agenda.reused.iter().find_map(|key| {
            let recorded = reuse.outcomes.get(self.find(*key)?.2.reused? as usize)?;
            self.settle(*key, recorded.outcome.clone(), now).ok()
        })
    }
}

impl EventBuilder<'_> {
    /// Marks the event's request as reused, or holds its call back. A step opens one such at a time.
    pub(crate) fn reuse_outcomes(&mut self) -> Option<()> {
        let (run, thread) = (self.run, self.thread);
        let reuse = run.setup.debug.as_ref()?.reuse.as_ref()?;
        let request = self.event.opened.first()?.request.clone();
        let digest = digest(run, thread, self.memory(), &request)?;
        let frame = thread.frames.last().filter(|_| self.event.start.is_none());
        let starting = || thread.program.action_at(thread.cursor);
        let action = self.action(frame.map(|frame| frame.action).or_else(starting)?);
        let (step, passes) = (step_name(run, thread, action), thread.passes());
        let is_question = request.inquiry().is_some();
        let unused = reuse.in_pass(&passes).filter(|(place, one)| {
            !run.debugging.reused.contains(place) && is_for(&one.outcome, &request)
        });
        let first = |fits: &dyn Fn(&Recorded) -> bool| {
            let found = unused.clone().find(|(_, one)| fits(one));
            found.map(|(place, _)| place)
        };
        // Steps that are named by their position are named anew when one is inserted.
        let fitting = first(&|one| one.digest == digest && one.step == step)
            .or_else(|| first(&|one| one.digest == digest && action.id_span.is_none()));
        let is_allowed = is_question
            || run.debugging.is_live
            || frame.is_some_and(|frame| frame.is_live)
            || self.settles_a_call()
            || reuse.has_stand_in && matches!(request, Request::Model(_));
        let at = self.event.at;
        let pending = self.event.opened.first_mut()?;
        if fitting.is_some() {
            (pending.reused, pending.deadline) = (fitting, None);
        } else if !is_allowed {
            let call = HeldCall {
                stale: first(&|one| one.step == step),
                within_ms: pending.deadline.take().map(|end| end.abs_diff(at)),
                request,
            };
            let question = question(action, &thread.program.title(action), &call);
            pending.request = Request::Held(question, Box::new(call));
        }
        Some(())
    }

    fn settles_a_call(&self) -> bool {
        let key = self.event.settled.as_ref().map(|settled| settled.0);
        let mut open = self.thread.open().iter();
        open.any(|pending| Some(pending.key) == key && pending.is_call())
    }

    pub(crate) fn release(&mut self, call: &HeldCall, answer: &str) {
        let reused = call.stale.filter(|_| answer == REUSE);
        let within_ms = call.within_ms.filter(|_| reused.is_none());
        self.request(call.request.clone(), within_ms);
        if let Some(pending) = self.event.opened.last_mut() {
            pending.reused = reused;
        }
    }
}

fn is_for(outcome: &Outcome, request: &Request) -> bool {
    matches!(
        (outcome, request),
        (Outcome::Reply(_), Request::Model(_))
            | (Outcome::Tool(_), Request::Tool(_))
            | (Outcome::Http(_), Request::Http(_))
            | (
                Outcome::Answer(_),
                Request::Question(_) | Request::Approval(..)
            )
    )
}

fn question(action: &Action, name: &str, call: &HeldCall) -> OpenQuestion {
    let called = match call.request {
        Request::Model(_) => "model",
        Request::Tool(_) => "tool",
        _ => "service",
    };
    let text = match call.stale {
        Some(_) => {
            format!("“{name}” now sends the {called} something else than in the reused run.")
        }
        None => format!("The reused run has no reply for “{name}”."),
    };
    let choices = [
        (CALL, format!("Call the {called}")),
        (CALL_ALL, "Make all calls without asking".to_owned()),
        (REUSE, "Use the old reply".to_owned()),
    ];
    let choices = choices
        .into_iter()
        .filter(|(value, _)| *value != REUSE || call.stale.is_some())
        .map(|(value, label)| Choice {
            value: value.to_owned(),
            label,
        });
    OpenQuestion {
        action: action.id.clone(),
        text,
        choices: choices.collect(),
        ..OpenQuestion::default()
    }
}
