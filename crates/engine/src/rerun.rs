//! Carrying a run over to an edited workflow. Places are matched by their steps' ids.

use std::mem::discriminant;
use std::sync::Arc;

use baton_fx::{Formula, Host, Name, Value};
use baton_lang::{ActionIx, MASK, Path, Place, Program, is_secret_name};

use crate::builder::EventBuilder;
use crate::renames::{self, Renames};
use crate::thread::Thread;
use crate::{Event, Exit, Mismatch, Plan, Redactor, Rename, Run, Transition};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum RerunError {
    #[error("the edited workflow no longer has the step `{0}` in that position")]
    StepMoved(Name),
    #[error("the step `{0}` has no `id`, and cannot be found again in the edited workflow")]
    StepLost(Name),
    #[error("the run has no such step")]
    NoSuchStep,
    #[error("the run has not failed at a step, so say which step to start from")]
    NotFailed,
    #[error("the run has used its limit of {0} steps; {1}, and it can go on from there")]
    NoStepsLeft(u64, &'static str),
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    #[error("the edited workflow no longer has `{0}` in that position")]
    TargetMoved(Name),
    #[error("the edited files no longer invoke `{0}`")]
    NoLongerInvoked(Name),
    #[error("the workflow has no steps")]
    NoSteps,
    #[error("the run has no other source to go on with")]
    NoOtherSource,
    #[error("that branch of the run is over")]
    BranchOver,
    /// An edit of a variable, or a formula to preview, has failed.
    #[error("{0}")]
    Value(String),
}

impl Run {
    /// The plan that the run was given, which it follows once it has been through its reruns.
    pub fn latest_plan(&self) -> &Arc<Plan> {
        self.later_plans.first().unwrap_or(&self.plan)
    }

    /// The event that moves the run on to its next plan and edits one thread's variables, or why
    /// the run does not fit that plan.
    pub fn rerun(
        &self,
        thread: u32,
        edits: Vec<(Path, Value)>,
        now: i64,
    ) -> Result<Event, RerunError> {
        let next = self.later_plans.last().ok_or(RerunError::NoOtherSource)?;
        let renames = renames::between(&self.plan, next);
        self.clone().switch_plan(&renames)?;
        let mut builder = self.builder(thread, now)?;
        edits
            .into_iter()
            .try_for_each(|(path, value)| builder.set(&path, value))
            .map_err(|fault| RerunError::Value(fault.message))?;
        Ok(Event {
            then: Transition::Rerun,
            renames,
            ..builder.event
        })
    }

    /// A formula's value as a thread sees things now. It changes nothing. The formula is given no
    /// secret, and what it would make of one is masked.
    pub fn preview(
        &self,
        thread: u32,
        formula: &Formula,
        redactor: &Redactor,
        now: i64,
    ) -> Result<Value, RerunError> {
        let builder = self.builder(thread, now)?;
        let is_secret = |path: &[Name]| {
            let value = builder.value_of(path).filter(|value| value.depth() == 0);
            value.is_some_and(|value| redactor.value(&value, false) != value)
        };
        let mut words = formula
            .source()
            .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
        if words.any(is_secret_name) {
            return Ok(MASK.into());
        }
        let value = formula.evaluate(&Redacted(&builder, redactor));
        let mut references = formula.references().iter();
        match value {
            Ok(value) if value.render().contains(MASK) => Ok(value),
            _ if references.any(|found| is_secret(&found.path)) => Ok(MASK.into()),
            value => value.map_err(|error| RerunError::Value(error.to_string())),
        }
    }

    fn builder(&self, id: u32, now: i64) -> Result<EventBuilder<'_>, RerunError> {
        Ok(EventBuilder::new(
            self,
            id,
            self.threads.get(&id).ok_or(RerunError::BranchOver)?,
            now,
        ))
    }

    pub(crate) fn switch_plan(&mut self, renames: &[Rename]) -> Result<(), RerunError> {
        let renames = Renames::new(renames);
        self.plan = self.later_plans.pop().ok_or(RerunError::NoOtherSource)?;
        for (id, thread) in &mut self.threads {
            let program = match &thread.lineage.call {
                None => self.plan.root(),
                Some((_, id)) => self
                    .plan
                    .workflow(id)
                    .and_then(|found| found.program())
                    .ok_or_else(|| RerunError::NoLongerInvoked(id.clone()))?,
            };
            let workflow = thread.lineage.call.as_ref().map(|(_, id)| id.clone());
            thread.move_to(program.clone(), |id| renames.apply(workflow.as_deref(), id))?;
            self.agenda.update(*id, Some(thread));
        }
        Ok(())
    }
}

struct Redacted<'a>(&'a EventBuilder<'a>, &'a Redactor);

impl Host for Redacted<'_> {
    fn read(&self, path: &[Name]) -> Option<(Value, usize)> {
        let (value, used) = self.0.read(path)?;
        Some((self.1.value(&value, false), used))
    }

    fn now(&self) -> jiff::Timestamp {
        self.0.now()
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.0.time_zone()
    }

    fn random(&self) -> u64 {
        self.0.random()
    }
}

impl Thread {
    fn move_to(
        &mut self,
        new: Arc<Program>,
        new_id: impl Fn(&Name) -> Option<Name>,
    ) -> Result<(), RerunError> {
        let old = std::mem::replace(&mut self.program, new.clone());
        let lost = |action: ActionIx| match new_id(&old[action].id) {
            Some(_) => RerunError::StepMoved(old[action].id.clone()),
            None => RerunError::StepLost(old[action].id.clone()),
        };
        let by_id = |action: ActionIx| {
            let id = new_id(&old[action].id)?;
            new.action_at(*new.targets.get(&id)?)
                .filter(|found| new[*found].id == id)
        };
        // The containers around a step, and which sort of lane of each it is in.
        let nesting = |is_old: bool, place: Place| -> Vec<_> {
            let program = if is_old { &old } else { &new };
            let in_new = |owner| if is_old { by_id(owner) } else { Some(owner) };
            let lane = |lane: baton_lang::LaneIx| {
                (
                    program[lane].owner.map(in_new),
                    program[lane].role,
                    program.is_parallel(lane),
                )
            };
            program.enclosing(place.lane).map(lane).collect()
        };
        let same_place = |action: ActionIx| {
            by_id(action)
                .filter(|found| {
                    nesting(true, old[action].place) == nesting(false, new[*found].place)
                })
                .ok_or_else(|| lost(action))
        };
        for frame in &mut self.frames {
            let found = same_place(frame.action)?;
            let branches = |program: &Program, action: ActionIx| {
                program[action]
                    .lanes
                    .iter()
                    .filter(|lane| program.is_parallel(**lane))
                    .count()
            };
            if discriminant(&old[frame.action].op) != discriminant(&new[found].op)
                || branches(&old, frame.action) != branches(&new, found)
            {
                return Err(lost(frame.action));
            }
            frame.action = found;
        }
        self.cursor = match (
            old.action_at(self.cursor),
            old[self.cursor.lane].actions.last(),
            old[self.cursor.lane].owner,
        ) {
            (Some(next), ..) => new[same_place(next)?].place,
            (None, Some(last), _) => {
                let place = new[same_place(*last)?].place;
                Place {
                    index: place.index + 1,
                    ..place
                }
            }
            (None, None, owner) => {
                let owner = owner.ok_or(RerunError::NoSteps)?;
                let position = old[owner]
                    .lanes
                    .iter()
                    .position(|lane| *lane == self.cursor.lane);
                let lanes = &new[same_place(owner)?].lanes;
                Place {
                    lane: *position
                        .and_then(|position| lanes.get(position))
                        .ok_or_else(|| lost(owner))?,
                    index: 0,
                }
            }
        };
        if let Exit::Goto(target) = &self.flow {
            let lane = |program: &Program, is_old| {
                let place = program.targets.get(target);
                place.map(|place| nesting(is_old, *place))
            };
            if lane(&old, true) != lane(&new, false) {
                return Err(RerunError::TargetMoved(target.clone()));
            }
        }
        self.output.visited = self
            .output
            .visited
            .iter()
            .copied()
            .filter_map(by_id)
            .collect();
        Ok(())
    }
}
