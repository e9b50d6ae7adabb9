//! One run in the history, with its questions folded under it.

use baton_api::{RunPage, RunStatus, RunSummary};
use leptos::prelude::*;

use super::deleting::ask_to_delete;
use crate::browser::local_time;
use crate::model::assignees;
use crate::model::format::{ago, cost, count, duration, number, run_kind};
use crate::model::results::{self, Column};
use crate::model::route::{Route, RunFilter};
use crate::run::{QuestionForms, status_badge};
use crate::state::{Answering, AppState, Remote};
use crate::ui::{Button, IconButton, icons, with_code};

#[derive(Clone, Copy)]
pub struct Table {
    pub page: Remote<RunPage>,
    pub filter: Memo<RunFilter>,
    /// Without them, one column has all of a run's results.
    pub columns: Memo<Option<Vec<Column>>>,
}

pub fn rows(app: AppState, table: Table, first_seen: RunSummary) -> AnyView {
    let (page, info) = (table.page, first_seen.info.clone());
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
    let answering = Answering::of(&info);
    let has_questions =
        move || (questions.read().iter()).any(|question| answering.allows(question));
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
    let spent = move || {
        let spent = run.read().cost.filter(|spent| spent.0 > 0);
        spent.map(|spent| format!("cost {}", cost(spent)))
    };
    let starter = info
        .started_by
        .as_ref()
        .filter(|_| !untrack(|| app.viewer.is_member()));
    let source = run_kind(&info).to_owned()
        + &starter
            .map(|name| format!(" by {name}"))
            .unwrap_or_default()
        + &(info.release.map(|number| format!(" · release {number}"))).unwrap_or_default();
    let subtitle = match info.message.is_empty() {
        true => source,
        false => format!("{source} · {}", info.message),
    };
    let id = StoredValue::new(info.id.clone());
    view! {
        <tbody>
            <tr class="run-row">
                <td>
                    <a href=move || Route::run_among(id.get_value(), table.filter.get()).address()>{info.name}</a>
                    <p class="muted">{subtitle}</p>
                    {move || note(&run.read())}
                </td>
                <td>{move || status_badge(status.get())}</td>
                {move || cells(&run.read(), table.columns.read().as_deref())}
                <td class="runs-detail" title=local_time(info.created_at)>
                    {move || ago(info.created_at, app.session.now.get())}
                </td>
                <td class="runs-detail number">{elapsed}</td>
                <td class="runs-detail number runs-usage">{tokens} <p class="muted">{spent}</p></td>
                <td class="runs-actions">
                    <Show when=has_questions>
                        <Button
                            label="Answer"
                            look="small"
                            on_press=move || is_answering.update(|open| *open = !*open)
                            attr:aria-expanded=move || is_answering.get().to_string()
                        />
                    </Show>
                    <Show when=move || info.rights.steer && status.get().is_finished()>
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
                    <td colspan=move || 6 + table.columns.read().as_ref().map_or(1, Vec::len) class="runs-question">
                        <QuestionForms run=id.get_value() questions answered answering />
                        {unlisted}
                    </td>
                </tr>
            </Show>
        </tbody>
    }
    .into_any()
}

/// Why it failed, or what it waits for.
fn note(run: &RunSummary) -> Option<AnyView> {
    let (class, text) = match (&run.error, run.questions.first()) {
        (Some(error), _) => ("run-note failed", error.clone()),
        (None, Some(asked)) if !asked.assignees.is_empty() => {
            let who = assignees::in_words(&asked.assignees);
            ("run-note waiting", format!("For {who}: {}", asked.text))
        }
        (None, asked) => ("run-note waiting", asked?.text.clone()),
    };
    Some(view! { <p class=class title=text.clone()>{with_code(&text)}</p> }.into_any())
}

fn cells(run: &RunSummary, columns: Option<&[Column]>) -> AnyView {
    let Some(columns) = columns else {
        let result = |column: Column| {
            let (text, whole) = column.cell(run);
            view! { <span title=whole><span class="muted">{column.name().to_owned()}</span> "\u{a0}" {text}</span> " " }
        };
        let results = results::columns([run]).into_iter().map(result);
        return view! { <td class="runs-detail runs-results"><div>{results.collect_view()}</div></td> }.into_any();
    };
    let cell = |column: &Column| {
        let (text, whole) = column.cell(run);
        view! { <td class="runs-result"><div><span title=whole>{text}</span></div></td> }
    };
    columns.iter().map(cell).collect_view().into_any()
}
