//! The routes, by resource. Each handler carries its own part of the OpenAPI description.

mod audit;
mod chats;
mod connections;
mod costs;
mod description;
mod drafts;
mod evaluations;
mod files;
mod hooks;
mod inbox;
mod inspect;
mod keys;
mod knowledge;
mod library;
mod mail;
mod mcp;
mod metrics;
mod openai;
mod releases;
mod run_list;
mod runs;
mod session;
mod settings;
mod sharing;
mod streams;
mod tests;
mod triggers;
mod uploads;
mod users;

use std::sync::{Arc, LazyLock};

use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get};
use axum::{Json, Router};
use baton_api::Created;
use baton_app::{App, RunRecord};
use utoipa_axum::router::OpenApiRouter;

use crate::error::ApiError;

type Routes = OpenApiRouter<Arc<App>>;
type Started = (StatusCode, Json<Created>);

fn started(run: &RunRecord) -> Started {
    let id = run.id.to_string();
    (StatusCode::CREATED, Json(Created { id }))
}

const RESOURCES: &[fn() -> Routes] = &[
    runs::routes,
    run_list::routes,
    uploads::routes,
    inbox::routes,
    mail::routes,
    inspect::routes,
    streams::routes,
    chats::routes,
    library::routes,
    files::routes,
    knowledge::routes,
    drafts::routes,
    settings::routes,
    connections::routes,
    triggers::routes,
    hooks::routes,
    sharing::routes,
    openai::routes,
    mcp::routes,
    releases::routes,
    evaluations::routes,
    costs::routes,
    tests::routes,
    session::routes,
    users::routes,
    keys::routes,
    audit::routes,
];

/// It takes megabytes to put together, and few ask for it.
static DESCRIPTION: LazyLock<String> = LazyLock::new(|| {
    let start = Routes::with_openapi(description::start());
    let all = (RESOURCES.iter()).fold(start, |all, routes| all.merge(routes()));
    description::finish(&all.into_openapi())
});

pub(crate) fn router(app: &Arc<App>) -> Router {
    (RESOURCES.iter())
        .fold(Router::new(), |all, routes| all.merge(routes()))
        .route_layer(from_fn_with_state(app.clone(), metrics::time_request))
        .route("/metrics", get(metrics::report))
        .route("/healthz", get("ok"))
        .route(
            "/api/openapi.json",
            get(async || {
                (
                    [(header::CONTENT_TYPE, "application/json")],
                    DESCRIPTION.as_str(),
                )
            }),
        )
        .route(
            "/api/schema.json",
            get(async || Json(baton_app::json_schema())),
        )
        .route(
            "/api/{*unknown}",
            any(async || ApiError::new(StatusCode::NOT_FOUND, "there is no such route")),
        )
        .with_state(app.clone())
}
