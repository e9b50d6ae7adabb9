//! Starts a test run of the unsaved text.

use baton_api::{Created, Diagnostic, InputField, InputType, RunPage, RunSummary, TestRun};
use baton_frontend::browser::now;
use baton_frontend::client;
use baton_frontend::model::format;
use baton_frontend::model::inputs::{self, InputError};
use baton_frontend::model::route::RunFilter;
use baton_frontend::state::Remote;
use baton_frontend::ui::files::file_picker;
use baton_frontend::ui::form::{FormDialog, check_box, choices, drop_down, form_row, watched};
use baton_frontend::ui::{Submission, list_grid, toast};
use leptos::prelude::*;

use super::problems::{in_words, step_title};
use super::state::{Editor, Overlay};

pub fn ask(editor: Editor) {
    let problems = editor.document.problems.get_untracked();
    match problems.into_iter().find(Diagnostic::is_blocking) {
        None => editor.open(Overlay::TestRun),
        Some(problem) => {
            let (place, what) = match editor.hides_yaml.get_untracked() {
                true => (step_title(editor, &problem), in_words(editor, &problem)),
                false => (format!("Line {}", problem.line), problem.message),
            };
            editor
                .selection
                .select(problem.action.and_then(|id| editor.document.step_of(&id)));
            toast(format!("It cannot run yet. {place}: {what}"));
        }
    }
}

/// For a list, or a file.
fn special_box(editor: Editor, input: &InputField) -> AnyView {
    let (typed, name) = (editor.test_run.inputs, input.name.clone());
    let text = typed.read_untracked().get(&name).cloned();
    let text = watched(
        text.unwrap_or_else(|| inputs::initial_text(input)),
        move |text| {
            typed.write().insert(name.clone(), text.clone());
        },
    );
    let control = match input.value_type {
        InputType::File => file_picker(&input.name, text),
        _ => list_grid(&input.name, text, input.default.is_some()),
    };
    form_row(&input.name, &input.description, control)
}

fn text_box(editor: Editor, name: String, label: String, initial: String, help: String) -> AnyView {
    let typed = editor.test_run.inputs;
    let value = typed
        .read_untracked()
        .get(&name)
        .cloned()
        .unwrap_or(initial);
    let on_input = move |event| {
        _ = typed
            .write()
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

/// An input whose box holds no value for it.
struct BadInput {
    name: String,
    error: InputError,
}

fn request(editor: Editor, options: TestRun) -> Result<TestRun, BadInput> {
    let (draft, typed) = (
        editor.document.current(),
        editor.test_run.inputs.get_untracked(),
    );
    let mut values = serde_json::Map::new();
    // As in a chat, a message alone fills the inputs.
    let is_typed = |name: &str| typed.get(name).is_some_and(|text| !text.is_empty());
    let needed =
        || (draft.program.inputs.iter()).filter(|input| input.required && input.default.is_none());
    let is_message_enough = is_typed("")
        && needed()
            .map(|input| input.value_type)
            .eq([InputType::String])
        && draft
            .program
            .inputs
            .iter()
            .all(|input| !is_typed(&input.name));
    for input in draft.program.inputs.iter().filter(|_| !is_message_enough) {
        let text = typed.get(&input.name).cloned();
        let text = text.unwrap_or_else(|| inputs::initial_text(input));
        let value = inputs::parse(input, &text).map_err(|error| BadInput {
            name: input.name.clone(),
            error,
        })?;
        values.extend(value.map(|value| (input.name.clone(), value)));
    }
    Ok(TestRun {
        workflow: draft.document.id.clone(),
        text: draft.text().to_owned(),
        message: typed.get("").cloned().unwrap_or_default(),
        inputs: values,
        breakpoints: draft
            .program
            .actions
            .iter()
            .map(|action| action.id.to_string())
            .filter(|id| editor.test_run.breakpoints.read_untracked().contains(id))
            .collect(),
        ..options
    })
}

/// Picks a run whose replies and answers are given again. Absent until there is one.
fn pin_picker(editor: Editor, pinned: RwSignal<String>) -> AnyView {
    let [past, tested] = [(false, 20), (true, 10)].map(|(tests, limit)| {
        Remote::<RunPage>::new(move || {
            let filter = RunFilter {
                workflow: Some(editor.document.file.read().as_ref()?.id.clone()),
                tests,
                ..RunFilter::default()
            };
            Some(client::runs::list(&filter, None, limit))
        })
    });
    let describe = |run: RunSummary| {
        let when = format::ago(run.info.created_at, now());
        let message: String = run.info.message.chars().take(40).collect();
        let kind = if run.info.test { "test run" } else { "" };
        let parts = [when.as_str(), kind, format::status(run.status), &message];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        (run.info.id.clone(), parts.join(" · "))
    };
    let picker = move || {
        let shown = editor.test_run.id.get_untracked();
        let mut runs = choices(&[("", "No run: ask anew")]);
        runs.extend(shown.clone().map(|id| (id, "The run shown below".into())));
        let pages = past.value.get().into_iter().chain(tested.value.get());
        let others = pages.flat_map(|page| page.runs);
        runs.extend(
            others
                .filter(|run| Some(&run.info.id) != shown.as_ref())
                .map(describe),
        );
        let earlier = pinned.get_untracked();
        if !runs.iter().any(|(id, _)| *id == earlier) {
            runs.push((earlier, "The same run as last time".into()));
        }
        let help = "A step that sends the same as it did then gets the same reply. Before any other call, you are asked.";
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
    let (state, submission) = (editor.test_run, Submission::default());
    let offline = state.offline.get_untracked().unwrap_or(!has_model);
    let offline = watched(offline, move |is_on| state.offline.set(Some(*is_on)));
    let (stepping, pinned) = (state.stepping, state.pinned);
    let check = |label, is_on: RwSignal<bool>| {
        check_box(label, is_on.into(), Callback::new(move |on| is_on.set(on)))
    };
    let input = |input: &InputField| {
        let options = inputs::options(input);
        if options.is_empty() && matches!(input.value_type, InputType::Array | InputType::File) {
            return special_box(editor, input);
        }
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
    let boxes: Vec<_> = editor
        .document
        .current()
        .program
        .inputs
        .iter()
        .map(input)
        .collect();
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
        let request = match request {
            Ok(request) => client::runs::start_test_run(&request),
            Err(BadInput { name, error }) => {
                return submission
                    .refusal
                    .set(Some(format!("`{name}`: {}", error.advice())));
            }
        };
        submission.send(async move {
            let Created { id } = request.await?;
            editor.test_run.show(id);
            editor.dismiss();
            Ok(())
        });
    };
    let close = move || editor.dismiss();
    view! {
        <FormDialog title="Test run" action="Run" on_submit=submit on_close=close is_busy=submission.is_busy>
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
            {submission.notice()}
        </FormDialog>
    }
    .into_any()
}
