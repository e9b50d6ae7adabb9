//! The cases' results, each of which unfolds.

use baton_api::CaseResult;
use baton_frontend::model::comparison::{Row, Shift};
use baton_frontend::model::format::{duration, plain, usage};
use baton_frontend::model::states::NodeState;
use baton_frontend::ui::{Button, Tone, badge, notice, state_icon, with_code};
use leptos::prelude::*;

const ON_A_PAGE: usize = 50;

pub(super) fn list(rows: Signal<Vec<Row>>, is_compared: Signal<bool>) -> AnyView {
    let limit = RwSignal::new(ON_A_PAGE);
    let shown = move || rows.get().into_iter().take(limit.get()).collect::<Vec<_>>();
    // A row that has not changed stays unfolded while others arrive.
    let key = move |row: &Row| {
        (
            is_compared.get(),
            serde_json::json!([row.before, row.after]).to_string(),
        )
    };
    view! {
        <div class="cases">
            <For each=shown key=key children=move |row| case(row, is_compared.get_untracked()) />
        </div>
        <Show when=move || { rows.read().len() > limit.get() }>
            <Button label="Show more cases" look="repeatable" on_press=move || *limit.write() += ON_A_PAGE />
        </Show>
    }
    .into_any()
}

fn mark(case: Option<&CaseResult>) -> AnyView {
    let (state, word) = match case {
        None => (NodeState::Skipped, "Not run"),
        Some(case) if case.passed => (NodeState::Done, "Passed"),
        Some(case) if case.checks.values().any(|own| *own == Some(false)) => {
            (NodeState::Failed, "Failed")
        }
        Some(_) => (NodeState::Failed, "Error"),
    };
    view! { <span class="case-mark">{state_icon(state)} {word}</span> }.into_any()
}

fn case(
    Row {
        shift,
        before,
        after,
    }: Row,
    is_compared: bool,
) -> AnyView {
    let shift = match shift {
        Shift::Worse => Some(badge(Tone::Danger, "Worse")),
        Shift::Better => Some(badge(Tone::Success, "Better")),
        _ => None,
    };
    let title = match after.input.is_empty() {
        true => format!("Case {}", after.number),
        false => after.input.clone(),
    };
    view! {
        <details class="case" class:compared=is_compared>
            <summary>
                <span class="case-input">{shift} <span>{title}</span></span>
                {is_compared.then(|| mark(before.as_ref()))}
                {mark(Some(&after))}
            </summary>
            <p class="case-whole"><span class="muted">{format!("Case {}: ", after.number)}</span> {after.input.clone()}</p>
            <div class="case-results">
                {is_compared.then(|| result("Compared with", before))}
                {result(if is_compared { "This one" } else { "" }, Some(after))}
            </div>
        </details>
    }
    .into_any()
}

fn result(title: &'static str, case: Option<CaseResult>) -> AnyView {
    let Some(case) = case else {
        return view! { <div><p class="overline">{title}</p> <p class="muted">"It did not have this case."</p></div> }.into_any();
    };
    let check = |(name, verdict): (&String, &Option<bool>)| {
        let (state, word) = match verdict {
            Some(true) => (NodeState::Done, "passed"),
            Some(false) => (NodeState::Failed, "failed"),
            None => (NodeState::Failed, "error"),
        };
        view! {
            <li>
                {state_icon(state)}
                <div>
                    <strong>{name.clone()}</strong> " " {word} " "
                    {case.judged_by.get(name).map(|model| badge(Tone::Neutral, &format!("Model-labelled by {model}")))}
                    <p class="muted">{case.reasons.get(name).map(|reason| with_code(reason))}</p>
                </div>
            </li>
        }
    };
    let outputs = match &case.outputs {
        serde_json::Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}: {}", plain(value)))
            .collect(),
        serde_json::Value::Null => Vec::new(),
        cut => vec![plain(cut)],
    };
    let facts: Vec<_> = usage(case.tokens, case.cost)
        .into_iter()
        .chain([duration(case.milliseconds as i64)])
        .collect();
    view! {
        <div>
            <p class="overline">{title}</p>
            {case.error.clone().map(|error| notice(Tone::Warning, error))}
            <ul>{case.checks.iter().map(check).collect_view()}</ul>
            {(!case.reply.is_empty()).then(|| view! { <blockquote>{case.reply.clone()}</blockquote> })}
            {(!outputs.is_empty()).then(|| view! { <pre>{outputs.join("\n")}</pre> })}
            <p class="muted">{facts.join(" · ")}</p>
        </div>
    }
    .into_any()
}
