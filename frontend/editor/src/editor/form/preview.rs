//! What a field will come to: a message as its reader sees it, or a formula's value in a test run.

use baton_api::PreviewFormula;
use baton_frontend::client;
use baton_frontend::model::states::executions;
use baton_frontend::ui::markdown;
use baton_lang::catalogue::Shape;
use leptos::prelude::*;

use super::binding::Binding;
use super::samples::{Samples, local_now};

/// A preview is drawn at each key, so it shows only so much of a long value.
const SAMPLE_LETTERS: usize = 300;

pub fn preview(binding: Binding) -> AnyView {
    let is_prose = matches!(
        binding.target.read_value().shape(),
        Shape::Template | Shape::Message
    );
    let is_message = Memo::new(move |_| is_prose && !binding.is_formula());
    let content = move || match is_message.get() {
        true => untrack(|| message(binding)),
        false => untrack(|| value_in_run(binding)),
    };
    content.into_any()
}

/// Data is shown with the last run's values, or else with made-up ones.
fn message(binding: Binding) -> AnyView {
    let text = Memo::new(move |_| {
        let mut text = binding.typed.get();
        let chips = binding.wording.get().chips(&text);
        // Plain words would only be repeated.
        if chips.is_empty() && !text.contains(['*', '_', '#', '[', '`', '|']) {
            return None;
        }
        for chip in chips.into_iter().rev() {
            let shown = Samples::wanted().shown(&chip.datum);
            let shown = shown.or_else(|| chip.datum.example(&local_now()));
            let shown = shown.unwrap_or_else(|| format!("‹{}›", chip.datum.label()));
            text.replace_range(
                chip.range,
                &shown.chars().take(SAMPLE_LETTERS).collect::<String>(),
            );
        }
        Some(text)
    });
    view! {
        <Show when=move || text.read().is_some()>
            <figure class="message-preview" tabindex="0" aria-label="Preview">
                <figcaption>"Preview, with sample data"</figcaption>
                {move || text.get().map(|text| markdown(&text))}
            </figure>
        </Show>
    }
    .into_any()
}

/// During a test run, what the formula gives with the variables that its step last started with.
fn value_in_run(Binding { editor, value, .. }: Binding) -> AnyView {
    let question = Memo::new(move |_| {
        let (run, formula) = (
            editor.test_run.run.get()?,
            value.read().strip_prefix('=')?.to_owned(),
        );
        let id = editor.selected_in_run()?;
        run.cursor.try_get()?;
        let until = editor.test_run.until.get();
        let step = run.stored(|view| executions(view, &id, until).pop())?;
        Some((run.id(), PreviewFormula { step, formula }))
    });
    let result = RwSignal::new(None);
    Effect::new(move |_| {
        let asked = question.get();
        let Some((run, request)) = asked.clone() else {
            return result.set(None);
        };
        leptos::task::spawn_local(async move {
            let answer = client::runs::preview(&run, &request).await;
            if question.try_get_untracked() == Some(asked) {
                result.set(Some(answer.map_or_else(
                    |failure| failure.message,
                    |preview| preview.value.to_string(),
                )));
            }
        });
    });
    (move || {
        result.get().map(
            |text| view! { <p class="field-preview">"In the test run: " <code>{text}</code></p> },
        )
    })
    .into_any()
}
