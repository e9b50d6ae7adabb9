//! A server that is a program of the operator's, spoken to on its standard streams.

use std::io;
use std::pin::Pin;
use std::process::Stdio;
use std::task::{Context, Poll, ready};

use baton_engine::Redactor;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader, ReadBuf};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::watch;

use super::config::ServerConfig;
use super::error::Cause;
use crate::meter::Meter;
use crate::process::{Running, bare_command};

const LONGEST_LOG_LINE: u64 = 16 << 10;
/// A server that writes more to its log than this in a second is made to wait.
const LOG_LINES_A_SECOND: usize = 1000;

/// The server's output, within the limits. Dropping it ends the server.
pub(super) struct Output {
    pipe: ChildStdout,
    meter: Meter,
    _running: Running,
}

pub(super) struct Started {
    pub streams: (Output, ChildStdin),
    /// The last line of its log, which says why it ended. The sender goes when the log ends.
    pub last_words: watch::Receiver<String>,
}

pub(super) fn start(program: &str, config: &ServerConfig, meter: &Meter) -> Result<Started, Cause> {
    let failed =
        |error: &dyn std::fmt::Display| Cause::CannotStart(program.to_owned(), error.to_string());
    let folder = std::path::absolute(config.cwd.as_deref().unwrap_or(".".as_ref()));
    let folder = folder.map_err(|error| failed(&error))?;
    if !folder.is_dir() {
        return Err(failed(&"its `cwd` is not a folder"));
    }
    // On Windows `npx` is `npx.cmd`, which only a search such as the shell's finds.
    let path = config.env.get("PATH").map(|path| (&path.0).into());
    let found = which::which_in(program, path.or(std::env::var_os("PATH")), &folder);
    let mut command = bare_command(found.unwrap_or_else(|_| program.into()));
    command
        .args(config.args.iter().map(|argument| &argument.0))
        .envs(config.env.iter().map(|(name, value)| (name, &value.0)))
        .current_dir(folder)
        .stdin(Stdio::piped());
    let mut running = Running::start(command).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => failed(&"there is no such program"),
        _ => failed(&error),
    })?;
    let child = &mut running.0;
    let (Some(input), Some(pipe), Some(log)) = (
        child.stdin().take(),
        child.stdout().take(),
        child.stderr().take(),
    ) else {
        return Err(failed(&"its streams cannot be opened"));
    };
    let (last_line, last_words) = watch::channel(String::new());
    tokio::spawn(relay_log(log, config.redactor(), last_line));
    let output = Output {
        pipe,
        meter: meter.clone(),
        _running: running,
    };
    Ok(Started {
        streams: (output, input),
        last_words,
    })
}

/// Servers print their own arguments and addresses, keys and all.
async fn relay_log(log: ChildStderr, redactor: Redactor, last_line: watch::Sender<String>) {
    let mut log = BufReader::new(log);
    let mut second = tokio::time::interval(std::time::Duration::from_secs(1));
    second.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    for count in 1.. {
        let (mut line, mut within_limit) = (Vec::new(), (&mut log).take(LONGEST_LOG_LINE));
        if !within_limit
            .read_until(b'\n', &mut line)
            .await
            .is_ok_and(|length| length > 0)
        {
            return;
        }
        let line = redactor
            .text(String::from_utf8_lossy(&line).trim())
            .into_owned();
        if !line.is_empty() {
            tracing::info!("an MCP server says: {line}");
            last_line.send_replace(line);
        }
        if count % LOG_LINES_A_SECOND == 0 {
            second.tick().await;
        }
    }
}

impl AsyncRead for Output {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.pipe).poll_read(context, buffer))?;
        let counted = self.meter.count(&buffer.filled()[before..]);
        Poll::Ready(counted.inspect_err(|_| buffer.set_filled(before)))
    }
}
