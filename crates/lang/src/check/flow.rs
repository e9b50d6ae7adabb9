//! Jumps, breaks and endings, and the steps that nothing leads to.

use baton_api::{LaneRole, Span};

use crate::problems::Problems;
use crate::{ActionIx, Facts, LaneIx, Linked, Op, Place, Program};

pub(super) fn check(program: &Program, facts: &Facts, problems: &mut Problems) {
    let mut every_jump_lands = true;
    for link in &facts.links {
        if let (Linked::Action(target), Some(action)) = (&link.to, link.action) {
            problems.action = Some(action);
            every_jump_lands &= program.targets.contains_key(target);
            jump(program, action, target, link.span, problems);
        }
    }
    for (index, action) in program.each_action() {
        problems.action = Some(index);
        if let Some(fault) = misplaced(program, index) {
            problems.error(action.kind_span, format!("`{}` {fault}", action.spelling));
        }
    }
    if every_jump_lands {
        note_unreachable(program, problems);
    }
}

fn jump(program: &Program, from: ActionIx, target: &str, span: Span, problems: &mut Problems) {
    let Some(place) = program.targets.get(target) else {
        let nearest = problems.nearest(target, program.targets.keys().map(|id| &**id));
        problems
            .error(span, format!("there is no step with the id `{target}`"))
            .instead(nearest);
        return;
    };
    let here: Vec<LaneIx> = program.enclosing(program[from].place.lane).collect();
    let there: Vec<LaneIx> = program.enclosing(place.lane).collect();
    let entered = || there.iter().filter(|lane| !here.contains(lane));
    let fault = if *program[from].id == *target {
        "is this very step"
    } else if here
        .iter()
        .any(|lane| !there.contains(lane) && program.is_parallel(*lane))
    {
        "is outside this parallel branch, which a jump cannot leave"
    } else if entered().any(|lane| program[*lane].role == LaneRole::Body) {
        "is inside a loop, which a jump cannot enter"
    } else if entered().any(|lane| program.is_parallel(*lane)) {
        "is inside a parallel branch, which a jump cannot enter"
    } else {
        return;
    };
    problems.error(span, format!("the target `{target}` {fault}"));
}

fn innermost_loop(program: &Program, lane: LaneIx) -> Option<LaneIx> {
    program
        .enclosing(lane)
        .find(|lane| program[*lane].role == LaneRole::Body && program[*lane].owner.is_some())
}

fn misplaced(program: &Program, action: ActionIx) -> Option<&'static str> {
    let (lane, op) = (program[action].place.lane, &program[action].op);
    let body = innermost_loop(program, lane);
    let leaves_a_branch = match op {
        Op::Break | Op::Continue if body.is_none() => return Some("is outside any loop"),
        Op::Break | Op::Continue => {
            let mut inside = program
                .enclosing(lane)
                .take_while(|lane| Some(*lane) != body);
            inside.any(|lane| program.is_parallel(lane))
                || matches!(op, Op::Break) && program.is_parallel(body?)
        }
        Op::End { whole_run: false } => program
            .enclosing(lane)
            .any(|lane| program.is_parallel(lane)),
        _ => false,
    };
    leaves_a_branch.then_some("cannot leave a parallel branch")
}

/// Notes the first step of each stretch that no path reaches.
fn note_unreachable(program: &Program, problems: &mut Problems) {
    let start_of = |lane: &LaneIx| Place {
        lane: *lane,
        index: 0,
    };
    let after = |action: ActionIx| Place {
        index: program[action].place.index + 1,
        ..program[action].place
    };
    let mut reached = vec![false; program.actions.len()];
    let mut pending = vec![start_of(&Program::TOP)];
    while let Some(place) = pending.pop() {
        let Some(index) = program.action_at(place) else {
            pending.extend(program[place.lane].owner.map(after));
            continue;
        };
        if std::mem::replace(&mut reached[index.0], true) {
            continue;
        }
        let action = &program[index];
        pending.extend(action.lanes.iter().map(start_of));
        match &action.op {
            _ if action.disabled => pending.push(after(index)),
            Op::Goto(target) => pending.extend(program.targets.get(target)),
            Op::Break | Op::Continue if innermost_loop(program, place.lane).is_some() => {}
            Op::End { .. } | Op::Choose { .. } => {}
            _ => pending.push(after(index)),
        }
    }
    for (index, action) in program.each_action().filter(|(index, _)| !reached[index.0]) {
        let lane = &program[action.place.lane];
        let before = action
            .place
            .index
            .checked_sub(1)
            .map(|place| lane.actions[place])
            .or(lane.owner);
        // An ending that only marks the end of a file is no mistake.
        if before.is_none_or(|before| reached[before.0]) && !matches!(action.op, Op::End { .. }) {
            problems.action = Some(index);
            problems.note(
                action.kind_span,
                format!(
                    "no path leads to the step `{}`, so it never runs",
                    action.id
                ),
            );
        }
    }
}
