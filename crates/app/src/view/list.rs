//! The list of runs.

use baton_api::{Choice, Question, RunPage, RunStatus, RunSummary};
use baton_store::{ListedRun, QuestionRecord, RunFilter, RunList, Status};

use super::View;
use super::mask::Mask;
use super::run::run_info;
use crate::error::Result;

const RUNS_ON_A_PAGE: u32 = 50;
const MOST_RUNS_ON_A_PAGE: u32 = 200;
const MESSAGE_CHARACTERS: usize = 200;

pub struct RunQuery {
    pub workflow: Option<String>,
    pub status: Option<RunStatus>,
    pub tests: bool,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: Option<u32>,
}

impl View {
    /// The latest first.
    pub async fn runs(&self, query: RunQuery) -> Result<RunPage> {
        let filter = RunFilter {
            workflow: query.workflow.filter(|id| !id.is_empty()),
            status: query
                .status
                .and_then(|status| Status::named(status.as_str())),
            tests: query.tests,
            before: query.before,
            limit: (query.limit.unwrap_or(RUNS_ON_A_PAGE)).clamp(1, MOST_RUNS_ON_A_PAGE),
        };
        let list = match (query.status, filter.status) {
            // No stored run is ever `rejected`.
            (Some(_), None) => RunList::default(),
            _ => self.store.runs(&filter).await?,
        };
        Ok(RunPage {
            runs: list.runs.into_iter().map(summary).collect(),
            next: list.next.map(|next| next.to_string()),
        })
    }
}

fn summary(mut run: ListedRun) -> RunSummary {
    let message = &mut run.record.message;
    if let Some((end, _)) = message.char_indices().nth(MESSAGE_CHARACTERS) {
        message.replace_range(end.., "…");
    }
    RunSummary {
        info: run_info(&run.record),
        status: match run.status {
            Status::Queued => RunStatus::Queued,
            Status::Running => RunStatus::Running,
            Status::Waiting => RunStatus::Waiting,
            Status::Completed => RunStatus::Completed,
            Status::Failed => RunStatus::Failed,
            Status::Cancelled => RunStatus::Cancelled,
        },
        ended_at: run.ended_at,
        tokens: run.tokens,
        question_count: run.question_count,
        questions: run.questions.into_iter().map(question).collect(),
    }
}

fn question(asked: QuestionRecord) -> Question {
    let choices = asked.choices.into_iter().map(|choice| Choice {
        value: choice.value,
        label: choice.label,
    });
    let mut question = Question {
        id: asked.id,
        key: asked.key,
        step: asked.step,
        text: asked.text,
        choices: choices.collect(),
        allow_free_text: asked.allow_free_text,
        default: asked.default,
        details: asked.details,
        secret: asked.secret,
    };
    Mask::default().question(&mut question);
    question
}
