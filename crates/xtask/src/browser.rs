//! `cargo xtask e2e`: the Playwright tests, against a debug build of the real binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use baton_bundle::tools::{install, npm, on_path, run};

use crate::project::{Project, announce};
use crate::system;

pub fn test(project: &Project, arguments: &[String]) -> Result<()> {
    let folder = project.root.join("frontend/e2e");
    install_packages(&folder)?;
    let chromium = find_chromium(&folder)?;
    announce("TypeScript");
    run(&mut npm_exec(&folder, &["tsc", "--noEmit"])?)?;

    announce("Playwright");
    // The whole workspace, so that features resolve as in the other checks and nothing is rebuilt.
    run(&mut project.cargo(&["build", "--workspace", "--all-targets"]))?;
    announce("TypeScript of the editor");
    // The build has put it beside its packages.
    let script = project.bundle().script_folder();
    run(npm_exec(&folder, &["tsc", "--project"])?.arg(script))?;
    let mut playwright = npm_exec(&folder, &["playwright", "test"])?;
    playwright
        .args(arguments)
        .env("BATON_BIN", project.debug_binary());
    if let Some(chromium) = chromium {
        playwright.env("BATON_CHROMIUM", chromium);
    }
    run(&mut playwright)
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
