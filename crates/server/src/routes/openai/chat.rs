//! An answer in the Chat Completions protocol.

use axum::response::sse::Event;
use baton_app::completions::{Answer, Completion};
use serde_json::{Value, json};

use super::relay::{Format, error_body, with_run};
use super::request::Request;
use crate::error::ApiError;
use crate::sse::data;

const CHUNK: &str = "chat.completion.chunk";

struct Chat {
    id: String,
    created: i64,
    model: String,
    streams_usage: bool,
}

pub(super) fn format(request: &Request, completion: &Completion) -> Box<dyn Format> {
    Box::new(Chat {
        id: format!("chatcmpl-{}", completion.id),
        created: completion.created_at / 1000,
        model: completion.model.clone(),
        streams_usage: request.stream_options["include_usage"] == true,
    })
}

impl Chat {
    fn around(&self, object: &str, choices: Value, usage: Value) -> Value {
        json!({"id": self.id, "object": object, "created": self.created, "model": self.model, "choices": choices, "usage": usage})
    }

    fn delta(&self, delta: Value, reason: Option<&str>) -> Value {
        self.around(
            CHUNK,
            json!([{"index": 0, "delta": delta, "finish_reason": reason}]),
            Value::Null,
        )
    }
}

impl Format for Chat {
    fn whole(&self, answer: &Answer) -> Value {
        let choice = json!({"index": 0, "message": {"role": "assistant", "content": answer.text}, "finish_reason": finish_reason(answer)});
        with_run(
            self.around("chat.completion", json!([choice]), usage(answer)),
            answer,
        )
    }

    fn opening(&mut self) -> Vec<Event> {
        vec![data(
            &self.delta(json!({"role": "assistant", "content": ""}), None),
        )]
    }

    fn piece(&mut self, text: &str) -> Event {
        data(&self.delta(json!({"content": text}), None))
    }

    fn closing(&mut self, answer: &Answer) -> Vec<Event> {
        let mut events = vec![data(&with_run(
            self.delta(json!({}), Some(finish_reason(answer))),
            answer,
        ))];
        events.extend(
            (self.streams_usage).then(|| data(&self.around(CHUNK, json!([]), usage(answer)))),
        );
        events.push(Event::default().data("[DONE]"));
        events
    }

    fn failure(&mut self, error: &ApiError) -> Event {
        data(&json!({"error": error_body(error)}))
    }
}

fn finish_reason(answer: &Answer) -> &'static str {
    if answer.cut { "length" } else { "stop" }
}

fn usage(Answer { usage, .. }: &Answer) -> Value {
    json!({"prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens, "total_tokens": usage.tokens()})
}
