//! Chat Completions. Chunks are read as loose JSON, since providers leave out and add fields freely.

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
    let mut chunks = transport
        .post(config, "/chat/completions", body(config, request))
        .await?;
    let (mut reply, mut indexes, mut refusal, mut ending) =
        (Reply::default(), Vec::new(), String::new(), None);
    let written = |reply: &Reply| {
        reply.text.len()
            + reply
                .calls
                .iter()
                .map(|call| call.arguments.len() + 1024)
                .sum::<usize>()
    };
    while let Some(chunk) = chunks.next(written(&reply) + refusal.len()).await? {
        let (choice, usage) = (&chunk["choices"][0], &chunk["usage"]);
        if let Some(text) = choice["delta"]["content"]
            .as_str()
            .filter(|text| !text.is_empty())
        {
            reply.text.push_str(text);
            on_text(text);
        }
        refusal.push_str(choice["delta"]["refusal"].as_str().unwrap_or(""));
        for piece in choice["delta"]["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
        {
            add_call_piece(&mut reply.calls, &mut indexes, piece);
        }
        // Azure's filter may give a second reason after `stop`, so reading goes on.
        if let Some(reason) = choice["finish_reason"]
            .as_str()
            .filter(|reason| !reason.is_empty())
        {
            ending = Some(format::judge_ending(reason, request)?);
        }
        reply.input_tokens = usage["prompt_tokens"]
            .as_u64()
            .unwrap_or(reply.input_tokens);
        reply.output_tokens = usage["completion_tokens"]
            .as_u64()
            .unwrap_or(reply.output_tokens);
    }
    ending.ok_or(BROKE_OFF)?;
    if refusal.is_empty() {
        Ok(reply)
    } else {
        Err(format!("it refused: {refusal}"))
    }
}

/// Pieces are joined by their index. Gemini gives none, so there a new id or name starts a call.
fn add_call_piece(calls: &mut Vec<ModelCall>, indexes: &mut Vec<Option<u64>>, piece: &Value) {
    let (index, function) = (piece["index"].as_u64(), &piece["function"]);
    let [id, name] = [&piece["id"], &function["name"]]
        .map(|field| field.as_str().filter(|text| !text.is_empty()));
    let continues = |place: &usize| {
        id.map_or(index.is_some() || name.is_none(), |id| {
            calls[*place].id == id
        })
    };
    let place = indexes
        .iter()
        .rposition(|known| *known == index)
        .filter(continues)
        .unwrap_or_else(|| {
            indexes.push(index);
            calls.push(format::new_call(calls.len()));
            calls.len() - 1
        });
    let call = &mut calls[place];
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
}

fn body(config: &ModelConfig, request: &ModelRequest) -> Value {
    let options = &request.agent.options;
    let response_format =
        request
            .agent
            .output
            .as_ref()
            .map(|output| match format::named_schema(output) {
                Some(schema) => json!({"type": "json_schema", "json_schema": schema}),
                None => json!({"type": "json_object"}),
            });
    // OpenAI's reasoning models refuse the older name, and Ollama reads only that one.
    let is_openai = [".openai.com", ".azure.com"]
        .iter()
        .any(|domain| config.base_url.contains(domain));
    let length_field = if is_openai {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    let own = json!({
        "model": config.model,
        "messages": request.messages.iter().enumerate().map(|(place, said)| message(said, (place == 0).then_some(request))).collect::<Vec<_>>(),
        "tools": request.tools.iter().map(|tool| json!({"type": "function", "function": format::function(tool)})).collect::<Vec<_>>(),
        "stream_options": {"include_usage": true},
        "response_format": response_format,
        length_field: options.max_output_tokens,
        "frequency_penalty": options.frequency_penalty,
        "presence_penalty": options.presence_penalty,
        "seed": options.seed,
        "stop": (!options.stop.is_empty()).then_some(&options.stop),
        "reasoning_effort": options.reasoning_effort,
        "verbosity": options.verbosity,
    });
    format::body(own, request)
}

fn message(message: &PromptMessage, instructs: Option<&ModelRequest>) -> Value {
    let text = instructs.map_or_else(
        || message.text.clone(),
        |request| format::instructions(&message.text, request),
    );
    let images = message
        .image_urls
        .iter()
        .map(|url| json!({"type": "image_url", "image_url": {"url": url}}));
    let content = match message.image_urls.is_empty() {
        true if text.is_empty() && !message.calls.is_empty() => Value::Null,
        true => text.into(),
        false => [json!({"type": "text", "text": text})]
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
    format::without_nulls(
        json!({"role": message.role.as_str(), "content": content, "tool_calls": calls, "tool_call_id": message.answers}),
    )
}
