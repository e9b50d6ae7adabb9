//! Starting, following and stopping evaluations. One that loses its server is taken up by the next.

use std::sync::Arc;
use std::time::Duration;

use baton_api::{EvaluationStatus, EvaluationSummary, NewEvaluation};
use baton_connect::models::NO_MODEL;
use baton_runtime::evaluation::{Evaluation, Tally};
use baton_runtime::now;
use baton_store::{EvaluationLease, EvaluationRecord, EvaluationState, Store, StoredEvaluation};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::access::{Access, Author};
use crate::costs::Costs;
use crate::error::{Error, Result};
use crate::files::EvaluationFiles;
use crate::ids::new_id;
use crate::services::RunServices;
use crate::sync::to_the_end;

const LEASE_MS: i64 = 8_000;
const BETWEEN_RENEWALS: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Evaluations {
    pub(crate) store: Store,
    pub(crate) costs: Costs,
    pub(crate) access: Arc<Access>,
    pub(crate) services: Arc<RunServices>,
    pub files: EvaluationFiles,
    /// Tells those that run here to see whether they are still wanted.
    pub(crate) stopped: watch::Sender<()>,
    pub(crate) stopping: CancellationToken,
}

fn summary(
    StoredEvaluation {
        record,
        state,
        tally,
    }: StoredEvaluation,
) -> EvaluationSummary {
    EvaluationSummary {
        id: record.id,
        release: record.release,
        started_by: record.started_by,
        started_at: record.started_at,
        status: match state {
            EvaluationState::Running => EvaluationStatus::Running,
            EvaluationState::Finished => EvaluationStatus::Finished,
            EvaluationState::Stopped => EvaluationStatus::Stopped,
        },
        checks_revision: record.checks_revision,
        score: tally.score(),
    }
}

impl Evaluations {
    /// Gives its id.
    pub async fn start(
        &self,
        author: &Author,
        NewEvaluation { workflow, release }: NewEvaluation,
    ) -> Result<String> {
        self.access.authoring(author)?;
        let (evaluation, services) = (
            self.files.prepare(&workflow, release).await?,
            &self.services,
        );
        match evaluation.needs_model() {
            true if services.offline => {
                return Err(Error::invalid("this server is set to call no model"));
            }
            true if services.default_model().is_none() => return Err(Error::invalid(NO_MODEL)),
            _ => {}
        }
        let record = EvaluationRecord {
            id: new_id(),
            workflow,
            release,
            owner: author.owner(),
            started_by: author.signature(),
            started_at: now(),
            checks_revision: evaluation.checks_revision(),
        };
        let (own, tally, id) = (self.clone(), evaluation.tally(), record.id.clone());
        let lease = EvaluationLease {
            evaluation: id.clone(),
            holder: new_id(),
        };
        to_the_end(async move {
            let content = (evaluation.materials(), &tally);
            if !own
                .store
                .add_evaluation(&record, content, &lease, now() + LEASE_MS)
                .await?
            {
                let reason = "an evaluation of this workflow is running; wait for it, or stop it";
                return Err(Error::Conflict(reason.to_owned()));
            }
            tokio::spawn(own.drive(record, lease, evaluation, tally));
            Ok(id)
        })
        .await
    }

    pub async fn list(&self, _: &Author, workflow: &str) -> Result<Vec<EvaluationSummary>> {
        Ok(self
            .store
            .evaluations(workflow)
            .await?
            .into_iter()
            .map(summary)
            .collect())
    }

    pub async fn read(&self, _: &Author, id: &str) -> Result<baton_api::Evaluation> {
        let summary = summary(self.stored(id).await?);
        let cases = self
            .store
            .case_outcomes(id)
            .await?
            .into_iter()
            .map(Into::into)
            .collect();
        Ok(baton_api::Evaluation { summary, cases })
    }

    /// The cases that are done keep their results, and no other starts.
    pub async fn stop(&self, _: &Author, id: &str) -> Result<()> {
        self.stored(id).await?;
        self.store.stop_evaluation(id).await?;
        self.stopped.send_replace(());
        Ok(())
    }

    pub async fn delete(&self, _: &Author, id: &str) -> Result<()> {
        self.stored(id).await?;
        self.store.delete_evaluation(id).await?;
        self.stopped.send_replace(());
        Ok(())
    }

    async fn stored(&self, id: &str) -> Result<StoredEvaluation> {
        (self.store.evaluation(id).await?).ok_or_else(|| Error::not_found("evaluation"))
    }

    /// After a fault the lease lapses, and the evaluation is taken up again.
    async fn drive(
        self,
        record: EvaluationRecord,
        lease: EvaluationLease,
        evaluation: Evaluation,
        mut tally: Tally,
    ) -> Result<()> {
        let mut stopped = self.stopped.subscribe();
        let done = self.store.case_outcomes(&record.id).await?;
        let done: Vec<_> = done.iter().map(|case| case.number).collect();
        let mut running =
            Arc::new(evaluation).run(&done, self.costs.meter(&record.workflow, record.owner));
        let mut renewals = tokio::time::interval(BETWEEN_RENEWALS);
        renewals.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let case = tokio::select! {
                biased;
                () = self.stopping.cancelled() => return Ok(self.store.renew_evaluation(&lease, 0).await.map(drop)?),
                _ = stopped.changed() => None,
                _ = renewals.tick() => None,
                case = running.next() => Some(case),
            };
            let is_held = match case {
                None => {
                    self.store
                        .renew_evaluation(&lease, now() + LEASE_MS)
                        .await?
                }
                Some(Some(Ok(case))) => {
                    tally.add(&case);
                    self.store.add_case_outcome(&lease, &case, &tally).await?
                }
                Some(Some(Err(breakdown))) => {
                    self.store.stop_evaluation(&record.id).await?;
                    return Err(Error::internal(breakdown));
                }
                Some(None) => false,
            };
            if !is_held {
                return Ok(());
            }
        }
    }

    /// Goes on for ever. A fault has been logged, and the next look tries again.
    pub(crate) async fn take_up_the_abandoned(&self) {
        loop {
            let ids = self
                .store
                .abandoned_evaluations(now())
                .await
                .map_err(Error::from);
            for id in ids.unwrap_or_default() {
                let _ = Box::pin(self.take_up(id)).await;
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
    }

    /// One with `live` steps is stopped, as the cases that were cut short may have had their effects.
    async fn take_up(&self, id: String) -> Result<()> {
        let lease = EvaluationLease {
            evaluation: id.clone(),
            holder: new_id(),
        };
        if !self
            .store
            .take_evaluation(&lease, now(), now() + LEASE_MS)
            .await?
        {
            return Ok(());
        }
        let StoredEvaluation { record, tally, .. } = self.stored(&id).await?;
        let Some(materials) = self.store.evaluation_materials(&id).await? else {
            return Ok(());
        };
        match self.files.build(&record.workflow, materials).await {
            Ok(evaluation) if !evaluation.has_live_calls() && !self.services.offline => {
                tokio::spawn(self.clone().drive(record, lease, evaluation, tally));
                Ok(())
            }
            _ => Ok(self.store.stop_evaluation(&id).await?),
        }
    }
}
