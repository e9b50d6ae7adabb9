//! The bundled examples.

use std::io;
use std::path::Path;

use baton_lang::Document;

macro_rules! examples {
    ($folder:literal: $($id:literal),* $(,)?) => {
        &[$(($id, include_str!(concat!("../../../../assets/", $folder, "/", $id, ".yaml")))),*]
    };
}

/// Each file's id and text.
const EXAMPLES: &[(&str, &str)] = examples!["examples":
    "support-triage",
    "draft-and-review",
    "expense-report",
    "greeting",
    "meeting-notes",
    "price-quote",
    "refund-approval",
    "review-panel",
    "welcome-team",
    "agents/note-taker",
    "agents/refund-reader",
    "agents/reviewer",
    "agents/support-writer",
    "agents/ticket-sorter",
    "agents/writer",
];

const TESTS: &[(&str, &str)] = examples!["examples":
    "support-triage.test",
    "draft-and-review.test",
    "expense-report.test",
    "greeting.test",
    "meeting-notes.test",
    "price-quote.test",
    "refund-approval.test",
    "refund-approval.small.test",
    "review-panel.test",
    "welcome-team.test",
];

/// These need services or files of the team's own, so they are offered for copying, and not installed.
const TEAM_EXAMPLES: &[(&str, &str)] = examples!["team-examples":
    "invoice-intake",
    "invoice-check",
    "policy-question",
    "sort-tickets",
    "weekly-report",
    "agents/invoice-clerk",
    "agents/policy-writer",
    "agents/team-picker",
    "agents/invoice-reader",
    "agents/ticket-summariser",
];

const TEAM_TESTS: &[(&str, &str)] = examples!["team-examples":
    "invoice-intake.test",
    "invoice-intake.rejected.test",
    "invoice-check.test",
    "invoice-check.mismatch.test",
    "policy-question.test",
    "policy-question.unknown.test",
    "sort-tickets.test",
    "weekly-report.test",
];

macro_rules! documents {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../../../assets/team-examples/", $path)))),*]
    };
}

/// The path and the text of each document that an example searches.
pub(crate) const EXAMPLE_DOCUMENTS: &[(&str, &str)] = documents![
    "knowledge/sample-policies/expenses.md",
    "knowledge/sample-policies/leave.md",
    "knowledge/sample-policies/remote-work.md",
];

pub(crate) fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().chain(TEAM_EXAMPLES).copied()
}

pub(crate) fn example_tests() -> impl Iterator<Item = (&'static str, &'static str)> {
    TESTS.iter().chain(TEAM_TESTS).copied()
}

pub(crate) fn is_bundled_example(document: &Document) -> bool {
    EXAMPLES.iter().any(|(_, text)| **text == *document.source)
}

/// Makes the folder, with the examples in it, unless it exists. It appears whole or not at all.
pub fn install_examples(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        return Ok(());
    }
    let scratch = tempfile::tempdir_in(folder.parent().unwrap_or(Path::new(".")))?;
    let filled = scratch.path().join("examples");
    for (id, text) in EXAMPLES.iter().chain(TESTS) {
        let path = filled.join(format!("{id}.yaml"));
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(path, text)?;
    }
    // Another replica may have been quicker.
    std::fs::rename(filled, folder).or_else(|error| folder.is_dir().then_some(()).ok_or(error))
}
