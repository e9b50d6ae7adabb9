//! An `assignee` that cannot be anybody, or that may never be asked.

use crate::problems::Problems;
use crate::{Assignee, AssigneeError, Expr, Op, Program, assignees, table_of, truth_of};

pub(super) fn check(program: &Program, problems: &mut Problems) {
    let faulty = problems.steps_with_errors();
    for (step, action) in program.each_action() {
        let Some(Assignee { value, span }) = &action.assignee else {
            continue;
        };
        problems.action = Some(step);
        match fault(value) {
            // A formula that does not compile stands as a blank, and has been reported.
            Some(AssigneeError::Nobody) if faulty.contains(&step) => {}
            Some(fault) => {
                problems.error(*span, format!("`assignee` {fault}"));
            }
            None => {}
        }
        if let Op::Tool(tool) = &action.op
            && (tool.require_approval.as_literal()).and_then(|flag| truth_of(flag, true))
                == Some(false)
        {
            let message = "nobody is asked before this call, unless the tool itself needs approval";
            problems
                .note(*span, message)
                .hint("Set `requireApproval: true`.");
        }
    }
}

fn fault(value: &Expr) -> Option<AssigneeError> {
    match value {
        Expr::Literal(value) => assignees(value).err(),
        Expr::List(items) => {
            let written = items.iter().filter_map(Expr::as_literal).cloned();
            let fault = assignees(&table_of(written.collect())).err();
            fault.filter(|fault| *fault != AssigneeError::Nobody)
        }
        Expr::Record(_) => Some(AssigneeError::WrongType("a record")),
        _ => None,
    }
}
