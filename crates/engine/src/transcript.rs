//! What a person has seen of a run: its messages, its questions and their own answers.

use std::sync::Arc;

use baton_fx::{File, Message, Name, Role};
use baton_lang::{MASK, Op};

use crate::run::ROOT;
use crate::thread::{Thread, ThreadOutput};
use crate::{Key, Outcome, Pending, Request, Run};

#[derive(Debug, Clone)]
pub(crate) struct Line {
    speech: Speech,
    step: Option<Name>,
    pub text: Arc<str>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Speech {
    Message,
    Question,
    Answer,
}

impl ThreadOutput {
    pub fn messages(&self) -> impl Iterator<Item = &Line> {
        let lines = self.lines.iter();
        lines.filter(|line| line.speech == Speech::Message)
    }
}

impl Thread {
    pub(crate) fn add_line(&mut self, speech: Speech, text: Arc<str>) {
        let step = (self.frames.last()).map(|frame| self.program[frame.action].id.clone());
        self.output.lines.push(Line { speech, step, text });
    }

    fn op(&self) -> Option<&Op> {
        Some(&self.program[self.frames.last()?.action].op)
    }

    /// An agent that waits for a reply has asked in its own message.
    pub(crate) fn note_question(&mut self, pending: &Pending) {
        if let (Request::Question(question), Some(Op::Ask(_))) = (&pending.request, self.op()) {
            self.add_line(Speech::Question, question.text.as_str().into());
        }
    }

    pub(crate) fn note_answer(&mut self, key: Key, outcome: &Outcome) -> Option<()> {
        let pending = self.open().iter().find(|pending| pending.key == key)?;
        let (Request::Question(question), Outcome::Answer(answer)) = (&pending.request, outcome)
        else {
            return None;
        };
        let is_secret = question.secret || matches!(self.op()?, Op::Ask(ask) if ask.is_secret());
        let choice = question.choices.iter().find(|one| one.value == *answer);
        let shown = choice.map_or(answer, |choice| &choice.label);
        let file = File::in_answer(answer);
        let shown = file.as_ref().map_or(&**shown, |file| &file.name);
        self.add_line(Speech::Answer, if is_secret { MASK } else { shown }.into());
        Some(())
    }
}

impl Run {
    pub(crate) fn output(&self) -> ThreadOutput {
        let mut output = ThreadOutput::default();
        self.gather(ROOT, &mut output);
        output
    }

    /// All that followed the run's message, as a chat's later turns are to remember it.
    pub fn transcript(&self) -> Vec<Message> {
        let is_answer = |line: &Line| line.speech == Speech::Answer;
        let message = |lines: &[Line]| {
            let texts: Vec<&str> = lines.iter().map(|line| &*line.text).collect();
            let text = texts.join("\n\n");
            match lines.iter().any(is_answer) {
                true => Message::new(Role::User, &self.secret_answers().words(&text)),
                false => Message::new(Role::Assistant, &text),
            }
        };
        let lines = self.output().lines;
        let turns = lines.chunk_by(|a, b| is_answer(a) == is_answer(b));
        turns.map(message).collect()
    }

    /// The id of the step that sent each of the report's messages.
    pub fn senders(&self) -> Vec<Name> {
        let output = self.output();
        let steps = output.messages().map(|line| line.step.clone());
        steps.map(Option::unwrap_or_default).collect()
    }
}
