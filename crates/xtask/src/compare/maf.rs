//! Installs Microsoft's Python runtime under the target folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use baton_bundle::tools::{self, conda_install, on_path};

use crate::project::{Project, announce};

/// The first accepts any later release of the core, which runs the steps, so that is pinned too.
const PACKAGES: [&str; 3] = [
    "agent-framework-declarative==1.5.1",
    "agent-framework-core==1.26.0",
    "agent-framework-openai==1.18.2",
];

pub struct Maf {
    pub python: PathBuf,
    pub script: PathBuf,
    /// What Python needs in its environment to find .NET.
    pub variables: Vec<(&'static str, PathBuf)>,
}

pub fn install(project: &Project) -> Result<Maf> {
    let folder = project.target.join("compare");
    Ok(Maf {
        python: virtual_environment(&folder.join("venv"))?,
        script: project.root.join("crates/xtask/src/compare/run_maf.py"),
        variables: dotnet(&folder.join("dotnet"))?,
    })
}

fn virtual_environment(folder: &Path) -> Result<PathBuf> {
    let (python, installed) = (folder.join("bin/python"), folder.join("installed.txt"));
    let wanted = PACKAGES.join("\n");
    if python.exists() && fs::read_to_string(&installed).is_ok_and(|list| list == wanted) {
        return Ok(python);
    }
    let mut venv = Command::new(system_python()?);
    venv.args(["-m", "venv", "--clear"]).arg(folder);
    tools::install("Python's virtual environment", &mut venv, announce)?;
    let mut pip = Command::new(&python);
    pip.args(["-m", "pip", "install", "--quiet"]).args(PACKAGES);
    tools::install("Microsoft Agent Framework", &mut pip, announce)?;
    fs::write(installed, wanted)?;
    Ok(python)
}

/// From 3.14 on, the package is installed without Power Fx.
fn system_python() -> Result<PathBuf> {
    let test = "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))";
    let fits = |python: &PathBuf| {
        let output = Command::new(python).args(["-c", test]).output();
        output.is_ok_and(|output| output.status.success())
    };
    ["python3", "python3.13", "python3.12", "python3.11"]
        .into_iter()
        .filter_map(on_path)
        .find(fits)
        .context("Microsoft's runtime needs Python 3.11, 3.12 or 3.13, and none is on PATH")
}

/// Microsoft's Power Fx is a .NET library, which Python loads into its own process.
fn dotnet(prefix: &Path) -> Result<Vec<(&'static str, PathBuf)>> {
    if on_path("dotnet").is_some() {
        return Ok(Vec::new());
    }
    let root = prefix.join("lib/dotnet");
    let is_ready = || root.join("dotnet").is_file();
    ensure!(
        is_ready() || on_path("micromamba").is_some(),
        "Microsoft's runtime needs .NET; install it, or micromamba, with which it is fetched"
    );
    let packages = ["dotnet-runtime=10".to_owned()];
    conda_install(".NET", prefix, &packages, is_ready, announce)?;
    // It looks for ICU by name, and conda's is in no usual place.
    let libraries = ("LD_LIBRARY_PATH", prefix.join("lib"));
    Ok(vec![("DOTNET_ROOT", root), libraries])
}
