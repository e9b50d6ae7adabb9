//! `/inbox/{run}/{key}`: one question, where a mail's link leads.

use baton_api::{QuestionEnd, QuestionView};
use leptos::prelude::*;

use crate::browser::brief_time;
use crate::client;
use crate::model::format::count;
use crate::model::route::Route;
use crate::run::QuestionForms;
use crate::state::{Answering, AppState, Remote};
use crate::ui::files::download;
use crate::ui::passages::sources;
use crate::ui::{EmptyState, PageHead, icon, icons, markdown, placeholder};

pub fn question_page(app: AppState, run: String, key: String) -> AnyView {
    let answered = RwSignal::new(Vec::new());
    let loaded = Remote::<QuestionView>::new(move || {
        app.session.stream.track_history();
        // A refusal may mean that somebody else was quicker.
        answered.track();
        Some(client::inbox::question(&run, &key))
    });
    let is_gone = Memo::new(move |_| loaded.is_not_found());
    let entry = Memo::new(move |_| {
        let view = loaded.value.read();
        Some(view.as_ref().filter(|_| !is_gone.get())?.entry.clone())
    });
    let title = Signal::derive(move || {
        entry
            .get()
            .map_or("Question".to_owned(), |entry| entry.name)
    });
    let run_link = move || {
        let may_open = loaded.value.read().as_ref()?.may_open_run;
        let address = Route::Run(entry.get().filter(|_| may_open)?.run).address();
        Some(view! { <a class="button quiet" href=address>"Open the run"</a> })
    };
    let content = move || {
        match entry.read().is_some() {
        true => untrack(|| sheet(loaded, answered)),
        false if is_gone.get() => view! {
            <EmptyState
                icon=icons::LuInbox
                title="This question is not here"
                text="Its run has been deleted, or it is for another account than the one that you are signed in to."
            >
                <a class="button" href="/inbox">"Open your inbox"</a>
            </EmptyState>
        }
        .into_any(),
        false => placeholder(loaded),
    }
    };
    view! {
        <div class="page">
            <PageHead title><div class="page-actions">{run_link}</div></PageHead>
            <div class="history inbox" tabindex="-1">{content}</div>
        </div>
    }
    .into_any()
}

/// Each part is drawn apart, so that a new message does not take the focus from a half-typed answer.
fn sheet(loaded: Remote<QuestionView>, answered: RwSignal<Vec<String>>) -> AnyView {
    let Some(entry) = loaded.value.get().map(|view| view.entry) else {
        return ().into_any();
    };
    let said = Memo::new(move |_| {
        let view = loaded.value.get()?;
        Some((
            view.earlier_messages,
            view.messages,
            view.files,
            view.sources,
        ))
    });
    let (run, key) = (entry.run.clone(), entry.question.key.clone());
    let messages = move || {
        let (earlier, messages, files, passages) = said.get()?;
        let sources_after = |said: u64| {
            let own = passages.iter().filter(|(before, _)| *before == said);
            own.map(|(_, own)| sources(own.clone())).collect_view()
        };
        let left_out =
            (earlier > 0).then(|| format!("After {}:", count(earlier, "earlier message")));
        Some(view! {
            {left_out.map(|words| view! { <p class="muted">{words}</p> })}
            {(earlier == 0).then(|| sources_after(0))}
            {(earlier + 1..).zip(&messages).map(|(said, text)| (markdown(text), sources_after(said))).collect_view()}
            {files.iter().map(|file| download(&run, Some(&key), file)).collect_view()}
        })
    };
    let state = Memo::new(move |_| {
        let view = loaded.value.read();
        view.as_ref()
            .map(|view| (view.closed.clone(), view.may_answer))
    });
    let (run, question) = (entry.run.clone(), entry.question);
    let asked = move || {
        Some(match state.get()? {
            (Some(end), _) => outcome(&question.text, end),
            (None, may_answer) => {
                let (run, questions) = (run.clone(), vec![question.clone()]);
                let answering = Answering::settled(may_answer);
                view! { <QuestionForms run questions answered answering /> }.into_any()
            }
        })
    };
    let next = Memo::new(move |_| {
        let view = loaded.value.read();
        (view.as_ref()).and_then(|view| view.closed.as_ref().map(|_| view.next.clone()))
    });
    let ways_on = move || {
        let next = next
            .get()?
            .map(|key| Route::Question(entry.run.clone(), key).address());
        Some(view! {
            <p class="inbox-actions">
                {next.map(|address| view! { <a class="button primary" href=address>"Next question"</a> })}
                <a class="button" href="/inbox">"Back to the inbox"</a>
            </p>
        })
    };
    view! {
        <div class="inbox-sheet">
            <p class="muted">"Asked " {brief_time(entry.asked_at)}</p>
            <div class="reply">{messages}</div>
            <div aria-live="polite">{asked}</div>
            {ways_on}
        </div>
    }
    .into_any()
}

fn outcome(question: &str, end: QuestionEnd) -> AnyView {
    let (glyph, head, answer) = match end {
        QuestionEnd::Answered { answer, by, at } => {
            let by = by.map(|name| format!(" by {name}")).unwrap_or_default();
            let head = format!("Answered{by} · {}", brief_time(at));
            (icons::LuCircleCheck, head, Some(answer))
        }
        QuestionEnd::TimedOut => {
            let head = "Timed out before anybody answered".to_owned();
            (icons::LuTimerOff, head, None)
        }
        QuestionEnd::Withdrawn => {
            let head = "Withdrawn, so it needs no answer".to_owned();
            (icons::LuBan, head, None)
        }
    };
    view! {
        <div class="question closed" class:has-answer=answer.is_some()>
            <p class="question-head">{icon(glyph)} <span>{head}</span></p>
            {markdown(question)}
            {answer.clone().map(|answer| view! {
                <p class="answered-text">
                    {icon(icons::LuCornerDownRight)} <span class="visually-hidden">"Answer: "</span> {answer}
                </p>
            })}
        </div>
    }
    .into_any()
}
