//! A new run that starts from the state before a step of another, which stays as it is.

use std::sync::Arc;

use baton_api::{Rerun, RerunSource};
use baton_engine::{DebugOptions, Inheritance, Run, Setup};
use baton_runtime::{Bundle, env_record, now};
use baton_store::{HeldFiles, RunRecord};

use super::Runs;
use super::edits::read_edits;
use crate::access::{Admin, Authorized};
use crate::active_agent::plain_chat;
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;
use crate::run_log::RunLog;
use crate::runner::CheckedRun;
use crate::sources::{Live, workflow};
use crate::sync::off_thread;
use crate::view::refuse_to_repeat;

impl Runs {
    pub(super) async fn check_rerun(
        &self,
        actor: &Actor,
        origin: &Authorized<RunRecord>,
        request: Rerun,
    ) -> Result<CheckedRun> {
        let old = self.logs.load(origin.to_inspect()?).await?;
        let bundle = self.store.bundle(&old.bundle).await?;
        let mut setup = Setup::clone(old.fresh.setup());
        let is_draft = matches!(request.source, RerunSource::Draft { .. });
        let mut record = RunRecord {
            id: new_id(),
            origin: Some(origin.id.clone()),
            created_at: now(),
            test: is_draft || setup.debug.is_some(),
            started_by: actor.signature(),
            key: actor.key().map(|key| key.id.clone()),
            is_called: false,
            ..old.record.clone()
        };
        let mut asked = (old.events.iter().flat_map(|event| &event.opened))
            .filter_map(|pending| pending.request.inquiry());
        if !request.variables.is_empty()
            && !record.test
            && Admin::try_from(actor).is_err()
            && asked.any(|asked| !asked.assignees.is_empty())
        {
            let reason = "this run had an assigned question, so only an admin may change its variables; that could stand in for an approval";
            return Err(Error::Forbidden(reason.to_owned()));
        }
        // A chat that has moved on would lose what its later turns have left in `Global`.
        if let Some(chat) = &record.chat
            && (record.test
                || !origin.is_own()
                || !self.store.is_latest_turn(chat, &origin.id).await?)
        {
            record.chat = None;
        }
        if record.chat.is_none() {
            record.owner = actor.owner();
        }
        (setup.run_id, setup.run_url) = (Some(record.id.to_string()), self.url_of(&record.id));
        let next = match &request.source {
            RerunSource::Original => {
                record.offline |= self.services.offline;
                Bundle {
                    earlier: Vec::new(),
                    ..bundle.clone()
                }
            }
            RerunSource::Current => self.new_sources(actor, &mut record, None).await?,
            RerunSource::Draft { text } => self.new_sources(actor, &mut record, Some(text)).await?,
        };
        setup.env = env_record(&next.env);
        setup.max_steps = self.sources.library().check_context().policy.max_steps;
        setup.debug = record.test.then(|| DebugOptions {
            breakpoints: request.breakpoints.clone(),
            stepping: false,
            ..setup.debug.unwrap_or_default()
        });
        off_thread(move || inherit(old, request, record, [bundle, next], setup)).await?
    }

    /// What would run now. A stand-in that has answered goes on answering.
    async fn new_sources(
        &self,
        actor: &Actor,
        record: &mut RunRecord,
        unsaved: Option<&String>,
    ) -> Result<Bundle> {
        let library;
        Live {
            library,
            release: record.release,
        } = match unsaved.is_some() || record.plain_chat {
            true => Live::draft(self.sources.library()),
            false => self.source_of(&record.workflow, record.test).await?,
        };
        let entry = match unsaved {
            Some(text) => &self.unsaved(actor, &library, &record.workflow, text.clone())?,
            None if record.plain_chat => &plain_chat(&library, &record.workflow),
            None => workflow(&library, &record.workflow)?,
        };
        let planned = library.plan(entry).filter(|_| entry.is_runnable());
        let (_, bundle) = planned.ok_or_else(|| Error::CannotStart(entry.diagnostics.clone()))?;
        record.offline |= (self.services).uses_stand_in(&library, entry, record.offline)?;
        Ok(bundle)
    }
}

fn inherit(
    old: RunLog,
    request: Rerun,
    record: RunRecord,
    [mut bundle, next]: [Bundle; 2],
    setup: Setup,
) -> Result<CheckedRun> {
    let inheritance = Inheritance::new(&old.fresh, &old.events, request.step)?;
    let consent = match request.confirmed {
        true => Ok(()),
        false => refuse_to_repeat(&old, &inheritance.is_kept),
    };
    bundle.follow_with(next, inheritance.generation());
    let plan = bundle.plan();
    let plan = plan.ok_or_else(|| Error::invalid("the new source is not a workflow"))?;
    let fresh = Run::new(Arc::new(plan), Arc::new(setup));
    let edits = |run: &Run, thread| read_edits(run, thread, &request.variables);
    let (run, inherited) = inheritance.hand_over(&fresh, edits, record.created_at)?;
    // Nobody is asked for consent to a rerun that cannot be.
    consent.map(|()| CheckedRun {
        files: HeldFiles {
            inherited: record.origin.clone(),
            ..HeldFiles::default()
        },
        record,
        bundle,
        overrides: old.overrides,
        run,
        inherited,
    })
}
