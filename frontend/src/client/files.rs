//! The agents folder: its files, their versions and their tests.

use baton_api::{
    AgentEdit, AgentForm, Draft, DraftRequest, FileText, FileVersion, Graph, Library, NewFile,
    RunTests, SaveFile, TestResults,
};
use serde::de::DeserializeOwned;

use super::http::{self, Request};
use crate::model::route::{encode_path, query};

fn address(id: &str) -> String {
    format!("/api/files/{}", encode_path(id))
}

pub fn library() -> Request<Library> {
    http::get("/api/library")
}

/// What the checker needs of the other files. The caller names the type, since only the editor
/// downloads the checker.
pub fn check_context<T: DeserializeOwned>() -> Request<T> {
    http::get("/api/surroundings")
}

pub fn examples() -> Request<Vec<FileText>> {
    http::get("/api/examples")
}

pub fn get(id: &str) -> Request<FileText> {
    http::get(&address(id))
}

pub fn graph(id: &str) -> Request<Graph> {
    http::get(&format!("/api/graphs/{}", encode_path(id)))
}

pub fn draft(request: &DraftRequest) -> Request<Draft> {
    http::post("/api/drafts").with(request).giving()
}

/// As [`get`], for a file that may be gone.
pub async fn find(id: &str) -> http::Result<Option<FileText>> {
    match get(id).await {
        Err(failure) if failure.is_not_found() => Ok(None),
        found => found.map(Some),
    }
}

/// `test_runs` were made of the text before it had a file.
pub fn create(name: String, text: String, test_runs: Vec<String>) -> Request<FileText> {
    http::post("/api/files")
        .with(&NewFile {
            name,
            text,
            test_runs,
        })
        .once()
        .giving()
}

/// `base` is the revision that may be replaced.
pub fn save(id: &str, text: String, base: Option<String>) -> Request<FileText> {
    http::put(&address(id))
        .with(&SaveFile { text, base })
        .giving()
}

pub fn delete(id: &str) -> Request<()> {
    http::delete(&address(id))
}

/// One file's versions, or else the last version of each deleted file.
pub fn versions(file: Option<&str>) -> Request<Vec<FileVersion>> {
    http::get(&format!("/api/versions{}", query(&[("file", file)])))
}

pub fn version(number: i64) -> Request<FileText> {
    http::get(&format!("/api/versions/{number}"))
}

pub fn edit_agent(edit: &AgentEdit) -> Request<AgentForm> {
    http::post("/api/agent-form").with(edit).giving()
}

pub fn run_tests(request: &RunTests) -> Request<TestResults> {
    http::post("/api/tests").with(request).giving()
}
