//! Chat Completions. Chunks are read as loose JSON, since providers leave out and add fields freely.

use baton_engine::{ModelCall, PromptMessage, Reply};
use baton_fx::Role;
use serde_json::{Value, json};

use super::error::ModelError;
use super::format::{self, Asking, ReplyFormat, object};
use super::habits::Echo;

const LONGEST_REFUSAL: usize = 4096;

#[derive(Default)]
pub(super) struct Reader {
    /// The index under which each call's pieces come.
    indexes: Vec<Option<u64>>,
    refusal: String,
    has_ended: bool,
}

impl super::call::Reader for Reader {
    fn take(&mut self, chunk: &Value, reply: &mut Reply) -> Result<bool, ModelError> {
        let (choice, usage) = (&chunk["choices"][0], &chunk["usage"]);
        let delta = &choice["delta"];
        add_content(&delta["content"], &mut reply.text, &mut reply.reasoning);
        // Some servers send both names, with the same text.
        let reasoning = ["reasoning_content", "reasoning"].map(|name| delta[name].as_str());
        let mut reasoning = reasoning.into_iter().flatten();
        reply
            .reasoning
            .extend(reasoning.find(|text| !text.is_empty()));
        if self.refusal.len() < LONGEST_REFUSAL {
            self.refusal.extend(delta["refusal"].as_str());
        }
        for piece in delta["tool_calls"].as_array().into_iter().flatten() {
            add_call_piece(reply, &mut self.indexes, piece)?;
        }
        // Azure's filter may give a second reason after `stop`, so reading goes on.
        if let Some(reason) = choice["finish_reason"]
            .as_str()
            .filter(|reason| !reason.is_empty())
        {
            reply.cut |= format::is_cut(reason)?;
            self.has_ended = true;
        }
        reply.input_tokens = usage["prompt_tokens"]
            .as_u64()
            .unwrap_or(reply.input_tokens);
        reply.output_tokens = usage["completion_tokens"]
            .as_u64()
            .unwrap_or(reply.output_tokens);
        Ok(true)
    }

    fn has_ended(&self) -> Result<bool, ModelError> {
        match self.refusal.as_str() {
            "" => Ok(self.has_ended),
            refusal => Err(ModelError::Refused(refusal.to_owned())),
        }
    }
}

/// Content is text, or, from Mistral and Databricks, a list of parts of which some are reasoning.
fn add_content(content: &Value, text: &mut String, reasoning: &mut String) {
    text.extend(content.as_str());
    for part in content.as_array().into_iter().flatten() {
        if part["type"] == "thinking" || part["type"] == "reasoning" {
            for field in ["thinking", "summary", "text"] {
                add_content(&part[field], reasoning, &mut String::new());
            }
        } else {
            text.extend(part["text"].as_str().or(part.as_str()));
        }
    }
}

/// Pieces are joined by their index. Gemini gives none, so there a new id or name starts a call.
fn add_call_piece(
    reply: &mut Reply,
    indexes: &mut Vec<Option<u64>>,
    piece: &Value,
) -> Result<(), ModelError> {
    let (index, function) = (piece["index"].as_u64(), &piece["function"]);
    let [id, name] = [&piece["id"], &function["name"]]
        .map(|field| field.as_str().filter(|text| !text.is_empty()));
    let continues = |place: &usize| {
        id.map_or(index.is_some() || name.is_none(), |id| {
            reply.calls[*place].id == id
        })
    };
    let known = indexes.iter().rposition(|known| *known == index);
    let place = match known.filter(continues) {
        Some(place) => place,
        None => {
            indexes.push(index);
            format::start_call(reply)?
        }
    };
    let call = &mut reply.calls[place];
    id.into_iter().for_each(|id| call.id = id.to_owned());
    name.into_iter()
        .for_each(|name| call.name = name.to_owned());
    call.arguments
        .push_str(function["arguments"].as_str().unwrap_or(""));
    // It is stored with the run, so it must be shallow enough to be read back.
    let extra = piece
        .get("extra_content")
        .filter(|extra| baton_fx::Value::from_json(extra).check_limits().is_ok());
    call.extra = extra.cloned().or(call.extra.take());
    Ok(())
}

pub(super) fn body(asking: &Asking) -> Value {
    let (options, habits) = (&asking.request.agent.options, asking.habits);
    let response_format = asking.reply_format().map(|format| match format {
        ReplyFormat::Schema(schema) => json!({"type": "json_schema", "json_schema": schema}),
        ReplyFormat::AnyObject => json!({"type": "json_object"}),
    });
    // OpenAI's reasoning models refuse the older name, and Ollama reads only that one.
    let length_field = match options.max_output_tokens {
        Some(_) if asking.config.is_openai() != habits.swaps_length_field => {
            "max_completion_tokens"
        }
        _ => "max_tokens",
    };
    let messages = asking.messages().into_iter();
    let tool = |function| object([("type", "function".into()), ("function", function)]);
    let usage = (!habits.lacks_stream_options).then(|| json!({"include_usage": true}));
    let stop = (!options.stop.is_empty()).then(|| options.stop.clone());
    asking.body([
        ("model", asking.config.model.as_str().into()),
        (
            "messages",
            messages.map(|said| message(&said, habits.echo)).collect(),
        ),
        ("tools", asking.functions().map(tool).collect()),
        ("stream_options", usage.into()),
        ("response_format", response_format.into()),
        (length_field, options.max_output_tokens.into()),
        ("frequency_penalty", options.frequency_penalty.into()),
        ("presence_penalty", options.presence_penalty.into()),
        ("seed", options.seed.into()),
        ("stop", stop.into()),
        ("reasoning_effort", asking.effort().into()),
        ("verbosity", asking.verbosity().into()),
    ])
}

fn message(message: &PromptMessage, echo: Echo) -> Value {
    let text = message.text.as_str();
    let images = message
        .image_urls
        .iter()
        .map(|url| json!({"type": "image_url", "image_url": {"url": url}}));
    let content = match message.image_urls.is_empty() {
        true if text.is_empty() && !message.calls.is_empty() => Value::Null,
        true => text.into(),
        false => (!text.is_empty())
            .then(|| json!({"type": "text", "text": text}))
            .into_iter()
            .chain(images)
            .collect(),
    };
    let call = |call: &ModelCall| {
        let function = json!({"name": call.name, "arguments": call.arguments});
        format::without_nulls(
            json!({"id": call.id, "type": "function", "function": function, "extra_content": call.extra}),
        )
    };
    let calls =
        (!message.calls.is_empty()).then(|| message.calls.iter().map(call).collect::<Vec<_>>());
    // DeepSeek and Kimi refuse to go on after a call without the reasoning that led to it.
    let is_echoed = match echo {
        Echo::WithCalls => !message.reasoning.is_empty(),
        Echo::All => message.role == Role::Assistant,
        Echo::None => false,
    };
    object([
        ("role", message.role.as_str().into()),
        ("content", content),
        (
            "reasoning_content",
            is_echoed.then_some(&*message.reasoning).into(),
        ),
        ("tool_calls", calls.into()),
        ("tool_call_id", message.answers.as_deref().into()),
    ])
}
