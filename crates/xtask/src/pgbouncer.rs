//! A real PgBouncer in front of the tests' PostgreSQL.

use std::fs;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Result, ensure};
use baton_bundle::tools::on_path;

use crate::postgres::{Postgres, free_port, leave_root};
use crate::system;

pub struct PgBouncer {
    /// With no database.
    pub url: String,
    process: Child,
    _folder: tempfile::TempDir,
}

impl PgBouncer {
    /// Gives nothing where it is missing and cannot be installed: conda-forge does not have it.
    pub fn start(postgres: &Postgres) -> Result<Option<Self>> {
        if installed().is_none() && system::can_use_debian_packages() {
            system::install_debian_packages("PgBouncer", &["pgbouncer"])?;
        }
        let Some(program) = installed() else {
            return Ok(None);
        };
        let (folder, port) = (tempfile::tempdir()?, free_port()?);
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = trust\nauth_file = users\npool_mode = session\ndefault_pool_size = 40\n",
            postgres.port
        );
        fs::write(folder.path().join("pgbouncer.ini"), settings)?;
        fs::write(folder.path().join("users"), "\"baton\" \"\"\n")?;
        let mut command = Command::new(program);
        command.args(["--quiet", "pgbouncer.ini"]);
        leave_root(&mut command, folder.path())?;
        let mut pooler = Self {
            url: format!("postgres://baton@127.0.0.1:{port}"),
            process: command.spawn()?,
            _folder: folder,
        };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            ensure!(
                pooler.process.try_wait()?.is_none(),
                "PgBouncer did not start"
            );
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(Some(pooler))
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        // It fails only if it has ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn installed() -> Option<PathBuf> {
    let of_debian = PathBuf::from("/usr/sbin/pgbouncer");
    on_path("pgbouncer").or(of_debian.is_file().then_some(of_debian))
}
