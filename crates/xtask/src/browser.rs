//! The Playwright tests and benchmarks, against the real binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use baton_bundle::tools::{install, npm, on_path, run};

use crate::postgres::Postgres;
use crate::project::{Project, announce};
use crate::system;

const FOLDER: &str = "frontend/e2e";

pub fn test(project: &Project, arguments: &[String]) -> Result<()> {
    let folder = project.root.join(FOLDER);
    let mut playwright = playwright(&folder)?;
    announce("TypeScript");
    run(&mut npm_exec(&folder, &["tsc", "--noEmit"])?)?;

    // The whole workspace, so that features resolve as in the other checks and nothing is rebuilt.
    run(&mut project.cargo(&["build", "--workspace", "--all-targets"]))?;
    announce("TypeScript of the editor");
    // The build has put it beside its packages.
    let script = project.bundle().script_folder();
    run(npm_exec(&folder, &["tsc", "--project"])?.arg(script))?;
    announce("Playwright");
    let postgres = Postgres::start()?;
    run(playwright
        .args(arguments)
        // One test uses it, and needs it empty.
        .env("BATON_TEST_DATABASE", format!("{}/postgres", postgres.url))
        .env("BATON_BIN", project.binary("debug")))
}

pub fn benchmark(project: &Project) -> Result<()> {
    run(&mut project.cargo(&["build", "--release"]))?;
    run(playwright(&project.root.join(FOLDER))?
        .arg("--workers=1")
        .env("BATON_BENCHMARK", "1")
        .env("BATON_BIN", project.binary("release")))
}

fn playwright(folder: &Path) -> Result<Command> {
    install_packages(folder)?;
    let mut command = npm_exec(folder, &["playwright", "test"])?;
    command.envs(find_chromium(folder)?.map(|path| ("BATON_CHROMIUM", path)));
    Ok(command)
}

fn npm_exec(folder: &Path, arguments: &[&str]) -> Result<Command> {
    let mut command = npm(announce)?;
    command
        .current_dir(folder)
        .args(["exec", "--no", "--"])
        .args(arguments);
    Ok(command)
}

fn install_packages(folder: &Path) -> Result<()> {
    let lock = fs::read(folder.join("package-lock.json"))?;
    let installed = folder.join("node_modules/.installed-lock.json");
    if fs::read(&installed).is_ok_and(|known| known == lock) {
        return Ok(());
    }
    let mut command = npm(announce)?;
    command
        .current_dir(folder)
        .args(["ci", "--no-audit", "--no-fund"]);
    install("the test packages", &mut command, announce)?;
    Ok(fs::write(installed, lock)?)
}

/// `None` stands for the browser that Playwright manages itself.
fn find_chromium(folder: &Path) -> Result<Option<PathBuf>> {
    let installed = || {
        ["chromium", "google-chrome", "chromium-browser"]
            .into_iter()
            .find_map(on_path)
    };
    if let Some(path) = env::var_os("BATON_CHROMIUM")
        .map(PathBuf::from)
        .or_else(installed)
    {
        return Ok(Some(path));
    }
    if system::can_use_debian_packages() {
        system::install_debian_packages("Chromium", &["chromium", "fonts-liberation"])?;
        return Ok(installed());
    }
    let mut download = npm_exec(folder, &["playwright", "install", "chromium"])?;
    install("Chromium", &mut download, announce)?;
    Ok(None)
}
