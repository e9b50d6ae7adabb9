//! What the list of runs keeps of one. It is gathered from the events as they are committed, so
//! that no list reads a log.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use baton_api::{Choice, RunStatus};
use baton_engine::{Change, Event, Key, Outcome, Request, Run, Secrets, Transition};
use baton_fx::{Name, Value};
use baton_lang::{Path, namespace};
use baton_store::{AnswerRecord, Reached, ResultsRecord, RunRecord, Summary};
use serde_json::Value as Json;

use super::mask::Mask;
use super::updates::shown_answer;

const MOST_OUTPUTS: usize = 50;
const MOST_ANSWERS: usize = 50;
const MOST_OPEN_QUESTIONS: usize = 3;
const LONGEST_VALUE: usize = 2_000;
const LONGEST_QUESTION: usize = 500;
const TIMED_OUT: &str = "No answer in time";

#[derive(Default)]
pub(crate) struct Digest {
    secrets: Secrets,
    /// The steps of the run's own file, and the lanes that they chose.
    reached: BTreeSet<(Name, Option<u32>)>,
    open: BTreeMap<Key, Asked>,
    /// The latest. A value may turn out to be a secret only later, so they are not masked yet.
    answers: VecDeque<AnswerRecord>,
    error: Option<String>,
    /// The assignees of the questions that have opened or closed, until they are taken.
    concerned: BTreeSet<String>,
}

struct Asked {
    text: String,
    choices: Vec<Choice>,
    /// The tool that waits for approval.
    tool: Option<String>,
    assignees: Vec<String>,
}

impl Digest {
    pub fn add(&mut self, event: &Event) {
        self.secrets.add_event(event);
        let start = event.start.as_ref();
        if let Some(start) = start.filter(|start| !start.free && start.call.is_none()) {
            self.reached.insert((start.id().clone(), None));
            if let Transition::Enter(lane) = event.then {
                self.reached.insert((start.id().clone(), Some(lane)));
            }
        }
        self.add_answer(event);
        for key in &event.dropped {
            self.close(key);
        }
        for pending in &event.opened {
            let (question, tool) = match &pending.request {
                Request::Question(question) => (question, None),
                Request::Approval(question, call) => (question, Some(call.target.to_string())),
                _ => continue,
            };
            let asked = Asked {
                text: question.text.clone(),
                choices: question.choices.clone(),
                tool,
                assignees: question.assignees.clone(),
            };
            self.concerned.extend(question.assignees.iter().cloned());
            self.open.insert(pending.key, asked);
        }
        if let Transition::End(ending) = &event.then {
            self.error = ending.error().map(|error| error.message);
            let open = std::mem::take(&mut self.open).into_values();
            (self.concerned).extend(open.flat_map(|asked| asked.assignees));
        }
    }

    fn close(&mut self, key: &Key) -> Option<Asked> {
        let asked = self.open.remove(key)?;
        self.concerned.extend(asked.assignees.iter().cloned());
        Some(asked)
    }

    /// Those whose inboxes have changed since the last call.
    pub fn take_assignees(&mut self) -> Vec<String> {
        std::mem::take(&mut self.concerned).into_iter().collect()
    }

    /// An answer that was not understood fills no variable, and is left out.
    fn add_answer(&mut self, event: &Event) -> Option<()> {
        let (key, outcome) = event.settled.as_deref()?;
        let asked = self.close(key)?;
        let mut written = event.changes.iter().filter_map(Change::path);
        let variable = written.find(|path| path.namespace() != namespace::SYSTEM);
        let variable = variable.and_then(|path| Some(path.segments().last()?.to_string()));
        let answer = match outcome {
            Outcome::Answer(answer) => {
                let shown = shown_answer(event, answer);
                let chosen = asked.choices.into_iter().find(|one| one.value == shown);
                chosen.map_or(shown, |choice| choice.label)
            }
            Outcome::Elapsed => TIMED_OUT.to_owned(),
            _ => return None,
        };
        self.answers.push_back(AnswerRecord {
            name: asked.tool.or(variable)?,
            question: asked.text,
            answer,
            by: event.answerer().map(|by| by.name.clone()),
        });
        if self.answers.len() > MOST_ANSWERS {
            self.answers.pop_front();
        }
        Some(())
    }

    /// If the run waits or has ended, and a list would hold it.
    pub fn summary_at_rest(&mut self, run: &Run, record: &RunRecord) -> Option<Summary> {
        let status = run.status();
        let is_listed = status == RunStatus::Waiting || status.is_finished() && !record.plain_chat;
        is_listed.then(|| self.summary(run, record))
    }

    pub(super) fn summary(&mut self, run: &Run, record: &RunRecord) -> Summary {
        self.secrets.add_given_to(run);
        let mask = Mask(self.secrets.redactor());
        let answers = self.answers.iter().map(|given| AnswerRecord {
            name: given.name.clone(),
            question: mask.cut(&given.question, LONGEST_QUESTION),
            answer: mask.cut(&given.answer, LONGEST_VALUE),
            by: given.by.clone(),
        });
        let results = ResultsRecord {
            outputs: outputs(run, &mask),
            answers: answers.collect(),
            error: (self.error.as_ref()).map(|error| mask.cut(error, LONGEST_VALUE)),
            asking: (self.open.values().next()).map(|asked| mask.cut(&asked.text, LONGEST_VALUE)),
        };
        let mut texts = vec![
            record.name.clone(),
            mask.cut(&record.message, LONGEST_VALUE),
        ];
        texts.extend(results.outputs.values().map(cell));
        for given in &results.answers {
            texts.extend([given.question.clone(), given.answer.clone()]);
            texts.extend(given.by.clone());
        }
        texts.extend(record.started_by.clone());
        let open = self.open.values().take(MOST_OPEN_QUESTIONS);
        texts.extend(open.map(|asked| mask.cut(&asked.text, LONGEST_QUESTION)));
        let reached = self.reached.iter().map(|(step, lane)| Reached {
            step: step.to_string(),
            lane: *lane,
        });
        Summary {
            results,
            text: texts.join(" "),
            reached: reached.collect(),
        }
    }
}

/// A list or a record that is too long becomes the start of its text.
fn outputs(run: &Run, mask: &Mask) -> serde_json::Map<String, Json> {
    let Value::Record(outputs) = run.value_at(0, &Path::whole(namespace::OUTPUTS)) else {
        return serde_json::Map::new();
    };
    let shown = |(name, value): (&Name, &Value)| {
        let mut shown = mask.value(std::slice::from_ref(name), value);
        if shown.is_array() || shown.is_object() {
            let text = shown.to_string();
            if text.len() > LONGEST_VALUE {
                shown = Mask::default().cut(&text, LONGEST_VALUE).into();
            }
        }
        (name.to_string(), shown)
    };
    outputs.iter().take(MOST_OUTPUTS).map(shown).collect()
}

/// An output as text.
pub(super) fn cell(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}
