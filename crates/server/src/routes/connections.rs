//! Named connections, for HTTP steps.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use baton_api::{Connection, ErrorBody};
use baton_app::Admin;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    list_connections,
    add_connection,
    change_connection,
    delete_connection
];

/// The connections, without their secrets.
#[utoipa::path(get, path = "/api/connections", responses((status = 200, body = Vec<Connection>)))]
async fn list_connections(
    State(app): AppState,
    As(admin): As<Admin>,
) -> ApiResult<Json<Vec<Connection>>> {
    Ok(Json(app.settings.connections(&admin).await?))
}

/// Add a connection.
#[utoipa::path(post, path = "/api/connections", request_body = Connection, responses((status = 201, body = Connection), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn add_connection(
    State(app): AppState,
    As(admin): As<Admin>,
    Body(connection): Body<Connection>,
) -> ApiResult<(StatusCode, Json<Connection>)> {
    let added = app.settings.add_connection(&admin, connection).await?;
    Ok((StatusCode::CREATED, Json(added)))
}

/// Change a connection. The next call of any run uses it as it is then.
#[utoipa::path(put, path = "/api/connections/{name}", params(("name" = String, Path)), request_body = Connection, responses((status = 200, body = Connection), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn change_connection(
    State(app): AppState,
    As(admin): As<Admin>,
    Path(name): Path<String>,
    Body(connection): Body<Connection>,
) -> ApiResult<Json<Connection>> {
    let changed = app.settings.change_connection(&admin, &name, connection);
    Ok(Json(changed.await?))
}

/// Delete a connection. A step that names it fails from then on.
#[utoipa::path(delete, path = "/api/connections/{name}", params(("name" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_connection(
    State(app): AppState,
    As(admin): As<Admin>,
    Path(name): Path<String>,
) -> ApiResult<StatusCode> {
    app.settings.delete_connection(&admin, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
