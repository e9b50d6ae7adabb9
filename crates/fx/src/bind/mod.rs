//! Resolves names and checks types, turning a syntax tree into a program.
//!
//! A part with a problem gets the type `Any`, which fits everywhere, so that one mistake is
//! reported once and the rest of the formula is still checked.

mod calls;
mod names;
mod operators;

use std::collections::HashSet;
use std::ops::Range;

pub(crate) use names::{Scope, Source};

use crate::error::{Problem, ProblemKind};
use crate::formula::{Dialect, Reference};
use crate::program::{Items, Node};
use crate::syntax::{Expr, ExprKind, Identifier};
use crate::types::{Fields, Type};
use crate::value::Value;

/// Past this many, more problems help nobody, and each suggestion costs time.
const MAX_PROBLEMS: usize = 20;

/// How many fields the types of a formula's parts may have in all. Merging types takes time in
/// proportion, and a wide one can be named in a few bytes.
const MAX_TYPE_WEIGHT: usize = 4_000_000;

#[derive(Debug)]
pub(crate) struct Program {
    pub root: Node,
    pub result: Type,
    pub references: Vec<Reference>,
    pub has_calls: bool,
}

pub(crate) fn bind(tree: &Expr, dialect: Dialect) -> Result<Program, Vec<Problem>> {
    let mut binder = Binder {
        dialect,
        scopes: Vec::new(),
        references: Vec::new(),
        problems: Vec::new(),
        has_calls: false,
        type_weight: 0,
    };
    let Bound {
        node: root,
        ty: result,
        ..
    } = binder.bind(tree);
    let Binder {
        mut references,
        problems,
        has_calls,
        ..
    } = binder;
    references.sort_by_key(|reference| reference.span.start);
    match problems.is_empty() {
        true => Ok(Program {
            root,
            result,
            references,
            has_calls,
        }),
        false => Err(problems),
    }
}

/// A checked expression.
pub(crate) struct Bound {
    pub node: Node,
    pub ty: Type,
    pub span: Range<usize>,
}

impl Bound {
    /// The node, converted to `wanted` if it is not already of that type.
    pub fn converted(self, wanted: &Type) -> Node {
        if self.ty == *wanted || self.ty == Type::Blank || *wanted == Type::Any {
            self.node
        } else {
            Node::Convert(Box::new(self.node), Box::new(wanted.clone()))
        }
    }
}

type Typed = (Node, Type);

/// Stands in for a part that has a problem.
const UNKNOWN: Typed = (Node::Constant(Value::Blank), Type::Any);

pub(crate) struct Binder {
    dialect: Dialect,
    scopes: Vec<Scope>,
    references: Vec<Reference>,
    problems: Vec<Problem>,
    has_calls: bool,
    type_weight: usize,
}

impl Binder {
    pub fn in_workflow(&self) -> bool {
        self.dialect == Dialect::Workflow
    }

    fn report_with(&mut self, problem: impl FnOnce(&Self) -> Problem) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem(self));
        }
    }

    pub fn report(&mut self, kind: ProblemKind, span: &Range<usize>, message: impl Into<String>) {
        self.report_with(|_| Problem::new(kind, span.clone(), message));
    }

    pub fn mismatch(&mut self, found: &Bound, expected: &str) {
        let message = format!("expected {expected}, found {}", found.ty.name());
        self.report(ProblemKind::Type, &found.span, message);
    }

    pub fn bind(&mut self, expr: &Expr) -> Bound {
        let (node, ty) = match &expr.kind {
            ExprKind::Literal(value) => (Node::Constant(value.clone()), Type::of(value)),
            ExprKind::Path(path) => self.path(path),
            ExprKind::Fields(base, fields) => self.fields(base, fields),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Interpolation(parts) => self.interpolation(parts),
            ExprKind::Record(fields) => self.record(fields),
            ExprKind::Table(items) => self.table_literal(items),
            ExprKind::Call(name, args) => self.call(name, args, &expr.span),
            ExprKind::As(..) => {
                self.report(ProblemKind::Syntax, &expr.span, "`As` cannot be used here");
                UNKNOWN
            }
        };
        Bound {
            node,
            ty: self.weighed(ty, &expr.span),
            span: expr.span.clone(),
        }
    }

    /// Counts a type toward the limit. Past it, types are no longer worked out.
    fn weighed(&mut self, ty: Type, span: &Range<usize>) -> Type {
        if self.type_weight > MAX_TYPE_WEIGHT {
            return Type::Any;
        }
        self.type_weight += ty.fields().map_or(0, Fields::weight);
        if self.type_weight > MAX_TYPE_WEIGHT {
            self.report(
                ProblemKind::Limit,
                span,
                "the formula's records have too many fields to check",
            );
        }
        ty
    }

    /// A loop rather than an iterator chain, whose frames would add up in a deep formula.
    pub fn bind_all(&mut self, exprs: &[Expr]) -> Vec<Bound> {
        let mut all = Vec::with_capacity(exprs.len());
        for expr in exprs {
            all.push(self.bind(expr));
        }
        all
    }

    /// Reports a part that cannot be converted to `wanted`. It converts nothing.
    pub fn check(&mut self, bound: &Bound, wanted: &Type) {
        if !bound.ty.converts_to(wanted) {
            self.mismatch(bound, wanted.name());
        }
    }

    /// Binds a part and converts it to `wanted`.
    pub fn expect(&mut self, expr: &Expr, wanted: &Type) -> Node {
        let bound = self.bind(expr);
        self.check(&bound, wanted);
        bound.converted(wanted)
    }

    /// The type that alternatives share. In a workflow they need not share one.
    pub fn common_type<'a>(&mut self, parts: impl IntoIterator<Item = &'a Bound>) -> Type {
        let mut common = Type::Blank;
        for part in parts {
            common = self.widen(&common, &part.ty, &part.span);
        }
        common
    }

    pub fn widen(&mut self, common: &Type, next: &Type, span: &Range<usize>) -> Type {
        let common = &self.weighed(common.clone(), span);
        common.union(next).unwrap_or_else(|| {
            if !self.in_workflow() {
                let message = format!(
                    "this does not fit with the earlier value, {}",
                    common.name()
                );
                self.report(ProblemKind::Type, span, message);
            }
            Type::Any
        })
    }

    fn interpolation(&mut self, parts: &[Expr]) -> Typed {
        let mut nodes = Vec::new();
        for part in self.bind_all(parts) {
            self.check(&part, &Type::Text);
            nodes.push(part.node);
        }
        (Node::Interpolation(nodes.into()), Type::Text)
    }

    fn record(&mut self, fields: &[(Identifier, Expr)]) -> Typed {
        let (mut nodes, mut types, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (Identifier { name, span }, expr) in fields {
            if !seen.insert(name) {
                self.report(
                    ProblemKind::Syntax,
                    span,
                    format!("the field `{name}` is given twice"),
                );
            }
            let bound = self.bind(expr);
            nodes.push((name.clone(), bound.node));
            types.push((name.clone(), bound.ty));
        }
        (Node::Record(nodes.into()), Type::record(types))
    }

    fn table_literal(&mut self, items: &[Expr]) -> Typed {
        let items = self.bind_all(items);
        let item = self.common_type(&items);
        let ty = if items.is_empty() {
            item.rows()
        } else {
            item.list()
        };
        let nodes = items
            .into_iter()
            .map(|bound| bound.converted(&item))
            .collect();
        (Node::Table(nodes, Items::of(&item)), ty)
    }
}
