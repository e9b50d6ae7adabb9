//! Reading, writing and searching the workspace. cap-std keeps every path, and every symbolic link
//! on the way, inside it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use baton_runtime::{Arguments, Function, ToolInfo};
use cap_std::fs::Dir;
use encoding_rs::{Encoding, UTF_8};

use super::{FunctionError, LONGEST_OUTPUT, describe, number, text};

/// The largest file that is searched, or read in parts.
const LARGEST_FILE: usize = 64 << 20;

struct Workspace {
    folder: PathBuf,
    dir: Dir,
}

type Work = fn(&Workspace, &Arguments) -> Result<String, FunctionError>;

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
            describe(
                "file_read",
                "Reads a text file, or some lines of it.",
                &[
                    path,
                    ("first_line", "Where to start; 1 by default.", false),
                    ("line_count", "How many lines; all by default.", false),
                    (
                        "encoding",
                        "Such as windows-1252, if it is not Unicode.",
                        false,
                    ),
                ],
            ),
            Workspace::read,
        ),
        (
            ToolInfo {
                acts_on_machine: true,
                ..describe(
                    "file_write",
                    "Writes a text file, replacing any that is there.",
                    &[path, ("content", "The whole text.", true)],
                )
            },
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
        tokio::task::spawn_blocking(move || Ok(work(&workspace, &arguments)?))
            .await
            .map_err(|error| error.to_string())?
    }
}

impl Workspace {
    /// One byte more than the largest file, at most.
    fn bytes_of(&self, path: &str) -> io::Result<Vec<u8>> {
        if !self.dir.metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut bytes = Vec::new();
        self.dir
            .open(path)?
            .take(LARGEST_FILE as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Line ends are given as `\n`, whichever the file has.
    fn read(&self, arguments: &Arguments) -> Result<String, FunctionError> {
        let path = text(arguments, "path")?;
        let encoding = match text(arguments, "encoding").unwrap_or("") {
            "" => UTF_8,
            label => Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| FunctionError::NoEncoding(label.to_owned()))?,
        };
        let bytes = self
            .bytes_of(path)
            .map_err(|error| unreadable(path, error))?;
        check_size(path, &bytes)?;
        let (content, encoding, is_damaged) = encoding.decode(&bytes);
        if is_damaged || content.contains('\0') {
            let name = encoding.name();
            let cause =
                format!("it is not text in {name}; if it is in another encoding, give `encoding`");
            return Err(unreadable(path, cause));
        }
        let content = content.replace("\r\n", "\n").replace('\r', "\n");
        let first = number(arguments, "first_line")?.map_or(1, |line| line.ceil() as usize);
        let count = number(arguments, "line_count")?.map_or(usize::MAX, |count| count as usize);
        let part: String = content
            .split_inclusive('\n')
            .skip(first - 1)
            .take(count)
            .collect();
        if part.len() > LONGEST_OUTPUT {
            let lines = content.lines().count();
            return Err(FunctionError::LongFile(path.to_owned(), lines));
        }
        Ok(part)
    }

    fn write(&self, arguments: &Arguments) -> Result<String, FunctionError> {
        let (path, content) = (text(arguments, "path")?, text(arguments, "content")?);
        let folder = Path::new(path)
            .parent()
            .map_or(Ok(()), |folder| self.dir.create_dir_all(folder));
        folder
            .and_then(|()| self.dir.write(path, content))
            .map_err(|error| FunctionError::Unwritable(path.to_owned(), error))?;
        Ok(format!("Wrote {} bytes to {path}.", content.len()))
    }

    /// Symbolic links are not followed.
    fn matching(&self, pattern: &str) -> Result<impl Iterator<Item = String>, FunctionError> {
        let pattern = glob::Pattern::new(pattern)
            .map_err(|error| FunctionError::Pattern(error.to_string()))?;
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

    fn glob(&self, arguments: &Arguments) -> Result<String, FunctionError> {
        let mut found = Matches::default();
        for path in self.matching(text(arguments, "pattern")?)? {
            found.add(&path)?;
        }
        Ok(found.0)
    }

    /// Files that are not text are passed over.
    fn grep(&self, arguments: &Arguments) -> Result<String, FunctionError> {
        let wanted = regex_lite::Regex::new(text(arguments, "pattern")?)
            .map_err(|error| FunctionError::Pattern(error.to_string()))?;
        let glob = text(arguments, "glob").ok().filter(|glob| !glob.is_empty());
        let mut found = Matches::default();
        for path in self.matching(glob.unwrap_or("**/*"))? {
            let bytes = self
                .bytes_of(&path)
                .map_err(|error| unreadable(&path, error))?;
            let content = UTF_8.decode(&bytes).0;
            if content.contains('\0') {
                continue;
            }
            check_size(&path, &bytes)?;
            let lines = content.lines().flat_map(|line| line.split('\r')).zip(1..);
            for (line, number) in lines.filter(|(line, _)| wanted.is_match(line)) {
                found.add(&format!("{path}:{number}: {line}"))?;
            }
        }
        Ok(found.0)
    }
}

fn unreadable(path: &str, cause: impl std::fmt::Display) -> FunctionError {
    FunctionError::Unreadable(path.to_owned(), cause.to_string())
}

fn check_size(path: &str, bytes: &[u8]) -> Result<(), FunctionError> {
    match bytes.len() > LARGEST_FILE {
        true => Err(unreadable(path, "it is larger than the limit of 64 MiB")),
        false => Ok(()),
    }
}

/// One to a line.
#[derive(Default)]
struct Matches(String);

impl Matches {
    fn add(&mut self, found: &str) -> Result<(), FunctionError> {
        let separator = if self.0.is_empty() { "" } else { "\n" };
        self.0.extend([separator, found]);
        match self.0.len() > LONGEST_OUTPUT {
            true => Err(FunctionError::ManyMatches),
            false => Ok(()),
        }
    }
}
