//! The list of the file's problems: by line beside the YAML, and by step without it.

use baton_api::{Diagnostic, Fix};
use baton_frontend::model::format::count;
use baton_frontend::ui::{Button, icon, icons, with_code};
use baton_ide::apply_fix;
use baton_ide::forms::is_unfinished;
use baton_lang::in_plain_words;
use leptos::prelude::*;

use super::focus::focus_form;
use super::state::Editor;

/// More than this would only slow typing down.
pub const MOST_SHOWN: usize = 50;

pub fn by_line(editor: Editor, go_to: impl Fn(&Diagnostic) + Copy + Send + 'static) -> AnyView {
    list(editor, go_to, |problem| {
        (problem.explanation(), format!("Line {}", problem.line))
    })
}

pub fn by_step(editor: Editor) -> AnyView {
    let go_to = move |problem: &Diagnostic| {
        let step = problem.action.as_ref();
        (editor.selection).select(step.and_then(|id| editor.document.step_of(id)));
        focus_form();
    };
    list(editor, go_to, move |problem| {
        (in_words(editor, problem), step_title(editor, problem))
    })
}

pub fn in_words(editor: Editor, problem: &Diagnostic) -> String {
    in_plain_words(problem, &editor.document.current().program)
}

pub fn step_title(editor: Editor, problem: &Diagnostic) -> String {
    let program = &editor.document.current().program;
    let step = (problem.action.as_ref()).and_then(|id| editor.document.step_of(id));
    let action = step.and_then(|step| program.actions.get(step.0));
    action.map_or("Workflow".to_owned(), |action| program.title(action))
}

fn is_mistake(problem: &Diagnostic) -> bool {
    problem.is_blocking() && !is_unfinished(problem)
}

/// `describe` gives what is wrong, and where.
fn list(
    editor: Editor,
    go_to: impl Fn(&Diagnostic) + Copy + Send + 'static,
    describe: impl Fn(&Diagnostic) -> (String, String) + Copy + Send + 'static,
) -> AnyView {
    let row = move |problem: Diagnostic| {
        let ((what, place), is_blocking) = (describe(&problem), is_mistake(&problem));
        let fix = problem.fix.clone().map(|fix| fix_button(editor, fix));
        view! {
            <li class:blocking=is_blocking>
                <button type="button" on:click=move |_| go_to(&problem)>
                    {icon(if is_blocking { icons::LuCircleAlert } else { icons::LuInfo })}
                    <span>{with_code(&what)}</span>
                    <span class="muted">{place}</span>
                </button>
                {fix}
            </li>
        }
        .into_any()
    };
    let heading = move || {
        let problems = editor.document.problems.read();
        let errors = problems.iter().filter(|found| found.is_blocking()).count();
        match (errors, problems.len() - errors) {
            (0, 0) => "No problems".to_owned(),
            (0, notes) => count(notes as u64, "note"),
            (blanks, _) if !problems.iter().any(is_mistake) => {
                format!(
                    "{} to fill in before it can run",
                    count(blanks as u64, "blank")
                )
            }
            (errors, _) => format!(
                "{} to mend before it can run",
                count(errors as u64, "problem")
            ),
        }
    };
    let rows = move || {
        let problems = editor.document.problems.read();
        problems
            .iter()
            .take(MOST_SHOWN)
            .cloned()
            .map(row)
            .collect_view()
    };
    view! {
        <div class="problems">
            <h2 aria-live="polite">{heading}</h2>
            <ul>{rows}</ul>
        </div>
    }
    .into_any()
}

pub fn fix_button(editor: Editor, fix: Fix) -> AnyView {
    let on_press = move || {
        if let Some(text) = apply_fix(editor.document.current().text(), &fix) {
            editor.write(&text, None);
        }
    };
    view! { <Button label="Fix" look="small" on_press /> }.into_any()
}
