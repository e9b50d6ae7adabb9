//! `cargo xtask test`: every check, the quickest first.

use anyhow::Result;
use baton_bundle::tools::run;

use crate::browser;
use crate::postgres::Postgres;
use crate::project::{Project, announce};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub fn everything(project: &Project) -> Result<()> {
    lint(project)?;
    rust(project, &[])?;
    browser::test(project, &[])
}

/// The tests that need PostgreSQL are marked as ignored, so that plain `cargo test` passes too.
pub fn rust(project: &Project, arguments: &[String]) -> Result<()> {
    announce("Rust tests");
    let postgres = Postgres::start()?;
    run(project
        .cargo(&["test"])
        .args(arguments.is_empty().then_some("--workspace"))
        .args(arguments)
        .args(["--", "--include-ignored"])
        .env("BATON_TEST_POSTGRES", &postgres.url))
}

pub fn lint(project: &Project) -> Result<()> {
    announce("rustfmt");
    run(&mut project.cargo(&["fmt", "--all", "--check"]))?;
    announce("clippy, for the host");
    run(project
        .cargo(&["clippy", "--workspace", "--all-targets"])
        .args(DENY_WARNINGS))?;
    announce("clippy, for wasm");
    // The front end's tests are all native, so the pass above has covered them.
    run(project.bundle().cargo("clippy")?.args(DENY_WARNINGS))
}
