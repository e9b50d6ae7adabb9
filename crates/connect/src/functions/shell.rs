//! A shell command, started in the workspace. It is not confined there, so each needs approval.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use baton_runtime::{Arguments, Function, ToolInfo};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::{LONGEST_OUTPUT, OVER_THE_LIMIT, describe, number, text};
use crate::process::{Running, bare_command};

const LONGEST_SECONDS: f64 = 120.0;

pub(super) struct Shell {
    pub folder: PathBuf,
}

#[async_trait]
impl Function for Shell {
    fn describe(&self) -> ToolInfo {
        let parameters = [
            ("command", "The command line.", true),
            (
                "timeout_seconds",
                "At most 120, which is the default.",
                false,
            ),
        ];
        ToolInfo {
            needs_approval: true,
            acts_on_machine: true,
            ..describe(
                "shell",
                "Runs a shell command in the workspace, and gives its output.",
                &parameters,
            )
        }
    }

    async fn call(&self, arguments: &Arguments) -> Result<String, String> {
        let asked = number(arguments, "timeout_seconds")?;
        let seconds = asked.map_or(LONGEST_SECONDS, |asked| asked.min(LONGEST_SECONDS));
        let (program, option) = if cfg!(windows) {
            ("cmd", "/C")
        } else {
            ("sh", "-c")
        };
        let mut command = bare_command(program);
        command
            .args([option, text(arguments, "command")?])
            .current_dir(&self.folder)
            .stdin(Stdio::null());
        let mut running = Running::start(command)
            .map_err(|error| format!("the shell cannot be started: {error}"))?;
        let child = running.0.inner_mut();
        let (stdout, stderr) = (
            capture(child.stdout().take()),
            capture(child.stderr().take()),
        );
        let finished = tokio::time::timeout(Duration::from_secs_f64(seconds), async {
            tokio::join!(stdout, stderr, child.wait())
        });
        let (stdout, stderr, status) = finished
            .await
            .map_err(|_| format!("the command was stopped after {seconds} seconds"))?;
        let status = status.map_err(|error| error.to_string())?;
        if stdout.len() + stderr.len() > LONGEST_OUTPUT {
            return Err(format!(
                "the command ended with {status}, but its output {OVER_THE_LIMIT}; send it to a file"
            ));
        }
        let output = [stdout, stderr]
            .map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned())
            .concat();
        match status.success() {
            true => Ok(output),
            false => Err(format!("the command ended with {status}\n{output}")),
        }
    }
}

/// What passes the limit is read and thrown away, so that the command is not held up.
async fn capture(pipe: Option<impl AsyncRead + Unpin>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe
        && (&mut pipe)
            .take(LONGEST_OUTPUT as u64 + 1)
            .read_to_end(&mut bytes)
            .await
            .is_ok()
    {
        let _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
    }
    bytes
}
