use baton_api::Diagnostic;
use baton_frontend::ui::with_code;
use baton_lang::help_on;
use leptos::prelude::*;

use super::super::problems::{fix_button, in_words};
use super::super::state::Editor;

pub(super) fn problem(editor: Editor, problem: Diagnostic) -> AnyView {
    view! {
        <div class="field-problem" class:blocking=problem.is_blocking()>
            <div>
                <p>{with_code(&in_words(editor, &problem))}</p>
                <details class="problem-help">
                    <summary>"What to do"</summary>
                    <p>{help_on(problem.topic)}</p>
                </details>
            </div>
            {problem.fix.clone().map(|fix| fix_button(editor, fix))}
        </div>
    }
    .into_any()
}
