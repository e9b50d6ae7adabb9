//! What each column holds. It is numbers or dates only if every cell is, in one way alone.

use baton_fx::{Name, Value, typed};
use baton_lang::ColumnType;
use jiff::tz::TimeZone;

use super::header::ROWS_LOOKED_AT;
use super::{Grid, Line, Source, TableOptions, dates, listed, numbers};
use crate::Error;

/// The two ways in which a column of numbers, or of dates, may be written.
type Pair = [ColumnType; 2];
const NUMBERS: Pair = [ColumnType::PointNumber, ColumnType::CommaNumber];
const DATES: Pair = [ColumnType::DayFirstDate, ColumnType::MonthFirstDate];

enum Finding {
    /// With the way of writing, if only that one fits.
    Cells(Vec<Value>, Option<ColumnType>),
    /// Both ways fit, and first differ in the row at this place.
    Either(Pair, [Vec<Value>; 2], usize),
    /// The place of the first row that does not fit.
    Misfit(usize),
}

struct Column<'a> {
    lines: &'a [Line],
    place: usize,
    is_declared: bool,
    zone: &'a TimeZone,
}

pub(super) fn give_types(
    names: &[Name],
    grid: &mut Grid,
    options: &TableOptions,
) -> Result<(), Error> {
    let mut declared = options.columns.iter().filter(|_| !names.is_empty());
    if let Some((name, _)) = declared.find(|(name, _)| !names.contains(name)) {
        let names = listed(names);
        return Err(Error::Table(format!(
            "it has no column `{name}`; its columns are {names}"
        )));
    }
    let zone = options.time_zone.as_deref().and_then(baton_fx::time_zone);
    let zone = zone.unwrap_or(TimeZone::UTC);
    let (mut ways, mut open) = (Vec::new(), Vec::new());
    for (place, name) in names.iter().enumerate() {
        let declared = options.columns.iter().find(|(own, _)| own == name);
        let declared = declared.map(|(_, into)| *into);
        let column = Column {
            lines: &grid.lines,
            place,
            is_declared: declared.is_some(),
            zone: &zone,
        };
        let finding = match declared {
            Some(into) => column.read_as(into),
            None if grid.source == Source::Json => continue,
            None => column.guess(grid.source),
        };
        match finding {
            Finding::Cells(cells, way) => {
                ways.extend(way);
                let is_text = cells.iter().any(|cell| cell.as_text().is_some());
                let note = (is_text && declared.is_none()).then(|| column.why_text(grid, name));
                grid.notes.extend(note.flatten());
                fill(grid, place, cells, declared);
            }
            Finding::Either(pair, both, row) => open.push((place, declared, pair, both, row)),
            Finding::Misfit(row) => {
                let wanted = declared.unwrap_or(ColumnType::Text).name();
                let cell = quoted(grid, name, row, place);
                return Err(Error::Table(format!(
                    "{cell} cannot be read as a `{wanted}`"
                )));
            }
        }
    }
    for (place, declared, pair, [one, other], row) in open {
        if let Some(is_first) = settled(pair, &ways, grid, row, place) {
            fill(grid, place, if is_first { one } else { other }, declared);
            continue;
        }
        let (cell, [one, other]) = (
            quoted(grid, &names[place], row, place),
            pair.map(ColumnType::name),
        );
        let doubt = format!(
            "{cell} can be read in two ways; under `columns`, call it a `{one}` or a `{other}`"
        );
        if declared.is_some() {
            return Err(Error::Table(doubt));
        }
        grid.notes.push(format!("A column stays text, as {doubt}."));
        let texts = grid.lines.iter().map(|line| as_text(&line.cells[place]));
        fill(grid, place, texts.collect(), None);
    }
    Ok(())
}

fn quoted(grid: &Grid, name: &str, row: usize, place: usize) -> String {
    let line = &grid.lines[row];
    let (cell, line) = (line.cells[place].render(), grid.source.place(line.number));
    format!("`{cell:.60}` in {line} of the column `{name:.60}`")
}

/// Whether the first of two ways is meant, if the rest of the file tells.
fn settled(pair: Pair, ways: &[ColumnType], grid: &Grid, row: usize, place: usize) -> Option<bool> {
    let cell = grid.lines[row].cells[place].render();
    match pair.map(|way| ways.contains(&way)) {
        [true, false] => Some(true),
        [false, true] => Some(false),
        // Semicolons part the cells where a comma is the decimal mark.
        [false, false] if pair == NUMBERS && grid.source == Source::Delimited(b';') => {
            cell.contains(',').then_some(false)
        }
        [false, false] if pair == NUMBERS => cell.contains('.').then_some(true),
        _ => None,
    }
}

/// If one date has a time of day, all have.
fn fill(grid: &mut Grid, place: usize, cells: Vec<Value>, declared: Option<ColumnType>) {
    let has_times = match declared {
        Some(ColumnType::DateTime) => true,
        Some(ColumnType::Date) => false,
        _ => cells.iter().any(|cell| matches!(cell, Value::DateTime(_))),
    };
    for (line, cell) in grid.lines.iter_mut().zip(cells) {
        line.cells[place] = match cell {
            Value::Date(date) if has_times => Value::DateTime(date.into()),
            Value::DateTime(moment) if !has_times => Value::Date(moment.date()),
            other => other,
        };
    }
}

fn as_text(cell: &Value) -> Value {
    match cell {
        Value::Blank | Value::Text(_) => cell.clone(),
        other => other.render().into(),
    }
}

impl Column<'_> {
    fn cells(&self) -> impl Iterator<Item = &Value> + Clone {
        self.lines.iter().map(|line| &line.cells[self.place])
    }

    fn guess(&self, source: Source) -> Finding {
        let has_only =
            |is_kind: fn(&Value) -> bool| self.cells().all(|cell| cell.is_blank() || is_kind(cell));
        // In a workbook, somebody has chosen that they be text.
        let is_settled = source == Source::Workbook && has_only(|cell| cell.as_text().is_some());
        if is_settled || has_only(|cell| matches!(cell, Value::Time(_))) {
            return Finding::Cells(self.cells().cloned().collect(), None);
        }
        let kinds = [ColumnType::Number, ColumnType::Boolean, ColumnType::Date];
        let mut findings = kinds.into_iter().map(|kind| self.read_as(kind));
        let fitting = findings.find(|finding| !matches!(finding, Finding::Misfit(_)));
        fitting.unwrap_or_else(|| self.read_as(ColumnType::Text))
    }

    /// For a column that stays text, though a reader would take it for numbers.
    fn why_text(&self, grid: &Grid, name: &str) -> Option<String> {
        let is_amount = |cell: &&Value| match cell.as_text() {
            Some(text) => (numbers::read(text, '.').or_else(|| numbers::read(text, ',')))
                .is_some_and(|number| !number.may_be_a_code),
            None => cell.as_f64().is_some(),
        };
        let top = (self.cells().filter(|cell| !cell.is_blank())).take(ROWS_LOOKED_AT);
        let is_numeric = top.clone().filter(is_amount).count() * 2 > top.count();
        is_numeric.then(|| match self.read_as(ColumnType::Number) {
            Finding::Misfit(row) => {
                let cell = quoted(grid, name, row, self.place);
                format!("A column stays text, as {cell} is not a number like the others.")
            }
            _ => format!(
                "The column `{name:.60}` stays text, as its numbers are stored as text; under `columns`, call it a `number`."
            ),
        })
    }

    fn read_as(&self, into: ColumnType) -> Finding {
        let pair = match into {
            ColumnType::Number => NUMBERS,
            ColumnType::Date | ColumnType::DateTime => DATES,
            _ => {
                let cells = self.read_all(into);
                return cells.map_or_else(Finding::Misfit, |cells| Finding::Cells(cells, None));
            }
        };
        match pair.map(|way| self.read_all(way)) {
            [Ok(one), Ok(other)] => match one.iter().zip(&other).position(|(a, b)| a != b) {
                // Points put the day first, unless the month is asked for by name.
                Some(row) if pair == DATES && self.has_points(row) => Finding::Cells(one, None),
                Some(row) => Finding::Either(pair, [one, other], row),
                None => Finding::Cells(one, None),
            },
            [Ok(cells), Err(_)] => Finding::Cells(cells, Some(pair[0])),
            [Err(_), Ok(cells)] => Finding::Cells(cells, Some(pair[1])),
            [Err(one), Err(other)] => Finding::Misfit(one.max(other)),
        }
    }

    fn has_points(&self, row: usize) -> bool {
        let cell = self.lines[row].cells[self.place].render();
        (cell.trim_start_matches(|letter: char| letter.is_ascii_digit())).starts_with('.')
    }

    fn read_all(&self, way: ColumnType) -> Result<Vec<Value>, usize> {
        let mut unit = None;
        let read = |(row, cell)| self.read(cell, way, &mut unit).ok_or(row);
        self.cells().enumerate().map(read).collect()
    }

    /// `unit` is that of the cells above. Amounts in two currencies are no column of numbers.
    fn read(&self, cell: &Value, way: ColumnType, unit: &mut Option<char>) -> Option<Value> {
        use ColumnType::*;
        match (way, cell) {
            (Text, _) | (_, Value::Blank) => Some(as_text(cell)),
            (_, Value::Text(text)) if text.is_empty() => Some(Value::Blank),
            (PointNumber | CommaNumber, Value::Decimal(_) | Value::Float(_))
            | (DayFirstDate | MonthFirstDate, Value::Date(_) | Value::DateTime(_))
            | (Boolean, Value::Boolean(_))
            | (Time, Value::Time(_)) => Some(cell.clone()),
            (PointNumber | CommaNumber, Value::Text(text)) => {
                let number = numbers::read(text, if way == PointNumber { '.' } else { ',' })?;
                let is_alike = number
                    .unit
                    .is_none_or(|own| *unit.get_or_insert(own) == own);
                (is_alike && (self.is_declared || !number.may_be_a_code))
                    .then_some(number.value.into())
            }
            (DayFirstDate | MonthFirstDate, Value::Text(text)) => {
                dates::read(text, way == DayFirstDate, self.is_declared, self.zone)
            }
            (Boolean, _) => match &*cell.render().to_ascii_lowercase() {
                "true" => Some(true.into()),
                "false" => Some(false.into()),
                "yes" | "1" if self.is_declared => Some(true.into()),
                "no" | "0" if self.is_declared => Some(false.into()),
                _ => None,
            },
            (Time, Value::Text(text)) => typed::time(text).ok(),
            _ => None,
        }
    }
}
