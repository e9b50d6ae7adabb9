//! An answer in the Responses protocol: one message, with one part.

use axum::response::sse::Event;
use baton_app::completions::{Answer, Completion};
use serde_json::{Value, json};

use super::relay::{Format, with_run};
use super::request::Request;
use crate::error::ApiError;

pub(super) const PREFIX: &str = "resp_";

struct Responses {
    /// As it is before it has any output.
    response: Value,
    message_id: String,
    events_sent: u64,
}

pub(super) fn format(request: &Request, completion: &Completion) -> Box<dyn Format> {
    Box::new(Responses {
        response: json!({
            "id": format!("{PREFIX}{}", completion.id), "object": "response", "created_at": completion.created_at / 1000,
            "model": completion.model, "status": "in_progress", "output": [], "error": null, "incomplete_details": null,
            "instructions": request.instructions, "previous_response_id": request.previous_response_id, "metadata": {},
            "parallel_tool_calls": false, "tool_choice": "none", "tools": [], "temperature": null, "top_p": null, "usage": null,
        }),
        message_id: format!("msg_{}", completion.id),
        events_sent: 0,
    })
}

fn part(text: &str) -> Value {
    json!({"type": "output_text", "text": text, "annotations": [], "logprobs": []})
}

fn status(answer: &Answer) -> &'static str {
    if answer.cut {
        "incomplete"
    } else {
        "completed"
    }
}

impl Responses {
    fn message(&self, status: &str, content: Vec<Value>) -> Value {
        json!({"id": self.message_id, "type": "message", "role": "assistant", "status": status, "content": content})
    }

    fn event(&mut self, name: &str, mut fields: Value) -> Event {
        let kind = format!("response.{name}");
        (fields["type"], fields["sequence_number"]) =
            (kind.as_str().into(), self.events_sent.into());
        self.events_sent += 1;
        Event::default().event(kind).data(fields.to_string())
    }

    fn of_part(&mut self, name: &str, mut fields: Value) -> Event {
        fields["item_id"] = self.message_id.as_str().into();
        (fields["output_index"], fields["content_index"]) = (0.into(), 0.into());
        self.event(name, fields)
    }
}

impl Format for Responses {
    fn whole(&self, answer: &Answer) -> Value {
        let (mut response, usage) = (self.response.clone(), answer.usage);
        response["status"] = status(answer).into();
        response["incomplete_details"] = answer
            .cut
            .then(|| json!({"reason": "max_output_tokens"}))
            .into();
        response["output"] = json!([self.message(status(answer), vec![part(&answer.text)])]);
        response["usage"] = json!({
            "input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens, "total_tokens": usage.tokens(),
            "input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0},
        });
        with_run(response, answer)
    }

    fn opening(&mut self) -> Vec<Event> {
        let (response, item) = (
            json!({"response": self.response}),
            self.message("in_progress", Vec::new()),
        );
        vec![
            self.event("created", response.clone()),
            self.event("in_progress", response),
            self.event(
                "output_item.added",
                json!({"output_index": 0, "item": item}),
            ),
            self.of_part("content_part.added", json!({"part": part("")})),
        ]
    }

    fn piece(&mut self, text: &str) -> Event {
        self.of_part("output_text.delta", json!({"delta": text, "logprobs": []}))
    }

    fn closing(&mut self, answer: &Answer) -> Vec<Event> {
        let response = self.whole(answer);
        vec![
            self.of_part(
                "output_text.done",
                json!({"text": answer.text, "logprobs": []}),
            ),
            self.of_part("content_part.done", json!({"part": part(&answer.text)})),
            self.event(
                "output_item.done",
                json!({"output_index": 0, "item": response["output"][0]}),
            ),
            self.event(status(answer), json!({"response": response})),
        ]
    }

    fn failure(&mut self, error: &ApiError) -> Event {
        let mut response = self.response.clone();
        response["status"] = "failed".into();
        response["error"] = json!({"code": "server_error", "message": error.body.error});
        self.event("failed", json!({"response": response}))
    }
}
