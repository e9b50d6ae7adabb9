//! A run as a person at a terminal sees it. Replies go to standard output, and all else to
//! standard error. A closed pipe loses the text, and never stops the run.

use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use baton_api::{Question, Report};
use baton_engine::{Change, Event, Found, Outcome, Pending, Run, StepResult, Transition};
use baton_runtime::{Journal, OnReplyPiece, async_trait};

#[derive(Clone, Default)]
pub struct Terminal {
    /// The step whose reply is being printed as it comes. Replies beside it are printed whole.
    streaming: Arc<Mutex<Option<u32>>>,
}

/// A model or a file must not be able to send commands to the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .filter(|c| !c.is_control() || c.is_ascii_whitespace())
        .collect()
}

fn say(text: &str) {
    let text = if stdout().is_terminal() {
        printable(text)
    } else {
        text.to_owned()
    };
    let _ = write!(stdout(), "{text}").and_then(|()| stdout().flush());
}

fn tell(line: &str) {
    let _ = writeln!(stderr(), "{}", printable(line));
}

impl Terminal {
    pub fn new(offline: bool) -> Self {
        if offline {
            tell("An offline stand-in answers in place of a model.");
        }
        Self::default()
    }

    fn streaming(&self) -> MutexGuard<'_, Option<u32>> {
        self.streaming
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn on_reply_piece(&self) -> OnReplyPiece {
        let terminal = self.clone();
        Arc::new(move |piece| {
            let mut streaming = terminal.streaming();
            if piece.shown && piece.offset == 0 && stdout().is_terminal() {
                streaming.get_or_insert(piece.step);
            }
            if *streaming == Some(piece.step) {
                say(piece.text);
            }
        })
    }

    /// Nothing at the end of input. A choice may be picked by its number.
    pub fn ask(&self, question: &Question) -> Option<String> {
        tell(&format!("? {}", question.text));
        question
            .details
            .iter()
            .for_each(|details| tell(&format!("{details:#}")));
        question
            .choices
            .iter()
            .zip(1..)
            .for_each(|(choice, number)| tell(&format!("  {number}) {}", choice.label)));
        let _ = write!(
            stderr(),
            "{}> ",
            question
                .default
                .as_ref()
                .map_or(String::new(), |default| format!(
                    "[{}] ",
                    printable(default)
                ))
        );
        let line = match question.secret {
            true => rpassword::read_password().ok()?,
            false => stdin().lines().next()?.ok()?,
        };
        let is_choice = question
            .choices
            .iter()
            .any(|choice| [&choice.value, &choice.label].contains(&&line));
        let numbered = line
            .trim()
            .parse::<usize>()
            .ok()
            .filter(|_| !is_choice)
            .and_then(|number| question.choices.get(number.checked_sub(1)?));
        Some(numbered.map_or(line, |choice| choice.value.clone()))
    }

    pub fn conclude(&self, report: &Report) {
        if let Some(error) = &report.error {
            tell(&format!(
                "The run failed at `{}`: {}",
                error.action.as_deref().unwrap_or(""),
                error.message
            ));
        } else if let Some(question) = &report.question {
            tell(&format!(
                "The run waits at `{}` for an answer, which --answer gives: {}",
                question.id, question.text
            ));
        } else if report.has_outputs() {
            tell(&format!("Outputs: {:#}", report.outputs));
        }
    }

    fn show(&self, run: &Run, event: &Event) {
        let ends_stream = |step: &mut u32| {
            *step == event.step && event.settled.is_some() || event.abandoned.contains(step)
        };
        let streamed = self.streaming().take_if(ends_stream);
        if streamed.is_some() {
            say("\n\n");
        }
        if let Some(start) = event
            .start
            .as_ref()
            .filter(|start| !start.free && stderr().is_terminal() && self.streaming().is_none())
        {
            let program = start
                .call
                .as_ref()
                .map_or(Some(run.plan().root()), |(_, id)| {
                    run.plan().workflow(id)?.program()
                });
            let title = program.and_then(|program| {
                let action = (program.actions.iter()).find(|action| action.id == start.action)?;
                Some(program.title(action))
            });
            tell(&format!("· {}", title.as_deref().unwrap_or(&start.action)));
        }
        for change in event
            .changes
            .iter()
            .filter(|_| streamed != Some(event.step))
        {
            match change {
                Change::Say(text) => say(&format!("{text}\n\n")),
                Change::File { file, .. } => {
                    tell(&format!("File: {}, {} bytes", file.name, file.size))
                }
                _ => {}
            }
        }
        for change in &event.changes {
            if let Change::Sources(hits) = change {
                let mut places: Vec<_> = hits.iter().map(|hit| hit.passage().place()).collect();
                places.dedup();
                tell(&format!("Sources: {}", places.join("; ")));
            }
        }
        if let Some((_, Outcome::Read { notes, .. } | Outcome::Found(Found { notes, .. }))) =
            event.settled.as_deref()
        {
            notes.iter().for_each(|note| tell(note));
        }
        if event.sent_reply().is_some_and(|reply| reply.cut) {
            tell("That reply was cut off at its limit of tokens.");
        }
        for until in event.opened.iter().filter_map(Pending::waits_until) {
            tell(&format!(
                "Waiting until {}.",
                run.setup().time_in_words(until)
            ));
        }
        match &event.then {
            Transition::Retry(cause) => tell(&format!("Trying again: {cause}")),
            Transition::Finish {
                mark: StepResult::Failed(Some(cause)),
                exit,
            } if !matches!(exit, baton_engine::Exit::Fail(_)) => {
                tell(&format!("Handled an error: {cause}"))
            }
            _ => {}
        }
    }
}

#[async_trait]
impl Journal for Terminal {
    async fn append(&mut self, run: &Run, _: u64, events: &[Event]) -> Result<(), String> {
        events.iter().for_each(|event| self.show(run, event));
        Ok(())
    }
}
