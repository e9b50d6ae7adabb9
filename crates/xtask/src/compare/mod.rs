//! `cargo xtask compare`: Baton beside Microsoft's Python runtime, as a table for `docs/figures.md`.

mod maf;
mod model;
mod runner;
mod table;
mod workloads;

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use baton_bundle::tools;

use crate::project::{Project, announce};
use runner::{Runner, Runtime, Usage};
use table::Row;
use workloads::Workload;

const ROUNDS: usize = 3;

pub fn run(project: &Project, names: &[String]) -> Result<()> {
    let workloads = workloads::named(names)?;
    let runner = Runner::new(maf::install(project)?, baton(project)?)?;
    let mut rows = Vec::new();
    for workload in workloads {
        announce(&format!("Measuring `{}`", workload.name));
        rows.push(measure(&runner, workload)?);
    }
    print!("{}", table::markdown(&rows));
    Ok(())
}

fn baton(project: &Project) -> Result<PathBuf> {
    if let Some(binary) = env::var_os("BATON_BIN") {
        return Ok(binary.into());
    }
    tools::run(&mut project.cargo(&["build", "--release"]))?;
    Ok(project.binary("release"))
}

fn measure(runner: &Runner, workload: &Workload) -> Result<Row> {
    use Runtime::{Baton, Python};
    let title = workload.title;
    let Some((small, large)) = workload.sizes else {
        let [python, baton] = take_turns(runner, workload, [(Python, 1), (Baton, 1)])?;
        return Ok(Row {
            title,
            python,
            baton,
            growth: None,
        });
    };
    let turns = [
        (Python, 1),
        (Baton, 1),
        (Python, small),
        (Baton, small),
        (Baton, large),
        (Baton, large * 10),
    ];
    let [python_one, baton_one, python, baton, at_large, at_tenfold] =
        take_turns(runner, workload, turns)?;
    let each =
        |many: Usage, one: Usage, items: u32| (many.seconds - one.seconds) / f64::from(items - 1);
    let seconds = each(at_large, baton_one, large);
    Ok(Row {
        title,
        python: Usage {
            seconds: each(python, python_one, small),
            ..python
        },
        baton: Usage { seconds, ..baton },
        growth: Some(each(at_tenfold, baton_one, large * 10) / seconds),
    })
}

/// Each turn's median time and highest peak. They alternate, so that a busy minute slows both runtimes.
fn take_turns<const N: usize>(
    runner: &Runner,
    workload: &Workload,
    turns: [(Runtime, u32); N],
) -> Result<[Usage; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (samples, (runtime, items)) in samples.iter_mut().zip(turns) {
            samples.push(runner.run(runtime, workload, items)?);
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let peaks = samples.iter().map(|sample| sample.megabytes);
        Usage {
            seconds: samples[ROUNDS / 2].seconds,
            megabytes: peaks.fold(0.0, f64::max),
        }
    }))
}
