//! Answers that grow with a run.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::error::ApiResult;

/// Like [`Json`], but written where it holds up no other request.
pub(crate) async fn long_json(value: impl Serialize + Send + 'static) -> ApiResult<Response> {
    Ok(baton_app::off_thread(move || Json(value).into_response()).await?)
}
