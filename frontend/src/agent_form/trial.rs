//! Sending the agent a message, as the form has it now.

use baton_api::{Created, RunView, TestRun, UNSAVED_WORKFLOW};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::editing::{Editing, Task};
use crate::browser::is_submit_key;
use crate::client;
use crate::run::{QuestionForms, Reply, offline_badge, status_badge};
use crate::state::{Remote, Run};
use crate::ui::form::{form_row, text_of_this_tab};
use crate::ui::{Button, Submission, Tone, attempt, icons, notice, placeholder};

pub(super) fn pane(editing: Editing) -> AnyView {
    let id = editing.id.get_value();
    let id = StoredValue::new(id.unwrap_or_else(|| UNSAVED_WORKFLOW.to_owned()));
    let message = text_of_this_tab(format!("baton.agent.try:{}", id.get_value()), String::new());
    let (shown, submission) = (RwSignal::new(None::<String>), Submission::default());
    let start = Callback::new(move |text| {
        let files = editing.host.library.files.value.read_untracked();
        let request = client::runs::start_test_run(&TestRun {
            workflow: id.get_value(),
            text,
            message: message.get_untracked(),
            offline: files.as_ref().is_some_and(|files| files.model.is_none()),
            ..TestRun::default()
        });
        submission.send(async move {
            let Created { id } = request.await?;
            shown.try_set(Some(id));
            Ok(())
        });
    });
    let is_empty = Signal::derive(move || message.read().trim().is_empty());
    let send = move || {
        if !is_empty.get_untracked() {
            editing.push(Task::Use(start));
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if is_submit_key(&event) {
            event.prevent_default();
            send();
        }
    };
    let result = move || {
        let id = shown.get()?;
        let loaded = Remote::<RunView>::new(move || Some(client::runs::view(&id)));
        Some(move || match loaded.value.get() {
            Some(view) => untrack(|| outcome(Run::follow(view, editing.host.stream))),
            None => placeholder(loaded),
        })
    };
    let field = view! { <textarea class="field" bind:value=message on:keydown=on_key></textarea> };
    let help = "It answers as the form has it now, saved or not. Its tools are really called.";
    view! {
        <div class="agent-trial">
            {form_row("Message", help, field.into_any())}
            <Button label="Send" icon=icons::LuPlay disabled=is_empty on_press=send />
            {submission.notice()}
            {result}
        </div>
    }
    .into_any()
}

fn outcome(run: Run) -> AnyView {
    let error = Memo::new(move |_| run.stored(|view| view.error.clone()));
    view! {
        <section class="agent-outcome" aria-label="Its reply">
            <div>
                {move || status_badge(run.status.get())}
                {run.info.read_value().offline.then(offline_badge)}
                <Button
                    label="Stop"
                    look="small"
                    on_press=move || attempt(run.cancel())
                    attr:hidden=move || run.status.get().is_finished()
                />
            </div>
            <Reply run />
            <QuestionForms run=run.id() questions=run.questions answered=run.answered answering=run.answering />
            {move || error.get().map(|error| notice(Tone::Danger, error.message))}
        </section>
    }
    .into_any()
}
