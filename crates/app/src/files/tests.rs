//! Saving a run as a workflow test, and running a workflow's tests.

use std::path::Path;
use std::sync::Arc;

use baton_api::{RunTests, TestResult, TestResults};
use baton_runtime::testing::{Tester, tests_in};
use baton_runtime::{SourceFile, read_folder, read_text};
use baton_store::{RunRecord, Status, Store};
use tokio::task::block_in_place;

use super::paths::{first_free, slug, write_inside};
use crate::access::{Access, Author, Authorized};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::run_log::RunLogs;
use crate::sources::Sources;

#[derive(Clone)]
pub struct Tests {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) audit: Audit,
    pub(crate) bases: Arc<baton_knowledge::Bases>,
    pub(crate) logs: RunLogs,
    pub(crate) sources: Arc<Sources>,
}

impl Tests {
    /// Writes the run as a test beside its workflow, if that test passes.
    pub async fn save(&self, run: &Authorized<RunRecord>, name: &str) -> Result<TestResult> {
        let author = Author::try_from(&run.actor)?;
        let folder = self.access.authoring(&author)?;
        let at_rest = [Status::Completed, Status::Failed, Status::Waiting];
        let status = self.store.run_status(&run.id).await?;
        if status.is_some_and(|status| !at_rest.contains(&status)) {
            return Err(Error::invalid(
                "only a run that has completed, has failed or is waiting can become a test",
            ));
        }
        let (log, library) = (self.logs.load(run).await?, self.sources.library());
        let entry = library.entry(&run.workflow).filter(|_| !run.plain_chat);
        let workflow = entry.and_then(|entry| entry.path.as_ref()).ok_or_else(|| {
            Error::invalid("a test lies beside its workflow's file, so save the workflow first")
        })?;
        let max_steps = library.check_context().policy.max_steps;
        let recorded = block_in_place(|| {
            Tester::new(read_folder(folder), max_steps).record(
                &run.workflow,
                &log.fresh,
                &log.events,
            )
        });
        let text = recorded.map_err(Error::invalid)?;
        let _lock = self.store.lock_files().await?;
        let path_of = |name: &str| workflow.with_extension(format!("{name}.test.yaml"));
        // The same test under the same name is the same request, sent again.
        let is_free = |name: &str| {
            path_of(name).symlink_metadata().is_err()
                || read_text(&path_of(name)).is_ok_and(|saved| saved == text)
        };
        let path = path_of(&first_free(&slug(name, "run"), '-', is_free));
        write_inside(folder, &path, &text)?;
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        self.audit
            .record(&author, "file.save", &name, "a test")
            .await;
        Ok(TestResult {
            name,
            differences: Vec::new(),
            marked: Vec::new(),
        })
    }

    /// Runs them with no model and no network.
    pub fn run(
        &self,
        author: &Author,
        RunTests { workflow, text }: RunTests,
    ) -> Result<TestResults> {
        let folder = self
            .sources
            .path()
            .ok_or_else(|| Error::not_found("workflow"))?;
        if text.is_some() {
            self.access.authoring(author)?;
        }
        Ok(block_in_place(|| {
            let mut files = read_folder(folder);
            files.retain(|file| file.id != workflow || text.is_none());
            files.extend(text.map(|text| SourceFile::new(&workflow, text)));
            self.run_on(folder, files, &workflow)
        }))
    }

    /// `files` stand in for those of the folder.
    pub(super) fn run_on(
        &self,
        folder: &Path,
        files: Vec<SourceFile>,
        workflow: &str,
    ) -> TestResults {
        let max_steps = self.sources.library().check_context().policy.max_steps;
        let (found, bases) = (tests_in(folder, &files), self.bases.clone());
        let mut tester = Tester::new(files, max_steps).searching(move |asked| bases.search(asked));
        let own = found.iter().filter(|(_, id)| id == workflow);
        TestResults {
            tests: own
                .map(|(path, _)| tester.run_file(path, workflow))
                .collect(),
            unreached: tester.unreached(workflow),
        }
    }
}
