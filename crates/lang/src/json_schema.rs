//! A JSON Schema of workflow and agent files, for editors. It completes and describes; it is
//! lenient wherever the format is, and leaves the judging to the checker.

use serde_json::{Map, Value, json};

use crate::catalogue::{self, Field, Kind, Presence, Shape};

pub fn json_schema() -> Value {
    let mut workflow = object(&catalogue::WORKFLOW.iter().collect::<Vec<_>>());
    for (key, fields) in [("inputs", catalogue::INPUT), ("outputs", catalogue::OUTPUT)] {
        let mut declared = object(&fields.iter().collect::<Vec<_>>());
        declared["type"] = json!(["object", "string", "null"]);
        workflow["properties"][key]["additionalProperties"] = declared;
    }
    let hook = object(&catalogue::WEBHOOK.iter().collect::<Vec<_>>());
    workflow["properties"]["webhook"]["properties"] = hook["properties"].clone();
    let names: Vec<_> = catalogue::kinds()
        .filter(|kind| kind.is_offered())
        .map(|kind| json!({"const": kind.name, "description": kind.help}))
        .collect();
    let every_name: Vec<_> = catalogue::kinds().flat_map(Kind::names).collect();
    let by_kind = catalogue::kinds().filter(|kind| kind.is_offered()).map(|kind| {
        let names: Vec<_> = kind.names().collect();
        json!({"if": {"properties": {"kind": {"enum": names}}, "required": ["kind"]}, "then": object(&kind.all_fields())})
    });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Baton workflow or agent",
        "type": "object",
        "properties": {"kind": words(&["Workflow", "Prompt", "Agent"])},
        "if": {"anyOf": [{"required": ["instructions"]}, {"properties": {"kind": {"enum": ["Prompt", "Agent"]}}, "required": ["kind"]}]},
        "then": {"$ref": "#/definitions/agent"},
        "else": {"$ref": "#/definitions/workflow"},
        "definitions": {
            "workflow": workflow,
            "agent": object(&catalogue::AGENT.iter().collect::<Vec<_>>()),
            "actions": {"type": ["array", "null"], "items": {"$ref": "#/definitions/action"}},
            "action": {
                "type": "object",
                "required": ["kind"],
                "properties": {"kind": {"anyOf": [{"anyOf": names}, any_case(&every_name)]}},
                "allOf": by_kind.collect::<Vec<_>>(),
            },
        },
    })
}

fn object(fields: &[&Field]) -> Value {
    let mut schema = json!({"type": "object", "properties": {}});
    for field in fields.iter().filter(|field| field.key != "kind") {
        for spelling in field.spellings() {
            let slot = spelling
                .split('.')
                .fold(&mut schema, |map, key| &mut map["properties"][key]);
            let mut described = if catalogue::is_group(spelling, fields) {
                json!({})
            } else {
                shape(field.shape)
            };
            match spelling == field.key && field.is_offered() {
                true => described["description"] = field.help.into(),
                false if slot.is_null() && !catalogue::is_group(spelling, fields) => {
                    described["doNotSuggest"] = true.into()
                }
                false => {}
            }
            let (Value::Object(described), earlier) = (described, slot.take()) else {
                continue;
            };
            *slot = earlier
                .as_object()
                .into_iter()
                .flatten()
                .map(|(k, v)| (k.clone(), v.clone()))
                .chain(described)
                .collect::<Map<_, _>>()
                .into();
        }
    }
    let needs_one = |field: &&Field| {
        let mut keys: Vec<_> = field
            .spellings()
            .filter_map(|spelling| spelling.split('.').next())
            .collect();
        keys.dedup();
        json!({"anyOf": keys.iter().map(|key| json!({"required": [key]})).collect::<Vec<_>>()})
    };
    let required: Vec<_> = fields
        .iter()
        .filter(|field| field.presence == Presence::Required)
        .map(needs_one)
        .collect();
    if !required.is_empty() {
        schema["allOf"] = required.into();
    }
    schema
}

fn shape(shape: Shape) -> Value {
    match shape {
        Shape::Actions => json!({"allOf": [{"$ref": "#/definitions/actions"}]}),
        Shape::Rows(fields) => {
            let mut row = object(&fields.iter().collect::<Vec<_>>());
            row.as_object_mut().map(|row| row.shift_remove("type"));
            json!({"items": row})
        }
        Shape::Word(known) => json!({"anyOf": [{"enum": known}, {"type": "string"}]}),
        Shape::Flag(default) => {
            json!({"type": ["boolean", "string", "integer", "null"], "default": default})
        }
        Shape::Number => json!({"type": ["number", "string", "null"]}),
        Shape::Path | Shape::ValueMap => json!({"type": ["string", "object", "null"]}),
        Shape::Line
        | Shape::Text
        | Shape::Condition
        | Shape::AgentName
        | Shape::ActionId
        | Shape::WorkflowName => {
            json!({"type": ["string", "number", "boolean", "null"]})
        }
        Shape::Value | Shape::Template | Shape::Message | Shape::Other => json!({}),
    }
}

fn words(known: &[&str]) -> Value {
    json!({"anyOf": [{"enum": known}, any_case(known)]})
}

/// JSON Schema's patterns have no flag for ignoring case.
fn any_case(words: &[&str]) -> Value {
    let either_case = |c: char| format!("[{}{}]", c.to_ascii_uppercase(), c.to_ascii_lowercase());
    let words: Vec<String> = words
        .iter()
        .map(|word| word.chars().map(either_case).collect())
        .collect();
    json!({"type": "string", "pattern": format!("^({})$", words.join("|"))})
}
