//! `baton restore`. It replaces nothing, so a mistake costs no data.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use baton_app::{Backup, Database, SavedFile};

use super::places::Places;
use super::{Options, cannot_write, put_in_place, scratch_beside};
use crate::settings;

#[tokio::main(flavor = "current_thread")]
pub async fn restore(Options { file, data, agents }: Options) -> Result<ExitCode> {
    let places = Places::find(data.as_deref(), agents)?;
    let cannot_read = || format!("{} cannot be read", file.display());
    let mut original = std::fs::File::open(&file).with_context(cannot_read)?;
    settings::make_data_dir(&places.data)?;
    let mut copy = match &places.database {
        Database::Sqlite(path) => {
            refuse_to_replace(path)?;
            scratch_beside(path)?
        }
        Database::Postgres(_) => scratch_beside(&places.data.join("backup"))?,
    };
    std::io::copy(&mut original, &mut copy).with_context(cannot_read)?;
    let mut backup = Backup::open(copy.path()).await.with_context(cannot_read)?;
    let files = backup.take_files().await?;
    let missing = missing_files(&places, &files)?;
    match &places.database {
        Database::Sqlite(path) => {
            backup.close().await?;
            write_all(&missing)?;
            put_in_place(copy, path)?;
        }
        // The rows go first, as only then is it known that the database is empty.
        Database::Postgres(url) => {
            backup.restore_to_postgres(url).await?;
            write_all(&missing)?;
        }
    }
    let count = files.len();
    writeln!(std::io::stdout(), "Restored the database and {count} files")?;
    Ok(ExitCode::SUCCESS)
}

/// SQLite would apply a write-ahead log that was left behind to the new database.
fn refuse_to_replace(database: &Path) -> Result<()> {
    for suffix in ["", "-wal"] {
        let mut path = database.as_os_str().to_owned();
        path.push(suffix);
        ensure!(!Path::new(&path).exists(), in_the_way(path.as_ref()));
    }
    Ok(())
}

fn in_the_way(path: &Path) -> String {
    let path = path.display();
    format!("{path} is in the way; stop its server and move it, or restore into a new folder")
}

/// A file that is there already, with the same content, is left alone.
fn missing_files<'a>(
    places: &Places,
    files: &'a [SavedFile],
) -> Result<Vec<(PathBuf, &'a SavedFile)>> {
    let mut missing = Vec::new();
    for file in files {
        let path = places.path_of(&file.name)?;
        if path.symlink_metadata().is_err() {
            missing.push((path, file));
            continue;
        }
        let is_same = std::fs::read(&path).is_ok_and(|found| found == file.body);
        ensure!(is_same, in_the_way(&path));
    }
    Ok(missing)
}

fn write_all(files: &[(PathBuf, &SavedFile)]) -> Result<()> {
    for (path, file) in files {
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.with_context(|| cannot_write(path))?;
        let mut scratch = scratch_beside(path)?;
        scratch
            .write_all(&file.body)
            .with_context(|| cannot_write(path))?;
        #[cfg(unix)]
        {
            let permissions = std::os::unix::fs::PermissionsExt::from_mode(file.mode & 0o777);
            let set = scratch.as_file().set_permissions(permissions);
            set.with_context(|| cannot_write(path))?;
        }
        put_in_place(scratch, path)?;
    }
    Ok(())
}
