//! Starts a test run of the unsaved text.

use baton_api::{Created, Diagnostic, InputField, RunPage, RunSummary, TestRun};
use baton_frontend::client::Remote;
use baton_frontend::client::http;
use baton_frontend::model::route::query;
use baton_frontend::model::{format, inputs};
use baton_frontend::ui::browser::now;
use baton_frontend::ui::form::{FormDialog, check_box, choices, drop_down, form_row};
use baton_frontend::ui::{Tone, notice, toast};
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
    let on_input = move |event| {
        _ = editor
            .trial_inputs
            .write_value()
            .insert(name.clone(), event_target_value(&event))
    };
    view! {
        <label class="form-row">
            <span class="form-label">{label}</span>
            <input class="field" value=value placeholder=help on:input=on_input />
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

/// Picks a run whose replies and answers are given again. Absent until there is one.
fn pin_picker(editor: Editor, pinned: RwSignal<String>) -> AnyView {
    let past = Remote::<RunPage>::new(move || {
        let id = editor.file.read().as_ref()?.id.clone();
        let filter = query(&[("workflow", Some(&id)), ("limit", Some("20"))]);
        Some(format!("/api/runs{filter}"))
    });
    let describe = |run: RunSummary| {
        let when = format::ago(run.info.created_at, now());
        let message: String = run.info.message.chars().take(40).collect();
        let parts = [when.as_str(), format::status(run.status), &message];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        (run.info.id.clone(), parts.join(" · "))
    };
    let picker = move || {
        let shown = editor.run_id.get_untracked();
        let mut runs = choices(&[("", "No run: ask anew")]);
        runs.extend(shown.clone().map(|id| (id, "The run shown below".into())));
        let others = past.value.get().into_iter().flat_map(|page| page.runs);
        runs.extend(
            others
                .filter(|run| Some(&run.info.id) != shown.as_ref())
                .map(describe),
        );
        let help =
            "Its steps' replies and answers are given again, so no model is called for them.";
        (runs.len() > 1).then(|| form_row("Reuse replies from", help, drop_down(runs, pinned)))
    };
    picker.into_any()
}

pub fn dialog(editor: Editor) -> AnyView {
    let has_model = editor
        .library
        .value
        .read()
        .as_ref()
        .is_some_and(|library| library.model.is_some());
    let (offline, refusal) = (RwSignal::new(!has_model), RwSignal::new(None));
    let (stepping, pinned) = (RwSignal::new(false), RwSignal::new(String::new()));
    let check = |label, is_on: RwSignal<bool>| {
        check_box(label, is_on.into(), Callback::new(move |on| is_on.set(on)))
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
    let submit = move || {
        let request = request(
            editor,
            TestRun {
                offline: offline.get_untracked(),
                stepping: stepping.get_untracked(),
                pinned: Some(pinned.get_untracked()).filter(|id| !id.is_empty()),
                ..TestRun::default()
            },
        );
        leptos::task::spawn_local(async move {
            let start = async {
                let answer = http::post("/api/test-runs", &request?).await;
                answer.map_err(|failure| failure.message)
            };
            match start.await {
                Ok(Created { id }) => {
                    editor.show_run(id);
                    editor.dismiss();
                }
                Err(reason) => refusal.set(Some(reason)),
            }
        });
    };
    let close = move || editor.dismiss();
    view! {
        <FormDialog title="Test run" action="Run" on_submit=submit on_close=close>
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
            {pin_picker(editor, pinned)}
            {check("Let the offline stand-in answer in place of a model", offline)}
            {check("Go one step at a time", stepping)}
            {move || refusal.get().map(|reason| notice(Tone::Danger, reason))}
        </FormDialog>
    }
    .into_any()
}
