//! The form that answers a waiting run.

use baton_api::{Answer, Choice, Question};
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::browser::{focus_soon, focused, is_submit_key, unique_id};
use crate::model::format::count;
use crate::model::timeline::Outline;
use crate::model::{assignees, inputs, reply};
use crate::state::{Answering, Run};
use crate::ui::files::file_picker;
use crate::ui::form::text_of_this_tab;
use crate::ui::{Button, Tone, ValueTree, icon, icons, markdown, notice, toast};

/// How many forms are drawn at first. Others take their place as they are answered.
const PAGE: usize = 10;

#[component]
pub fn QuestionForms(
    /// The run's id.
    run: String,
    #[prop(into)] questions: Signal<Vec<Question>>,
    /// The keys of the questions whose answer has been sent.
    answered: RwSignal<Vec<String>>,
    answering: Answering,
    /// Tells apart the questions of branches, passes and invoked workflows.
    #[prop(optional)]
    within: Option<Run>,
) -> impl IntoView {
    let run = StoredValue::new(run);
    let limit = RwSignal::new(PAGE);
    let drawn = move || {
        // The viewer's own come first, so that others' cannot push them out of sight.
        let questions = questions.read();
        let those = |is_own| {
            let all = questions.iter();
            all.filter(move |question| answering.allows(question) == is_own)
                .map(move |question| (question.clone(), is_own))
        };
        let all = those(true).chain(those(false));
        all.take(limit.get()).collect::<Vec<_>>()
    };
    let others = Memo::new(move |_| questions.read().len().saturating_sub(limit.get()));
    let show_more = move || {
        if others.get_untracked() <= PAGE {
            keep_focus_nearby();
        }
        *limit.write() += PAGE;
    };
    view! {
        <For
            each=drawn
            key=|(question, is_own)| (question.key.clone(), *is_own)
            children=move |(question, is_own)| match is_own {
                true => form(run, question, answered, within),
                false => for_others(question),
            }
        />
        <Show when=move || { others.get() > 0 }>
            <p class="more-questions">
                <span class="muted">{move || count(others.get() as u64, "more question")}</span>
                <Button label="Show more" look="small" on_press=show_more />
            </p>
        </Show>
    }
}

/// Where the tab keeps an answer that is half typed.
pub(super) fn answer_key(run: &str, question: &str) -> String {
    format!("baton.answer.{run}.{question}")
}

fn for_others(question: Question) -> AnyView {
    if question.assignees.is_empty() {
        let text = format!("It waits for its owner to answer: {}", question.text);
        return notice(Tone::Neutral, text);
    }
    view! {
        <div class="question for-others">
            <p class="question-head" title=question.assignees.join(", ")>
                {icon(icons::LuMessageCircleQuestion)}
                <span>"Waiting for " {assignees::in_words(&question.assignees)}</span>
            </p>
            {markdown(&question.text)}
        </div>
    }
    .into_any()
}

fn form(
    run: StoredValue<String>,
    question: Question,
    answered: RwSignal<Vec<String>>,
    within: Option<Run>,
) -> AnyView {
    let key = StoredValue::new(question.key.clone());
    let text = match question.secret {
        true => RwSignal::new(String::new()),
        false => text_of_this_tab(
            answer_key(&run.read_value(), &question.key),
            question.default.clone().unwrap_or_default(),
        ),
    };
    let (refusal, wants_file) = (RwSignal::new(None), question.wants_file);
    let send = move |text: String| {
        if answered.read_untracked().contains(&key.read_value()) {
            return;
        }
        let upload = inputs::upload_in(&text)
            .filter(|_| wants_file)
            .map(str::to_owned);
        let text = if wants_file { String::new() } else { text };
        let (run, answer) = (
            run.get_value(),
            Answer {
                key: key.get_value(),
                text,
                upload,
            },
        );
        refusal.set(None);
        keep_focus_nearby();
        leptos::task::spawn_local(async move {
            let Err(failure) = Run::answer(&run, answer, answered).await else {
                return;
            };
            // Any other refusal may mean that the question, and with it this form, is going away.
            match failure.is_invalid() {
                true => refusal.set(Some(failure.message)),
                false => toast(failure.message),
            }
        });
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        send(text.get_untracked());
    };
    let on_key = move |event: KeyboardEvent| {
        if is_submit_key(&event) {
            event.prevent_default();
            send(text.get_untracked());
        }
    };

    let choice = |Choice { value, label }| {
        let look = if reply::suggested(&question) == Some(value.as_str()) {
            "choice suggested"
        } else {
            "choice"
        };
        let own = value.clone();
        let on_press = move || send(own.clone());
        view! { <Button label look on_press attr:value=value /> }.into_any()
    };
    let choices: Vec<_> = reply::choices(&question)
        .into_iter()
        .filter(|_| !wants_file)
        .map(choice)
        .collect();
    let placeholder = if question.secret {
        "Type your answer. It stays hidden"
    } else if choices.is_empty() {
        "Type your answer"
    } else {
        "Or type your own answer"
    };
    // A text area, as a password field would drop the line ends of a pasted key.
    let text_box = reply::takes_text(&question).then(|| {
        view! {
            <div class="question-text">
                <textarea
                    class="field"
                    class:secret=question.secret
                    spellcheck=question.secret.then_some("false")
                    autocomplete=question.secret.then_some("off")
                    rows="1"
                    aria-label="Your answer"
                    placeholder=placeholder
                    bind:value=text
                    on:keydown=on_key
                ></textarea>
                <button type="submit" class="button primary">
                    "Answer"
                </button>
            </div>
        }
        .into_any()
    });
    let picker = wants_file.then(|| {
        view! {
            <div class="question-text">
                {file_picker("Your answer", text)}
                <button type="submit" class="button primary" disabled=move || inputs::upload_in(&text.read()).is_none()>
                    "Answer"
                </button>
            </div>
        }
        .into_any()
    });
    let prompt = unique_id();
    let place = within.and_then(|run| Outline::of(&run.view.read_untracked()).place(question.step));
    let assigned = (!question.assignees.is_empty())
        .then(|| format!("Assigned to {}", assignees::in_words(&question.assignees)));
    let place = [place, assigned]
        .into_iter()
        .flatten()
        .reduce(|all, more| format!("{all} · {more}"));

    // Hidden rather than removed, so that a refused answer is still there to mend.
    view! {
        <form
            class="question"
            hidden=move || answered.read().contains(&key.read_value())
            on:submit=submit
        >
            <fieldset aria-labelledby=prompt.clone()>
                <p class="question-head">
                    {icon(icons::LuMessageCircleQuestion)} "Waiting for your answer"
                    {place.map(|place| view! { <span class="question-place">{place}</span> })}
                </p>
                <div id=prompt.clone()>{markdown(&question.text)}</div>
                {question
                    .details
                    .clone()
                    .map(|value| view! { <ValueTree name="Details" value is_open=true /> })}
                <div class="question-choices">{choices}</div>
                {text_box.or(picker)}
                {move || refusal.get().map(|message| notice(Tone::Danger, message))}
            </fieldset>
        </form>
    }
    .into_any()
}

/// The form is about to close. In a transcript the focus goes on to the composer.
fn keep_focus_nearby() {
    let pane = focused().and_then(|element| element.closest(".inspector, .history").ok()?);
    match pane.and_then(|pane| pane.dyn_into::<HtmlElement>().ok()) {
        Some(pane) => _ = pane.focus(),
        None => focus_soon(".composer textarea"),
    }
}
