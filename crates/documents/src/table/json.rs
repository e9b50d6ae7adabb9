//! A list of records in JSON.

use baton_fx::{Name, Value};
use indexmap::IndexSet;
use serde_json::Value as Json;

use super::{Grid, Line, Source, listed};
use crate::Error;

pub(super) fn grid(text: &str) -> Result<(Vec<Name>, Grid), Error> {
    let json: Json = serde_json::from_str(text)
        .map_err(|cause| Error::Table(format!("it is not valid JSON: {cause}")))?;
    let mut notes = Vec::new();
    let fields = json.as_object().into_iter().flatten();
    let lists: Vec<_> = fields.filter(|(_, field)| field.is_array()).collect();
    let list = match lists[..] {
        [] => &json,
        [(name, list)] => {
            notes.push(format!("The rows are those of `{name:.60}`."));
            list
        }
        _ => {
            let names = listed(lists.iter().map(|(name, _)| name));
            return Err(Error::Table(format!(
                "it has several lists: {names}; read it as text, and pick one with `ParseJSON`"
            )));
        }
    };
    let Value::Table(table) = Value::from_json(list) else {
        return Err(Error::Table("it holds no list".to_owned()));
    };
    (Value::Table(table.clone()).check_limits())
        .map_err(|limit| Error::Table(limit.to_string()))?;
    let records = table.rows().iter().zip(1..);
    let records = records.filter_map(|(row, number)| match row {
        Value::Record(record) => Some((record, number)),
        _ => None,
    });
    let fields = records.clone().flat_map(|(record, _)| record.iter());
    let names: IndexSet<Name> = fields.map(|(name, _)| name.clone()).collect();
    let lines = records.map(|(record, number)| Line {
        number,
        cells: (names.iter())
            .map(|name| record.get(name).cloned().unwrap_or_default())
            .collect(),
    });
    let grid = Grid {
        lines: lines.collect(),
        source: Source::Json,
        notes,
    };
    Ok((names.into_iter().collect(), grid))
}
