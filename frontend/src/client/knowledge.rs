//! Knowledge bases and their documents.

use baton_api::{Hits, KnowledgeBase, KnowledgeList};
use web_sys::File;

use super::http::{self, Request, Result};
use super::uploads::upload;
use crate::model::route::encode;

fn address(base: &str) -> String {
    format!("/api/knowledge/{}", encode(base))
}

pub fn list() -> Request<KnowledgeList> {
    http::get("/api/knowledge")
}

pub fn describe(base: &str, filter: &str) -> Request<KnowledgeBase> {
    http::get(&format!("{}?filter={}", address(base), encode(filter)))
}

pub fn create(base: &str) -> Request<()> {
    http::put(&address(base)).giving_nothing()
}

pub fn delete(base: &str) -> Request<()> {
    http::delete(&address(base))
}

pub fn search(base: &str, query: &str) -> Request<Hits> {
    http::get(&format!("{}/search?query={}", address(base), encode(query)))
}

pub fn document_address(base: &str, source: &str) -> String {
    format!("{}/documents?source={}", address(base), encode(source))
}

pub fn delete_document(base: &str, source: &str) -> Request<()> {
    http::delete(&document_address(base, source))
}

pub async fn add_document(
    base: &str,
    file: &File,
    replaces: bool,
    on_progress: impl Fn(f64) + 'static,
) -> Result<()> {
    let (sender, receiver) = futures_channel::oneshot::channel();
    let sender = std::cell::Cell::new(Some(sender));
    let on_end = move |answer| drop(sender.take().map(|sender| sender.send(answer)));
    let address = format!("{}/documents?replace={replaces}", address(base));
    let _uploading = upload(&address, file, on_progress, on_end);
    receiver.await.map_err(|_| http::no_answer())?.map(drop)
}
