//! A real PostgreSQL server in a scratch folder, for as long as the tests need one.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use baton_bundle::tools::{cache_folder, conda_install, on_path, run};

use crate::project::announce;
use crate::system;

/// PostgreSQL and PgBouncer refuse to run as root, who therefore runs them as `nobody`.
#[cfg(unix)]
const NOBODY: u32 = 65534;

pub struct Postgres {
    /// With no database.
    pub url: String,
    pub port: u16,
    programs: PathBuf,
    folder: tempfile::TempDir,
}

impl Postgres {
    pub fn start() -> Result<Self> {
        let port = free_port()?;
        let server = Self {
            url: format!("postgres://baton@127.0.0.1:{port}"),
            port,
            programs: find_programs()?,
            folder: tempfile::tempdir()?,
        };
        let plain = [
            "--username=baton",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        ];
        run(server.command("initdb")?.args(plain))?;
        let settings = format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nmax_connections = 600\n"
        );
        fs::write(server.folder.path().join("data/postgresql.conf"), settings)?;
        run(server.command("pg_ctl")?.args(["start", "--log=log"])).with_context(|| {
            fs::read_to_string(server.folder.path().join("log")).unwrap_or_default()
        })?;
        Ok(server)
    }

    fn command(&self, program: &str) -> Result<Command> {
        let mut command = Command::new(self.programs.join(program));
        command
            .env("PGDATA", self.folder.path().join("data"))
            .stdout(Stdio::null());
        leave_root(&mut command, self.folder.path())?;
        Ok(command)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Ok(mut control) = self.command("pg_ctl") {
            // It fails only if the server never started.
            let _ = control.args(["stop", "--mode=immediate"]).status();
        }
    }
}

pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// Has the command run in this folder, and not as root.
pub fn leave_root(command: &mut Command, folder: &Path) -> Result<()> {
    command.current_dir(folder);
    #[cfg(unix)]
    if system::is_root() {
        use std::os::unix::process::CommandExt;
        std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY))?;
        command.uid(NOBODY).gid(NOBODY);
    }
    Ok(())
}

fn installed() -> Option<PathBuf> {
    let of_debian = || {
        let versions = fs::read_dir("/usr/lib/postgresql").ok()?.flatten();
        let programs = versions.map(|version| version.path().join("bin/initdb"));
        programs.filter(|program| program.is_file()).max()
    };
    let initdb = of_debian().or_else(|| on_path("initdb"))?;
    initdb.parent().map(Path::to_owned)
}

fn find_programs() -> Result<PathBuf> {
    if installed().is_none() && system::can_use_debian_packages() {
        system::install_debian_packages("PostgreSQL", &["postgresql"])?;
    }
    if let Some(programs) = installed() {
        return Ok(programs);
    }
    let prefix = match system::is_root() {
        // `nobody` cannot read root's home.
        true => env::temp_dir().join("baton-postgresql"),
        false => cache_folder()?.join("postgresql"),
    };
    let is_ready = || prefix.join("bin/initdb").is_file();
    ensure!(
        is_ready() || on_path("micromamba").is_some(),
        "the tests need PostgreSQL's server; install it, or micromamba, with which it is fetched"
    );
    conda_install(
        "PostgreSQL",
        &prefix,
        &["postgresql".to_owned()],
        is_ready,
        announce,
    )?;
    Ok(prefix.join("bin"))
}
