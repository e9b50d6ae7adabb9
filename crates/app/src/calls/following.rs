//! Following a called run until its caller is to be told something.

use std::time::Duration;

use baton_api::{PartContent, Question, ReplyPart, Report, RunStatus, RunUpdate, RunView, Usage};
use baton_runtime::now;
use baton_store::RunRecord;
use tokio::sync::{broadcast, watch};

use super::Calls;
use super::reply_text::ReplyText;
use crate::access::Authorized;
use crate::completions::Written;
use crate::error::{Error, Result};
use crate::view::FeedItem;

/// A run in a `Wait` step is looked at when it has been quiet for so long.
const QUIET: Duration = Duration::from_millis(300);
/// A caller is not kept through a longer `Wait`.
const LONGEST_WAIT_MS: i64 = 30_000;

/// Why the caller hears no more for now.
pub enum StopReason {
    Completed,
    /// With a sentence.
    Failed(String),
    /// The caller may answer it with text.
    Asks(Question),
    /// For other people, for a file or for a time. It has a sentence that says so.
    Waits(String),
}

pub struct CallOutcome {
    pub stop_reason: StopReason,
    pub report: Report,
    /// Each file that the run has sent, with its address.
    pub downloads: Vec<String>,
    /// The run's page, if the server knows its own address.
    pub address: Option<String>,
    /// Of the events that were new to the caller.
    pub usage: Usage,
    /// The number of the last event.
    pub cursor: u64,
}

pub enum Unanswered {
    Dismissed,
    /// With the reason.
    Refused(String),
}

impl CallOutcome {
    /// The question, with all that somebody needs in order to answer it in words.
    pub fn prompt(question: &Question) -> String {
        let mut parts = vec![question.text.clone()];
        parts.extend(
            (question.details.as_ref()).map(|details| format!("```json\n{details:#}\n```")),
        );
        let choices: Vec<_> = question
            .choices
            .iter()
            .map(|choice| format!("- {}", choice.label))
            .collect();
        parts.extend((!choices.is_empty()).then(|| choices.join("\n")));
        parts.join("\n\n")
    }
}

fn parts(updates: &[RunUpdate]) -> impl Iterator<Item = &ReplyPart> {
    updates.iter().filter_map(|update| match update {
        RunUpdate::Said { part } => Some(part),
        _ => None,
    })
}

impl Calls {
    /// Adds to `written` what the run says after the event `after`: whole messages, or also replies
    /// as they are written. It is rebuilt from its first event, so that its state fits what was told.
    pub async fn follow(
        &self,
        run: &Authorized<RunRecord>,
        after: u64,
        written: &watch::Sender<Written>,
        streams: bool,
    ) -> Result<CallOutcome> {
        let mut view = self.view.unstarted(run).await?;
        let mut follower = self.view.follow(run, 0).await?.without_gathering();
        let (mut reply_text, mut usage, mut may_wait) =
            (ReplyText::new(written), Usage::default(), false);
        let waits_until = loop {
            let item = match may_wait {
                true => tokio::time::timeout(QUIET, follower.next()).await.ok(),
                false => Some(follower.next().await),
            };
            match item.transpose()? {
                Some(FeedItem::Events {
                    updates,
                    is_at_rest,
                    ..
                }) => {
                    for updates in updates {
                        view.cursor += 1;
                        if view.cursor > after {
                            self.append_updates(run, &updates, &mut reply_text, &mut usage);
                        }
                        updates.into_iter().for_each(|update| view.apply(update));
                    }
                    if is_at_rest {
                        break None;
                    }
                    may_wait = view.steps.iter().any(|step| step.waits_until.is_some());
                }
                Some(FeedItem::Draft(draft, offset)) if streams && draft.shown => {
                    reply_text.draft(draft.step, &draft.text, offset)
                }
                Some(FeedItem::Draft(..)) => {}
                Some(FeedItem::Gone) => return Err(Error::not_found("run")),
                None => match self.view.report(run).await?.waits_until {
                    Some(until)
                        if until > now() + LONGEST_WAIT_MS || !view.questions.is_empty() =>
                    {
                        break Some(until);
                    }
                    _ => may_wait = false,
                },
            }
        };
        reply_text.finish();
        Ok(CallOutcome {
            stop_reason: self.stop_reason(run, &view, waits_until).await?,
            report: self.view.report(run).await?,
            downloads: (view
                .parts
                .iter()
                .filter_map(|part| self.download(run, part)))
            .collect(),
            address: self.runs.url_of(&run.id),
            usage,
            cursor: view.cursor,
        })
    }

    fn download(&self, run: &RunRecord, part: &ReplyPart) -> Option<String> {
        let PartContent::File { file } = &part.content else {
            return None;
        };
        let origin = self.runs.address.as_deref().unwrap_or_default();
        Some(format!(
            "{}: {origin}/api/runs/{}/files/{}",
            file.name, run.id, file.id
        ))
    }

    /// `updates` are those of one event.
    fn append_updates(
        &self,
        run: &RunRecord,
        updates: &[RunUpdate],
        reply_text: &mut ReplyText<'_>,
        usage: &mut Usage,
    ) {
        for part in parts(updates) {
            if let PartContent::Text { text } = &part.content {
                reply_text.say(part.step, text);
            } else if let Some(link) = self.download(run, part) {
                reply_text.say(part.step, &link);
            }
        }
        for update in updates {
            match *update {
                RunUpdate::ModelFinished {
                    step,
                    tokens,
                    input_tokens,
                    cost,
                } => {
                    let output_tokens = tokens - input_tokens;
                    *usage += Usage {
                        input_tokens,
                        output_tokens,
                        cost,
                    };
                    reply_text.close(step);
                }
                RunUpdate::StepEnded { step, .. } => reply_text.close(step),
                _ => {}
            }
        }
    }

    async fn stop_reason(
        &self,
        run: &Authorized<RunRecord>,
        view: &RunView,
        waits_until: Option<i64>,
    ) -> Result<StopReason> {
        for question in view
            .questions
            .iter()
            .filter(|question| !question.wants_file)
        {
            if question.assignees.is_empty()
                || self
                    .access
                    .question_of(run, &question.key)
                    .await?
                    .may_answer()
                    .is_ok()
            {
                return Ok(StopReason::Asks(question.clone()));
            }
        }
        Ok(match (view.status, view.questions.front()) {
            (RunStatus::Completed, _) => StopReason::Completed,
            (RunStatus::Cancelled, _) => StopReason::Failed("The run was cancelled.".to_owned()),
            (RunStatus::Failed, _) => StopReason::Failed(
                view.error
                    .clone()
                    .map(|error| error.message)
                    .unwrap_or_default(),
            ),
            (_, Some(question)) if question.assignees.is_empty() => StopReason::Waits(format!(
                "The run waits for a file, which can be given in Baton: {}",
                question.text
            )),
            (_, Some(question)) => StopReason::Waits(format!(
                "The run waits for {} to answer: {}",
                question.assignees.join(", "),
                question.text
            )),
            (_, None) => {
                let until = jiff::Timestamp::from_second(waits_until.unwrap_or(0) / 1000)
                    .unwrap_or_default();
                StopReason::Waits(format!("The run waits until {until}."))
            }
        })
    }

    /// Ends when the question no longer waits, or the caller has left it unanswered. It listens from
    /// the moment that it is called.
    pub fn until_answered<'a>(
        &'a self,
        run: &'a Authorized<RunRecord>,
        key: &'a str,
        after: u64,
    ) -> impl Future<Output = Result<Option<Unanswered>>> + 'a {
        let mut notices = self.notifications.unanswered.subscribe();
        let closes = move |update: &RunUpdate| match update {
            RunUpdate::Answered { key: own, .. } | RunUpdate::TimedOut { key: own } => own == key,
            other => matches!(other, RunUpdate::Ended { .. }),
        };
        async move {
            let mut follower = self.view.follow(run, after).await?;
            loop {
                tokio::select! {
                    item = follower.next() => match item? {
                        FeedItem::Events { updates, .. } if updates.iter().flatten().any(closes) => return Ok(None),
                        FeedItem::Gone => return Err(Error::not_found("run")),
                        _ => {}
                    },
                    notice = notices.recv() => match notice {
                        Ok((id, reason)) if id == run.id => return Ok(Some(reason.map_or(Unanswered::Dismissed, Unanswered::Refused))),
                        Err(broadcast::error::RecvError::Closed) => return Ok(Some(Unanswered::Dismissed)),
                        _ => {}
                    },
                }
            }
        }
    }
}
