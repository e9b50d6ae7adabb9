//! Any kind of file as text.

use baton_fx::MAX_VALUE_SIZE;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use undoc::render::RenderOptions;

use crate::names::Format;
use crate::{Error, PageText, pdf, table};

/// No line is to be broken.
const HTML_WIDTH: usize = 1 << 20;
const WIDE_GAP: &str = "    ";

pub(crate) fn pages(name: &str, bytes: &[u8]) -> Result<Vec<PageText>, Error> {
    let pages = match Format::of(name, bytes) {
        Format::Pdf => pdf::pages(bytes)?,
        Format::Docx => vec![Ok(docx(bytes)?)],
        Format::Xlsx => vec![Ok(table::workbook_as_text(bytes)?)],
        Format::Html => vec![Ok(html(&decoded(bytes)?)?)],
        Format::Json | Format::Text => vec![Ok(decoded(bytes)?)],
    };
    match pages.iter().flatten().map(String::len).sum::<usize>() > MAX_VALUE_SIZE {
        true => Err(Error::TooMuchContent),
        false => Ok(pages),
    }
}

/// Its lines end in `\n`.
pub(crate) fn decoded(bytes: &[u8]) -> Result<String, Error> {
    let text = match str::from_utf8(bytes) {
        Ok(text) => text.trim_start_matches('\u{feff}').into(),
        Err(_) => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            match detector.guess(None, Utf8Detection::Deny).decode(bytes) {
                (text, _, false) => text,
                (_, _, true) => return Err(Error::NotText),
            }
        }
    };
    match text.contains('\0') {
        true => Err(Error::NotText),
        false => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

fn html(source: &str) -> Result<String, Error> {
    let layout = html2text::config::plain_no_decorate();
    let layout = layout.no_table_borders().allow_width_overflow();
    let text = layout.string_from_read(source.as_bytes(), HTML_WIDTH);
    let text = text.map_err(Error::damaged)?;
    // Each cell of a table is padded to the longest of its column.
    let unpadded = |line: &str| {
        let cells = line
            .trim_end()
            .split(WIDE_GAP)
            .filter(|cell| !cell.is_empty());
        cells.map(str::trim_start).collect::<Vec<_>>().join("\t")
    };
    let lines: Vec<_> = text.trim().lines().map(unpadded).collect();
    Ok(lines.join("\n"))
}

/// As Markdown, which keeps its tables, lists and footnotes.
fn docx(bytes: &[u8]) -> Result<String, Error> {
    let refusal = |error: undoc::Error| match error.kind() {
        undoc::ErrorKind::Encrypted => Error::Password,
        _ => Error::damaged(error),
    };
    let options = RenderOptions {
        include_headers_footers: true,
        preserve_line_breaks: true,
        escape_special_chars: false,
        ..RenderOptions::default()
    };
    let document = undoc::parse_bytes(bytes).map_err(refusal)?;
    if document.plain_text().trim().is_empty() && !document.resources.is_empty() {
        return Err(Error::Scan(1));
    }
    let text = undoc::render::to_markdown(&document, &options).map_err(refusal)?;
    Ok(text.trim().to_owned())
}
