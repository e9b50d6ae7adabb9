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
use crate::route::Route;

type Started = (StatusCode, Json<Created>);

fn started(run: &RunRecord) -> Started {
    let id = run.id.to_string();
    (StatusCode::CREATED, Json(Created { id }))
}

const RESOURCES: &[&[Route]] = &[
    runs::ROUTES,
    run_list::ROUTES,
    uploads::ROUTES,
    inbox::ROUTES,
    mail::ROUTES,
    inspect::ROUTES,
    streams::ROUTES,
    chats::ROUTES,
    library::ROUTES,
    files::ROUTES,
    knowledge::ROUTES,
    drafts::ROUTES,
    settings::ROUTES,
    connections::ROUTES,
    triggers::ROUTES,
    hooks::ROUTES,
    sharing::ROUTES,
    openai::ROUTES,
    mcp::ROUTES,
    releases::ROUTES,
    evaluations::ROUTES,
    costs::ROUTES,
    tests::ROUTES,
    session::ROUTES,
    users::ROUTES,
    keys::ROUTES,
    audit::ROUTES,
];

fn all_routes() -> impl Iterator<Item = &'static Route> {
    RESOURCES.iter().copied().flatten()
}

static DESCRIPTION: LazyLock<String> = LazyLock::new(|| {
    let start = OpenApiRouter::with_openapi(description::start());
    let all = all_routes().fold(start, |all, route| all.routes((route.describe)()));
    description::finish(&all.into_openapi())
});

pub(crate) fn router(app: &Arc<App>) -> Router {
    all_routes()
        .fold(Router::new(), |all, route| (route.add_to)(all))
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
