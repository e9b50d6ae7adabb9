//! A PDF's text. The library passes over what it cannot read, so that is looked for first.

use std::io;

use pdf_extract::content::{Content, Operation};
use pdf_extract::{
    Dictionary, Document, MediaBox, Object, ObjectId, OutputDev, OutputError, Transform,
    decode_text_string,
};
use unicode_normalization::UnicodeNormalization;

use crate::{Error, PageText};

/// Gaps, in sizes of the font.
const NEW_WORD: f64 = 0.15;
const NEW_CELL: f64 = 0.9;
const NEW_LINE: f64 = 0.6;
const NEW_PARAGRAPH: f64 = 1.9;

pub(crate) fn pages(bytes: &[u8]) -> Result<Vec<PageText>, Error> {
    let mut document = Document::load_mem(bytes).map_err(Error::damaged)?;
    // One that opens with no password has been decrypted by now.
    if document.is_encrypted() {
        return Err(Error::Password);
    }
    let ids = document.get_pages();
    if ids.is_empty() || stated_pages(&document).is_some_and(|count| count > ids.len() as i64) {
        return Err(Error::damaged("pages are missing"));
    }
    empty_images(&mut document);
    spell_out_widths(&mut document);
    let mut have_pictures = Vec::new();
    for (number, id) in &ids {
        let damaged = |_| Error::damaged(format!("page {number} cannot be read"));
        have_pictures.push(prepare(&mut document, *id).map_err(damaged)?);
    }
    let mut layout = Layout::default();
    pdf_extract::output_doc(&document, &mut layout).map_err(Error::damaged)?;
    let pages = layout.pages.into_iter().zip(ids).zip(have_pictures);
    let text_of = |((page, (number, id)), has_pictures): ((Page, _), bool)| {
        if page.unknown_letters * 10 > page.letters {
            return Err(Error::UnknownLetters(number));
        }
        let text = page.text + &filled_fields(&document, id);
        match text.trim() {
            "" if has_pictures => Err(Error::Scan(number)),
            text => Ok(text.nfc().collect()),
        }
    };
    Ok(pages.map(text_of).collect())
}

fn stated_pages(document: &Document) -> Option<i64> {
    let tree = document.catalog().ok()?.get_deref(b"Pages", document);
    tree.ok()?.as_dict().ok()?.get(b"Count").ok()?.as_i64().ok()
}

fn has_name(dictionary: &Dictionary, key: &[u8], name: &[u8]) -> bool {
    (dictionary.get(key).and_then(Object::as_name)).is_ok_and(|own| own == name)
}

/// The library would unpack each, and take its pixels for commands.
fn empty_images(document: &mut Document) {
    for object in document.objects.values_mut() {
        if let Object::Stream(stream) = object
            && has_name(&stream.dict, b"Subtype", b"Image")
        {
            stream.set_plain_content(Vec::new());
        }
    }
}

/// The library misreads one width for a range of letters, as Chromium writes them, and would
/// find gaps inside words.
fn spell_out_widths(document: &mut Document) {
    let is_font = |font: &&Dictionary| font.has(b"CIDSystemInfo");
    let widths_of = |(id, object): (&ObjectId, &Object)| {
        let font = object.as_dict().ok().filter(is_font)?;
        let written = font.get_deref(b"W", document).ok()?.as_array().ok()?;
        let (mut written, mut widths) = (written.iter(), Vec::new());
        while let Some(first) = written.next() {
            let list = match document.dereference(written.next()?).ok()?.1 {
                Object::Integer(last) => {
                    let count = last.checked_sub(first.as_i64().ok()?)?;
                    vec![written.next()?.clone(); usize::from(u16::try_from(count).ok()?) + 1]
                        .into()
                }
                list => list.clone(),
            };
            widths.extend([first.clone(), list]);
        }
        Some((*id, widths))
    };
    let fonts: Vec<_> = document.objects.iter().filter_map(widths_of).collect();
    for (id, widths) in fonts {
        if let Ok(font) = document.get_dictionary_mut(id) {
            font.set("W", widths);
        }
    }
}

/// Fails if a part of the page would be left out. Says whether it shows a picture.
fn prepare(document: &mut Document, page: ObjectId) -> Result<bool, pdf_extract::Error> {
    for id in document.get_page_contents(page) {
        let stream = document.get_object(id)?.as_stream()?;
        if has_name(&stream.dict, b"Filter", b"FlateDecode") && !stream.content.is_empty() {
            let mut unpacked = flate2::read::ZlibDecoder::new(&stream.content[..]);
            io::copy(&mut unpacked, &mut io::sink())?;
        }
    }
    let content = Content::decode_strict(&document.get_page_content(page)?)?;
    let uses = |operators: [&str; 2]| {
        let mut used = content.operations.iter();
        used.any(|used| operators.contains(&&*used.operator))
    };
    let has_pictures = uses(["Do", "BI"]);
    if uses(["'", "\""]) {
        let operations: Vec<_> = content.operations.into_iter().flat_map(spelt_out).collect();
        document.change_page_content(page, Content { operations }.encode()?)?;
    }
    Ok(has_pictures)
}

/// The library does not know the two short ways to show text on the next line.
fn spelt_out(mut operation: Operation) -> Vec<Operation> {
    match &*operation.operator {
        "'" | "\"" => vec![
            Operation::new("T*", Vec::new()),
            Operation::new("Tj", operation.operands.pop().into_iter().collect()),
        ],
        _ => vec![operation],
    }
}

/// What has been entered in a form is not among the page's own text.
fn filled_fields(document: &Document, page: ObjectId) -> String {
    let line = |widget: &Dictionary| {
        let parent = widget
            .get_deref(b"Parent", document)
            .and_then(Object::as_dict);
        let text = |key: &[u8]| {
            let mut fields = [widget].into_iter().chain(parent.as_ref().ok().copied());
            match fields.find_map(|field| field.get_deref(key, document).ok())? {
                Object::Name(name) => Some(String::from_utf8_lossy(name).into_owned()),
                other => decode_text_string(other).ok(),
            }
        };
        let value = text(b"V").filter(|value| !value.is_empty())?;
        Some(format!("\n{}: {value}", text(b"T")?))
    };
    let widgets = document.get_page_annotations(page).unwrap_or_default();
    let mut lines: Vec<_> = widgets.into_iter().filter_map(line).collect();
    lines.dedup();
    lines.concat()
}

#[derive(Default)]
struct Page {
    text: String,
    letters: usize,
    unknown_letters: usize,
    /// Where the last letter ended.
    end: Option<(f64, f64)>,
    /// TeX draws an accent, and then its letter.
    accent: Option<char>,
}

/// Puts letters into words, cells and lines, by the gaps between them.
#[derive(Default)]
struct Layout {
    pages: Vec<Page>,
}

fn combining_form(accent: &str) -> Option<char> {
    let mut pairs = "`´ˆ˜¯˘˙¨˚˝ˇ¸".chars().zip(
        "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}"
            .chars(),
    );
    let (_, combining) = pairs.find(|(spacing, _)| accent.starts_with(*spacing))?;
    Some(combining)
}

impl Page {
    fn part_with(&mut self, gap: &str) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push_str(gap);
    }
}

impl OutputDev for Layout {
    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        self.pages.push(Page::default());
        Ok(())
    }

    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        spacing: f64,
        font_size: f64,
        letter: &str,
    ) -> Result<(), OutputError> {
        let Some(page) = self.pages.last_mut() else {
            return Ok(());
        };
        let accent = page.accent.take();
        let mut is_under_accent = false;
        if let Some((x, y)) = page.end {
            // Measured along the line and across it, as a page may be turned.
            let (right, up) = (place.m31 - x, place.m32 - y);
            let unit = (place.m11.powi(2) + place.m12.powi(2)) * font_size;
            let along = (right * place.m11 + up * place.m12) / unit;
            let across = ((up * place.m11 - right * place.m12) / unit).abs();
            match () {
                () if across > NEW_PARAGRAPH => page.part_with("\n\n"),
                () if across > NEW_LINE => page.part_with("\n"),
                () if along.abs() > NEW_CELL => page.part_with("\t"),
                () if along > NEW_WORD => page.part_with(" "),
                () => is_under_accent = along < -NEW_WORD,
            }
        }
        let accent = accent.filter(|_| is_under_accent);
        if accent.is_some() {
            page.text.pop();
        }
        for one in letter.chars().filter(|one| *one != '\0') {
            match one {
                '\u{fb00}'..='\u{fb06}' => page.text.extend(one.nfkc()),
                'ı' if accent.is_some() => page.text.push('i'),
                _ => page.text.push(one),
            }
        }
        page.text.extend(accent);
        page.accent = combining_form(letter);
        page.letters += 1;
        page.unknown_letters += usize::from(matches!(letter, "" | "\0" | "\u{fffd}"));
        let advance = width * font_size + spacing.min(NEW_WORD * font_size.abs());
        page.end = Some((
            place.m31 + place.m11 * advance,
            place.m32 + place.m12 * advance,
        ));
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
