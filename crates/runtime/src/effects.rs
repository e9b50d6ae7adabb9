//! Carries out one request of a run, within what the operator allows.

use std::sync::Arc;

use baton_engine::{HttpRequest, Outcome, PromptMessage, Reply, ToolCall, ToolOutput, ToolTarget};
use baton_lang::{Agent, Approval, CallClass, ToolGrant};
use serde_json::json;

use crate::{McpServers, ModelRequest, OnText, Services, ToolInfo, reply_schema};

/// OpenAI's limit on a tool's name. MCP allows twice as much, and more kinds of character.
const LONGEST_TOOL_NAME: usize = 64;

/// One turn of an agent's model, with the agent's tools on offer and its output schema enforced.
pub async fn ask_agent(
    services: &Services,
    agent: Arc<Agent>,
    messages: Vec<PromptMessage>,
    on_text: OnText<'_>,
) -> Result<Reply, String> {
    let (tools, targets): (Vec<_>, Vec<_>) = tools_of(services, &agent).await?.into_iter().unzip();
    let request = ModelRequest {
        agent,
        messages,
        tools,
    };
    let mut reply = services.models.complete(&request, on_text).await?;
    for call in &mut reply.calls {
        let found = request
            .tools
            .iter()
            .zip(&targets)
            .find(|(tool, _)| tool.name == call.name);
        call.target = found.map(|(_, target)| target.clone());
        call.needs_approval = found.is_some_and(|(tool, _)| tool.needs_approval);
    }
    if let Some(output) = request
        .agent
        .output
        .as_ref()
        .filter(|_| reply.calls.is_empty())
    {
        let name = &request.agent.name;
        reply_schema::check(&reply.text, &output.schema).map_err(|fault| {
            format!("the reply of `{name}` does not fit its outputSchema: {fault}")
        })?;
    }
    Ok(reply)
}

async fn tools_of(
    services: &Services,
    agent: &Agent,
) -> Result<Vec<(ToolInfo, ToolTarget)>, String> {
    let function = |info: ToolInfo| (info.clone(), ToolTarget::Function(info.name));
    let functions = || {
        services
            .functions
            .iter()
            .map(|function| function.describe())
    };
    let mut tools = Vec::new();
    for grant in &agent.tools {
        match grant {
            ToolGrant::Function(name) => {
                tools.extend(functions().filter(|info| info.name == *name).map(function))
            }
            ToolGrant::Everything => {
                tools.extend(functions().map(function));
                for server in services
                    .policy
                    .mcp_servers
                    .iter()
                    .filter(|server| !server.tools.is_empty())
                {
                    // An agent that names no server does without one that is down.
                    tools.extend(
                        mcp_tools(services, &server.label, "")
                            .await
                            .unwrap_or_default(),
                    );
                }
            }
            ToolGrant::Mcp {
                server,
                url,
                only,
                approval,
            } => {
                for (mut info, target) in mcp_tools(services, server, url).await? {
                    info.needs_approval |=
                        !matches!(approval, Approval::Listed(names) if !names.contains(&info.name));
                    tools.extend(
                        only.as_ref()
                            .is_none_or(|only| only.contains(&info.name))
                            .then_some((info, target)),
                    );
                }
            }
        }
    }
    for place in 0..tools.len() {
        let allowed = |c: char| {
            if c.is_ascii_alphanumeric() || c == '-' {
                c
            } else {
                '_'
            }
        };
        let mut name: String = tools[place]
            .0
            .name
            .chars()
            .map(allowed)
            .take(LONGEST_TOOL_NAME)
            .collect();
        if tools[..place]
            .iter()
            .any(|(earlier, _)| earlier.name == name)
        {
            name = format!("{:.56}_{place}", name);
        }
        tools[place].0.name = name;
    }
    Ok(tools)
}

fn mcp_server<'a>(
    services: &'a Services,
    label: &str,
    url: &str,
) -> Result<(&'a dyn McpServers, &'a str), String> {
    let found = services
        .mcp
        .as_deref()
        .zip(services.policy.mcp_server(label, url));
    let named = if label.is_empty() { url } else { label };
    found
        .map(|(servers, facts)| (servers, facts.label.as_str()))
        .ok_or_else(|| format!("there is no MCP server `{named}` in the server's settings"))
}

async fn mcp_tools(
    services: &Services,
    label: &str,
    url: &str,
) -> Result<Vec<(ToolInfo, ToolTarget)>, String> {
    let (servers, label) = mcp_server(services, label, url)?;
    let target = |info: &ToolInfo| ToolTarget::Mcp {
        label: label.to_owned(),
        url: String::new(),
        tool: info.name.clone(),
    };
    Ok(servers
        .tools(label)
        .await?
        .into_iter()
        .map(|info| (info.clone(), target(&info)))
        .collect())
}

fn require(services: &Services, class: CallClass) -> Result<(), String> {
    match services.policy.enabled.contains(&class) {
        true => Ok(()),
        false => Err(format!(
            "this kind of step is switched off; the server's operator turns it on with {}=true",
            class.flag()
        )),
    }
}

pub(crate) async fn call_tool(services: &Services, call: &ToolCall) -> Result<Outcome, String> {
    // The flags govern steps. An agent is governed by its own list of tools.
    let require = |class| {
        if call.slot.is_some() {
            Ok(())
        } else {
            require(services, class)
        }
    };
    let lacks_approval = |info: &ToolInfo| info.needs_approval && !call.approved;
    Ok(Outcome::Tool(match &call.target {
        ToolTarget::Function(name) => {
            require(CallClass::Function)?;
            let function = services
                .functions
                .iter()
                .find(|function| function.describe().name == *name);
            let function = function.ok_or_else(|| {
                format!(
                    "there is no function `{name}` (known: {})",
                    services.policy.functions.join(", ")
                )
            })?;
            if lacks_approval(&function.describe()) {
                return Ok(Outcome::NeedsApproval);
            }
            function
                .call(&call.arguments)
                .await
                .map_or_else(ToolOutput::error, ToolOutput::text)
        }
        ToolTarget::Mcp { label, url, tool } => {
            require(CallClass::Mcp)?;
            let (servers, label) = mcp_server(services, label, url)?;
            let tools = servers.tools(label).await?;
            match tools.iter().find(|info| info.name == *tool) {
                Some(info) if lacks_approval(info) => return Ok(Outcome::NeedsApproval),
                Some(_) => servers.call(label, tool, &call.arguments).await?,
                None if tool == "tools/list" => {
                    let row = |t: &ToolInfo| json!({"name": t.name, "description": t.description, "inputSchema": t.parameters, "outputSchema": t.output});
                    ToolOutput::text(
                        json!({"tools": tools.iter().map(row).collect::<Vec<_>>()}).to_string(),
                    )
                }
                None => {
                    return Err(format!(
                        "the tool `{tool}` of `{label}` is unknown or switched off"
                    ));
                }
            }
        }
    }))
}

pub(crate) async fn send_http(
    services: &Services,
    request: &HttpRequest,
) -> Result<Outcome, String> {
    require(services, CallClass::Http)?;
    let web = services
        .web
        .as_ref()
        .ok_or("this program sends no HTTP requests for workflows")?;
    web.send(request).await.map(Outcome::Http)
}
