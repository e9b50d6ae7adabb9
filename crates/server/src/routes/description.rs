//! The OpenAPI document, completed from what the handlers say of themselves.

use axum::http::StatusCode;
use baton_api::{Lane, LaneRole};
use serde_json::{Value, json};
use utoipa::openapi::{ComponentsBuilder, Info, OpenApi, OpenApiBuilder};

pub(super) fn start() -> OpenApi {
    // A node and its lanes hold each other, so the search for schemas stops before these.
    let unreached = ComponentsBuilder::new()
        .schema_from::<Lane>()
        .schema_from::<LaneRole>();
    OpenApiBuilder::new()
        .info(Info::new("Baton", env!("CARGO_PKG_VERSION")))
        .components(Some(unreached.build()))
        .build()
}

/// OpenAPI wants a description of every response, and has no wildcard in a path.
pub(super) fn finish(description: &OpenApi) -> String {
    let mut description = json!(description);
    for (_, path) in fields(&mut description["paths"]) {
        for (_, operation) in fields(path) {
            for (status, response) in fields(&mut operation["responses"]) {
                if response["description"].is_null() {
                    let status = status.parse().ok();
                    let words = status.as_ref().and_then(StatusCode::canonical_reason);
                    response["description"] = words.into();
                }
            }
        }
    }
    description.to_string().replace("{*id}", "{id}")
}

fn fields(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}
