//! `cargo xtask test`: every check, the quickest first.

use anyhow::Result;
use baton_bundle::tools::run;

use crate::browser;
use crate::project::{Project, announce};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub fn everything(project: &Project) -> Result<()> {
    lint(project)?;
    announce("Rust tests");
    run(&mut project.cargo(&["test", "--workspace"]))?;
    browser::test(project, &[])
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
