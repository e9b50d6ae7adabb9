//! Finds the programs that the build needs, and installs those that are missing.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// conda-forge has the wasm target for this release, but not for every one.
const CONDA_RUST: &str = "1.96.0";

/// What an outer cargo or clippy sets for the host, and a nested wasm build must not inherit.
const HOST_SETTINGS: [&str; 6] = [
    "CARGO_BUILD_TARGET",
    "CARGO_ENCODED_RUSTFLAGS",
    "CLIPPY_ARGS",
    "RUSTC",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTFLAGS",
];

/// Tells the person at the terminal that something is being installed.
pub type Announce = fn(&str);

/// A Rust toolchain that can build for the browser.
pub enum WasmToolchain {
    Active,
    /// The `bin` folder of one from conda-forge.
    Conda(PathBuf),
}

impl WasmToolchain {
    pub fn find(announce: Announce) -> Result<Self> {
        if has_wasm_target(&active("RUSTC", "rustc")) {
            return Ok(Self::Active);
        }
        let prefix = cache_folder()?.join(format!("wasm-toolchain-{CONDA_RUST}"));
        let is_ready = || has_wasm_target(&prefix.join("bin/rustc"));
        let what = "Rust's wasm target";
        if !is_ready() && on_path("micromamba").is_none() {
            let mut rustup = Command::new("rustup");
            install(what, rustup.args(["target", "add", WASM_TARGET]), announce)?;
            return Ok(Self::Active);
        }
        let packages = [
            format!("rust={CONDA_RUST}"),
            format!("rust-std-{WASM_TARGET}={CONDA_RUST}"),
        ];
        conda_install(what, &prefix, &packages, is_ready, announce)?;
        Ok(Self::Conda(prefix.join("bin")))
    }

    pub fn cargo(&self) -> Command {
        let (cargo, rustc) = match self {
            Self::Active => (active("CARGO", "cargo"), active("RUSTC", "rustc")),
            Self::Conda(bin) => (bin.join("cargo"), bin.join("rustc")),
        };
        let mut command = Command::new(&cargo);
        for name in HOST_SETTINGS {
            command.env_remove(name);
        }
        command.env("RUSTC", rustc).env("CARGO", cargo);
        if let Self::Conda(bin) = self {
            // Cargo looks for clippy in its home before PATH, unless PATH names that home too.
            prepend_path(&mut command, bin);
            // rustup points this at its own compiler's libraries.
            command.env_remove("LD_LIBRARY_PATH");
        }
        command
    }
}

/// A command that runs `npm`.
pub fn npm(announce: Announce) -> Result<Command> {
    if let Some(npm) = on_path("npm").or_else(|| on_path("npm.cmd")) {
        return Ok(Command::new(npm));
    }
    let prefix = cache_folder()?.join("node");
    let npm = prefix.join("bin/npm");
    ensure!(
        npm.exists() || on_path("micromamba").is_some(),
        "Node.js 20 or later is needed, and `npm` is not on PATH"
    );
    let packages = ["nodejs>=20".to_owned()];
    conda_install("Node.js", &prefix, &packages, || npm.exists(), announce)?;
    let mut command = Command::new(npm);
    prepend_path(&mut command, &prefix.join("bin"));
    Ok(command)
}

/// Runs an installer, unless `BATON_NO_SETUP` forbids it.
pub fn install(what: &str, command: &mut Command, announce: Announce) -> Result<()> {
    let line = describe(command);
    if env::var_os("BATON_NO_SETUP").is_some_and(|value| !value.is_empty() && value != "0") {
        bail!("{what} is missing, and BATON_NO_SETUP is set. Run: {line}");
    }
    announce(&format!("Installing {what}: {line}"));
    // Cargo reads a build script's standard output as instructions.
    run(command.stdout(Stdio::from(std::io::stderr())))
}

pub fn run(command: &mut Command) -> Result<()> {
    let line = describe(command);
    let status = command
        .status()
        .with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let name = match Path::new(program).extension() {
        Some(_) => program.to_owned(),
        None => format!("{program}{}", env::consts::EXE_SUFFIX),
    };
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
}

pub fn conda_install(
    what: &str,
    prefix: &Path,
    packages: &[String],
    is_ready: impl Fn() -> bool,
    announce: Announce,
) -> Result<()> {
    if is_ready() {
        return Ok(());
    }
    // Two builds may find it missing at once; the second waits, and then has nothing to do.
    let cache = cache_folder()?;
    fs::create_dir_all(&cache)?;
    let lock = File::create(cache.join("install.lock"))?;
    lock.lock()?;
    if is_ready() {
        return Ok(());
    }
    let mut micromamba = Command::new("micromamba");
    micromamba
        .args([
            "create",
            "--yes",
            "--quiet",
            "--channel",
            "conda-forge",
            "--prefix",
        ])
        .arg(prefix)
        .args(packages);
    install(what, &mut micromamba, announce)
}

pub fn cache_folder() -> Result<PathBuf> {
    let set = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let in_home = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    let cache = set("XDG_CACHE_HOME")
        .or_else(|| set("LOCALAPPDATA"))
        .or_else(|| Some(env::home_dir()?.join(in_home)))
        .context("cannot find the user's cache folder; set XDG_CACHE_HOME")?;
    Ok(cache.join("baton"))
}

fn active(variable: &str, fallback: &str) -> PathBuf {
    env::var_os(variable).map_or_else(|| fallback.into(), PathBuf::from)
}

fn has_wasm_target(rustc: &Path) -> bool {
    Command::new(rustc)
        .args(["--print", "target-libdir", "--target", WASM_TARGET])
        .output()
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn prepend_path(command: &mut Command, folder: &Path) {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [folder.to_owned()]
        .into_iter()
        .chain(env::split_paths(&path));
    if let Ok(path) = env::join_paths(folders) {
        command.env("PATH", path);
    }
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    words
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ")
}
