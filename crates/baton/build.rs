//! Builds the web app, and lists its files for `src/ui.rs` to embed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if can_pack_relocations() {
        // The loader reads them all at each start: 3 MB as they are, and 70 KB packed.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    if let Err(error) = embed() {
        println!("cargo::error=cannot build the web app: {error:#}");
        println!("cargo::error=`--no-default-features` builds Baton without it");
        // Failing outright makes cargo show the nested build's own messages.
        std::process::exit(1);
    }
}

/// glibc reads them from 2.36 on. Only the version of this machine's own can be known.
fn can_pack_relocations() -> bool {
    let minor = || {
        let output = Command::new("getconf")
            .arg("GNU_LIBC_VERSION")
            .output()
            .ok()?;
        let version = String::from_utf8(output.stdout).ok()?;
        version.trim().strip_prefix("glibc 2.")?.parse::<u32>().ok()
    };
    env::var("TARGET") == env::var("HOST") && minor() >= Some(36)
}

fn embed() -> Result<()> {
    let output = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::from("&[\n");
    for (name, path) in build_site(&output)? {
        table += &format!("    ({name:?}, include_bytes!({path:?})),\n");
    }
    Ok(fs::write(output.join("ui_files.rs"), table + "]\n")?)
}

/// Gives each file's name in the site, and its path.
#[cfg(feature = "ui")]
fn build_site(output: &Path) -> Result<Vec<(String, PathBuf)>> {
    let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    for source in baton_bundle::SOURCES {
        println!(
            "cargo::rerun-if-changed={}",
            workspace.join(source).display()
        );
    }
    // OUT_DIR is TARGET/PROFILE/build/PACKAGE/out.
    let target = output.ancestors().nth(4).unwrap_or(output);
    let bundle = baton_bundle::Bundle {
        workspace,
        target: target.to_owned(),
        release: env::var("PROFILE")? == "release",
        announce: |line| println!("cargo::warning={line}"),
    };
    let site = output.join("site");
    bundle.build(&site)?;

    let mut files = Vec::new();
    for folder in ["", "assets/"] {
        for entry in fs::read_dir(site.join(folder))? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                files.push((
                    format!("{folder}{}", entry.file_name().display()),
                    entry.path(),
                ));
            }
        }
    }
    files.sort();
    Ok(files)
}

#[cfg(not(feature = "ui"))]
fn build_site(_output: &Path) -> Result<Vec<(String, PathBuf)>> {
    Ok(Vec::new())
}
