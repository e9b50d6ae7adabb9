//! The list of agents and workflows, and the choice of the active agent.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use baton_api::{ActivateAgent, CORE_AGENT, EntryKind, ErrorBody, Library, LibraryEntry};
use baton_lang::{Agent, Surroundings};
use baton_runtime::Entry;
use utoipa_axum::routes;

use super::Routes;
use crate::app::{ACTIVE_AGENT, AppState};
use crate::error::{ApiError, ApiResult, Body};
use crate::feed::Change;
use crate::launch::uses_stand_in;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_library))
        .routes(routes!(activate_agent))
        .routes(routes!(get_surroundings))
}

/// The agents and workflows, each with its problems.
#[utoipa::path(get, path = "/api/library", responses((status = 200, body = Library)))]
async fn get_library(State(app): AppState) -> ApiResult<Json<Library>> {
    let library = app.library();
    let listed = |entry: &Entry| {
        let (document, program) = (&entry.document, entry.document.program());
        LibraryEntry {
            id: document.id.clone(),
            kind: document.kind(),
            name: document.name.clone(),
            description: document.description.clone(),
            diagnostics: entry.diagnostics.clone(),
            inputs: program
                .map(|program| program.inputs.clone())
                .unwrap_or_default(),
            actions: program.map_or(0, |program| program.actions.len()),
            offline: program.map_or(app.config.offline, |_| uses_stand_in(&app, &library, entry)),
        }
    };
    let mut entries: Vec<LibraryEntry> = library.entries().iter().map(listed).collect();
    entries.sort_by_cached_key(|entry| entry.name.to_lowercase());
    if library.entry(CORE_AGENT).is_none() {
        let (
            Agent {
                id,
                name,
                description,
                ..
            },
            offline,
        ) = (Agent::core(), app.config.offline);
        entries.insert(
            0,
            LibraryEntry {
                id,
                kind: EntryKind::Prompt,
                name,
                description,
                diagnostics: Vec::new(),
                inputs: Vec::new(),
                actions: 0,
                offline,
            },
        );
    }
    Ok(Json(Library {
        entries,
        active_agent: app.active_agent(&library).await?,
        model: app
            .connections
            .models
            .list()
            .into_iter()
            .next()
            .map(|model| model.name),
        read_only: app.folder.writable().err(),
    }))
}

/// Choose the agent that answers plain chat.
#[utoipa::path(put, path = "/api/active-agent", request_body = ActivateAgent, responses((status = 204), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn activate_agent(
    State(app): AppState,
    Body(ActivateAgent { id }): Body<ActivateAgent>,
) -> ApiResult<StatusCode> {
    let library = app.library();
    let found = library
        .surroundings()
        .files
        .iter()
        .find(|file| file.id == id && file.kind == EntryKind::Prompt);
    if let Some(problem) = &found.ok_or_else(|| ApiError::not_found("agent"))?.problem {
        return Err(ApiError::unacceptable(format!(
            "this agent has a problem: {problem}"
        )));
    }
    app.store.set_setting(ACTIVE_AGENT, &id).await?;
    app.feeds.tell(Change::Library);
    Ok(StatusCode::NO_CONTENT)
}

/// What the checker needs to know beyond one file.
#[utoipa::path(get, path = "/api/surroundings", responses((status = 200, body = Object)))]
async fn get_surroundings(State(app): AppState) -> Json<Surroundings> {
    Json(app.library().surroundings().clone())
}
