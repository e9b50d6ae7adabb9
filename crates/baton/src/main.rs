//! The command line.

mod annotations;
mod archive;
mod backup;
mod check;
mod eval;
mod evaluate;
mod lsp;
mod report;
mod run;
mod run_files;
mod search;
mod serve;
mod settings;
mod snippets;
mod telemetry;
mod terminal;
mod test;
mod ui;
mod user;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A run's values are made on one thread and dropped on another, which the system's own does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit code when nothing ran: a file has a problem, or the command itself does.
const REJECTED: u8 = 2;

/// Write, run and watch multi-agent workflows. With no command, serves the web app.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the web app and the API
    Serve(serve::Options),
    /// Run one workflow, with no database
    Run(run::Options),
    /// Find the problems in files and folders
    Check(check::Options),
    /// Serve the Language Server Protocol to an editor, on standard input and output
    Lsp(lsp::Options),
    /// Run the *.test.yaml files of workflows, with no model and no network
    Test(test::Options),
    /// Run the cases of a workflow's NAME.eval.yaml against real models, and check the results
    Evaluate(evaluate::Options),
    /// Find the passages in a folder of documents that best fit a question
    Search(search::Options),
    /// Work out a Power Fx formula
    Eval {
        #[arg(allow_hyphen_values = true, required_unless_present = "jsonl")]
        formula: Option<String>,
        /// Answer each {"expr": ...} line of standard input
        #[arg(long)]
        jsonl: bool,
    },
    /// Print a JSON Schema of workflow and agent files
    Schema,
    /// Pack a workflow with its agents, the workflows that it invokes, and their tests
    Export(archive::ExportOptions),
    /// Add such an archive to an agents folder, unless a file of it clashes with one there
    Import(archive::ImportOptions),
    /// Save a server's database, workflows and settings in a new file, even while it runs
    Backup(backup::Options),
    /// Make a server's database, workflows and settings from a backup
    Restore(backup::Options),
    /// Add an account or set its password, even while the server runs
    User(user::Options),
    /// Read one file for another Baton process
    #[command(hide = true)]
    ReadFile,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    baton_documents::read_in_processes("read-file");
    let outcome = match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(options) => serve::serve(options),
        Command::Run(options) => run::run(&options),
        Command::Check(options) => check::check(&options),
        Command::Lsp(options) => lsp::serve(options),
        Command::Test(options) => test::test(&options),
        Command::Evaluate(options) => evaluate::evaluate(&options),
        Command::Search(options) => search::search(&options),
        Command::Eval { formula, jsonl } => eval::run(formula.as_deref(), jsonl),
        Command::Export(options) => archive::export(&options),
        Command::Import(options) => archive::import(options),
        Command::Backup(options) => backup::back_up(options),
        Command::Restore(options) => backup::restore(options),
        Command::User(options) => user::run(options),
        Command::ReadFile => baton_documents::serve_reading()
            .map(|()| ExitCode::SUCCESS)
            .map_err(Into::into),
        Command::Schema => print_json(&baton_lang::json_schema()).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        ExitCode::from(REJECTED)
    })
}

fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    let mut output = std::io::BufWriter::new(std::io::stdout().lock());
    serde_json::to_writer_pretty(&mut output, value)?;
    writeln!(output)?;
    Ok(output.flush()?)
}
