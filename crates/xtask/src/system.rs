//! The system's own packages.

use std::fs;
use std::process::Command;

use anyhow::Result;
use baton_bundle::tools::install;

use crate::project::announce;

pub fn is_root() -> bool {
    let user = Command::new("id").arg("-u").output();
    user.is_ok_and(|user| user.stdout.trim_ascii() == b"0")
}

/// Ubuntu's Chromium is only a pointer to a snap, so this means Debian itself, as root.
pub fn can_use_debian_packages() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    release.lines().any(|line| line == "ID=debian") && is_root()
}

pub fn install_debian_packages(what: &str, packages: &[&str]) -> Result<()> {
    install(what, Command::new("apt-get").arg("update"), announce)?;
    let mut apt = Command::new("apt-get");
    apt.args(["install", "--yes", "--no-install-recommends"])
        .args(packages)
        .env("DEBIAN_FRONTEND", "noninteractive");
    install(what, &mut apt, announce)
}
