//! The pieces of a condition that tell why it holds.

use std::ops::Range;

use crate::Formula;
use crate::syntax::{self, Binary, Expr, ExprKind, Unary};

impl Formula {
    /// The bytes of its clauses, of what each one compares, and of the variables that a call in
    /// those is given. Each is a formula by itself, and comes before the parts inside it.
    pub fn parts(&self) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        if let Ok(tree) = syntax::parse(self.source()) {
            collect(&tree, &mut parts);
        }
        parts
    }
}

fn collect(expr: &Expr, parts: &mut Vec<Range<usize>>) {
    match &expr.kind {
        ExprKind::Literal(_) => {}
        ExprKind::Unary(Unary::Not, inner) => collect(inner, parts),
        ExprKind::Call(name, clauses) if ["And", "Or", "Not"].contains(&&*name.name) => {
            clauses.iter().for_each(|clause| collect(clause, parts))
        }
        ExprKind::Chain(first, rest) => {
            // Operators come in falling precedence, so the first clause ends at `And` or `Or`.
            let is_tighter =
                |(operator, _): &&(Binary, Expr)| !matches!(operator, Binary::And | Binary::Or);
            let last = rest.iter().take_while(is_tighter).last();
            parts.extend(last.map(|(_, last)| first.span.start..last.span.end));
            collect(first, parts);
            rest.iter().for_each(|(_, operand)| collect(operand, parts));
        }
        ExprKind::Call(_, arguments) => {
            parts.push(expr.span.clone());
            // A later argument may be read for each row of the first.
            let subject = arguments.first();
            let variable = subject.filter(|subject| matches!(subject.kind, ExprKind::Path(_)));
            parts.extend(variable.map(|variable| variable.span.clone()));
        }
        _ => parts.push(expr.span.clone()),
    }
}

#[test]
fn a_condition_is_taken_apart() {
    let source = "CountRows(t) + 1 > 2 And !(a = 1 Or Not(b))";
    let formula = Formula::compile(source, crate::Dialect::Workflow).unwrap();
    let parts: Vec<_> = formula
        .parts()
        .into_iter()
        .map(|part| &source[part])
        .collect();
    assert_eq!(
        parts,
        [
            "CountRows(t) + 1 > 2",
            "CountRows(t)",
            "t",
            "a = 1",
            "a",
            "b"
        ]
    );
}
