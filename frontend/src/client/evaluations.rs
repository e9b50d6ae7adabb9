//! Evaluations, their files and their tables of cases.

use baton_api::{
    CaseTable, CasesFromRuns, Created, Evaluation, EvaluationFile, EvaluationSummary,
    NewEvaluation, SaveFile,
};
use web_sys::File;

use super::http::{self, Request};
use crate::model::route::{encode, encode_path, query};

fn address(id: &str) -> String {
    format!("/api/evaluations/{}", encode(id))
}

fn file_address(workflow: &str) -> String {
    format!("/api/evaluation-files/{}", encode_path(workflow))
}

pub fn list(workflow: &str) -> Request<Vec<EvaluationSummary>> {
    http::get(&format!("/api/evaluations?workflow={}", encode(workflow)))
}

pub fn get(id: &str) -> Request<Evaluation> {
    http::get(&address(id))
}

pub fn start(workflow: String, release: Option<u32>) -> Request<Created> {
    http::post("/api/evaluations")
        .with(&NewEvaluation { workflow, release })
        .giving()
}

pub fn stop(id: &str) -> Request<()> {
    http::post(&(address(id) + "/stop")).giving_nothing()
}

pub fn delete(id: &str) -> Request<()> {
    http::delete(&address(id))
}

pub fn file(workflow: &str) -> Request<EvaluationFile> {
    http::get(&file_address(workflow))
}

/// `base` is the revision that may be replaced.
pub fn save_file(workflow: &str, text: String, base: Option<String>) -> Request<EvaluationFile> {
    http::put(&file_address(workflow))
        .with(&SaveFile { text, base })
        .giving()
}

pub fn add_table(workflow: &str, table: File) -> Request<CaseTable> {
    let place = query(&[("workflow", Some(workflow)), ("name", Some(&table.name()))]);
    http::post(&format!("/api/case-tables{place}"))
        .with_file(table)
        .giving()
}

pub fn add_runs(workflow: String, runs: Vec<String>) -> Request<CaseTable> {
    http::post("/api/case-tables/from-runs")
        .with(&CasesFromRuns { workflow, runs })
        .giving()
}
