//! What started a run, as `System.Trigger` has it.

use baton_fx::{EvalError, Record, Value};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::builder::EventBuilder;
use crate::convert::record;
use crate::{Run, Setup};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trigger {
    pub kind: TriggerKind,
    /// A schedule's, or the one that a delivery's sender gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduled_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Value::is_blank")]
    pub body: Value,
    #[serde(skip_serializing_if = "Record::is_empty")]
    pub headers: Record,
    #[serde(skip_serializing_if = "Record::is_empty")]
    pub query: Record,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerKind {
    Chat,
    #[default]
    Job,
    Schedule,
    Webhook,
}

#[derive(Debug, thiserror::Error)]
#[error("`webhook.key` cannot be worked out: {0}")]
pub struct KeyError(String);

impl Trigger {
    pub fn of_kind(kind: TriggerKind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    pub(crate) fn is_job(&self) -> bool {
        *self == Self::default()
    }

    /// Whether nobody was there to start it.
    pub fn is_unattended(&self) -> bool {
        matches!(self.kind, TriggerKind::Schedule | TriggerKind::Webhook)
    }

    pub fn check_limits(&self) -> Result<(), EvalError> {
        self.body.check_limits()
    }
}

impl Setup {
    pub(crate) fn trigger_value(&self) -> Value {
        let trigger = &self.trigger;
        let kind = match trigger.kind {
            TriggerKind::Chat => "chat",
            TriggerKind::Job => "job",
            TriggerKind::Schedule => "schedule",
            TriggerKind::Webhook => "webhook",
        };
        let local = |time| Value::DateTime(self.zone().to_datetime(time));
        record([
            ("Kind", kind.into()),
            (
                "Id",
                trigger.id.as_deref().map_or(Value::Blank, Value::from),
            ),
            (
                "ScheduledAt",
                trigger.scheduled_at.map_or(Value::Blank, local),
            ),
            ("Body", trigger.body.clone()),
            ("Headers", trigger.headers.clone().into()),
            ("Query", trigger.query.clone().into()),
        ])
    }
}

impl Run {
    /// What `webhook.key` gives before the first step. A blank is no key, or all deliveries that
    /// lack the field would be taken for one.
    pub fn delivery_key(&self, now: i64) -> Result<Option<String>, KeyError> {
        let key = (self.plan().root().webhook.as_ref()).and_then(|hook| hook.key.as_ref());
        let Some((key, thread)) = key.zip(self.threads.get(&0)) else {
            return Ok(None);
        };
        let mut builder = EventBuilder::new(self, 0, thread, now);
        let text = builder.text(key);
        let text = text.map_err(|fault| KeyError(builder.discreet_error(&fault.message)))?;
        Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
    }
}
