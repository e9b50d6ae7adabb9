//! `baton backup` and `baton restore`: all of a server, in one file.

mod places;
mod restore;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use baton_app::{Backup, Database, SavedFile};
use tempfile::NamedTempFile;

use places::Places;
pub use restore::restore;

#[derive(clap::Args)]
pub struct Options {
    /// The backup
    file: PathBuf,
    /// The folder of the database and the settings [default: BATON_DATA_DIR, or the user's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder of workflows and agents [default: DECLARATIVE_AGENTS_DIR, or `agents` in the data folder]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
pub async fn back_up(Options { file, data, agents }: Options) -> Result<ExitCode> {
    let places = Places::find(data.as_deref(), agents)?;
    if let Database::Sqlite(path) = &places.database {
        ensure!(path.is_file(), "there is no database at {}", path.display());
    }
    ensure!(
        !file.exists(),
        "{} exists already; choose another name",
        file.display()
    );
    let copy = scratch_beside(&file)?;
    let mut backup = Backup::make(&places.database, copy.path()).await?;
    let files = places.files()?;
    for (name, path) in &files {
        let saved =
            read(name, path).with_context(|| format!("{} cannot be read", path.display()))?;
        backup.add_file(saved).await?;
    }
    backup.close().await?;
    put_in_place(copy, &file)?;
    let (count, file) = (files.len(), file.display());
    writeln!(
        std::io::stdout(),
        "Saved the database and {count} files in {file}"
    )?;
    Ok(ExitCode::SUCCESS)
}

fn read(name: &str, path: &Path) -> std::io::Result<SavedFile> {
    #[cfg(unix)]
    let mode = std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o777;
    #[cfg(not(unix))]
    let mode = 0o600;
    let (name, body) = (name.to_owned(), std::fs::read(path)?);
    Ok(SavedFile { name, mode, body })
}

fn cannot_write(path: &Path) -> String {
    format!("{} cannot be written", path.display())
}

/// Only its owner can read it.
fn scratch_beside(path: &Path) -> Result<NamedTempFile> {
    let make = |path: PathBuf| NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")));
    std::path::absolute(path)
        .and_then(make)
        .with_context(|| cannot_write(path))
}

/// A file gets its name once it is whole, and never takes another's.
fn put_in_place(scratch: NamedTempFile, path: &Path) -> Result<()> {
    scratch
        .as_file()
        .sync_all()
        .with_context(|| cannot_write(path))?;
    scratch
        .persist_noclobber(path)
        .with_context(|| cannot_write(path))?;
    Ok(())
}
