//! `baton test`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use baton_runtime::read_folder;
use baton_runtime::testing::{Tester, tests_in};

use crate::check::counted;
use crate::settings;

#[derive(clap::Args)]
pub struct Options {
    /// A folder to look through, or one *.test.yaml file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The folder of the workflows and agents, which holds the tests [default: DECLARATIVE_AGENTS_DIR, or the test's own]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
}

pub fn test(options: &Options) -> Result<ExitCode> {
    let wanted = options
        .path
        .canonicalize()
        .with_context(|| format!("{} cannot be read", options.path.display()))?;
    let folder = settings::agents_dir(options.agents.as_deref(), &options.path);
    let files = read_folder(&folder);
    let mut tests = tests_in(&folder, &files);
    tests.retain(|(path, _)| {
        path.canonicalize()
            .is_ok_and(|path| path.starts_with(&wanted))
    });
    ensure!(
        !tests.is_empty(),
        "{} has no *.test.yaml file; tests are looked for in the agents folder, {}",
        options.path.display(),
        folder.display()
    );
    let bases = baton_knowledge::Bases::new(Some(&folder), &settings::data_dir(None));
    let (mut tester, mut output, mut failed) = (
        Tester::new(files, settings::max_steps()?).searching(move |asked| bases.search(asked)),
        std::io::stdout().lock(),
        0,
    );
    for (path, workflow) in &tests {
        let differences = tester.run_file(path, workflow).differences;
        failed += usize::from(!differences.is_empty());
        writeln!(
            output,
            "{} {}",
            if differences.is_empty() {
                "ok  "
            } else {
                "FAIL"
            },
            path.display()
        )?;
        differences
            .iter()
            .try_for_each(|difference| writeln!(output, "       {difference}"))?;
    }
    for workflow in tests
        .iter()
        .map(|(_, workflow)| workflow)
        .collect::<BTreeSet<_>>()
    {
        let unreached = tester.unreached(workflow);
        if !unreached.is_empty() {
            writeln!(
                output,
                "No test of {workflow} reaches: {}",
                unreached.join(", ")
            )?;
        }
    }
    writeln!(
        output,
        "Ran {}: {} passed, {failed} failed.",
        counted((tests.len(), "test")),
        tests.len() - failed
    )?;
    Ok(ExitCode::from(u8::from(failed > 0)))
}
