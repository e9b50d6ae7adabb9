//! The one way to start a run: it is authorised, checked, stored, and only then set going.

use std::borrow::Cow;

use baton_engine::{DebugOptions, Script, Secrets};
use baton_runtime::{Entry, Launch, Library, SourceFile, now};
use baton_store::{OverridesRecord, RunRecord};

use super::Runs;
use super::request::{DebugRequest, Input, Source, StartRun, Trigger};
use crate::access::Authorized;
use crate::active_agent::plain_chat;
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;
use crate::runner::CheckedRun;
use crate::sources::workflow;
use crate::view::refuse_to_repeat;

impl Runs {
    pub async fn start(&self, actor: &Actor, request: StartRun) -> Result<Authorized<RunRecord>> {
        let checked = match request {
            StartRun::Fresh {
                source,
                trigger,
                input,
                debug,
            } => {
                self.check_fresh(actor, source, trigger, input, debug)
                    .await?
            }
            StartRun::FromStep(run, rerun) => self.check_rerun(actor, &run, rerun).await?,
        };
        let run = self.access.new_run(actor, checked.record.clone());
        self.runner.begin(checked).await.map(|()| run)
    }

    /// Starts the current file as a job, with this run's message and inputs.
    pub async fn start_again(
        &self,
        actor: &Actor,
        run: &Authorized<RunRecord>,
        may_repeat_calls: bool,
        time_zone: Option<String>,
    ) -> Result<Authorized<RunRecord>> {
        let old = self.logs.load(run).await?;
        if !may_repeat_calls {
            refuse_to_repeat(&old, 0)?;
        }
        let setup = old.fresh.setup();
        let inputs = (setup.inputs.iter()).map(|(name, value)| (name.to_string(), value.to_json()));
        let again = StartRun::Fresh {
            source: Source::Workflow(run.workflow.clone()),
            trigger: Trigger::Again(run.id.clone()),
            input: Input {
                message: setup.message.to_string(),
                inputs: inputs.collect(),
                time_zone: time_zone.or_else(|| setup.time_zone.clone()),
            },
            debug: None,
        };
        self.start(actor, again).await
    }

    async fn check_fresh(
        &self,
        actor: &Actor,
        source: Source,
        trigger: Trigger,
        input: Input,
        debug: Option<DebugRequest>,
    ) -> Result<CheckedRun> {
        let library;
        let (mut agent, mut overrides) = (None, OverridesRecord::default());
        let entry = match source {
            Source::Workflow(id) => {
                library = self.sources.library_for(&id);
                Cow::Borrowed(workflow(&library, &id)?)
            }
            Source::Unsaved { id, text } => {
                library = self.sources.library();
                Cow::Owned(self.unsaved(actor, &library, &id, text)?)
            }
            Source::ActiveAgent(chosen) => {
                overrides = OverridesRecord {
                    model: chosen.model,
                    reasoning_effort: chosen.reasoning_effort,
                    verbosity: chosen.verbosity,
                    structured: chosen.structured,
                };
                let id;
                (id, library) = self.active_agent.with_library().await?;
                Cow::Owned(plain_chat(&library, agent.insert(id)))
            }
        };
        let picks_stand_in = debug.as_ref().is_some_and(|debug| debug.offline);
        let launch = Launch {
            message: input.message,
            inputs: input.inputs,
            time_zone: input.time_zone,
            detail: true,
            debug: match debug {
                Some(debug) => Some(self.debug_options(actor, debug).await?),
                None => None,
            },
            ..Launch::default()
        };
        let (run, bundle) = library.launch(&entry, launch).map_err(Error::CannotStart)?;
        let (chat, origin) = match trigger {
            Trigger::Job => (None, None),
            Trigger::Again(origin) => (None, Some(origin)),
            Trigger::Chat(chat) => (Some(chat.id.clone()), None),
        };
        let name = agent.as_ref().map_or(&entry.document.name, |id| {
            library.entry(id).map_or(id, |agent| &agent.document.name)
        });
        let redactor = Secrets::of(&run, &[]).redactor();
        let record = RunRecord {
            id: new_id(),
            name: name.clone(),
            plain_chat: agent.is_some(),
            workflow: agent.unwrap_or_else(|| entry.document.id.clone()),
            chat,
            message: redactor.words(&run.setup().message).into_owned(),
            offline: self
                .services
                .uses_stand_in(&library, &entry, picks_stand_in)?,
            origin,
            created_at: now(),
        };
        Ok(CheckedRun {
            record,
            bundle,
            overrides,
            run,
            inherited: Vec::new(),
        })
    }

    pub(super) fn unsaved(
        &self,
        actor: &Actor,
        library: &Library,
        id: &str,
        text: String,
    ) -> Result<Entry> {
        self.access.authoring(actor)?;
        Ok(library.check_unsaved(SourceFile::new(id, text)))
    }

    async fn debug_options(&self, actor: &Actor, debug: DebugRequest) -> Result<DebugOptions> {
        let mut debug_options = DebugOptions {
            breakpoints: debug.breakpoints,
            stepping: debug.stepping,
            ..DebugOptions::default()
        };
        if let Some(past) = &debug.pinned {
            let past = self.logs.load(&self.access.run(actor, past).await?).await?;
            debug_options.script = Script::of(past.fresh, &past.events)?;
        }
        Ok(debug_options)
    }
}
