//! Carrying a run over to an edited workflow. Places are matched by their authors' ids.

use std::mem::discriminant;
use std::sync::Arc;

use baton_fx::{Formula, Value};
use baton_lang::{ActionIx, Expr, Path, Place, Program};

use crate::thread::Thread;
use crate::turn::Turn;
use crate::{Event, Exit, Plan, Run, Then};

impl Run {
    /// How many times the run has moved on to a later plan.
    pub fn generation(&self) -> usize {
        self.plan.lineage().count() - 1
    }

    /// The plan that the run was given, which it follows once it has been through its reruns.
    pub fn latest_plan(&self) -> &Arc<Plan> {
        self.later_plans.first().unwrap_or(&self.plan)
    }

    /// The event that moves the run on to its next plan and edits one thread's variables, or why
    /// the run does not fit that plan.
    pub fn rerun(&self, thread: u32, edits: Vec<(Path, Value)>, now: i64) -> Result<Event, String> {
        self.clone().switch_plan()?;
        let mut turn = self.turn(thread, now)?;
        edits
            .into_iter()
            .try_for_each(|(path, value)| turn.set(&path, value))
            .map_err(|fault| fault.message)?;
        Ok(Event {
            then: Then::Rerun,
            ..turn.event
        })
    }

    /// A formula's value as a thread sees things now. It changes nothing.
    pub fn evaluate(&self, thread: u32, formula: &Formula, now: i64) -> Result<Value, String> {
        self.turn(thread, now)?
            .eval(&Expr::Formula(formula.clone()))
            .map_err(|fault| fault.message)
    }

    fn turn(&self, id: u32, now: i64) -> Result<Turn<'_>, String> {
        Ok(Turn::new(
            self,
            id,
            self.threads
                .get(&id)
                .ok_or("that branch of the run is over")?,
            now,
        ))
    }

    pub(crate) fn switch_plan(&mut self) -> Result<(), String> {
        self.plan = self
            .later_plans
            .pop()
            .ok_or("the run has no other source to go on with")?;
        for thread in self.threads.values_mut() {
            let program = match &thread.lineage.call {
                None => self.plan.root(),
                Some((_, id)) => self
                    .plan
                    .workflow(id)
                    .and_then(|found| found.program())
                    .ok_or_else(|| format!("the edited files no longer invoke `{id}`"))?,
            };
            thread.move_to(program.clone())?;
        }
        Ok(())
    }
}

impl Thread {
    fn move_to(&mut self, new: Arc<Program>) -> Result<(), String> {
        let old = std::mem::replace(&mut self.program, new.clone());
        let lost = |action: ActionIx| {
            format!(
                "the edited workflow no longer has the step `{}` in that position",
                old[action].id
            )
        };
        let by_id = |action: ActionIx| {
            new.action_at(*new.targets.get(&old[action].id)?)
                .filter(|found| new[*found].id == old[action].id)
        };
        // The containers around a step, and which sort of lane of each it is in.
        let nesting = |program: &Program, place: Place| -> Vec<_> {
            let lane = |lane: baton_lang::LaneIx| {
                (
                    program[lane].owner.map(|owner| program[owner].id.clone()),
                    program[lane].role,
                    program.is_parallel(lane),
                )
            };
            program.enclosing(place.lane).map(lane).collect()
        };
        let same_place = |action: ActionIx| {
            by_id(action)
                .filter(|found| {
                    nesting(&old, old[action].place) == nesting(&new, new[*found].place)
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
                let owner = owner.ok_or("the workflow has no steps")?;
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
            let lane = |program: &Program| {
                program
                    .targets
                    .get(target)
                    .map(|place| nesting(program, *place))
            };
            if lane(&old) != lane(&new) {
                return Err(format!(
                    "the edited workflow no longer has `{target}` in that position"
                ));
            }
        }
        self.trail.visited = self
            .trail
            .visited
            .iter()
            .copied()
            .filter_map(by_id)
            .collect();
        Ok(())
    }
}
