//! Carries out one request of a run, within what the operator allows.

use baton_engine::{HttpRequest, Outcome, Search, Setup, ToolCall, ToolOutput, ToolTarget};
use baton_lang::{CallClass, SEND_EMAIL};
use serde_json::json;

use crate::toolbox::{mcp_server, no_function};
use crate::{CallError, Files, Services, ToolInfo, WebError, files};

/// More than this would fill a model's whole context.
const LONGEST_RESULT_FOR_MODEL: usize = 1 << 20;

fn require(services: &Services, class: CallClass) -> Result<(), CallError> {
    match services.policy.enabled.contains(&class) {
        true => Ok(()),
        false => Err(CallError::SwitchedOff(class)),
    }
}

pub(crate) async fn call_tool(
    services: &Services,
    mut call: ToolCall,
    held: &dyn Files,
    setup: &Setup,
) -> Outcome {
    if matches!(&call.target, ToolTarget::Function(name) if name == SEND_EMAIL)
        && let Err(cause) = files::attach(&mut call.arguments, held).await
    {
        return Outcome::Tool(ToolOutput::error(cause));
    }
    try_tool(services, &call, setup)
        .await
        .unwrap_or_else(|error| Outcome::Unsent(error.to_string()))
}

/// An error is one that came before the tool was called.
async fn try_tool(
    services: &Services,
    call: &ToolCall,
    setup: &Setup,
) -> Result<Outcome, CallError> {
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
            let function = function.ok_or_else(|| no_function(services, name))?;
            // For an agent's call that was settled with its turn, where its file has a say.
            if call.slot.is_none() && lacks_approval(&function.describe()) {
                return Ok(Outcome::NeedsApproval);
            }
            let mut arguments = call.arguments.clone();
            if let Some((name, zone)) = function
                .time_zone_argument()
                .zip(setup.time_zone.as_deref())
                && arguments
                    .get(name)
                    .is_none_or(|given| given.is_null() || given == "")
            {
                arguments.insert(name.to_owned(), zone.into());
            }
            let result = match setup.debug {
                Some(_) => function.call_in_test(&arguments).await,
                None => function.call(&arguments).await,
            };
            match result {
                Ok(text) | Err(text)
                    if call.slot.is_some() && text.len() > LONGEST_RESULT_FOR_MODEL =>
                {
                    ToolOutput::text(format!(
                        "The call was made, but its result of {} KiB is withheld, as a model is given at most 1 MiB. Ask for a part of it.",
                        text.len() >> 10
                    ))
                }
                result => result.map_or_else(ToolOutput::error, ToolOutput::text),
            }
        }
        ToolTarget::Knowledge { base, limit } => match call.arguments.get("query") {
            Some(serde_json::Value::String(query)) => {
                let asked = Search {
                    knowledge: base.clone(),
                    query: query.clone(),
                    limit: *limit,
                };
                return Ok(search(services, &asked).await);
            }
            _ => ToolOutput::error("`query` must be the text to search for."),
        },
        ToolTarget::Mcp { label, url, tool } => {
            require(CallClass::Mcp)?;
            let (servers, label) = mcp_server(services, label, url)?;
            let tools = servers.tools(label).await.map_err(CallError::Service)?;
            match tools.iter().find(|info| info.name == *tool) {
                Some(info) if lacks_approval(info) => return Ok(Outcome::NeedsApproval),
                Some(_) => match servers.call(label, tool, &call.arguments).await {
                    Ok(output) => output,
                    Err(cause) => return Ok(Outcome::Failed(cause)),
                },
                None if tool == "tools/list" => {
                    let row = |t: &ToolInfo| json!({"name": t.name, "description": t.description, "inputSchema": t.parameters, "outputSchema": t.output});
                    ToolOutput::text(
                        json!({"tools": tools.iter().map(row).collect::<Vec<_>>()}).to_string(),
                    )
                }
                None => {
                    let (server, tool) = (label.to_owned(), tool.clone());
                    return Err(CallError::NoTool { server, tool });
                }
            }
        }
    }))
}

pub(crate) async fn search(services: &Services, search: &Search) -> Outcome {
    let found = match &services.knowledge {
        Some(knowledge) => knowledge.search(search).await,
        None => Err("this program has no knowledge bases".to_owned()),
    };
    found.map_or_else(Outcome::Unsent, Outcome::Found)
}

pub(crate) async fn send_http(
    services: &Services,
    request: &HttpRequest,
) -> Result<Outcome, CallError> {
    require(services, CallClass::Http)?;
    let web = services.web.as_ref().ok_or(CallError::NoWeb)?;
    Ok(match web.send(request).await {
        Ok(response) => Outcome::Http(response),
        Err(WebError::Unsent(cause)) => Outcome::Unsent(cause),
        Err(WebError::Unanswered(cause)) => Outcome::Failed(cause),
    })
}
