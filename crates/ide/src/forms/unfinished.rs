//! Problems that only say that something has not been filled in yet.

use baton_api::{Diagnostic, Topic};
use baton_edit::Target;
use baton_lang::UNFINISHED;
use baton_lang::catalogue::{Field, Presence};

use crate::Ide;

const NOT_FILLED_IN: &str = " is not filled in yet";

/// For one of [`Ide::diagnostics_for_forms`]. It keeps the file from running, but is no mistake.
pub fn is_unfinished(problem: &Diagnostic) -> bool {
    problem.message.ends_with(NOT_FILLED_IN)
}

impl Ide<'_> {
    /// The file's problems, in which a blank field is told from a mistake.
    pub fn diagnostics_for_forms(self) -> Vec<Diagnostic> {
        let mut problems = self.diagnostics();
        for problem in problems.iter_mut().filter(|problem| problem.is_blocking()) {
            let span = problem.span;
            let written = self.draft.text().get(span.start..span.end).unwrap_or("");
            if written.trim_matches('\'') == UNFINISHED.trim_matches('\'') {
                problem.message = format!("the condition{NOT_FILLED_IN}");
                (problem.hint, problem.fix) = (None, None);
            } else if let Some(field) = self.blank_field(problem) {
                problem.message = format!("`{}`{NOT_FILLED_IN}", field.key);
                (problem.topic, problem.hint, problem.fix) = (Topic::Form, None, None);
            }
        }
        problems
    }

    /// The field that a step needs, and that is absent or empty, if the problem is just that.
    fn blank_field(self, problem: &Diagnostic) -> Option<&'static Field> {
        let mut steps = self.draft.program.each_action();
        let (step, action) = steps.find(|(_, own)| Some(&*own.id) == problem.action.as_deref())?;
        let (base, siblings) = (self.draft.address(step)?, action.kind?.fields);
        let is_needed =
            |field: &&Field| field.presence == Presence::Required || field.key == "serverLabel";
        siblings.iter().filter(is_needed).find(|field| {
            let target = Target::Field {
                base: base.clone(),
                field,
                siblings,
            };
            match self.draft.node(&self.draft.locate(&target)) {
                Some(node) if !node.is_null() => {
                    node.text() == Some("")
                        && self.draft.field_range(&target, problem.span).is_some()
                }
                _ => problem.message.contains(&format!("needs `{}`", field.key)),
            }
        })
    }
}
