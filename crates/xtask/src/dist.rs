//! `cargo xtask dist`: an archive of the one binary, for this machine's system.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::process::Command;

use anyhow::Result;
use baton_bundle::tools::run;

use crate::project::{Project, announce};

pub fn pack(project: &Project) -> Result<()> {
    run(&mut project.cargo(&["build", "--release", "--locked"]))?;
    let folder = project.target.join("dist");
    std::fs::create_dir_all(&folder)?;
    let version = env!("CARGO_PKG_VERSION");
    let archive = folder.join(format!("baton-{version}-{ARCH}-{OS}.tar.gz"));
    run(Command::new("tar")
        .current_dir(project.target.join("release"))
        .arg("-czf")
        .arg(&archive)
        .arg(format!("baton{EXE_SUFFIX}")))?;
    announce(&format!("Wrote {}", archive.display()));
    Ok(())
}
