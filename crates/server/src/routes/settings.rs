//! The operator's models, and which tools are switched on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use baton_api::{
    EnableTools, ErrorBody, McpServerEntry, ModelEntry, ModelList, ModelTest, ToolEntry, ToolList,
};
use baton_connect::models::ModelConfig;
use baton_engine::PromptMessage;
use baton_fx::Role;
use baton_lang::{Agent, McpServerFacts};
use baton_runtime::{ModelRequest, ToolInfo};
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
            base_url,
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
    let api_key = match (entry.api_key, stored) {
        (Some(key), _) => key.trim().to_owned(),
        (None, Some(stored)) if stored.base_url == base_url || stored.api_key.is_empty() => {
            stored.api_key
        }
        (None, Some(_)) => {
            return Err(ApiError::unacceptable(
                "the address has changed, so enter the key again",
            ));
        }
        (None, None) => String::new(),
    };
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
    app.connections
        .models
        .store(configs)
        .map_err(ApiError::internal)?;
    app.settings_changed();
    Ok(list_models(State(app)).await)
}

/// Ask a model for a word, to see that it answers.
#[utoipa::path(post, path = "/api/models/test", request_body = ModelEntry, responses((status = 200, body = ModelTest), (status = 422, body = ErrorBody)))]
async fn test_model(
    State(app): AppState,
    Body(entry): Body<ModelEntry>,
) -> ApiResult<Json<ModelTest>> {
    let messages = vec![
        PromptMessage::new(Role::System, "Answer in one word."),
        PromptMessage::new(Role::User, "Say hello."),
    ];
    let request = ModelRequest {
        agent: Arc::new(Agent::default()),
        messages,
        tools: Vec::new(),
    };
    let (config, start) = (config_of(&app, entry)?, Instant::now());
    let reply = tokio::time::timeout(
        TEST_LIMIT,
        app.connections.models.call(&config, &request, &|_| ()),
    )
    .await;
    let reply = reply
        .unwrap_or_else(|_| Err("the model did not answer within a minute".to_owned()))
        .map_err(ApiError::unacceptable)?;
    Ok(Json(ModelTest {
        reply: reply.text.chars().take(200).collect(),
        milliseconds: start.elapsed().as_millis() as u64,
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
                     ..
                 },
                 enabled| ToolEntry {
        name,
        description,
        parameters,
        enabled,
        needs_approval,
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
