//! The columns that a check looks for in the reply, or compares with it.

use baton_fx::syntax::{self, Binary, Expr, ExprKind};
use baton_fx::{Formula, Name};

use super::cases::is_alike;
use super::file::Check;

pub(super) fn quoted_columns(checks: &[(String, Check)]) -> Vec<Name> {
    let mut all: Vec<Name> = Vec::new();
    for (_, check) in checks {
        let Check::Formula(formula) = check else {
            continue;
        };
        for column in quoted_by(formula) {
            if !all.iter().any(|known| is_alike(known, &column)) {
                all.push(column);
            }
        }
    }
    all
}

pub(super) fn quoted_by(formula: &Formula) -> Vec<Name> {
    let mut found = Vec::new();
    if let Ok(tree) = syntax::parse(formula.source()) {
        find(&tree, &mut found);
    }
    found
}

fn find(expr: &Expr, found: &mut Vec<Name>) {
    match &expr.kind {
        ExprKind::Chain(first, rest) => {
            if let Some((Binary::In | Binary::ExactIn | Binary::Equal | Binary::NotEqual, second)) =
                rest.first()
            {
                found.extend(
                    column_beside_reply(first, second).or(column_beside_reply(second, first)),
                );
            }
            find(first, found);
            rest.iter().for_each(|(_, operand)| find(operand, found));
        }
        ExprKind::Unary(_, inner) => find(inner, found),
        ExprKind::Call(_, arguments) => arguments.iter().for_each(|own| find(own, found)),
        _ => {}
    }
}

fn column_beside_reply(column: &Expr, other: &Expr) -> Option<Name> {
    let is_reply = other
        .as_identifier()
        .is_some_and(|own| &*own.name == "Reply");
    match &column.kind {
        ExprKind::Path(path) if let [space, column] = &path[..] => {
            (is_reply && &*space.name == "Case").then(|| column.name.clone())
        }
        _ => None,
    }
}
