//! An `assignee` that cannot be anybody, is nobody, or may never be asked.

use baton_api::{Span, Topic};

use crate::problems::Problems;
use crate::{Assignee, AssigneeError, Expr, Op, Policy, Program, assignees, table_of, truth_of};

pub(super) fn check(program: &Program, policy: &Policy, problems: &mut Problems) {
    let faulty = problems.steps_with_errors();
    for (step, action) in program.each_action() {
        let Some(Assignee { value, span }) = &action.assignee else {
            continue;
        };
        problems.action = Some(step);
        match written_names(value) {
            // A formula that does not compile stands as a blank, and has been reported.
            Err(AssigneeError::Nobody) if faulty.contains(&step) => {}
            Err(fault) => {
                problems.error(*span, format!("`assignee` {fault}"));
            }
            Ok(names) => {
                let is_whole = names.len() == 1 && value.as_literal().is_some();
                note_unknown(&names, *span, is_whole, policy, problems);
            }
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

/// Those that no formula gives.
fn written_names(value: &Expr) -> Result<Vec<String>, AssigneeError> {
    match value {
        Expr::Literal(value) => assignees(value),
        Expr::List(items) => {
            let written = items.iter().filter_map(Expr::as_literal).cloned();
            match assignees(&table_of(written.collect())) {
                Err(AssigneeError::Nobody) => Ok(Vec::new()),
                names => names,
            }
        }
        Expr::Record(_) => Err(AssigneeError::WrongType("a record")),
        _ => Ok(Vec::new()),
    }
}

/// It is no error, as the account may be made before the question is asked.
fn note_unknown(
    names: &[String],
    span: Span,
    is_whole: bool,
    policy: &Policy,
    problems: &mut Problems,
) {
    let Some(known) = &policy.assignees else {
        return;
    };
    for name in names.iter().filter(|name| !known.contains(*name)) {
        let message = match name.contains('@') {
            true => format!("no account has the email `{name}`"),
            false => format!("nobody is in the group `{name}`"),
        };
        let nearest = problems.nearest(name, known.iter().map(String::as_str));
        let note = problems.note(span, message).about(Topic::Reference);
        match nearest {
            // A fix takes the place of the whole field.
            Some(nearest) if !is_whole => note.hint(format!("Did you mean `{nearest}`?")),
            Some(_) => note.instead(nearest),
            None => note.hint("An admin adds people and their groups under Settings."),
        };
    }
}
