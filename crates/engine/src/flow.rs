//! Deciding a thread's next move: starting and leaving actions, loops, forks, jumps and failures.

use baton_fx::{Table, Value};
use baton_lang::{Action, ActionIx, Foreach, Op, Path, namespace};

use crate::builder::{Attempt, EventBuilder, Fault};
use crate::convert::record;
use crate::thread::{Fork, Frame, Phase};
use crate::{
    Change, Ending, Event, Exit, Failure, Note, Outcome, Pending, Refusal, Request, Start,
    StepResult, Transition,
};

impl<'a> EventBuilder<'a> {
    /// Nothing if the thread waits for a request or for its branches.
    pub(crate) fn advance(mut self) -> Option<Event> {
        let thread = self.thread;
        let frame = thread.frames.last();
        self.event.then = match (frame, &thread.flow) {
            (Some(frame), _) if !thread.is_inside(frame) => match &frame.phase {
                Phase::Fork(fork) => self.tend_fork(frame, fork)?,
                Phase::Loop { .. } => self.next_pass(frame),
                Phase::Plain | Phase::Agent(_) => return None,
            },
            (_, Exit::Goto(target)) => self.follow_jump(frame, target)?,
            (_, Exit::Next) if let Some(action) = thread.program.action_at(thread.cursor) => {
                self.start(action)
            }
            (None, Exit::Fail(failure)) => {
                let step = thread.causes.first().and_then(|cause| cause.step);
                self.event.notes.extend(step.map(Note::FailedAt));
                Transition::End(Ending::Failed(failure.clone()))
            }
            (None, _) => Transition::End(Ending::Completed),
            (Some(frame), Exit::Fail(failure)) => self.fail(frame.action, failure.clone()),
            (Some(frame), Exit::Next | Exit::Continue) if thread.is_in_loop_body(frame) => {
                self.next_pass(frame)
            }
            (Some(frame), Exit::Break) if thread.is_in_loop_body(frame) => Transition::DONE,
            (Some(frame), exit) => leave(frame, exit.clone()),
        };
        self.reuse_outcomes();
        Some(self.event)
    }

    pub(crate) fn settle(mut self, pending: &Pending, outcome: Outcome) -> Result<Event, Refusal> {
        let frame = self.thread.frames.last().ok_or(Refusal::NotOpen)?;
        let action = self.action(frame.action);
        let outcome = match (pending.request.inquiry(), outcome) {
            (Some(inquiry), Outcome::Answer(text)) => {
                Outcome::Answer(inquiry.accept(&action.op, &text)?)
            }
            (None, Outcome::Answer(_)) => return Err(Refusal::NotOpen),
            (_, outcome) => outcome,
        };
        if pending.request.inquiry().is_some_and(|asked| asked.secret) {
            self.event.notes.push(Note::SecretAnswer);
        }
        self.event.settled = Some(Box::new((pending.key, Outcome::Elapsed)));
        let attempt = self.resume(frame, &pending.request, &outcome);
        self.event.settled = Some(Box::new((pending.key, outcome)));
        self.event.then = self.conclude(frame.action, attempt);
        if !matches!(pending.request, Request::Held(..)) {
            self.reuse_outcomes();
        }
        Ok(self.event)
    }

    pub(crate) fn action(&self, index: ActionIx) -> &'a Action {
        &self.thread.program[index]
    }

    fn mark_start(&mut self, action: &Action, free: bool) {
        let lineage = &self.thread.lineage;
        self.event.step = self.run.next_step;
        self.event.start = Some(Start {
            action: action.id.clone(),
            renamed: None,
            free,
            parent: self
                .thread
                .frames
                .last()
                .map(|frame| frame.step)
                .or(lineage.parent.map(|(_, step)| step)),
            call: lineage.call.clone(),
            passes: self.thread.passes(),
            branch: lineage.branch.clone(),
        });
    }

    fn start(&mut self, index: ActionIx) -> Transition {
        let action = self.action(index);
        if action.disabled {
            self.mark_start(action, true);
            return Transition::Finish {
                exit: Exit::Next,
                mark: StepResult::Skipped,
            };
        }
        if let Err(fault) = self.check_cap(&action.id) {
            return Transition::Abort(fault.at(action));
        }
        self.mark_start(action, false);
        if self.stops_before(action) {
            return Transition::Stay;
        }
        let attempt = self.begin(index);
        self.conclude(index, attempt)
    }

    fn conclude(&mut self, index: ActionIx, attempt: Attempt<Transition>) -> Transition {
        let attempt = attempt.and_then(|then| self.check_cost().map(|()| then));
        attempt.unwrap_or_else(|fault| {
            let message = self.discreet_error(&fault.message);
            self.fail(index, Fault { message, ..fault }.at(self.action(index)))
        })
    }

    /// Tries the action again, or goes to its handler, or passes the failure outwards.
    fn fail(&mut self, index: ActionIx, mut failure: Failure) -> Transition {
        let action = self.action(index);
        let frame = self
            .thread
            .frames
            .last()
            .filter(|_| self.event.start.is_none());
        self.event.opened.clear();
        if frame.is_some() {
            self.drop_work();
        }
        let may_recover = !failure.fatal && frame.is_none_or(|frame| !self.is_in_handler(frame));
        if may_recover && let Some(then) = self.retry(action, frame, &mut failure) {
            return then;
        }
        if may_recover && self.thread.program.handler(index).is_some() {
            let error = record([
                (
                    "ActionId",
                    failure.action.clone().map_or(Value::Blank, Value::Text),
                ),
                ("Message", failure.message.as_str().into()),
            ]);
            self.event
                .changes
                .push(Change::Set(Path::new(namespace::SYSTEM, &["Error"]), error));
            return Transition::Catch(failure);
        }
        Transition::Finish {
            mark: failed(action, &failure),
            exit: Exit::Fail(failure),
        }
    }

    fn is_in_handler(&self, frame: &Frame) -> bool {
        self.thread.is_inside(frame)
            && self.thread.program[self.thread.cursor.lane].role == baton_api::LaneRole::OnError
    }

    /// Gives up the current step's other requests, and everything in its branches.
    pub(crate) fn drop_work(&mut self) {
        let settled = self.event.settled.as_ref().map(|settled| settled.0);
        let branches: Vec<_> = self
            .run
            .descendants(self.thread)
            .iter()
            .filter_map(|id| self.run.threads.get(id))
            .collect();
        let open = branches
            .iter()
            .copied()
            .chain([self.thread])
            .flat_map(|thread| thread.open());
        self.event.dropped = open
            .map(|pending| pending.key)
            .filter(|key| Some(*key) != settled)
            .collect();
        self.event.abandoned = branches
            .iter()
            .flat_map(|thread| &thread.frames)
            .map(|frame| frame.step)
            .collect();
    }

    /// One move towards the target: into a container, across to another lane, or out of a container.
    fn follow_jump(
        &mut self,
        frame: Option<&Frame>,
        target: &baton_fx::Name,
    ) -> Option<Transition> {
        let (program, here) = (&self.thread.program, self.thread.cursor.lane);
        for lane in program.enclosing(program.targets.get(target)?.lane) {
            let Some(owner) = program[lane].owner else {
                break;
            };
            let is_open = frame.is_some_and(|frame| frame.action == owner);
            if is_open || program[owner].place.lane == here {
                if !is_open {
                    self.mark_start(self.action(owner), true);
                }
                return Some(Transition::Enter(
                    program[owner]
                        .lanes
                        .iter()
                        .position(|other| *other == lane)? as u32,
                ));
            }
        }
        Some(leave(frame?, Exit::Goto(target.clone())))
    }

    fn next_pass(&mut self, frame: &Frame) -> Transition {
        let (Phase::Loop { items, started }, Op::Foreach(each)) =
            (&frame.phase, &self.action(frame.action).op)
        else {
            return Transition::DONE;
        };
        if *started as usize >= items.len() {
            return Transition::DONE;
        }
        let attempt = self
            .set_item(each, items, *started)
            .map(|()| Transition::Pass {
                index: *started,
                total: items.len() as u32,
            });
        self.conclude(frame.action, attempt)
    }

    fn set_item(&mut self, each: &Foreach, items: &Table, index: u32) -> Attempt<()> {
        self.set(
            &each.item,
            items
                .rows()
                .get(index as usize)
                .map(Table::item_of)
                .unwrap_or_default(),
        )?;
        self.store(&each.index, || i64::from(index).into())
    }

    fn tend_fork(&mut self, frame: &Frame, fork: &Fork) -> Option<Transition> {
        let op = &self.action(frame.action).op;
        let branch = Transition::Branch {
            index: fork.started,
            total: fork.total,
        };
        let attempt = match (op, &fork.failure, &fork.items) {
            (Op::Invoke(call), ..) if fork.running.is_empty() => self.return_from(call, fork),
            // Before any failure, which an `onError` could catch and go on from.
            _ if fork.ended_by.is_some() => {
                self.drop_work();
                Ok(Transition::leave(Exit::EndRun))
            }
            (_, Some(failure), _) => return Some(self.fail(frame.action, failure.clone())),
            _ if fork.started == fork.total => {
                Ok(fork.running.is_empty().then_some(Transition::DONE)?)
            }
            _ if fork.running.len() >= op.parallelism() => return None,
            (Op::Foreach(each), _, Some(items)) => {
                self.set_item(each, items, fork.started).map(|()| branch)
            }
            _ => Ok(branch),
        };
        Some(self.conclude(frame.action, attempt))
    }
}

fn leave(frame: &Frame, exit: Exit) -> Transition {
    let mark = frame.caught.as_ref().map_or(StepResult::Done, |failure| {
        StepResult::Failed(Some(failure.message.clone()))
    });
    Transition::Finish { exit, mark }
}

fn failed(action: &Action, failure: &Failure) -> StepResult {
    StepResult::Failed(
        (failure.action.as_ref() == Some(&action.id)).then(|| failure.message.clone()),
    )
}

impl Fault {
    fn at(self, action: &Action) -> Failure {
        Failure {
            action: Some(action.id.clone()),
            message: self.message,
            fatal: self.fatal,
        }
    }
}
