//! Excel's workbooks.

use std::io::Cursor;

use baton_fx::Value;
use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use jiff::civil::{Date, Time};
use rust_decimal::Decimal;

use super::{Grid, Line, Source, listed, text_cell};
use crate::Error;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn refusal(error: XlsxError) -> Error {
    match error {
        XlsxError::Password => Error::Password,
        other => Error::damaged(other),
    }
}

/// With the names of the sheets of cells that it shows.
fn open(bytes: &[u8]) -> Result<(Workbook<'_>, Vec<String>), Error> {
    let workbook = Xlsx::new(Cursor::new(bytes)).map_err(refusal)?;
    let shown = (workbook.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    Ok((workbook, shown))
}

pub(super) fn grid(bytes: &[u8], sheet: Option<&str>) -> Result<Grid, Error> {
    let (mut workbook, shown) = open(bytes)?;
    let mut grid = Grid {
        lines: Vec::new(),
        source: Source::Workbook,
        notes: Vec::new(),
    };
    if let Some(wanted) = sheet {
        let (all, key) = (workbook.sheet_names(), wanted.trim().to_lowercase());
        let Some(name) = all.iter().find(|name| name.trim().to_lowercase() == key) else {
            let all = listed(&all);
            return Err(Error::Table(format!(
                "it has no sheet `{wanted:.60}`; its sheets are {all}"
            )));
        };
        grid.lines = lines(&mut workbook, name)?;
        return Ok(grid);
    }
    let mut chosen = None;
    for name in &shown {
        let lines = lines(&mut workbook, name)?;
        // A cover or a note has no two rows of several cells.
        let is_table = lines
            .iter()
            .filter(|line| line.filled() > 1)
            .nth(1)
            .is_some();
        if is_table || grid.lines.is_empty() {
            (grid.lines, chosen) = (lines, Some(name));
        }
        if is_table {
            break;
        }
    }
    if let Some(chosen) = chosen.filter(|_| shown.len() > 1) {
        let others = listed(shown.iter().filter(|name| *name != chosen));
        (grid.notes).push(format!(
            "The sheet `{chosen}` was read, and not {others}; `sheet` names another."
        ));
    }
    Ok(grid)
}

/// Each sheet under its name, with tabs between its cells.
pub(crate) fn as_text(bytes: &[u8]) -> Result<String, Error> {
    let (mut workbook, shown) = open(bytes)?;
    let mut text = String::new();
    for name in shown {
        text += &format!("\n# {name}\n");
        for line in lines(&mut workbook, &name)? {
            let cells: Vec<_> = line.cells.iter().map(Value::render).collect();
            text += cells.join("\t").trim_end();
            text.push('\n');
        }
    }
    Ok(text.trim().to_owned())
}

fn lines(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Line>, Error> {
    let range = workbook.worksheet_range(sheet).map_err(refusal)?;
    let formulas = workbook.worksheet_formula(sheet).map_err(refusal)?;
    let (top, left) = formulas.start().unwrap_or_default();
    let mut places =
        (formulas.used_cells()).map(|(row, column, _)| (top + row as u32, left + column as u32));
    if let Some((row, _)) =
        places.find(|place| matches!(range.get_value(*place), None | Some(Data::Empty)))
    {
        return Err(Error::Table(format!(
            "a formula in row {} of `{sheet}` has no saved result; open the file in a spreadsheet program, and save it",
            row + 1
        )));
    }
    let first = range.start().map_or(0, |(row, _)| row as usize) + 1;
    let lines = range.rows().zip(first..).map(|(row, number)| Line {
        number,
        cells: row.iter().map(cell).collect(),
    });
    Ok(lines.filter(|line| line.filled() > 0).collect())
}

fn cell(data: &Data) -> Value {
    match data {
        Data::Empty => Value::Blank,
        Data::Bool(flag) => (*flag).into(),
        Data::Int(whole) => (*whole).into(),
        Data::Float(float) => number(*float),
        Data::String(text) => text_cell(&text.replace("\r\n", "\n")),
        Data::DateTime(moment) => date_or_time(moment).unwrap_or_else(|| number(moment.as_f64())),
        Data::DateTimeIso(text) => text.parse().map_or_else(|_| text_cell(text), moment),
        Data::DurationIso(text) => text_cell(text),
        Data::Error(error) => error.to_string().into(),
    }
}

/// With the fifteen digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
fn number(float: f64) -> Value {
    let shown = Decimal::from_scientific(&format!("{float:.14e}"));
    shown.map_or(Value::Float(float), |shown| shown.normalize().into())
}

fn moment(moment: jiff::civil::DateTime) -> Value {
    match moment.time() == Time::midnight() {
        true => Value::Date(moment.date()),
        false => Value::DateTime(moment),
    }
}

fn date_or_time(stored: &ExcelDateTime) -> Option<Value> {
    if stored.is_duration() {
        let seconds = (stored.as_f64() * 86_400.0).round() as i64;
        let (sign, whole) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
        let (hours, minutes) = (whole / 3600, whole / 60 % 60);
        return Some(format!("{sign}{hours}:{minutes:02}:{:02}", whole % 60).into());
    }
    let (year, month, day, hour, minute, second, millisecond) = stored.to_ymd_hms_milli();
    let nanoseconds = i32::from(millisecond) * 1_000_000;
    let time = Time::new(hour as i8, minute as i8, second as i8, nanoseconds).ok()?;
    if (0.0..1.0).contains(&stored.as_f64()) {
        return Some(Value::Time(time));
    }
    let date = Date::new(year.try_into().ok()?, month as i8, day as i8).ok()?;
    Some(moment(date.to_datetime(time)))
}
