//! Which field's value the caret is in, also in text that is half typed.

use baton_api::Span;
use baton_edit::EditableDocument;
use baton_lang::ActionIx;
use baton_lang::catalogue::{self, Field, Shape};
use baton_lang::yaml::{self, Data, Node};

/// What may be missing at the caret.
const CLOSERS: [&str; 9] = ["", "\"", "'", "}", "\"}", "'}", "]", "}}", "}]}"];
/// So many faulty lines above the caret are passed over.
const MOST_FAULTS: usize = 3;

pub(crate) struct Caret {
    /// The field's canonical key, or empty for one that the catalogue lacks.
    pub key: &'static str,
    pub shape: Shape,
    /// Where the value's text starts, inside any quotes.
    pub start: usize,
    pub quote: Option<char>,
    /// Where the innermost step around it starts.
    step_start: Option<usize>,
}

impl Caret {
    pub fn in_file(draft: &EditableDocument, offset: usize) -> Option<Self> {
        let fields = match draft.document.agent() {
            Some(_) => catalogue::AGENT,
            None => catalogue::WORKFLOW,
        };
        let mut search = Search {
            source: draft.text(),
            offset,
            step_start: None,
        };
        search.in_map(draft.node(&[])?, &Vec::from_iter(fields), "")
    }

    pub fn step(&self, draft: &EditableDocument) -> Option<ActionIx> {
        let mut actions = draft.program.actions.iter();
        (actions.position(|action| Some(action.span.start) == self.step_start)).map(ActionIx)
    }

    /// The value up to the caret, as YAML reads it, except that lines stay as they are.
    pub fn before(&self, source: &str, offset: usize) -> String {
        let raw = source.get(self.start..offset).unwrap_or("");
        match self.quote {
            Some('"') => {
                let parts = raw
                    .split("\\\\")
                    .map(|part| part.replace("\\\"", "\"").replace("\\n", "\n"));
                parts.collect::<Vec<_>>().join("\\")
            }
            Some(_) => raw.replace("''", "'"),
            None => raw.to_owned(),
        }
    }
}

struct Search<'a> {
    source: &'a str,
    offset: usize,
    step_start: Option<usize>,
}

impl Search<'_> {
    fn entry<'n>(&self, node: &'n Node) -> Option<&'n yaml::Entry> {
        let earlier = node
            .map()?
            .iter()
            .filter(|entry| entry.key_span.end < self.offset);
        earlier.max_by_key(|entry| entry.key_span.start)
    }

    fn item<'n>(&self, node: &'n Node) -> Option<&'n Node> {
        let earlier = node
            .list()?
            .iter()
            .filter(|item| item.span.start <= self.offset);
        earlier.max_by_key(|item| item.span.start)
    }

    fn in_map(&mut self, node: &Node, fields: &[&'static Field], prefix: &str) -> Option<Caret> {
        let entry = self.entry(node)?;
        let (path, value) = (format!("{prefix}{}", entry.key), &entry.value);
        if value.map().is_some() && catalogue::is_group(&path, fields) {
            return self.in_map(value, fields, &format!("{path}."));
        }
        let field = fields
            .iter()
            .find(|field| field.spellings().any(|spelling| spelling == path));
        let (key, shape) = field.map_or(("", Shape::Value), |field| (field.key, field.shape));
        match (shape, self.item(value)) {
            (Shape::Actions, Some(step)) => {
                self.step_start = Some(step.span.start);
                let common = || catalogue::COMMON.iter().collect();
                let fields = catalogue::kind_of(step).map_or_else(common, |kind| kind.all_fields());
                self.in_map(step, &fields, "")
            }
            (Shape::Rows(fields), Some(row)) if row.map().is_some() => {
                self.in_map(row, &Vec::from_iter(fields), "")
            }
            _ => self.in_value(value, entry.key_span.end, key, shape),
        }
    }

    fn in_value(
        &self,
        node: &Node,
        key_end: usize,
        key: &'static str,
        shape: Shape,
    ) -> Option<Caret> {
        let Span { start, end } = node.span;
        let is_template = matches!(shape, Shape::Template | Shape::Message);
        let (start, quote) = match &node.data {
            Data::List(_) => return self.in_value(self.item(node)?, key_end, key, shape),
            // YAML reads an unquoted hole as a map with one key.
            Data::Map(entries)
                if is_template
                    && entries
                        .iter()
                        .all(|entry| entry.value.is_null() && &*entry.key != "text") =>
            {
                (start..end)
                    .contains(&self.offset)
                    .then_some((start, None))?
            }
            Data::Map(_) => {
                let entry = self.entry(node)?;
                return self.in_value(&entry.value, entry.key_span.end, key, shape);
            }
            Data::Scalar { .. }
                if node.is_null()
                    && self
                        .source
                        .get(start..end)
                        .is_none_or(|raw| !raw.starts_with(char::is_alphabetic)) =>
            {
                let gap = self.source.get(key_end..self.offset)?.strip_prefix(": ")?;
                gap.bytes()
                    .all(|byte| byte == b' ')
                    .then_some((self.offset, None))?
            }
            Data::Scalar { .. } => match node.quote(self.source) {
                Some(quote) => (start + 1..end)
                    .contains(&self.offset)
                    .then_some((start + 1, Some(quote)))?,
                None => {
                    let gap = self.source.get(end.min(self.offset)..self.offset)?;
                    (start <= self.offset && gap.bytes().all(|byte| byte == b' '))
                        .then_some((start, None))?
                }
            },
        };
        Some(Caret {
            key,
            shape,
            start,
            quote,
            step_start: self.step_start,
        })
    }
}

/// The file as YAML that has every byte before `offset` in its place. What is open at the caret is
/// closed; failing that, what follows is dropped; and failing that, faulty lines above are blanked.
pub(crate) fn repaired(source: &str, offset: usize) -> Option<String> {
    let (head, tail) = source.split_at_checked(offset)?;
    let below = &tail[tail.find(['\r', '\n']).unwrap_or(tail.len())..];
    let mut head = head.to_owned();
    for _ in 0..=MOST_FAULTS {
        let fault = yaml::parse(&head)
            .err()
            .map_or(offset, |error| error.span.start);
        let line_start = head.rfind(['\r', '\n']).unwrap_or(0);
        let tails = [tail, below, ""].into_iter();
        let mut texts = tails.flat_map(|tail| CLOSERS.map(|closer| (closer, tail)));
        let found = texts.find_map(|(closer, tail)| {
            Some([&head, closer, tail].concat()).filter(|text| yaml::parse(text).is_ok())
        });
        if found.is_some() || fault >= line_start {
            return found;
        }
        let start = head[..fault].rfind(['\r', '\n']).map_or(0, |end| end + 1);
        let end = fault + head[fault..].find(['\r', '\n'])?;
        head.replace_range(start..end, &" ".repeat(end - start));
    }
    None
}
