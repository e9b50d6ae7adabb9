//! The run that is shown below the diagram.

use std::time::Duration;

use baton_api::RunView;
use baton_frontend::browser::{around, focus_soon};
use baton_frontend::canvas::{Viewpoint, run_details};
use baton_frontend::client::{self, Failure};
use baton_frontend::run::{EditorContext, offline_badge, status_badge};
use baton_frontend::state::{Remote, Run};
use baton_frontend::ui::{
    Button, IconButton, attempt, icons, placeholder, placeholder_while_outdated,
};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::boundary::boundary;
use super::focus::is_waiting_for_run;
use super::state::Editor;
use crate::address::parameter;

const RESEND_AFTER: Duration = Duration::from_secs(1);

pub fn pane(editor: Editor) -> AnyView {
    provide_context(EditorContext {
        draft: Signal::derive(move || editor.document.draft.read().text().to_owned()),
        breakpoints: Signal::derive(move || editor.test_run.breakpoint_list()),
        on_started: Callback::new(move |id| editor.test_run.show(id)),
    });
    let content = move || {
        editor.test_run.run.set(None);
        let id = editor.test_run.id.get()?;
        let loaded = Remote::<RunView>::new(move || Some(client::runs::view(&id)));
        Effect::new(move |_| loaded.is_not_found().then(|| editor.test_run.close()));
        let source = editor.test_run.source;
        let has_source = Memo::new(move |_| source.current().is_some());
        Some(move || match loaded.value.get() {
            Some(_) if !has_source.get() => placeholder_while_outdated(source),
            Some(view) => untrack(|| details(editor, Run::follow(view, editor.stream))),
            None => placeholder(loaded),
        })
    };
    content.into_any()
}

fn details(editor: Editor, run: Run) -> AnyView {
    editor.test_run.run.set(Some(run));
    pass_on_breakpoints(editor, run);
    let error = Memo::new(move |_| run.stored(|view| view.error.clone()));
    Effect::new(move |_| {
        let error = error.get()?;
        untrack(|| {
            error
                .action
                .map(|id| editor.show_failure(&id, error.message))
        })
    });
    let active = Memo::new(move |_| editor.test_run.states.read().active.clone());
    Effect::new(move |_| active.get().map(|key| editor.selection.camera.reveal(&key)));
    let last_choice = StoredValue::new(None);
    let note_choice = move |event: MouseEvent| {
        let choice = around(&event_target(&event), ".choice");
        last_choice.try_set_value(choice.and_then(|choice| choice.get_attribute("value")));
    };
    Effect::new(move |_| {
        if !run.questions.read().is_empty() && is_waiting_for_run() {
            let is_first = run.answered.read_untracked().is_empty();
            focus_question(is_first, last_choice.get_value());
        }
    });
    let viewpoint = Viewpoint {
        camera: editor.selection.camera,
        until: editor.test_run.until,
        selected: Signal::derive(move || editor.selected_in_run()),
        select: Callback::new(move |id: Option<String>| editor.select_from_run(id.as_deref())),
    };
    let (slider, inspector) = run_details(run, viewpoint);
    let is_over = move || run.stored(|view| view.ended_at.is_some());
    let close = move || {
        editor.test_run.close();
        editor.selection.focus_diagram();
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
            on:click=note_choice
            data-run-status=move || run.status.get().as_str()
            data-sleeping=move || run.waits_until.read().is_some()
        >
            <div class="pane-head">
                <h2>{title}</h2>
                {move || status_badge(run.status.get())}
                {run.info.read_value().offline.then(offline_badge)}
                {slider}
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
            {inspector}
        </section>
    }
    .into_any()
}

/// A run that is under way follows the breakpoints. One change is sent at a time, to keep their
/// order, and it is sent until the server has it.
fn pass_on_breakpoints(editor: Editor, run: Run) {
    let (is_sending, is_behind) = (RwSignal::new(false), editor.test_run.is_behind);
    Effect::new(move |sent: Option<Vec<String>>| {
        let wanted = editor.test_run.breakpoints_in_run();
        let is_live = run.info.read_value().test && !run.status.get().is_finished();
        let is_resend = is_behind.get_untracked();
        match sent {
            Some(sent) if is_sending.get() => return sent,
            _ if is_live && is_resend => {}
            Some(sent) if is_live && sent != wanted => {}
            _ => return wanted,
        }
        let request = client::runs::set_breakpoints(&run.id(), wanted.clone());
        is_behind.set(true);
        is_sending.set(true);
        is_sending.track();
        attempt(async move {
            let is_over = |failure: &Failure| failure.is_conflict() || failure.is_not_found();
            let Some(failure) = request.await.err().filter(|failure| !is_over(failure)) else {
                is_behind.set(false);
                is_sending.try_set(false);
                return Ok(());
            };
            set_timeout(move || _ = is_sending.try_set(false), RESEND_AFTER);
            is_resend.then_some(()).ok_or(failure)
        });
        wanted
    });
}

/// Somebody who steps through a run stays on the same button. No other choice takes the focus from
/// the answer before it, or a second Enter would pick it unread.
fn focus_question(is_first: bool, last_choice: Option<String>) {
    let control = match last_choice.as_deref() {
        Some(pace @ ("step" | "continue")) => format!("textarea, [value='{pace}']"),
        _ if is_first => "textarea, .choice".to_owned(),
        _ => "textarea".to_owned(),
    };
    focus_soon(format!(
        ".editor-run .question:not([hidden]) :is({control})"
    ));
}
