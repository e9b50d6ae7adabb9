//! The one place where a run's state changes. It evaluates no formula, so a replay cannot differ.

use baton_fx::{Message, Record, Role};
use baton_lang::{Op, Place, Program, namespace};

use crate::actions::agent::tool_result_for_model;
use crate::memory::Memory;
use crate::thread::{
    AgentExchange, Cause, Fork, Frame, Lineage, Phase, Round, Thread, ThreadOutput,
};
use crate::{Event, Exit, Key, Outcome, Request, Run, Start, StepResult, Transition};

/// An event that this run could not have produced.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("event {0} of the run's log does not fit its workflow")]
pub struct Mismatch(pub u64);

impl Run {
    pub fn apply(&mut self, event: &Event) -> Result<(), Mismatch> {
        self.apply_watched(event, |_| ())
    }

    /// `watch` sees the run after the event, but before a thread that the event ends is gone.
    pub fn apply_watched(
        &mut self,
        event: &Event,
        watch: impl FnOnce(&Self),
    ) -> Result<(), Mismatch> {
        self.events += 1;
        self.note_debugging(event);
        self.note_secret_answer(event);
        self.count_usage(event);
        self.has_sent_a_cut_reply |= event.sent_reply().is_some_and(|reply| reply.cut);
        if !matches!(event.then, Transition::Breakpoints(_)) {
            self.paused = matches!(event.then, Transition::Pause);
        }
        match &event.then {
            Transition::Pause => {}
            Transition::Breakpoints(ids) => self.debugging.breakpoints.clone_from(ids),
            Transition::Rerun => {
                self.debugging.stepping = false;
                self.switch_plan(&event.renames)
                    .map_err(|_| Mismatch(self.events))?;
                let thread = self
                    .threads
                    .get_mut(&event.thread)
                    .ok_or(Mismatch(self.events))?;
                event
                    .changes
                    .iter()
                    .for_each(|change| thread.change(change));
            }
            Transition::End(ending) => self.ending = Some(ending.clone()),
            _ => {
                let effects = self.effects_of(event);
                self.move_thread(event).ok_or(Mismatch(self.events))?;
                self.count_effects(event, effects);
            }
        }
        self.agenda
            .update(event.thread, self.threads.get(&event.thread));
        watch(self);
        self.retire(event.thread);
        Ok(())
    }

    fn move_thread(&mut self, event: &Event) -> Option<()> {
        let position = self.events as usize - 1;
        self.note_causes(event, position);
        if matches!(
            event.then,
            Transition::Finish { .. } | Transition::Retry(_) | Transition::Catch(_)
        ) && event.start.is_none()
        {
            self.close_fork(event)?;
        }
        let thread = self.threads.get_mut(&event.thread)?;
        thread.events += 1;
        if let Some(start) = &event.start {
            self.next_step = event.step.checked_add(1)?;
            self.spent += u64::from(!start.free);
            thread.start(start, event.step, position)?;
        }
        if let Some((key, outcome)) = event.settled.as_deref() {
            thread.note_answer(*key, outcome);
            thread.frames.last_mut()?.settle(*key, outcome)?;
        }
        if !matches!(event.then, Transition::Branch { .. }) {
            event
                .changes
                .iter()
                .for_each(|change| thread.change(change));
        }
        thread.transition(&event.then)?;
        for pending in &event.opened {
            thread.note_question(pending);
            let frame = thread.frames.last_mut()?;
            if let Request::Model(Some(brief)) = &pending.request {
                let is_further = matches!(event.settled.as_deref(), Some((_, Outcome::Answer(_))));
                let answers = if let Phase::Agent(exchange) = &frame.phase {
                    exchange.answers + u64::from(is_further)
                } else {
                    0
                };
                self.spent += u64::from(is_further);
                frame.phase = Phase::Agent(Box::new(AgentExchange {
                    brief: brief.clone(),
                    rounds: Vec::new(),
                    sources: Vec::new(),
                    replied: false,
                    answers,
                }));
            }
            if let Request::Http(request) = &pending.request {
                frame.idempotency_key = request.idempotency_key().map(str::to_owned);
            }
            frame.open.push(pending.clone());
            self.next_key = pending.key.checked_add(1)?;
        }
        match event.then {
            Transition::Branch { .. } | Transition::Call { .. } => self.spawn(event),
            _ => Some(()),
        }
    }

    /// Follows a failure outwards, so that a retry can start where it began.
    fn note_causes(&mut self, event: &Event, position: usize) -> Option<()> {
        let is_failure = match event.then {
            Transition::Abort(_)
            | Transition::Finish {
                exit: Exit::Fail(_),
                ..
            } => true,
            Transition::Catch(_) => false,
            _ => return None,
        };
        let thread = self.threads.get_mut(&event.thread)?;
        let is_under_way = event.start.is_none() && !matches!(event.then, Transition::Abort(_));
        thread.causes = match (thread.frames.last(), thread.fork()) {
            _ if !is_failure => Vec::new(),
            _ if matches!(thread.flow, Exit::Fail(_)) => return None,
            (_, Some(fork)) if is_under_way && !fork.causes.is_empty() => fork.causes.clone(),
            (Some(frame), _) if is_under_way => vec![Cause {
                position: frame.first_event,
                step: Some(frame.step),
            }],
            _ => vec![Cause {
                position,
                step: event.start.as_ref().map(|_| event.step),
            }],
        };
        Some(())
    }

    fn spawn(&mut self, event: &Event) -> Option<()> {
        let parent = self.threads.get_mut(&event.thread)?;
        let (action, seed) = (parent.frames.last()?.action, parent.random(u64::MAX));
        let mut lineage = Lineage {
            parent: Some((event.thread, event.step)),
            passes: parent.passes(),
            ..parent.lineage.clone()
        };
        let index = if let Transition::Branch { index, .. } = event.then {
            index
        } else {
            0
        };
        lineage.branch.extend([event.step, index]);
        lineage.merges = matches!(event.then, Transition::Branch { .. });
        let child = if let Transition::Call {
            workflow,
            inputs,
            message,
            muted,
        } = &event.then
        {
            let program = self.plan.workflow(workflow)?.program()?.clone();
            lineage.call = Some((event.step, workflow.clone()));
            lineage.muted |= muted;
            Thread::new(
                program,
                Program::TOP,
                lineage,
                Memory::new(
                    &self.setup,
                    seed,
                    Message::new(Role::User, message),
                    inputs.clone(),
                    &[],
                    Record::new(),
                ),
                seed,
            )
        } else {
            let is_loop = parent.fork()?.items.is_some();
            lineage.passes.extend(is_loop.then_some(index));
            let lane =
                *parent.program[action]
                    .lanes
                    .get(if is_loop { 0 } else { index as usize })?;
            let mut child = Thread::new(
                parent.program.clone(),
                lane,
                lineage,
                parent.memory.clone(),
                seed,
            );
            child.output.visited.clone_from(&parent.output.visited);
            event.changes.iter().for_each(|change| child.change(change));
            child
        };
        let id = self.next_thread;
        self.next_thread += 1;
        let Phase::Fork(fork) = &mut parent.frames.last_mut()?.phase else {
            return None;
        };
        fork.started = index + 1;
        fork.running.insert(index, id);
        self.agenda.update(id, Some(&child));
        self.threads.insert(id, child);
        self.retire(id);
        Some(())
    }

    /// Hands a forked thread that is over to its parent.
    fn retire(&mut self, id: u32) -> Option<()> {
        let (parent, _) = self
            .threads
            .get(&id)
            .filter(|thread| thread.is_over())?
            .lineage
            .parent?;
        let child = self.threads.remove(&id)?;
        let Phase::Fork(fork) = &mut self.threads.get_mut(&parent)?.frames.last_mut()?.phase else {
            return None;
        };
        let index = *child.lineage.branch.last()?;
        if child.flow == Exit::EndRun {
            fork.ended_by.get_or_insert(index);
        }
        if let Exit::Fail(failure) = child.flow {
            fork.failure.get_or_insert(failure);
            fork.causes.extend(child.causes);
        }
        if !child.lineage.merges {
            fork.outputs = child.memory.space(namespace::OUTPUTS);
        }
        fork.running.remove(&index);
        fork.finished.insert(index, child.output);
        self.agenda.update(id, None);
        self.agenda.update(parent, self.threads.get(&parent));
        Some(())
    }

    /// Keeps the branches' texts and steps, and, if all went well, their changes.
    fn close_fork(&mut self, event: &Event) -> Option<()> {
        let thread = self.threads.get(&event.thread)?;
        let Some(fork) = thread.fork() else {
            return Some(());
        };
        let mut unfinished = Vec::new();
        for (branch, child) in &fork.running {
            let mut output = ThreadOutput::default();
            self.gather(*child, &mut output);
            unfinished.push((*branch, output));
        }
        for id in self.descendants(thread) {
            self.threads.remove(&id);
            self.agenda.update(id, None);
        }
        let thread = self.threads.get_mut(&event.thread)?;
        let frame = thread.frames.last_mut()?;
        let merges = matches!(
            event.then,
            Transition::Finish {
                mark: StepResult::Done,
                ..
            }
        ) && !matches!(thread.program[frame.action].op, Op::Invoke(_));
        let Phase::Fork(mut fork) = std::mem::take(&mut frame.phase) else {
            return None;
        };
        fork.finished.extend(unfinished);
        for (branch, output) in fork.finished {
            thread.output.extend_transcript(&output);
            // How far the others had got when one ended the run is a matter of timing.
            if merges && fork.ended_by.is_none_or(|ender| ender == branch) {
                output
                    .changes
                    .iter()
                    .for_each(|change| thread.change(change));
                thread.output.visited.extend(output.visited);
            }
        }
        Some(())
    }
}

impl Thread {
    fn start(&mut self, start: &Start, step: u32, first_event: usize) -> Option<()> {
        let is_named = |action: &baton_lang::ActionIx| self.program[*action].id == start.action;
        let jumped_to = || {
            self.program
                .action_at(*self.program.targets.get(&start.action)?)
        };
        let action = self
            .program
            .action_at(self.cursor)
            .filter(is_named)
            .or_else(jumped_to)?;
        self.cursor = self.program[action].place;
        if !start.free {
            self.output.steps.push(start.id().clone());
        }
        if matches!(self.program[action].op, Op::Ask(_)) {
            self.output.visited.insert(action);
        }
        self.frames.push(Frame {
            action,
            step,
            first_event,
            is_live: false,
            phase: Phase::Plain,
            open: Vec::new(),
            failures: 0,
            caught: None,
            effects: 0,
            idempotency_key: None,
        });
        Some(())
    }

    fn transition(&mut self, then: &Transition) -> Option<()> {
        if let Transition::Abort(failure) = then {
            self.flow = Exit::Fail(failure.clone());
            return Some(());
        }
        let frame = self.frames.last_mut()?;
        let action = &self.program[frame.action];
        let start_of = |lane: usize| {
            Some(Place {
                lane: *action.lanes.get(lane)?,
                index: 0,
            })
        };
        match then {
            Transition::Enter(lane) => {
                (self.cursor, frame.phase) = (start_of(*lane as usize)?, Phase::Plain)
            }
            Transition::Loop(items) => {
                frame.phase = Phase::Loop {
                    items: items.clone(),
                    started: 0,
                }
            }
            Transition::Pass { index, .. } => {
                let Phase::Loop { started, .. } = &mut frame.phase else {
                    return None;
                };
                (*started, self.cursor, self.flow) = (index + 1, start_of(0)?, Exit::Next);
            }
            Transition::Fork { total, items } => {
                frame.phase = Phase::Fork(Box::new(Fork {
                    total: *total,
                    items: items.clone(),
                    ..Fork::default()
                }))
            }
            Transition::Call { .. } => {
                frame.phase = Phase::Fork(Box::new(Fork {
                    total: 1,
                    ..Fork::default()
                }))
            }
            Transition::Retry(_) => {
                frame.failures += 1;
                frame.open.clear();
                if let Phase::Agent(exchange) = &mut frame.phase {
                    exchange
                        .rounds
                        .retain(|round| round.calls.iter().all(|(_, result)| result.is_some()));
                }
            }
            Transition::Catch(failure) => {
                frame.open.clear();
                (frame.caught, frame.phase) = (Some(failure.clone()), Phase::Plain);
                (self.cursor, self.flow) =
                    (start_of(self.program.handler(frame.action)?)?, Exit::Next);
            }
            Transition::Finish { exit, .. } => {
                (self.cursor, self.flow) = (
                    Place {
                        index: action.place.index + 1,
                        ..action.place
                    },
                    exit.clone(),
                );
                self.frames.pop();
            }
            Transition::Stay
            | Transition::Branch { .. }
            | Transition::Abort(_)
            | Transition::Pause
            | Transition::Rerun
            | Transition::Breakpoints(_)
            | Transition::End(_) => {}
        }
        if let Exit::Goto(target) = &self.flow {
            let target = *self.program.targets.get(target)?;
            if target.lane == self.cursor.lane {
                (self.cursor, self.flow) = (target, Exit::Next);
            }
        }
        Some(())
    }
}

impl Frame {
    fn settle(&mut self, key: Key, outcome: &Outcome) -> Option<()> {
        let pending = self
            .open
            .remove(self.open.iter().position(|pending| pending.key == key)?);
        self.is_live |= pending.is_call();
        let Phase::Agent(exchange) = &mut self.phase else {
            return Some(());
        };
        match (&pending.request, outcome) {
            (_, Outcome::Reply(reply)) if reply.calls.is_empty() => exchange.replied = true,
            (_, Outcome::Reply(reply)) => {
                let calls = reply.calls.iter().enumerate().map(|(slot, call)| {
                    let refusal = call.to_call(slot).err();
                    (
                        call.clone(),
                        refusal.map(|told| Message::new(Role::Tool, &told)),
                    )
                });
                exchange.rounds.push(Round {
                    text: reply.text.clone(),
                    reasoning: reply.reasoning.clone(),
                    calls: calls.collect(),
                });
            }
            (Request::Tool(call) | Request::Approval(_, call), _) => {
                exchange.rounds.last_mut()?.calls.get_mut(call.slot?)?.1 =
                    tool_result_for_model(outcome);
                if let Outcome::Found(found) = outcome {
                    for hit in &found.hits {
                        let is_same = |own: &crate::Hit| own.passage() == hit.passage();
                        if !exchange.sources.iter().any(is_same) {
                            exchange.sources.push(hit.clone());
                        }
                    }
                }
            }
            _ => {}
        }
        Some(())
    }
}
