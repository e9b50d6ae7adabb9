//! Where a server keeps things, and what each of its files is called in a backup.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use baton_app::Database;
use walkdir::{DirEntry, WalkDir};

use crate::settings::{self, AgentsFolder};

const MCP: &str = "mcp.json";

pub struct Places {
    pub database: Database,
    pub data: PathBuf,
    agents: Option<PathBuf>,
    mcp: PathBuf,
}

impl Places {
    pub fn find(data: Option<&Path>, agents: Option<PathBuf>) -> Result<Self> {
        let data = settings::data_dir(data);
        Ok(Self {
            database: settings::database(&data)?,
            agents: match settings::agents_folder(agents, &data) {
                AgentsFolder::None => None,
                AgentsFolder::Chosen(folder) | AgentsFolder::Default(folder) => Some(folder),
            },
            mcp: settings::mcp_file(&data),
            data,
        })
    }

    /// Each file's name in a backup, and its path.
    pub fn files(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut files = list(&self.data, "data", 1)?;
        files.retain(|(name, _)| name.ends_with(".json") && name != "data/mcp.json");
        files.extend(
            self.mcp
                .is_file()
                .then(|| (MCP.to_owned(), self.mcp.clone())),
        );
        if let Some(folder) = &self.agents {
            let found = list(folder, "agents", usize::MAX)?.into_iter();
            files.extend(found.filter(|(_, path)| !self.is_of_the_database(path)));
        }
        Ok(files)
    }

    /// Where the file of this name belongs.
    pub fn path_of(&self, name: &str) -> Result<PathBuf> {
        let is_inside = |rest: &str| {
            let mut parts = Path::new(rest).components();
            !rest.is_empty() && parts.all(|part| matches!(part, Component::Normal(_)))
        };
        match name.split_once('/').filter(|(_, rest)| is_inside(rest)) {
            None if name == MCP => Ok(self.mcp.clone()),
            Some(("data", rest)) => Ok(self.data.join(rest)),
            Some(("agents", rest)) => (self.agents.as_ref().map(|folder| folder.join(rest))).context(
                "the backup has workflows, and DECLARATIVE_AGENTS_DIR is empty; name a folder with --agents",
            ),
            _ => bail!("the backup has a file `{name}`, which has no place on a server"),
        }
    }

    /// The agents folder may have the data folder in it.
    fn is_of_the_database(&self, path: &Path) -> bool {
        let Database::Sqlite(database) = &self.database else {
            return false;
        };
        let (Ok(path), Ok(database)) = (path.canonicalize(), database.canonicalize()) else {
            return false;
        };
        let (path, database) = (path.to_string_lossy(), database.to_string_lossy());
        let rest = path.strip_prefix(&*database);
        rest.is_some_and(|rest| ["", "-wal", "-shm", ".lock"].contains(&rest))
    }
}

/// Like a server, it follows links, and passes over what is hidden and links that lead nowhere.
fn list(folder: &Path, prefix: &str, depth: usize) -> Result<Vec<(String, PathBuf)>> {
    let is_visible = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
    };
    let (walk, mut files) = (WalkDir::new(folder).max_depth(depth), Vec::new());
    for entry in walk.follow_links(true).into_iter().filter_entry(is_visible) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Err(error)
                if error
                    .io_error()
                    .is_some_and(|io| io.kind() != ErrorKind::NotFound) =>
            {
                bail!("{} cannot be read: {error}", folder.display())
            }
            _ => continue,
        };
        let parts = path.strip_prefix(folder)?.iter().map(|part| part.to_str());
        let parts: Option<Vec<_>> = parts.collect();
        let parts =
            parts.with_context(|| format!("the name of {} is not UTF-8", path.display()))?;
        files.push((format!("{prefix}/{}", parts.join("/")), path));
    }
    Ok(files)
}
