//! Diagnostics as a compiler shows them: the line, with the fault marked.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use baton_api::Diagnostic;

/// Past this many in one file, each gets a line and no snippet.
const MOST_SNIPPETS: usize = 100;

pub fn write(
    output: &mut (impl Write + IsTerminal),
    path: &Path,
    source: &str,
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    let has_colour = output.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let (renderer, path) = (
        if has_colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        },
        path.display().to_string(),
    );
    // The renderer takes a lone CR for no line end. The swap keeps every offset.
    let source = &source.replace("\r\n", " \n").replace('\r', "\n");
    let body = source.trim_start_matches('\u{feff}');
    for (place, found) in diagnostics.iter().enumerate() {
        let (level, word) = if found.is_blocking() {
            (Level::ERROR, "error")
        } else {
            (Level::NOTE, "note")
        };
        let [start, end] = [found.span.start, found.span.end]
            .map(|at| body.floor_char_boundary(at.saturating_sub(source.len() - body.len())));
        if place >= MOST_SNIPPETS || end == 0 {
            writeln!(
                output,
                "{word}: {path}:{}:{}: {}",
                found.line, found.column, found.message
            )?;
            continue;
        }
        let line_end = body[start..]
            .find('\n')
            .map_or(body.len(), |length| start + length);
        let label = found
            .action
            .as_ref()
            .map(|id| format!("in the step `{id}`"));
        let snippet = Snippet::source(body).path(&path).annotation(
            AnnotationKind::Primary
                .span(start..end.clamp(start, line_end))
                .label(label),
        );
        let group = Group::with_title(level.primary_title(&found.message)).element(snippet);
        writeln!(
            output,
            "{}\n",
            renderer
                .render(&[group.elements(found.hint.iter().map(|hint| Level::HELP.message(hint)))])
        )?;
    }
    Ok(())
}
