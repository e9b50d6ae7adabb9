use std::fmt;
use std::sync::{Arc, LazyLock};

use super::{Measure, Name, Record, Value};

static VALUE_COLUMN: LazyLock<Name> = LazyLock::new(|| "Value".into());

/// Rows, each a record or Blank. A change copies the table only if it is shared.
#[derive(Clone, Default)]
pub struct Table(Arc<Rows>);

#[derive(Clone, Default)]
struct Rows {
    rows: Vec<Value>,
    measure: Measure,
}

impl Table {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn rows(&self) -> &[Value] {
        &self.0.rows
    }

    pub fn len(&self) -> usize {
        self.0.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.rows.is_empty()
    }

    pub fn push(&mut self, row: Value) {
        self.insert(self.len(), row);
    }

    /// Adds a row before `index`, or at the end if there is no such row.
    pub fn insert(&mut self, index: usize, row: Value) {
        let Rows { rows, measure } = Arc::make_mut(&mut self.0);
        measure.add(Measure::of(&row));
        rows.insert(index.min(rows.len()), row);
    }

    /// Takes a row out. Gives Blank, and changes nothing, if there is no such row.
    pub fn remove(&mut self, index: usize) -> Value {
        if index >= self.len() {
            return Value::Blank;
        }
        let Rows { rows, measure } = Arc::make_mut(&mut self.0);
        let row = rows.remove(index);
        measure.remove(Measure::of(&row), rows.iter());
        row
    }

    /// Replaces a row. Changes nothing if there is no such row.
    pub fn replace(&mut self, index: usize, row: Value) {
        if index < self.len() {
            let Rows { rows, measure } = Arc::make_mut(&mut self.0);
            measure.add(Measure::of(&row));
            let old = std::mem::replace(&mut rows[index], row);
            measure.remove(Measure::of(&old), rows.iter());
        }
    }

    /// The row that holds an item: a record is its own row, anything else goes in `Value`.
    pub fn row_of(item: Value) -> Value {
        match item {
            Value::Record(_) => item,
            other => Self::value_row(other),
        }
    }

    /// The item that a row holds: a row with only a `Value` column is unwrapped.
    pub fn item_of(row: &Value) -> Value {
        Self::lone_value(row).unwrap_or(row).clone()
    }

    pub(crate) fn value_row(item: Value) -> Value {
        Value::Record(Record::from_iter([(VALUE_COLUMN.clone(), item)]))
    }

    pub(crate) fn lone_value(row: &Value) -> Option<&Value> {
        match row {
            Value::Record(record) if record.len() == 1 => record.get("Value"),
            _ => None,
        }
    }

    /// Whether it is a plain list: no row has a column but `Value`.
    pub(crate) fn is_list(&self) -> bool {
        let is_item = |row: &Value| row.is_blank() || Self::lone_value(row).is_some();
        self.rows().iter().all(is_item)
    }

    /// A table of items. Records, and blanks among them, are rows as they stand; any other list
    /// has the one column `Value`.
    pub fn of_items(items: Vec<Value>) -> Self {
        let mut filled = items.iter().filter(|item| !item.is_blank()).peekable();
        if filled.peek().is_some() && filled.all(|item| matches!(item, Value::Record(_))) {
            items.into_iter().collect()
        } else {
            items.into_iter().map(Self::value_row).collect()
        }
    }

    pub(super) fn measure(&self) -> &Measure {
        &self.0.measure
    }
}

impl FromIterator<Value> for Table {
    fn from_iter<I: IntoIterator<Item = Value>>(rows: I) -> Self {
        let rows: Vec<Value> = rows.into_iter().collect();
        let mut measure = Measure::default();
        for row in &rows {
            measure.add(Measure::of(row));
        }
        Self(Arc::new(Rows { rows, measure }))
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.rows() == other.rows()
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().fmt(formatter)
    }
}
