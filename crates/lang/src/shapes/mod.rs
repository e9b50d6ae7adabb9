//! The shape of each variable at each step, worked out from what writes it.

mod effects;
mod flow;
mod provided;
mod schema;
mod signature;
mod state;

use std::collections::BTreeMap;
use std::sync::Arc;

use baton_fx::Name;
use baton_fx::shape::{FieldShape, Identifier, Observer, ValueShape};

use crate::namespace::{self, ENV, GLOBAL, INPUTS, LOCAL, OUTPUTS, WORKFLOW};
use crate::{ActionIx, CheckContext, Document, Expr, Path, Program};
pub(crate) use effects::signature_of;
pub(crate) use provided::built_in;
pub use signature::Signature;
pub use state::Budget;
use state::State;

/// What is known of a workflow's variables. An agent's file has only `Env`.
pub struct Shapes {
    layout: Layout,
    /// For each step that some path reaches, what its formulas see and what it leaves.
    steps: Vec<Option<(State, State)>>,
    /// Every write of every step, joined.
    anywhere: State,
    outputs: ValueShape,
}

/// Which variables there are.
struct Layout {
    program: Arc<Program>,
    /// By namespace and name, the place in a state of each variable that the file writes.
    slots: BTreeMap<Name, BTreeMap<Name, usize>>,
    count: usize,
    inputs: ValueShape,
    env: ValueShape,
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub path: Path,
    pub shape: ValueShape,
    pub description: Option<Name>,
    /// The steps whose write it may hold, in the order of the file. Of many, these are the last few.
    pub writers: Vec<ActionIx>,
}

/// The variables at one point of a workflow.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    layout: &'a Layout,
    state: &'a State,
}

impl Shapes {
    pub(crate) fn of(document: &Document, check_context: &CheckContext) -> Self {
        let program = document.program().cloned().unwrap_or_default();
        let (mut slots, mut count) = (BTreeMap::<Name, BTreeMap<Name, usize>>::new(), 0);
        for write in &document.facts.writes {
            if let [space, name, ..] = write.path.segments() {
                let names = slots.entry(space.clone()).or_default();
                let slot = *names.entry(name.clone()).or_insert(count);
                count = count.max(slot + 1);
            }
        }
        let layout = Layout {
            inputs: provided::inputs(&program),
            env: provided::env(&check_context.policy),
            program,
            slots,
            count,
        };
        flow::analyse(layout, document, check_context)
    }

    /// What a step's formulas can read. With no step, or one that no path reaches, it is all that
    /// the file ever writes.
    pub fn at(&self, step: Option<ActionIx>) -> Scope<'_> {
        let reached = step.and_then(|step| self.reached(step));
        reached.unwrap_or(self.layout.scope(&self.anywhere))
    }

    /// Just after a step's own writes, and before the steps inside it.
    pub fn after(&self, step: ActionIx) -> Scope<'_> {
        let states = self.steps.get(step.0).and_then(Option::as_ref);
        (self.layout).scope(states.map_or(&self.anywhere, |(_, after)| after))
    }

    /// Nothing for a step that never runs, or in a file that is too much work to follow.
    pub(crate) fn reached(&self, step: ActionIx) -> Option<Scope<'_>> {
        Some(self.layout.scope(&self.steps.get(step.0)?.as_ref()?.0))
    }

    /// `Workflow.Outputs` when a run has ended well.
    pub fn outputs(&self) -> &ValueShape {
        &self.outputs
    }
}

impl Layout {
    fn scope<'a>(&'a self, state: &'a State) -> Scope<'a> {
        Scope {
            layout: self,
            state,
        }
    }

    fn slot(&self, space: &str, name: &str) -> Option<usize> {
        self.slots.get(space)?.get(name).copied()
    }

    fn slots_in(&self, space: &str) -> impl Iterator<Item = (&Name, usize)> {
        let names = self.slots.get(space).into_iter().flatten();
        names.map(|(name, slot)| (name, *slot))
    }

    /// A namespace that the run fills.
    fn provided(&self, space: &str) -> Option<&ValueShape> {
        match space {
            INPUTS => Some(&self.inputs),
            ENV => Some(&self.env),
            _ => built_in(space),
        }
    }
}

impl<'a> Scope<'a> {
    /// Those that some path may have written by now, and then those that the run provides.
    pub fn variables(self) -> impl Iterator<Item = Variable> + 'a {
        let written = self.layout.slots.iter().flat_map(move |(space, names)| {
            names
                .keys()
                .filter_map(move |name| self.variable(space, name))
        });
        let provided = provided::NAMESPACES.into_iter().flat_map(move |space| {
            let record = self.layout.provided(space).and_then(ValueShape::as_record);
            let names = record.into_iter().flat_map(|record| record.names());
            names.filter_map(move |name| self.variable(space, name))
        });
        written.chain(provided)
    }

    /// `space` is a namespace's canonical name.
    pub fn variable(self, space: &str, name: &str) -> Option<Variable> {
        let (FieldShape { shape, description }, writers) = match self.layout.provided(space) {
            Some(record) => (record.as_record()?.get(name)?.clone(), Vec::new()),
            None => {
                let held = self.state.get(self.layout.slot(space, name)?)?;
                (held.shape.clone().into(), held.writers.clone())
            }
        };
        Some(Variable {
            path: Path::new(space, &[name]),
            shape,
            description,
            writers,
        })
    }

    /// The namespace that a formula's path starts in, and how many of its names spell that. A bare
    /// `Local` takes none. With `may_be_column`, only a name that no column would have counts.
    pub fn namespace_of(
        self,
        path: &[impl AsRef<str>],
        may_be_column: bool,
    ) -> Option<(&'a str, usize)> {
        let (root, names) = (path.first()?.as_ref(), &self.layout.program.names);
        if may_be_column && ![LOCAL, GLOBAL, WORKFLOW, namespace::SYSTEM].contains(&root) {
            return None;
        }
        let custom = || Some((&**names.custom_namespaces.get(root)?, 1));
        let bare = || names.locals.contains(root).then_some((LOCAL, 0));
        namespace::of(path).or_else(custom).or_else(bare)
    }

    /// The shape of the start of a formula's path, and how many of its names that took.
    pub fn read(
        self,
        path: &[impl AsRef<str>],
        may_be_column: bool,
    ) -> Option<(ValueShape, usize)> {
        let (space, used) = self.namespace_of(path, may_be_column)?;
        Some(match path.get(used) {
            Some(name) => (self.shape_of(space, name.as_ref()), used + 1),
            None => (self.whole(space), used),
        })
    }

    fn shape_of(self, space: &str, name: &str) -> ValueShape {
        if let Some(record) = self.layout.provided(space) {
            return record.field(name);
        }
        match self
            .layout
            .slot(space, name)
            .map(|slot| self.state.get(slot))
        {
            Some(Some(held)) => held.shape.clone(),
            Some(None) => ValueShape::BLANK,
            None => ValueShape::UNKNOWN,
        }
    }

    fn whole(self, space: &str) -> ValueShape {
        let held = |(name, slot): (&Name, usize)| {
            Some((name.clone(), self.state.get(slot)?.shape.clone().into()))
        };
        match self.layout.provided(space) {
            Some(record) => record.clone(),
            None => ValueShape::record(
                self.layout.slots_in(space).filter_map(held),
                space == GLOBAL,
            ),
        }
    }

    /// Whether the file writes this variable, but no path can have done so yet.
    pub(crate) fn is_unwritten(self, space: &str, name: &str) -> bool {
        (self.layout.slot(space, name)).is_some_and(|slot| self.state.get(slot).is_none())
    }

    /// Whether the file writes this variable anywhere, or the run provides it.
    pub(crate) fn knows(self, space: &str, name: &str) -> bool {
        self.layout.slot(space, name).is_some() || self.variable(space, name).is_some()
    }

    fn outputs(self) -> ValueShape {
        self.whole(OUTPUTS)
    }
}

/// Works out the shapes of fields' values, within a budget.
pub struct Evaluator<'a> {
    pub scope: Scope<'a>,
    pub budget: &'a Budget,
}

impl Evaluator<'_> {
    pub fn shape(&mut self, expr: &Expr) -> ValueShape {
        match expr {
            _ if !self.budget.spend(1) => ValueShape::UNKNOWN,
            Expr::Literal(value) if !self.budget.spend(value.size() / 16) => ValueShape::UNKNOWN,
            Expr::Literal(value) => ValueShape::of(value),
            Expr::Formula(formula) => baton_fx::shape::infer(formula.source(), self),
            Expr::Record(fields) => {
                let field = |(name, expr): &(Name, Expr)| (name.clone(), self.shape(expr).into());
                ValueShape::record(fields.iter().map(field), false)
            }
            Expr::List(items) => {
                let mut item = ValueShape::NOTHING;
                for expr in items {
                    item = self.budget.join(&item, &self.shape(expr));
                }
                ValueShape::list(item)
            }
            Expr::Template(pieces) => match &pieces[..] {
                [Expr::Literal(value)] => ValueShape::of(&value.render().into()),
                _ => baton_fx::shape::Kind::Text.into(),
            },
            Expr::Placeholder(_) => ValueShape::UNKNOWN,
        }
    }
}

impl Observer for Evaluator<'_> {
    fn read(&mut self, path: &[Identifier], may_be_column: bool) -> Option<(ValueShape, usize)> {
        let (space, used) = self.scope.namespace_of(path, may_be_column)?;
        let names = self.scope.layout.slots.get(space).map_or(0, BTreeMap::len);
        // A whole namespace is put together anew each time.
        match used < path.len() || self.budget.spend(names) {
            true => self.scope.read(path, may_be_column),
            false => Some((ValueShape::UNKNOWN, used)),
        }
    }

    fn spend(&mut self, work: usize) -> bool {
        self.budget.spend(work)
    }
}
