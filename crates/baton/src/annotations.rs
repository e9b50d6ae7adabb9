//! Diagnostics as GitHub Actions' workflow commands, which annotate a pull request.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use baton_api::Diagnostic;

use crate::settings;

/// A line break would end the command, and what followed could be another.
fn message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

/// GitHub finds a file by its path from the root of the repository.
fn in_repository(path: &Path) -> String {
    let root = settings::text("GITHUB_WORKSPACE").map_or(".".into(), PathBuf::from);
    let inside = || {
        Some(
            path.canonicalize()
                .ok()?
                .strip_prefix(root.canonicalize().ok()?)
                .ok()?
                .to_owned(),
        )
    };
    let path = inside().unwrap_or_else(|| path.to_owned());
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn write(
    output: &mut impl Write,
    path: &Path,
    source: &str,
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    let file = property(&in_repository(path));
    for found in diagnostics {
        let level = if found.is_blocking() {
            "error"
        } else {
            "warning"
        };
        let marked = source.get(found.span.start..found.span.end).unwrap_or("");
        // Columns count only within one line, so that is all that is marked.
        let length = marked
            .chars()
            .take_while(|letter| !"\r\n".contains(*letter))
            .count();
        let (line, column, last) = (
            found.line,
            found.column,
            found.column + length.saturating_sub(1),
        );
        let title = found
            .action
            .as_ref()
            .map_or("Baton".to_owned(), |id| format!("Baton, in the step {id}"));
        writeln!(
            output,
            "::{level} file={file},line={line},endLine={line},col={column},endColumn={last},title={}::{}",
            property(&title),
            message(&found.explanation()),
        )?;
    }
    Ok(())
}
