//! Questions that are never asked, because their variable already has a value.

use std::collections::HashMap;

use crate::problems::Problems;
use crate::{ActionIx, Facts, Linked, Op, Path, Program, Skip, WriteKind};

pub(super) fn check(program: &Program, facts: &Facts, problems: &mut Problems) {
    let mut landings: Vec<ActionIx> = (facts.links.iter())
        .filter_map(|link| match &link.to {
            Linked::Action(id) => program.action_at(*program.targets.get(id)?),
            _ => None,
        })
        .collect();
    landings.sort();
    let mut writes: Vec<_> = facts.writes.iter().collect();
    writes.sort_by_key(|write| write.action);
    let mut last_writers = HashMap::<&Path, ActionIx>::new();
    for write in writes {
        if write.kind == WriteKind::Clear {
            last_writers.clear();
        }
        let (question, action) = (write.action, &program[write.action]);
        let Some(writer) = last_writers.insert(&write.path, question) else {
            continue;
        };
        let may_be_skipped = matches!(&action.op, Op::Ask(ask) if ask.skip != Skip::Never);
        let next_landing = landings.get(landings.partition_point(|landing| *landing <= writer));
        if may_be_skipped
            && !action.disabled
            && leaves_a_value(program, writer, &write.path)
            && next_landing.is_none_or(|landing| *landing > question)
            && (program.enclosing(action.place.lane)).any(|lane| lane == program[writer].place.lane)
        {
            let (path, earlier) = (&write.path, &program[writer].id);
            problems.action = Some(question);
            problems
                .note(write.span, format!("this question is skipped, as the step `{earlier}` has given `{path}` a value"))
                .hint("Give it a variable of its own, or set `alwaysPrompt: true`.");
        }
    }
}

fn leaves_a_value(program: &Program, writer: ActionIx, path: &Path) -> bool {
    match &program[writer].op {
        _ if program[writer].disabled => false,
        Op::Ask(_) => true,
        Op::Set(assignments) => (assignments.iter().rfind(|(written, _)| written == path))
            .and_then(|(_, value)| value.as_literal())
            .is_some_and(|value| !value.is_blank()),
        _ => false,
    }
}
