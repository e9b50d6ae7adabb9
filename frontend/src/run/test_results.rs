//! Running a workflow's tests on a draft.

use baton_api::{Piece, RunTests, TestResult, TestResults};
use leptos::prelude::*;

use crate::client;
use crate::model::states::NodeState;
use crate::ui::{
    Dialog, EmptyState, IconButton, Tone, icon, icons, notice, skeleton, state_icon, with_code,
};

pub fn tests_button(draft: Callback<(), RunTests>) -> AnyView {
    let (is_open, outcome) = (RwSignal::new(false), RwSignal::new(None));
    let run = move || {
        let request = draft.run(());
        outcome.set(None);
        is_open.set(true);
        leptos::task::spawn_local(async move {
            outcome.set(Some(client::files::run_tests(&request).await));
        });
    };
    let content = move || match outcome.get() {
        None => skeleton(),
        Some(Ok(found)) => test_results(found),
        Some(Err(failure)) => notice(Tone::Danger, failure.message),
    };
    view! {
        <IconButton label="Run the tests" icon=icons::LuFlaskConical on_press=run />
        <Show when=move || is_open.get()>
            <Dialog title="Tests" on_close=move || is_open.set(false)>
                <div class="dialog-body">{content}</div>
            </Dialog>
        </Show>
    }
    .into_any()
}

pub fn test_results(TestResults { tests, unreached }: TestResults) -> AnyView {
    if tests.is_empty() {
        return view! {
            <EmptyState
                icon=icons::LuFlaskConical
                title="No tests yet"
                text="Run the workflow, and then choose “Save as test” beside the run's tabs."
            />
        }
        .into_any();
    }
    let passed = tests
        .iter()
        .filter(|test| test.differences.is_empty())
        .count();
    let row = |TestResult { name, marked, .. }| {
        let state = if marked.is_empty() {
            NodeState::Done
        } else {
            NodeState::Failed
        };
        view! {
            <p class="log-head">{state_icon(state)} <strong>{name}</strong></p>
            {marked.into_iter().map(difference).collect_view()}
        }
    };
    view! {
        <p class="muted">
            {format!("{passed} of {} passed, on the text as it is now.", tests.len())}
        </p>
        {tests.into_iter().map(row).collect_view()}
        {(!unreached.is_empty())
            .then(|| notice(
                Tone::Neutral,
                format!("No test reaches `{}`.", unreached.join("`, `")),
            ))}
    }
    .into_any()
}

fn difference(pieces: Vec<Piece>) -> AnyView {
    let (mut remark, mut words) = (String::new(), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Remark(text) => remark += &text,
            Piece::Same(text) => words.push(text.into_any()),
            Piece::Missing(text) => {
                words.push(view! { <del title="Expected">{text}</del> }.into_any())
            }
            Piece::Added(text) => {
                words.push(view! { <ins title="Found instead">{text}</ins> }.into_any())
            }
        }
    }
    view! {
        <div class="notice" data-tone="danger" role="alert">
            {icon(icons::LuCircleAlert)}
            <p>{with_code(&remark)} <span class="marked-words">{words}</span></p>
        </div>
    }
    .into_any()
}
