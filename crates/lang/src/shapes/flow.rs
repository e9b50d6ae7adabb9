//! Follows every path through a workflow. Loops and backward jumps make it sweep the file again,
//! until a sweep brings nothing new.

use std::collections::HashMap;

use baton_api::LaneRole;
use baton_fx::shape::ValueShape;

use super::state::{Budget, Held, State};
use super::{Layout, Shapes};
use crate::namespace::GLOBAL;
use crate::{Action, ActionIx, CheckContext, Document, Foreach, LaneIx, Op, Program};

/// After this many sweeps, a shape that still grows is unknown.
const EXACT_SWEEPS: usize = 8;
/// After this many, everything is.
const MOST_SWEEPS: usize = 40;

/// Empty where no path leads.
type Reach = Option<State>;

#[derive(Default)]
struct Exits {
    breaks: Reach,
    continues: Reach,
}

/// What jumps bring to one place in a lane.
#[derive(Default)]
struct Landing {
    state: Reach,
    /// The last sweep that took it up.
    taken_in: Option<usize>,
}

pub(super) struct Flow<'a> {
    pub layout: &'a Layout,
    pub program: &'a Program,
    pub check_context: &'a CheckContext,
    pub budget: Budget,
    /// Whether the file speaks of JSON, and so may be asking an agent for it.
    pub asks_for_data: bool,
    pub anywhere: State,
    /// For each `onError` around the current step, the states in which it may be entered.
    failures: Vec<Reach>,
    loops: Vec<Exits>,
    landings: HashMap<(LaneIx, usize), Landing>,
    /// By loop, the state at the end of a pass.
    passes: HashMap<ActionIx, Reach>,
    ended: Reach,
    steps: Vec<Option<(State, State)>>,
    sweep: usize,
    is_settled: bool,
}

pub(super) fn analyse(layout: Layout, document: &Document, check_context: &CheckContext) -> Shapes {
    let landing = |action: &Action| match &action.op {
        Op::Goto(target) => {
            let place = layout.program.targets.get(target)?;
            Some(((place.lane, place.index), Landing::default()))
        }
        _ => None,
    };
    let mut flow = Flow {
        layout: &layout,
        program: &layout.program,
        check_context,
        budget: Budget::new(document),
        asks_for_data: super::signature::asks_for_data(&document.source),
        anywhere: State::new(layout.count),
        failures: Vec::new(),
        loops: Vec::new(),
        landings: layout.program.actions.iter().filter_map(landing).collect(),
        passes: HashMap::new(),
        ended: None,
        steps: vec![None; layout.program.actions.len()],
        sweep: 0,
        is_settled: false,
    };
    let is_known = !layout.program.lanes.is_empty() && flow.settle();
    let Flow {
        mut anywhere,
        mut steps,
        ended,
        ..
    } = flow;
    for slot in 0..layout.count {
        if !is_known || anywhere.get(slot).is_none() {
            anywhere.set(slot, Held::unknown());
        }
    }
    if !is_known {
        steps.clear();
    }
    let ended = ended.filter(|_| is_known);
    Shapes {
        outputs: ended.map_or(ValueShape::UNKNOWN, |state| layout.scope(&state).outputs()),
        layout,
        steps,
        anywhere,
    }
}

fn merge(into: &mut Reach, from: Reach, widens: bool, budget: &Budget) -> bool {
    match (into.as_mut(), from) {
        (_, None) => false,
        (Some(state), Some(from)) => state.absorb(&from, widens, budget),
        (None, from) => {
            *into = from;
            true
        }
    }
}

impl Flow<'_> {
    fn settle(&mut self) -> bool {
        let mut start = State::new(self.layout.count);
        // An earlier run in the same chat may have written these.
        for (_, slot) in self.layout.slots_in(GLOBAL) {
            start.set(slot, Held::unknown());
        }
        while !self.is_settled && self.sweep < MOST_SWEEPS && !self.budget.is_spent() {
            (self.is_settled, self.ended) = (true, None);
            self.anywhere = State::new(self.layout.count);
            let end = self.lane(Program::TOP, Some(start.clone()));
            merge(&mut self.ended, end, false, &self.budget);
            self.sweep += 1;
        }
        self.is_settled && !self.budget.is_spent()
    }

    fn either(&self, mut one: Reach, other: Reach) -> Reach {
        merge(&mut one, other, false, &self.budget);
        one
    }

    /// Notes that the current step may fail in this state.
    pub fn may_fail(&mut self, state: &State) {
        if let Some(failures) = self.failures.last_mut() {
            merge(failures, Some(state.clone()), false, &self.budget);
        }
    }

    fn lane(&mut self, lane: LaneIx, mut state: Reach) -> Reach {
        let actions = &self.program[lane].actions;
        // A jump may land in a branch that has no steps.
        for index in 0..=actions.len() {
            if let Some(landing) = self.landings.get_mut(&(lane, index)) {
                landing.taken_in = Some(self.sweep);
                merge(&mut state, landing.state.clone(), false, &self.budget);
            }
            if let Some(step) = actions.get(index).filter(|_| self.budget.spend(1)) {
                state = self.guarded(*step, state);
            }
        }
        state
    }

    fn guarded(&mut self, step: ActionIx, before: Reach) -> Reach {
        let action = &self.program[step];
        if action.disabled {
            // A jump may still lead into it.
            let ends: Vec<Reach> = action
                .lanes
                .iter()
                .map(|lane| self.lane(*lane, None))
                .collect();
            return ends
                .into_iter()
                .fold(before, |all, end| self.either(all, end));
        }
        let Some(handler) = self.program.handler(step) else {
            return self.step(step, before);
        };
        self.failures.push(before.clone());
        let done = self.step(step, before);
        let failed = self.failures.pop().flatten();
        failed.iter().for_each(|state| self.may_fail(state));
        let handled = self.lane(action.lanes[handler], failed);
        self.either(done, handled)
    }

    fn step(&mut self, step: ActionIx, before: Reach) -> Reach {
        let action = &self.program[step];
        let is_own = |lane: &LaneIx| self.program[*lane].role != LaneRole::OnError;
        let lanes: Vec<LaneIx> = action.lanes.iter().copied().filter(is_own).collect();
        if let (Op::Foreach(each), [body]) = (&action.op, &lanes[..]) {
            return self.repeat(step, each, *body, before);
        }
        self.steps[step.0] = before.map(|before| self.effects(step, before));
        let state = self.steps[step.0].as_ref().map(|(_, after)| after.clone());
        let exit = match (&action.op, self.loops.last_mut()) {
            (Op::Break, Some(exits)) => &mut exits.breaks,
            (Op::Continue, Some(exits)) => &mut exits.continues,
            (Op::End { .. }, _) => &mut self.ended,
            (Op::Goto(target), _) if let Some(place) = self.program.targets.get(target) => {
                let landing = self.landings.entry((place.lane, place.index)).or_default();
                let widens = self.sweep >= EXACT_SWEEPS;
                let is_news = merge(&mut landing.state, state, widens, &self.budget);
                self.is_settled &= !is_news || landing.taken_in != Some(self.sweep);
                return None;
            }
            (Op::Parallel { .. }, _) => return self.fork(&lanes, state),
            _ if lanes.is_empty() => return state,
            _ => {
                let ends: Vec<Reach> =
                    (lanes.iter().map(|lane| self.lane(*lane, state.clone()))).collect();
                return ends
                    .into_iter()
                    .fold(None, |all, end| self.either(all, end));
            }
        };
        merge(exit, state, false, &self.budget);
        None
    }

    /// Parallel passes are followed as if each came after another, which covers all that they can do.
    fn repeat(&mut self, step: ActionIx, each: &Foreach, body: LaneIx, before: Reach) -> Reach {
        let earlier = self.passes.remove(&step).flatten();
        let mut entry = before
            .clone()
            .and_then(|before| self.either(Some(before), earlier));
        let mut start = entry.clone();
        if let (Some(before), Some(start)) = (&before, &mut start) {
            self.begin_pass(step, each, before, start);
        }
        self.steps[step.0] = before.clone().zip(start.clone());
        self.loops.push(Exits::default());
        let end = self.lane(body, start);
        let exits = self.loops.pop().unwrap_or_default();
        let end = self.either(end, exits.continues);
        let widens = self.sweep >= EXACT_SWEEPS;
        self.is_settled &= !merge(&mut entry, end.clone(), widens, &self.budget);
        self.passes.insert(step, entry);
        let ends = self.either(end, exits.breaks);
        self.either(before, ends)
    }

    /// Each branch starts from the same state, and what any of them writes is there afterwards.
    fn fork(&mut self, branches: &[LaneIx], before: Reach) -> Reach {
        let ends: Vec<Reach> =
            (branches.iter().map(|lane| self.lane(*lane, before.clone()))).collect();
        let before = before?;
        let mut written = HashMap::<usize, Held>::new();
        for end in ends.iter().flatten() {
            for slot in end.differences(&before, &self.budget) {
                let held = end.get(slot).map(|held| match written.get(&slot) {
                    Some(other) => other.join(held, &self.budget),
                    None => held.clone(),
                });
                written.extend(held.map(|held| (slot, held)));
            }
        }
        let mut after = before;
        written
            .into_iter()
            .for_each(|(slot, held)| after.set(slot, held));
        Some(after)
    }
}
