//! CSV and its kin.

use super::header::{ROWS_LOOKED_AT, commonest, is_figure};
use super::{Grid, Line, Source, text_cell};
use crate::Error;
use crate::write::starts_formula;

/// Of two that fit alike the later wins, as a comma is more often a part of a cell.
const DELIMITERS: [u8; 4] = *b"|,;\t";
/// The delimiter of a file with one column. No text holds it.
const NONE: u8 = 0;
/// A last line. If it ends up in a cell, a quote was left open.
const END: &str = "\n\0";

pub(super) fn grid(mut text: String, extension: &str) -> Result<Grid, Error> {
    // Excel's way to name the delimiter.
    let delimiter = match text.as_bytes() {
        &[b's', b'e', b'p', b'=', delimiter, b'\n', ..] => {
            text.replace_range(..5, "");
            delimiter
        }
        _ if extension == "tsv" && text.contains('\t') => b'\t',
        _ => delimiter_of(&text),
    };
    text.push_str(END);
    let lines: Vec<Line> = lines(&text, delimiter).collect();
    let has_end = |cell: &baton_fx::Value| cell.as_text().is_some_and(|text| text.contains('\0'));
    if let Some(open) = lines.last().filter(|last| last.cells.iter().any(has_end)) {
        let number = open.number;
        return Err(Error::Table(format!(
            "line {number} opens a quote that is never closed; the file may be cut short"
        )));
    }
    Ok(Grid {
        lines,
        source: Source::Delimited(delimiter),
        notes: Vec::new(),
    })
}

fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true);
    let mut reader = reader.delimiter(delimiter).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let next = move || {
        // Nothing can fail in reading text that is in memory.
        let has_read = reader.read_record(&mut record).ok()?;
        let start = record.position().filter(|_| has_read)?;
        let rest = text.get(start.byte() as usize..)?;
        let content = rest.trim_start_matches('\n');
        (content != "\0").then(|| Line {
            number: start.line() as usize + rest.len() - content.len(),
            cells: record.iter().map(unguarded).map(text_cell).collect(),
        })
    };
    std::iter::from_fn(next).filter(|line| line.filled() > 0)
}

/// Without the apostrophe that kept a spreadsheet from taking it for a formula.
fn unguarded(cell: &str) -> &str {
    let rest = cell.strip_prefix('\'');
    rest.filter(|rest| starts_formula(rest)).unwrap_or(cell)
}

/// The one that cuts the most lines into the same number of cells, beginning with a line of names.
pub(crate) fn delimiter_of(text: &str) -> u8 {
    let fit = |delimiter: u8| {
        let lines: Vec<_> = lines(text, delimiter).take(ROWS_LOOKED_AT).collect();
        let widths = || lines.iter().map(|line| line.cells.len());
        let width = commonest(widths());
        let first = lines.iter().find(|line| line.cells.len() > 1)?;
        // `1,5` under a single name is one number.
        let has_names = !first.cells.iter().all(is_figure);
        let is_first = lines.first()?.cells.len() > 1;
        let width = match width {
            1 if is_first => first.cells.len(),
            1 => commonest(widths().filter(|width| *width > 1)),
            width => width,
        };
        let alike = widths().filter(|own| *own == width).count();
        let is_cut = is_first || has_names && alike > 1 && alike * 3 >= lines.len();
        is_cut.then_some((alike, delimiter))
    };
    let fitting = DELIMITERS.into_iter().filter_map(fit);
    let best = fitting.max_by_key(|(alike, _)| *alike);
    best.map_or(NONE, |(_, delimiter)| delimiter)
}
