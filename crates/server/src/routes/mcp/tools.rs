//! A workflow as a tool, its question as a form, and its report as a result.

use baton_api::{InputField, InputType, Passage, Question};
use baton_app::calls::{CallOutcome, Callable, StopReason};
use serde_json::{Map, Value, json};

pub(super) const MESSAGE: &str = "message";

fn schema_of(input: &InputField) -> Value {
    let mut schema = match input.value_type {
        InputType::File => json!({"type": "object", "required": ["upload"],
            "properties": {"upload": {"type": "string", "description": "The id that POST /api/uploads gave for the file."}}}),
        InputType::Array => json!({"type": "array", "items": {}}),
        other => json!({"type": other}),
    };
    let details = [
        (
            "description",
            (!input.description.is_empty()).then(|| json!(input.description)),
        ),
        (
            "enum",
            (!input.choices.is_empty()).then(|| json!(input.choices)),
        ),
        ("default", input.default.clone()),
    ];
    for (key, detail) in details {
        if let Some(detail) = detail {
            schema[key] = detail;
        }
    }
    schema
}

pub(super) fn describe(workflow: &Callable) -> Value {
    let message = json!({"type": "string", "description": "What is said to start the workflow."});
    let mut properties = Map::from_iter([(MESSAGE.to_owned(), message)]);
    properties.extend((workflow.inputs.iter()).map(|input| (input.name.clone(), schema_of(input))));
    let required = workflow.inputs.iter().filter(|input| input.required);
    let mut tool = json!({
        "name": workflow.id,
        "title": workflow.name,
        "description": if workflow.description.is_empty() { &workflow.name } else { &workflow.description },
        "inputSchema": {"type": "object", "properties": properties, "required": Value::from_iter(required.map(|input| &*input.name))},
    });
    if !workflow.outputs.is_empty() {
        let outputs: Map<_, _> = workflow
            .outputs
            .iter()
            .map(|name| (name.clone(), json!({})))
            .collect();
        tool["outputSchema"] = json!({"type": "object", "properties": outputs});
    }
    tool
}

/// The parameters of an `elicitation/create`. `lead` is what comes before the question.
pub(super) fn form(lead: &str, question: &Question) -> Value {
    let mut field = json!({"type": "string", "title": "Answer"});
    let mut asked = question.clone();
    if !question.choices.is_empty() && !question.allow_free_text {
        let choices = std::mem::take(&mut asked.choices);
        field["enum"] = choices.iter().map(|choice| &*choice.value).collect();
        field["enumNames"] = choices.iter().map(|choice| &*choice.label).collect();
    }
    if let Some(default) = &question.default {
        field["default"] = default.as_str().into();
    }
    json!({
        "mode": "form",
        "message": format!("{lead}\n\n{}", CallOutcome::prompt(&asked)).trim(),
        "requestedSchema": {"type": "object", "properties": {"answer": field}, "required": ["answer"]},
    })
}

pub(super) fn error(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}], "isError": true})
}

pub(super) fn cited(Passage { source, page, text }: &Passage) -> String {
    let page = page.map(|page| format!(", page {page}"));
    format!("Source: {source}{}\n{text}", page.unwrap_or_default())
}

/// A run that still waits is an error too, as a client would otherwise take its outputs for the last word.
pub(super) fn result(
    CallOutcome {
        stop_reason,
        report,
        downloads,
        address,
        ..
    }: &CallOutcome,
) -> Value {
    let run = address
        .as_ref()
        .or(report.id.as_ref())
        .map_or("", String::as_str);
    let goes_on = format!("Do not call the tool again for this: the run goes on in Baton ({run}).");
    let last = match stop_reason {
        StopReason::Completed => report.has_outputs().then(|| report.outputs.to_string()),
        StopReason::Failed(reason) => Some(reason.clone()),
        StopReason::Asks(question) => Some(format!(
            "The run waits for an answer: {}\n\n{goes_on}",
            question.text
        )),
        StopReason::Waits(reason) => Some(format!("{reason}\n\n{goes_on}")),
    };
    let sources: Vec<_> = report.sources.iter().map(cited).collect();
    let texts = (report.messages.iter().chain(downloads).chain(&sources)).chain(&last);
    let mut result = json!({
        "content": Value::from_iter(texts.map(|text| json!({"type": "text", "text": text}))),
        "isError": !matches!(stop_reason, StopReason::Completed),
        "_meta": {"baton/run": report.id, "baton/status": report.status},
    });
    if matches!(stop_reason, StopReason::Completed) {
        result["structuredContent"] = report.outputs.clone();
    }
    result
}
