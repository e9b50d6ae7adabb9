//! A workflow's `NAME.eval.yaml`, and the tables of cases beside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_api::{CaseTable, CasesFromRuns, EvaluationFile, SaveFile};
use baton_runtime::evaluation::{
    self, Evaluation, Materials, case_of_run, evaluation_path, table_options,
};
use baton_runtime::{Library, read_text};
use baton_store::{RunId, Status, Store, VersionCause, hash};

use super::Files;
use super::paths::{first_free, slug, write_bytes_inside, write_inside};
use crate::access::{Access, Author};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::run_log::RunLogs;
use crate::services::RunServices;
use crate::sources::{Sources, workflow};
use crate::sync::off_thread;

const TABLES: [&str; 5] = ["csv", "tsv", "xlsx", "json", "jsonl"];
const MOST_RUNS: usize = 200;

#[derive(Clone)]
pub struct EvaluationFiles {
    pub(crate) access: Arc<Access>,
    pub(crate) audit: Audit,
    pub(crate) files: Files,
    pub(crate) logs: RunLogs,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) store: Store,
}

fn workflow_path(library: &Library, id: &str) -> Result<PathBuf> {
    let entry = workflow(library, id)?;
    let path = entry
        .path
        .clone()
        .filter(|_| entry.document.agent().is_none());
    path.ok_or_else(|| Error::invalid(format!("`{id}` is an agent, not a workflow")))
}

fn text_at(path: &Path) -> Result<Option<String>> {
    let text = path.exists().then(|| read_text(path));
    text.transpose().map_err(Error::invalid)
}

impl EvaluationFiles {
    pub async fn read(&self, _: &Author, id: &str) -> Result<EvaluationFile> {
        let text = text_at(&evaluation_path(&workflow_path(
            &self.sources.library(),
            id,
        )?))?;
        let (ready, problem) = match self.prepare(id, None).await {
            Ok(ready) => (Some(ready), None),
            Err(Error::Invalid(problem)) => (None, Some(problem)),
            Err(error) => return Err(error),
        };
        let materials = ready.as_ref().map(Evaluation::materials);
        Ok(EvaluationFile {
            revision: text.as_deref().map(hash),
            text: text.unwrap_or_default(),
            cases: ready.as_ref().map_or(0, |ready| ready.tally().total),
            columns: materials.map(Materials::columns).unwrap_or_default(),
            notes: materials.map(|own| own.notes.clone()).unwrap_or_default(),
            problem,
        })
    }

    /// Refuses if the file has changed since it was read.
    pub async fn save(&self, author: &Author, id: &str, file: SaveFile) -> Result<EvaluationFile> {
        let folder = self.access.authoring(author)?;
        let lock = self.store.lock_files().await?;
        let path = evaluation_path(&workflow_path(&self.sources.library(), id)?);
        let found = text_at(&path)?;
        if found.as_ref() != Some(&file.text) {
            if found.as_deref().map(hash) != file.base {
                let reason =
                    "the evaluation's file has changed on disk; close this, and open it again";
                return Err(Error::Conflict(reason.to_owned()));
            }
            let name = format!("{id}.eval");
            if let Some(found) = found {
                self.files
                    .keep(author, &name, VersionCause::Replaced, &found)
                    .await?;
            }
            write_inside(folder, &path, &file.text)?;
            self.files
                .keep(author, &name, VersionCause::Saved, &file.text)
                .await?;
        }
        drop(lock);
        self.read(author, id).await
    }

    /// Of the saved files, or else of a release. Cases, checks and judges are always today's.
    pub(crate) async fn prepare(&self, id: &str, release: Option<u32>) -> Result<Evaluation> {
        let library = self.sources.library();
        let path = evaluation_path(&workflow_path(&library, id)?);
        let files = match (release, workflow(&library, id)?) {
            (Some(number), _) => (self.store.release_files(id, number).await?)
                .ok_or_else(|| Error::not_found("release"))?,
            (None, entry) => library.pin_even_with_problems(entry),
        };
        let text = text_at(&path)?
            .ok_or_else(|| Error::invalid("the workflow has no cases and checks yet"))?;
        let gather =
            move || Materials::gather(files, text, path.parent().unwrap_or(&path), &library);
        self.build(id, off_thread(gather).await?.map_err(Error::invalid)?)
            .await
    }

    pub(crate) async fn build(&self, id: &str, materials: Materials) -> Result<Evaluation> {
        let (library, services) = (self.sources.library_for(id), self.services.get(false));
        let mut folder = workflow_path(&library, id)?;
        folder.pop();
        let built = off_thread(move || Evaluation::new(materials, folder, library.env(), services));
        built.await?.map_err(Error::invalid)
    }

    /// Saves a table beside the workflow, in place of no other file: a name that is taken gets a number.
    pub async fn add_table(
        &self,
        author: &Author,
        id: &str,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<CaseTable> {
        let folder = self.access.authoring(author)?;
        let library = self.sources.library();
        let (path, name) = (workflow_path(&library, id)?, name.to_owned());
        let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
        let (stem, extension) = (slug(stem, "cases"), extension.to_lowercase());
        if !TABLES.contains(&&*extension) {
            return Err(Error::invalid(format!(
                "a table of cases is a `.{}` file",
                TABLES.join("`, `.")
            )));
        }
        let program = workflow(&library, id)?
            .document
            .program()
            .cloned()
            .unwrap_or_default();
        let text = text_at(&evaluation_path(&path))?.unwrap_or_default();
        // A fault in that file is reported when it is saved, and is none of the table's.
        let options = table_options(&text).unwrap_or_default();
        let read = move || {
            (
                evaluation::CaseTable::read(&name, &bytes, &options, &program.inputs),
                bytes,
            )
        };
        let (table, bytes) = off_thread(read).await?;
        let table = table.map_err(Error::invalid)?;
        let _lock = self.store.lock_files().await?;
        let path_of = |stem: &str| path.with_extension(format!("{stem}.{extension}"));
        // The same table is the same request, sent again.
        let is_free = |stem: &str| {
            let path = path_of(stem);
            path.symlink_metadata().is_err() || std::fs::read(&path).is_ok_and(|own| own == bytes)
        };
        let path = path_of(&first_free(&stem, '.', is_free));
        write_bytes_inside(folder, &path, &bytes)?;
        let file = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        self.audit.record(author, "file.save", &file, "cases").await;
        Ok(CaseTable {
            file,
            columns: table.columns(),
            cases: table.cases.len() as u32,
        })
    }

    pub async fn add_runs(
        &self,
        author: &Author,
        CasesFromRuns { workflow, runs }: CasesFromRuns,
    ) -> Result<CaseTable> {
        if runs.len() > MOST_RUNS {
            return Err(Error::invalid(format!("choose {MOST_RUNS} runs at most")));
        }
        let mut lines = String::new();
        for id in runs.into_iter().map(RunId::from) {
            let run = self.access.run(author, &id).await?;
            let has_completed = self.store.run_status(&id).await? == Some(Status::Completed);
            if run.to_inspect()?.workflow != workflow || !has_completed {
                return Err(Error::invalid(
                    "only this workflow's completed runs can become its cases",
                ));
            }
            let log = self.logs.load(&run).await?;
            let case = off_thread(move || case_of_run(&log.fresh, &log.events)).await?;
            let case = case.map_err(|cause| {
                Error::invalid(format!("a run cannot become a case, as {cause}"))
            })?;
            lines += &format!("{case}\n");
        }
        self.add_table(author, &workflow, "runs.jsonl", lines.into())
            .await
    }
}
