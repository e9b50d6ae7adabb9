//! What has been spent on models.

use baton_api::Costs;

use super::http::{self, Request, time_zone};
use crate::model::route::query;

/// The days are this browser's.
pub fn report(days: &str, workflow: Option<&str>) -> Request<Costs> {
    let period = query(&[
        ("days", Some(days)),
        ("zone", time_zone().as_deref()),
        ("workflow", workflow),
    ]);
    http::get(&format!("/api/costs{period}"))
}
