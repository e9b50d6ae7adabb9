//! Saving a run as a workflow test, and running a workflow's tests.

use std::sync::Arc;

use baton_api::{RunStatus, RunTests, TestResult, TestResults};
use baton_runtime::testing::{Tester, WorkflowTest, tests_in};
use baton_runtime::{SourceFile, read_folder};
use baton_store::{RunRecord, Store};
use tokio::task::block_in_place;

use super::paths::{first_free, slug, write_inside};
use crate::access::{Access, Authorized};
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::run_log::RunLogs;
use crate::sources::Sources;

pub struct Tests {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) logs: RunLogs,
    pub(crate) sources: Arc<Sources>,
}

impl Tests {
    /// Writes the run as a test beside its workflow, and runs that test.
    pub async fn save(
        &self,
        actor: &Actor,
        run: &Authorized<RunRecord>,
        name: &str,
    ) -> Result<TestResult> {
        let (log, library) = (self.logs.load(run).await?, self.sources.library());
        let at_rest = [RunStatus::Completed, RunStatus::Failed, RunStatus::Waiting];
        if !at_rest.contains(&log.current()?.status()) {
            return Err(Error::invalid(
                "only a run that has completed, has failed or is waiting can become a test",
            ));
        }
        let entry = library.entry(&run.workflow).filter(|_| !run.plain_chat);
        let workflow = entry.and_then(|entry| entry.path.as_ref()).ok_or_else(|| {
            Error::invalid("a test lies beside its workflow's file, so save the workflow first")
        })?;
        let test = WorkflowTest::record(&log.fresh, &log.events)?;
        let text = test.to_yaml().map_err(Error::internal)?;
        let folder = self.access.authoring(actor)?;
        let lock = self.store.lock_files().await?;
        let path_of = |name: &str| workflow.with_extension(format!("{name}.test.yaml"));
        let is_free = |name: &str| path_of(name).symlink_metadata().is_err();
        let path = path_of(&first_free(&slug(name, "run"), is_free));
        write_inside(folder, &path, &text)?;
        drop(lock);
        let max_steps = library.check_context().policy.max_steps;
        Ok(block_in_place(|| {
            Tester::new(read_folder(folder), max_steps).run_file(&path, &run.workflow)
        }))
    }

    /// Runs them with no model and no network.
    pub fn run(&self, actor: &Actor, RunTests { workflow, text }: RunTests) -> Result<TestResults> {
        let folder = self
            .sources
            .path()
            .ok_or_else(|| Error::not_found("workflow"))?;
        if text.is_some() {
            self.access.authoring(actor)?;
        }
        let max_steps = self.sources.library().check_context().policy.max_steps;
        Ok(block_in_place(|| {
            let mut files = read_folder(folder);
            files.retain(|file| file.id != workflow || text.is_none());
            files.extend(text.map(|text| SourceFile::new(&workflow, text)));
            let found = tests_in(folder, &files);
            let mut tester = Tester::new(files, max_steps);
            let own = found.iter().filter(|(_, id)| *id == workflow);
            TestResults {
                tests: own
                    .map(|(path, _)| tester.run_file(path, &workflow))
                    .collect(),
                unreached: tester.unreached(&workflow),
            }
        }))
    }
}
