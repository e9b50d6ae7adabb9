//! A new run that starts from the state before a step of another, which stays as it is.

use std::sync::Arc;

use baton_api::{Rerun, RerunSource};
use baton_engine::{Event, Run};
use baton_fx::Value;
use baton_lang::Path;
use baton_runtime::{Bundle, now};
use baton_store::RunRecord;

use super::Runs;
use crate::access::Authorized;
use crate::active_agent::plain_chat;
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;
use crate::runner::CheckedRun;
use crate::sources::workflow;
use crate::view::refuse_to_repeat;

impl Runs {
    pub(super) async fn check_rerun(
        &self,
        actor: &Actor,
        origin: &Authorized<RunRecord>,
        request: Rerun,
    ) -> Result<CheckedRun> {
        let old = self.logs.load(origin).await?;
        let cut = old.start_of(request.step)?;
        let mut bundle = self.store.bundle(&old.bundle).await?;
        let mut record = RunRecord {
            id: new_id(),
            origin: Some(origin.id.clone()),
            created_at: now(),
            ..old.record.clone()
        };
        let next = match request.source {
            RerunSource::Original => Bundle {
                earlier: Vec::new(),
                ..bundle.clone()
            },
            RerunSource::Current => self.new_sources(actor, &mut record, None)?,
            RerunSource::Draft { text } => self.new_sources(actor, &mut record, Some(text))?,
        };
        // The inherited steps are moved up to now, so that the new run's times have no gap in them.
        let delay = record.created_at - old.events[cut].at;
        let moved = |event: &Event| Event {
            at: event.at + delay,
            ..event.clone()
        };
        let mut inherited: Vec<Event> = old.events[..cut].iter().map(moved).collect();
        bundle.follow_with(next, old.after(cut)?.generation());
        let plan = bundle.plan();
        let plan = plan.ok_or_else(|| Error::invalid("the new source is not a workflow"))?;
        let mut run = Run::new(Arc::new(plan), old.fresh.setup().clone());
        inherited.iter().try_for_each(|event| run.apply(event))?;
        let edit = |(path, json): (&String, &serde_json::Value)| {
            Ok((
                Path::parse(path).map_err(Error::invalid)?,
                Value::from_json(json),
            ))
        };
        let edits = request.variables.iter().map(edit).collect::<Result<_>>()?;
        let switch = run.rerun(old.events[cut].thread, edits, record.created_at);
        let switch = switch.map_err(Error::invalid)?;
        run.apply(&switch)?;
        inherited.push(switch);
        if !request.confirmed {
            refuse_to_repeat(&old, cut)?;
        }
        Ok(CheckedRun {
            record,
            bundle,
            overrides: old.overrides,
            run,
            inherited,
        })
    }

    /// The files as they are now. It also decides anew whether the stand-in answers.
    fn new_sources(
        &self,
        actor: &Actor,
        record: &mut RunRecord,
        unsaved: Option<String>,
    ) -> Result<Bundle> {
        let library = self.sources.library();
        let entry = match unsaved {
            Some(text) => &self.unsaved(actor, &library, &record.workflow, text)?,
            None if record.plain_chat => &plain_chat(&library, &record.workflow),
            None => workflow(&library, &record.workflow)?,
        };
        let planned = library.plan(entry).filter(|_| entry.is_runnable());
        let (_, bundle) = planned.ok_or_else(|| Error::CannotStart(entry.diagnostics.clone()))?;
        let keeps_stand_in = record.offline && self.services.default_model().is_none();
        record.offline = self
            .services
            .uses_stand_in(&library, entry, keeps_stand_in)?;
        Ok(bundle)
    }
}
