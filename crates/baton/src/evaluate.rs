//! `baton evaluate`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use baton_api::{CaseResult, Score};
use baton_connect::models::NO_MODEL;
use baton_runtime::evaluation::{Evaluation, Materials, evaluation_path};
use baton_runtime::{Library, Services, SourceFile, is_evaluation_file, read_folder, read_text};
use serde::Serialize;

use crate::{print_json, settings};

#[derive(clap::Args)]
pub struct Options {
    /// A workflow, or the NAME.eval.yaml beside it
    file: PathBuf,
    /// The folder of the agents and workflows that it names [default: DECLARATIVE_AGENTS_DIR, or the file's own]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
    /// Print one report
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    score: Score,
    cases: Vec<CaseResult>,
}

/// The workflow's file, and the evaluation's.
fn paths(given: &Path) -> (PathBuf, PathBuf) {
    if !is_evaluation_file(given) {
        return (given.to_owned(), evaluation_path(given));
    }
    let named = |extension| given.with_extension("").with_extension(extension);
    let workflow = Some(named("yml")).filter(|path| path.exists());
    (workflow.unwrap_or_else(|| named("yaml")), given.to_owned())
}

fn prepare(options: &Options) -> Result<Evaluation> {
    let integrations = settings::integrations_of_a_command()?;
    let (workflow, own) = paths(&options.file);
    let [source, text] =
        [&workflow, &own].map(|path| read_text(path).with_context(|| path.display().to_string()));
    let folder = settings::agents_dir(options.agents.as_deref(), &workflow);
    let library = Library::new(
        read_folder(&folder),
        integrations.policy_in(&folder),
        integrations.env.clone(),
    );
    let entry = library.check_unsaved(SourceFile::new(
        SourceFile::id_of(&folder, &workflow),
        source?,
    ));
    let (files, beside) = (
        library.pin_even_with_problems(&entry),
        own.parent().unwrap_or(Path::new(".")),
    );
    let services = Arc::new(Services {
        knowledge: Some(Arc::new(crate::search::searcher(
            &integrations,
            Some(&folder),
            false,
        ))),
        ..integrations.services(None)
    });
    let evaluation = Materials::gather(files, text?, beside, &library)
        .and_then(|materials| {
            Evaluation::new(materials, beside.to_owned(), &integrations.env, services)
        })
        .with_context(|| own.display().to_string())?;
    if evaluation.needs_model() && integrations.models.list().is_empty() {
        bail!(NO_MODEL);
    }
    Ok(evaluation)
}

#[tokio::main(flavor = "current_thread")]
pub async fn evaluate(options: &Options) -> Result<ExitCode> {
    let (evaluation, mut errors) = (Arc::new(prepare(options)?), std::io::stderr());
    for note in &evaluation.materials().notes {
        writeln!(errors, "note: {note}")?;
    }
    let (mut tally, mut cases) = (evaluation.tally(), Vec::<CaseResult>::new());
    let mut running = evaluation.run(&[], Arc::new(drop));
    while let Some(case) = running.next().await.transpose()? {
        tally.add(&case);
        cases.push(case.into());
        if errors.is_terminal() {
            let end = if tally.done == tally.total { "\n" } else { "" };
            write!(errors, "\r{} of {} cases{end}", tally.done, tally.total)?;
        }
    }
    cases.sort_by_key(|case| case.number);
    let report = Report {
        score: tally.score(),
        cases,
    };
    match options.json {
        true => print_json(&report)?,
        false => print(&report)?,
    }
    Ok(ExitCode::from(u8::from(!report.score.meets_threshold())))
}

fn print(Report { score, cases }: &Report) -> std::io::Result<()> {
    let mut output = std::io::stdout().lock();
    let line = |text: &str| text.replace(char::is_control, " ");
    for case in cases.iter().filter(|case| !case.passed) {
        writeln!(
            output,
            "FAIL case {}: {:.70}",
            case.number,
            line(&case.input)
        )?;
        if let Some(error) = &case.error {
            writeln!(output, "       {}", line(error))?;
        }
        for (name, verdict) in case
            .checks
            .iter()
            .filter(|(_, verdict)| **verdict != Some(true))
        {
            let kind = match (verdict, case.judged_by.get(name)) {
                (None, _) => " (error)".to_owned(),
                (_, Some(model)) => format!(" (model-labelled by {model})"),
                _ => String::new(),
            };
            writeln!(output, "       {name}{kind}: {}", line(&case.reasons[name]))?;
        }
    }
    let spent = |tokens, cost: Option<_>| match cost {
        Some(cost) => format!("{tokens} tokens, cost {cost}"),
        None => format!("{tokens} tokens, cost unknown"),
    };
    let Score {
        passed,
        total,
        threshold,
        ..
    } = score;
    writeln!(
        output,
        "{passed} of {total} passed; the threshold is {threshold}."
    )?;
    writeln!(output, "Runs: {}.", spent(score.tokens, score.cost))?;
    if score.judge_tokens > 0 {
        writeln!(
            output,
            "Judges, whose verdicts are model-labelled: {}.",
            spent(score.judge_tokens, score.judge_cost)
        )?;
    }
    Ok(())
}
