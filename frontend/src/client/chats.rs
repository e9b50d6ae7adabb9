//! Chats and their turns.

use baton_api::{Chat, ChatMessage, ChatSummary, ChatTarget, ChatTitle, RunView};

use super::http::{self, Request};
use crate::model::route::{encode, query};

fn address(id: &str, rest: &str) -> String {
    format!("/api/chats/{}{rest}", encode(id))
}

pub fn list(limit: usize) -> Request<Vec<ChatSummary>> {
    http::get(&format!("/api/chats?limit={limit}"))
}

pub fn create(workflow: Option<String>) -> Request<ChatSummary> {
    http::post("/api/chats")
        .with(&ChatTarget { workflow })
        .giving()
}

/// The latest turns, or those before a page's `next`.
pub fn get(id: &str, before: Option<&str>) -> Request<Chat> {
    http::get(&address(id, &query(&[("before", before)])))
}

pub fn delete(id: &str) -> Request<()> {
    http::delete(&address(id, ""))
}

pub fn rename(id: &str, title: String) -> Request<()> {
    http::put(&address(id, "/title"))
        .with(&ChatTitle { title })
        .giving_nothing()
}

pub fn retarget(id: &str, workflow: Option<String>) -> Request<()> {
    http::put(&address(id, "/target"))
        .with(&ChatTarget { workflow })
        .giving_nothing()
}

pub fn send(id: &str, message: &ChatMessage) -> Request<RunView> {
    http::post(&address(id, "/messages"))
        .with(message)
        .once()
        .giving()
}
