//! A loop that is given no list.

use crate::problems::Problems;
use crate::shapes::{Budget, Evaluator};
use crate::{Document, Op, Program, Shapes};

pub(super) fn check(
    document: &Document,
    program: &Program,
    shapes: &Shapes,
    problems: &mut Problems,
) {
    let budget = &Budget::new(document);
    for (step, action) in program.each_action() {
        let (Op::Foreach(each), Some(scope)) = (&action.op, shapes.reached(step)) else {
            continue;
        };
        let items = Evaluator { scope, budget }.shape(&each.source).not_blank();
        let is_other = items.has_scalars() || items.as_record().is_some();
        if is_other && items.as_table().is_none() && !items.is_unknown() {
            problems.action = Some(step);
            let message = match each.source.as_literal().and_then(|own| own.as_text()) {
                Some("") => "the loop is given no list".to_owned(),
                _ => format!("the loop is given {items} and not a list"),
            };
            problems.note(action.kind_span, message);
        }
    }
}
