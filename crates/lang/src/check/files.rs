//! A step that is given no file to read, or cannot write its file of what it is given.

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
        // Its shape, if it is certain to be no record and no table.
        let scalar = |expr: &Expr| {
            let scope = shapes.reached(step)?;
            let shape = Evaluator { scope, budget }.shape(expr).not_blank();
            let has_parts = shape.as_record().is_some() || shape.as_table().is_some();
            (shape.has_scalars() && !has_parts && !shape.is_unknown()).then_some(shape)
        };
        let (fault, hint) = match &action.op {
            Op::WriteFile(write)
                if names_a_workbook(&write.name)
                    && let Some(shape) = scalar(&write.content) =>
            {
                (
                    format!("`content` is {shape} and a workbook needs a table"),
                    Some("A file that is read gives text, unless it is read as a table."),
                )
            }
            // The reader reports a path, or an empty field.
            Op::ReadFile(read)
                if read.file.as_literal().is_none()
                    && let Some(shape) = scalar(&read.file) =>
            {
                (format!("`file` is {shape} and not a file"), None)
            }
            _ => continue,
        };
        problems.action = Some(step);
        let problem = problems.note(action.kind_span, format!("{fault}, so the step will fail"));
        if let Some(hint) = hint {
            problem.hint(hint);
        }
    }
}

fn names_a_workbook(name: &Expr) -> bool {
    match name {
        Expr::Template(pieces) => pieces.last().is_some_and(names_a_workbook),
        other => (other.as_literal().and_then(|own| own.as_text()))
            .is_some_and(|text| text.to_lowercase().ends_with(".xlsx")),
    }
}
