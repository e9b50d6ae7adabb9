//! From a document's file to what the index holds of it.

use std::io::Read;
use std::path::Path;

use baton_documents::{Error, LARGEST_FILE, PageText};
use sha2::{Digest, Sha256};

use crate::folder::{Listed, Stamp};
use crate::language::{Language, Stems};
use crate::passages::passages;

/// The language is told from so many characters of so many passages.
const SAMPLE: (usize, usize) = (250, 4);

/// What is known of a document, whether or not it could be read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Facts {
    pub stamp: Stamp,
    /// Whether an equal stamp is proof that the file has not changed.
    pub is_settled: bool,
    /// Of its bytes. Empty if they are to be read again, once the file is saved or the index opened.
    pub hash: Vec<u8>,
    pub language: Language,
    pub pages: Option<u32>,
    pub passages: u32,
    /// Why it, or some of its pages, could not be read.
    pub problem: Option<String>,
}

pub(crate) struct NewPassage {
    pub page: Option<u32>,
    /// The document's name and the passage's heading, which a search finds it by too.
    pub title: String,
    pub text: String,
    pub terms: String,
    /// Of the title and the text.
    pub hash: Vec<u8>,
}

pub(crate) enum Reading {
    /// Only its stamp is new.
    Unchanged(Stamp, bool),
    New(Facts, Vec<NewPassage>),
}

fn bytes_of(path: &Path) -> std::io::Result<Vec<u8>> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read(source: &str, file: &Listed, known_hash: &[u8], stems: &mut Stems) -> Reading {
    let mut facts = Facts {
        stamp: file.stamp,
        is_settled: file.stamp.is_settled(),
        ..Facts::default()
    };
    let refused = |facts, problem| {
        let problem = Some(problem);
        Reading::New(Facts { problem, ..facts }, Vec::new())
    };
    if source.contains(char::REPLACEMENT_CHARACTER) && file.path.to_str().is_none() {
        return refused(facts, "its name is not UTF-8; rename it".to_owned());
    }
    let bytes = match bytes_of(&file.path) {
        Ok(bytes) => bytes,
        Err(cause) => {
            facts.is_settled = false;
            return refused(facts, format!("it cannot be opened: {cause}"));
        }
    };
    facts.hash = Sha256::digest(&bytes).to_vec();
    if facts.hash == known_hash {
        return Reading::Unchanged(facts.stamp, facts.is_settled);
    }
    let pages = match baton_documents::each_page(source, &bytes) {
        Ok(pages) => pages,
        Err(cause) => {
            // These may be no fault of the file's.
            if matches!(
                cause,
                Error::NoReader(_) | Error::TooSlow | Error::Breakdown
            ) {
                facts.hash.clear();
                facts.is_settled &= !matches!(cause, Error::NoReader(_));
            }
            return refused(facts, cause.to_string());
        }
    };
    facts.pages = baton_documents::has_pages(source, &bytes).then_some(pages.len() as u32);
    // A picture on its cover is no reason to leave a handbook out.
    let mut faults = pages.iter().filter_map(|page| page.as_ref().err());
    facts.problem = faults.next().map(|first| match faults.count() {
        0 => first.to_string(),
        more => format!("{first} ({} pages in all cannot be read)", more + 1),
    });
    let new = cut(source, &pages, &mut facts, stems);
    match new.is_empty() && facts.problem.is_none() {
        true => refused(facts, "it has no text".to_owned()),
        false => Reading::New(facts, new),
    }
}

fn cut(source: &str, pages: &[PageText], facts: &mut Facts, stems: &mut Stems) -> Vec<NewPassage> {
    let (name, extension) = source.rsplit_once('.').unwrap_or((source, ""));
    let is_table = ["csv", "tsv", "xlsx", "xlsm"].contains(&&*extension.to_ascii_lowercase());
    let numbered = (1..).zip(pages).flat_map(|(number, page)| {
        let found = passages(page.as_deref().unwrap_or(""), is_table).into_iter();
        found.map(move |passage| (number, passage))
    });
    let all: Vec<_> = numbered.collect();
    let spread = all.iter().step_by(all.len().div_ceil(SAMPLE.1).max(1));
    let each = SAMPLE.0 * SAMPLE.1 / spread.len().max(1);
    let sample = spread.flat_map(|(_, passage)| passage.text.chars().take(each).chain([' ']));
    facts.language = Language::of(&sample.collect::<String>());
    facts.passages = all.len() as u32;
    let new = all.into_iter().map(|(number, passage)| {
        let title = format!("{name} {}", passage.heading);
        let text = [passage.header, passage.text].concat();
        let whole = format!("{title}\n{text}");
        NewPassage {
            page: facts.pages.and(Some(number)),
            terms: stems.terms(facts.language, &whole),
            hash: Sha256::digest(&whole)[..16].to_vec(),
            text,
            title,
        }
    });
    new.collect()
}
