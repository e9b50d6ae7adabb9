//! An approval: a question, and after it an `If` whose second lane keeps the run from what follows.
//! The two stay together, and that lane's last step suits wherever they are put.

use std::ops::Range;

use baton_api::LaneRole;
use baton_lang::{ActionIx, LaneIx, Op, Place};

use crate::{Edit, EditableDocument, Refusal, Tree};

/// How a refusal keeps the run from the steps after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WayOut {
    EndRun,
    /// In a loop, only the one item is refused.
    NextItem,
}

impl EditableDocument {
    /// The body of the loop whose next item a step in this lane can go on to.
    fn loop_around(&self, lane: LaneIx) -> Option<LaneIx> {
        let program = &self.program;
        program.lanes.get(lane.0)?;
        (program.enclosing(lane))
            .filter(|lane| program[*lane].owner.is_some())
            .find(|lane| matches!(program[*lane].role, LaneRole::Body | LaneRole::Branch))
            .filter(|lane| program[*lane].role == LaneRole::Body)
    }

    pub fn way_out(&self, lane: LaneIx) -> WayOut {
        match self.loop_around(lane) {
            Some(_) => WayOut::NextItem,
            None => WayOut::EndRun,
        }
    }

    /// Adds a question and its two lanes. Any answer but approval takes the [`Self::way_out`].
    pub fn add_approval(&self, place: Place) -> Result<Edit, Refusal> {
        let answer = self.fresh_variable("approval");
        let steps = format!(
            "\
- kind: Question
  id: ask_approval
  question:
  variable: {answer}
  choices:
    - value: Approve
    - value: Reject
  allowFreeText: false
  default: Reject
- kind: If
  id: if_approved
  displayName: Approved?
  condition: ={answer} = \"Approve\"
  then:
    - kind: SendActivity
      id: say_approved
      activity: The request was approved.
  else:
    - kind: SendActivity
      id: say_rejected
      activity: The request was not approved.
    - kind: EndWorkflow
      id: stop
      wholeRun: true
"
        );
        self.paste(&steps, place)
    }

    /// The step that a refusal leaves by, if this place is between an approval's two steps.
    fn stop_at(&self, place: Place) -> Option<ActionIx> {
        let program = &self.program;
        let steps = &program.lanes.get(place.lane.0)?.actions;
        let (question, gate) = (
            steps.get(place.index.checked_sub(1)?)?,
            steps.get(place.index)?,
        );
        let (Op::Ask(ask), [yes, no, ..]) = (&program[*question].op, &program[*gate].lanes[..])
        else {
            return None;
        };
        let leaves = |step: &ActionIx| matches!(program[*step].op, Op::End { .. } | Op::Continue);
        let stop = program[*no].actions.iter().copied().find(leaves)?;
        let reads_answer = |read: &baton_lang::Read| {
            read.action == Some(*gate) && read.names.last() == ask.variable.segments().last()
        };
        let is_approval = program[*yes].role == LaneRole::Then
            && self.document.facts.reads.iter().any(reads_answer);
        is_approval.then_some(stop)
    }

    /// Whether a step put here would run after an approval's question, whatever the answer.
    pub fn splits_approval(&self, place: Place) -> bool {
        self.stop_at(place).is_some()
    }

    /// The place itself, or that after the approval which it would split.
    pub(crate) fn clear_of_approval(&self, place: Place) -> Place {
        Place {
            index: place.index + usize::from(self.splits_approval(place)),
            ..place
        }
    }

    /// The step's lane, and the positions there of all that goes along with it.
    pub(crate) fn unit(&self, step: ActionIx) -> Option<(LaneIx, Range<usize>)> {
        let (place, after) = (
            self.program.actions.get(step.0)?.place,
            self.place_after(step)?,
        );
        let start = place.index - usize::from(self.splits_approval(place));
        Some((place.lane, start..self.clear_of_approval(after).index))
    }

    /// The edit, with a fitting way out for each approval in the `count` steps that it has put
    /// somewhere. One in a loop or a branch that came along is as its author left it.
    pub(crate) fn with_ways_out(edit: Edit, count: usize) -> Result<Edit, Refusal> {
        let draft = Self::read("", &edit.text);
        let program = &draft.program;
        let Some(first) = edit.step.as_ref().and_then(|address| draft.step(address)) else {
            return Ok(edit);
        };
        let Place { lane, index } = program[first].place;
        let has_come = |step: ActionIx| {
            let owners = (program.enclosing(program[step].place.lane))
                .filter_map(|lane| program[lane].owner);
            let mut places = owners.chain([step]).map(|step| program[step].place);
            places.any(|own| own.lane == lane && (index..index + count).contains(&own.index))
        };
        let is_parallel = program
            .enclosing(lane)
            .any(|lane| program.is_parallel(lane));
        let refit = |stop: ActionIx| {
            let body = draft.loop_around(program[stop].place.lane);
            let is_in_new_loop = body.is_some() && body == draft.loop_around(lane);
            match program[stop].op {
                Op::Continue if body.is_none() => Some((stop, WayOut::EndRun)),
                Op::End { whole_run: false } if is_parallel => Some((stop, WayOut::EndRun)),
                Op::End { whole_run: true } if is_in_new_loop => Some((stop, WayOut::NextItem)),
                _ => None,
            }
        };
        let unfit: Vec<_> = (program.each_action())
            .filter(|(step, _)| has_come(*step))
            .filter_map(|(_, action)| refit(draft.stop_at(action.place)?))
            .collect();
        if unfit.is_empty() {
            return Ok(edit);
        }
        let text = draft.change(|tree| {
            for (stop, way_out) in unfit {
                let stop = tree.at(draft.address(stop)?)?;
                match way_out {
                    WayOut::EndRun => {
                        stop.set("kind", Tree::text("EndWorkflow"))?;
                        stop.set("wholeRun", Tree::flag(true))?;
                    }
                    WayOut::NextItem => {
                        stop.set("kind", Tree::text("ContinueLoop"))?;
                        stop.take(&crate::child(&[], "wholeRun"))?;
                    }
                }
            }
            Some(())
        })?;
        Ok(Edit { text, ..edit })
    }

    /// Whether steps that go from one lane to the other stay in the same loop and the same branch.
    pub(crate) fn has_same_way_out(&self, from: LaneIx, to: LaneIx) -> bool {
        let branch =
            |lane| (self.program.enclosing(lane)).find(|own| self.program.is_parallel(*own));
        self.loop_around(from) == self.loop_around(to) && branch(from) == branch(to)
    }
}
