//! What a run asks of the outside world, and what comes back. These are stored in events.

use baton_api::{Choice, Cost};
use baton_fx::{Content, ContentKind, File, Message, Name, Record, Role, Value};
use serde::{Deserialize, Serialize};

use crate::event::is_default;
use crate::{Found, HeldCall, Search};

/// Names one request within a run.
pub type Key = u64;

/// The answers to a request for approval.
pub const APPROVE: &str = "approve";
pub const REJECT: &str = "reject";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub key: Key,
    pub request: Request,
    /// When to settle it with [`Outcome::Elapsed`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<i64>,
    /// Which of an earlier run's outcomes settles it. Such a request is never sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reused: Option<u32>,
}

impl Pending {
    /// Its deadline, if it is a `Wait` step's.
    pub fn waits_until(&self) -> Option<i64> {
        (self.deadline).filter(|_| matches!(self.request, Request::Wait { .. }))
    }

    /// Whether it is for a model, a tool, a service, a knowledge base or the store of files to settle.
    pub fn is_call(&self) -> bool {
        let is_for_others = matches!(
            self.request,
            Request::Model(_)
                | Request::Tool(_)
                | Request::Http(_)
                | Request::ReadFile(_)
                | Request::WriteFile(_)
                | Request::Search(_)
        );
        is_for_others && self.reused.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// One turn of a model: the first for this input, or else the next for the step's last.
    /// [`Run::prompt`](crate::Run::prompt) gives its messages.
    Model(Option<AgentInput>),
    Tool(ToolCall),
    Http(HttpRequest),
    ReadFile(FileToRead),
    /// It has the file's name. [`Run::file_content`](crate::Run::file_content) gives the rest.
    WriteFile(String),
    Search(Search),
    Question(OpenQuestion),
    /// A question on whether this call may be made.
    Approval(OpenQuestion, ToolCall),
    /// A question on whether to start the step.
    Breakpoint(OpenQuestion),
    /// A question on whether to make a call that no earlier outcome fits.
    Held(OpenQuestion, Box<HeldCall>),
    /// The wait before another attempt.
    Delay,
    /// The time limit of an invoked workflow.
    Watch,
    /// A `Wait` step's wait for its deadline.
    Wait {
        /// It was given a time and not a length of time, so a rerun does not begin it again.
        #[serde(default, skip_serializing_if = "is_default")]
        is_fixed: bool,
        /// In a test run, the offer to skip it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        offer: Option<OpenQuestion>,
    },
}

impl Request {
    pub fn inquiry(&self) -> Option<&OpenQuestion> {
        match self {
            Self::Question(inquiry)
            | Self::Approval(inquiry, _)
            | Self::Breakpoint(inquiry)
            | Self::Held(inquiry, _) => Some(inquiry),
            Self::Wait { offer, .. } => offer.as_ref(),
            _ => None,
        }
    }

    /// Whether it will be settled with no person's help.
    pub fn is_work(&self) -> bool {
        matches!(
            self,
            Self::Model(_)
                | Self::Tool(_)
                | Self::Http(_)
                | Self::ReadFile(_)
                | Self::WriteFile(_)
                | Self::Search(_)
                | Self::Delay
                | Self::Wait { .. }
        )
    }
}

/// What is new in a call of an agent. The conversation so far is in the run's state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentInput {
    /// As the step named it.
    pub agent: Name,
    pub conversation: Name,
    pub input: Vec<Message>,
    /// Those that fill placeholders in the instructions.
    pub arguments: Record,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub target: ToolTarget,
    pub arguments: serde_json::Map<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub approved: bool,
    /// Its position among a model's calls, if a model asked for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolTarget {
    Function(String),
    Mcp {
        label: String,
        url: String,
        tool: String,
    },
    Knowledge {
        base: String,
        limit: usize,
    },
}

impl std::fmt::Display for ToolTarget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Function(name) => f.write_str(name),
            Self::Mcp { label, url, tool } if label.is_empty() => {
                write!(f, "{}/{tool}", baton_lang::shown_address(url))
            }
            Self::Mcp { label, tool, .. } => write!(f, "{label}/{tool}"),
            Self::Knowledge { base, .. } => write!(f, "file_search/{base}"),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HttpRequest {
    /// Its credential is added as the request is sent, and `url` may be a path under its address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<String>,
    pub method: String,
    pub url: String,
    /// Goes after any query that the URL has.
    pub query: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    pub timeout_ms: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileToRead {
    pub file: File,
    pub is_table: bool,
    pub sheet: Option<Name>,
    pub columns: Vec<(Name, baton_lang::ColumnType)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenQuestion {
    pub action: Name,
    pub text: String,
    pub choices: Vec<Choice>,
    pub allow_free_text: bool,
    pub default: Option<Value>,
    pub details: Option<serde_json::Value>,
    /// How many bad answers came before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub misses: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret: bool,
    /// Emails and groups. The engine takes any answer: who gave it is for a server to check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assignees: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub wants_file: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Reply(Reply),
    Tool(ToolOutput),
    /// The tool was not called, as it demands approval.
    NeedsApproval,
    Http(HttpResponse),
    Read {
        /// It is not stored, as the event's change holds it.
        #[serde(skip)]
        content: Value,
        /// What was passed over or left as text, and why.
        notes: Vec<String>,
    },
    Written(File),
    Found(Found),
    Answer(String),
    Failed(String),
    /// The call failed before anything was sent.
    Unsent(String),
    /// The request's deadline has come.
    Elapsed,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    /// What the model thought before it answered. Only the step's log shows it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// The text ends where a limit on its length cut it off.
    #[serde(skip_serializing_if = "is_default")]
    pub cut: bool,
    /// How many of a chat's oldest messages the model was not sent, as it cannot read so much.
    #[serde(skip_serializing_if = "is_default")]
    pub left_out: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ModelCall>,
    pub model: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// At the prices of the time. Absent if it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// What the agent's searches had found, in a reply that is given again without them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<crate::Hit>,
    /// How the request had to differ from what the agent's file says. They become the step's notes.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

impl Reply {
    /// One that no model was paid for.
    pub fn free(model: &str, text: String) -> Self {
        Self {
            text,
            model: model.to_owned(),
            cost: Some(Cost::ZERO),
            ..Self::default()
        }
    }
}

/// A model's wish to call a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelCall {
    pub id: String,
    /// As the model knows it.
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    /// What the provider wants sent back with the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra: Option<serde_json::Value>,
    /// Absent if the agent has no such tool.
    pub target: Option<ToolTarget>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_approval: bool,
}

impl ModelCall {
    /// The call to make, or what to tell the model instead.
    pub(crate) fn to_call(&self, slot: usize) -> Result<ToolCall, String> {
        let target = self
            .target
            .clone()
            .ok_or_else(|| format!("Error: there is no tool `{}`.", self.name))?;
        let written = if self.arguments.trim().is_empty() {
            "{}"
        } else {
            &self.arguments
        };
        let arguments: serde_json::Map<_, _> = serde_json::from_str(written)
            .map_err(|error| format!("Error: the arguments are not a JSON object: {error}"))?;
        Value::from_json(&arguments.clone().into())
            .check_limits()
            .map_err(|error| format!("Error: {error}"))?;
        Ok(ToolCall {
            target,
            arguments,
            approved: false,
            slot: Some(slot),
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolOutput {
    pub items: Vec<ToolItem>,
    /// The tool ran and reported an error, which the items describe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolItem {
    Text(String),
    Uri(String),
}

/// What a text holds, if it is a `data:` address in base64.
pub(crate) fn media_type_of(text: &str) -> Option<&str> {
    let (kind, data) = text.strip_prefix("data:")?.split_once(";base64,")?;
    (!kind.contains(' ') && !data.contains(' ')).then_some(kind)
}

impl ToolOutput {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            items: vec![ToolItem::Text(text.into())],
            failed: false,
        }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self {
            failed: true,
            ..Self::text(text)
        }
    }

    /// The items as a message for a model to read. An image stays one, and other data is only named.
    pub(crate) fn to_message(&self, role: Role) -> Message {
        let (mut lines, mut images) = (Vec::new(), Vec::new());
        for item in &self.items {
            let (ToolItem::Text(text) | ToolItem::Uri(text)) = item;
            match (item, media_type_of(text)) {
                (ToolItem::Uri(_), Some(kind)) if kind.starts_with("image/") => {
                    images.push(Content {
                        kind: ContentKind::ImageUrl,
                        value: text.as_str().into(),
                        media_type: Some(kind.into()),
                    })
                }
                (ToolItem::Uri(_), Some(kind)) => lines.push(format!(
                    "[The tool gave data of the type `{kind}`, which cannot be passed to a model.]"
                )),
                _ => lines.push(text.clone()),
            }
        }
        if lines.is_empty() && !images.is_empty() {
            lines.push("[The tool gave an image.]".to_owned());
        }
        let mut message = Message::new(role, &lines.join("\n"));
        message.content.extend(images);
        message
    }

    /// The items, one to a line.
    pub fn joined(&self) -> String {
        self.items
            .iter()
            .map(|(ToolItem::Text(text) | ToolItem::Uri(text))| text.as_str())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HttpResponse {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
}
