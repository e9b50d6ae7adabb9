//! A value as a file, of the kind that its name says.

use std::borrow::Cow;

use baton_fx::{Record, Table, Value};
use indexmap::IndexSet;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::names::extension;
use crate::{Error, LARGEST_FILE};

/// What starts a formula, with the wide forms that some spreadsheets take too.
const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// A spreadsheet rounds a number with more.
const MOST_DIGITS: u32 = 15;
/// Rows with different fields could make a vast sheet of empty cells.
const MOST_CELLS: usize = 10_000_000;
const WIDEST_COLUMN_PIXELS: u32 = 420;

pub fn write(name: &str, content: &Value) -> Result<Vec<u8>, Error> {
    let bytes = match (&*extension(name), content) {
        (kind @ ("pdf" | "docx" | "doc" | "xls"), _) => {
            return Err(Error::Unwritable(format!(
                "Baton writes no .{kind} files; use .csv, .xlsx, .json, or a kind of text such as .md or .html"
            )));
        }
        ("xlsx", _) => workbook(&Sheet::of(content)?)?,
        // Text that is JSON already, such as a model's reply, is not put in quotes.
        ("json", Value::Text(text))
            if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() =>
        {
            text.as_bytes().into()
        }
        ("json", _) => format!("{:#}\n", content.to_json()).into(),
        ("csv", Value::Text(text)) | ("tsv", Value::Text(text)) => redelimited(
            text,
            if extension(name) == "csv" {
                b','
            } else {
                b'\t'
            },
        )?,
        ("csv", _) => delimited(&Sheet::of(content)?, b',')?,
        ("tsv", _) => delimited(&Sheet::of(content)?, b'\t')?,
        _ => content.render().into(),
    };
    match bytes.len() > LARGEST_FILE {
        true => Err(Error::TooLarge),
        false => Ok(bytes),
    }
}

pub(crate) fn starts_formula(text: &str) -> bool {
    let is_padding = |letter: char| letter.is_whitespace() || letter == '"';
    text.trim_start_matches(is_padding).starts_with(SIGNS)
}

/// Puts an apostrophe before what a spreadsheet would take for a formula. One that splits at
/// semicolons or tabs sees a new cell after each of those, and after a line break.
pub fn without_formulas(text: &str) -> Cow<'_, str> {
    let pieces = || text.split_inclusive([';', '\t', '\n', '\r']);
    if !pieces().any(starts_formula) {
        return text.into();
    }
    let guarded = |piece| [if starts_formula(piece) { "'" } else { "" }, piece];
    pieces().flat_map(guarded).collect()
}

fn unwritable(cause: impl ToString) -> Error {
    Error::Unwritable(cause.to_string())
}

struct Sheet {
    names: IndexSet<baton_fx::Name>,
    rows: Vec<Record>,
}

impl Sheet {
    fn of(content: &Value) -> Result<Self, Error> {
        let table = match content {
            Value::Table(table) => table.clone(),
            Value::Record(_) => Table::from_iter([content.clone()]),
            Value::Blank => Table::new(),
            other => {
                let kind = other.type_name();
                return Err(unwritable(format!("`content` must be a table, not {kind}")));
            }
        };
        let record = |row: &Value| match row {
            Value::Record(record) => record.clone(),
            _ => Record::new(),
        };
        let rows: Vec<_> = table.rows().iter().map(record).collect();
        let fields = rows.iter().flat_map(Record::iter);
        let names: IndexSet<_> = fields.map(|(name, _)| name.clone()).collect();
        if names.len() * rows.len() > MOST_CELLS {
            return Err(unwritable("it would have more than ten million cells"));
        }
        Ok(Self { names, rows })
    }

    fn cells<'a>(&'a self, row: &'a Record) -> impl Iterator<Item = &'a Value> {
        (self.names.iter()).map(|name| row.get(name).unwrap_or(&Value::Blank))
    }
}

fn text_of(cell: &Value) -> String {
    match cell {
        Value::Record(_) | Value::Table(_) => cell.to_json().to_string(),
        Value::DateTime(moment) => moment.to_string().replace('T', " "),
        other => other.render(),
    }
}

fn csv_writer(delimiter: u8) -> csv::Writer<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new();
    let writer = writer.delimiter(delimiter).flexible(true);
    (writer.terminator(csv::Terminator::CRLF)).from_writer(Vec::new())
}

/// Without a byte order mark, Excel takes the file for another encoding than UTF-8.
fn finished(writer: csv::Writer<Vec<u8>>) -> Result<Vec<u8>, Error> {
    let bytes = writer.into_inner().map_err(unwritable)?;
    Ok(match bytes.is_ascii() {
        true => bytes,
        false => ["\u{feff}".as_bytes(), &bytes].concat(),
    })
}

fn delimited(sheet: &Sheet, delimiter: u8) -> Result<Vec<u8>, Error> {
    let mut writer = csv_writer(delimiter);
    if !sheet.names.is_empty() {
        let names = sheet.names.iter();
        (writer.write_record(names.map(|name| without_formulas(name).into_owned())))
            .map_err(unwritable)?;
        for row in &sheet.rows {
            let fields = sheet.cells(row).map(|cell| match cell {
                Value::Decimal(_) | Value::Float(_) => cell.render(),
                Value::Text(text) => without_formulas(text).into_owned(),
                other => without_formulas(&text_of(other)).into_owned(),
            });
            writer.write_record(fields).map_err(unwritable)?;
        }
    }
    finished(writer)
}

/// Text that an author or a model has laid out as CSV may hold a user's words too.
fn redelimited(text: &str, delimiter: u8) -> Result<Vec<u8>, Error> {
    let has_semicolons = delimiter == b',' && crate::table::delimited::delimiter_of(text) == b';';
    let (delimiter, point) = if has_semicolons {
        (b';', ',')
    } else {
        (delimiter, '.')
    };
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true);
    let mut reader = reader.delimiter(delimiter).from_reader(text.as_bytes());
    let mut writer = csv_writer(delimiter);
    for record in reader.records() {
        let guarded = |field: &str| match field.replace(point, ".").parse::<f64>() {
            Ok(_) => field.to_owned(),
            Err(_) => without_formulas(field).into_owned(),
        };
        let record = record.map_err(unwritable)?;
        (writer.write_record(record.iter().map(guarded))).map_err(unwritable)?;
    }
    finished(writer)
}

struct Formats {
    date: Format,
    time: Format,
    moment: Format,
}

fn workbook(sheet: &Sheet) -> Result<Vec<u8>, Error> {
    let mut workbook = Workbook::new();
    // With the time of day in it, the same table would give another file each time.
    let made = ExcelDateTime::from_ymd(2000, 1, 1).map_err(unwritable)?;
    workbook.set_properties(&rust_xlsxwriter::DocProperties::new().set_creation_datetime(&made));
    let (page, bold) = (workbook.add_worksheet(), Format::new().set_bold());
    let formats = Formats {
        date: Format::new().set_num_format("yyyy-mm-dd"),
        time: Format::new().set_num_format("hh:mm:ss"),
        moment: Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"),
    };
    for (name, column) in sheet.names.iter().zip(0..=u16::MAX) {
        (page.write_string_with_format(0, column, &**name, &bold)).map_err(unwritable)?;
    }
    for (row, number) in sheet.rows.iter().zip(1..) {
        for (cell, column) in sheet.cells(row).zip(0..=u16::MAX) {
            write_cell(page, (number, column), cell, &formats).map_err(|cause| {
                let name = &sheet.names[usize::from(column)];
                unwritable(format!(
                    "`{name:.60}` of row {number} does not fit: {cause}"
                ))
            })?;
        }
    }
    page.set_freeze_panes(1, 0).map_err(unwritable)?;
    page.set_autofit_max_width(WIDEST_COLUMN_PIXELS).autofit();
    workbook.save_to_buffer().map_err(unwritable)
}

/// Only what is a number or a date becomes one, and nothing becomes a formula.
fn write_cell(
    page: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Value,
    formats: &Formats,
) -> Result<(), XlsxError> {
    let is_rounded = matches!(cell, Value::Decimal(number)
        if number.is_integer() && number.abs() >= 10_i64.pow(MOST_DIGITS).into());
    let format = match cell {
        Value::Date(_) => Some(&formats.date),
        Value::Time(_) => Some(&formats.time),
        Value::DateTime(_) => Some(&formats.moment),
        _ => None,
    };
    // A date before 1900 has no number in a spreadsheet.
    let moment = format.and_then(|_| ExcelDateTime::parse_from_str(&text_of(cell)).ok());
    match (cell, cell.as_f64(), moment.zip(format)) {
        (Value::Blank, ..) => return Ok(()),
        (Value::Boolean(flag), ..) => page.write_boolean(row, column, *flag),
        (_, Some(number), _) if !is_rounded => page.write_number(row, column, number),
        (.., Some((moment, format))) => {
            page.write_datetime_with_format(row, column, moment, format)
        }
        _ => page.write_string(row, column, text_of(cell)),
    }
    .map(drop)
}
