//! What is in a file: its [`pages`] of text, or its [`table`]. And the other way, [`write()`].
//!
//! A file is read whole, or an [`Error`] says why not. Reading blocks, and a program that has
//! called [`read_in_processes`] does it within limits of time and memory.

mod error;
mod isolation;
mod names;
mod pdf;
mod table;
mod text;
mod write;

pub use error::Error;
pub use isolation::{read_in_processes, serve_reading};
pub use names::{media_type, safe_name};
pub use table::{Rows, TableOptions, WrittenRows};
pub use write::{without_formulas, write};

use isolation::{Content, Job};
use names::Format;

/// The largest file, in bytes.
pub const LARGEST_FILE: usize = 50 << 20;

/// A page's text, or why that page alone cannot be read.
pub type PageText = Result<String, Error>;

/// The text of each page of a PDF. Any other document is one page.
pub fn pages(name: &str, bytes: &[u8]) -> Result<Vec<String>, Error> {
    each_page(name, bytes)?.into_iter().collect()
}

/// As [`pages`], for a caller that has a use for the other pages when one is a picture.
pub fn each_page(name: &str, bytes: &[u8]) -> Result<Vec<PageText>, Error> {
    // No parser reads plain text, and a process for each file would cost more than the reading.
    if matches!(Format::of(name, bytes), Format::Text | Format::Json) && bytes.len() <= LARGEST_FILE
    {
        return text::pages(name, bytes);
    }
    match isolation::read(&Job::Pages(name.to_owned()), bytes)? {
        Content::Pages(pages) => Ok(pages),
        Content::Table(_) => Err(Error::Breakdown),
    }
}

/// Whether its [`pages`] are ones that a reader can turn to.
pub fn has_pages(name: &str, bytes: &[u8]) -> bool {
    Format::of(name, bytes) == Format::Pdf
}

/// All the pages, parted by empty lines.
pub fn text(name: &str, bytes: &[u8]) -> Result<String, Error> {
    Ok(pages(name, bytes)?.join("\n\n"))
}

pub fn table(name: &str, bytes: &[u8], options: TableOptions) -> Result<Rows, Error> {
    rows(&Job::Table(name.to_owned(), options), bytes)
}

/// As [`table`], with the text of each cell that became a number, a date or the like.
pub fn written_table(
    name: &str,
    bytes: &[u8],
    options: TableOptions,
) -> Result<WrittenRows, Error> {
    rows(&Job::WrittenTable(name.to_owned(), options), bytes).map(Rows::into_written)
}

fn rows(job: &Job, bytes: &[u8]) -> Result<Rows, Error> {
    match isolation::read(job, bytes)? {
        Content::Table(rows) => Ok(rows),
        Content::Pages(_) => Err(Error::Breakdown),
    }
}
