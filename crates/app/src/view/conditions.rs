//! Why a condition held or did not. Its parts are worked out here, so that a run pays nothing for it.

use std::ops::Range;

use baton_engine::{Event, Operand, Run};
use baton_fx::{Dialect, Formula, Value};
use baton_lang::{MASK, is_secret_name};

use super::mask::Mask;

const MOST_PARTS: usize = 20;
const LONGEST_VALUE: usize = 400;
/// These would give another result now.
const CHANCE: [&str; 4] = ["Rand(", "RandBetween(", "GUID(", "Shuffle("];

pub(super) struct Condition<'a> {
    pub source: &'a str,
    pub operands: &'a [Operand],
    pub holds: bool,
}

impl Condition<'_> {
    /// The condition with each short value in place of its variable, and then a line for each
    /// clause, call and long value. `run` is as it was before the event.
    pub fn explain(&self, mask: &Mask, run: &Run, event: &Event) -> String {
        if self.reads_a_secret() {
            // It keeps its names, and loses the strings that the secret may be compared with.
            let parts = self.source.split('"').enumerate();
            let parts = parts.map(|(place, part)| if place % 2 == 1 { MASK } else { part });
            let masked = mask.text(parts.collect::<String>().trim());
            return format!("{masked} → {}", self.holds);
        }
        let whole = self.filled(mask, 0..self.source.len());
        let mut lines = vec![format!("{whole} → {}", self.holds)];
        // What comes after a change in the same event was not decided on `run`'s variables.
        let parts = event.changes.is_empty().then(|| self.parts());
        for part in parts.into_iter().flatten().take(MOST_PARTS) {
            let value = Formula::compile(&self.source[part.clone()], Dialect::Workflow)
                .ok()
                .and_then(|formula| run.preview(event.thread, &formula, &mask.0, event.at).ok());
            let line = value
                .map(|value| format!("  {} → {}", self.filled(mask, part), brief(mask, &value)));
            lines.extend(line.filter(|line| !lines.contains(line)));
        }
        lines.join("\n")
    }

    fn reads_a_secret(&self) -> bool {
        let is_secret = |operand: &Operand| {
            let path = self.source.get(operand.span.0..operand.span.1);
            path.is_some_and(|path| path.split('.').any(is_secret_name))
        };
        self.operands.iter().any(is_secret)
    }

    /// Those whose value the first line does not show.
    fn parts(&self) -> Vec<Range<usize>> {
        let Ok(formula) = Formula::compile(self.source, Dialect::Workflow) else {
            return Vec::new();
        };
        let mut parts = formula.parts();
        parts.retain(|part| {
            let (text, span) = (&self.source[part.clone()], (part.start, part.end));
            text != self.source.trim()
                && self.operands.iter().all(|operand| operand.span != span)
                && !CHANCE.iter().any(|call| text.contains(call))
        });
        parts
    }

    fn filled(&self, mask: &Mask, part: Range<usize>) -> String {
        let mut operands: Vec<_> = self.operands.iter().collect();
        operands.sort_by_key(|operand| operand.span);
        let (mut text, mut done) = (String::new(), part.start);
        for Operand { span, literal } in operands {
            if let Some(before) = self.source.get(done..span.0).filter(|_| span.1 <= part.end) {
                text.extend([before, literal]);
                done = span.1;
            }
        }
        text += self.source.get(done..part.end).unwrap_or_default();
        mask.text(text.trim())
    }
}

fn brief(mask: &Mask, value: &Value) -> String {
    let mut text = match value {
        Value::Table(table) if table.len() == 1 => "1 row".to_owned(),
        Value::Table(table) => format!("{} rows", table.len()),
        Value::Text(_) | Value::Record(_) => mask.value(&[], value).to_string(),
        other => mask.text(&other.literal()),
    };
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_VALUE) {
        text.replace_range(cut.., "…");
    }
    text
}
