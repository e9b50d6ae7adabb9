//! A workflow test as it is written in a `*.test.yaml` file.

use std::collections::BTreeMap;

use baton_api::RunStatus;
use baton_engine::{Found, Hit, HttpResponse, Outcome, Plan, Reply, Script, ToolItem, ToolOutput};
use baton_lang::Op;
use baton_lang::yaml::{self, Data, Node};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{GivenTrigger, TestError};
use crate::Env;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkflowTest {
    #[serde(skip_serializing_if = "is_default")]
    pub message: String,
    /// The attachments of the message.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: Map<String, Value>,
    /// A chat's earlier turns, as `{role, text}`.
    #[serde(skip_serializing_if = "is_default")]
    pub history: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub global: Map<String, Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub env: Env,
    /// What `Rand` and `GUID` draw from, in hexadecimal.
    #[serde(skip_serializing_if = "is_default")]
    pub seed: Option<String>,
    /// What `Now` gives.
    #[serde(skip_serializing_if = "is_default")]
    pub now: Option<jiff::Timestamp>,
    #[serde(rename = "timeZone", skip_serializing_if = "is_default")]
    pub time_zone: Option<String>,
    /// `System.User`, who also gives the answers.
    #[serde(skip_serializing_if = "is_default")]
    pub user: Option<baton_engine::User>,
    #[serde(skip_serializing_if = "is_default")]
    pub trigger: GivenTrigger,
    /// What each step's agent, tool or service says, call by call.
    #[serde(skip_serializing_if = "is_default")]
    pub replies: BTreeMap<String, Vec<Value>>,
    #[serde(skip_serializing_if = "is_default")]
    pub answers: BTreeMap<String, Vec<Value>>,
    pub expect: Expectation,
}

/// Only what is given is compared.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    /// `completed` unless it is given.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<RunStatus>,
    /// The id of the step that fails.
    #[serde(rename = "failsAt", skip_serializing_if = "is_default")]
    pub fails_at: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub messages: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "is_default")]
    pub outputs: Option<Value>,
    /// The text or the rows of each file that it makes, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Option<Map<String, Value>>,
    /// The documents that it shows as sources, each once, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub sources: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Option<Vec<Value>>,
}

/// `42` needs no quotes, and a structured reply may be written as YAML.
pub(crate) fn text_of(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// The node as JSON, with what is text as it was spelt. In `place`, `*` stands for any name or item.
pub(crate) fn as_meant(node: &Node, place: &str) -> Value {
    const TEXTS: [&str; 15] = [
        ".message",
        ".trigger.id",
        ".trigger.headers.*",
        ".trigger.query.*",
        ".seed",
        ".user.id",
        ".user.name",
        ".user.groups.*",
        ".env.*",
        ".history.*.text",
        ".answers.*.*",
        ".replies.*.*",
        ".expect.failsAt",
        ".expect.messages.*",
        ".expect.steps.*",
    ];
    match (&node.data, node.text()) {
        (_, Some(text)) if place == ".expect.status" => text.to_ascii_lowercase().into(),
        (_, Some(text)) if TEXTS.contains(&place) => text.into(),
        // An input that is declared as a number is converted when the run starts.
        (_, Some(text)) if place == ".inputs.*" && node.is_respelt() => text.into(),
        (Data::Scalar { .. }, _) => node.json(),
        _ if place == ".message" => node.json().to_string().into(),
        (Data::List(items), _) => {
            let place = format!("{place}.*");
            items.iter().map(|item| as_meant(item, &place)).collect()
        }
        (Data::Map(entries), _) => {
            let is_by_name = [
                ".env",
                ".answers",
                ".replies",
                ".inputs",
                ".trigger.headers",
                ".trigger.query",
            ]
            .contains(&place);
            let inner = |key: &str| format!("{place}.{}", if is_by_name { "*" } else { key });
            (entries.iter())
                .filter(|entry| !(place.is_empty() && entry.value.is_null()))
                .map(|entry| (&*entry.key, as_meant(&entry.value, &inner(&entry.key))))
                .collect()
        }
    }
}

impl WorkflowTest {
    pub fn parse(text: &str) -> Result<Self, TestError> {
        let root = yaml::parse(text).map_err(|error| TestError::NotYaml {
            line: yaml::line_of(text, error.span.start),
            cause: error.message,
        })?;
        root.entry("expect").ok_or(TestError::NoExpectation)?;
        Ok(serde_json::from_value(as_meant(&root, ""))?)
    }

    pub fn to_yaml(&self) -> Result<String, TestError> {
        super::yaml::write(self)
    }

    pub(super) fn script(&self, plan: &Plan) -> Result<Script, TestError> {
        let op_of =
            |name: &str| (plan.op_of(name)).ok_or_else(|| TestError::NoStep(name.to_owned()));
        let read = |lists: &BTreeMap<String, Vec<Value>>, is_answer: bool| {
            let list = |(step, written): (&String, &Vec<Value>)| {
                let op = Some(op_of(step)?).filter(|_| !is_answer);
                Ok((
                    step.clone(),
                    written.iter().map(|value| outcome(value, op)).collect(),
                ))
            };
            lists.iter().map(list).collect::<Result<_, TestError>>()
        };
        Ok(Script {
            replies: read(&self.replies, false)?,
            answers: read(&self.answers, true)?,
        })
    }
}

/// Without an `op`, it is an answer.
fn outcome(written: &Value, op: Option<&Op>) -> Outcome {
    let only = |key: &str| written.as_object().filter(|map| map.len() == 1)?.get(key);
    let item = |item: &Value| {
        item["uri"].as_str().map_or_else(
            || ToolItem::Text(text_of(item)),
            |uri| ToolItem::Uri(uri.to_owned()),
        )
    };
    match op {
        _ if only("timesOut").is_some() => Outcome::Elapsed,
        None => Outcome::Answer(text_of(written)),
        _ if let Some(cause) = only("fails") => Outcome::Failed(text_of(cause)),
        _ if let Some(cause) = only("unreachable") => Outcome::Unsent(text_of(cause)),
        Some(Op::Tool(_)) if only("needsApproval").is_some() => Outcome::NeedsApproval,
        Some(Op::Tool(_)) if let Some(error) = only("toolError") => {
            Outcome::Tool(ToolOutput::error(text_of(error)))
        }
        Some(Op::Tool(_)) if let Some(Value::Array(items)) = only("items") => {
            Outcome::Tool(ToolOutput {
                items: items.iter().map(item).collect(),
                failed: false,
            })
        }
        Some(Op::Tool(_)) => Outcome::Tool(ToolOutput::text(text_of(written))),
        Some(Op::Http(_)) => Outcome::Http(
            match written["status"]
                .as_u64()
                .and_then(|status| status.try_into().ok())
            {
                None => HttpResponse {
                    status: 200,
                    headers: Vec::new(),
                    body: text_of(written),
                },
                Some(status) => HttpResponse {
                    status,
                    headers: written["headers"]
                        .as_object()
                        .into_iter()
                        .flatten()
                        .map(|(name, value)| (name.clone(), text_of(value)))
                        .collect(),
                    body: written.get("body").map(text_of).unwrap_or_default(),
                },
            },
        ),
        Some(Op::Search(_)) => Outcome::Found(Found {
            hits: hits(written),
            notes: Vec::new(),
        }),
        Some(_)
            if let Some(searched) = only("searched")
                .filter(|own| own["sources"].is_array() && own.get("reply").is_some()) =>
        {
            Outcome::Reply(Reply {
                sources: hits(&searched["sources"]),
                ..Reply::free("scripted", text_of(&searched["reply"]))
            })
        }
        Some(_) => Outcome::Reply(Reply {
            cut: only("truncated").is_some(),
            ..Reply::free("scripted", text_of(only("truncated").unwrap_or(written)))
        }),
    }
}

fn hits(written: &Value) -> Vec<Hit> {
    let hit = |row: &Value| Hit {
        source: row.get("Source").map(text_of).unwrap_or_default(),
        page: row["Page"].as_u64().and_then(|page| page.try_into().ok()),
        text: text_of(row.get("Text").unwrap_or(row)),
        score: row["Score"].as_f64().unwrap_or(1.0),
    };
    let rows = written.as_array().map(Vec::as_slice);
    rows.unwrap_or(std::slice::from_ref(written))
        .iter()
        .map(hit)
        .collect()
}

pub(super) fn written(outcome: &Outcome) -> Value {
    let item = |item: &ToolItem| match item {
        ToolItem::Text(text) => json!(text),
        ToolItem::Uri(uri) => json!({"uri": uri}),
    };
    match outcome {
        Outcome::Reply(reply) if reply.cut => json!({"truncated": reply.text}),
        Outcome::Reply(Reply { text, sources, .. }) if !sources.is_empty() => {
            json!({"searched": {"reply": text, "sources": Hit::table(sources).to_json()}})
        }
        Outcome::Reply(Reply { text, .. }) | Outcome::Answer(text) => json!(text),
        Outcome::Tool(output) if output.failed => json!({"toolError": output.joined()}),
        Outcome::Tool(output) if matches!(output.items[..], [ToolItem::Text(_)]) => {
            json!(output.joined())
        }
        Outcome::Tool(output) => {
            json!({"items": output.items.iter().map(item).collect::<Vec<_>>()})
        }
        Outcome::NeedsApproval => json!({"needsApproval": true}),
        Outcome::Http(HttpResponse {
            status,
            headers,
            body,
        }) => {
            json!({"status": status, "headers": headers.iter().cloned().collect::<BTreeMap<_, _>>(), "body": body})
        }
        Outcome::Found(found) => Hit::table(&found.hits).to_json(),
        Outcome::Failed(cause) => json!({"fails": cause}),
        Outcome::Unsent(cause) => json!({"unreachable": cause}),
        Outcome::Elapsed => json!({"timesOut": true}),
        // No script holds these.
        Outcome::Read { .. } | Outcome::Written(_) => Value::Null,
    }
}

#[test]
fn a_test_is_read_as_people_write_it() {
    let source = "message: 007\rinputs: {zip: 0150, n: 2}\renv: {PORT: 80}\rreplies:\ranswers: {ask: [1e3, True]}\rexpect: {status: COMPLETED, messages: [0150]}";
    assert_eq!(
        serde_json::to_value(WorkflowTest::parse(source).unwrap()).unwrap(),
        json!({"message": "007", "inputs": {"zip": "0150", "n": 2}, "env": {"PORT": "80"},
            "answers": {"ask": ["1e3", "True"]}, "expect": {"status": "completed", "messages": ["0150"]}})
    );
}
