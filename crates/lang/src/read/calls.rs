//! Actions that call agents, tools, services and other workflows.

use super::{Fields, Reader};
use crate::yaml::Node;
use crate::{
    AgentCall, Expr, ExternalLoop, HttpBody, HttpCall, Linked, McpAddress, Op, ToolUse,
    WorkflowCall, WriteKind,
};

const BODY_KINDS: [&str; 6] = [
    "json",
    "JsonRequestContent",
    "raw",
    "RawRequestContent",
    "none",
    "NoRequestContent",
];

/// The field's text, unless it is a formula or absent.
fn literal<'n>(fields: &Fields<'n>, key: &str) -> Option<(&'n str, &'n Node)> {
    let node = fields.get(key)?;
    Some((node.text().filter(|text| !text.starts_with('='))?, node))
}

impl Reader<'_> {
    pub(super) fn agent_name(&mut self, fields: &Fields, key: &str) -> Expr {
        if let Some((name, node)) = literal(fields, key) {
            self.link(node.span, Linked::Agent(name.to_owned()));
            return Expr::literal(name);
        }
        if let Some(node) = fields.get(key).filter(|node| node.text().is_some()) {
            self.link(node.span, Linked::AnyAgent);
        }
        self.value(fields, key)
    }

    pub(super) fn agent_call(&mut self, fields: &Fields) -> Op {
        let mut call = AgentCall {
            agent: self.agent_name(fields, "agent.name"),
            conversation: self.value(fields, "conversationId"),
            messages: self.text_value(fields, "input.messages"),
            arguments: self.text_value(fields, "input.arguments"),
            auto_send: self.flag(fields, "output.autoSend"),
            store_messages: self.path(fields, "output.messages"),
            store_object: self.path(fields, "output.responseObject"),
            store_text: self.path(fields, "output.property"),
            external_loop: None,
        };
        if let Some(when) = fields.get("input.externalLoop.when") {
            self.implied_path(fields, "userInput", WriteKind::Implicit);
            call.external_loop = Some(ExternalLoop {
                when: self.condition(when, "when"),
                max_answers: self
                    .count(fields, "input.externalLoop.maxIterations", 0)
                    .unwrap_or(100),
            });
        }
        Op::Agent(Box::new(call))
    }

    fn tool_use(&mut self, fields: &Fields, name: &str, server: Option<McpAddress>) -> Op {
        self.record_arguments(fields.get("arguments"));
        Op::Tool(Box::new(ToolUse {
            server,
            name: self.value(fields, name),
            arguments: self.value(fields, "arguments"),
            require_approval: self.flag(fields, "requireApproval"),
            conversation: self.value(fields, "conversationId"),
            auto_send: self.flag(fields, "output.autoSend"),
            store_result: self.path(fields, "output.result"),
            store_messages: self.path(fields, "output.messages"),
        }))
    }

    fn link_function(&mut self, fields: &Fields, key: &str) {
        if let Some((name, node)) = literal(fields, key) {
            self.link(node.span, Linked::Function(name.to_owned()));
        }
    }

    pub(super) fn function_call(&mut self, fields: &Fields) -> Op {
        self.link_function(fields, "functionName");
        self.tool_use(fields, "functionName", None)
    }

    pub(super) fn mcp_call(&mut self, fields: &Fields) -> Op {
        let keys = ["serverLabel", "serverUrl"];
        match keys.iter().find_map(|key| fields.get(key)) {
            None => drop(self.problems.error(
                fields.node.span,
                "`InvokeMcpTool` needs `serverLabel` or `serverUrl`",
            )),
            Some(node)
                if keys
                    .iter()
                    .all(|key| fields.get(key).is_none() || literal(fields, key).is_some()) =>
            {
                let [label, url] =
                    keys.map(|key| literal(fields, key).map_or("", |(text, _)| text).to_owned());
                let tool = literal(fields, "toolName").map(|(name, _)| name.to_owned());
                self.link(node.span, Linked::McpServer { label, url, tool });
            }
            Some(_) => {}
        }
        let server = McpAddress {
            label: self.value(fields, "serverLabel"),
            url: self.value(fields, "serverUrl"),
        };
        self.tool_use(fields, "toolName", Some(server))
    }

    pub(super) fn old_tool_call(&mut self, fields: &Fields) -> Op {
        self.link_function(fields, "tool");
        self.record_arguments(fields.get("parameters"));
        let parameters = self.entries(fields.get("parameters"), "parameters");
        let mut arguments: Vec<_> = parameters
            .iter()
            .map(|entry| (entry.key.clone(), self.expr(&entry.value)))
            .collect();
        arguments.extend(
            self.optional_value(fields, "input")
                .map(|input| ("input".into(), input)),
        );
        Op::Tool(Box::new(ToolUse {
            server: None,
            name: self.value(fields, "tool"),
            arguments: Expr::Record(arguments),
            require_approval: Expr::literal(false),
            conversation: Expr::default(),
            auto_send: Expr::literal(false),
            store_result: self.path(fields, "resultProperty"),
            store_messages: None,
        }))
    }

    pub(super) fn http_call(&mut self, fields: &Fields) -> Op {
        let named = fields.get("connection.name");
        let connection = named.map(|node| node.text().unwrap_or("").trim().to_owned());
        if let Some((name, node)) = connection.clone().zip(named) {
            self.link(node.span, Linked::Connection(name));
        }
        if let Some((url, node)) = literal(fields, "url") {
            let url = url.to_owned();
            let link = match connection.clone() {
                Some(connection) => Linked::ConnectionUrl { connection, url },
                None => Linked::Url(url),
            };
            self.link(node.span, link);
        }
        if let Some((method, node)) = literal(fields, "method") {
            self.link(node.span, Linked::HttpMethod(method.to_owned()));
        }
        Op::Http(Box::new(HttpCall {
            connection,
            url: self.value(fields, "url"),
            method: self.value(fields, "method"),
            headers: self.text_value(fields, "headers").unwrap_or_default(),
            query: self
                .text_value(fields, "queryParameters")
                .unwrap_or_default(),
            body: fields
                .get("body")
                .map_or(HttpBody::None, |node| self.http_body(node)),
            timeout_ms: self.value(fields, "requestTimeoutInMilliseconds"),
            conversation: self.value(fields, "conversationId"),
            store_response: self.path(fields, "response"),
            store_headers: self.path(fields, "responseHeaders"),
        }))
    }

    fn http_body(&mut self, node: &Node) -> HttpBody {
        let Some(kind) = node.get("kind").or(node.get("$kind")) else {
            return match node.text() {
                Some("") => HttpBody::None,
                Some(_) => HttpBody::Raw {
                    content: self.text_expr(node),
                    content_type: Expr::default(),
                },
                None => HttpBody::Json(self.expr(node)),
            };
        };
        let kind = self.word_among(kind, "body.kind", &BODY_KINDS);
        if let Some("json" | "JsonRequestContent") = kind {
            let content = node.get("content").map(|content| self.expr(content));
            return HttpBody::Json(content.unwrap_or_default());
        }
        let mut part = |key| {
            node.get(key)
                .map(|part| self.text_expr(part))
                .unwrap_or_default()
        };
        match kind {
            Some("raw" | "RawRequestContent") => HttpBody::Raw {
                content: part("content"),
                content_type: part("contentType"),
            },
            _ => HttpBody::None,
        }
    }

    pub(super) fn workflow_call(&mut self, fields: &Fields) -> Op {
        let workflow = self.text(fields, "workflow").unwrap_or("").to_owned();
        if let Some(node) = fields.get("workflow") {
            self.link(node.span, Linked::Workflow(workflow.clone()));
        }
        self.record_arguments(fields.get("inputs"));
        Op::Invoke(Box::new(WorkflowCall {
            workflow,
            inputs: self.value(fields, "inputs"),
            auto_send: self.flag(fields, "output.autoSend"),
            store_result: self.path(fields, "output.result"),
        }))
    }
}
