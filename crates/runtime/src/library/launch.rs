//! Making a run of a file.

use std::sync::Arc;

use baton_api::{Diagnostic, Severity, Span};
use baton_engine::{Plan, Run, Setup, resolve_inputs_with_files, take_out_secrets};
use baton_fx::{File, Message, Record, Value};
use baton_lang::Linked;

use super::{Entry, Library};
use crate::Bundle;
use crate::bundle::env_record;
use crate::time_zone::zone;

/// What a run starts from.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub message: String,
    /// The message's attachments. The driver's [`Files`](crate::Files) must have their bytes.
    pub files: Vec<File>,
    pub inputs: serde_json::Map<String, serde_json::Value>,
    /// A chat's earlier turns.
    pub history: Vec<Message>,
    pub global: Record,
    /// Whether to record the detail that steps' logs show.
    pub detail: bool,
    pub debug: Option<baton_engine::DebugOptions>,
    /// An IANA name such as `Australia/Sydney`. The workflow's own `timeZone` wins, and with neither it is UTC.
    pub time_zone: Option<String>,
    /// These three are `System.User`, `System.RunId` and `System.RunUrl`.
    pub user: Option<baton_engine::User>,
    pub run_id: Option<String>,
    pub run_url: Option<String>,
    /// `System.Trigger`. By default, it is a job.
    pub trigger: baton_engine::Trigger,
}

/// A reason not to start that has no place in the file.
pub fn refusal(message: impl Into<String>) -> Diagnostic {
    let (severity, span) = (Severity::Error, Span::default());
    Diagnostic {
        severity,
        topic: Default::default(),
        message: message.into(),
        line: 1,
        column: 1,
        span,
        action: None,
        hint: None,
        fix: None,
    }
}

impl Library {
    /// Whether a run of the file may call an agent.
    pub fn needs_model(&self, root: &Entry) -> bool {
        let links = self
            .closure(root)
            .into_iter()
            .flat_map(|entry| &entry.document.facts.links);
        links
            .into_iter()
            .any(|link| matches!(link.to, Linked::Agent(_) | Linked::AnyAgent))
    }

    /// A run that has not taken its first step, with the sources to rebuild it from; or the
    /// file's problems and every other reason why it cannot start.
    pub fn launch(&self, entry: &Entry, launch: Launch) -> Result<(Run, Bundle), Vec<Diagnostic>> {
        let refuse = |reasons: Vec<String>| {
            entry
                .diagnostics
                .iter()
                .cloned()
                .chain(reasons.into_iter().map(refusal))
                .collect::<Vec<_>>()
        };
        if !entry.is_runnable() {
            return Err(refuse(Vec::new()));
        }
        let (plan, bundle) = self.plan(entry).ok_or_else(|| {
            refuse(vec![format!(
                "`{}` is an agent, not a workflow",
                entry.document.id
            )])
        })?;
        (launch.trigger.check_limits())
            .map_err(|limit| refuse(vec![format!("the delivery is refused: {limit}")]))?;
        let named = launch
            .inputs
            .iter()
            .map(|(name, json)| (name.as_str().into(), Value::from_json(json)))
            .collect();
        let time_zone = plan.root().time_zone.clone().or(launch.time_zone);
        let zone = zone(time_zone.as_deref().unwrap_or("UTC"))
            .map_err(|reason| refuse(vec![reason.to_string()]))?;
        let declared = &plan.root().inputs;
        let said = (&*launch.message, &*launch.files);
        let mut inputs = resolve_inputs_with_files(declared, said, named, &zone)
            .map_err(|reasons| refuse(reasons.iter().map(ToString::to_string).collect()))?;
        let setup = Setup {
            message: take_out_secrets(&launch.message, declared, &mut inputs).into(),
            inputs,
            files: launch.files,
            time_zone,
            history: launch.history,
            global: launch.global,
            env: env_record(&bundle.env),
            max_steps: self.check_context.policy.max_steps,
            seed: fastrand::u64(..),
            detail: launch.detail,
            debug: launch.debug,
            user: launch.user,
            run_id: launch.run_id,
            run_url: launch.run_url,
            trigger: launch.trigger,
        };
        Ok((Run::new(Arc::new(plan), Arc::new(setup)), bundle))
    }

    pub fn plan(&self, entry: &Entry) -> Option<(Plan, Bundle)> {
        let documents: Vec<_> = self
            .closure(entry)
            .iter()
            .map(|entry| entry.document.clone())
            .collect();
        let files = documents
            .iter()
            .map(|document| (document.id.clone(), document.source.clone()))
            .collect();
        Some((
            Plan::new(documents)?,
            Bundle {
                files,
                env: self.env.clone(),
                earlier: Vec::new(),
            },
        ))
    }
}
