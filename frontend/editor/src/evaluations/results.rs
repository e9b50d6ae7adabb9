//! One evaluation, or two side by side.

use std::sync::Arc;

use baton_api::{Cost, Evaluation, EvaluationStatus, EvaluationSummary};
use baton_frontend::client::{self, Failure};
use baton_frontend::model::comparison::{self, Finding};
use baton_frontend::model::format::{cost, count, duration, number};
use baton_frontend::state::Remote;
use baton_frontend::ui::{
    Button, Confirmation, IconButton, Tone, badge, confirm, icons, notice,
    placeholder_while_outdated,
};
use leptos::prelude::*;

use super::{Page, cases, label};

pub(super) fn standing(EvaluationSummary { status, score, .. }: &EvaluationSummary) -> AnyView {
    let passed = format!("{} of {}", score.passed, score.total);
    match status {
        EvaluationStatus::Running => badge(Tone::Accent, "Running"),
        EvaluationStatus::Stopped => badge(Tone::Neutral, "Stopped"),
        EvaluationStatus::Finished if score.meets_threshold() => badge(Tone::Success, &passed),
        EvaluationStatus::Finished => badge(Tone::Danger, &passed),
    }
}

pub(super) fn pane(page: Page) -> AnyView {
    let (shown, baseline) = (
        Memo::new(move |_| page.shown()),
        Memo::new(move |_| page.baseline()),
    );
    let load = |summary: Memo<Option<EvaluationSummary>>| {
        Remote::<Evaluation>::new(move || {
            Some(client::evaluations::get(&summary.read().as_ref()?.id))
        })
    };
    let (after, before) = (load(shown), load(baseline));
    let compared = Memo::new(move |_| {
        let after = after.current()?;
        let before = match baseline.read().is_some() {
            true => Some(before.current()?),
            false => None,
        };
        let rows = comparison::rows(before.as_ref(), &after);
        let finding = before.map(|before| comparison::finding(&before, &after, &rows));
        Some((rows, finding))
    });
    let finding = move || {
        let (finding, words) = compared.read().as_ref()?.1.clone()?;
        let tone = match finding {
            Finding::Better => Tone::Success,
            Finding::Worse => Tone::Warning,
            Finding::Unclear => Tone::Neutral,
        };
        Some(notice(tone, words))
    };
    let rows = Signal::derive(move || {
        compared
            .read()
            .as_ref()
            .map(|(rows, _)| rows.clone())
            .unwrap_or_default()
    });
    view! {
        <section class="evaluation" aria-label="Results">
            {head(page, shown, baseline)}
            {progress(page, shown)}
            <div class="finding">{finding}</div>
            {move || Some(figures(baseline.get(), shown.get()?))}
            {placeholder_while_outdated(after)}
            {cases::list(rows, Signal::derive(move || baseline.read().is_some()))}
        </section>
    }
    .into_any()
}

fn change(page: Page, request: client::Request<()>) {
    page.submission.send(async move {
        let outcome = request.await.or_else(Failure::unless_gone);
        page.list.reload();
        outcome
    });
}

fn head(
    page: Page,
    shown: Memo<Option<EvaluationSummary>>,
    baseline: Memo<Option<EvaluationSummary>>,
) -> AnyView {
    let others = Memo::new(move |_| {
        let own = shown.read().as_ref().map(|own| own.id.clone());
        let others = page
            .all()
            .into_iter()
            .filter(|other| Some(&other.id) != own.as_ref());
        others
            .map(|other| (other.id.clone(), label(&other)))
            .collect::<Vec<_>>()
    });
    let option = move |(id, label): (String, String)| {
        let own = id.clone();
        view! { <option value=id prop:selected=move || baseline.read().as_ref().map_or("", |one| &one.id) == own>{label}</option> }
    };
    let delete = move || {
        let id = shown.get_untracked().map(|own| own.id).unwrap_or_default();
        confirm(Confirmation {
            title: "Delete this evaluation?",
            text: "Its results go. The cases and checks stay.".to_owned(),
            action: "Delete",
            on_confirm: Arc::new(move || change(page, client::evaluations::delete(&id))),
        });
    };
    view! {
        <div class="evaluation-head">
            <h2>{move || shown.read().as_ref().map(label)}</h2>
            <label hidden=move || others.read().is_empty()>
                <span class="muted">"Compare with"</span>
                <select class="field" on:change=move |event| page.against.set(Some(event_target_value(&event)))>
                    {option((String::new(), "Nothing".to_owned()))}
                    {move || others.get().into_iter().map(option).collect_view()}
                </select>
            </label>
            <IconButton label="Delete this evaluation" icon=icons::LuTrash2 on_press=delete />
        </div>
    }
    .into_any()
}

fn progress(page: Page, shown: Memo<Option<EvaluationSummary>>) -> AnyView {
    let running = Memo::new(move |_| {
        shown
            .get()
            .filter(|own| own.status == EvaluationStatus::Running)
    });
    let counts = move || {
        running
            .get()
            .map_or((0, 1), |own| (own.score.done, own.score.total))
    };
    let stop = move || {
        _ = running
            .get_untracked()
            .map(|own| change(page, client::evaluations::stop(&own.id)))
    };
    view! {
        <div class="evaluation-progress" hidden=move || running.read().is_none()>
            <progress aria-label="Cases done" max=move || counts().1 value=move || counts().0></progress>
            <span class="muted">{move || format!("{} of {}", counts().0, count(counts().1.into(), "case"))}</span>
            <Button label="Stop" icon=icons::LuSquare look="small" on_press=stop />
        </div>
    }
    .into_any()
}

fn spent(amount: Option<Cost>) -> String {
    amount.map_or("unknown".to_owned(), cost)
}

fn figures(before: Option<EvaluationSummary>, after: EvaluationSummary) -> AnyView {
    type Figure = fn(&baton_api::Score) -> String;
    let figures: [(&str, Figure); 6] = [
        ("Passed", |own| {
            format!(
                "{} of {} ({}%)",
                own.passed,
                own.done,
                (f64::from(own.passed) * 1000.0 / f64::from(own.done.max(1))).round() / 10.0
            )
        }),
        ("Must pass", |own| {
            format!("{}%", (own.threshold * 1000.0).round() / 10.0)
        }),
        ("Tokens", |own| number(own.tokens)),
        ("Cost", |own| spent(own.cost)),
        ("Time for a case", |own| {
            duration((own.milliseconds / u64::from(own.done.max(1))) as i64)
        }),
        ("Judges", |own| match own.judge_tokens {
            0 => "–".to_owned(),
            tokens => format!("{}, cost {}", count(tokens, "token"), spent(own.judge_cost)),
        }),
    ];
    let columns: Vec<_> = before.into_iter().chain([after]).collect();
    let heading = |own: &EvaluationSummary| match &columns[..] {
        [first, _] => {
            let role = if first.id == own.id {
                "Compared with"
            } else {
                "This one"
            };
            view! { <th><strong>{role}</strong> " " {standing(own)} <p class="muted">{label(own)}</p></th> }.into_any()
        }
        _ => view! { <th>{standing(own)}</th> }.into_any(),
    };
    let has_judges = columns.iter().any(|own| own.score.judge_tokens > 0);
    let figures = figures
        .into_iter()
        .filter(|(name, _)| has_judges || *name != "Judges");
    let row = |(name, figure): (&'static str, Figure)| {
        let name = match name {
            "Tokens" | "Cost" if has_judges => format!("{name}, without judges"),
            _ => name.to_owned(),
        };
        view! { <tr><th scope="row">{name}</th> {columns.iter().map(|own| view! { <td>{figure(&own.score)}</td> }).collect_view()}</tr> }
    };
    view! {
        <table class="evaluation-figures">
            <thead>
                <tr>
                    <th><span class="visually-hidden">"Figure"</span></th>
                    {columns.iter().map(heading).collect_view()}
                </tr>
            </thead>
            <tbody>{figures.map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
