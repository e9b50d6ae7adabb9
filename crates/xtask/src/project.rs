//! Where things are in the workspace, and how to run cargo there.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use baton_bundle::Bundle;

pub struct Project {
    pub root: PathBuf,
    pub target: PathBuf,
}

impl Project {
    pub fn locate() -> Result<Self> {
        // Read at run time: a cached target folder may serve several checkouts.
        let manifest = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
        let root = Path::new(&manifest)
            .ancestors()
            .nth(2)
            .context("no workspace")?;
        // This program is TARGET/debug/xtask.
        let program = env::current_exe()?;
        let target = program.ancestors().nth(2).context("no target folder")?;
        Ok(Self {
            root: root.to_owned(),
            target: target.to_owned(),
        })
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(&self.root).args(arguments);
        // These describe xtask. Build scripts that watch them would otherwise run again.
        let is_own =
            |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_own)) {
            cargo.env_remove(name);
        }
        cargo
    }

    pub fn bundle(&self) -> Bundle {
        Bundle {
            workspace: self.root.clone(),
            target: self.target.clone(),
            release: false,
            announce,
        }
    }

    pub fn binary(&self, profile: &str) -> PathBuf {
        self.target
            .join(format!("{profile}/baton{}", env::consts::EXE_SUFFIX))
    }
}

pub fn announce(line: &str) {
    eprintln!("==> {line}");
}
