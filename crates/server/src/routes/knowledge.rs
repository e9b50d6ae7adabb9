//! Knowledge bases and their documents.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use baton_api::{Created, ErrorBody, Hits, KnowledgeBase, KnowledgeList};
use baton_app::Author;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Started;
use crate::attachment::attachment;
use crate::error::ApiResult;
use crate::extract::{AppState, As, InPath, Params};
use crate::form::file_in;
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    list_bases,
    describe_base,
    create_base,
    delete_base,
    search_base,
    add_document,
    download_document,
    delete_document
];

/// The names of the knowledge bases.
#[utoipa::path(get, path = "/api/knowledge", responses((status = 200, body = KnowledgeList)))]
async fn list_bases(State(app): AppState, As(author): As<Author>) -> Json<KnowledgeList> {
    Json(app.knowledge.list(&author))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// Lists only the documents that have this in their paths.
    #[serde(default)]
    filter: String,
}

/// A base's documents, and how far their indexing has got.
#[utoipa::path(get, path = "/api/knowledge/{name}", params(("name" = String, Path), Listing), responses((status = 200, body = KnowledgeBase), (status = 404, body = ErrorBody)))]
async fn describe_base(
    State(app): AppState,
    As(author): As<Author>,
    InPath(name): InPath<String>,
    Params(Listing { filter }): Params<Listing>,
) -> ApiResult<Json<KnowledgeBase>> {
    Ok(Json(app.knowledge.describe(&author, &name, &filter).await?))
}

/// Make a base, unless it exists.
#[utoipa::path(put, path = "/api/knowledge/{name}", params(("name" = String, Path)), responses((status = 204), (status = 422, body = ErrorBody)))]
async fn create_base(
    State(app): AppState,
    As(author): As<Author>,
    InPath(name): InPath<String>,
) -> ApiResult<StatusCode> {
    app.knowledge.create(&author, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete a base with its documents.
#[utoipa::path(delete, path = "/api/knowledge/{name}", params(("name" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody)))]
async fn delete_base(
    State(app): AppState,
    As(author): As<Author>,
    InPath(name): InPath<String>,
) -> ApiResult<StatusCode> {
    app.knowledge.delete(&author, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Asked {
    query: String,
    /// 5 by default, and at most 100.
    limit: Option<usize>,
}

/// The passages that best fit a query.
#[utoipa::path(get, path = "/api/knowledge/{name}/search", params(("name" = String, Path), Asked), responses((status = 200, body = Hits), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn search_base(
    State(app): AppState,
    As(author): As<Author>,
    InPath(name): InPath<String>,
    Params(Asked { query, limit }): Params<Asked>,
) -> ApiResult<Json<Hits>> {
    Ok(Json(
        app.knowledge.search(&author, &name, &query, limit).await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Adding {
    /// Whether it takes the place of another document of its name.
    #[serde(default)]
    replace: bool,
}

/// Add a document of up to 50 MiB. The `id` is its path in the base.
#[utoipa::path(post, path = "/api/knowledge/{name}/documents", params(("name" = String, Path), Adding),
    request_body(content_type = "multipart/form-data", description = "A form whose field `file` is the document."),
    responses((status = 201, body = Created), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 413, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn add_document(
    State(app): AppState,
    As(author): As<Author>,
    InPath(name): InPath<String>,
    Params(Adding { replace }): Params<Adding>,
    request: Request,
) -> ApiResult<Started> {
    let (file_name, body) = file_in(request).await?;
    let id = (app
        .knowledge
        .add(&author, &name, (&file_name, replace), body))
    .await?;
    Ok((StatusCode::CREATED, Json(Created { id })))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Named {
    /// The document's path in the base.
    source: String,
}

/// A document's file.
#[utoipa::path(get, path = "/api/knowledge/{name}/documents", params(("name" = String, Path), Named),
    responses((status = 200, content_type = "application/octet-stream"), (status = 404, body = ErrorBody)))]
async fn download_document(
    State(app): AppState,
    As(author): As<Author>,
    InPath(name): InPath<String>,
    Params(Named { source }): Params<Named>,
) -> ApiResult<Response> {
    Ok(attachment(
        app.knowledge.download(&author, &name, &source).await?,
    ))
}

/// Delete a document. No search finds it from then on.
#[utoipa::path(delete, path = "/api/knowledge/{name}/documents", params(("name" = String, Path), Named), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_document(
    State(app): AppState,
    As(author): As<Author>,
    InPath(name): InPath<String>,
    Params(Named { source }): Params<Named>,
) -> ApiResult<StatusCode> {
    app.knowledge.remove(&author, &name, &source).await?;
    Ok(StatusCode::NO_CONTENT)
}
