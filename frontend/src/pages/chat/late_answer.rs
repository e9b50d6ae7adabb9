//! An answer that is too late for its question must not become something else unnoticed.

use baton_api::{Question, RunView};
use leptos::prelude::*;

use crate::model::reply::{has_timed_out, last_if_timed_out};
use crate::state::Run;

#[derive(Clone, Copy)]
pub struct LateAnswer {
    /// What became of the question that the composer's text was written for, if it has closed.
    fate: StoredValue<Option<String>>,
    /// The run whose timeout has been pointed out.
    told: StoredValue<Option<Run>>,
}

fn fate(question: &str, has_timed_out: bool) -> String {
    let mut question = question.to_owned();
    if let Some((cut, _)) = question.char_indices().nth(120) {
        question.replace_range(cut.., "…");
    }
    match has_timed_out {
        true => format!("the question “{question}” timed out"),
        false => format!("the question “{question}” no longer waits for an answer"),
    }
}

impl LateAnswer {
    pub fn watch(asked: Memo<Option<(Run, Question)>>, text: RwSignal<String>) -> Self {
        let late = Self {
            fate: StoredValue::new(None),
            told: StoredValue::new(None),
        };
        Effect::new(move |before: Option<Option<(Run, Question)>>| {
            let has_text = !text.read_untracked().trim().is_empty();
            if let Some((run, question)) = before.flatten().filter(|_| has_text) {
                late.note(run, &question);
            }
            asked.get()
        });
        Effect::new(move || {
            if text.read().is_empty() {
                late.fate.set_value(None);
            }
        });
        late
    }

    /// The text was meant for this question. That matters if it has closed with no answer from here.
    pub fn note(self, run: Run, question: &Question) {
        let is_answered = |keys: &Vec<String>| keys.contains(&question.key);
        let closed = |view: &RunView| {
            let is_open = view.questions.contains(question);
            (!is_open).then(|| fate(&question.text, has_timed_out(view, &question.key)))
        };
        if run.answered.try_with_untracked(is_answered) == Some(false) {
            self.fate.try_set_value(run.view.with_untracked(closed));
        }
    }

    /// Why the text should not be sent after the chat's `last` turn. It is told once.
    pub fn objection(self, last: Option<Run>, is_another_open: bool) -> Option<String> {
        let fate = self.fate.write_value().take().or_else(|| {
            let run = last.filter(|_| !is_another_open && self.told.get_value() != last)?;
            Some(fate(last_if_timed_out(&run.view.read_untracked())?, true))
        })?;
        let otherwise = if is_another_open {
            "answer the next question with it"
        } else {
            self.told.set_value(last);
            "start a new run with it"
        };
        Some(format!("Not sent: {fate}. Send it again to {otherwise}."))
    }
}
