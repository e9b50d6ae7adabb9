//! What the two protocols share: the shape of a structured reply, and of a tool.

use baton_engine::ModelCall;
use baton_lang::OutputSchema;
use baton_runtime::{ModelRequest, ToolInfo};
use serde_json::{Value, json};

/// `{name, schema, strict}`, or nothing if any JSON object will do.
pub(super) fn named_schema(output: &OutputSchema) -> Option<Value> {
    output.schema.get("properties")?;
    let schema = if output.strict {
        strict(output.schema.clone())
    } else {
        output.schema.clone()
    };
    Some(json!({"name": "reply", "schema": schema, "strict": output.strict}))
}

/// In strict mode every property is required, so an optional one becomes nullable.
fn strict(mut schema: Value) -> Value {
    let Some(keywords) = schema.as_object_mut() else {
        return schema;
    };
    keywords.retain(|keyword, _| !["default", "examples"].contains(&keyword.as_str()));
    if let Some(items) = keywords.get_mut("items") {
        *items = strict(items.take());
    }
    if schema["type"] == "object" {
        let required = schema["required"].take();
        let mut properties = schema["properties"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        for (name, property) in &mut properties {
            *property = strict(property.take());
            if !required
                .as_array()
                .is_some_and(|names| names.iter().any(|other| other == name))
            {
                *property = json!({"anyOf": [property.take(), {"type": "null"}]});
            }
        }
        schema["required"] = properties.keys().cloned().collect();
        schema["properties"] = properties.into();
        schema["additionalProperties"] = false.into();
    }
    schema
}

/// The instructions, with the schema spelt out: some providers ignore the field meant for it, and
/// OpenAI refuses JSON mode unless a message mentions JSON.
pub(super) fn instructions(text: &str, request: &ModelRequest) -> String {
    match request.agent.output.as_ref().map(|output| &output.schema) {
        None => text.to_owned(),
        Some(schema) if schema.get("properties").is_none() => {
            format!("{text}\n\nAnswer with one JSON object.")
        }
        Some(schema) => {
            format!("{text}\n\nAnswer with one JSON object that fits this schema: {schema}")
        }
    }
}

pub(super) fn function(tool: &ToolInfo) -> Value {
    let parameters = if tool.parameters.is_object() {
        tool.parameters.clone()
    } else {
        json!({"type": "object", "properties": {}})
    };
    json!({"name": tool.name, "description": tool.description, "parameters": parameters})
}

/// The fields that both protocols spell alike, over those of one, with no nulls.
pub(super) fn body(mut own: Value, request: &ModelRequest) -> Value {
    let options = &request.agent.options;
    own["stream"] = true.into();
    own["temperature"] = options.temperature.into();
    own["top_p"] = options.top_p.into();
    if request.tools.is_empty() {
        own["tools"] = Value::Null;
    } else {
        // A model that had to call a tool at every turn could never answer.
        let has_called = request
            .messages
            .iter()
            .any(|message| !message.calls.is_empty());
        own["tool_choice"] = options
            .tool_choice
            .filter(|choice| *choice != "required" || !has_called)
            .into();
        own["parallel_tool_calls"] = options.parallel_tool_calls.into();
    }
    without_nulls(own)
}

pub(super) fn without_nulls(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

pub(super) fn new_call(place: usize) -> ModelCall {
    ModelCall {
        id: format!("call_{place}"),
        name: String::new(),
        arguments: String::new(),
        extra: None,
        target: None,
        needs_approval: false,
    }
}

/// Why a reply that ended for this reason cannot be used, if it cannot.
pub(super) fn judge_ending(reason: &str, request: &ModelRequest) -> Result<(), String> {
    // An author who sets a length wants plain text cut at it.
    let is_wanted =
        request.agent.options.max_output_tokens.is_some() && request.agent.output.is_none();
    match reason {
        "length" | "max_output_tokens" if !is_wanted => {
            Err("its reply was cut off at the model's limit of tokens".to_owned())
        }
        "content_filter" => Err("the provider's content filter stopped its reply".to_owned()),
        "error" => Err("it stopped with an error".to_owned()),
        _ => Ok(()),
    }
}
