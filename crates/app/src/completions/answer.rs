//! Running the agent. Its answer is the text of each of its turns, trimmed, with a blank line
//! between them: a stream cannot take back what a model wrote before it called a tool.

use std::sync::Arc;

use baton_api::{Report, RunStatus, Usage};
use baton_engine::refusal_status;
use baton_engine::{Event, Outcome, REJECT, Run};
use baton_runtime::OnUsage;
use baton_runtime::{Driver, ReplyPiece, Services};
use tokio::sync::watch;

use crate::error::{Error, Result};

const BETWEEN_TURNS: &str = "\n\n";

#[derive(Default)]
pub struct Answer {
    pub text: String,
    /// Whether a limit on its length cut it off.
    pub cut: bool,
    pub usage: Usage,
    /// If a workflow answered.
    pub report: Option<Report>,
}

/// The answer so far.
#[derive(Default)]
pub struct Written {
    pub text: String,
    /// Blank space that is given out only if more text follows it.
    space: String,
    turn_has_text: bool,
}

impl Written {
    fn add(
        &mut self,
        ReplyPiece {
            offset, mut text, ..
        }: ReplyPiece<'_>,
    ) {
        self.turn_has_text &= offset > 0;
        if !self.turn_has_text {
            text = text.trim_start();
            self.space = if self.text.is_empty() {
                ""
            } else {
                BETWEEN_TURNS
            }
            .to_owned();
        }
        let (words, space) = text.split_at(text.trim_end().len());
        if !words.is_empty() {
            self.text.extend([&std::mem::take(&mut self.space), words]);
            self.turn_has_text = true;
        }
        self.space.push_str(space);
    }
}

/// Nobody is there to approve a tool call, so each that needs it is rejected. Of a `structured`
/// agent's turns, only the last counts.
pub(super) async fn answer(
    run: Run,
    services: Arc<Services>,
    structured: bool,
    written: watch::Sender<Written>,
    on_usage: OnUsage,
) -> Result<Answer> {
    let (mut total, mut turns) = (Answer::default(), Vec::new());
    let gather = |event: &Event| {
        event.usage().into_iter().for_each(&*on_usage);
        if let Some((_, Outcome::Reply(reply))) = event.settled.as_deref() {
            total.usage += reply.usage();
            total.cut = reply.cut;
            if !reply.text.trim().is_empty() && (reply.calls.is_empty() || !structured) {
                turns.push(reply.text.trim().to_owned());
            }
        }
    };
    let mut driver = Driver::new(run, services, gather);
    driver.on_reply_piece =
        Arc::new(move |piece| written.send_modify(|written| written.add(piece)));
    driver.drive().await?;
    while let Some(question) = driver.run().questions().pop() {
        driver.answer(&question.key, REJECT).await?;
        driver.drive().await?;
    }
    let report = driver.run().report();
    drop(driver);
    match report.status {
        RunStatus::Completed => Ok(Answer {
            text: turns.join(BETWEEN_TURNS),
            ..total
        }),
        _ => Err(failure(
            report.error.map(|error| error.message).unwrap_or_default(),
        )),
    }
}

fn failure(message: String) -> Error {
    let status = refusal_status(&message);
    Error::AgentFailed { message, status }
}
