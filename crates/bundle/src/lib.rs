//! Builds the web app into a folder of static files. The `baton` build script and xtask share it.

mod script;
mod site;
pub mod tools;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use site::Site;
use tools::{Announce, WASM_TARGET, WasmToolchain};

/// The binaries of the front end. Each becomes a page, `NAME.html`.
const ENTRY_POINTS: [&str; 2] = ["app", "editor"];

/// What the web app is built from, relative to the workspace.
pub const SOURCES: [&str; 12] = [
    "Cargo.lock",
    "Cargo.toml",
    "crates/api",
    "crates/edit",
    "crates/fx",
    "crates/ide",
    "crates/lang",
    "frontend/Cargo.toml",
    "frontend/editor",
    "frontend/public",
    "frontend/src",
    "frontend/styles",
];

pub struct Bundle {
    pub workspace: PathBuf,
    /// Cargo's target folder. The nested build gets a folder of its own inside it, since the outer
    /// build holds a lock.
    pub target: PathBuf,
    /// Whether to optimise and compress.
    pub release: bool,
    pub announce: Announce,
}

impl Bundle {
    /// Replaces the contents of `output` with the pages and their `assets/`.
    pub fn build(&self, output: &Path) -> Result<()> {
        let binaries = self.compile()?;
        let frontend = self.workspace.join("frontend");
        let read = |name: &str| {
            fs::read_to_string(frontend.join(name)).with_context(|| format!("cannot read {name}"))
        };

        let mut site = Site::default();
        let theme = site.add_asset("theme.js", read("public/theme.js")?);
        let icon = site.add_asset("icon.svg", read("public/icon.svg")?);
        for name in ENTRY_POINTS {
            let (mut sheet, mut prelude) = (styles(&frontend.join("styles"))?, String::new());
            if name == "editor" {
                sheet += &styles(&frontend.join("editor/styles"))?;
                prelude = self.editor_script()?;
            }
            let styles = site.add_asset("styles.css", sheet);
            let (glue, module) = self.bind(&binaries.join(format!("{name}.wasm")))?;
            let module = site.add_asset(&format!("{name}.wasm"), module);
            // The content security policy forbids inline scripts, so the glue starts itself.
            let script =
                format!("{prelude}{glue}\n__wbg_init({{ module_or_path: \"{module}\" }});\n");
            let script = site.add_asset(&format!("{name}.js"), script);
            let page = read("public/page.html")?
                .replace("{styles}", &styles)
                .replace("{theme}", &theme)
                .replace("{icon}", &icon)
                .replace("{module}", &module)
                .replace("{script}", &script);
            site.add_page(name, page);
        }
        site.write(output, self.release)
    }

    /// A cargo subcommand, such as `clippy`, aimed at the front end's wasm build.
    pub fn cargo(&self, subcommand: &str) -> Result<std::process::Command> {
        let mut cargo = WasmToolchain::find(self.announce)?.cargo();
        cargo
            .current_dir(&self.workspace)
            .args([
                subcommand,
                "--package",
                "baton-frontend",
                "--package",
                "baton-editor",
            ])
            .args(["--target", WASM_TARGET, "--profile", self.profile()])
            .arg("--target-dir")
            .arg(self.target.join("ui"))
            // Type-erased views compile several times faster.
            .env("RUSTFLAGS", "--cfg erase_components");
        Ok(cargo)
    }

    /// Where the editor's TypeScript is copied to, beside its packages.
    pub fn script_folder(&self) -> PathBuf {
        self.target.join("ui/script")
    }

    fn editor_script(&self) -> Result<String> {
        let source = self.workspace.join("frontend/editor/script");
        script::bundle(&source, &self.script_folder(), self.announce)
    }

    fn profile(&self) -> &'static str {
        if self.release { "ui-release" } else { "ui-dev" }
    }

    /// Gives the folder that holds the compiled entry points.
    fn compile(&self) -> Result<PathBuf> {
        tools::run(self.cargo("build")?.arg("--bins"))?;
        Ok(self
            .target
            .join("ui")
            .join(WASM_TARGET)
            .join(self.profile()))
    }

    /// Gives the JavaScript glue and the module that it loads.
    fn bind(&self, binary: &Path) -> Result<(String, Vec<u8>)> {
        let mut output = Bindgen::new()
            .input_path(binary)
            .web(true)?
            .typescript(false)
            .demangle(false)
            // `strip` would also drop the section that lists the wasm features in use.
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate_output()
            .context("wasm-bindgen failed")?;
        Ok((output.js().to_owned(), output.wasm_mut().emit_wasm()))
    }
}

/// Every style sheet as one. They are joined by name; cascade layers decide which rule wins.
fn styles(folder: &Path) -> Result<String> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
    paths.sort();
    paths
        .iter()
        .map(|path| Ok(fs::read_to_string(path)?))
        .collect()
}
