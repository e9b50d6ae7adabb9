//! `baton backup`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use baton_app::Database;

use crate::settings;

#[derive(clap::Args)]
pub struct Options {
    /// The copy to make; it must not exist yet
    file: PathBuf,
    /// The folder of the database [default: BATON_DATA_DIR, or the user's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
pub async fn back_up(Options { file, data }: Options) -> Result<ExitCode> {
    let Database::Sqlite(database) = settings::database(&settings::data_dir(data.as_deref()))?
    else {
        bail!("this command copies only SQLite; back PostgreSQL up with pg_dump");
    };
    ensure!(
        database.is_file(),
        "there is no database at {}",
        database.display()
    );
    ensure!(
        !file.exists(),
        "{} exists already; choose another name",
        file.display()
    );
    let cannot_write = || format!("{} cannot be written", file.display());
    // Only its owner can read it, and it gets its name once it is whole.
    let target = std::path::absolute(&file).with_context(cannot_write)?;
    let copy = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(Path::new(".")))
        .with_context(cannot_write)?;
    baton_app::back_up(&database, copy.path()).await?;
    copy.as_file().sync_all().with_context(cannot_write)?;
    copy.persist_noclobber(&target).with_context(cannot_write)?;
    writeln!(
        std::io::stdout(),
        "Copied {} to {}",
        database.display(),
        file.display()
    )?;
    Ok(ExitCode::SUCCESS)
}
