//! Evaluations, their files and their tables of cases.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use baton_api::{
    CaseTable, CasesFromRuns, Created, ErrorBody, Evaluation, EvaluationFile, EvaluationSummary,
    NewEvaluation, SaveFile,
};
use baton_app::Author;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Started;
use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, InPath, OfWorkflow, Params, unreadable_body};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    start_evaluation,
    list_evaluations,
    get_evaluation,
    delete_evaluation,
    stop_evaluation,
    get_evaluation_file,
    save_evaluation_file,
    add_case_table,
    add_cases_from_runs
];

/// Run a workflow's cases against real models. One evaluation of a workflow runs at a time.
#[utoipa::path(post, path = "/api/evaluations", request_body = NewEvaluation, responses(
    (status = 201, body = Created), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn start_evaluation(
    State(app): AppState,
    As(author): As<Author>,
    Body(new): Body<NewEvaluation>,
) -> ApiResult<Started> {
    let id = app.evaluations.start(&author, new).await?;
    Ok((StatusCode::CREATED, Json(Created { id })))
}

/// A workflow's latest 50 evaluations.
#[utoipa::path(get, path = "/api/evaluations", params(OfWorkflow), responses((status = 200, body = Vec<EvaluationSummary>)))]
async fn list_evaluations(
    State(app): AppState,
    As(author): As<Author>,
    Params(OfWorkflow { workflow }): Params<OfWorkflow>,
) -> ApiResult<Json<Vec<EvaluationSummary>>> {
    Ok(Json(app.evaluations.list(&author, &workflow).await?))
}

/// An evaluation, with the cases that are done.
#[utoipa::path(get, path = "/api/evaluations/{id}", params(("id" = String, Path)), responses((status = 200, body = Evaluation), (status = 404, body = ErrorBody)))]
async fn get_evaluation(
    State(app): AppState,
    As(author): As<Author>,
    InPath(id): InPath<String>,
) -> ApiResult<Json<Evaluation>> {
    Ok(Json(app.evaluations.read(&author, &id).await?))
}

/// Stop an evaluation. The cases that are done keep their results.
#[utoipa::path(post, path = "/api/evaluations/{id}/stop", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn stop_evaluation(
    State(app): AppState,
    As(author): As<Author>,
    InPath(id): InPath<String>,
) -> ApiResult<StatusCode> {
    app.evaluations.stop(&author, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop an evaluation and delete it.
#[utoipa::path(delete, path = "/api/evaluations/{id}", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_evaluation(
    State(app): AppState,
    As(author): As<Author>,
    InPath(id): InPath<String>,
) -> ApiResult<StatusCode> {
    app.evaluations.delete(&author, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The evaluation's file of the workflow with this id, and whether it can be run.
#[utoipa::path(get, path = "/api/evaluation-files/{*id}", params(("id" = String, Path)), responses((status = 200, body = EvaluationFile), (status = 404, body = ErrorBody)))]
async fn get_evaluation_file(
    State(app): AppState,
    As(author): As<Author>,
    InPath(id): InPath<String>,
) -> ApiResult<Json<EvaluationFile>> {
    Ok(Json(app.evaluations.files.read(&author, &id).await?))
}

/// Write that file, unless it has changed since it was read.
#[utoipa::path(put, path = "/api/evaluation-files/{*id}", params(("id" = String, Path)), request_body = SaveFile,
    responses((status = 200, body = EvaluationFile), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody)))]
async fn save_evaluation_file(
    State(app): AppState,
    As(author): As<Author>,
    InPath(id): InPath<String>,
    Body(file): Body<SaveFile>,
) -> ApiResult<Json<EvaluationFile>> {
    Ok(Json(app.evaluations.files.save(&author, &id, file).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct NewTable {
    workflow: String,
    /// Its extension gives the format.
    name: String,
}

/// Save the body beside a workflow, as a table that its evaluation can name.
#[utoipa::path(post, path = "/api/case-tables", params(NewTable), request_body(content_type = "application/octet-stream"),
    responses((status = 201, body = CaseTable), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn add_case_table(
    State(app): AppState,
    As(author): As<Author>,
    Params(NewTable { workflow, name }): Params<NewTable>,
    table: Result<Bytes, BytesRejection>,
) -> ApiResult<(StatusCode, Json<CaseTable>)> {
    let table = table.map_err(|refusal| unreadable_body(refusal.status(), refusal.body_text()))?;
    let added = app
        .evaluations
        .files
        .add_table(&author, &workflow, &name, table.into());
    Ok((StatusCode::CREATED, Json(added.await?)))
}

/// Make such a table of completed runs.
#[utoipa::path(post, path = "/api/case-tables/from-runs", request_body = CasesFromRuns,
    responses((status = 201, body = CaseTable), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn add_cases_from_runs(
    State(app): AppState,
    As(author): As<Author>,
    Body(runs): Body<CasesFromRuns>,
) -> ApiResult<(StatusCode, Json<CaseTable>)> {
    Ok((
        StatusCode::CREATED,
        Json(app.evaluations.files.add_runs(&author, runs).await?),
    ))
}
