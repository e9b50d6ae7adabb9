//! Baton's chores.

mod browser;
mod compare;
mod dev;
mod dist;
mod pgbouncer;
mod postgres;
mod project;
mod system;
mod test;

use std::process::ExitCode;

use anyhow::{Result, bail};
use baton_bundle::tools;

use project::Project;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  test          The next three
  lint          rustfmt, and clippy for the host and for wasm
  rust [ARGS]   The Rust tests, with a scratch PostgreSQL; ARGS go to `cargo test`
  e2e [ARGS]    The browser tests; ARGS go to Playwright
  simulate [FAULTS] [SEED]
                Kill and stall servers under load, 5000 times on each database
  dev [ARGS]    Serve a debug UI from disk, rebuilt on each change; ARGS go to `baton serve`
  ui            Build that debug UI once
  bench [NAME]  Measure a release build's server, in all ways or in those named
  bench-ui      Measure its pages in a browser
  compare [NAME]
                Time it beside Microsoft's Python runtime, on all workloads or on those named
  dist          Pack a release build into an archive";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let command = arguments.next().unwrap_or_default();
    let rest: Vec<String> = arguments.collect();
    let project = Project::locate()?;
    match command.as_str() {
        "test" => test::everything(&project),
        "lint" => test::lint(&project),
        "rust" => test::rust(&project, &rest),
        "e2e" => browser::test(&project, &rest),
        "simulate" => test::simulate(&project, &rest),
        "dev" => dev::serve(&project, &rest),
        "ui" => dev::build_ui(&project),
        "bench" => tools::run(
            project
                .cargo(&["bench", "--bench", "server", "--"])
                .args(rest),
        ),
        "bench-ui" => browser::benchmark(&project),
        "compare" => compare::run(&project, &rest),
        "dist" => dist::pack(&project),
        _ => bail!(USAGE),
    }
}
