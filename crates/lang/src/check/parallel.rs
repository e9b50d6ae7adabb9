//! Writes that would make a parallel run's result depend on the order of its branches.

use std::collections::{BTreeMap, HashMap};

use crate::problems::Problems;
use crate::{ActionIx, Facts, LaneIx, Op, Path, Program, Read, Write, WriteKind, namespace};

/// What is read and written at any depth inside one parallel lane, in the order of the file.
#[derive(Default)]
struct Uses<'a> {
    reads: Vec<&'a Read>,
    writes: Vec<&'a Write>,
}

pub(super) fn check(program: &Program, facts: &Facts, problems: &mut Problems) {
    let around = |action: ActionIx| {
        program
            .enclosing(program[action].place.lane)
            .filter(|lane| program.is_parallel(*lane))
    };
    let mut uses: HashMap<LaneIx, Uses> = HashMap::new();
    for write in &facts.writes {
        around(write.action).for_each(|lane| uses.entry(lane).or_default().writes.push(write));
    }
    for read in &facts.reads {
        read.action
            .into_iter()
            .flat_map(around)
            .for_each(|lane| uses.entry(lane).or_default().reads.push(read));
    }
    for action in &program.actions {
        let mut lanes = action.lanes.iter().filter_map(|lane| uses.get(lane));
        match action.op {
            Op::Parallel { .. } => clashes(lanes, problems),
            _ => lanes
                .next()
                .into_iter()
                .for_each(|body| carried_over(program, body, problems)),
        }
    }
}

/// Writes by path, so that those which overlap a path are found without looking at the rest.
#[derive(Default)]
struct Writes<'a>(BTreeMap<&'a [baton_fx::Name], &'a Write>);

impl<'a> Writes<'a> {
    fn overlapping<'s>(&'s self, path: &'s Path) -> impl Iterator<Item = &'a Write> + 's {
        let names = path.segments();
        let around = (1..names.len()).filter_map(|length| self.0.get(&names[..length]));
        let range = (std::ops::Bound::Included(names), std::ops::Bound::Unbounded);
        let inside = self
            .0
            .range::<&[baton_fx::Name], _>(range)
            .take_while(|(other, _)| other.starts_with(names));
        around.chain(inside.map(|(_, write)| write)).copied()
    }
}

fn clashes<'a>(branches: impl Iterator<Item = &'a Uses<'a>>, problems: &mut Problems) {
    let mut earlier = Writes::default();
    for branch in branches {
        let explicit = || {
            branch
                .writes
                .iter()
                .filter(|write| write.kind != WriteKind::Implicit)
        };
        for write in explicit() {
            let both_append = |other: &Write| {
                write.path == other.path && [write.kind, other.kind] == [WriteKind::AppendRow; 2]
            };
            if earlier
                .overlapping(&write.path)
                .any(|other| !both_append(other))
            {
                problems.action = Some(write.action);
                let message = format!(
                    "`{}` is written or cleared by two parallel branches",
                    write.path
                );
                problems.error(write.span, message).hint(
                    "Give each branch a variable of its own, or have each add a row to one table.",
                );
            }
        }
        for write in explicit() {
            let known = earlier.0.entry(write.path.segments()).or_insert(write);
            if write.kind != WriteKind::AppendRow {
                *known = write;
            }
        }
    }
}

fn carried_over(program: &Program, body: &Uses, problems: &mut Problems) {
    let mut first = Writes::default();
    for write in body
        .writes
        .iter()
        .filter(|write| write.kind != WriteKind::Clear)
    {
        first.0.entry(write.path.segments()).or_insert(write);
    }
    let is_fresh = |write: &Write, user: ActionIx| match write.kind {
        WriteKind::Implicit => write.action <= user,

        WriteKind::Set => {
            write.action < user || write.action == user && reads_own_output(&program[user].op)
        }
        WriteKind::AppendRow | WriteKind::EditRows | WriteKind::Clear => false,
    };
    let reads = body
        .reads
        .iter()
        .filter_map(|read| Some((read.action?, path_read(program, read)?, read.span)));
    let edits = body
        .writes
        .iter()
        .filter(|write| write.kind == WriteKind::EditRows);
    for (action, path, span) in
        reads.chain(edits.map(|write| (write.action, write.path.clone(), write.span)))
    {
        let earliest = first.overlapping(&path).min_by_key(|write| write.action);
        if let Some(write) = earliest.filter(|write| {
            !is_fresh(write, action) && !set_earlier_in_action(program, write, action, span)
        }) {
            problems.action = Some(action);
            problems
                .error(
                    span,
                    format!(
                        "`{}` would come from an earlier pass, but the passes run in parallel",
                        write.path
                    ),
                )
                .hint("Have each pass add a row to a table, and total the table after the loop.");
        }
    }
}

/// An agent's external loop tests its condition after the outputs are written.
fn reads_own_output(op: &Op) -> bool {
    matches!(op, Op::Agent(call) if call.external_loop.is_some())
}

/// Whether an earlier assignment of the same `SetMultipleVariables` made the write.
fn set_earlier_in_action(
    program: &Program,
    write: &Write,
    user: ActionIx,
    read_at: baton_api::Span,
) -> bool {
    let Op::Set(assignments) = &program[user].op else {
        return false;
    };
    let reads_itself = |expr: &crate::Expr| match expr {
        crate::Expr::Formula(formula) => formula
            .references()
            .iter()
            .any(|found| found.path.last() == write.path.segments().last()),
        _ => false,
    };
    let own = assignments.iter().find(|(path, _)| *path == write.path);
    write.action == user
        && assignments.len() > 1
        && write.span.end < read_at.start
        && own.is_some_and(|(_, expr)| !reads_itself(expr))
}

fn path_read(program: &Program, read: &Read) -> Option<Path> {
    let root = read.names.first()?;
    Some(match namespace::of(&read.names) {
        Some((space, used)) => Path::new(space, &read.names[used..]),
        None if program.names.custom_namespaces.contains(root) => Path::new(root, &read.names[1..]),
        None if read.in_row_scope => return None,
        None => Path::new(namespace::LOCAL, &read.names),
    })
}
