//! OpenAI's protocols. The model `workflow/{file id}` is a stored run of that workflow, and any other
//! is the active agent, of whose runs nothing is stored.

mod chat;
mod relay;
mod request;
mod responses;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use baton_app::calls::{Call, Turn};
use baton_app::completions::Completion;
use baton_app::{Actor, App, Member};
use serde_json::{Value, json};

use crate::error::{ApiError, ApiResult};
use crate::extract::{AppState, Body, Caller, Key, Retry, Zone};
use crate::route::{Route, routes};
use relay::{Format, error_body};
use request::{Request, bad_request};

const WORKFLOW: &str = "workflow/";

type Headers = (Zone, Key, Retry);

pub(super) const ROUTES: &[Route] =
    routes![list_as_models, get_as_model, complete_chat, create_response];

/// The official clients send a failed request again unless they are told not to, and that would
/// start a workflow again.
fn respond(result: ApiResult<impl IntoResponse>, may_repeat: bool) -> Response {
    let refusal = |error: ApiError| {
        let advice = (!may_repeat).then_some([("x-should-retry", "false")]);
        (
            error.status,
            advice,
            Json(json!({"error": error_body(&error)})),
        )
    };
    result.map_err(refusal).into_response()
}

async fn models(app: &App, actor: &Actor) -> ApiResult<Vec<Value>> {
    let mut ids = Vec::new();
    if let Ok(member) = Member::try_from(actor) {
        ids.push(app.active_agent.id(&member).await?);
    }
    let workflows = app.calls.workflows(actor).await?.into_iter();
    ids.extend(workflows.map(|workflow| format!("{WORKFLOW}{}", workflow.id)));
    let model = |id| json!({"id": id, "object": "model", "created": 0, "owned_by": "baton"});
    Ok(ids.into_iter().map(model).collect())
}

/// The active agent, and then each workflow that the caller may start.
#[utoipa::path(get, path = "/v1/models", responses((status = 200, body = Object)))]
async fn list_as_models(State(app): AppState, Caller(actor): Caller) -> Response {
    let list = |models| Json(json!({"object": "list", "data": models}));
    respond(models(&app, &actor).await.map(list), true)
}

/// One of those.
#[utoipa::path(get, path = "/v1/models/{*id}", params(("id" = String, Path)), responses((status = 200, body = Object), (status = 404, body = Object)))]
async fn get_as_model(
    State(app): AppState,
    Caller(actor): Caller,
    Path(id): Path<String>,
) -> Response {
    let find = |models: Vec<Value>| {
        let found = models.into_iter().find(|model| model["id"] == id).map(Json);
        found.ok_or_else(|| {
            ApiError::new(StatusCode::NOT_FOUND, format!("there is no model `{id}`"))
        })
    };
    respond(models(&app, &actor).await.and_then(find), true)
}

/// Chat Completions, of a workflow or of the active agent.
#[utoipa::path(post, path = "/v1/chat/completions", request_body = Object, responses((status = 200, body = Object)))]
async fn complete_chat(
    State(app): AppState,
    Caller(actor): Caller,
    headers: Headers,
    request: ApiResult<Body<Request>>,
) -> Response {
    answer(&app, &actor, headers, request, chat::format).await
}

/// Responses, of a workflow or of the active agent.
#[utoipa::path(post, path = "/v1/responses", request_body = Object, responses((status = 200, body = Object)))]
async fn create_response(
    State(app): AppState,
    Caller(actor): Caller,
    headers: Headers,
    request: ApiResult<Body<Request>>,
) -> Response {
    answer(&app, &actor, headers, request, responses::format).await
}

async fn answer(
    app: &App,
    actor: &Actor,
    (Zone(time_zone), Key(key), Retry(is_retry)): Headers,
    request: ApiResult<Body<Request>>,
    format: fn(&Request, &Completion) -> Box<dyn Format>,
) -> Response {
    let mut may_repeat = true;
    let answered = async {
        let Body(request) = request?;
        let (conversation, streams) = (request.conversation()?, request.stream == Some(true));
        let previous = request.previous_response_id.as_deref();
        let completion = match request
            .model
            .as_deref()
            .and_then(|model| model.strip_prefix(WORKFLOW))
        {
            Some(id) => {
                may_repeat = false;
                let turn = Turn {
                    call: Call {
                        workflow: id.to_owned(),
                        inputs: request.inputs.clone().unwrap_or_default(),
                        time_zone,
                        key,
                    },
                    conversation,
                    previous: previous
                        .map(|id| id.trim_start_matches(responses::PREFIX).to_owned()),
                    user: request.user.clone(),
                    streams,
                    is_retry,
                };
                app.calls.converse(actor, turn).await?
            }
            None if previous.is_some() => {
                return Err(bad_request(
                    "the active agent stores no response, so send it the whole conversation",
                ));
            }
            None => {
                app.completions
                    .ask(&Member::try_from(actor)?, conversation)
                    .await?
            }
        };
        let format = format(&request, &completion);
        match streams {
            true => relay::stream_answer(completion, format).await,
            false => Ok((completion
                .answer
                .await
                .map(|answer| Json(format.whole(&answer)))?)
            .into_response()),
        }
    };
    let answered = answered.await;
    respond(answered, may_repeat)
}
