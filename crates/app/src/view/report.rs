//! A run's status and results, for programs.

use baton_api::Report;
use baton_store::RunRecord;

use super::View;
use super::mask::{Mask, mask_of};
use crate::access::Authorized;
use crate::error::Result;

impl View {
    /// Outputs are what the caller ran the workflow for, so no name hides one. Only a secret answer
    /// is kept out of them, unless the file declares that output.
    pub async fn report(&self, run: &Authorized<RunRecord>) -> Result<Report> {
        let log = self.logs.load(run).await?;
        let run = log.current()?;
        let mask = mask_of(&log, &run);
        let mut report = Report {
            id: Some(log.record.id.to_string()),
            offline: log.record.offline,
            ..run.report()
        };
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
        Ok(report)
    }
}
