//! Refuses what a workflow sends to a Baton server, which may take any local caller for its admin.

use axum::extract::Request;
use axum::http::StatusCode;
use baton_api::WORKFLOW_HEADER;

use crate::error::{ApiError, ApiResult};

pub(crate) async fn refuse(request: Request) -> ApiResult<Request> {
    match request.headers().contains_key(WORKFLOW_HEADER) {
        true => Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "a workflow may not call Baton",
        )),
        false => Ok(request),
    }
}
