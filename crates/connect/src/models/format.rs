//! What the two protocols share: the prompt, the tools, the reply's format, and how a reply ends.

use baton_engine::{ModelCall, PromptMessage, Reply};
use baton_runtime::{ModelRequest, ToolInfo};
use serde_json::{Value, json};

use super::error::ModelError;
use super::habits::{Format, Habits};
use super::{ModelConfig, schema, turns};

const MOST_CALLS: usize = 256;
const ABOUT_TOOLS: [&str; 3] = ["tools", "tool_choice", "parallel_tool_calls"];

/// One way of putting a request to a model.
pub(super) struct Asking<'a> {
    pub config: &'a ModelConfig,
    pub request: &'a ModelRequest,
    pub habits: Habits,
}

pub(super) enum ReplyFormat {
    /// `{name, schema, strict}`.
    Schema(Value),
    AnyObject,
}

impl Asking<'_> {
    fn tools(&self) -> &[ToolInfo] {
        if self.habits.lacks_tools {
            &[]
        } else {
            &self.request.tools
        }
    }

    /// Each as `{name, description, parameters}`.
    pub fn functions(&self) -> impl Iterator<Item = Value> {
        self.tools().iter().map(|tool| {
            let parameters = schema::parameters(&tool.parameters);
            object([
                ("name", tool.name.as_str().into()),
                ("description", tool.description.as_str().into()),
                ("parameters", parameters),
            ])
        })
    }

    pub fn reply_format(&self) -> Option<ReplyFormat> {
        let agent = &self.request.agent;
        let (output, format) = (agent.output.as_ref()?, self.habits.format);
        // Held to a format, a model on Ollama or vLLM cannot call a tool, and nothing says so.
        let may_call = !self.tools().is_empty() && agent.options.tool_choice != Some("none");
        if format == Format::Unasked || may_call && !self.config.is_openai() {
            return None;
        }
        if format == Format::AnyObject || schema::is_any_object(&output.schema) {
            return Some(ReplyFormat::AnyObject);
        }
        let strict = (output.strict || format == Format::ShapeOnly)
            .then(|| schema::strict(&output.schema, format == Format::AsWritten))
            .flatten();
        let is_strict = strict.is_some();
        let mut schema = strict.unwrap_or_else(|| output.schema.clone());
        schema::with_items(&mut schema);
        Some(ReplyFormat::Schema(
            json!({"name": "reply", "schema": schema, "strict": is_strict}),
        ))
    }

    pub fn verbosity(&self) -> Option<&str> {
        let asked = self.request.agent.options.verbosity.as_deref();
        asked.filter(|_| !self.habits.lacks_verbosity)
    }

    pub fn effort(&self) -> Option<&str> {
        let asked = self.request.agent.options.reasoning_effort.as_deref();
        asked.filter(|_| !self.habits.lacks_effort)
    }

    /// The instructions spell the schema out: some providers ignore the field meant for it, and
    /// OpenAI refuses JSON mode unless a message mentions JSON.
    pub fn messages(&self) -> Vec<PromptMessage> {
        let (agent, mut messages) = (&self.request.agent, self.request.messages.clone());
        let length = match agent.options.verbosity.as_deref() {
            _ if !self.habits.lacks_verbosity => "",
            Some("low") => "\n\nKeep your answer brief.",
            Some("high") => "\n\nAnswer in detail.",
            Some(_) => "\n\nAnswer at moderate length.",
            None => "",
        };
        let shape = match agent.output.as_ref().map(|output| &output.schema) {
            None => String::new(),
            Some(schema) if schema::is_any_object(schema) => {
                "\n\nAnswer with one JSON object.".to_owned()
            }
            Some(schema) => {
                format!("\n\nAnswer with one JSON object that fits this schema: {schema}")
            }
        };
        if let Some(instructions) = messages.first_mut() {
            instructions.text.extend([length, &shape]);
        }
        turns::arranged(messages, self.habits.turns)
    }

    /// The fields of one protocol, and then those that both spell alike.
    pub fn body<const N: usize>(&self, own: [(&str, Value); N]) -> Value {
        let (options, has_tools) = (&self.request.agent.options, !self.tools().is_empty());
        // A model that had to call a tool at every turn could never answer.
        let has_called = (self.request.messages.iter()).any(|message| !message.calls.is_empty());
        let choice = (options.tool_choice).filter(|choice| *choice != "required" || !has_called);
        let shared = [
            ("stream", true.into()),
            ("temperature", options.temperature.into()),
            ("top_p", options.top_p.into()),
            ("tool_choice", choice.into()),
            ("parallel_tool_calls", options.parallel_tool_calls.into()),
        ];
        let fields = own.into_iter().chain(shared);
        object(fields.filter(|(name, _)| has_tools || !ABOUT_TOOLS.contains(name)))
    }
}

/// Without its nulls. It moves the values in, where `json!` would copy them.
pub(super) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let given = fields.into_iter().filter(|(_, value)| !value.is_null());
    given.collect()
}

pub(super) fn without_nulls(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

/// Adds a call that is still to be filled in, and gives its position.
pub(super) fn start_call(reply: &mut Reply) -> Result<usize, ModelError> {
    let place = reply.calls.len();
    if place >= MOST_CALLS {
        return Err(ModelError::TooManyCalls(MOST_CALLS));
    }
    reply.calls.push(ModelCall {
        id: format!("call_{place}"),
        name: String::new(),
        arguments: String::new(),
        extra: None,
        target: None,
        needs_approval: false,
    });
    Ok(place)
}

/// Whether a reply that ended for this reason is cut short. It is an error if it is of no use.
/// Providers add to OpenAI's words, as in Gemini's `content_filter: RECITATION`.
pub(super) fn is_cut(reason: &str) -> Result<bool, ModelError> {
    let lower = reason.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    if says(&[
        "error",
        "malformed",
        "abort",
        "insufficient",
        "function_call_filter",
    ]) {
        Err(ModelError::Stopped(reason.to_owned()))
    } else if says(&[
        "filter",
        "safety",
        "recitation",
        "refusal",
        "sensitive",
        "prohibited",
        "blocklist",
        "guardrail",
    ]) {
        Err(ModelError::Filtered(reason.to_owned()))
    } else {
        Ok(says(&["length", "_tokens", "context_window"]))
    }
}
