//! Reading in a process of its own, so that a reader that crashes, hangs or swells harms nothing else.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Error, LARGEST_FILE, PageText, Rows, TableOptions, table, text};

pub(crate) const MOST_TIME: Duration = Duration::from_secs(60);
pub(crate) const MOST_MEMORY: usize = 1 << 30;
const BETWEEN_LOOKS: Duration = Duration::from_millis(5);
/// The exit codes of a reader that has reached a limit.
const OUT_OF_TIME: i32 = 70;
const OUT_OF_MEMORY: i32 = 71;

static READER: OnceLock<&str> = OnceLock::new();

/// Each has the file's name.
#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    Pages(String),
    Table(String, TableOptions),
    WrittenTable(String, TableOptions),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Content {
    Pages(Vec<PageText>),
    Table(Rows),
}

/// From now on a file is read by this program, started with this argument, on which it must call
/// [`serve_reading`].
pub fn read_in_processes(argument: &'static str) {
    READER.get_or_init(|| argument);
}

fn this_program() -> io::Result<PathBuf> {
    // Linux keeps this name good while an upgrade replaces the file.
    match cfg!(target_os = "linux") {
        true => Ok("/proc/self/exe".into()),
        false => std::env::current_exe(),
    }
}

/// Reads one file from standard input. The process ends itself at a limit, so it does not outlast
/// a server that is killed.
pub fn serve_reading() -> io::Result<()> {
    std::thread::Builder::new().spawn(keep_to_limits)?;
    let (mut input, mut job, mut bytes) = (io::stdin().lock(), String::new(), Vec::new());
    input.read_line(&mut job)?;
    input.read_to_end(&mut bytes)?;
    let content = read_here(&serde_json::from_str(&job)?, &bytes);
    io::stdout().write_all(&serde_json::to_vec(&content)?)?;
    io::stdout().flush()
}

fn keep_to_limits() {
    let start = Instant::now();
    while start.elapsed() < MOST_TIME {
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MOST_MEMORY) {
            std::process::exit(OUT_OF_MEMORY);
        }
        std::thread::sleep(BETWEEN_LOOKS);
    }
    std::process::exit(OUT_OF_TIME);
}

pub(crate) fn read(job: &Job, bytes: &[u8]) -> Result<Content, Error> {
    if bytes.len() > LARGEST_FILE {
        return Err(Error::TooLarge);
    }
    let Some(argument) = READER.get() else {
        return read_here(job, bytes);
    };
    let no_reader = |cause: io::Error| Error::NoReader(cause.to_string());
    let mut command = Command::new(this_program().map_err(no_reader)?);
    // The environment holds the operator's keys.
    command.arg(argument).env_clear().stderr(Stdio::null());
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.map_err(no_reader)?;
    if let Some(mut input) = child.stdin.take() {
        // If this fails the reader has ended, and its exit code says why.
        let line = serde_json::to_string(job).unwrap_or_default();
        let _ = writeln!(input, "{line}").and_then(|()| input.write_all(bytes));
    }
    let output = child.wait_with_output().map_err(no_reader)?;
    match output.status.code() {
        Some(OUT_OF_TIME) => Err(Error::TooSlow),
        Some(OUT_OF_MEMORY) => Err(Error::TooMuchMemory),
        _ => serde_json::from_slice(&output.stdout).unwrap_or(Err(Error::Breakdown)),
    }
}

fn read_here(job: &Job, bytes: &[u8]) -> Result<Content, Error> {
    let read = || match job {
        Job::Pages(name) => text::pages(name, bytes).map(Content::Pages),
        Job::Table(name, options) => table::read(name, bytes, options, false).map(Content::Table),
        Job::WrittenTable(name, options) => {
            table::read(name, bytes, options, true).map(Content::Table)
        }
    };
    std::panic::catch_unwind(read).unwrap_or(Err(Error::Breakdown))
}
