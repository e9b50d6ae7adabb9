//! A step that is given no file to read, or no name for the one that it writes.

use crate::problems::Problems;
use crate::shapes::{Budget, Evaluator};
use crate::{Document, Expr, Op, Program, Shapes};

pub(super) fn check(
    document: &Document,
    program: &Program,
    shapes: &Shapes,
    problems: &mut Problems,
) {
    let budget = &Budget::new(document);
    for (step, action) in program.each_action() {
        let fault = match (&action.op, shapes.reached(step)) {
            (Op::WriteFile(write), _) if is_empty(&write.name) => "`name` is empty".to_owned(),
            (Op::ReadFile(read), _) if is_empty(&read.file) => "`file` is empty".to_owned(),
            (Op::ReadFile(read), Some(scope)) if read.file.as_literal().is_none() => {
                let given = Evaluator { scope, budget }.shape(&read.file).not_blank();
                let may_hold_a_file =
                    given.is_unknown() || given.as_record().is_some() || given.as_table().is_some();
                if may_hold_a_file || !given.has_scalars() {
                    continue;
                }
                format!("`file` is {given} and no file")
            }
            _ => continue,
        };
        problems.action = Some(step);
        problems.note(action.kind_span, format!("{fault}, so the step will fail"));
    }
}

fn is_empty(expr: &Expr) -> bool {
    match expr {
        Expr::Template(pieces) => pieces.iter().all(is_empty),
        other => other.as_literal().and_then(|own| own.as_text()) == Some(""),
    }
}
