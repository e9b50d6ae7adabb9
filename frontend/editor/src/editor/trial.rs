//! Test runs of the unsaved text.

use baton_api::{Created, Diagnostic, InputField, RunView, TestRun};
use baton_frontend::canvas::run_details;
use baton_frontend::client::http::{self, Method, run_address};
use baton_frontend::client::{Remote, Run};
use baton_frontend::model::inputs;
use baton_frontend::run::status_badge;
use baton_frontend::ui::browser::focus_soon;
use baton_frontend::ui::{Button, Dialog, IconButton, Tone, icons, notice, toast};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::{Editor, Overlay};

pub fn ask(editor: Editor) {
    let problems = editor.problems.get_untracked();
    match problems.into_iter().find(Diagnostic::is_blocking) {
        None => editor.open(Overlay::Trial),
        Some(problem) => {
            editor.select(problem.action.and_then(|id| editor.step_of(&id)));
            toast(format!(
                "It cannot run yet. Line {}: {}",
                problem.line, problem.message
            ));
        }
    }
}

fn text_box(editor: Editor, name: String, label: String, initial: String, help: String) -> AnyView {
    let value = editor
        .trial_inputs
        .write_value()
        .entry(name.clone())
        .or_insert(initial)
        .clone();
    let is_message = name.is_empty();
    let on_input = move |event| {
        _ = editor
            .trial_inputs
            .write_value()
            .insert(name.clone(), event_target_value(&event))
    };
    view! {
        <label class="form-row">
            <span class="form-label">{label}</span>
            <input
                class="field"
                value=value
                placeholder=help
                autofocus=is_message
                on:input=on_input
            />
        </label>
    }
    .into_any()
}

fn request(editor: Editor, manner: TestRun) -> Result<TestRun, String> {
    let (draft, typed) = (editor.current(), editor.trial_inputs.get_value());
    let text = |name: &str| typed.get(name).cloned().unwrap_or_default();
    let mut values = serde_json::Map::new();
    for input in &draft.program.inputs {
        let value = inputs::parse(input, &text(&input.name))
            .map_err(|why| format!("`{}`: {why}", input.name))?;
        values.extend(value.map(|value| (input.name.clone(), value)));
    }
    Ok(TestRun {
        workflow: draft.document.id.clone(),
        text: draft.text().to_owned(),
        message: text(""),
        inputs: values,
        breakpoints: draft
            .program
            .actions
            .iter()
            .map(|action| action.id.to_string())
            .filter(|id| editor.breakpoints.read_untracked().contains(id))
            .collect(),
        ..manner
    })
}

pub fn dialog(editor: Editor) -> AnyView {
    let has_model = editor
        .library
        .value
        .read()
        .as_ref()
        .is_some_and(|library| library.model.is_some());
    let (offline, refusal) = (RwSignal::new(!has_model), RwSignal::new(None));
    let (stepping, reuses) = (RwSignal::new(false), RwSignal::new(false));
    let check = |label: &'static str, is_on: RwSignal<bool>| {
        view! {
            <label class="check">
                <input type="checkbox" bind:checked=is_on />
                {label}
            </label>
        }
    };
    let input = |input: &InputField| {
        let options = inputs::options(input);
        let help = if options.is_empty() {
            input.description.clone()
        } else {
            options.join(", ")
        };
        text_box(
            editor,
            input.name.clone(),
            input.name.clone(),
            inputs::initial_text(input),
            help,
        )
    };
    let boxes: Vec<_> = editor.current().program.inputs.iter().map(input).collect();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let request = request(
            editor,
            TestRun {
                offline: offline.get_untracked(),
                stepping: stepping.get_untracked(),
                pinned: editor
                    .run_id
                    .get_untracked()
                    .filter(|_| reuses.get_untracked()),
                ..TestRun::default()
            },
        );
        leptos::task::spawn_local(async move {
            let start = async {
                let answer = http::send(Method::POST, "/api/test-runs", &request?).await;
                answer
                    .and_then(|body| http::parse::<Created>(&body))
                    .map_err(|failure| failure.message)
            };
            match start.await {
                Ok(Created { id }) => {
                    editor.failure.set(None);
                    editor.run_id.set(Some(id));
                    editor.dismiss();
                }
                Err(reason) => refusal.set(Some(reason)),
            }
        });
    };
    view! {
        <Dialog title="Test run" on_close=move || editor.dismiss()>
            <form class="job-form" on:submit=submit>
                <div class="dialog-body">
                    <p class="muted">
                        "Runs the text as it is now, without saving it. Tools and web services are really called."
                    </p>
                    {text_box(
                        editor,
                        String::new(),
                        "Message".into(),
                        String::new(),
                        "What you would send it in a chat".into(),
                    )}
                    {boxes}
                    {check("Let the offline stand-in answer in place of a model", offline)}
                    {check("Go one step at a time", stepping)}
                    {editor
                        .run_id
                        .get_untracked()
                        .map(|_| check("Reuse the last test run's replies and answers", reuses))}
                    {move || refusal.get().map(|reason| notice(Tone::Danger, reason))}
                </div>
                <div class="dialog-foot">
                    <Button label="Cancel" on_press=move || editor.dismiss() />
                    <button type="submit" class="button primary">
                        "Run"
                    </button>
                </div>
            </form>
        </Dialog>
    }
    .into_any()
}

pub fn drawer(editor: Editor) -> AnyView {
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
    let (height, edge) = super::boundary("Resize the test run", "baton.editor.run", 300.0, true);
    view! {
        {edge}
        <section
            class="editor-run"
            aria-label="Test run"
            style:flex-basis=height
            data-run-status=move || run.status.get().as_str()
        >
            <div class="pane-head">
                <h2>"Test run"</h2>
                {move || status_badge(run.status.get())}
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
