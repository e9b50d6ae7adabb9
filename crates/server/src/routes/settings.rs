//! The operator's models, and which tools are switched on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use baton_api::{
    EnableTools, ErrorBody, McpServerEntry, ModelEntry, ModelList, ModelTest, ToolEntry, ToolList,
};
use baton_connect::models::{ModelConfig, ModelSet};
use baton_engine::PromptMessage;
use baton_fx::Role;
use baton_lang::{Agent, MASK, McpServerFacts, shown_address};
use baton_runtime::{Services, ToolInfo, ask_agent};
use utoipa_axum::routes;

use super::Routes;
use crate::app::{App, AppState};
use crate::error::{ApiError, ApiResult, Body};

const TEST_LIMIT: Duration = Duration::from_secs(60);

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_models, replace_models))
        .routes(routes!(test_model))
        .routes(routes!(list_tools, enable_tools))
}

/// The models, without their keys.
#[utoipa::path(get, path = "/api/models", responses((status = 200, body = ModelList)))]
async fn list_models(State(app): AppState) -> Json<ModelList> {
    let models = &app.connections.models;
    let entry = |(
        place,
        ModelConfig {
            name,
            base_url,
            api_key,
            model,
            protocol,
        },
    )| {
        let fixed = place == 0 && models.from_env().is_some();
        ModelEntry {
            stored_as: Some(name.clone()),
            name,
            base_url: shown_address(&base_url),
            model,
            protocol,
            api_key: None,
            has_key: !api_key.is_empty(),
            fixed,
        }
    };
    Json(ModelList {
        models: models.list().into_iter().enumerate().map(entry).collect(),
    })
}

/// A stored key is only ever sent to the address that it was stored with.
fn config_of(app: &App, entry: ModelEntry) -> ApiResult<ModelConfig> {
    let [name, base_url, model] =
        [&entry.name, &entry.base_url, &entry.model].map(|text| text.trim().to_owned());
    if model.is_empty()
        || !["http://", "https://"]
            .iter()
            .any(|scheme| base_url.starts_with(scheme))
    {
        return Err(ApiError::unacceptable(
            "a model needs an address that starts with http:// or https://, and the provider's name for it",
        ));
    }
    let known = if entry.fixed {
        app.connections.models.list()
    } else {
        app.connections.models.stored()
    };
    let stored = known
        .into_iter()
        .find(|stored| Some(&stored.name) == entry.stored_as.as_ref());
    let unmasked = stored
        .as_ref()
        .and_then(|stored| stored.unmask_address(&base_url));
    let is_moved = unmasked.is_none();
    let base_url = unmasked.unwrap_or(base_url);
    let stored_key = stored.map(|stored| stored.api_key).unwrap_or_default();
    if is_moved && (base_url.contains(MASK) || entry.api_key.is_none() && !stored_key.is_empty()) {
        return Err(ApiError::unacceptable(
            "the address has changed, so enter the key again",
        ));
    }
    let api_key = entry
        .api_key
        .map_or(stored_key, |key| key.trim().to_owned());
    Ok(ModelConfig {
        name: if name.is_empty() { model.clone() } else { name },
        base_url,
        api_key,
        model,
        protocol: entry.protocol,
    })
}

/// Replace the models that can be edited.
#[utoipa::path(put, path = "/api/models", request_body = ModelList, responses((status = 200, body = ModelList), (status = 422, body = ErrorBody)))]
async fn replace_models(
    State(app): AppState,
    Body(list): Body<ModelList>,
) -> ApiResult<Json<ModelList>> {
    let mut configs: Vec<ModelConfig> = Vec::new();
    for entry in list.models.into_iter().filter(|entry| !entry.fixed) {
        let config = config_of(&app, entry)?;
        if configs
            .iter()
            .chain(app.connections.models.from_env())
            .any(|other| other.name == config.name)
        {
            return Err(ApiError::unacceptable(format!(
                "two models are named `{}`",
                config.name
            )));
        }
        configs.push(config);
    }
    let models = &app.connections.models;
    if !models.store(configs).map_err(ApiError::conflict)? {
        app.reload_settings();
        return Err(ApiError::conflict(
            "the file of models has been edited meanwhile, and is now read again; save once more",
        ));
    }
    app.settings_changed();
    Ok(list_models(State(app)).await)
}

/// Ask a model for a word just as plain chat would, tools and all, to see that it answers.
#[utoipa::path(post, path = "/api/models/test", request_body = ModelEntry, responses((status = 200, body = ModelTest), (status = 422, body = ErrorBody)))]
async fn test_model(
    State(app): AppState,
    Body(entry): Body<ModelEntry>,
) -> ApiResult<Json<ModelTest>> {
    let services = Services {
        models: Arc::new(ModelSet::only(config_of(&app, entry)?)),
        ..app.connections.services(None)
    };
    let (agent, start) = (Arc::new(Agent::core()), Instant::now());
    let messages = vec![
        PromptMessage::new(
            Role::System,
            format!("{} Answer in one word.", agent.instructions),
        ),
        PromptMessage::new(Role::User, "Say hello."),
    ];
    let reply = tokio::time::timeout(TEST_LIMIT, ask_agent(&services, agent, messages, &|_| ()))
        .await
        .unwrap_or_else(|_| Err("the model did not answer within a minute".to_owned()))
        .map_err(ApiError::unacceptable)?;
    Ok(Json(ModelTest {
        reply: match reply.calls.first() {
            Some(call) if reply.text.trim().is_empty() => format!("a call of {:.200}", call.name),
            _ => format!("{:.200}", reply.text),
        },
        milliseconds: start.elapsed().as_millis() as u64,
        remarks: reply.remarks,
    }))
}

/// The built-in functions, and every tool of every MCP server.
#[utoipa::path(get, path = "/api/tools", responses((status = 200, body = ToolList)))]
async fn list_tools(State(app): AppState) -> Json<ToolList> {
    let entry = |ToolInfo {
                     name,
                     description,
                     parameters,
                     needs_approval,
                     acts_on_machine,
                     ..
                 },
                 enabled| ToolEntry {
        name,
        description,
        parameters,
        enabled,
        needs_approval: needs_approval || acts_on_machine,
    };
    let mcp = &app.connections.mcp;
    let server = async |McpServerFacts {
                            label, tools: on, ..
                        }| {
        let listed = mcp.all_tools(&label).await;
        let tools = listed
            .iter()
            .flatten()
            .map(|tool| entry(tool.clone(), on.contains(&tool.name)))
            .collect();
        McpServerEntry {
            label,
            tools,
            problem: listed.err(),
        }
    };
    Json(ToolList {
        functions: app
            .connections
            .functions()
            .iter()
            .map(|function| entry(function.describe(), true))
            .collect(),
        servers: futures_util::future::join_all(mcp.facts().into_iter().map(server)).await,
        mcp_file: app.connections.settings().mcp_file.display().to_string(),
    })
}

/// Switch these tools of an MCP server on, and its others off.
#[utoipa::path(put, path = "/api/tools", request_body = EnableTools, responses((status = 204), (status = 422, body = ErrorBody)))]
async fn enable_tools(
    State(app): AppState,
    Body(EnableTools { server, tools }): Body<EnableTools>,
) -> ApiResult<StatusCode> {
    app.connections
        .mcp
        .switch_on(&server, tools.into_iter().collect())
        .map_err(ApiError::unacceptable)?;
    app.settings_changed();
    Ok(StatusCode::NO_CONTENT)
}
