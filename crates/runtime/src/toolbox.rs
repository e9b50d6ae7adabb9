//! The tools that an agent is offered, under names that a model can call them by.

use baton_engine::ToolTarget;
use baton_lang::{Agent, Approval, ToolGrant, shown_address};

use crate::{CallError, McpServers, Services, ToolInfo};

/// OpenAI's limit on a tool's name. MCP allows twice as much, and more kinds of character.
const LONGEST_TOOL_NAME: usize = 64;

pub(crate) async fn tools_of(
    services: &Services,
    agent: &Agent,
) -> Result<Vec<(ToolInfo, ToolTarget)>, CallError> {
    let function = |mut info: ToolInfo, approval: Option<bool>| {
        info.needs_approval = match info.acts_on_machine {
            true => approval.unwrap_or(true),
            false => info.needs_approval || approval == Some(true),
        };
        let target = ToolTarget::Function(info.name.clone());
        (info, target)
    };
    let functions = || {
        services
            .functions
            .iter()
            .map(|function| function.describe())
    };
    let mut tools = Vec::new();
    for grant in &agent.tools {
        match grant {
            ToolGrant::Function { name, approval } => {
                let found = functions().find(|info| info.name == *name);
                let info = found.ok_or_else(|| no_function(services, name))?;
                tools.push(function(info, *approval));
            }
            ToolGrant::Knowledge {
                base,
                limit,
                name,
                description,
            } => {
                let mut info = file_search(base);
                info.name = name.clone().unwrap_or(info.name);
                info.description = description.clone().unwrap_or(info.description);
                let (base, limit) = (base.clone(), *limit);
                tools.push((info, ToolTarget::Knowledge { base, limit }));
            }
            ToolGrant::Everything => {
                tools.extend(functions().map(|info| function(info, None)));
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

fn file_search(base: &str) -> ToolInfo {
    let query = "The words to search for, in the documents' language.";
    ToolInfo {
        name: "file_search".to_owned(),
        description: format!(
            "Searches the team's documents on `{base}`, and gives the passages that fit best. Search before you answer a question that they may cover."
        ),
        parameters: serde_json::json!({
            "type": "object",
            "properties": {"query": {"type": "string", "description": query}},
            "required": ["query"],
        }),
        ..ToolInfo::default()
    }
}

pub(crate) fn no_function(services: &Services, name: &str) -> CallError {
    CallError::NoFunction(name.to_owned(), services.policy.functions.clone())
}

pub(crate) fn mcp_server<'a>(
    services: &'a Services,
    label: &str,
    url: &str,
) -> Result<(&'a dyn McpServers, &'a str), CallError> {
    let found = services
        .mcp
        .as_deref()
        .zip(services.policy.mcp_server(label, url));
    let named = if label.is_empty() {
        &shown_address(url)
    } else {
        label
    };
    found
        .map(|(servers, facts)| (servers, facts.label.as_str()))
        .ok_or_else(|| CallError::NoServer(named.to_owned()))
}

async fn mcp_tools(
    services: &Services,
    label: &str,
    url: &str,
) -> Result<Vec<(ToolInfo, ToolTarget)>, CallError> {
    let (servers, label) = mcp_server(services, label, url)?;
    let target = |info: &ToolInfo| ToolTarget::Mcp {
        label: label.to_owned(),
        url: String::new(),
        tool: info.name.clone(),
    };
    Ok(servers
        .tools(label)
        .await
        .map_err(CallError::Service)?
        .into_iter()
        .map(|info| (info.clone(), target(&info)))
        .collect())
}
