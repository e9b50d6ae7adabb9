//! `cargo xtask dev`: edit the front end, reload the page, and never relink the server.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use baton_bundle::SOURCES;
use baton_bundle::tools::run;

use crate::project::{Project, announce};

const POLL_INTERVAL: Duration = Duration::from_millis(300);

pub fn build_ui(project: &Project) -> Result<()> {
    let site = site_folder(project);
    project.bundle().build(&site)?;
    announce(&format!("The UI is in {}", site.display()));
    Ok(())
}

pub fn serve(project: &Project, arguments: &[String]) -> Result<()> {
    let mut built = last_change(project);
    build_ui(project)?;
    run(&mut project.cargo(&["build", "--package", "baton", "--no-default-features"]))?;
    let mut server = Command::new(project.binary("debug"))
        .arg("serve")
        .args(arguments)
        .env("BATON_UI_DIR", site_folder(project))
        .spawn()?;
    loop {
        if let Some(status) = server.try_wait()? {
            ensure!(status.success(), "the server stopped ({status})");
            return Ok(());
        }
        let changed = last_change(project);
        if changed != built {
            built = changed;
            // The last good build stays in place until the mistake is mended.
            if let Err(error) = build_ui(project) {
                eprintln!("{error:#}");
            }
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn site_folder(project: &Project) -> PathBuf {
    project.target.join("ui/site")
}

fn last_change(project: &Project) -> Option<SystemTime> {
    SOURCES
        .iter()
        .filter_map(|source| modified(&project.root.join(source)))
        .max()
}

fn modified(path: &Path) -> Option<SystemTime> {
    let children = fs::read_dir(path).into_iter().flatten().flatten();
    let own = fs::metadata(path)
        .and_then(|metadata| metadata.modified())
        .ok();
    children
        .filter_map(|child| modified(&child.path()))
        .chain(own)
        .max()
}
