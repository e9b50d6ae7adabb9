//! Bundles the editor's TypeScript, which wraps CodeMirror.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::tools::{Announce, npm, run};

/// Copies `source` to `folder` and installs its packages there, so that a build leaves the source
/// tree alone. Gives a script that defines `batonCode`.
pub fn bundle(source: &Path, folder: &Path, announce: Announce) -> Result<String> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    // Cargo reads a build script's standard output as instructions.
    let run_npm = |arguments: &[&str]| {
        run(npm(announce)?
            .current_dir(folder)
            .args(arguments)
            .stdout(std::io::stderr()))
    };
    let lock = fs::read(source.join("package-lock.json"))?;
    let installed = folder.join("node_modules/.installed-lock.json");
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        run_npm(&["ci", "--no-audit", "--no-fund", "--ignore-scripts"])?;
        fs::write(installed, lock)?;
    }
    run_npm(&["run", "--silent", "bundle"])?;
    Ok(fs::read_to_string(folder.join("bundle.js"))?)
}
