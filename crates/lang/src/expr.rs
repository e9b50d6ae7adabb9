//! What a field holds, compiled once.

use baton_fx::{Formula, Name, Table, Value};

/// Stands in a condition for what is not filled in yet. No variable has that name, so the workflow
/// does not run, where `false` would quietly take a branch.
pub const UNFINISHED: &str = "'to be filled in'";

#[derive(Debug, Clone)]
pub enum Expr {
    Literal(Value),
    Formula(Formula),
    Record(Vec<(Name, Expr)>),
    List(Vec<Expr>),
    /// Pieces rendered to text and joined.
    Template(Vec<Expr>),
    /// The minimal dialect's `${name}`: a `Local`, else an input, else the text as written.
    Placeholder(Name),
}

impl Default for Expr {
    fn default() -> Self {
        Self::Literal(Value::Blank)
    }
}

impl Expr {
    pub fn literal(value: impl Into<Value>) -> Self {
        Self::Literal(value.into())
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match self {
            Self::Literal(value) => Some(value),
            _ => None,
        }
    }
}

/// A list as a table: records are its rows, and any other list has the one column `Value`.
pub fn table_of(items: Vec<Value>) -> Value {
    Table::of_items(items).into()
}

/// Reads a condition. A flag is more lenient: it also takes `yes`, `no`, `1` and `0` as text.
pub fn truth_of(value: &Value, is_flag: bool) -> Option<bool> {
    match value {
        Value::Blank => Some(false),
        Value::Boolean(truth) => Some(*truth),
        Value::Text(text) => match text.trim().to_ascii_lowercase().as_str() {
            "true" => Some(true),
            "false" => Some(false),
            "yes" | "1" if is_flag => Some(true),
            "no" | "0" if is_flag => Some(false),
            _ => None,
        },
        other => other.as_f64().map(|number| number != 0.0),
    }
}
