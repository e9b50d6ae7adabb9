//! The questions that wait for the viewer.

use baton_api::{InboxPage, QuestionView};

use super::http::{self, Request};
use crate::model::route::{encode, query};

/// `before` is the `next` of the page before.
pub fn list(before: Option<&str>) -> Request<InboxPage> {
    http::get(&format!("/api/inbox{}", query(&[("before", before)])))
}

pub fn question(run: &str, key: &str) -> Request<QuestionView> {
    http::get(&format!(
        "/api/runs/{}/questions/{}",
        encode(run),
        encode(key)
    ))
}
