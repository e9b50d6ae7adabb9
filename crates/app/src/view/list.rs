//! The list of runs.

use baton_api::{
    Choice, GivenAnswer, Neighbours, PathCounts, Question, RunPage, RunStatus, RunSummary,
};
use baton_store::{AnswerRecord, ListedRun, QuestionRecord, RunFilter, RunList, RunRecord, Status};

use super::limited::limit_error;
use super::mask::Mask;
use super::run::run_info;
use super::{RunQuery, View};
use crate::access::{Authorized, Member, is_author, listed_run};
use crate::error::{Error, Result};

const RUNS_ON_A_PAGE: u32 = 50;
const MOST_RUNS_ON_A_PAGE: u32 = 200;
const MESSAGE_CHARACTERS: usize = 200;

impl View {
    /// The latest first. `before` is the `next` of the page before.
    pub async fn runs(
        &self,
        member: &Member,
        query: RunQuery,
        before: Option<i64>,
        limit: Option<u32>,
    ) -> Result<RunPage> {
        let limit = (limit.unwrap_or(RUNS_ON_A_PAGE)).clamp(1, MOST_RUNS_ON_A_PAGE);
        let list = match self.filter(member, query)? {
            Some(all) => {
                let page = RunFilter {
                    before,
                    limit,
                    ..all
                };
                self.store.runs(&page).await?
            }
            None => RunList::default(),
        };
        Ok(RunPage {
            runs: list
                .runs
                .into_iter()
                .filter_map(|run| summary(member, run))
                .collect(),
            next: list.next.map(|next| next.to_string()),
        })
    }

    pub async fn neighbours(
        &self,
        run: &Authorized<RunRecord>,
        query: RunQuery,
    ) -> Result<Neighbours> {
        let ids = match self.filter(&Member::try_from(&run.actor)?, query)? {
            Some(filter) => self.store.neighbours(&run.id, &filter).await?,
            None => [None, None],
        };
        let [newer, older] = ids.map(|id| id.map(|id| id.to_string()));
        Ok(Neighbours { newer, older })
    }

    pub async fn path_counts(&self, member: &Member, query: RunQuery) -> Result<PathCounts> {
        let mut counts = PathCounts::default();
        let Some(filter) = self.filter(member, query)? else {
            return Ok(counts);
        };
        if filter.workflow.is_none() {
            return Err(Error::invalid("paths are counted for one `workflow`"));
        }
        let tally = self.store.tally_paths(&filter).await?;
        counts.runs = tally.runs;
        for (reached, runs) in tally.reached {
            let step = counts.steps.entry(reached.step).or_default();
            match reached.lane {
                Some(lane) => _ = step.lanes.insert(lane, runs),
                None => step.runs = runs,
            }
        }
        Ok(counts)
    }
}

fn summary(member: &Member, mut run: ListedRun) -> Option<RunSummary> {
    let message = &mut run.record.message;
    if let Some((end, _)) = message.char_indices().nth(MESSAGE_CHARACTERS) {
        message.replace_range(end.., "…");
    }
    if let (Some(error), false) = (&mut run.results.error, is_author(member)) {
        limit_error(&run.record, error);
    }
    Some(RunSummary {
        info: run_info(
            &listed_run(member, run.record, run.sharing)?,
            Some(run.sharing),
        ),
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
        cost: run.cost.map(baton_api::Cost),
        question_count: run.question_count,
        questions: run.questions.into_iter().map(question).collect(),
        outputs: run.results.outputs,
        answers: run.results.answers.into_iter().map(answer).collect(),
        error: run.results.error,
    })
}

fn answer(given: AnswerRecord) -> GivenAnswer {
    GivenAnswer {
        name: given.name,
        question: given.question,
        answer: given.answer,
        by: given.by,
    }
}

pub(super) fn question(asked: QuestionRecord) -> Question {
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
        assignees: asked.assignees,
        wants_file: asked.wants_file,
    };
    Mask::default().question(&mut question);
    question
}
