//! The run that is shown below the diagram.

use baton_api::RunView;
use baton_frontend::browser::focus_soon;
use baton_frontend::canvas::run_details;
use baton_frontend::client;
use baton_frontend::run::{EditorContext, offline_badge, status_badge};
use baton_frontend::state::{Remote, Run};
use baton_frontend::ui::{Button, IconButton, attempt, icons, placeholder};
use leptos::prelude::*;

use super::address::parameter;
use super::boundary::boundary;
use super::focus::is_waiting_for_run;
use super::state::Editor;

pub fn pane(editor: Editor) -> AnyView {
    provide_context(EditorContext {
        draft: Signal::derive(move || editor.document.draft.read().text().to_owned()),
        on_started: Callback::new(move |id| editor.test_run.show(id)),
    });
    let content = move || {
        editor.test_run.run.set(None);
        let id = editor.test_run.id.get()?;
        let loaded = Remote::<RunView>::new(move || Some(client::runs::view(&id)));
        Some(move || match loaded.value.get() {
            Some(view) => untrack(|| details(editor, Run::follow(view, editor.stream))),
            None => placeholder(loaded),
        })
    };
    content.into_any()
}

fn details(editor: Editor, run: Run) -> AnyView {
    editor.test_run.run.set(Some(run));
    let error = Memo::new(move |_| run.stored(|view| view.error.clone()));
    Effect::new(move |_| {
        let error = error.get()?;
        untrack(|| {
            error
                .action
                .map(|id| editor.show_failure(&id, error.message))
        })
    });
    let active = Memo::new(move |_| run.states.read().active.clone());
    Effect::new(move |_| active.get().map(|key| editor.selection.camera.reveal(&key)));
    Effect::new(move |_| {
        if !run.questions.read().is_empty() && is_waiting_for_run() {
            focus_soon(".editor-run .question :is(textarea, input, button)");
        }
    });
    let is_over = move || run.stored(|view| view.ended_at.is_some());
    let close = move || {
        editor.test_run.run.set(None);
        editor.test_run.id.set(None);
    };
    let title = match parameter("run") == Some(run.id()) {
        true => "Earlier run",
        false => "Test run",
    };
    let (height, edge) = boundary(
        "Resize the test run",
        "baton.editor.test_run.run",
        300.0,
        true,
    );
    view! {
        {edge}
        <section
            class="editor-run"
            aria-label=title
            style:flex-basis=height
            data-run-status=move || run.status.get().as_str()
        >
            <div class="pane-head">
                <h2>{title}</h2>
                {move || status_badge(run.status.get())}
                {run.info.read_value().offline.then(offline_badge)}
                <span class="muted"></span>
                <Button
                    label="Stop"
                    look="small"
                    on_press=move || attempt(run.cancel())
                    attr:hidden=is_over
                />
                <IconButton
                    label="Close the test run"
                    icon=icons::LuX
                    look="small"
                    on_press=close
                />
            </div>
            {run_details(run, editor.selection.camera)}
        </section>
    }
    .into_any()
}
