//! A draft as a diagram and as a difference, before it is accepted.

use baton_api::{Diagnostic, Draft};
use baton_frontend::model::format::count;
use baton_frontend::ui::{Tone, notice};
use leptos::prelude::*;

use super::super::changes;

const PROBLEMS_SHOWN: usize = 3;

pub fn preview(base: &str, draft: &Draft) -> AnyView {
    view! { {problems(&draft.diagnostics)} {changes::view(Some(base), &draft.text, Vec::new())} }
        .into_any()
}

fn problems(all: &[Diagnostic]) -> Option<AnyView> {
    let errors: Vec<_> = all.iter().filter(|found| found.is_blocking()).collect();
    let (tone, shown, noun, outcome) = match errors.is_empty() {
        true => (Tone::Warning, all.iter().collect(), "note", "It can run."),
        false => (
            Tone::Danger,
            errors,
            "error",
            "It cannot run until you mend that.",
        ),
    };
    let amount = count(shown.len() as u64, noun);
    let lines = shown.iter().take(PROBLEMS_SHOWN);
    let lines = String::from_iter(lines.map(|found| format!("\n• {}", found.message)));
    (!shown.is_empty()).then(|| notice(tone, format!("The draft has {amount}. {outcome}{lines}")))
}
