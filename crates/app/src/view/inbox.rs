//! The questions that wait for somebody, and one question with what its run has said.

use std::collections::VecDeque;

use baton_api::{
    InboxEntry, InboxPage, PartContent, Question, QuestionEnd, QuestionView, RunUpdate,
};
use baton_engine::Event;
use baton_store::{InboxPlace, InboxRow};

use super::View;
use super::fold::{Fold, Pass};
use super::list::question;
use super::updates::updates;
use crate::access::{AuthorizedQuestion, Member, trays};
use crate::error::{Error, Result};

const QUESTIONS_ON_A_PAGE: u32 = 25;
const MOST_QUESTIONS_ON_A_PAGE: u32 = 200;
const MOST_MESSAGES: usize = 200;

impl View {
    /// The latest first. `before` is the `next` of the page before.
    pub async fn inbox(
        &self,
        member: &Member,
        before: Option<&str>,
        limit: Option<u32>,
    ) -> Result<InboxPage> {
        let limit = (limit.unwrap_or(QUESTIONS_ON_A_PAGE)).clamp(1, MOST_QUESTIONS_ON_A_PAGE);
        let malformed = || Error::invalid("`before` must be the `next` of a page");
        let before = before.map(|text| place(text).ok_or_else(malformed));
        let (trays, before) = (trays(member), before.transpose()?);
        let mut rows = self.store.inbox(&trays, before, limit + 1).await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let last = rows.last().filter(|_| has_more);
        let entry = |row: InboxRow| InboxEntry {
            run: row.run.id.to_string(),
            name: row.run.name,
            asked_at: row.place[0],
            question: question(row.question),
        };
        Ok(InboxPage {
            next: last.map(|row| row.place.map(|part| part.to_string()).join(".")),
            questions: rows.into_iter().map(entry).collect(),
        })
    }

    pub async fn question(&self, asked: &AuthorizedQuestion) -> Result<QuestionView> {
        let (run, key) = (&asked.run, asked.key);
        let trays = trays(&Member::try_from(&run.actor)?);
        let story = Story {
            key: key.to_string(),
            ..Story::default()
        };
        let story = Pass::new(&self.store, run).fold(story, Ok).await?;
        let (asked_at, question) = story.asked.ok_or_else(|| Error::not_found("question"))?;
        let next = self.store.next_in_inbox(&trays, &run.id, key).await?;
        Ok(QuestionView {
            entry: InboxEntry {
                run: run.id.to_string(),
                name: run.name.clone(),
                asked_at,
                question,
            },
            messages: story.messages.into(),
            files: story.files.into(),
            sources: story.sources.into(),
            earlier_messages: story.earlier_messages,
            may_answer: story.closed.is_none() && asked.may_answer().is_ok(),
            closed: story.closed,
            may_open_run: asked.may_open_run(),
            next: next.map(|key| key.to_string()),
        })
    }
}

fn place(text: &str) -> Option<InboxPlace> {
    let parts: Option<Vec<i64>> = text.split('.').map(|part| part.parse().ok()).collect();
    parts?.try_into().ok()
}

/// A run as far as one of its questions. What it says once that has closed is not an assignee's to read.
#[derive(Default)]
struct Story {
    key: String,
    messages: VecDeque<String>,
    files: VecDeque<baton_api::RunFile>,
    sources: VecDeque<(u64, Vec<baton_api::Passage>)>,
    earlier_messages: u64,
    asked: Option<(i64, Question)>,
    closed: Option<QuestionEnd>,
}

impl Fold for Story {
    fn add(&mut self, event: &Event) -> Result<()> {
        if self.is_complete() {
            return Ok(());
        }
        let updates = updates(event);
        self.closed = updates.iter().find_map(|update| self.end(update, event.at));
        for update in updates.into_iter().filter(|_| self.closed.is_none()) {
            match update {
                RunUpdate::Said { part } => match part.content {
                    PartContent::Text { text } => self.messages.push_back(text),
                    PartContent::File { file } => self.files.push_back(file),
                    PartContent::Sources { passages } => {
                        let said = self.earlier_messages + self.messages.len() as u64;
                        self.sources.push_back((said, passages));
                    }
                    _ => {}
                },
                RunUpdate::Asked { question } if question.key == self.key => {
                    self.asked = Some((event.at, question));
                }
                _ => {}
            }
        }
        (self.sources).drain(..self.sources.len().saturating_sub(MOST_MESSAGES));
        (self.files).drain(..self.files.len().saturating_sub(MOST_MESSAGES));
        while self.messages.len() > MOST_MESSAGES {
            self.messages.pop_front();
            self.earlier_messages += 1;
        }
        Ok(())
    }

    fn is_complete(&self) -> bool {
        self.closed.is_some()
    }
}

impl Story {
    fn end(&self, update: &RunUpdate, at: i64) -> Option<QuestionEnd> {
        let (_, question) = self.asked.as_ref()?;
        Some(match update {
            RunUpdate::Answered { key, answer, by } if *key == self.key => match answer {
                Some(answer) => {
                    let chosen = question.choices.iter().find(|one| one.value == *answer);
                    QuestionEnd::Answered {
                        answer: chosen.map_or(answer, |choice| &choice.label).clone(),
                        by: by.clone(),
                        at,
                    }
                }
                None => QuestionEnd::Withdrawn,
            },
            RunUpdate::TimedOut { key } if *key == self.key => QuestionEnd::TimedOut,
            RunUpdate::Ended { .. } => QuestionEnd::Withdrawn,
            _ => return None,
        })
    }
}
