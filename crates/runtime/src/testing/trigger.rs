//! `System.Trigger`, as a test or a command line gives it.

use baton_engine::{Trigger, TriggerKind};
use baton_fx::Record;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct GivenTrigger {
    pub kind: TriggerKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduled_at: Option<jiff::Timestamp>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub body: Value,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub headers: Map<String, Value>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub query: Map<String, Value>,
}

impl From<&GivenTrigger> for Trigger {
    fn from(given: &GivenTrigger) -> Self {
        let value = baton_fx::Value::from_json;
        Self {
            kind: given.kind,
            id: given.id.clone(),
            scheduled_at: given.scheduled_at,
            body: value(&given.body),
            headers: (given.headers.iter())
                .map(|(name, json)| (name.to_lowercase().into(), value(json)))
                .collect(),
            query: (given.query.iter())
                .map(|(name, json)| (name.as_str().into(), value(json)))
                .collect(),
        }
    }
}

impl From<&Trigger> for GivenTrigger {
    fn from(trigger: &Trigger) -> Self {
        let fields = |record: &Record| {
            (record.iter())
                .map(|(name, value)| (name.to_string(), value.to_json()))
                .collect()
        };
        Self {
            kind: trigger.kind,
            id: trigger.id.clone(),
            scheduled_at: trigger.scheduled_at,
            body: trigger.body.to_json(),
            headers: fields(&trigger.headers),
            query: fields(&trigger.query),
        }
    }
}
