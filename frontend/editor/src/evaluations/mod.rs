//! `/evaluations/{workflow id}`: running a workflow's cases, and comparing what came of them.

mod cases;
mod data;
mod past_runs;
mod results;
mod setup;
mod setup_state;

use std::time::Duration;

use baton_api::{EvaluationFile, EvaluationStatus, EvaluationSummary, ReleaseList};
use baton_frontend::browser::{brief_time, local_time};
use baton_frontend::client;
use baton_frontend::model::format::count;
use baton_frontend::model::route::{editor_address, evaluations_address, query};
use baton_frontend::state::{LibraryState, Remote};
use baton_frontend::ui::form::drop_down;
use baton_frontend::ui::{Button, EmptyState, Submission, Tone, icons, notice, placeholder};
use leptos::prelude::*;

use crate::address::{self, parameter};
use crate::frame::{for_authors, frame};

/// No stream tells of evaluations. While none runs, only every fifth tick looks.
const TICK: Duration = Duration::from_millis(800);

#[derive(Clone, Copy)]
struct Page {
    workflow: StoredValue<String>,
    library: LibraryState,
    file: Remote<EvaluationFile>,
    list: Remote<Vec<EvaluationSummary>>,
    /// The id of the one to show, and of the one to compare it with; empty for none.
    picked: RwSignal<Option<String>>,
    against: RwSignal<Option<String>>,
    submission: Submission,
}

impl Page {
    fn all(self) -> Vec<EvaluationSummary> {
        self.list.value.get().unwrap_or_default()
    }

    /// The one that was picked, or else the latest.
    fn shown(self) -> Option<EvaluationSummary> {
        let (all, picked) = (self.all(), self.picked.get());
        all.iter()
            .find(|own| Some(&own.id) == picked.as_ref())
            .or(all.first())
            .cloned()
    }

    /// The one that was picked, or else the last that finished before the shown one.
    fn baseline(self) -> Option<EvaluationSummary> {
        let (shown, mut all) = (self.shown()?, self.all().into_iter());
        match self.against.get() {
            Some(id) => all.find(|own| own.id == id && id != shown.id),
            None => all.find(|own| {
                own.started_at < shown.started_at && own.status == EvaluationStatus::Finished
            }),
        }
    }

    fn is_running(self) -> bool {
        self.all()
            .iter()
            .any(|own| own.status == EvaluationStatus::Running)
    }

    fn show(self, id: Option<String>) {
        self.picked.set(id);
        self.against.set(None);
    }
}

fn subject(summary: &EvaluationSummary) -> String {
    summary
        .release
        .map_or("Draft".to_owned(), |number| format!("Release {number}"))
}

/// To the second, as two may well start in one minute.
fn label(summary: &EvaluationSummary) -> String {
    format!("{}, {}", subject(summary), local_time(summary.started_at))
}

pub fn page(workflow: String) -> AnyView {
    let ((stream, _), id) = (for_authors(), StoredValue::new(workflow.clone()));
    let watched = move || {
        stream.track_library();
        id.get_value()
    };
    let page = Page {
        workflow: id,
        library: LibraryState::new(stream),
        file: Remote::new(move || Some(client::evaluations::file(&watched()))),
        list: Remote::new(move || Some(client::evaluations::list(&id.read_value()))),
        picked: RwSignal::new(parameter("show")),
        against: RwSignal::new(parameter("against")),
        submission: Submission::default(),
    };
    Effect::new(move || {
        let choice = query(&[
            ("show", page.picked.read().as_deref()),
            ("against", page.against.read().as_deref()),
        ]);
        address::replace(&(evaluations_address(&id.read_value()) + &choice));
    });
    let ticks = StoredValue::new(0u32);
    let tick = move || {
        *ticks.write_value() += 1;
        if !document().hidden()
            && (untrack(|| page.is_running()) || ticks.get_value().is_multiple_of(5))
        {
            page.list.reload();
        }
    };
    set_interval(tick, TICK);
    let releases = Remote::<ReleaseList>::new(move || Some(client::releases::list(&watched())));
    let (target, is_setting_up) = (RwSignal::new(String::new()), RwSignal::new(false));
    let targets = move || {
        let ReleaseList { releases, current } = releases
            .value
            .get()
            .filter(|list| !list.releases.is_empty())?;
        let choice = |number: u32| {
            (
                number.to_string(),
                format!(
                    "Release {number}{}",
                    if current == Some(number) {
                        " (live)"
                    } else {
                        ""
                    }
                ),
            )
        };
        let choices = [(String::new(), "The saved draft".to_owned())]
            .into_iter()
            .chain(releases.iter().map(|own| choice(own.number)));
        Some(
            drop_down(choices.collect(), target)
                .add_any_attr(view! { <{..} aria-label="What to evaluate" /> }),
        )
    };
    let start = move || {
        let request =
            client::evaluations::start(id.get_value(), target.read_untracked().parse().ok());
        page.submission.send(async move {
            let started = request.await;
            page.list.reload();
            page.show(Some(started?.id));
            Ok(())
        });
    };
    // What is on disk may have been edited since the page was loaded.
    let set_up = move || {
        page.submission.send(async move {
            page.file
                .value
                .set(Some(client::evaluations::file(&id.get_value()).await?));
            is_setting_up.set(true);
            Ok(())
        })
    };
    let has_file = Memo::new(move |_| Some(page.file.value.read().as_ref()?.revision.is_some()));
    let tools = view! {
        <Button label="Cases and checks" icon=icons::LuListChecks on_press=set_up />
        {targets}
        <button
            type="button"
            class="button primary"
            aria-disabled=move || (page.is_running() || has_file.get() != Some(true)).to_string()
            on:click=move |_| _ = untrack(|| !page.is_running() && has_file.get() == Some(true)).then(start)
        >
            "Run the cases"
        </button>
    };
    let problem = move || {
        page.file
            .value
            .get()
            .filter(|file| file.revision.is_some())?
            .problem
    };
    let is_empty = Memo::new(move |_| page.list.value.read().as_ref().map(Vec::is_empty));
    let nothing = move || {
        match page.file.value.get().map(|file| file.cases) {
        None => ().into_any(),
        Some(0) => view! {
            <EmptyState
                icon=icons::LuGauge
                title="Is a change better?"
                text="Give the workflow some cases, and say what a good result is. Then run them before and after a change, and compare."
            >
                <Button label="Add cases" look="primary" on_press=set_up />
            </EmptyState>
        }
        .into_any(),
        Some(cases) => view! {
            <EmptyState icon=icons::LuGauge title="Ready to run" text=format!("It has {}. Running them calls real models, and no tool or service.", count(cases.into(), "case")) />
        }
        .into_any(),
    }
    };
    let content = view! {
        <div class="evaluation-notices">
            {page.submission.notice()}
            {move || problem().map(|text| notice(Tone::Warning, format!("The draft cannot be evaluated: {text}.")))}
            {move || page.file.value.get().map(|file| file.notes.into_iter().map(|note| notice(Tone::Neutral, note)).collect_view())}
        </div>
        {placeholder(page.file)}
        <Show when=move || is_empty.get() == Some(true)>{nothing}</Show>
        <Show when=move || is_empty.get() == Some(false)>
            <div class="evaluations">{history(page)} {results::pane(page)}</div>
        </Show>
        <Show when=move || is_setting_up.get()>{setup::dialog(page, Callback::new(move |()| is_setting_up.set(false)))}</Show>
    };
    let title = Signal::derive(move || {
        let name = page
            .library
            .entry(&id.read_value())
            .map_or_else(|| id.get_value(), |entry| entry.name);
        format!("Evaluate {name}")
    });
    frame(
        title,
        (editor_address(&workflow), "Editor"),
        tools.into_any(),
        content.into_any(),
    )
}

fn history(page: Page) -> AnyView {
    let shown = Memo::new(move |_| page.shown().map(|own| own.id));
    let row = move |first: EvaluationSummary| {
        let id = StoredValue::new(first.id.clone());
        let summary = move || {
            page.all()
                .into_iter()
                .find(|own| own.id == *id.read_value())
        };
        view! {
            <li>
                <button
                    type="button"
                    aria-pressed=move || (*shown.read() == Some(id.get_value())).to_string()
                    on:click=move |_| page.show(Some(id.get_value()))
                >
                    <strong>{subject(&first)}</strong>
                    {move || summary().map(|own| results::standing(&own))}
                    <span class="muted">{brief_time(first.started_at)} {first.started_by.clone().map(|name| format!(" · {name}"))}</span>
                </button>
            </li>
        }
    };
    view! {
        <nav class="evaluation-list" aria-label="Evaluations">
            <ol><For each=move || page.all() key=|own| own.id.clone() children=row /></ol>
        </nav>
    }
    .into_any()
}
