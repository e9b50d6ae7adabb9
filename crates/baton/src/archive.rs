//! `baton export` and `baton import`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use baton_api::Fate;
use baton_app::{LARGEST_ARCHIVE, Package, clash_of};
use baton_runtime::{Library, SourceFile, read_folder};

use crate::settings::{self, AgentsFolder};

#[derive(clap::Args)]
pub struct ExportOptions {
    /// The workflow's file
    file: PathBuf,
    /// The zip file to write
    #[arg(long)]
    out: PathBuf,
    /// The folder of its agents and workflows [default: DECLARATIVE_AGENTS_DIR, or the file's own]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct ImportOptions {
    archive: PathBuf,
    /// The folder to write in [default: the server's agents folder]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
}

fn library_in(folder: &Path) -> Library {
    Library::new(read_folder(folder), Default::default(), Default::default())
}

pub fn export(options: &ExportOptions) -> Result<ExitCode> {
    let folder = settings::agents_dir(options.agents.as_deref(), &options.file);
    let (file, library) = (
        SourceFile::read(&folder, &options.file),
        library_in(&folder),
    );
    if let Err(reason) = &file.text {
        bail!("{}: {reason}", options.file.display());
    }
    let archive = Package::of(&library, &library.check_unsaved(file), &folder)?.to_zip()?;
    let out = options.out.display();
    std::fs::write(&options.out, archive).with_context(|| format!("{out} cannot be written"))?;
    writeln!(std::io::stdout(), "Wrote {out}.")?;
    Ok(ExitCode::SUCCESS)
}

/// Exits with 1, and changes nothing, if any file clashes.
pub fn import(options: ImportOptions) -> Result<ExitCode> {
    let mut bytes = Vec::new();
    std::fs::File::open(&options.archive)
        .and_then(|file| {
            file.take(LARGEST_ARCHIVE as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .with_context(|| format!("{} cannot be read", options.archive.display()))?;
    let package = Package::from_zip(&bytes)?;
    let folder = match settings::agents_folder(options.agents, &settings::data_dir(None)) {
        AgentsFolder::Chosen(folder) | AgentsFolder::Default(folder) => folder,
        AgentsFolder::None => bail!("there is no agents folder; name one with --agents"),
    };
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("{} cannot be made", folder.display()))?;
    let library = library_in(&folder);
    let preview = package.preview(&library, &folder)?;
    let clashes: Vec<_> = preview.files.iter().filter_map(clash_of).collect();
    if !clashes.is_empty() {
        writeln!(
            std::io::stderr(),
            "Nothing was imported:\n  {}",
            clashes.join("\n  ")
        )?;
        return Ok(ExitCode::FAILURE);
    }
    package.write(&preview, &library, &folder)?;
    for file in &preview.files {
        let fate = if file.fate == Fate::Same {
            "same "
        } else {
            "added"
        };
        let remark = match file.has_triggers {
            true => ", with its triggers switched off",
            false => "",
        };
        writeln!(std::io::stdout(), "{fate} {}{remark}", file.id)?;
    }
    Ok(ExitCode::SUCCESS)
}
