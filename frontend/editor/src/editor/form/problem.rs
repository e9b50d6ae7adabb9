use baton_api::Diagnostic;
use baton_frontend::ui::with_code;
use leptos::prelude::*;

use super::super::source;
use super::super::state::Editor;

pub(super) fn problem(editor: Editor, problem: Diagnostic) -> AnyView {
    view! {
        <div class="field-problem" class:blocking=problem.is_blocking()>
            <p>{with_code(&problem.explanation())}</p>
            {problem.fix.clone().map(|fix| source::fix_button(editor, fix))}
        </div>
    }
    .into_any()
}
