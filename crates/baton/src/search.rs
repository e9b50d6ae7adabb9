//! `baton search`.

use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use baton_api::{Hits, MOST_HITS, Passage, USUAL_HITS};
use baton_connect::Integrations;
use baton_knowledge::{Base, Bases, Searcher};
use clap::builder::RangedU64ValueParser;
use serde_json::json;

use crate::{print_json, settings};

#[derive(clap::Args)]
pub struct Options {
    /// A folder of documents, such as knowledge/policies
    folder: PathBuf,
    /// A question, or a few words
    #[arg(required_unless_present = "jsonl", conflicts_with = "jsonl")]
    query: Option<String>,
    /// The most passages to give
    #[arg(long, default_value_t = USUAL_HITS, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_HITS as u64))]
    limit: usize,
    /// Print {"hits": [...]}
    #[arg(long)]
    json: bool,
    /// Answer each line of standard input, a JSON string, with such an object on one line
    #[arg(long)]
    jsonl: bool,
    /// Go by words alone, and call no model for embeddings
    #[arg(long)]
    offline: bool,
}

/// A command waits for the embeddings, as nothing would go on with them after it.
pub fn searcher(integrations: &Integrations, agents: Option<&Path>, offline: bool) -> Searcher {
    Searcher {
        bases: Bases::new(agents, &integrations.settings().data_dir),
        embedder: integrations.models.embedder().filter(|_| !offline),
        patience: Duration::MAX,
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn search(options: &Options) -> Result<ExitCode> {
    let integrations = settings::integrations(settings::data_dir(None))?;
    let shown = || format!("{} cannot be searched", options.folder.display());
    options.folder.read_dir().with_context(shown)?;
    let base = Base::new(&options.folder, &integrations.settings().data_dir);
    let searcher = searcher(&integrations, None, options.offline);
    let find = async |query: &str| {
        let found = searcher.search_in(&base, query, options.limit).await;
        found.map(Hits::from).with_context(shown)
    };
    match &options.query {
        Some(query) if options.json => print_json(&find(query).await?)?,
        Some(query) => print(find(query).await?)?,
        None => {
            for line in std::io::stdin().lock().split(b'\n') {
                let line = line?;
                let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
                let answer = match serde_json::from_slice::<String>(line) {
                    Ok(query) => json!(find(&query).await?),
                    Err(_) if line.trim_ascii().is_empty() => continue,
                    Err(cause) => {
                        json!({"hits": [], "error": format!("the line is not a JSON string: {cause}")})
                    }
                };
                writeln!(std::io::stdout(), "{answer}")?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print(Hits { hits, mut notes }: Hits) -> Result<()> {
    notes.extend(
        hits.is_empty()
            .then(|| "No passage has these words.".to_owned()),
    );
    for passage in hits.into_iter().map(Passage::from) {
        let shown = format!(
            "{}\n    {}\n",
            passage.place(),
            passage.text.replace('\n', "\n    ")
        );
        // A document must not steer the terminal.
        let is_code = |letter: char| letter.is_control() && !"\n\t".contains(letter);
        writeln!(std::io::stdout(), "{}", shown.replace(is_code, " "))?;
    }
    for note in notes {
        writeln!(std::io::stderr(), "{note}")?;
    }
    Ok(())
}
