//! `baton check`.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use baton_api::Diagnostic;
use baton_runtime::{Entry, Library, SourceFile, is_document, read_folder, yaml_files};

use crate::{REJECTED, annotations, print_json, settings, snippets};

#[derive(clap::Args)]
pub struct Options {
    /// Files, or folders to look through
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder of the agents and workflows that they name [default: DECLARATIVE_AGENTS_DIR, or the file's own]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Count each use of an extension to Microsoft's format as a problem
    #[arg(long)]
    portable: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Each with its line, as a compiler shows them
    Text,
    /// {"diagnostics": [...]}
    Json,
    /// As annotations of a pull request, in GitHub Actions
    Github,
}

#[derive(serde::Serialize)]
struct Located<'a> {
    file: String,
    #[serde(flatten)]
    diagnostic: &'a Diagnostic,
}

pub fn check(options: &Options) -> Result<ExitCode> {
    let integrations = settings::integrations_of_a_command()?;
    let mut libraries = HashMap::new();
    let mut checked: Vec<(PathBuf, Entry)> = Vec::new();
    for path in &options.paths {
        let folder = settings::agents_dir(options.agents.as_deref(), path);
        let library = libraries.entry(folder.clone()).or_insert_with(|| {
            let library = Library::new(
                read_folder(&folder),
                integrations.policy_in(&folder),
                integrations.env.clone(),
            );
            if options.portable {
                library.portable()
            } else {
                library
            }
        });
        let files = if path.is_dir() {
            yaml_files(path)
        } else {
            vec![path.clone()]
        };
        for file in files.into_iter().filter(|file| is_document(file)) {
            let known = library
                .entries()
                .iter()
                .find(|entry| entry.path.as_ref() == Some(&file))
                .cloned();
            checked.push((
                file.clone(),
                known.unwrap_or_else(|| library.check_unsaved(SourceFile::read(&folder, &file))),
            ));
        }
    }
    let diagnostics = || {
        checked.iter().flat_map(|(path, entry)| {
            entry
                .diagnostics
                .iter()
                .map(move |diagnostic| (path, diagnostic))
        })
    };
    let errors = diagnostics()
        .filter(|(_, diagnostic)| diagnostic.is_blocking())
        .count();
    if options.json || options.format == Format::Json {
        let located: Vec<_> = diagnostics()
            .map(|(path, diagnostic)| Located {
                file: path.display().to_string(),
                diagnostic,
            })
            .collect();
        print_json(&serde_json::json!({"diagnostics": located}))?;
    } else {
        let mut output = std::io::stdout().lock();
        checked.iter().try_for_each(|(path, entry)| {
            let (source, found) = (&entry.document.source, &entry.diagnostics);
            match options.format {
                Format::Github => annotations::write(&mut output, path, source, found),
                Format::Text | Format::Json => snippets::write(&mut output, path, source, found),
            }
        })?;
        let [files, problems, notes] = [
            (checked.len(), "file"),
            (errors, "error"),
            (diagnostics().count() - errors, "note"),
        ]
        .map(counted);
        writeln!(output, "Checked {files}: {problems}, {notes}.")?;
    }
    Ok(ExitCode::from(if errors == 0 { 0 } else { REJECTED }))
}

pub fn counted((count, thing): (usize, &str)) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
