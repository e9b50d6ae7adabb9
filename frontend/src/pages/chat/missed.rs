//! An answer that is too late for its question must not become something else unnoticed.

use baton_api::Question;
use leptos::prelude::*;

use crate::model::reply::has_timed_out;
use crate::state::Run;

#[derive(Clone)]
struct Closed {
    question: String,
    has_timed_out: bool,
    /// Whether the composer's text was written while it was open.
    has_answer: bool,
}

/// The last question that closed under the composer, with no answer from this tab.
#[derive(Clone, Copy)]
pub struct MissedQuestion(StoredValue<Option<Closed>>);

impl MissedQuestion {
    pub fn watch(asked: Memo<Option<(Run, Question)>>, text: RwSignal<String>) -> Self {
        let missed = Self(StoredValue::new(None));
        Effect::new(move |before: Option<Option<(Run, Question)>>| {
            if let Some((run, question)) = before.flatten() {
                missed.note(run, &question, !text.read_untracked().trim().is_empty());
            }
            asked.get()
        });
        Effect::new(move || {
            if text.read().is_empty() {
                let mut closed = missed.0.write_value();
                closed
                    .iter_mut()
                    .for_each(|closed| closed.has_answer = false);
            }
        });
        missed
    }

    /// Takes note of the question, if it has closed without an answer from here.
    pub fn note(self, run: Run, question: &Question, has_answer: bool) {
        let (Some(view), Some(answered)) = (
            run.view.try_read_untracked(),
            run.answered.try_read_untracked(),
        ) else {
            return;
        };
        if answered.contains(&question.key) {
            self.0.try_set_value(None);
        } else if !view.questions.contains(question) {
            self.0.try_set_value(Some(Closed {
                question: question.text.chars().take(120).collect(),
                has_timed_out: has_timed_out(&view, &question.key),
                has_answer,
            }));
        }
    }

    /// Why the text should not be sent. It is told once.
    pub fn objection(self, is_another_open: bool) -> Option<String> {
        let closed = self.0.write_value().take()?;
        let fate = match closed.has_timed_out {
            true => "timed out",
            false => "no longer waits for an answer",
        };
        let otherwise = match is_another_open {
            true => "answer the next question with it",
            false => "start a new run with it",
        };
        (closed.has_answer || closed.has_timed_out && !is_another_open).then(|| {
            let question = closed.question;
            format!("Not sent: the question “{question}” {fate}. Send it again to {otherwise}.")
        })
    }
}
