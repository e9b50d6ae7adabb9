//! The routes, by resource. Each handler carries its own part of the OpenAPI description.

mod agent_form;
mod chats;
mod files;
mod library;
mod openai;
mod rerun;
mod runs;
mod settings;
mod streams;
mod tests;

use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::routing::{any, get};
use axum::{Json, Router};
use utoipa::openapi::{Info, OpenApiBuilder};
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;
use crate::error::ApiError;
use crate::metrics;

type Routes = OpenApiRouter<Arc<App>>;

pub(crate) fn router(app: &Arc<App>) -> Router {
    let resources = [
        runs::routes(),
        rerun::routes(),
        streams::routes(),
        chats::routes(),
        library::routes(),
        files::routes(),
        agent_form::routes(),
        settings::routes(),
        openai::routes(),
        tests::routes(),
    ];
    let described = Routes::with_openapi(
        OpenApiBuilder::new()
            .info(Info::new("Baton", env!("CARGO_PKG_VERSION")))
            .build(),
    );
    let (router, description) = resources
        .into_iter()
        .fold(described, Routes::merge)
        .split_for_parts();
    let description = description
        .to_json()
        .unwrap_or_default()
        .replace("{*id}", "{id}");
    router
        .route_layer(from_fn_with_state(app.clone(), metrics::time_request))
        .route("/metrics", get(metrics::report))
        .route("/healthz", get("ok"))
        .route(
            "/api/openapi.json",
            get((
                [(axum::http::header::CONTENT_TYPE, "application/json")],
                description,
            )),
        )
        .route(
            "/api/schema.json",
            get(async || Json(baton_lang::json_schema())),
        )
        .route(
            "/api/{*unknown}",
            any(async || {
                ApiError::new(axum::http::StatusCode::NOT_FOUND, "there is no such route")
            }),
        )
        .with_state(app.clone())
}
