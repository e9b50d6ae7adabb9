//! `baton run`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use baton_api::{Diagnostic, Report, RunStatus};
use baton_engine::Event;
use baton_runtime::testing::GivenTrigger;
use baton_runtime::{
    Activity, DriveError, Driver, Journal, Launch, Library, LocalFiles, SourceFile, StandIn,
    read_folder, refusal,
};
use serde_json::{Map, Value};

use crate::report::WholeReport;
use crate::terminal::Terminal;
use crate::{REJECTED, print_json, run_files, settings, snippets};

#[derive(clap::Args)]
pub struct Options {
    file: PathBuf,
    /// The folder of the agents and workflows that it names [default: DECLARATIVE_AGENTS_DIR, or the file's own]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
    /// What the user says to start it
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    message: String,
    /// Its inputs, as a JSON object
    #[arg(long, value_name = "JSON")]
    inputs: Option<String>,
    /// One input; it wins over --inputs
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// The file for an input, or with no name an attachment of the message
    #[arg(long = "file", value_name = "[NAME=]PATH")]
    files: Vec<String>,
    /// The folder to save the files in that it makes
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The answer to its next question, or the path of a file that it asks for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Vec<String>,
    /// The time zone of its dates and times, such as Europe/Oslo [default: UTC]
    #[arg(long, value_name = "NAME")]
    time_zone: Option<String>,
    /// What System.Trigger holds, such as {"kind": "webhook", "body": {"total": 12}}
    #[arg(
        long,
        value_name = "JSON",
        default_value = "{}",
        hide_default_value = true
    )]
    trigger: String,
    /// Print one report, and ask nothing
    #[arg(long)]
    json: bool,
    /// Let a stand-in answer for every agent, and call no model
    #[arg(long)]
    offline: bool,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(options: &Options) -> Result<ExitCode> {
    let whole = match execute(options).await {
        Err(error) if options.json => Report::rejected(vec![refusal(format!("{error:#}"))]).into(),
        whole => whole?,
    };
    if options.json {
        print_json(&whole)?;
    }
    Ok(ExitCode::from(match whole.report.status {
        RunStatus::Completed => 0,
        RunStatus::Rejected => REJECTED,
        RunStatus::Waiting => 3,
        _ => 1,
    }))
}

fn inputs(options: &Options) -> Result<Map<String, Value>> {
    let parsed = options
        .inputs
        .as_deref()
        .map(serde_json::from_str)
        .transpose();
    let mut inputs: Map<String, Value> = parsed
        .context("--inputs must be a JSON object")?
        .unwrap_or_default();
    for pair in &options.input {
        let (name, value) = pair
            .split_once('=')
            .with_context(|| format!("--input must be NAME=VALUE, not `{pair}`"))?;
        inputs.insert(name.to_owned(), value.into());
    }
    Ok(inputs)
}

async fn execute(options: &Options) -> Result<WholeReport> {
    let integrations = settings::integrations_of_a_command()?;
    let folder = settings::agents_dir(options.agents.as_deref(), &options.file);
    let file = SourceFile::read(&folder, &options.file);
    let library_of = |files| {
        Library::new(
            files,
            integrations.policy_in(&folder),
            integrations.env.clone(),
        )
    };
    // The folder may be large, so it is read only if the file needs something from it.
    let mut library = library_of(Vec::new());
    let mut entry = library.check_unsaved(file.clone());
    if entry.names_other_files() {
        library = library_of(read_folder(&folder));
        entry = library.check_unsaved(file);
    }
    let show = |diagnostics: &[Diagnostic]| match options.json {
        true => Ok(()),
        false => snippets::write(
            &mut std::io::stderr(),
            &options.file,
            &entry.document.source,
            diagnostics,
        ),
    };
    let has_model = !integrations.models.list().is_empty();
    let choice = baton_app::uses_stand_in(&library, &entry, has_model, options.offline);
    let trigger: GivenTrigger =
        serde_json::from_str(&options.trigger).context("--trigger is not valid")?;
    let mut launch = Launch {
        trigger: (&trigger).into(),
        message: options.message.clone(),
        inputs: inputs(options)?,
        time_zone: options.time_zone.clone(),
        ..Launch::default()
    };
    let files = Arc::new(LocalFiles::default());
    run_files::give(&files, &options.files, &mut launch)?;
    let launched = library
        .launch(&entry, launch)
        .and_then(|(run, _)| match choice {
            Ok(offline) => Ok((run, offline)),
            Err(reason) => Err(vec![refusal(format!("{reason}; or pass --offline"))]),
        });
    let (run, offline) = match launched {
        Ok(launched) => launched,
        Err(diagnostics) => {
            return Ok(show(&diagnostics).map(|()| Report::rejected(diagnostics).into())?);
        }
    };
    show(&entry.diagnostics)?;
    let services = Arc::new(baton_runtime::Services {
        knowledge: Some(Arc::new(crate::search::searcher(
            &integrations,
            Some(&folder),
            offline,
        ))),
        ..integrations.services(offline.then(StandIn::default))
    });
    let WholeReport { report, locals } = if options.json {
        converse(
            Driver::new(run, services, |_: &Event| ()),
            options,
            &files,
            None,
        )
        .await?
    } else {
        let terminal = Terminal::new(offline);
        let mut driver = Driver::new(run, services, terminal.clone());
        driver.on_reply_piece = terminal.on_reply_piece();
        let whole = converse(
            driver,
            options,
            &files,
            std::io::stdin().is_terminal().then_some(&terminal),
        )
        .await?;
        terminal.conclude(&whole.report);
        whole
    };
    match &options.out {
        Some(folder) => run_files::save(&files, &report.files, folder)?,
        None if report.files.is_empty() || options.json => {}
        None => writeln!(std::io::stderr(), "To keep its files, pass --out DIR.")?,
    }
    let report = Report {
        diagnostics: entry.diagnostics,
        offline,
        ..report
    };
    Ok(WholeReport { report, locals })
}

/// Questions get the `--answer`s in turn, and after those whatever a person types.
async fn converse(
    mut driver: Driver<impl Journal>,
    options: &Options,
    files: &Arc<LocalFiles>,
    person: Option<&Terminal>,
) -> Result<WholeReport> {
    driver.files = files.clone();
    let mut given = options.answer.iter().cloned();
    loop {
        let activity = driver.advance().await?;
        // A question in another branch is not kept back until a `Wait` is over.
        let may_ask = activity == Activity::AtRest || driver.run().waits_until().is_some();
        let questions = may_ask.then(|| driver.run().questions());
        let question = questions.into_iter().flatten().next();
        let answer = question
            .as_ref()
            .and_then(|question| given.next().or_else(|| person?.ask(question)));
        let Some((question, answer)) = question.zip(answer) else {
            if activity == Activity::AtRest {
                let (report, locals) = (
                    driver.run().report_without_variables(),
                    driver.run().locals(),
                );
                return Ok(WholeReport { report, locals });
            }
            driver.wait(activity).await?;
            continue;
        };
        let answer = match question
            .wants_file
            .then(|| run_files::open(files, answer.trim()))
        {
            None => answer,
            Some(Ok(file)) => file.to_answer(),
            Some(Err(reason)) => {
                writeln!(std::io::stderr(), "Not accepted: {reason:#}.")?;
                continue;
            }
        };
        match driver.answer(&question.key, &answer).await {
            Err(DriveError::Refused(reason)) => {
                writeln!(std::io::stderr(), "Not accepted: {reason}.")?
            }
            answered => answered?,
        }
    }
}
