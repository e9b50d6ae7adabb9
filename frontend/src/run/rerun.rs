//! Rerunning from a step: which source to go on with, and which variables to change.

use baton_api::{Created, Rerun, RerunSource, RunStatus};
use leptos::prelude::*;

use super::repeats::Repeats;
use super::variable_edits::VariableEdits;
use crate::browser::focus_soon;
use crate::client;
use crate::model::route::Route;
use crate::state::Run;
use crate::ui::form::{FormDialog, choices, drop_down, form_row};
use crate::ui::{Button, attempt, icons};

/// A page that has a draft of the workflow provides this, and shows the new run itself.
#[derive(Clone, Copy)]
pub struct EditorContext {
    pub draft: Signal<String>,
    pub breakpoints: Signal<Vec<String>>,
    pub on_started: Callback<String>,
}

/// Offered while the run has failed. It starts from the step where the failure began.
pub fn retry_button(run: Run) -> AnyView {
    let failed = Memo::new(move |_| {
        let failed =
            run.stored(|view| (view.status == RunStatus::Failed).then_some(view.failed_step));
        failed.filter(|_| run.rights().inspect)
    });
    (move || failed.get().map(|step| button(run, step, "Retry"))).into_any()
}

pub fn rerun_button(run: Run, step: u32) -> AnyView {
    button(run, Some(step), "Rerun from here")
}

/// Without a step, the server finds where the run failed.
fn button(run: Run, step: Option<u32>, label: &'static str) -> AnyView {
    let is_open = RwSignal::new(false);
    view! {
        <Button label icon=icons::LuRotateCw look="small" on_press=move || is_open.set(true) />
        <Show when=move || is_open.get()>{dialog(run, step, is_open)}</Show>
    }
    .into_any()
}

fn dialog(run: Run, step: Option<u32>, is_open: RwSignal<bool>) -> AnyView {
    let editor = use_context::<EditorContext>();
    let mut sources = choices(&[
        (
            "current",
            match run.info.read_value().release {
                Some(_) => "The release that is live now",
                None => "The file as it is now",
            },
        ),
        ("original", "The file as this run had it"),
    ]);
    if editor.is_some() {
        sources.insert(0, ("draft".into(), "The draft in the editor".into()));
    }
    let source = RwSignal::new(sources[0].0.clone());
    let (repeats, is_sending) = (Repeats::default(), RwSignal::new(false));
    let edits = VariableEdits::new(run, step);
    let submit = move || {
        let source = match (source.get_untracked().as_str(), editor) {
            ("draft", Some(editor)) => RerunSource::Draft {
                text: editor.draft.get_untracked(),
            },
            ("current", _) => RerunSource::Current,
            _ => RerunSource::Original,
        };
        let request = client::runs::rerun(
            &run.id(),
            &Rerun {
                step,
                breakpoints: editor.map_or(Vec::new(), |editor| editor.breakpoints.get_untracked()),
                source,
                variables: edits.values(),
                confirmed: repeats.is_confirmed.get_untracked(),
            },
        );
        is_sending.set(true);
        leptos::task::spawn_local(async move {
            let answer = request.await;
            is_sending.set(false);
            match answer {
                Ok(Created { id }) => {
                    is_open.set(false);
                    show(id, editor).await;
                }
                Err(failure) => repeats.refused(failure),
            }
        });
    };
    let close = move || is_open.set(false);
    let is_busy = Signal::derive(move || is_sending.get() || repeats.lacks_consent());
    // Plain chat has no steps, file or variables to speak of.
    if run.info.read_value().plain_chat && editor.is_none() {
        focus_soon("dialog[open] [type=submit]");
        return view! {
            <FormDialog title="Send this message again" action="Send again" on_submit=submit on_close=close is_busy>
                {consequence(run, "current").map(|text| view! { <p class="muted">{text}</p> })}
                {repeats.view()}
            </FormDialog>
        }
        .into_any();
    }
    view! {
        <FormDialog title="Rerun from here" action="Rerun" on_submit=submit on_close=close is_busy>
            <p class="muted">
                "A new run starts at this step, with the variables that it had. Nothing before it runs again, and this run stays as it is."
            </p>
            {form_row("Go on with", "", drop_down(sources, source))}
            {move || consequence(run, source.read().as_str()).map(|text| view! { <p class="muted">{text}</p> })}
            {edits.view()}
            {repeats.view()}
        </FormDialog>
    }
    .into_any()
}

/// What becomes of the new run, where that is not plain.
fn consequence(run: Run, source: &str) -> Option<&'static str> {
    let info = run.info.read_value();
    if source == "draft" || info.test {
        return Some("It is a test run, so no chat sees it and it is not listed as a job.");
    }
    info.chat.as_ref().map(|_| {
        "For the chat's last message, it takes the old reply's place. For an earlier one, it runs as a job and the chat stays as it is."
    })
}

/// A chat shows its own next turn by itself.
async fn show(id: String, editor: Option<EditorContext>) {
    if let Some(editor) = editor {
        editor.on_started.try_run(id);
        return;
    }
    let location = window().location();
    if let Route::Chat(_) = Route::parse(&location.pathname().unwrap_or_default())
        && (client::runs::view(&id).await).is_ok_and(|view| view.info.chat.is_some())
    {
        return;
    }
    _ = location.assign(&Route::Run(id).address());
}

/// Starts the current file as a job. It asks first only if the run made calls with side effects.
pub fn again_button(run: Run, on_started: Callback<String>) -> AnyView {
    let (asking, is_sending) = (RwSignal::new(false), RwSignal::new(false));
    let repeats = Repeats::default();
    let start = move || {
        if is_sending.get_untracked() {
            return;
        }
        let is_confirmed = repeats.is_confirmed.get_untracked();
        let request = client::runs::again(&run.id(), is_confirmed);
        is_sending.set(true);
        attempt(async move {
            let answer = request.await;
            is_sending.set(false);
            match answer {
                Ok(Created { id }) => _ = on_started.try_run(id),
                Err(failure) if failure.repeats.is_empty() && !is_confirmed => return Err(failure),
                Err(failure) => {
                    asking.set(true);
                    repeats.refused(failure);
                }
            }
            Ok(())
        });
    };
    let close = move || {
        asking.set(false);
        repeats.is_confirmed.set(false);
    };
    let is_busy = Signal::derive(move || is_sending.get() || repeats.lacks_consent());
    view! {
        <Button label="Run again" icon=icons::LuRotateCw on_press=start />
        <Show when=move || asking.get()>
            <FormDialog title="Run again" action="Run again" on_submit=start on_close=close is_busy>
                {repeats.view()}
            </FormDialog>
        </Show>
    }
    .into_any()
}
