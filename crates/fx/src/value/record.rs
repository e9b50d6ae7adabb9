use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::{Measure, Name, Value};

/// Up to this many fields, a scan is faster and smaller than a hash table.
const SCAN_LIMIT: usize = 16;

/// Named values in the order they were added. A change copies the record only if it is shared.
#[derive(Clone, Default)]
pub struct Record(Arc<Fields>);

#[derive(Clone, Default)]
struct Fields {
    entries: Vec<(Name, Value)>,
    index: Option<Box<Index>>,
    measure: Measure,
}

#[derive(Clone)]
struct Index(HashMap<Name, usize>);

impl Fields {
    fn position(&self, name: &str) -> Option<usize> {
        match &self.index {
            Some(index) => index.0.get(name).copied(),
            None => self.entries.iter().position(|(key, _)| **key == *name),
        }
    }

    fn push(&mut self, name: Name, value: Value) -> usize {
        let position = self.entries.len();
        self.measure.add(Measure::of(&value));
        self.measure.size = self.measure.size.saturating_add(name.len());
        if position == SCAN_LIMIT {
            let names = self.entries.iter().map(|(key, _)| key.clone());
            self.index = Some(Box::new(Index(names.zip(0..).collect())));
        }
        if let Some(index) = &mut self.index {
            index.0.insert(name.clone(), position);
        }
        self.entries.push((name, value));
        position
    }

    fn change<R>(&mut self, position: usize, change: impl FnOnce(&mut Value) -> R) -> R {
        let value = &mut self.entries[position].1;
        let before = Measure::of(value);
        let result = change(value);
        let after = Measure::of(value);
        self.measure.add(after);
        // The changed value is tried first: it is usually still the deepest.
        let values = self.entries.iter().map(|(_, value)| value);
        let changed = std::iter::once(&self.entries[position].1);
        self.measure.remove(before, changed.chain(values));
        result
    }

    fn set(&mut self, name: Name, value: Value) {
        match self.position(&name) {
            Some(position) => self.change(position, |slot| *slot = value),
            None => drop(self.push(name, value)),
        }
    }
}

impl Record {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.position(name).map(|at| &self.0.entries[at].1)
    }

    /// Replaces a field where it stands, or adds it at the end.
    pub fn set(&mut self, name: Name, value: Value) {
        Arc::make_mut(&mut self.0).set(name, value);
    }

    /// Changes a field in place, adding it as Blank first if it is absent.
    pub fn update<R>(&mut self, name: &Name, change: impl FnOnce(&mut Value) -> R) -> R {
        let fields = Arc::make_mut(&mut self.0);
        let position = match fields.position(name) {
            Some(position) => position,
            None => fields.push(name.clone(), Value::Blank),
        };
        fields.change(position, change)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &Value)> + Clone {
        self.0.entries.iter().map(|(name, value)| (name, value))
    }

    pub fn len(&self) -> usize {
        self.0.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.entries.is_empty()
    }

    pub(crate) fn of<const N: usize>(fields: [(&str, Value); N]) -> Self {
        let named = fields.into_iter().map(|(name, value)| (name.into(), value));
        named.collect()
    }

    pub(super) fn measure(&self) -> &Measure {
        &self.0.measure
    }
}

impl FromIterator<(Name, Value)> for Record {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut fields = Fields::default();
        fields.entries.reserve_exact(entries.size_hint().0);
        for (name, value) in entries {
            fields.set(name, value);
        }
        Self(Arc::new(fields))
    }
}

/// The order of fields does not matter.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.len() == other.len()
                && self
                    .iter()
                    .all(|(name, value)| other.get(name) == Some(value)))
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}
