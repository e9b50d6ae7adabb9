//! Baton's chores.

mod browser;
mod dev;
mod project;
mod test;

use std::process::ExitCode;

use anyhow::{Result, bail};

use project::Project;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  test          Everything below but `dev` and `ui`, with the Rust tests
  lint          rustfmt, and clippy for the host and for wasm
  e2e [ARGS]    The browser tests; ARGS go to Playwright
  dev [ARGS]    Serve a debug UI from disk, rebuilt on each change; ARGS go to `baton serve`
  ui            Build that debug UI once";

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
        "e2e" => browser::test(&project, &rest),
        "dev" => dev::serve(&project, &rest),
        "ui" => dev::build_ui(&project),
        _ => bail!(USAGE),
    }
}
