//! The one way to start a run: it is authorised, checked, stored, and only then set going.

use std::borrow::Cow;
use std::sync::Arc;

use baton_api::EntryKind;
use baton_engine::{DebugOptions, Reuse, Run, Secrets, Setup, TriggerKind};
use baton_runtime::{Entry, Launch, Library, SourceFile, now};
use baton_store::{Claims, HeldFiles, OverridesRecord, RunId, RunRecord};
use serde_json::json;

use super::Runs;
use super::request::{DebugRequest, Input, InputFiles, Source, StartRun, Trigger};
use crate::access::{Author, Authorized, Member, refusal_for, workflow_for};
use crate::active_agent::plain_chat;
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;
use crate::runner::CheckedRun;
use crate::sources::Live;
use crate::sync::off_thread;
use crate::view::refuse_to_repeat;

const MOST_ATTACHMENTS: usize = 20;

pub(crate) enum Started {
    Now(Authorized<RunRecord>),
    /// By a request with one of the same keys.
    Earlier(RunId),
}

impl Runs {
    /// With a key, a request that is sent again gives the run that it started before.
    pub async fn start(
        &self,
        actor: &Actor,
        request: StartRun,
        key: Option<String>,
    ) -> Result<Authorized<RunRecord>> {
        let limited_key = actor.limited_key().map(|key| &key.id);
        let key = key.map(|key| json!([actor.owner(), limited_key, request.aim(), key]));
        let claims = Claims {
            keys: key.iter().map(ToString::to_string).collect(),
            due_time: None,
        };
        match self.start_once(actor, request, claims).await {
            Ok(Started::Now(run)) => Ok(run),
            Ok(Started::Earlier(id)) => self.access.run(actor, &id).await,
            Err(error) => Err(refusal_for(actor, error)),
        }
    }

    /// Its refusals may hold what only the file's readers may know.
    pub(crate) async fn start_once(
        &self,
        actor: &Actor,
        request: StartRun,
        mut claims: Claims,
    ) -> Result<Started> {
        let started = async {
            let checked = self.check(actor, request).await?;
            if actor.is_trigger() && checked.run.setup().trigger.kind == TriggerKind::Webhook {
                let key = checked.run.delivery_key(now()).map_err(Error::invalid)?;
                let workflow = &checked.record.workflow;
                (claims.keys)
                    .extend(key.map(|key| json!(["webhook.key", workflow, key]).to_string()));
            }
            let is_private = self.access.is_private(&checked.record).await?;
            let run = self.access.new_run(actor, checked.record.clone());
            let begun = self.runner.begin(checked, claims.clone(), is_private);
            begun.await.map(|()| Started::Now(run))
        };
        let started = started.await;
        // Whatever refuses it now, such as a busy chat or a changed file, it was taken before.
        for key in claims.keys.iter().filter(|_| started.is_err()) {
            if let Some(earlier) = self.store.run_with_key(key, now()).await? {
                return Ok(Started::Earlier(earlier));
            }
        }
        started
    }

    async fn check(&self, actor: &Actor, request: StartRun) -> Result<CheckedRun> {
        let (source, trigger, input, debug) = match request {
            StartRun::Fresh {
                source,
                trigger,
                input,
                debug,
            } => (source, trigger, input, debug),
            StartRun::FromStep(run, rerun) => return self.check_rerun(actor, &run, rerun).await,
            StartRun::Again {
                run,
                may_repeat_calls,
                time_zone,
            } => {
                Member::try_from(actor)?;
                let setup = self.logs.fresh(&run).await?.setup().clone();
                if !may_repeat_calls {
                    let log = self.logs.load(&run).await?;
                    off_thread(move || refuse_to_repeat(&log, &[])).await??;
                }
                let inputs = setup.inputs.iter();
                let input = Input {
                    message: setup.message.to_string(),
                    inputs: (inputs.map(|(name, value)| (name.to_string(), value.to_json())))
                        .collect(),
                    // In another zone, a due time could fall on another day.
                    time_zone: (time_zone.filter(|_| !setup.trigger.is_unattended()))
                        .or_else(|| setup.time_zone.clone()),
                    files: Box::new(InputFiles {
                        attached: setup.files.clone(),
                        ..InputFiles::default()
                    }),
                    history: if run.is_called {
                        setup.history.clone()
                    } else {
                        Vec::new()
                    },
                };
                let debug = setup.debug.as_ref().map(|_| DebugRequest {
                    offline: run.offline,
                    ..DebugRequest::default()
                });
                let source = Source::Workflow(run.workflow.clone());
                (
                    source,
                    Trigger::Again(run.id.clone(), setup.trigger.clone()),
                    input,
                    debug,
                )
            }
        };
        self.check_fresh(actor, source, trigger, input, debug).await
    }

    async fn check_fresh(
        &self,
        actor: &Actor,
        source: Source,
        trigger: Trigger,
        mut input: Input,
        debug: Option<DebugRequest>,
    ) -> Result<CheckedRun> {
        if debug.is_some() {
            Author::try_from(actor)?;
        }
        let mut files = self.take_uploads(actor, &mut input).await?;
        let library;
        let (mut agent, mut overrides) = (None, OverridesRecord::default());
        let mut release = None;
        let entry = match source {
            Source::Workflow(id) => {
                Live { library, release } = self.source_of(&id, debug.is_some()).await?;
                Cow::Borrowed(workflow_for(actor, &library, &id)?)
            }
            Source::Unsaved { id, text } => {
                let saved = self.sources.library();
                let entry = self.unsaved(actor, &saved, &id, text)?;
                if entry.document.kind() == EntryKind::Prompt {
                    library = Arc::new(saved.with_unsaved(entry));
                    Cow::Owned(plain_chat(&library, agent.insert(id)))
                } else {
                    library = saved;
                    Cow::Owned(entry)
                }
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
        let offline = (self.services).uses_stand_in(&library, &entry, picks_stand_in);
        let id = new_id();
        let mut launch = Launch {
            user: actor.as_system_user(),
            run_id: Some(RunId::to_string(&id)),
            run_url: self.url_of(&id),
            message: input.message,
            files: input.files.attached,
            inputs: input.inputs,
            history: input.history,
            time_zone: input.time_zone,
            detail: true,
            trigger: match &trigger {
                Trigger::Chat(_) => baton_engine::Trigger::of_kind(TriggerKind::Chat),
                Trigger::Again(_, own) | Trigger::Unattended(own) if own.is_unattended() => {
                    own.clone()
                }
                _ => Default::default(),
            },
            ..Launch::default()
        };
        let mut past = None;
        if let Some(debug) = debug {
            let mut options = DebugOptions {
                breakpoints: debug.breakpoints,
                stepping: debug.stepping,
                ..DebugOptions::default()
            };
            if let Some(id) = &debug.pinned {
                let log = self.logs.load(&self.access.run(actor, id).await?).await?;
                past = Some(log.fresh.setup().clone());
                files.inherited = Some(id.clone());
                let mut reuse = off_thread(move || Reuse::of(log.fresh, &log.events)).await??;
                reuse.has_stand_in = matches!(offline, Ok(true));
                options.reuse = Some(reuse);
            }
            launch.debug = Some(options);
        }
        let (mut run, bundle) = library.launch(&entry, launch).map_err(Error::CannotStart)?;
        if let Some(past) = past {
            run = starting_like(&run, &past);
        }
        let is_called = matches!(trigger, Trigger::Call);
        let (chat, origin, owner) = match trigger {
            Trigger::Job | Trigger::Call | Trigger::Unattended(_) => (None, None, actor.owner()),
            Trigger::Again(origin, _) => (None, Some(origin), actor.owner()),
            Trigger::Chat(chat) => (Some(chat.id.clone()), None, chat.owner.clone()),
        };
        let name = agent.as_ref().map_or(&entry.document.name, |id| {
            library.entry(id).map_or(id, |agent| &agent.document.name)
        });
        files.origin.clone_from(&origin);
        let redactor = Secrets::of(&run, &[]).redactor();
        let record = RunRecord {
            id,
            name: name.clone(),
            plain_chat: agent.is_some(),
            workflow: agent.unwrap_or_else(|| entry.document.id.clone()),
            chat,
            message: redactor.words(&run.setup().message).into_owned(),
            files: run.setup().own_files(),
            offline: offline?,
            origin,
            created_at: now(),
            test: run.setup().debug.is_some(),
            owner,
            started_by: actor.signature(),
            key: actor.key().map(|key| key.id.clone()),
            release,
            is_called,
        };
        Ok(CheckedRun {
            record,
            bundle,
            overrides,
            run,
            inherited: Vec::new(),
            files,
        })
    }

    /// A test run is of the draft.
    pub(super) async fn source_of(&self, id: &str, is_test: bool) -> Result<Live> {
        match is_test {
            true => Ok(Live::draft(self.sources.library_for(id))),
            false => self.sources.live(id).await,
        }
    }

    /// Puts file values in place of the uploads that the input names.
    async fn take_uploads(&self, actor: &Actor, input: &mut Input) -> Result<HeldFiles> {
        let mut uploads = std::mem::take(&mut input.files.stored);
        if input.files.uploads.len() > MOST_ATTACHMENTS {
            return Err(Error::invalid("a message has a limit of 20 files"));
        }
        for id in &input.files.uploads {
            let upload = self.uploads.find(actor, id).await?;
            input.files.attached.push(upload.file.clone());
            uploads.push(upload);
        }
        // A trigger has no uploads, and a delivery's fields mean what its sender meant.
        for value in input.inputs.values_mut().filter(|_| !actor.is_trigger()) {
            uploads.extend(self.uploads.put_in(actor, value).await?);
        }
        Ok(HeldFiles {
            uploads,
            ..HeldFiles::default()
        })
    }

    pub(crate) fn url_of(&self, id: &RunId) -> Option<String> {
        Some(format!("{}/runs/{id}", self.address.as_ref()?))
    }

    pub(super) fn unsaved(
        &self,
        actor: &Actor,
        library: &Library,
        id: &str,
        text: String,
    ) -> Result<Entry> {
        self.access.authoring(&Author::try_from(actor)?)?;
        Ok(library.check_unsaved(SourceFile::new(id, text)))
    }
}

/// Replies fit only the same prompts, which may hold a chat's earlier turns, its user, its trigger and
/// random numbers. With no message, it has the past run's, and its value for each input that is left empty.
fn starting_like(run: &Run, past: &Setup) -> Run {
    let mut setup = Setup {
        history: past.history.clone(),
        global: past.global.clone(),
        seed: past.seed,
        user: past.user.clone(),
        trigger: past.trigger.clone(),
        ..Setup::clone(run.setup())
    };
    if setup.message.is_empty() {
        setup.message = past.message.clone();
        setup.files = past.files.clone();
        for (name, value) in past.inputs.iter() {
            let given = setup.inputs.get(name);
            if given.is_some_and(|given| given.is_blank() || given.as_text() == Some("")) {
                setup.inputs.set(name.clone(), value.clone());
            }
        }
    }
    Run::new(run.plan().clone(), Arc::new(setup))
}
