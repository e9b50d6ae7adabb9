//! Agent files (`kind: Prompt`).

mod options;
mod schema;

use baton_api::{CORE_AGENT, Span};
use baton_fx::{Dialect, Formula};

use crate::document::stem;
use crate::read::{Fields, Reader};
use crate::yaml::Node;
use crate::{Linked, Signature, catalogue};

pub use options::ModelOptions;

const PERSONA: &str = "You are Baton's assistant. Answer clearly and briefly, in the user's language, \
    and use Markdown where it helps. Say so when you do not know.";

#[derive(Debug, Clone, Default)]
pub struct Agent {
    pub id: String,
    pub name: String,
    pub description: String,
    /// With its `{{name}}` placeholders still in it.
    pub instructions: String,
    /// The first of these that is configured is used, as [`ModelNames`](crate::ModelNames) decides.
    pub models: Vec<String>,
    pub options: ModelOptions,
    pub output: Option<OutputSchema>,
    pub tools: Vec<ToolGrant>,
    /// For the checker: the shape of the data in its reply.
    pub signature: Signature,
}

#[derive(Debug, Clone)]
pub struct OutputSchema {
    /// A JSON Schema. Without `properties`, any JSON object will do.
    pub schema: serde_json::Value,
    pub strict: bool,
    /// Whether its author forbids further fields. Otherwise the model is only asked to add none.
    pub is_closed: bool,
}

/// Tools that an agent may call.
#[derive(Debug, Clone, PartialEq)]
pub enum ToolGrant {
    /// All that the operator has switched on.
    Everything,
    Function {
        name: String,
        /// Whether each call needs approval, if the file says.
        approval: Option<bool>,
    },
    Mcp {
        server: String,
        url: String,
        only: Option<Vec<String>>,
        approval: Approval,
    },
    /// Searching one knowledge base.
    Knowledge {
        base: String,
        limit: usize,
        /// What the model is told of the tool, if the file says.
        name: Option<String>,
        description: Option<String>,
    },
}

/// Which tools need approval, beyond those that demand it themselves.
#[derive(Debug, Clone, PartialEq)]
pub enum Approval {
    All,
    Listed(Vec<String>),
}

impl Agent {
    /// The built-in agent.
    pub fn core() -> Self {
        Self {
            id: CORE_AGENT.to_owned(),
            name: CORE_AGENT.to_owned(),
            description: "The built-in assistant, for any question.".to_owned(),
            instructions: PERSONA.to_owned(),
            tools: vec![ToolGrant::Everything],
            signature: Signature::of_agent(PERSONA, None),
            ..Self::default()
        }
    }
}

/// These names of models, less each formula that gave none.
pub(crate) fn resolved(names: &[String]) -> Vec<String> {
    let named = names.iter().filter(|name| !name.starts_with('='));
    named.cloned().collect()
}

impl Reader<'_> {
    pub(crate) fn agent(&mut self, id: &str, root: &Node) -> Agent {
        let fields = self.fields(root, catalogue::AGENT, "an agent", Span::default());
        let is_persona = fields
            .get("instructions")
            .is_none_or(|node| node.text() == Some("=Identity"));
        let mut text = |key| self.agent_text(&fields, key);
        let instructions = if is_persona {
            Some(PERSONA.to_owned())
        } else {
            text("instructions")
        };
        let instructions: Vec<String> = [instructions, text("additionalInstructions")]
            .into_iter()
            .flatten()
            .collect();
        let mut agent = Agent {
            id: id.to_owned(),
            name: text("name")
                .or_else(|| text("displayName"))
                .unwrap_or_else(|| stem(id).to_owned()),
            description: text("description").unwrap_or_default(),
            instructions: instructions
                .iter()
                .map(|part| part.trim_end())
                .collect::<Vec<_>>()
                .join("\n\n"),
            models: fields
                .get("model.id")
                .map(|node| self.models(node))
                .unwrap_or_default(),
            options: self.model_options(&fields),
            output: fields
                .get("outputSchema")
                .map(|node| self.output_schema(node)),
            tools: self
                .items(fields.get("tools"), "tools")
                .iter()
                .flat_map(|tool| self.tool_grants(tool))
                .collect(),
            signature: Signature::default(),
        };
        agent.signature = Signature::of_agent(&agent.instructions, agent.output.as_ref());
        agent
    }

    fn agent_text(&mut self, fields: &Fields, key: &str) -> Option<String> {
        let (text, node) = self.text(fields, key).zip(fields.get(key))?;
        if !text.starts_with('=') {
            return Some(text.to_owned());
        }
        let crate::Expr::Formula(formula) = self.formula(node, 1) else {
            return None;
        };
        let failure = |reason| {
            self.problems
                .error(node.span, format!("the formula in `{key}` fails: {reason}"));
        };
        (self.evaluate)(&formula)
            .map(|value| value.render())
            .map_err(failure)
            .ok()
    }

    fn models(&mut self, node: &Node) -> Vec<String> {
        let written = node.list().unwrap_or(std::slice::from_ref(node));
        let name = |node: &Node| {
            let text = node.get("id").unwrap_or(node).text()?;
            let Some(formula) = text.strip_prefix('=') else {
                return Some(text.to_owned());
            };
            let value = Formula::compile(formula, Dialect::Workflow)
                .ok()
                .and_then(|formula| (self.evaluate)(&formula).ok());
            Some(
                value
                    .map(|value| value.render())
                    .filter(|name| !name.is_empty())
                    .unwrap_or(text.to_owned()),
            )
        };
        let names: Vec<String> = written.iter().filter_map(name).collect();
        if !names.is_empty() {
            self.link(node.span, Linked::Model(names.clone()));
        }
        resolved(&names)
    }

    fn tool_grants(&mut self, tool: &Node) -> Vec<ToolGrant> {
        let kind = tool.get("kind").and_then(Node::text).unwrap_or("function");
        match &*kind.to_ascii_lowercase() {
            "file_search" => self.file_search(tool),
            kind => self.tool_grant(kind, tool).into_iter().collect(),
        }
    }

    fn tool_grant(&mut self, kind: &str, tool: &Node) -> Option<ToolGrant> {
        let name = tool.get("name").unwrap_or(tool);
        let url = tool
            .get("url")
            .and_then(Node::text)
            .unwrap_or("")
            .to_owned();
        match (kind, name.text().map(str::to_owned)) {
            ("function", Some(function)) => {
                self.link(name.span, Linked::Function(function.clone()));
                Some(ToolGrant::Function {
                    name: function,
                    approval: self.function_approval(tool.get("approvalMode")),
                })
            }
            ("mcp", server) if server.is_some() || !url.is_empty() => {
                let server = server.unwrap_or_default();
                self.link(
                    name.span,
                    Linked::McpServer {
                        label: server.clone(),
                        url: url.clone(),
                        tool: None,
                    },
                );
                let only = tool
                    .get("allowedTools")
                    .map(|list| self.names(Some(list), "allowedTools"));
                Some(ToolGrant::Mcp {
                    server,
                    url,
                    only,
                    approval: self.approval(tool.get("approvalMode")),
                })
            }
            ("function" | "mcp", _) => {
                self.problems.error(tool.span, "a tool needs `name`");
                None
            }
            _ => {
                let message = format!(
                    "tools of kind `{kind}` are not supported; an agent may have `function`, `mcp` and `file_search` tools"
                );
                self.problems
                    .error(tool.get("kind").unwrap_or(tool).span, message);
                None
            }
        }
    }

    fn function_approval(&mut self, mode: Option<&Node>) -> Option<bool> {
        let mode = mode.map(|mode| mode.get("kind").unwrap_or(mode))?;
        match mode.text().map(str::to_ascii_lowercase).as_deref() {
            Some("always") => Some(true),
            Some("never") => Some(false),
            _ => {
                let message =
                    "a function's `approvalMode` is `always` or `never`, so this does nothing";
                self.problems.note(mode.span, message);
                None
            }
        }
    }

    fn approval(&mut self, mode: Option<&Node>) -> Approval {
        let kind = mode.and_then(|mode| {
            self.word_among(
                mode.get("kind").unwrap_or(mode),
                "approvalMode",
                &["always", "never", "specify"],
            )
        });
        let key = "alwaysRequireApprovalTools";
        match kind {
            Some("always") => Approval::All,
            _ => Approval::Listed(self.names(mode.and_then(|mode| mode.get(key)), key)),
        }
    }

    fn names(&mut self, list: Option<&Node>, key: &str) -> Vec<String> {
        self.items(list, key)
            .iter()
            .filter_map(Node::text)
            .map(str::to_owned)
            .collect()
    }
}
