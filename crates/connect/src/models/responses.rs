//! The Responses protocol, with nothing stored at the provider.

use baton_engine::{ModelCall, PromptMessage, Reply};
use baton_runtime::{ModelRequest, OnText};
use serde_json::{Value, json};

use super::transport::{BROKE_OFF, Transport};
use super::{ModelConfig, format};

pub(super) async fn complete(
    transport: &Transport,
    config: &ModelConfig,
    request: &ModelRequest,
    on_text: OnText<'_>,
) -> Result<Reply, String> {
    let mut events = transport
        .post(config, "/responses", body(config, request))
        .await?;
    let (mut reply, mut item_ids, mut written) = (Reply::default(), Vec::new(), 0);
    while let Some(event) = events.next(written).await? {
        let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
        let (item, response, delta) = (&event["item"], &event["response"], text(&event["delta"]));
        written += delta.len();
        match event["type"].as_str().unwrap_or("") {
            "response.output_text.delta" => {
                on_text(&delta);
                reply.text.push_str(&delta);
            }
            "response.output_item.added" | "response.output_item.done"
                if item["type"] == "function_call" =>
            {
                let place = item_ids
                    .iter()
                    .position(|id| *id == item["id"])
                    .unwrap_or(item_ids.len());
                if place == item_ids.len() {
                    item_ids.push(item["id"].clone());
                    reply.calls.push(ModelCall {
                        id: text(&item["call_id"]),
                        name: text(&item["name"]),
                        ..format::new_call(place)
                    });
                    written += 1024;
                }
                if let Some(whole) = item["arguments"]
                    .as_str()
                    .filter(|arguments| !arguments.is_empty())
                {
                    reply.calls[place].arguments = whole.to_owned();
                }
            }
            "response.function_call_arguments.delta" => {
                let place = item_ids.iter().position(|id| *id == event["item_id"]);
                place
                    .into_iter()
                    .for_each(|place| reply.calls[place].arguments.push_str(&delta));
            }
            "response.refusal.done" => {
                return Err(format!("it refused: {}", text(&event["refusal"])));
            }
            "response.failed" => return Err(text(&response["error"]["message"])),
            "error" => return Err(text(&event["message"])),
            kind @ ("response.completed" | "response.incomplete") => {
                if kind == "response.incomplete" {
                    format::judge_ending(
                        response["incomplete_details"]["reason"]
                            .as_str()
                            .unwrap_or("error"),
                        request,
                    )?;
                }
                let tokens = |name: &str| response["usage"][name].as_u64().unwrap_or(0);
                return Ok(Reply {
                    input_tokens: tokens("input_tokens"),
                    output_tokens: tokens("output_tokens"),
                    ..reply
                });
            }
            _ => {}
        }
    }
    Err(BROKE_OFF.to_owned())
}

fn body(config: &ModelConfig, request: &ModelRequest) -> Value {
    let options = &request.agent.options;
    let typed = |kind: &str, mut fields: Value| {
        fields["type"] = kind.into();
        fields
    };
    let reply_format =
        request
            .agent
            .output
            .as_ref()
            .map(|output| match format::named_schema(output) {
                Some(schema) => typed("json_schema", schema),
                None => json!({"type": "json_object"}),
            });
    let input = request
        .messages
        .iter()
        .enumerate()
        .flat_map(|(place, message)| match place {
            0 => items(&PromptMessage::new(
                message.role,
                format::instructions(&message.text, request),
            )),
            _ => items(message),
        });
    let text =
        format::without_nulls(json!({"format": reply_format, "verbosity": options.verbosity}));
    let own = json!({
        "model": config.model,
        "input": input.collect::<Vec<_>>(),
        "tools": request.tools.iter().map(|tool| typed("function", format::function(tool))).collect::<Vec<_>>(),
        "store": false,
        "max_output_tokens": options.max_output_tokens,
        "reasoning": options.reasoning_effort.as_ref().map(|effort| json!({"effort": effort})),
        "text": (text != json!({})).then_some(text),
    });
    format::body(own, request)
}

fn items(message: &PromptMessage) -> Vec<Value> {
    if let Some(call_id) = &message.answers {
        return vec![
            json!({"type": "function_call_output", "call_id": call_id, "output": message.text}),
        ];
    }
    let images = message
        .image_urls
        .iter()
        .map(|url| json!({"type": "input_image", "image_url": url}));
    let content: Value = match message.image_urls.is_empty() {
        true => message.text.as_str().into(),
        false => [json!({"type": "input_text", "text": message.text})]
            .into_iter()
            .chain(images)
            .collect(),
    };
    let said = (content != "" || message.calls.is_empty())
        .then(|| json!({"role": message.role.as_str(), "content": content}));
    let call = |call: &ModelCall| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments});
    said.into_iter()
        .chain(message.calls.iter().map(call))
        .collect()
}
