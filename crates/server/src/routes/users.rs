//! Accounts.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use baton_api::{ErrorBody, Invited, NewUser, User, UserChange};
use baton_app::{Added, Admin, UserId};

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, ServerConfig};
use crate::guard::SIGN_IN;
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![list_users, add_user, change_user, invite_again];

fn with_link(added: Added, origin: &str) -> (StatusCode, Json<Invited>) {
    let invited = Invited {
        id: added.id.to_string(),
        invitation: (added.invitation)
            .map(|secret| format!("{origin}{SIGN_IN}?invitation={secret}")),
    };
    (StatusCode::CREATED, Json(invited))
}

/// Every account.
#[utoipa::path(get, path = "/api/users", responses((status = 200, body = Vec<User>)))]
async fn list_users(State(app): AppState, As(admin): As<Admin>) -> ApiResult<Json<Vec<User>>> {
    Ok(Json(app.people.users(&admin).await?))
}

/// Add an account. From the first one on, everybody must sign in.
#[utoipa::path(post, path = "/api/users", request_body = NewUser, responses((status = 201, body = Invited), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn add_user(
    State(app): AppState,
    As(admin): As<Admin>,
    config: ServerConfig,
    headers: HeaderMap,
    Body(user): Body<NewUser>,
) -> ApiResult<(StatusCode, Json<Invited>)> {
    Ok(with_link(
        app.people.add(&admin, user).await?,
        &config.origin(&headers),
    ))
}

/// Change an account. It holds at once, for sessions, keys and open streams.
#[utoipa::path(patch, path = "/api/users/{id}", params(("id" = String, Path)), request_body = UserChange, responses(
    (status = 200, body = User), (status = 404, body = ErrorBody),
    (status = 409, description = "This is the last admin.", body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn change_user(
    State(app): AppState,
    As(admin): As<Admin>,
    Path(id): Path<UserId>,
    Body(change): Body<UserChange>,
) -> ApiResult<Json<User>> {
    Ok(Json(app.people.change(&admin, &id, change).await?))
}

/// Replace the invitation of somebody who has never signed in.
#[utoipa::path(post, path = "/api/users/{id}/invitation", params(("id" = String, Path)), responses((status = 201, body = Invited), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody)))]
async fn invite_again(
    State(app): AppState,
    As(admin): As<Admin>,
    config: ServerConfig,
    headers: HeaderMap,
    Path(id): Path<UserId>,
) -> ApiResult<(StatusCode, Json<Invited>)> {
    Ok(with_link(
        app.people.invite_again(&admin, &id).await?,
        &config.origin(&headers),
    ))
}
