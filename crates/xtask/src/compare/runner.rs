//! Runs one workload as one process, measures it, and checks its result.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use baton_bundle::tools::on_path;

use super::maf::Maf;
use super::model::Model;
use super::workloads::Workload;
use crate::system;

#[derive(Clone, Copy, Debug)]
pub enum Runtime {
    Python,
    Baton,
}

#[derive(Clone, Copy)]
pub struct Usage {
    pub seconds: f64,
    pub megabytes: f64,
}

pub struct Runner {
    maf: Maf,
    baton: PathBuf,
    time: PathBuf,
    model: Model,
}

impl Runner {
    pub fn new(maf: Maf, baton: PathBuf) -> Result<Self> {
        Ok(Self {
            maf,
            baton,
            time: gnu_time()?,
            model: Model::start()?,
        })
    }

    pub fn run(&self, runtime: Runtime, workload: &Workload, items: u32) -> Result<Usage> {
        let folder = tempfile::tempdir()?;
        let [workflow, agent, peak] =
            ["workflow.yaml", "agent.yaml", "peak.txt"].map(|name| folder.path().join(name));
        let script = (workload.script)(items);
        fs::write(&workflow, script.yaml)?;
        if let Some(yaml) = workload.agent {
            fs::write(&agent, yaml)?;
        }

        let mut command = self.bare_command();
        command.args(["--format=%M", "--output"]).arg(&peak);
        match runtime {
            Runtime::Python => command
                .envs(self.maf.variables.clone())
                .args([&self.maf.python, &self.maf.script, &workflow])
                .args(workload.agent.map(|_| &agent)),
            Runtime::Baton => command
                .env("BATON_DATA_DIR", folder.path().join("data"))
                .arg(&self.baton)
                .arg("run")
                .arg(&workflow),
        };
        let start = Instant::now();
        let output = command.output()?;
        let seconds = start.elapsed().as_secs_f64();

        let what = format!("{runtime:?}, on `{}` of size {items},", workload.name);
        let said = String::from_utf8_lossy(&output.stdout);
        // Python prints some lines of its own as it loads .NET.
        ensure!(
            output.status.success() && said.trim_end().lines().last() == Some(&script.says),
            "{what} did not say `{}` ({}):\n{said}{}",
            script.says,
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        let calls = self.model.take_calls();
        ensure!(
            calls == workload.agent.map_or(0, |_| items),
            "{what} called the model {calls} times"
        );
        let kilobytes: f64 = fs::read_to_string(peak)?.trim().parse()?;
        let megabytes = kilobytes / 1024.0;
        Ok(Usage { seconds, megabytes })
    }

    /// With none of the user's own models, databases or proxies.
    fn bare_command(&self) -> Command {
        let kept = ["PATH", "HOME", "DOTNET_ROOT"];
        let mut command = Command::new(&self.time);
        command
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| kept.iter().any(|kept| name == kept)))
            .env("OPENAI_BASE_URL", &self.model.url)
            .env("OPENAI_API_KEY", "unused")
            .env("OPENAI_MODEL", "mock")
            .env("WORKFLOW_MAX_ITERATIONS", "1000000");
        command
    }
}

/// The standard library cannot tell a child's peak memory.
fn gnu_time() -> Result<PathBuf> {
    let is_gnu = |program: &PathBuf| {
        let output = Command::new(program).arg("--version").output();
        output.is_ok_and(|output| output.status.success())
    };
    let find = || {
        ["gtime", "time"]
            .into_iter()
            .filter_map(on_path)
            .find(is_gnu)
    };
    if find().is_none() && system::can_use_debian_packages() {
        system::install_debian_packages("GNU time", &["time"])?;
    }
    find().context("GNU time is needed to measure memory, and is not on PATH")
}
