//! What has been spent on models.

use axum::Json;
use axum::extract::State;
use baton_api::{Costs, ErrorBody};
use baton_app::Author;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Params};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![get_costs];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Period {
    /// How many days, up to today: 30 by default.
    days: Option<u32>,
    /// That of the days. Without one, UTC.
    zone: Option<String>,
    /// A file id.
    workflow: Option<String>,
}

/// Tokens and cost by day, by workflow and, for an admin, by person.
#[utoipa::path(get, path = "/api/costs", params(Period), responses((status = 200, body = Costs), (status = 422, body = ErrorBody)))]
async fn get_costs(
    State(app): AppState,
    As(author): As<Author>,
    Params(Period {
        days,
        zone,
        workflow,
    }): Params<Period>,
) -> ApiResult<Json<Costs>> {
    let report = app.costs.report(
        &author,
        days.unwrap_or(30),
        zone.as_deref(),
        workflow.as_deref(),
    );
    Ok(Json(report.await?))
}
