//! Edits of a table. An event holds the rows that change, never the table.

use baton_fx::{MAX_VALUE_SIZE, Record, Table, Value};
use baton_lang::{TableEdit, TableOperation};

use crate::Change;
use crate::builder::{Attempt, EventBuilder};
use crate::convert::same;

impl EventBuilder<'_> {
    pub(super) fn edit_table(&mut self, edit: &TableEdit) -> Attempt<()> {
        let item = edit.item.as_ref().map(|item| self.eval(item)).transpose()?;
        let index = edit
            .index
            .as_ref()
            .map(|index| self.whole_number(index, "index"))
            .transpose()?
            .flatten();
        let (rows, size) = match self.thread.memory.at(&edit.table)? {
            Some(value @ Value::Table(table)) => (table.rows(), value.size()),
            None | Some(Value::Blank) => (&[][..], 0),
            Some(other) => {
                return Err(
                    format!("`{}` is {}, not a table", edit.table, other.type_name()).into(),
                );
            }
        };
        let places = rows.len() + usize::from(edit.operation == TableOperation::Add);
        if let Some(index) = index.filter(|index| *index >= places as u64) {
            return Err(format!(
                "the index {index} is out of range, as `{}` has {} rows",
                edit.table,
                rows.len()
            )
            .into());
        }
        let (index, path) = (index.map(|index| index as usize), edit.table.clone());
        let row = Table::row_of(item.clone().unwrap_or_default());
        if size + row.size() > MAX_VALUE_SIZE {
            return Err(
                format!("`{path}` would be larger than the limit of 64 MiB for a value").into(),
            );
        }
        Value::from(Table::from_iter([row.clone()])).check_limits()?;
        let shares_key = |key: &str| {
            let wanted = match &item {
                Some(Value::Record(_)) => row.field(key).unwrap_or_default(),
                scalar => scalar.clone().unwrap_or_default(),
            };
            if wanted.is_blank() {
                return Err(format!("the item has no value for the key `{key}`"));
            }
            let key = key.to_owned();
            Ok(move |other: &Value| same(&other.field(&key).unwrap_or_default(), &wanted))
        };
        let all = |matches: &dyn Fn(&Value) -> bool| {
            (0..rows.len())
                .filter(|place| matches(&rows[*place]))
                .collect()
        };
        let take = |place: Option<usize>| match place {
            Some(place) => (
                Some(Change::Remove(path.clone(), vec![place])),
                rows[place].clone(),
            ),
            None => (None, Value::Blank),
        };
        let (change, result) = match edit.operation {
            TableOperation::Add => (Some(Change::Insert(path, index, row.clone())), row),
            TableOperation::Clear => (Some(Change::Set(path, Table::new().into())), Value::Blank),
            TableOperation::TakeFirst => take((!rows.is_empty()).then_some(0)),
            TableOperation::TakeLast => take(rows.len().checked_sub(1)),
            TableOperation::Update | TableOperation::AddOrUpdate => {
                let place = match &edit.key {
                    Some(key) if index.is_none() => rows.iter().position(shares_key(key)?),
                    _ => index,
                };
                let change = match place {
                    Some(place) => Some(Change::Replace(path, place, row.clone())),
                    None => (edit.operation == TableOperation::AddOrUpdate)
                        .then(|| Change::Insert(path, None, row.clone())),
                };
                (change, row)
            }
            TableOperation::Remove => {
                let places: Vec<usize> = match (&item, &edit.key) {
                    (None, _) => index.into_iter().collect(),
                    (Some(Value::Table(unwanted)), _) => {
                        all(&|row| unwanted.rows().iter().any(|other| same(row, other)))
                    }
                    (Some(_), Some(key)) => all(&shares_key(key)?),
                    (Some(_), None) => rows
                        .iter()
                        .position(|other| same(other, &row))
                        .into_iter()
                        .collect(),
                };
                (Some(Change::Remove(path, places)), Record::new().into())
            }
        };
        self.event.changes.extend(change);
        self.store(&edit.result, || result)
    }
}
