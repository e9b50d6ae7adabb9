//! The bytes of a run's files, for those who may see them.

use baton_api::RunFile;
use baton_engine::{Event, Outcome, Run, wire_file};
use baton_fx::{File, Value};
use baton_lang::{Path, namespace};
use baton_store::{RunId, RunRecord};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;

use super::View;
use super::fold::{Fold, Pass};
use crate::access::{Authorized, AuthorizedQuestion};
use crate::error::{Error, Result};
use crate::uploads::pieces;

pub struct Download {
    pub file: RunFile,
    pub pieces: BoxStream<'static, Result<Vec<u8>>>,
}

impl View {
    /// Whoever may not inspect the run gets only what it was given, and what it has shown.
    pub async fn download(&self, run: &Authorized<RunRecord>, id: &str) -> Result<Download> {
        if !run.rights().inspect {
            let seen = Seen {
                run: self.logs.fresh(run).await?,
                answers: Vec::new(),
            };
            let files = Pass::new(&self.store, run).fold(seen, |seen| Ok(seen.files()));
            if !files.await?.iter().any(|file| *file.id == *id) {
                return Err(Error::not_found("file"));
            }
        }
        self.stored_download(&run.id, id).await
    }

    pub async fn download_for(&self, asked: &AuthorizedQuestion, id: &str) -> Result<Download> {
        match (self.question(asked).await?.files.iter()).any(|file| file.id == id) {
            true => self.stored_download(&asked.run.id, id).await,
            false => Err(Error::not_found("file")),
        }
    }

    async fn stored_download(&self, run: &RunId, id: &str) -> Result<Download> {
        let stored = self.store.file_of_run(run, id).await?;
        let stored = stored.ok_or_else(|| Error::not_found("file"))?;
        Ok(Download {
            file: wire_file(&stored.file),
            pieces: pieces(self.store.clone(), stored).boxed(),
        })
    }
}

/// Those that it has sent, or has among its outputs.
pub(super) fn shown_files(run: &Run) -> Vec<File> {
    let sent = run.files().into_iter().filter(|(_, is_sent)| *is_sent);
    let outputs: Value = run.value_at(0, &Path::whole(namespace::OUTPUTS));
    sent.map(|(file, _)| file)
        .chain(File::all_in(&outputs))
        .collect()
}

struct Seen {
    run: Run,
    answers: Vec<File>,
}

impl Seen {
    fn files(self) -> Vec<File> {
        [
            shown_files(&self.run),
            self.run.setup().own_files(),
            self.answers,
        ]
        .concat()
    }
}

impl Fold for Seen {
    fn add(&mut self, event: &Event) -> Result<()> {
        if let Some((_, Outcome::Answer(answer))) = event.settled.as_deref() {
            self.answers.extend(File::in_answer(answer));
        }
        Ok(self.run.apply(event)?)
    }
}
