//! The Responses protocol, with nothing stored at the provider.

use baton_engine::{ModelCall, PromptMessage, Reply};
use serde_json::{Value, json};

use super::error::ModelError;
use super::format::{self, Asking, ReplyFormat};

#[derive(Default)]
pub(super) struct Reader {
    /// The id under which each call's pieces come.
    item_ids: Vec<Value>,
    has_ended: bool,
}

impl super::call::Reader for Reader {
    fn take(&mut self, event: &Value, reply: &mut Reply) -> Result<bool, ModelError> {
        let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
        let (item, response, delta) = (&event["item"], &event["response"], event["delta"].as_str());
        let place_of = |id: &Value| self.item_ids.iter().position(|known| known == id);
        match event["type"].as_str().unwrap_or("") {
            "response.output_text.delta" => reply.text.extend(delta),
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                reply.reasoning.extend(delta);
            }
            "response.output_item.added" | "response.output_item.done"
                if item["type"] == "function_call" =>
            {
                let place = match place_of(&item["id"]) {
                    Some(place) => place,
                    None => {
                        self.item_ids.push(item["id"].clone());
                        format::start_call(reply)?
                    }
                };
                let call = &mut reply.calls[place];
                for (field, name) in [
                    (&mut call.id, "call_id"),
                    (&mut call.name, "name"),
                    (&mut call.arguments, "arguments"),
                ] {
                    if let Some(whole) = item[name].as_str().filter(|whole| !whole.is_empty()) {
                        whole.clone_into(field);
                    }
                }
            }
            "response.function_call_arguments.delta" => {
                if let Some(place) = place_of(&event["item_id"]) {
                    reply.calls[place].arguments.extend(delta);
                }
            }
            "response.refusal.done" => {
                return Err(ModelError::Refused(text(&event["refusal"])));
            }
            "response.failed" => {
                return Err(ModelError::Reported(text(&response["error"]["message"])));
            }
            "error" => return Err(ModelError::Reported(text(&event["message"]))),
            kind @ ("response.completed" | "response.incomplete") => {
                let reason = text(&response["incomplete_details"]["reason"]);
                reply.cut = format::is_cut(&reason)?;
                if kind == "response.incomplete" && !reply.cut {
                    return Err(ModelError::Incomplete(reason));
                }
                let tokens = |name: &str| response["usage"][name].as_u64().unwrap_or(0);
                reply.input_tokens = tokens("input_tokens");
                reply.output_tokens = tokens("output_tokens");
                self.has_ended = true;
            }
            _ => {}
        }
        Ok(!self.has_ended)
    }

    fn has_ended(&self) -> Result<bool, ModelError> {
        Ok(self.has_ended)
    }
}

pub(super) fn body(asking: &Asking) -> Value {
    let typed = |kind: &str, mut fields: Value| {
        fields["type"] = kind.into();
        fields
    };
    let reply_format = asking.reply_format().map(|format| match format {
        ReplyFormat::Schema(schema) => typed("json_schema", schema),
        ReplyFormat::AnyObject => json!({"type": "json_object"}),
    });
    // Left unsaid it is true here, and makes each optional argument required.
    let tool = |mut function: Value| {
        function["strict"] = false.into();
        typed("function", function)
    };
    let text =
        format::without_nulls(json!({"format": reply_format, "verbosity": asking.verbosity()}));
    let reasoning = asking.effort().map(|effort| json!({"effort": effort}));
    let longest = asking.request.agent.options.max_output_tokens;
    asking.body([
        ("model", asking.config.model.as_str().into()),
        ("input", asking.messages().iter().flat_map(items).collect()),
        ("tools", asking.functions().map(tool).collect()),
        ("store", false.into()),
        ("max_output_tokens", longest.into()),
        ("reasoning", reasoning.into()),
        ("text", (text != json!({})).then_some(text).into()),
    ])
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
