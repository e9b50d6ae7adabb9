//! The fixes that problems come with.

use baton_api::{Diagnostic, Fix, Span};

pub struct QuickFix<'a> {
    pub title: String,
    pub fix: &'a Fix,
    pub problem: &'a Diagnostic,
}

/// For the problems that touch these bytes.
pub fn quick_fixes(problems: &[Diagnostic], span: Span) -> impl Iterator<Item = QuickFix<'_>> {
    let touching = (problems.iter())
        .filter(move |problem| problem.span.start <= span.end && span.start <= problem.span.end);
    touching.filter_map(|problem| {
        let fix = problem.fix.as_ref()?;
        let verb = if fix.span.start == fix.span.end {
            "Insert"
        } else {
            "Change to"
        };
        Some(QuickFix {
            title: format!("{verb} {}", fix.text),
            fix,
            problem,
        })
    })
}

/// Nothing, if the fix was made for another text.
pub fn apply_fix(text: &str, Fix { span, text: new }: &Fix) -> Option<String> {
    Some([text.get(..span.start)?, new, text.get(span.end..)?].concat())
}
