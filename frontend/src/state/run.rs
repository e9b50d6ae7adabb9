//! One run, live, and what can be done to it.

use baton_api::{Answer, Question, RunInfo, RunRights, RunStatus, RunView};
use leptos::prelude::*;

use super::answering::Answering;
use super::stream::Stream;
use crate::client;
use crate::model::states::RunStates;
use crate::model::steps::waits_until;

/// `view` changes with every streamed token. Where drafts do not matter, use [`Run::stored`].
#[derive(Clone, Copy)]
pub struct Run {
    pub info: StoredValue<RunInfo>,
    pub view: RwSignal<RunView>,
    pub cursor: Memo<u64>,
    pub status: Memo<RunStatus>,
    pub states: Memo<RunStates>,
    /// When it goes on, while it does nothing but wait for a time.
    pub waits_until: Memo<Option<i64>>,
    pub questions: Memo<Vec<Question>>,
    /// The keys of the questions that this tab has answered, perhaps unknown to the server as yet.
    pub answered: RwSignal<Vec<String>>,
    pub answering: Answering,
    /// The step that invoked it, if this is only the part of a run inside an invoked workflow.
    pub invoked_by: Option<u32>,
}

impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        self.view == other.view
    }
}

impl Run {
    /// The run stays current for as long as the present owner lives.
    pub fn follow(view: RunView, stream: Stream) -> Self {
        let view = RwSignal::new(view);
        stream.follow(view);
        Self::of(view)
    }

    /// A run whose view something else keeps current.
    pub fn of(view: RwSignal<RunView>) -> Self {
        let info = StoredValue::new(view.read_untracked().info.clone());
        let cursor = Memo::new(move |_| view.read().cursor);
        Self {
            info,
            view,
            cursor,
            status: Memo::new(move |_| view.read().status),
            waits_until: Memo::new(move |_| {
                cursor.read();
                view.with_untracked(waits_until)
            }),
            states: Memo::new(move |_| {
                cursor.read();
                RunStates::new(&view.read_untracked(), None)
            }),
            questions: Memo::new(move |_| {
                cursor.read();
                view.read_untracked().questions.iter().cloned().collect()
            }),
            answered: RwSignal::default(),
            answering: Answering::of(&info.read_value()),
            invoked_by: None,
        }
    }

    pub fn id(self) -> String {
        self.info.read_value().id.clone()
    }

    pub fn rights(self) -> RunRights {
        self.info.read_value().rights
    }

    /// Reads the view, and tracks only its stored events.
    pub fn stored<T>(self, read: impl FnOnce(&RunView) -> T) -> T {
        self.cursor.read();
        self.view.with_untracked(read)
    }

    /// The first question that the viewer may answer, and has not.
    pub fn open_question(self) -> Option<Question> {
        let answered = self.answered.read();
        self.questions
            .read()
            .iter()
            .find(|question| !answered.contains(&question.key) && self.answering.allows(question))
            .cloned()
    }

    pub fn cancel(self) -> client::Request<()> {
        client::runs::cancel(&self.id())
    }

    /// The question counts as `answered` at once, and is open again if the server refuses.
    pub async fn answer(
        id: &str,
        answer: Answer,
        answered: RwSignal<Vec<String>>,
    ) -> client::Result<()> {
        answered.update(|keys| keys.push(answer.key.clone()));
        let outcome = client::runs::answer(id, &answer).await;
        if outcome.is_err() {
            answered.update(|keys| keys.retain(|key| *key != answer.key));
        }
        outcome
    }
}
