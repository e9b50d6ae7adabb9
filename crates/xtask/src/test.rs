//! `cargo xtask test`: every check, the quickest first.

use anyhow::{Context, Result};
use baton_bundle::tools::run;

use crate::browser;
use crate::pgbouncer::PgBouncer;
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
    let pooler = PgBouncer::start(&postgres)?;
    let mut cargo = project.cargo(&["test"]);
    cargo
        .args(arguments.is_empty().then_some("--workspace"))
        .args(arguments)
        .args(["--", "--include-ignored"])
        .env("BATON_TEST_POSTGRES", &postgres.url);
    match &pooler {
        Some(pooler) => cargo.env("BATON_TEST_PGBOUNCER", &pooler.url),
        None => {
            announce("PgBouncer is not installed, so its test is left out");
            cargo.args(["--skip", "pgbouncer"])
        }
    };
    run(&mut cargo)
}

/// The arguments are the number of faults on each database, and the seed.
pub fn simulate(project: &Project, arguments: &[String]) -> Result<()> {
    let number = |place: usize, default: u64| match arguments.get(place) {
        Some(text) => (text.parse()).with_context(|| format!("`{text}` is not a whole number")),
        None => Ok(default),
    };
    let (faults, seed) = (number(0, 5000)?, number(1, 1)?);
    let postgres = Postgres::start()?;
    run(project
        .cargo(&[
            "test",
            "--package=baton",
            "--no-default-features",
            "--test=baton",
        ])
        .args(["--", "simulation", "--include-ignored", "--nocapture"])
        .env("BATON_TEST_POSTGRES", &postgres.url)
        .env("BATON_FAULTS", faults.to_string())
        .env("BATON_SEED", seed.to_string()))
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
