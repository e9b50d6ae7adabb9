//! Starting another program, and ending it with all that it started.

use std::io;
use std::process::Stdio;

use rmcp::transport::child_process::process_wrap::tokio::{self as wrap, ChildWrapper};
use tokio::process::Command;

/// What any program may need of the environment. The second half is Windows's, where even the
/// network fails without `SystemRoot`.
const KEPT: [&str; 21] = [
    "PATH",
    "HOME",
    "LANG",
    "TMPDIR",
    "USER",
    "LOGNAME",
    "APPDATA",
    "ComSpec",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "ProgramFiles",
    "SystemDrive",
    "SystemRoot",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "windir",
];

/// A command whose output is piped, with none of the server's environment but what is kept.
pub(crate) fn bare_command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    let kept = KEPT
        .into_iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Dropping it ends the program, and whatever the program started.
pub(crate) struct Running(pub Box<dyn ChildWrapper>);

impl Running {
    pub fn start(command: Command) -> io::Result<Self> {
        let mut command = wrap::CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(wrap::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(wrap::JobObject);
        command.spawn().map(Self)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It fails only if they have all ended.
        let _ = self.0.start_kill();
    }
}
