//! What a run needs from the outside world, as traits for others to implement.

use std::sync::Arc;

use async_trait::async_trait;
use baton_api::ModelOverrides;
use baton_engine::{Found, HttpRequest, HttpResponse, PromptMessage, Reply, Search, ToolOutput};
use baton_lang::{Agent, Policy, Signature};

pub type Arguments = serde_json::Map<String, serde_json::Value>;

/// Takes each piece of a reply as it is written.
pub type OnText<'a> = &'a (dyn Fn(&str) + Send + Sync);

#[derive(Clone)]
pub struct Services {
    pub models: Arc<dyn Models>,
    pub functions: Vec<Arc<dyn Function>>,
    pub mcp: Option<Arc<dyn McpServers>>,
    pub web: Option<Arc<dyn Web>>,
    pub knowledge: Option<Arc<dyn Knowledge>>,
    /// Checked again at each call, as a run may outlive the settings that it started under.
    pub policy: Policy,
}

impl Services {
    /// Models, and nothing else.
    pub fn new(models: impl Models + 'static) -> Self {
        Self {
            models: Arc::new(models),
            functions: Vec::new(),
            mcp: None,
            web: None,
            knowledge: None,
            policy: Policy::default(),
        }
    }

    pub fn with_function(mut self, function: impl Function + 'static) -> Self {
        let info = function.describe();
        (self.policy.function_signatures).insert(info.name.clone(), info.signature());
        self.policy.functions.push(info.name);
        self.functions.push(Arc::new(function));
        self
    }
}

/// One turn of a model.
#[derive(Debug, Clone)]
pub struct ModelRequest {
    pub agent: Arc<Agent>,
    pub messages: Vec<PromptMessage>,
    /// Under the names that the model is to call them by.
    pub tools: Vec<ToolInfo>,
}

/// Answers for agents. An error is a sentence for the step's log, and holds no key.
#[async_trait]
pub trait Models: Send + Sync {
    async fn complete(&self, request: &ModelRequest, on_text: OnText<'_>) -> Result<Reply, String>;
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolInfo {
    pub name: String,
    pub description: String,
    /// A JSON Schema of its arguments.
    pub parameters: serde_json::Value,
    pub output: Option<serde_json::Value>,
    pub needs_approval: bool,
    /// It writes files, runs commands or sends mail, so an agent's call needs approval unless its file says not.
    pub acts_on_machine: bool,
}

impl ToolInfo {
    /// What the checker holds a step's arguments, and the uses of its result, to.
    pub fn signature(&self) -> Signature {
        Signature::of_tool(&self.parameters, self.output.as_ref())
    }
}

/// A function that agents and `InvokeFunctionTool` steps may call.
#[async_trait]
pub trait Function: Send + Sync {
    fn describe(&self) -> ToolInfo;

    /// A result that is JSON reaches a workflow as data.
    async fn call(&self, arguments: &Arguments) -> Result<String, String>;

    /// The call as a test run makes it.
    async fn call_in_test(&self, arguments: &Arguments) -> Result<String, String> {
        self.call(arguments).await
    }

    /// The argument that is given the run's time zone where the caller leaves it out.
    fn time_zone_argument(&self) -> Option<&str> {
        None
    }
}

/// The operator's MCP servers. An error here is a broken connection or a refusal, not a tool's own.
#[async_trait]
pub trait McpServers: Send + Sync {
    /// The tools of a server that are switched on.
    async fn tools(&self, server: &str) -> Result<Vec<ToolInfo>, String>;

    async fn call(
        &self,
        server: &str,
        tool: &str,
        arguments: &Arguments,
    ) -> Result<ToolOutput, String>;
}

/// Sends a workflow's HTTP requests, to the hosts that it may reach.
#[async_trait]
pub trait Web: Send + Sync {
    async fn send(&self, request: &HttpRequest) -> Result<HttpResponse, WebError>;
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum WebError {
    /// Nothing reached the service, so the request is safe to send again.
    #[error("{0}")]
    Unsent(String),
    #[error("{0}")]
    Unanswered(String),
}

/// Searches knowledge bases. An error is a sentence for the step's log.
#[async_trait]
pub trait Knowledge: Send + Sync {
    async fn search(&self, search: &Search) -> Result<Found, String>;
}

/// A model that turns texts into vectors, which lie near each other if the texts mean the same.
#[async_trait]
pub trait Embedder: Send + Sync {
    /// What people call it.
    fn name(&self) -> String;

    /// It differs between models whose vectors cannot be compared, and holds no key.
    fn id(&self) -> String;

    /// One for each text, in order. An error is a sentence that holds no key.
    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, String>;
}

/// The agent, with a run's own choices over what its file says.
pub(crate) fn with_overrides(agent: &Arc<Agent>, overrides: &ModelOverrides) -> Arc<Agent> {
    if *overrides == ModelOverrides::default() {
        return agent.clone();
    }
    let mut agent = Agent::clone(agent);
    if let Some(model) = &overrides.model {
        agent.models = vec![model.clone()];
    }
    agent.options.reasoning_effort = overrides
        .reasoning_effort
        .clone()
        .or(agent.options.reasoning_effort);
    agent.options.verbosity = overrides.verbosity.clone().or(agent.options.verbosity);
    let any_object = || baton_lang::OutputSchema {
        schema: serde_json::json!({"type": "object"}),
        strict: false,
        is_closed: false,
    };
    agent.output = agent
        .output
        .or_else(|| overrides.structured.then(any_object));
    Arc::new(agent)
}
