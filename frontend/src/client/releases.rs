//! Publishing, and rolling back.

use baton_api::{CurrentRelease, NewRelease, Release, ReleaseFiles, ReleaseList};

use super::http::{self, Request};
use crate::model::route::encode;

pub fn list(workflow: &str) -> Request<ReleaseList> {
    http::get(&format!("/api/releases?workflow={}", encode(workflow)))
}

/// Without a number, what publishing would pin.
pub fn files(workflow: &str, number: Option<u32>) -> Request<ReleaseFiles> {
    let number = number
        .map(|number| format!("&number={number}"))
        .unwrap_or_default();
    http::get(&format!(
        "/api/releases/files?workflow={}{number}",
        encode(workflow)
    ))
}

pub fn publish(release: &NewRelease) -> Request<Release> {
    http::post("/api/releases").with(release).once().giving()
}

pub fn make_live(workflow: String, number: u32) -> Request<()> {
    http::put("/api/releases/current")
        .with(&CurrentRelease { workflow, number })
        .giving_nothing()
}

pub fn withdraw(workflow: &str) -> Request<()> {
    http::delete(&format!(
        "/api/releases/current?workflow={}",
        encode(workflow)
    ))
}
