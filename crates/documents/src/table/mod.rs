//! Tables as people save them. A format's reader gives a [`Grid`], `header` finds the table in it,
//! and `columns` decides what each column holds.

mod columns;
mod dates;
pub(crate) mod delimited;
mod header;
mod json;
mod numbers;
mod totals;
mod units;
mod workbook;

use baton_fx::{MAX_VALUE_SIZE, Name, Record, Table, Value};
use baton_lang::ColumnType;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::names::{Format, extension};
use crate::text::decoded;
pub(crate) use workbook::as_text as workbook_as_text;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TableOptions {
    /// Without one, the first that is shown and holds a table.
    pub sheet: Option<String>,
    pub columns: Vec<(Name, ColumnType)>,
    /// The IANA name of the zone that a time with an offset is moved to. Absent means UTC.
    pub time_zone: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rows {
    names: Vec<Name>,
    cells: Vec<Vec<Value>>,
    /// The cells before their columns got types, if they were asked for.
    untyped: Vec<Vec<Value>>,
    /// What was passed over or left as text, and why.
    pub notes: Vec<String>,
}

impl Rows {
    pub fn into_table(self) -> Table {
        let record = |cells: Vec<Value>| self.names.iter().cloned().zip(cells).collect::<Record>();
        self.cells
            .into_iter()
            .map(record)
            .map(Value::from)
            .collect()
    }

    pub(crate) fn into_written(self) -> WrittenRows {
        let (names, rows) = (self.names, self.cells.into_iter().zip(self.untyped));
        let rows = rows.map(|(cells, untyped)| {
            let typed = (names.iter().zip(&cells).zip(untyped)).filter(|((_, cell), _)| {
                !matches!(
                    cell,
                    Value::Blank | Value::Text(_) | Value::Table(_) | Value::Record(_)
                )
            });
            let texts = typed.map(|((name, _), written)| (name.clone(), written.render().into()));
            let texts = texts.collect();
            (names.iter().cloned().zip(cells).collect(), texts)
        });
        WrittenRows {
            rows: rows.collect(),
            notes: self.notes,
        }
    }
}

pub struct WrittenRows {
    /// Each row, and what was written in those of its cells that became a number, a date or the like.
    pub rows: Vec<(Record, Record)>,
    pub notes: Vec<String>,
}

/// The rows that are not empty, as the file has them.
struct Grid {
    lines: Vec<Line>,
    source: Source,
    notes: Vec<String>,
}

struct Line {
    /// As a spreadsheet or an editor counts it.
    number: usize,
    cells: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// All its cells are text. It has its delimiter.
    Delimited(u8),
    Workbook,
    Json,
}

impl Source {
    fn place(self, number: usize) -> String {
        match self {
            Self::Delimited(_) => format!("line {number}"),
            Self::Workbook | Self::Json => format!("row {number}"),
        }
    }
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_blank()).count()
    }

    /// How far its last filled cell is.
    fn extent(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_blank());
        last.map_or(0, |last| last + 1)
    }
}

fn text_cell(text: &str) -> Value {
    match text.trim() {
        "" => Value::Blank,
        text => text.into(),
    }
}

fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const MOST_LISTED: usize = 30;
    let quoted = |name: T| format!("`{:.60}`", name.as_ref());
    let names: Vec<_> = names.into_iter().take(MOST_LISTED).map(quoted).collect();
    names.join(", ")
}

/// A column may be named in another letter case than `columns` has it in.
fn is_alike(name: &str, declared: &str) -> bool {
    name.to_lowercase() == declared.to_lowercase()
}

/// Without the fence of Markdown that comes along from a chat. Its lines keep their numbers.
fn unfenced(text: String) -> String {
    let inner = text
        .strip_prefix("```")
        .and_then(|rest| rest.trim_end().strip_suffix("```"));
    let inner = inner.and_then(|inner| Some(inner[inner.find('\n')?..].to_owned()));
    inner.unwrap_or(text)
}

pub(crate) fn read(
    name: &str,
    bytes: &[u8],
    options: &TableOptions,
    keeps_untyped: bool,
) -> Result<Rows, Error> {
    let text = || decoded(bytes).map(unfenced).map_err(|_| Error::NotATable);
    let with_header = |mut grid| {
        let names = header::take(&mut grid, options)?;
        units::pass_over(&mut grid);
        totals::pass_over(&mut grid);
        Ok((names, grid))
    };
    let (mut names, mut grid) = match Format::of(name, bytes) {
        Format::Xlsx => with_header(workbook::grid(bytes, options.sheet.as_deref())?)?,
        Format::Text => with_header(delimited::grid(text()?, &extension(name))?)?,
        Format::Json => json::grid(&text()?)?,
        Format::Pdf | Format::Docx | Format::Html => return Err(Error::NotATable),
    };
    for (declared, _) in &options.columns {
        if !names.contains(declared)
            && let Some(name) = names.iter_mut().find(|name| is_alike(name, declared))
        {
            name.clone_from(declared);
        }
    }
    let of_names: usize = names.iter().map(|name| name.len()).sum();
    let cells = grid.lines.iter().flat_map(|line| &line.cells);
    if cells.map(Value::size).sum::<usize>() + of_names * grid.lines.len() > MAX_VALUE_SIZE {
        return Err(Error::TooMuchContent);
    }
    let kept = grid.lines.iter().filter(|_| keeps_untyped);
    let untyped = kept.map(|line| line.cells.clone()).collect();
    columns::give_types(&names, &mut grid, options)?;
    Ok(Rows {
        names,
        untyped,
        cells: grid.lines.into_iter().map(|line| line.cells).collect(),
        notes: grid.notes,
    })
}
