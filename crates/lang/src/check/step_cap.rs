//! The keys that limit a run's steps, and loops that are bound to pass the limit.

use baton_api::LaneRole;
use baton_fx::Value;
use baton_fx::syntax::{self, ExprKind};

use crate::problems::Problems;
use crate::{ActionIx, Expr, Facts, LaneIx, Linked, Op, Path, Policy, Program, limits};

/// Each look at a variable reads all the file's writes, so a file of many loops gets only so many.
const MOST_LOOKS: usize = 200;

pub(super) fn check(program: &Program, facts: &Facts, policy: &Policy, problems: &mut Problems) {
    let cap = program.step_cap(policy.max_steps);
    problems.action = None;
    for link in &facts.links {
        let key = match link.to {
            Linked::MaxSteps(steps) if !steps.is_some_and(|n| (1..=limits::STEPS).contains(&n)) => {
                problems.error(
                    link.span,
                    "`maxSteps` must be a whole number from 1 to 1000000",
                );
                return;
            }
            Linked::MaxSteps(Some(steps)) if steps > cap.steps => "maxSteps",
            Linked::MaxTurns(turns) if turns > cap.steps => "maxTurns",
            _ => continue,
        };
        let message = format!(
            "`{key}` is above {}, so a run stops after {} steps",
            cap.setting, cap.steps
        );
        problems
            .note(link.span, message)
            .hint(format!("To allow more, {}.", cap.remedy));
    }
    let mut counter = Counter {
        program,
        facts,
        looks: 0,
        largest: None,
    };
    let needed = counter.lane(Program::TOP, false).steps;
    if let Some((_, step, items)) = counter.largest.filter(|_| needed > cap.steps) {
        let message = format!(
            "with this loop over {items} items, a run takes at least {needed} steps, and fails at its limit of {}",
            cap.steps
        );
        problems.action = Some(step);
        (problems.note(program[step].kind_span, message))
            .hint(format!("To allow more, {}.", cap.remedy));
    }
}

/// The steps that are sure to be taken.
#[derive(Clone, Copy, Default)]
struct Count {
    steps: u64,
    exit: Exit,
}

/// The furthest that control may leave by, past steps that are then not sure to be taken.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    #[default]
    None,
    Pass,
    Loop,
    Anywhere,
}

struct Counter<'a> {
    program: &'a Program,
    facts: &'a Facts,
    looks: usize,
    /// The loop over a known table that takes the most steps: those, itself, and its items.
    largest: Option<(u64, ActionIx, u64)>,
}

impl Counter<'_> {
    fn lane(&mut self, lane: LaneIx, is_in_loop: bool) -> Count {
        let (program, mut sum) = (self.program, Count::default());
        for step in program[lane]
            .actions
            .iter()
            .filter(|step| !program[**step].disabled)
        {
            let count = self.step(*step, is_in_loop);
            if sum.exit == Exit::None {
                sum.steps = sum.steps.saturating_add(count.steps);
            }
            // A workflow that may end early still has to be able to go on.
            if is_in_loop || matches!(program[*step].op, Op::End { .. } | Op::Goto(_)) {
                sum.exit = sum.exit.max(count.exit);
            }
        }
        sum
    }

    fn step(&mut self, step: ActionIx, is_in_loop: bool) -> Count {
        let (program, action) = (self.program, &self.program[step]);
        let is_in_loop = is_in_loop || matches!(action.op, Op::Foreach(_));
        let (mut lanes, mut exit) = (Vec::new(), Exit::None);
        for lane in &action.lanes {
            let count = self.lane(*lane, is_in_loop);
            exit = exit.max(count.exit);
            lanes.extend((program[*lane].role != LaneRole::OnError).then_some(count.steps));
        }
        let all = lanes.iter().copied().fold(0, u64::saturating_add);
        let (inside, exit) = match &action.op {
            Op::Continue => (0, Exit::Pass),
            Op::Break => (0, Exit::Loop),
            Op::Goto(_) | Op::End { .. } => (0, Exit::Anywhere),
            // Each lane should be able to run once, but no pass is sure to take the longest.
            Op::Choose { .. } if !is_in_loop => (lanes.into_iter().max().unwrap_or(0), exit),
            Op::Choose { tests, .. } if lanes.len() <= tests.len() => (0, exit),
            Op::Choose { .. } => (lanes.into_iter().min().unwrap_or(0), exit),
            Op::Foreach(each) => {
                let items = (exit < Exit::Loop)
                    .then(|| self.rows(&each.source))
                    .flatten();
                let steps = all.saturating_mul(items.unwrap_or(0));
                if steps > self.largest.map_or(0, |(most, ..)| most) {
                    self.largest = items.map(|items| (steps, step, items));
                }
                (
                    steps,
                    if exit == Exit::Anywhere {
                        exit
                    } else {
                        Exit::None
                    },
                )
            }
            _ => (all, exit),
        };
        Count {
            steps: inside.saturating_add(1),
            exit,
        }
    }

    /// Of a table that is written out, or of a variable that is only ever set to one.
    fn rows(&mut self, source: &Expr) -> Option<u64> {
        written_rows(source).or_else(|| {
            self.looks += 1;
            let Expr::Formula(formula) = source else {
                return None;
            };
            let path = Path::parse(formula.source().trim())
                .ok()
                .filter(|_| self.looks <= MOST_LOOKS)?;
            let mut writes = self
                .facts
                .writes
                .iter()
                .filter(|write| write.path.overlaps(&path));
            let only = writes.next().filter(|_| writes.next().is_none())?;
            let Op::Set(assignments) = &self.program[only.action].op else {
                return None;
            };
            written_rows(&assignments.iter().find(|(own, _)| *own == path)?.1)
        })
    }
}

fn written_rows(table: &Expr) -> Option<u64> {
    match table {
        Expr::Literal(Value::Table(rows)) => Some(rows.len() as u64),
        Expr::List(items) => Some(items.len() as u64),
        Expr::Formula(formula) => match &syntax::parse(formula.source()).ok()?.kind {
            ExprKind::Table(items) => Some(items.len() as u64),
            ExprKind::Call(name, arguments) if &*name.name == "Sequence" => {
                match &arguments.first()?.kind {
                    ExprKind::Literal(count) => Some(count.as_f64()? as u64),
                    _ => None,
                }
            }
            _ => None,
        },
        _ => None,
    }
}
