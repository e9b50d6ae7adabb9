//! The few of the protocol's types that the server reads and writes.

use baton_api::{Diagnostic, Span};
use baton_ide::LineIndex;
use serde::Deserialize;
use serde_json::{Value, json};

const ERROR: u8 = 1;
const WARNING: u8 = 2;

#[derive(Deserialize)]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Position {
    line: usize,
    character: usize,
}

#[derive(Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Position {
    pub fn offset(self, lines: &LineIndex) -> usize {
        let (line, column) = (self.line, self.character);
        lines.offset(baton_ide::Position { line, column })
    }
}

pub fn range(lines: &LineIndex, span: Span) -> Value {
    let [start, end] = [span.start, span.end].map(|offset| {
        let position = lines.position(offset);
        json!({"line": position.line, "character": position.column})
    });
    json!({"start": start, "end": end})
}

pub fn text_edit(lines: &LineIndex, span: Span, text: &str) -> Value {
    json!({"range": range(lines, span), "newText": text})
}

/// Never Markdown, as it holds the text of users' files.
pub fn plain_text(text: &str) -> Value {
    json!({"kind": "plaintext", "value": text})
}

pub fn diagnostic(lines: &LineIndex, problem: &Diagnostic) -> Value {
    json!({
        "range": range(lines, problem.span),
        "severity": if problem.is_blocking() { ERROR } else { WARNING },
        "source": "baton",
        "message": problem.explanation(),
    })
}
