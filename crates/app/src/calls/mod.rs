//! Workflows that other programs call as models or as tools. Each call is a stored job, which goes
//! on if its caller leaves.

mod conversation;
mod following;
mod history;
mod pause_choice;
mod reply_text;

use std::sync::Arc;

use baton_api::InputField;
use baton_store::{RunId, RunRecord, Store};
use serde_json::{Map, Value};

use crate::access::{Access, Authorized, is_in_scope, is_open_to};
use crate::error::Result;
use crate::identity::Actor;
use crate::notifications::{Change, Notifications};
use crate::runs::{Input, Runs, Source, StartRun, Trigger};
use crate::sources::Sources;
use crate::view::View;
pub use conversation::Turn;
pub use following::{CallOutcome, StopReason, Unanswered};

#[derive(Clone)]
pub struct Calls {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) notifications: Arc<Notifications>,
    pub(crate) runs: Arc<Runs>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) view: View,
}

/// A workflow, as it would run now.
pub struct Callable {
    pub id: String,
    pub name: String,
    pub description: String,
    /// A secret one has no default.
    pub inputs: Vec<InputField>,
    /// The declared ones.
    pub outputs: Vec<String>,
}

#[derive(Default)]
pub struct Call {
    pub workflow: String,
    pub inputs: Map<String, Value>,
    pub time_zone: Option<String>,
    /// By which a request that is sent again is known.
    pub key: Option<String>,
}

impl Calls {
    /// Those that the actor may start.
    pub async fn workflows(&self, actor: &Actor) -> Result<Vec<Callable>> {
        let library = self.sources.live_library(self.sources.library()).await?;
        let entries = library.entries().map(|(entry, ..)| entry);
        let callable = |entry: &baton_runtime::Entry| {
            let (document, program) = (&entry.document, entry.document.program()?);
            let shown = |input: &InputField| InputField {
                required: input.required && input.default.is_none(),
                default: input.default.clone().filter(|_| !input.secret),
                ..input.clone()
            };
            Some(Callable {
                id: document.id.clone(),
                name: document.name.clone(),
                description: document.description.clone(),
                inputs: program.inputs.iter().map(shown).collect(),
                outputs: program.outputs.clone(),
            })
        };
        Ok(entries
            .filter(|entry| {
                entry.is_runnable()
                    && is_open_to(actor, entry)
                    && is_in_scope(actor, &entry.document.id)
            })
            .filter_map(callable)
            .collect())
    }

    /// Takes the run's message from the input `argument`, which stays an input only if the workflow declares it.
    pub async fn start(
        &self,
        actor: &Actor,
        mut call: Call,
        argument: &str,
    ) -> Result<Authorized<RunRecord>> {
        let program = self.sources.live_program(&call.workflow).await?;
        let message = match program
            .is_some_and(|own| own.inputs.iter().any(|input| input.name == argument))
        {
            true => call.inputs.get(argument).cloned(),
            false => call.inputs.shift_remove(argument),
        };
        let message = message.map(|json| baton_fx::Value::from_json(&json).render());
        self.start_after(actor, &call, message.unwrap_or_default(), Vec::new())
            .await
    }

    async fn start_after(
        &self,
        actor: &Actor,
        call: &Call,
        message: String,
        history: Vec<baton_fx::Message>,
    ) -> Result<Authorized<RunRecord>> {
        let request = StartRun::Fresh {
            source: Source::Workflow(call.workflow.clone()),
            trigger: Trigger::Call,
            input: Input {
                message,
                history,
                inputs: call.inputs.clone(),
                time_zone: call.time_zone.clone(),
                ..Input::default()
            },
            debug: None,
        };
        let run = self.runs.start(actor, request, call.key.clone()).await?;
        self.run(actor, &run.id).await
    }

    /// One that the actor has called.
    pub async fn run(&self, actor: &Actor, id: &RunId) -> Result<Authorized<RunRecord>> {
        self.access.called_run(actor, id).await
    }

    /// It is invalid if the question does not take it, and a conflict if that no longer waits.
    pub async fn answer(&self, run: &Authorized<RunRecord>, key: &str, text: String) -> Result<()> {
        let question = self.access.question_of(run, key).await?;
        self.runs.answer(&question, text, None).await.map(drop)
    }

    /// Stops the run, if that question is still the caller's to answer.
    pub async fn decline(&self, run: &Authorized<RunRecord>, key: &str) -> Result<()> {
        self.access.question_of(run, key).await?.to_answer()?;
        self.runs.cancel(run).await.map(drop)
    }

    /// Ends [`until_answered`](Self::until_answered), on whichever replica that waits.
    pub fn leave_unanswered(&self, run: &Authorized<RunRecord>, why: Unanswered) {
        let reason = match why {
            Unanswered::Dismissed => None,
            Unanswered::Refused(reason) => Some(reason),
        };
        self.notifications
            .publish(Change::Unanswered(run.id.clone(), reason));
    }
}
