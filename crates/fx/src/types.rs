//! Static types, and which of them convert to which.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::value::{ChoiceSet, MAX_VALUE_DEPTH, Name, Value};

/// A type with more fields than this, counted at every level, is left to be found when running.
/// Types share their parts, so a short formula could otherwise make one too large to compare.
const MAX_WEIGHT: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Known only when running: a workflow's variables, and what is made from them.
    Any,
    /// The type of `Blank()` and `Error(...)`, which fits everywhere.
    Blank,
    Boolean,
    Decimal,
    Float,
    Text,
    Date,
    Time,
    DateTime,
    Guid,
    Color,
    Choice(ChoiceSet),
    Dynamic,
    Record(Fields),
    Table(Fields),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fields {
    types: Arc<IndexMap<Name, Type>>,
    weight: usize,
    depth: usize,
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Type> {
        self.types.get(name)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &Type)> {
        self.types.iter()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.types.keys().map(|name| &**name)
    }

    /// How many fields there are, at every level.
    pub fn weight(&self) -> usize {
        self.weight
    }

    pub fn to_map(&self) -> IndexMap<Name, Type> {
        (*self.types).clone()
    }

    /// The type of the only column.
    pub fn single(&self) -> Option<&Type> {
        self.types.values().next().filter(|_| self.types.len() == 1)
    }

    fn union(&self, later: &Self) -> Option<Type> {
        let mut types = self.to_map();
        for (name, ty) in later.iter() {
            let merged = types
                .get(name)
                .map_or(Some(ty.clone()), |first| first.union(ty))?;
            types.insert(name.clone(), merged);
        }
        Some(Type::record(types))
    }
}

impl Type {
    pub fn record(fields: impl IntoIterator<Item = (Name, Type)>) -> Self {
        let types: IndexMap<Name, Type> = fields.into_iter().collect();
        let nested = || types.values().filter_map(Self::fields);
        let weight = types.len() + nested().map(|fields| fields.weight).sum::<usize>();
        let depth = 1 + nested().map(|fields| fields.depth).max().unwrap_or(0);
        if weight > MAX_WEIGHT || depth > MAX_VALUE_DEPTH {
            return Self::Any;
        }
        Self::Record(Fields {
            types: Arc::new(types),
            weight,
            depth,
        })
    }

    /// A table with the one column `Value`.
    pub fn column(item: Type) -> Self {
        Self::record([("Value".into(), item)]).rows()
    }

    /// The table whose rows have this type.
    pub fn rows(&self) -> Self {
        match self {
            Self::Record(fields) => Self::Table(fields.clone()),
            Self::Blank => Self::Table(Fields::default()),
            _ => Self::Any,
        }
    }

    /// The table that lists items of this type: records are rows, the rest go in `Value`.
    pub fn list(&self) -> Self {
        match self {
            Self::Any | Self::Record(_) => self.rows(),
            item => Self::column(item.clone()),
        }
    }

    pub fn fields(&self) -> Option<&Fields> {
        match self {
            Self::Record(fields) | Self::Table(fields) => Some(fields),
            _ => None,
        }
    }

    /// The type of a scalar. Records, tables and errors give `Any`.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Blank => Self::Blank,
            Value::Boolean(_) => Self::Boolean,
            Value::Decimal(_) => Self::Decimal,
            Value::Float(_) => Self::Float,
            Value::Text(_) => Self::Text,
            Value::Date(_) | Value::TimedDate(_) => Self::Date,
            Value::Time(_) | Value::Duration(_) => Self::Time,
            Value::DateTime(_) => Self::DateTime,
            Value::Guid(_) => Self::Guid,
            Value::Color(_) => Self::Color,
            Value::Choice(choice) => Self::Choice(choice.set()),
            Value::Dynamic(_) => Self::Dynamic,
            Value::Record(_) | Value::Table(_) | Value::Error(_) => Self::Any,
        }
    }

    /// The same words as [`Value::type_name`].
    pub fn name(&self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Blank => "blank",
            Self::Boolean => "a Boolean",
            Self::Decimal | Self::Float => "a number",
            Self::Text => "text",
            Self::Date => "a date",
            Self::Time => "a time",
            Self::DateTime => "a date and time",
            Self::Guid => "a GUID",
            Self::Color => "a color",
            Self::Choice(set) => set.description(),
            Self::Dynamic => "a dynamic value",
            Self::Record(_) => "a record",
            Self::Table(_) => "a table",
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Decimal | Self::Float)
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self, Self::Date | Self::Time | Self::DateTime)
    }

    /// Whether the type alone rules nothing out.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Any | Self::Blank)
    }

    /// Whether a scalar of this type is converted where `wanted` is needed.
    pub fn converts_to(&self, wanted: &Self) -> bool {
        let is_quantity = self.is_number() || self.is_temporal();
        match (self, wanted) {
            _ if self == wanted || self.is_open() => true,
            (_, Self::Any) => true,
            (_, Self::Record(_) | Self::Table(_)) => false,
            (_, Self::Choice(_) | Self::Dynamic | Self::Blank) => false,
            (Self::Dynamic, _) => true,
            (Self::Text, _) => *wanted != Self::Color,
            (Self::Choice(ChoiceSet::Color), Self::Color) => true,
            (Self::Choice(ChoiceSet::ErrorKind), Self::Decimal | Self::Float) => true,
            (Self::Boolean | Self::Guid | Self::Choice(_), Self::Text) => true,
            (Self::Boolean, _) => wanted.is_number(),
            (_, Self::Boolean) => self.is_number(),
            (_, Self::Guid | Self::Color) => false,
            _ => is_quantity,
        }
    }

    /// The type of a choice between the two: the first one's, with the fields of both.
    pub fn union(&self, later: &Self) -> Option<Self> {
        match (self, later) {
            _ if self == later => Some(self.clone()),
            (Self::Any, _) | (_, Self::Any) => Some(Self::Any),
            (Self::Blank, other) | (other, Self::Blank) => Some(other.clone()),
            (Self::Record(first), Self::Record(later)) => first.union(later),
            (Self::Table(first), Self::Table(later)) => Some(first.union(later)?.rows()),
            (Self::Choice(ChoiceSet::Color), Self::Color) => Some(Self::Color),
            (Self::Dynamic, other) if self.converts_to(other) => Some(other.clone()),
            _ => later.converts_to(self).then(|| self.clone()),
        }
    }
}
