//! Starting, steering and looking into runs.

use baton_api::{
    Answer, Breakpoints, Created, Neighbours, PathCounts, Preview, PreviewFormula, Rerun, RunPage,
    RunSource, RunView, SaveTest, StartRun, StepLog, TestResult, TestRun, Variables,
};

use super::http::{self, Request};
use crate::model::route::{RunFilter, encode, query};

fn address(id: &str, rest: &str) -> String {
    format!("/api/runs/{}{rest}", encode(id))
}

/// A filter's days are this browser's.
fn filtered(filter: &RunFilter, more: &[(&str, Option<&str>)]) -> String {
    let has_days = filter.from.is_some() || filter.to.is_some();
    let zone = has_days.then(http::time_zone).flatten();
    query(&[&filter.parameters(), &[("zone", zone.as_deref())][..], more].concat())
}

/// `before` is the `next` of the page before.
pub fn list(filter: &RunFilter, before: Option<&str>, limit: u32) -> Request<RunPage> {
    let limit = limit.to_string();
    let query = filtered(filter, &[("before", before), ("limit", Some(&limit))]);
    http::get(&format!("/api/runs{query}"))
}

pub fn neighbours(id: &str, filter: &RunFilter) -> Request<Neighbours> {
    http::get(&(address(id, "/neighbours") + &filtered(filter, &[])))
}

pub fn paths(filter: &RunFilter) -> Request<PathCounts> {
    http::get(&format!("/api/run-paths{}", filtered(filter, &[])))
}

/// For a link, as the browser does the download. Its times are this browser's.
pub fn csv_address(filter: &RunFilter) -> String {
    let zone = http::time_zone();
    let query = query(&[&filter.parameters(), &[("zone", zone.as_deref())][..]].concat());
    format!("/api/runs.csv{query}")
}

pub fn start(request: &StartRun) -> Request<Created> {
    http::post("/api/runs").with(request).once().giving()
}

pub fn start_test_run(request: &TestRun) -> Request<Created> {
    http::post("/api/test-runs").with(request).once().giving()
}

pub fn again(id: &str, is_confirmed: bool) -> Request<Created> {
    http::post(&address(id, &format!("/again?confirmed={is_confirmed}")))
        .once()
        .giving()
}

pub fn rerun(id: &str, request: &Rerun) -> Request<Created> {
    http::post(&address(id, "/rerun"))
        .with(request)
        .once()
        .giving()
}

pub fn answer(id: &str, answer: &Answer) -> Request<()> {
    http::post(&address(id, "/answer"))
        .with(answer)
        .giving_nothing()
}

pub fn set_breakpoints(id: &str, steps: Vec<String>) -> Request<()> {
    http::put(&address(id, "/breakpoints"))
        .with(&Breakpoints { steps })
        .giving_nothing()
}

pub fn cancel(id: &str) -> Request<()> {
    http::post(&address(id, "/cancel")).giving_nothing()
}

pub fn delete(id: &str) -> Request<()> {
    http::delete(&address(id, ""))
}

pub fn set_shared(id: &str, is_shared: bool) -> Request<()> {
    match is_shared {
        true => http::put(&address(id, "/share")).giving_nothing(),
        false => http::delete(&address(id, "/share")),
    }
}

pub fn outputs(id: &str) -> Request<serde_json::Map<String, serde_json::Value>> {
    http::get(&address(id, "/outputs"))
}

pub fn view(id: &str) -> Request<RunView> {
    http::get(&address(id, "/view"))
}

pub fn source(id: &str) -> Request<RunSource> {
    http::get(&address(id, "/source"))
}

pub fn step_log(id: &str, step: u32) -> Request<StepLog> {
    http::get(&address(id, &format!("/steps/{step}")))
}

/// Whose variables, and when. Each number is a step's.
#[derive(Clone, Copy, PartialEq)]
pub enum VariablesAt {
    Now,
    After(u32),
    Before(u32),
    /// The latest of the workflow that the step invoked.
    Inside(u32),
}

pub fn variables(id: &str, at: VariablesAt) -> Request<Variables> {
    let query = match at {
        VariablesAt::Now => String::new(),
        VariablesAt::After(step) => format!("?step={step}"),
        VariablesAt::Before(step) => format!("?before={step}"),
        VariablesAt::Inside(step) => format!("?inside={step}"),
    };
    http::get(&(address(id, "/variables") + &query))
}

pub fn preview(id: &str, request: &PreviewFormula) -> Request<Preview> {
    http::post(&address(id, "/preview")).with(request).giving()
}

pub fn save_test(id: &str, name: String) -> Request<TestResult> {
    http::post(&address(id, "/test"))
        .with(&SaveTest { name })
        .giving()
}

/// For a link, as the browser does the download.
pub fn log_address(id: &str) -> String {
    address(id, "/log")
}
