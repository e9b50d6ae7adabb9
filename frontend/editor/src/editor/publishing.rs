//! Publishing the saved draft, after a look at its changes, its check and its tests.

use baton_api::{
    EvaluationStatus, EvaluationSummary, NewRelease, ReleaseFiles, ReleaseList, RunTests,
    TestResults,
};
use baton_frontend::browser::brief_time;
use baton_frontend::client;
use baton_frontend::model::format::count;
use baton_frontend::model::route::{evaluations_address, query};
use baton_frontend::model::states::NodeState;
use baton_frontend::run::test_results;
use baton_frontend::state::Remote;
use baton_frontend::ui::form::text_of_this_tab;
use baton_frontend::ui::{
    Button, Dialog, Submission, Tone, icons, notice, placeholder, state_icon, toast,
};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::state::{Editor, Overlay};
use super::{releases, saving};

/// A release is made of saved files, so edits are saved first.
pub fn button(editor: Editor, disabled: Signal<bool>) -> AnyView {
    let is_wanted = RwSignal::new(false);
    Effect::new(move || {
        if is_wanted.get()
            && !editor.document.saving.is_busy.get()
            && editor.overlay.read().is_none()
        {
            is_wanted.set(false);
            if !untrack(|| editor.document.is_edited()) {
                editor.open(Overlay::Publish);
            }
        }
    });
    let press = move || {
        if untrack(|| editor.document.is_edited()) {
            saving::save(editor);
        }
        is_wanted.set(true);
    };
    view! { <Button label="Publish" icon=icons::LuRocket look="publish-button" disabled on_press=press /> }.into_any()
}

/// It stops nothing, as the draft may have changed since.
fn last_evaluation(workflow: String) -> AnyView {
    let address = evaluations_address(&workflow);
    let list =
        Remote::<Vec<EvaluationSummary>>::new(move || Some(client::evaluations::list(&workflow)));
    let line = move || {
        let is_of_draft = |own: &EvaluationSummary| {
            own.release.is_none() && own.status == EvaluationStatus::Finished
        };
        let last = list.value.get()?.into_iter().find(is_of_draft)?;
        let passed = format!(
            "{} of {} passed",
            last.score.passed,
            count(last.score.total.into(), "case")
        );
        Some(view! {
            <p class="muted">
                {format!("The draft was last evaluated on {}: ", brief_time(last.started_at))}
                <a href=address.clone() + &query(&[("show", Some(&last.id))]) target="_blank">{passed}</a>
            </p>
        })
    };
    line.into_any()
}

pub fn dialog(editor: Editor) -> AnyView {
    let id = StoredValue::new(untrack(|| editor.id()).unwrap_or_default());
    // An agent that is saved meanwhile changes what would be published.
    let workflow = move || {
        editor.stream.track_library();
        id.get_value()
    };
    let list = Remote::<ReleaseList>::new(move || Some(client::releases::list(&workflow())));
    let draft =
        Remote::<ReleaseFiles>::new(move || Some(client::releases::files(&workflow(), None)));
    let tests = Remote::<TestResults>::new(move || {
        Some(client::files::run_tests(&RunTests {
            workflow: workflow(),
            text: None,
        }))
    });
    let current = Memo::new(move |_| list.value.read().as_ref().map(|list| list.current));
    let live = Remote::<ReleaseFiles>::new(move || {
        Some(client::releases::files(
            &id.read_value(),
            Some(current.get()??),
        ))
    });
    let problem = Memo::new(move |_| {
        let draft = draft.value.read();
        let found = draft
            .as_ref()?
            .diagnostics
            .iter()
            .find(|found| found.is_blocking());
        Some(found.map(|found| format!("Line {}: {}", found.line, found.message)))
    });
    let failures = Memo::new(move |_| {
        let tests = tests.value.read();
        Some(
            tests
                .as_ref()?
                .tests
                .iter()
                .filter(|test| !test.differences.is_empty())
                .count(),
        )
    });
    let is_ready = move || problem.get() == Some(None) && failures.get() == Some(0);
    let (note, submission) = (
        text_of_this_tab(
            format!("baton.release_note.{}", id.read_value()),
            String::new(),
        ),
        Submission::default(),
    );
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let Some(seen) = draft.value.get_untracked().filter(|_| untrack(is_ready)) else {
            return;
        };
        let (workflow, revision) = (id.get_value(), Some(seen.revision));
        let key = format!("baton.release_note.{workflow}");
        let request = client::releases::publish(&NewRelease {
            workflow,
            note: Some(note.get_untracked()),
            revision,
        });
        submission.send(async move {
            let release = request.await.inspect_err(|_| {
                [draft.loader, tests.loader]
                    .into_iter()
                    .for_each(|own| own.reload())
            })?;
            baton_frontend::browser::remember_in_tab(&key, None);
            editor.library.reload();
            editor.dismiss();
            toast(format!("Release {} is live.", release.number));
            Ok(())
        });
    };
    let line = |is_good: Option<bool>, text: String| {
        let state = is_good.map_or(NodeState::Running, |is_good| {
            if is_good {
                NodeState::Done
            } else {
                NodeState::Failed
            }
        });
        view! { <li>{state_icon(state)} {text}</li> }
    };
    let of_check = move || match problem.get() {
        None => line(None, "Checking…".to_owned()),
        Some(None) => line(Some(true), "The check finds no error".to_owned()),
        Some(Some(_)) => line(Some(false), "The check finds an error".to_owned()),
    };
    let of_tests = move || match (
        tests.value.read().as_ref().map(|all| all.tests.len()),
        failures.get(),
    ) {
        (Some(0), _) => {
            view! { <li>{state_icon(NodeState::Skipped)} "It has no tests"</li> }.into_any()
        }
        (Some(total), Some(failed)) => line(
            Some(failed == 0),
            format!(
                "{} of {} passed",
                total - failed,
                count(total as u64, "test")
            ),
        )
        .into_any(),
        _ => line(
            tests.failure.read().as_ref().map(|_| false),
            "Running the tests…".to_owned(),
        )
        .into_any(),
    };
    let lead = move || {
        match current.get()? {
        Some(number) => Some(format!("It takes the place of release {number}. Runs that have begun finish as they began.")),
        None => Some("From now on, chats, jobs, triggers and programs run this release, with its agents as they are now. Your saves go to a draft.".to_owned()),
    }
    };
    let changes = move || {
        let old = match current.get()? {
            Some(_) => Some(live.current()?),
            None => None,
        };
        Some(releases::changes(old.as_ref(), &draft.value.get()?))
    };
    view! {
        <Dialog title="Publish" class="publish" on_close=move || editor.dismiss()>
            <form on:submit=submit>
                <div class="dialog-body">
                    <p class="muted">{lead}</p>
                    <ul class="publish-checks" aria-live="polite">{of_check} {of_tests}</ul>
                    {last_evaluation(id.get_value())}
                    {move || problem.get().flatten().map(|text| notice(Tone::Danger, text))}
                    {move || tests.failure.get().map(|failure| notice(Tone::Danger, failure.message))}
                    {move || tests.value.get().filter(|_| problem.get() == Some(None) && failures.get() > Some(0)).map(test_results)}
                    {placeholder(draft)}
                    {changes}
                    <label class="form-row">
                        <span class="form-label">"Note"</span>
                        <input class="field" placeholder="What has changed, and why" maxlength="2000" autofocus bind:value=note />
                    </label>
                    {submission.notice()}
                </div>
                <div class="dialog-foot">
                    <Button label="Cancel" on_press=move || editor.dismiss() />
                    <button type="submit" class="button primary" aria-disabled=move || (!is_ready() || submission.is_busy.get()).to_string()>
                        "Publish"
                    </button>
                </div>
            </form>
        </Dialog>
    }
    .into_any()
}
