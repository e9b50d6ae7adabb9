//! The run that is shown below the diagram.

use baton_api::RunView;
use baton_frontend::canvas::run_details;
use baton_frontend::client::http::run_address;
use baton_frontend::client::{Remote, Run};
use baton_frontend::run::{Workbench, offline_badge, status_badge};
use baton_frontend::ui::browser::focus_soon;
use baton_frontend::ui::{Button, IconButton, icons};
use leptos::prelude::*;

use super::Editor;

pub fn pane(editor: Editor) -> AnyView {
    provide_context(Workbench {
        draft: Signal::derive(move || editor.draft.read().text().to_owned()),
        on_started: Callback::new(move |id| editor.show_run(id)),
    });
    let content = move || {
        editor.run.set(None);
        let address = run_address(&editor.run_id.get()?, "/view");
        let loaded = Remote::<RunView>::new(move || Some(address.clone()));
        Some(move || match loaded.value.get() {
            Some(view) => untrack(|| details(editor, Run::follow(view, editor.stream))),
            None => loaded.placeholder(),
        })
    };
    content.into_any()
}

fn details(editor: Editor, run: Run) -> AnyView {
    editor.run.set(Some(run));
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
    Effect::new(move |_| active.get().map(|key| editor.camera.reveal(&key)));
    Effect::new(move |_| {
        if !run.questions.read().is_empty() && super::commands::is_waiting_for_run() {
            focus_soon(".editor-run .question :is(textarea, input, button)");
        }
    });
    let is_over = move || run.stored(|view| view.ended_at.is_some());
    let close = move || {
        editor.run.set(None);
        editor.run_id.set(None);
    };
    let title = match super::parameter("run") == Some(run.id()) {
        true => "Earlier run",
        false => "Test run",
    };
    let (height, edge) = super::boundary("Resize the test run", "baton.editor.run", 300.0, true);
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
                    on_press=move || run.cancel()
                    attr:hidden=is_over
                />
                <IconButton
                    label="Close the test run"
                    icon=icons::LuX
                    look="small"
                    on_press=close
                />
            </div>
            {run_details(run, editor.camera)}
        </section>
    }
    .into_any()
}
