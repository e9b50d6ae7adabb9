//! A shell command, started in the workspace. It is not confined there, so each needs approval.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use baton_runtime::{Arguments, Function, ToolInfo};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::{LONGEST_OUTPUT, describe, text, within_limit};

const LONGEST_SECONDS: f64 = 120.0;

pub(super) struct Shell {
    pub folder: PathBuf,
}

/// A command with none of the server's environment but what any program needs.
pub(crate) fn bare_command(program: &str) -> Command {
    let mut command = Command::new(program);
    let kept = ["PATH", "HOME", "LANG", "TMPDIR", "SYSTEMROOT", "APPDATA"]
        .into_iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).kill_on_drop(true);
    command
}

/// Ends whatever the command started, however the call ends.
struct ProcessGroup(Option<u32>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self
            .0
            .and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            // It fails only if they have all ended.
            let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
    }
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
            ..describe(
                "shell",
                "Runs a shell command in the workspace, and gives its output.",
                &parameters,
            )
        }
    }

    async fn call(&self, arguments: &Arguments) -> Result<String, String> {
        let asked = arguments
            .get("timeout_seconds")
            .and_then(|seconds| seconds.as_f64().or_else(|| seconds.as_str()?.parse().ok()));
        let seconds = asked
            .filter(|seconds| (0.0..LONGEST_SECONDS).contains(seconds))
            .unwrap_or(LONGEST_SECONDS);
        let (program, option) = if cfg!(windows) {
            ("cmd", "/C")
        } else {
            ("sh", "-c")
        };
        let mut command = bare_command(program);
        command
            .args([option, text(arguments, "command")?])
            .current_dir(&self.folder);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command
            .spawn()
            .map_err(|error| format!("the shell cannot be started: {error}"))?;
        let _group = ProcessGroup(child.id());
        let (stdout, stderr) = (capture(child.stdout.take()), capture(child.stderr.take()));
        let finished = tokio::time::timeout(Duration::from_secs_f64(seconds), async {
            tokio::join!(stdout, stderr, child.wait())
        });
        let (stdout, stderr, status) = finished
            .await
            .map_err(|_| format!("the command was stopped after {seconds} seconds"))?;
        let output = within_limit(stdout + &stderr);
        match status.map_err(|error| error.to_string())? {
            status if status.success() => Ok(output),
            status => Err(format!("the command ended with {status}\n{output}")),
        }
    }
}

/// What passes the limit is read and thrown away, so that the command is not held up.
async fn capture(pipe: Option<impl AsyncRead + Unpin>) -> String {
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
    String::from_utf8_lossy(&bytes).into_owned()
}
