//! A run's status and results, for programs.

use std::collections::HashSet;

use baton_api::Report;
use baton_fx::{Message, Role};
use baton_store::RunRecord;

use super::View;
use super::downloads::shown_files;
use super::fold::Pass;
use super::limited::limit_report;
use super::mask::Mask;
use super::replay::Replay;
use crate::access::Authorized;
use crate::error::Result;

impl View {
    pub async fn report(&self, run: &Authorized<RunRecord>) -> Result<Report> {
        let (replay, record) = (Replay::new(self.logs.fresh(run).await?), run.clone());
        let mut report = Pass::new(&self.store, run)
            .fold(replay, move |replay| Ok(report(&record, replay)))
            .await?;
        if !run.rights().inspect {
            limit_report(run, &mut report);
        }
        Ok(report)
    }

    /// All that was said before it and in it, as a run that follows it is to remember that.
    pub(crate) async fn conversation(&self, run: &Authorized<RunRecord>) -> Result<Vec<Message>> {
        let (replay, own) = (
            Replay::new(self.logs.fresh(run).await?),
            Message::new(Role::User, &run.message),
        );
        let said = |Replay { run, .. }| {
            Ok([run.setup().history.clone(), vec![own], run.transcript()].concat())
        };
        Pass::new(&self.store, run).fold(replay, said).await
    }
}

/// Outputs are what the caller ran the workflow for, so no name hides one. Only a secret answer
/// is kept out of them, unless the file declares that output.
fn report(record: &Authorized<RunRecord>, mut replay: Replay) -> Report {
    let (mask, run) = (replay.mask(), replay.run);
    let mut report = Report {
        id: Some(record.id.to_string()),
        offline: record.offline,
        release: record.release,
        ..run.report()
    };
    if !record.rights().inspect {
        let shown: HashSet<_> = shown_files(&run).into_iter().map(|file| file.id).collect();
        report.files.retain(|file| shown.contains(&*file.id));
    }
    let outputs = report.outputs.as_object_mut().into_iter().flatten();
    outputs
        .filter(|(name, _)| !run.plan().root().outputs.contains(name))
        .for_each(|(_, output)| run.secret_answers().json(output));
    mask.whole(&mut report.variables);
    for question in report.question.iter_mut().chain(&mut report.questions) {
        Mask::default().question(question);
    }
    if let Some(error) = &mut report.error {
        error.message = mask.text(&error.message);
    }
    report
}
