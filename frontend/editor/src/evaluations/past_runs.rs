//! Choosing completed runs to make cases of.

use std::collections::BTreeSet;

use baton_api::{CaseTable, RunPage, RunStatus, RunSummary};
use baton_frontend::browser::brief_time;
use baton_frontend::client;
use baton_frontend::model::format::plain;
use baton_frontend::model::route::RunFilter;
use baton_frontend::state::Remote;
use baton_frontend::ui::form::{FormDialog, check_box};
use baton_frontend::ui::{Button, Submission, placeholder};
use leptos::prelude::*;

const OFFERED: u32 = 100;

pub(super) fn dialog(
    workflow: String,
    on_added: Callback<CaseTable>,
    on_close: Callback<()>,
) -> AnyView {
    let filter = RunFilter {
        workflow: Some(workflow.clone()),
        status: Some(RunStatus::Completed),
        ..RunFilter::default()
    };
    let page = Remote::<RunPage>::new(move || Some(client::runs::list(&filter, None, OFFERED)));
    let runs = Memo::new(move |_| {
        let runs = page.value.get()?.runs.into_iter();
        Some(
            runs.filter(|run| run.info.files.is_empty())
                .collect::<Vec<_>>(),
        )
    });
    let (chosen, submission) = (
        RwSignal::new(BTreeSet::<String>::new()),
        Submission::default(),
    );
    let row = move |run: RunSummary| {
        let id = StoredValue::new(run.info.id);
        let toggle = move |is_chosen| {
            let mut chosen = chosen.write();
            let _ = if is_chosen {
                chosen.insert(id.get_value())
            } else {
                chosen.remove(&*id.read_value())
            };
        };
        let outputs = run
            .outputs
            .iter()
            .map(|(name, value)| format!(" · {name}: {:.60}", plain(value)));
        let message = Some(&*run.info.message)
            .filter(|text| !text.is_empty())
            .unwrap_or("No message");
        view! {
            <li>
                {check_box(message, Signal::derive(move || chosen.read().contains(&*id.read_value())), Callback::new(toggle))}
                <p class="muted">{brief_time(run.info.created_at)} {String::from_iter(outputs)}</p>
            </li>
        }
    };
    let choose_all = move || {
        chosen.set(
            runs.get_untracked()
                .into_iter()
                .flatten()
                .map(|run| run.info.id)
                .collect(),
        )
    };
    let submit = move || {
        let listed = runs
            .get_untracked()
            .into_iter()
            .flatten()
            .map(|run| run.info.id);
        let ids: Vec<_> = listed
            .filter(|id| chosen.read_untracked().contains(id))
            .collect();
        if ids.is_empty() {
            return submission
                .refusal
                .set(Some("Choose at least one run.".to_owned()));
        }
        let request = client::evaluations::add_runs(workflow.clone(), ids);
        submission.send(async move {
            on_added.try_run(request.await?);
            on_close.try_run(());
            Ok(())
        });
    };
    let tools =
        move || view! { <Button label="Choose all" look="quiet apart" on_press=choose_all /> };
    view! {
        <FormDialog title="Cases from past runs" action="Add" on_submit=submit on_close tools is_busy=submission.is_busy>
            <p class="muted">
                "Choose runs whose results were right: their outputs become what is expected. Every author can read the cases."
            </p>
            {placeholder(page)}
            {move || runs.read().as_ref().is_some_and(Vec::is_empty).then_some("This workflow has no completed run without files.")}
            <ul class="past-runs">{move || runs.get().map(|runs| runs.into_iter().map(row).collect_view())}</ul>
            {submission.notice()}
        </FormDialog>
    }
    .into_any()
}
