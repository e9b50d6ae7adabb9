//! One run in the history, with its questions folded under it.

use baton_api::{RunPage, RunStatus, RunSummary};
use leptos::prelude::*;

use super::deleting::ask_to_delete;
use crate::browser::local_time;
use crate::model::format::{ago, count, duration, number, run_kind};
use crate::model::route::Route;
use crate::run::{QuestionForms, status_badge};
use crate::state::{AppState, Remote};
use crate::ui::{Button, IconButton, icons};

pub fn rows(app: AppState, page: Remote<RunPage>, first_seen: RunSummary) -> AnyView {
    let info = first_seen.info.clone();
    let run = Memo::new(move |_| {
        let page = page.value.read();
        let found = page
            .iter()
            .flat_map(|page| &page.runs)
            .find(|run| run.info.id == first_seen.info.id);
        found.unwrap_or(&first_seen).clone()
    });
    let status = Memo::new(move |_| run.read().status);
    let questions = Memo::new(move |_| run.read().questions.clone());
    let unlisted = move || {
        let run = run.read();
        let others = run
            .question_count
            .saturating_sub(run.questions.len() as u64);
        let address = Route::Run(run.info.id.clone()).address();
        (others > 0).then(|| {
            view! {
                <p class="more-questions">
                    <span class="muted">{count(others, "more question")}</span>
                    <a class="button small" href=address>
                        "Open the run"
                    </a>
                </p>
            }
        })
    };
    let has_questions = move || !questions.read().is_empty();
    let (is_answering, answered) = (RwSignal::new(false), RwSignal::default());
    let elapsed = move || {
        let end = run
            .read()
            .ended_at
            .or_else(|| (status.get() == RunStatus::Running).then(|| app.session.now.get()));
        end.map_or("–".to_owned(), |end| {
            duration(end.saturating_sub(info.created_at))
        })
    };
    let tokens = move || {
        Some(run.read().tokens)
            .filter(|&tokens| tokens > 0)
            .map_or("–".to_owned(), number)
    };
    let source = run_kind(&info);
    let subtitle = if info.message.is_empty() {
        source.to_owned()
    } else {
        format!("{source} · {}", info.message)
    };
    let id = StoredValue::new(info.id.clone());
    view! {
        <tbody>
            <tr class="run-row">
                <td>
                    <a href=Route::Run(info.id).address()>{info.name}</a>
                    <p class="muted">{subtitle}</p>
                </td>
                <td>{move || status_badge(status.get())}</td>
                <td class="runs-detail" title=local_time(info.created_at)>
                    {move || ago(info.created_at, app.session.now.get())}
                </td>
                <td class="runs-detail number">{elapsed}</td>
                <td class="runs-detail number">{tokens}</td>
                <td class="runs-actions">
                    <Show when=has_questions>
                        <Button
                            label="Answer"
                            look="small"
                            on_press=move || is_answering.update(|open| *open = !*open)
                            attr:aria-expanded=move || is_answering.get().to_string()
                        />
                    </Show>
                    <Show when=move || status.get().is_finished()>
                        <IconButton
                            label="Delete run"
                            icon=icons::LuTrash2
                            on_press=move || ask_to_delete(id.get_value(), move || page.reload())
                        />
                    </Show>
                </td>
            </tr>
            <Show when=move || is_answering.get() && has_questions()>
                <tr>
                    <td colspan="6" class="runs-question">
                        <QuestionForms run=id.get_value() questions answered />
                        {unlisted}
                    </td>
                </tr>
            </Show>
        </tbody>
    }
    .into_any()
}
