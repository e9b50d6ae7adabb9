//! Publishing a workflow, and choosing which of its releases is live.

use std::sync::Arc;

use baton_api::{CurrentRelease, NewRelease, PinnedFile, Release, ReleaseFiles, ReleaseList};
use baton_runtime::{Entry, Library, SourceFile, now};
use baton_store::{ReleaseRecord, Store, hash};
use serde_json::json;

use super::{Files, Tests};
use crate::access::Author;
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::sources::{Sources, workflow};
use crate::sync::{off_thread, to_the_end};

const LONGEST_NOTE: usize = 2_000;

#[derive(Clone)]
pub struct Releases {
    pub(crate) audit: Audit,
    pub(crate) files: Files,
    pub(crate) sources: Arc<Sources>,
    pub(crate) store: Store,
    pub(crate) tests: Tests,
}

fn listed(
    ReleaseRecord {
        number,
        note,
        author,
        at,
    }: ReleaseRecord,
) -> Release {
    Release {
        number,
        note,
        author,
        at,
    }
}

fn revision(files: &[(String, String)]) -> String {
    hash(&json!(files).to_string())
}

/// `action` is what cannot be done if it has a problem.
fn runnable<'a>(library: &'a Library, id: &str, action: &'static str) -> Result<&'a Entry> {
    let entry = workflow(library, id)?;
    match entry.document.program() {
        _ if !entry.is_runnable() => Err(Error::HasProblems(action, entry.diagnostics.clone())),
        Some(_) => Ok(entry),
        None => Err(Error::invalid(format!(
            "`{id}` is an agent, which is published with each workflow that names it"
        ))),
    }
}

impl Releases {
    pub async fn list(&self, _: &Author, workflow: &str) -> Result<ReleaseList> {
        Ok(ReleaseList {
            current: self.sources.live_number(workflow).await?,
            releases: (self.store.releases(workflow).await?.into_iter().map(listed)).collect(),
        })
    }

    /// Without a number, what publishing would pin.
    pub async fn files(&self, _: &Author, id: &str, number: Option<u32>) -> Result<ReleaseFiles> {
        let library = match number {
            Some(number) => Arc::new(self.sources.release(id, number).await?),
            None => self.sources.library(),
        };
        let entry = workflow(&library, id)?;
        let files = library.pin(entry);
        Ok(ReleaseFiles {
            revision: revision(&files),
            files: files
                .into_iter()
                .map(|(id, text)| PinnedFile { id, text })
                .collect(),
            diagnostics: entry.diagnostics.clone(),
        })
    }

    /// What is checked and tested is what is pinned, whatever is saved meanwhile.
    pub async fn publish(
        &self,
        author: &Author,
        new: NewRelease,
        key: Option<String>,
    ) -> Result<Release> {
        let (own, author) = (self.clone(), author.clone());
        to_the_end(async move {
            let wish = json!(["publish", new]);
            let checked = own.check(&new).await;
            let lock = own.store.lock_files().await?;
            let add = async {
                let (pinned, id) = (checked?, &new.workflow);
                let latest = own
                    .store
                    .releases(id)
                    .await?
                    .first()
                    .map_or(0, |latest| latest.number);
                let release = ReleaseRecord {
                    number: latest + 1,
                    note: new.note.as_deref().unwrap_or_default().trim().to_owned(),
                    author: author.signature(),
                    at: now(),
                };
                own.store.add_release(&lock, id, &release, &pinned).await?;
                own.sources.note_live(&lock, id, Some(release.number));
                let detail = format!("release {}", release.number);
                own.audit
                    .record(&author, "release.publish", id, &detail)
                    .await;
                Ok(listed(release))
            };
            own.files
                .once(&author, &lock, key.as_deref(), wish, add)
                .await
        })
        .await
    }

    /// Gives the files to pin.
    async fn check(&self, new: &NewRelease) -> Result<Vec<(String, String)>> {
        if new
            .note
            .as_ref()
            .is_some_and(|note| note.chars().count() > LONGEST_NOTE)
        {
            return Err(Error::invalid("a note has a limit of 2,000 characters"));
        }
        let (library, id) = (self.sources.library(), new.workflow.clone());
        let pinned = library.pin(runnable(&library, &id, "it cannot be published")?);
        if new
            .revision
            .as_ref()
            .is_some_and(|seen| *seen != revision(&pinned))
        {
            let reason = "one of its files has changed meanwhile; look at the changes once more";
            return Err(Error::Conflict(reason.to_owned()));
        }
        // A test's name may fit two workflows, so those with such ids must be known too.
        let namesakes = library.entries().iter().map(|entry| &entry.document);
        let namesakes = namesakes.filter(|other| {
            other
                .id
                .strip_prefix(&id)
                .is_some_and(|rest| rest.starts_with('.'))
        });
        let mut files = SourceFile::all(&pinned);
        files.extend(
            (namesakes.filter(|other| pinned.iter().all(|(own, _)| *own != other.id)))
                .map(|other| SourceFile::new(&other.id, &*other.source)),
        );
        let (tests, folder) = (
            self.tests.clone(),
            self.sources.path().map(ToOwned::to_owned),
        );
        let results =
            off_thread(move || tests.run_on(&folder.unwrap_or_default(), files, &id)).await?;
        match results
            .tests
            .iter()
            .find_map(|test| Some((&test.name, test.differences.first()?)))
        {
            Some((name, difference)) => Err(Error::invalid(format!(
                "it cannot be published, as the test `{name}` fails: {difference}"
            ))),
            None => Ok(pinned),
        }
    }

    /// Runs that have begun go on as they began.
    pub async fn make_live(
        &self,
        author: &Author,
        CurrentRelease {
            workflow: id,
            number,
        }: CurrentRelease,
    ) -> Result<()> {
        let (own, author) = (self.clone(), author.clone());
        to_the_end(async move {
            let lock = own.store.lock_files().await?;
            workflow(&own.sources.library(), &id)?;
            runnable(
                &own.sources.release(&id, number).await?,
                &id,
                "that release can no longer run",
            )?;
            own.store.set_live_release(&lock, &id, Some(number)).await?;
            own.sources.note_live(&lock, &id, Some(number));
            let detail = format!("release {number}");
            own.audit
                .record(&author, "release.restore", &id, &detail)
                .await;
            Ok(())
        })
        .await
    }

    /// From now on, its file runs as it stands.
    pub async fn withdraw(&self, author: &Author, id: String) -> Result<()> {
        let (own, author) = (self.clone(), author.clone());
        to_the_end(async move {
            own.sources
                .withdraw(&own.store.lock_files().await?, &id)
                .await?;
            own.audit.record(&author, "release.withdraw", &id, "").await;
            Ok(())
        })
        .await
    }
}
