//! A run's report as `baton run --json` prints it. A large table is turned into JSON a row at a time.

use baton_api::Report;
use baton_fx::{Record, Value};
use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};

pub struct WholeReport {
    /// It lacks the variables.
    pub report: Report,
    pub locals: Value,
}

impl From<Report> for WholeReport {
    fn from(report: Report) -> Self {
        let locals = Record::new().into();
        Self { report, locals }
    }
}

impl Serialize for WholeReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = serde_json::to_value(&self.report).map_err(S::Error::custom)?;
        let variables = Record::from_iter([("Local".into(), self.locals.clone())]).into();
        let mut map = serializer.serialize_map(None)?;
        for (name, field) in report.as_object().into_iter().flatten() {
            match name.as_str() {
                "variables" => map.serialize_entry(name, &AsJson(&variables))?,
                _ => map.serialize_entry(name, field)?,
            }
        }
        map.end()
    }
}

struct AsJson<'a>(&'a Value);

impl Serialize for AsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_columns = |row: &Value| matches!(row, Value::Record(row) if row.len() > 1);
        match self.0 {
            Value::Record(record) => {
                serializer.collect_map(record.iter().map(|(name, field)| (name, AsJson(field))))
            }
            Value::Table(table) if table.rows().iter().any(has_columns) => {
                serializer.collect_seq(table.rows().iter().map(AsJson))
            }
            other => other.to_json().serialize(serializer),
        }
    }
}
