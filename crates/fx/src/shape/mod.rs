//! What a value may be, as far as that is known before a run.
//!
//! A shape never decides whether a formula compiles or what it gives. It serves the checker's notes
//! and the editor's suggestions.

mod calls;
mod choices;
mod infer;
mod words;

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use crate::syntax::Identifier;
use crate::value::{Name, Value};
pub use choices::{Choices, Constant, Strictness};
pub use infer::{Comparison, Observation, Observer, Operand, RowScope, infer};

/// A record with more fields than this, counted at every level, is unknown.
pub const MAX_FIELDS: usize = 2000;
/// So is one with records this deep inside it.
pub const MAX_DEPTH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Boolean,
    Date,
    Time,
    DateTime,
    /// Also stands for a field that is absent, which reads the same.
    Blank,
}

const BLANK: u16 = Kind::Blank.bit();
const UNKNOWN: u16 = 1 << 7;
/// Goes with `UNKNOWN`.
const PROSE: u16 = 1 << 8;

impl Kind {
    const fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// A set of alternatives: some kinds of scalar, a record, a table. By default it is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueShape {
    kinds: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    choices: Option<Arc<Choices>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    record: Option<Arc<RecordShape>>,
    /// Present if it may be a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    row: Option<Arc<ValueShape>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordShape {
    pub fields: IndexMap<Name, FieldShape>,
    /// Whether it may have other fields too.
    pub is_open: bool,
    weight: usize,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldShape {
    pub shape: ValueShape,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<Name>,
}

/// What comes of reading a field.
pub enum Lookup<'a> {
    Found(&'a FieldShape),
    /// Nothing speaks against it.
    Unknown,
    /// The record has no such field, so it reads as blank.
    Missing,
    /// The value is no record, so the formula fails.
    NoRecord,
}

impl Default for ValueShape {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl From<Kind> for ValueShape {
    fn from(kind: Kind) -> Self {
        Self::of_kinds(kind.bit())
    }
}

impl From<ValueShape> for FieldShape {
    fn from(shape: ValueShape) -> Self {
        Self {
            shape,
            description: None,
        }
    }
}

impl ValueShape {
    pub const UNKNOWN: Self = Self::of_kinds(UNKNOWN);
    /// Unknown, though likely to be text: what is made of a reply that nothing asked to be data.
    pub const PROSE: Self = Self::of_kinds(UNKNOWN | PROSE);
    pub const BLANK: Self = Self::of_kinds(BLANK);
    /// No value at all, such as a row of an empty table.
    pub const NOTHING: Self = Self::of_kinds(0);

    const fn of_kinds(kinds: u16) -> Self {
        Self {
            kinds,
            choices: None,
            record: None,
            row: None,
        }
    }

    pub fn record(fields: impl IntoIterator<Item = (Name, FieldShape)>, is_open: bool) -> Self {
        let fields: IndexMap<_, _> = fields.into_iter().take(MAX_FIELDS + 1).collect();
        let inner = || fields.values().map(|field| &field.shape);
        let weight = inner().map(Self::weight).sum();
        let depth = 1 + inner().map(Self::depth).max().unwrap_or(0);
        if weight > MAX_FIELDS || depth > MAX_DEPTH {
            return Self::UNKNOWN;
        }
        Self {
            record: Some(Arc::new(RecordShape {
                fields,
                is_open,
                weight,
                depth,
            })),
            ..Self::NOTHING
        }
    }

    /// A record of just these fields, each with a description.
    pub fn described<'a>(fields: impl IntoIterator<Item = (&'a str, Self, &'a str)>) -> Self {
        let field = |(name, shape, description): (&str, Self, &str)| {
            let description = Some(description.into());
            (name.into(), FieldShape { shape, description })
        };
        Self::record(fields.into_iter().map(field), false)
    }

    /// A record of which nothing more is known.
    pub fn any_record() -> Self {
        Self::record([], true)
    }

    pub fn table(row: Self) -> Self {
        Self {
            row: Some(Arc::new(row)),
            ..Self::NOTHING
        }
    }

    /// A table with the one column `Value`.
    pub fn column(item: Self) -> Self {
        Self::table(Self::record([("Value".into(), item.into())], false))
    }

    /// The table that lists such items: records are its rows, and the rest go in `Value`.
    pub fn list(item: Self) -> Self {
        match (&item.record, item.has_scalars() || item.row.is_some()) {
            _ if item.is_unknown() => Self::table(Self::UNKNOWN),
            (_, false) => Self::table(item),
            (None, true) => Self::column(item),
            (Some(_), true) => Self::table(Self::UNKNOWN),
        }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Blank => Self::BLANK,
            Value::Boolean(_) => Kind::Boolean.into(),
            Value::Text(_) | Value::Decimal(_) | Value::Float(_) => {
                Self::among([value], Strictness::Written)
            }
            Value::Record(record) => {
                let field = |(name, value): (&Name, _)| (name.clone(), Self::of(value).into());
                Self::record(record.iter().map(field), false)
            }
            Value::Table(table) => Self::table(Self::any_of(table.rows().iter().map(Self::of))),
            _ => Self::UNKNOWN,
        }
    }

    pub fn message() -> Self {
        static MESSAGE: LazyLock<ValueShape> = LazyLock::new(|| {
            let text = || ValueShape::from(Kind::Text);
            let one_of = |words: &[&str]| {
                let values: Vec<Value> = words.iter().map(|word| (*word).into()).collect();
                ValueShape::among(&values, Strictness::Only)
            };
            let kinds = one_of(&["Text", "ImageUrl", "ImageFile"]);
            let part = ValueShape::described([
                ("Type", kinds, "What the part is."),
                ("Value", text(), "The text, or the image's address."),
                ("MediaType", text().or_blank(), "Such as image/png."),
            ]);
            let roles = one_of(&["user", "assistant", "tool", "system"]);
            ValueShape::described([
                ("Text", text(), "What was said."),
                ("Role", roles, "Who said it."),
                (
                    "Author",
                    text().or_blank(),
                    "The agent's name, or the email of whoever answered.",
                ),
                ("Id", text(), "The message's id."),
                ("Metadata", ValueShape::any_record(), "Data kept with it."),
                ("Content", ValueShape::table(part), "Its text and images."),
                (
                    "Files",
                    ValueShape::table(ValueShape::file()).or_blank(),
                    "Its attachments.",
                ),
            ])
        });
        MESSAGE.clone()
    }

    pub fn file() -> Self {
        let text = || ValueShape::from(Kind::Text);
        ValueShape::described([
            ("Name", text(), "The file's name."),
            ("MediaType", text(), "Such as application/pdf."),
            ("Size", Kind::Number.into(), "In bytes."),
            ("Id", text(), "What the run knows the file by."),
        ])
    }

    pub fn is_file(&self) -> bool {
        let names = |shape: &Self| {
            Some(
                shape
                    .as_record()?
                    .fields
                    .keys()
                    .cloned()
                    .collect::<Vec<_>>(),
            )
        };
        names(self) == names(&Self::file())
    }

    pub fn is_unknown(&self) -> bool {
        self.kinds & UNKNOWN != 0
    }

    pub fn is_prose(&self) -> bool {
        self.kinds & PROSE != 0
    }

    /// False for a value that is unknown.
    pub fn may_be(&self, kind: Kind) -> bool {
        self.kinds & kind.bit() != 0
    }

    /// Whether it is of this kind, unless it is blank.
    pub fn is_only(&self, kind: Kind) -> bool {
        self.kinds & !BLANK == kind.bit() && self.record.is_none() && self.row.is_none()
    }

    pub fn has_scalars(&self) -> bool {
        self.kinds & !(BLANK | UNKNOWN | PROSE) != 0
    }

    /// Whether it is blank, if it is anything.
    pub fn is_vacant(&self) -> bool {
        self.kinds & !BLANK == 0 && self.record.is_none() && self.row.is_none()
    }

    pub fn choices(&self) -> Option<&Choices> {
        self.choices.as_deref()
    }

    pub fn as_record(&self) -> Option<&RecordShape> {
        self.record.as_deref()
    }

    /// The shape of its rows, if it may be a table.
    pub fn as_table(&self) -> Option<&Self> {
        self.row.as_deref()
    }

    /// About how much work it is to join it with another.
    pub fn weight(&self) -> usize {
        let record = self.as_record().map_or(0, |record| record.weight);
        let choices = self.choices().map_or(0, |choices| choices.values.len() / 8);
        1 + record + choices + self.as_table().map_or(0, Self::weight)
    }

    fn depth(&self) -> usize {
        let record = self.as_record().map_or(0, |record| record.depth);
        record.max(self.as_table().map_or(0, Self::depth))
    }

    pub fn or_blank(mut self) -> Self {
        if !self.is_unknown() {
            self.kinds |= BLANK;
        }
        self
    }

    pub fn not_blank(mut self) -> Self {
        self.kinds &= !BLANK;
        self
    }

    /// Unknown if they are so unlike that joining them would take far longer than reading them.
    pub fn any_of(shapes: impl IntoIterator<Item = Self>) -> Self {
        let (mut all, mut allowance) = (Self::NOTHING, 500usize);
        for next in shapes {
            let Some(left) = (allowance + 16 * next.weight()).checked_sub(all.weight()) else {
                return Self::UNKNOWN;
            };
            (all, allowance) = (all.join(&next), left);
        }
        all
    }

    /// A value that is either.
    pub fn join(&self, other: &Self) -> Self {
        if self.is_unknown() || other.is_unknown() {
            let is_prose = |shape: &Self| shape.is_prose() || shape.is_vacant();
            return match is_prose(self) && is_prose(other) {
                true => Self::PROSE,
                false => Self::UNKNOWN,
            };
        }
        let record = match (&self.record, &other.record) {
            (Some(a), Some(b)) if !Arc::ptr_eq(a, b) => match a.join(b).record {
                None => return Self::UNKNOWN,
                record => record,
            },
            (a, b) => a.clone().or_else(|| b.clone()),
        };
        let row = match (&self.row, &other.row) {
            (Some(a), Some(b)) if !Arc::ptr_eq(a, b) => Some(Arc::new(a.join(b))),
            (a, b) => a.clone().or_else(|| b.clone()),
        };
        Self {
            kinds: self.kinds | other.kinds,
            choices: choices::join(self, other),
            record,
            row,
        }
    }

    pub fn lookup(&self, name: &str) -> Lookup<'_> {
        match self.as_record() {
            _ if self.is_unknown() || self.is_vacant() => Lookup::Unknown,
            None => Lookup::NoRecord,
            Some(record) => match record.get(name) {
                Some(field) => Lookup::Found(field),
                None if record.is_open => Lookup::Unknown,
                None => Lookup::Missing,
            },
        }
    }

    /// What reading a field gives. After a mistake that is unknown, so that it is reported once.
    pub fn field(&self, name: &str) -> Self {
        match self.lookup(name) {
            Lookup::Found(field) if self.may_be(Kind::Blank) => field.shape.clone().or_blank(),
            Lookup::Found(field) => field.shape.clone(),
            _ if self.is_vacant() => self.clone(),
            _ => Self::UNKNOWN,
        }
    }

    /// A row of it, where it is used as a table.
    pub fn row(&self) -> Self {
        match self.as_table() {
            Some(row) => row.clone(),
            None if self.is_vacant() => Self::NOTHING,
            None => Self::UNKNOWN,
        }
    }

    /// An item of it as a loop sees it: a row with only a `Value` column is unwrapped.
    pub fn item(&self) -> Self {
        let row = self.row();
        let Some(record) = row.as_record() else {
            return row;
        };
        let mut others = record.fields.iter().filter(|(name, _)| &***name != "Value");
        match record.fields.get("Value") {
            Some(_) if record.fields.len() == 1 && !record.is_open => row.field("Value"),
            Some(value) if others.all(|(_, field)| field.shape.may_be_absent()) => {
                row.join(&value.shape)
            }
            _ => row,
        }
    }

    fn may_be_absent(&self) -> bool {
        self.is_unknown() || self.may_be(Kind::Blank)
    }

    /// The record after a write at a path inside it. A blank on the way becomes a record.
    pub fn with(&self, path: &[Name], value: Self) -> Self {
        let Some((name, rest)) = path.split_first() else {
            return value;
        };
        let base = match self.as_record() {
            _ if self.is_unknown() => Self::any_record(),
            None => Self::record([], false),
            Some(record) if self.may_be(Kind::Blank) => record.join(&RecordShape::empty()),
            Some(_) => self.clone(),
        };
        let Some(record) = base.as_record() else {
            return Self::UNKNOWN;
        };
        let mut fields = record.fields.clone();
        let field = (fields.entry(name.clone())).or_insert_with(|| record.other_field().into());
        field.shape = field.shape.with(rest, value);
        Self::record(fields, record.is_open)
    }
}

impl RecordShape {
    fn empty() -> Self {
        Self {
            fields: IndexMap::new(),
            is_open: false,
            weight: 0,
            depth: 1,
        }
    }

    /// A message also answers to `role` and `text`.
    pub fn get(&self, name: &str) -> Option<&FieldShape> {
        let has = |name: &&str| self.fields.contains_key(*name);
        let is_message = || ["Role", "Text", "Content"].iter().all(has);
        self.fields.get(name).or_else(|| match name {
            "role" if is_message() => self.fields.get("Role"),
            "text" if is_message() => self.fields.get("Text"),
            _ => None,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.keys().map(|name| &**name)
    }

    /// What a field that is not listed holds.
    fn other_field(&self) -> ValueShape {
        match self.is_open {
            true => ValueShape::UNKNOWN,
            false => ValueShape::BLANK,
        }
    }

    fn join(&self, other: &Self) -> ValueShape {
        let with = |other: &Self, name: &Name, field: &FieldShape| {
            let twin = other.fields.get(name);
            let shape = twin.map_or_else(|| other.other_field(), |twin| twin.shape.clone());
            let joined = FieldShape {
                shape: field.shape.join(&shape),
                description: (field.description.clone()).or_else(|| twin?.description.clone()),
            };
            (name.clone(), joined)
        };
        let own = (self.fields.iter()).map(|(name, field)| with(other, name, field));
        let rest = (other.fields.iter())
            .filter(|(name, _)| !self.fields.contains_key(*name))
            .map(|(name, field)| with(self, name, field));
        ValueShape::record(own.chain(rest), self.is_open || other.is_open)
    }
}
