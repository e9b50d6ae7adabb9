//! YAML as a tree that remembers where each part was written.

mod bare_formulas;
mod parse;

use std::ops::Range;

use baton_api::Span;
use baton_fx::{Name, Record, Value};

pub use bare_formulas::bare_formulas;
pub use parse::{YamlError, parse};

#[derive(Debug, Clone)]
pub struct Node {
    /// What an alias or a merge key brings in keeps the place of its anchor.
    pub span: Span,
    pub data: Data,
}

#[derive(Debug, Clone)]
pub enum Data {
    /// Only a `plain` scalar, one with no quotes, can be a number, a Boolean or null.
    Scalar {
        text: Name,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: Name,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(&self.data, Data::Scalar { text, plain: true }
            if matches!(&**text, "" | "~" | "null" | "Null" | "NULL"))
    }

    /// A scalar as it was written, unless it is null.
    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::Scalar { text, .. } if !self.is_null() => Some(text),
            _ => None,
        }
    }

    pub fn list(&self) -> Option<&[Node]> {
        match &self.data {
            Data::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn map(&self) -> Option<&[Entry]> {
        match &self.data {
            Data::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.map()?.iter().find(|entry| &*entry.key == key)
    }

    /// The value of a key, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let value = &self.entry(key)?.value;
        (!value.is_null()).then_some(value)
    }

    /// The node as data, by YAML 1.2's rules. Formulas stay text.
    pub fn value(&self) -> Value {
        match &self.data {
            _ if self.is_null() => Value::Blank,
            Data::Scalar { text, plain } => plain
                .then(|| plain_value(text))
                .flatten()
                .unwrap_or_else(|| Value::Text(text.clone())),
            Data::List(items) => crate::table_of(items.iter().map(Node::value).collect()),
            Data::Map(entries) => {
                let fields = entries.iter().map(|e| (e.key.clone(), e.value.value()));
                fields.collect::<Record>().into()
            }
        }
    }

    /// The node as JSON, by the same rules.
    pub fn json(&self) -> serde_json::Value {
        match &self.data {
            Data::Scalar { .. } => self.value().to_json(),
            Data::List(items) => items.iter().map(Node::json).collect(),
            Data::Map(entries) => entries.iter().map(|e| (&*e.key, e.value.json())).collect(),
        }
    }

    /// Whether it is a number that would not be shown as it is written, such as `0150`.
    pub fn is_respelt(&self) -> bool {
        let is_other = |text| matches!(self.value(), number @ (Value::Decimal(_) | Value::Float(_)) if number.render() != text);
        self.text().is_some_and(is_other)
    }

    /// The quotation mark around the scalar, if it has one.
    pub fn quote(&self, source: &str) -> Option<char> {
        let raw = source.get(self.span.start..self.span.end)?;
        let is_plain = matches!(self.data, Data::Scalar { plain: true, .. });
        // A block has no quotes of its own, though its text may start and end with one.
        let is_quote = |mark: &char| "\"'".contains(*mark) && raw.ends_with(*mark);
        (raw.chars().next()).filter(|mark| !is_plain && is_quote(mark) && Some(raw) != self.text())
    }

    /// `text` as it must be written inside this scalar.
    pub fn escaped(&self, source: &str, text: &str) -> String {
        escaped(self.quote(source), text)
    }

    /// Where in the file these bytes of the scalar's text were written.
    pub fn locate(&self, source: &str, ranges: &[Range<usize>]) -> Vec<Span> {
        let raw = source.get(self.span.start..self.span.end).unwrap_or("");
        let text = self.text().unwrap_or("");
        let plain = matches!(self.data, Data::Scalar { plain: true, .. });
        let places = (raw != text).then(|| align(text, raw, plain));
        let place = |range: &Range<usize>| {
            let (start, end) = match &places {
                None => (range.start, range.end),
                Some(places) => {
                    let start = places.get(range.start)?.start;
                    let last = range.end.checked_sub(1).and_then(|last| places.get(last));
                    (start, last.map_or(start, |last| last.end.max(start)))
                }
            };
            raw.get(start..end)?;
            Some(Span {
                start: self.span.start + start,
                end: self.span.start + end,
            })
        };
        ranges
            .iter()
            .map(|range| place(range).unwrap_or(self.span))
            .collect()
    }
}

/// `text` as it must be written between such quotation marks.
pub fn escaped(quote: Option<char>, text: &str) -> String {
    match quote {
        Some('"') => text.replace('\\', "\\\\").replace('"', "\\\""),
        Some(_) => text.replace('\'', "''"),
        None => text.to_owned(),
    }
}

/// The line that a byte is on, counted from 1.
pub fn line_of(source: &str, offset: usize) -> usize {
    let before = source.char_indices().take_while(|(at, _)| *at < offset);
    before.filter(|(at, _)| ends_line(source, *at)).count() + 1
}

/// A line may end in LF, CR LF or CR.
pub(crate) fn ends_line(source: &str, at: usize) -> bool {
    matches!(source.as_bytes()[at..], [b'\n', ..] | [b'\r'])
        || matches!(source.as_bytes()[at..], [b'\r', next, ..] if next != b'\n')
}

fn plain_value(text: &str) -> Option<Value> {
    let radix = |prefix, radix| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    let numeric = |c: char| c.is_ascii_digit() || "+-.eE".contains(c);
    match text {
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ if text.chars().all(numeric) && text.parse::<f64>().is_ok() => Value::parse_number(text),
        _ => radix("0x", 16).or_else(|| radix("0o", 8)).map(Value::from),
    }
}

/// For each byte of `text`, where its character is in `raw`, which is quoted, escaped, indented or folded.
fn align(text: &str, raw: &str, plain: bool) -> Vec<Range<usize>> {
    let quote = raw
        .chars()
        .next()
        .filter(|c| !plain && "\"'".contains(*c) && raw.ends_with(*c));
    let mut at = usize::from(quote.is_some());
    let mut places = Vec::with_capacity(text.len() + 1);
    for wanted in text.chars() {
        let escape = |c| quote == Some('"') && c == '\\';
        let found =
            |c: char| c == wanted || escape(c) || c.is_whitespace() && wanted.is_whitespace();
        let Some(skipped) = raw.get(at..).and_then(|rest| rest.find(found)) else {
            return places;
        };
        at += skipped;
        let length = match (quote, &raw.as_bytes()[at..]) {
            (Some('"'), [b'\\', b'x', ..]) => 4,
            (Some('"'), [b'\\', b'u', ..]) => 6,
            (Some('"'), [b'\\', b'U', ..]) => 10,
            (Some('"'), [b'\\', ..]) | (Some('\''), [b'\'', b'\'', ..]) => 2,
            _ => wanted.len_utf8(),
        };
        places.extend(std::iter::repeat_n(at..at + length, wanted.len_utf8()));
        at += length;
    }
    places.push(at..at);
    places
}
