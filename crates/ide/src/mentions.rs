//! What the name at a place in a formula stands for.

use std::ops::Range;

use baton_api::Span;
use baton_fx::shape::{FieldShape, Identifier, Lookup, Observation, Observer, ValueShape, infer};
use baton_fx::{FunctionInfo, Name};
use baton_lang::{Budget, Evaluator, Shapes, Variable};

use crate::Ide;
use crate::hover::spelled_path;

#[derive(Clone)]
pub(crate) enum Mention {
    Value {
        /// Such as `Local.refund.amount`.
        name: String,
        shape: ValueShape,
        description: Option<Name>,
        /// The one that it is, or is a part of.
        variable: Option<Variable>,
    },
    Function(FunctionInfo),
}

pub(crate) fn touches(span: Span, offset: usize) -> bool {
    span.start < span.end && (span.start..=span.end).contains(&offset)
}

impl Ide<'_> {
    pub(crate) fn mention_at(self, shapes: &Shapes, offset: usize) -> Option<(Span, Mention)> {
        let document = &self.draft.document;
        let formulas =
            (document.facts.formulas.iter()).filter(|formula| touches(formula.node.span, offset));
        let first = formulas.clone().next()?;
        // A template's holes are located at once, as that takes a pass over its text.
        let holes: Vec<_> = formulas
            .filter(|formula| formula.node.span == first.node.span)
            .collect();
        let ranges: Vec<_> = holes.iter().map(|formula| formula.range.clone()).collect();
        let spans = first.node.locate(&document.source, &ranges);
        let formula = holes[spans.into_iter().position(|span| touches(span, offset))?];
        let mut collector = Collector {
            evaluator: Evaluator {
                scope: shapes.at(formula.action),
                budget: &Budget::new(document),
            },
            last: None,
            found: Vec::new(),
        };
        infer(formula.text(), &mut collector);
        let ranges: Vec<_> = collector
            .found
            .iter()
            .map(|(range, _)| formula.in_scalar(range))
            .collect();
        let mentions = collector.found.into_iter().map(|(_, mention)| mention);
        let located = formula
            .node
            .locate(&document.source, &ranges)
            .into_iter()
            .zip(mentions);
        located.filter(|(span, _)| touches(*span, offset)).last()
    }
}

struct Collector<'a> {
    evaluator: Evaluator<'a>,
    /// The latest path, as far as it has been followed, and its place among those found.
    last: Option<(Range<usize>, usize)>,
    found: Vec<(Range<usize>, Mention)>,
}

impl Collector<'_> {
    fn value(
        &mut self,
        path: Range<usize>,
        at: Range<usize>,
        name: String,
        field: FieldShape,
        variable: Option<Variable>,
    ) {
        let FieldShape { shape, description } = field;
        self.last = Some((path, self.found.len()));
        self.found.push((
            at,
            Mention::Value {
                name,
                shape,
                description,
                variable,
            },
        ));
    }
}

impl Observer for Collector<'_> {
    fn read(&mut self, path: &[Identifier], may_be_column: bool) -> Option<(ValueShape, usize)> {
        let scope = self.evaluator.scope;
        let (space, used) = scope.namespace_of(path, may_be_column)?;
        let (shape, length) = self.evaluator.read(path, may_be_column)?;
        if let Some(last) = path.get(used) {
            let (variable, span) = (
                scope.variable(space, &last.name),
                path[0].span.start..last.span.end,
            );
            let field = FieldShape {
                shape: shape.clone(),
                description: variable
                    .as_ref()
                    .and_then(|variable| variable.description.clone()),
            };
            let name = spelled_path(&baton_lang::Path::new(space, &[last]));
            self.value(span.clone(), span, name, field, variable);
        }
        Some((shape, length))
    }

    fn observe(&mut self, observation: Observation<'_>) {
        match observation {
            Observation::Field { owner, name, .. } => {
                let field = FieldShape {
                    shape: owner.shape.field(&name.name),
                    description: match owner.shape.lookup(&name.name) {
                        Lookup::Found(field) => field.description.clone(),
                        Lookup::Unknown => None,
                        Lookup::Missing | Lookup::NoRecord => return,
                    },
                };
                let own = baton_fx::spelled(&name.name);
                let outer = (self.last.as_ref())
                    .filter(|(path, _)| *path == owner.span && path.len() < 200);
                let (whole, variable) = match outer.map(|(_, place)| &self.found[*place].1) {
                    Some(Mention::Value { name, variable, .. }) => {
                        (format!("{name}.{own}"), variable.clone())
                    }
                    _ => (own, None),
                };
                self.value(
                    owner.span.start..name.span.end,
                    name.span.clone(),
                    whole,
                    field,
                    variable,
                );
            }
            Observation::Column {
                name,
                found: Some(field),
                ..
            } => {
                let (span, name) = (name.span.clone(), baton_fx::spelled(&name.name));
                self.value(span.clone(), span, name, field.clone(), None);
            }
            Observation::Call(name) => {
                let function = baton_fx::functions().find(|function| *function.name == *name.name);
                self.found.extend(
                    function.map(|function| (name.span.clone(), Mention::Function(function))),
                );
            }
            _ => {}
        }
    }

    fn spend(&mut self, work: usize) -> bool {
        self.evaluator.spend(work)
    }
}
