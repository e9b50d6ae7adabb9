//! A model drafts a workflow, or a change of one, from a description. Nothing is saved or run.

mod prompt;

use std::sync::Arc;
use std::time::Duration;

use baton_api::{Diagnostic, Draft, DraftRequest, UNSAVED_WORKFLOW};
use baton_connect::models::NO_MODEL;
use baton_edit::EditableDocument;
use baton_engine::PromptMessage;
use baton_fx::Role;
use baton_lang::Agent;
use baton_runtime::{Entry, Library, SourceFile, ask_agent};

use crate::access::{Access, Author};
use crate::costs::{Costs, DRAFTING};
use crate::error::{Error, Result};
use crate::services::RunServices;
use crate::sources::Sources;
use crate::sync::off_thread;
use crate::written_secrets::first_secret;

const MOST_ROUNDS: u32 = 3;
const LONGEST_ROUND: Duration = Duration::from_secs(300);
const LONGEST_DESCRIPTION: usize = 4_000;
/// The model writes the whole file again.
const LARGEST_WORKFLOW: usize = 32 << 10;
const BLANK: &str = "kind: Workflow\nname: New workflow\nactions: []\n";

pub struct Drafting {
    pub(crate) access: Arc<Access>,
    pub(crate) costs: Costs,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
}

/// The workflow to change, among the files that it may name.
struct Subject {
    library: Arc<Library>,
    old: Entry,
}

/// What came of one reply.
struct Attempt {
    /// What to tell the model, unless nothing is wrong.
    complaint: Option<String>,
    /// The workflow after the change, if the reply can be one.
    changed: Result<Entry>,
}

impl Drafting {
    /// Gives the best of the model's attempts, which may still have problems.
    pub async fn draft(&self, author: &Author, request: DraftRequest) -> Result<Draft> {
        self.access.authoring(author)?;
        let description = request.description.trim();
        let text = request.text.unwrap_or_else(|| BLANK.to_owned());
        self.refuse_at_once(description, &text)?;
        let (library, id) = (self.sources.library(), request.id);
        let subject = Arc::new(off_thread(move || Subject::new(library, id, text)).await??);
        let Subject { library, old } = &*subject;
        let opening = [
            (
                Role::System,
                prompt::instructions(&library.check_context().policy),
            ),
            (Role::User, prompt::request(library, old, description)),
        ];
        let (mut messages, mut attempts) = (opening.to_vec(), Vec::new());
        let mut rounds = 0;
        while rounds < MOST_ROUNDS {
            rounds += 1;
            let yaml = match self.ask(author, &messages).await {
                Ok(reply) => prompt::yaml_in(&reply),
                Err(error) => {
                    attempts.push(Err(error));
                    break;
                }
            };
            let reply = (Role::Assistant, format!("```yaml\n{yaml}```"));
            let subject = subject.clone();
            let attempt = off_thread(move || subject.judge(&yaml)).await?;
            attempts.push(attempt.changed);
            let Some(complaint) = attempt.complaint else {
                break;
            };
            // Only the last attempt goes back, so that the prompt does not grow.
            messages = [&opening[..], &[reply, (Role::User, complaint)]].concat();
        }
        let best = attempts.into_iter().rev().min_by_key(faults);
        let best = best.ok_or_else(|| Error::internal("the model was never asked"))??;
        Ok(Draft {
            text: best.document.source.to_string(),
            diagnostics: best.diagnostics,
            rounds,
        })
    }

    fn refuse_at_once(&self, description: &str, text: &str) -> Result<()> {
        Err(Error::Invalid(match () {
            () if self.services.offline => "this server is set to call no model".to_owned(),
            () if self.services.default_model().is_none() => NO_MODEL.to_owned(),
            () if description.is_empty() => "say what the workflow should do".to_owned(),
            () if description.chars().count() > LONGEST_DESCRIPTION => {
                format!("a description may have {LONGEST_DESCRIPTION} characters at most")
            }
            () if text.len() > LARGEST_WORKFLOW => format!(
                "a workflow of more than {} KiB is too large to change by describing",
                LARGEST_WORKFLOW >> 10
            ),
            () => return Ok(()),
        }))
    }

    /// The default model answers, and has no tools.
    async fn ask(&self, author: &Author, messages: &[(Role, String)]) -> Result<String> {
        let agent = Arc::new(Agent {
            name: "the model".to_owned(),
            ..Agent::default()
        });
        let messages = messages.iter();
        let messages = messages.map(|(role, text)| PromptMessage::new(*role, text));
        let services = self.services.get(false);
        let mut spent = Default::default();
        let asked = ask_agent(&services, agent, messages.collect(), &|_| (), &mut spent);
        let reply = tokio::time::timeout(LONGEST_ROUND, asked).await;
        self.costs.meter(DRAFTING, author.owner())(spent);
        match reply {
            Ok(Ok(reply)) => Ok(reply.text),
            Ok(Err(baton_runtime::CallError::ReplyCut { limit, .. })) => {
                Err(failed(format!("the draft was cut off at {limit}")))
            }
            Ok(Err(error)) => Err(failed(error)),
            Err(_) => Err(failed("the model took more than five minutes")),
        }
    }
}

fn failed(reason: impl ToString) -> Error {
    Error::AgentFailed {
        message: reason.to_string(),
        status: None,
    }
}

/// The errors and then all the problems. No draft is worse than any.
fn faults(attempt: &Result<Entry>) -> (usize, usize) {
    attempt.as_ref().map_or((usize::MAX, 0), |entry| {
        let errors = entry.diagnostics.iter().filter(|found| found.is_blocking());
        (errors.count(), entry.diagnostics.len())
    })
}

fn is_workflow(entry: &Entry) -> bool {
    entry.document.parsed && entry.document.program().is_some()
}

impl Subject {
    fn new(library: Arc<Library>, id: Option<String>, text: String) -> Result<Self> {
        let id = id.as_deref().unwrap_or(UNSAVED_WORKFLOW);
        let old = library.check_unsaved(SourceFile::new(id, text));
        if !is_workflow(&old) {
            let reason = "the text cannot be read as a workflow; undo its last change first";
            return Err(Error::invalid(reason));
        }
        // A file that takes no edits is refused before the model is asked.
        let source = &old.document.source;
        if let Some(line) = first_secret(source) {
            return Err(Error::invalid(format!(
                "line {line} seems to hold a secret, which the model would be sent; read it from `Env` instead"
            )));
        }
        let unchanged = EditableDocument::read(id, source).redraft(source);
        unchanged.map_err(Error::Invalid)?;
        Ok(Self { library, old })
    }

    fn check(&self, text: &str) -> Entry {
        let file = SourceFile::new(&self.old.document.id, text);
        self.library.check_unsaved(file)
    }

    fn judge(&self, yaml: &str) -> Attempt {
        let unusable = || failed("the model's answer was not a workflow; try other words");
        if yaml.len() > 2 * LARGEST_WORKFLOW {
            return Attempt {
                complaint: None,
                changed: Err(unusable()),
            };
        }
        let (written, old) = (self.check(yaml), &self.old);
        // A note that the file had already is not what the person asked about.
        let is_known = |found: &Diagnostic| {
            (old.diagnostics.iter()).any(|known| known.message == found.message)
        };
        let problems = written.diagnostics.iter();
        let mut problems: Vec<_> = problems
            .filter(|found| found.is_blocking() || !is_known(found))
            .collect();
        problems.sort_by_key(|found| !found.is_blocking());
        let has_steps = (written.document.program()).is_some_and(|own| !own.actions.is_empty());
        if !has_steps {
            let complaint = match problems.is_empty() {
                true => "Reply with a whole workflow, with its steps under `actions`.".to_owned(),
                false => prompt::complaint(&problems),
            };
            return Attempt {
                complaint: Some(complaint),
                changed: Err(unusable()),
            };
        }
        let text = EditableDocument::read(&old.document.id, &old.document.source).redraft(yaml);
        Attempt {
            complaint: (!problems.is_empty()).then(|| prompt::complaint(&problems)),
            changed: text.map(|text| self.check(&text)).map_err(Error::Invalid),
        }
    }
}
