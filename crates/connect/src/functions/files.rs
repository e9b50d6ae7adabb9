//! Reading, writing and searching the workspace. cap-std keeps every path, and every symbolic link
//! on the way, inside it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use baton_runtime::{Arguments, Function, ToolInfo};
use cap_std::fs::Dir;

use super::{LONGEST_OUTPUT, describe, text, within_limit};

const MOST_MATCHES: usize = 1000;
/// A search reads this much of each file.
const LONGEST_SEARCH: usize = 8 << 20;

struct Workspace {
    folder: PathBuf,
    dir: Dir,
}

type Work = fn(&Workspace, &Arguments) -> Result<String, String>;

struct FileTool {
    workspace: Arc<Workspace>,
    info: ToolInfo,
    work: Work,
}

pub(super) fn all(folder: &Path) -> io::Result<Vec<Arc<dyn Function>>> {
    let workspace = Arc::new(Workspace {
        folder: folder.to_owned(),
        dir: Dir::open_ambient_dir(folder, cap_std::ambient_authority())?,
    });
    let path = ("path", "Relative to the workspace.", true);
    let files = "A pattern of paths, such as **/*.md.";
    let tools: [(ToolInfo, Work); 4] = [
        (
            describe("file_read", "Reads a text file.", &[path]),
            Workspace::read,
        ),
        (
            describe(
                "file_write",
                "Writes a text file, replacing any that is there.",
                &[path, ("content", "The whole text.", true)],
            ),
            Workspace::write,
        ),
        (
            describe(
                "file_glob",
                "Lists the files that match a pattern.",
                &[("pattern", files, true)],
            ),
            Workspace::glob,
        ),
        (
            describe(
                "file_grep",
                "Finds lines in files.",
                &[
                    ("pattern", "A regular expression.", true),
                    ("glob", files, false),
                ],
            ),
            Workspace::grep,
        ),
    ];
    Ok(tools
        .map(|(info, work)| {
            Arc::new(FileTool {
                workspace: workspace.clone(),
                info,
                work,
            }) as Arc<dyn Function>
        })
        .into())
}

#[async_trait]
impl Function for FileTool {
    fn describe(&self) -> ToolInfo {
        self.info.clone()
    }

    async fn call(&self, arguments: &Arguments) -> Result<String, String> {
        let (workspace, work, arguments) = (self.workspace.clone(), self.work, arguments.clone());
        tokio::task::spawn_blocking(move || work(&workspace, &arguments).map(within_limit))
            .await
            .map_err(|error| error.to_string())?
    }
}

impl Workspace {
    fn text_of(&self, path: &str, limit: usize) -> io::Result<String> {
        if !self.dir.metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut bytes = Vec::new();
        self.dir
            .open(path)?
            .take(limit as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn read(&self, arguments: &Arguments) -> Result<String, String> {
        let path = text(arguments, "path")?;
        self.text_of(path, LONGEST_OUTPUT)
            .map_err(|error| format!("`{path}` cannot be read: {error}"))
    }

    fn write(&self, arguments: &Arguments) -> Result<String, String> {
        let (path, content) = (text(arguments, "path")?, text(arguments, "content")?);
        let folder = Path::new(path)
            .parent()
            .map_or(Ok(()), |folder| self.dir.create_dir_all(folder));
        folder
            .and_then(|()| self.dir.write(path, content))
            .map_err(|error| format!("`{path}` cannot be written: {error}"))?;
        Ok(format!("Wrote {} bytes to {path}.", content.len()))
    }

    /// Symbolic links are not followed.
    fn matching(&self, pattern: &str) -> Result<impl Iterator<Item = String>, String> {
        let pattern = glob::Pattern::new(pattern)
            .map_err(|error| format!("the pattern is not valid: {error}"))?;
        let options = glob::MatchOptions {
            require_literal_separator: true,
            require_literal_leading_dot: true,
            ..glob::MatchOptions::new()
        };
        let files = walkdir::WalkDir::new(&self.folder)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        let paths = files.filter_map(|entry| {
            Some(
                entry
                    .path()
                    .strip_prefix(&self.folder)
                    .ok()?
                    .to_string_lossy()
                    .into_owned(),
            )
        });
        Ok(paths.filter(move |path| pattern.matches_with(path, options)))
    }

    fn glob(&self, arguments: &Arguments) -> Result<String, String> {
        Ok(lines(self.matching(text(arguments, "pattern")?)?))
    }

    fn grep(&self, arguments: &Arguments) -> Result<String, String> {
        let wanted = regex_lite::Regex::new(text(arguments, "pattern")?)
            .map_err(|error| format!("the pattern is not valid: {error}"))?;
        let in_file = |path: String| {
            let content = self
                .text_of(&path, LONGEST_SEARCH)
                .ok()
                .filter(|content| !content.contains('\0'))
                .unwrap_or_default();
            let found = content
                .lines()
                .zip(1..)
                .filter(|(line, _)| wanted.is_match(line))
                .take(MOST_MATCHES + 1);
            found
                .map(|(line, number)| format!("{path}:{number}: {line:.300}"))
                .collect::<Vec<_>>()
        };
        Ok(lines(
            self.matching(text(arguments, "glob").unwrap_or("**/*"))?
                .flat_map(in_file),
        ))
    }
}

fn lines(mut found: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = found.by_ref().take(MOST_MATCHES).collect();
    shown.extend(
        found
            .next()
            .map(|_| format!("[cut at {MOST_MATCHES} matches]")),
    );
    shown.join("\n")
}
