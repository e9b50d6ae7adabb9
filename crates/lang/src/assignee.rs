//! Whom a step's questions are for.

use baton_api::Span;
use baton_fx::Value;

use crate::Expr;

const MOST_ASSIGNEES: usize = 100;
const LONGEST_NAME: usize = 254;

#[derive(Debug, Clone)]
pub struct Assignee {
    pub value: Expr,
    pub span: Span,
}

/// Each reads on from "`assignee` ".
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum AssigneeError {
    #[error("names nobody, so the question cannot be asked")]
    Nobody,
    #[error("must be an email, a group, or a table of them, not {0}")]
    WrongType(&'static str),
    #[error(
        "has `{0:.80}`, which is not one plain address such as name@example.com; commas go between several"
    )]
    NoEmail(String),
    #[error("has a name of more than one line, or of more than {LONGEST_NAME} characters")]
    NoName,
    #[error("names more than {MOST_ASSIGNEES}; put them in a group")]
    TooMany,
}

/// The emails and groups, in lower case. There is at least one.
pub fn assignees(value: &Value) -> Result<Vec<String>, AssigneeError> {
    let written: Vec<String> = match value {
        // A row is never split, so a group with a comma in its name can be given too.
        Value::Table(table) => table.rows().iter().map(cell).collect::<Result<_, _>>()?,
        single => text(single)?.split(',').map(str::to_owned).collect(),
    };
    let mut names = Vec::new();
    for name in written.iter().map(|name| name.trim().to_lowercase()) {
        if name.contains(char::is_control) || name.chars().count() > LONGEST_NAME {
            return Err(AssigneeError::NoName);
        }
        if name.contains('@') && !is_email(&name) {
            return Err(AssigneeError::NoEmail(name));
        }
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
        if names.len() > MOST_ASSIGNEES {
            return Err(AssigneeError::TooMany);
        }
    }
    match names.is_empty() {
        true => Err(AssigneeError::Nobody),
        false => Ok(names),
    }
}

fn cell(row: &Value) -> Result<String, AssigneeError> {
    match row {
        Value::Record(record) if record.len() == 1 => {
            record.iter().map(|(_, value)| text(value)).collect()
        }
        Value::Record(_) => Err(AssigneeError::WrongType("a table with several columns")),
        other => text(other),
    }
}

fn text(value: &Value) -> Result<String, AssigneeError> {
    match value {
        Value::Blank | Value::Text(_) | Value::Decimal(_) | Value::Float(_) => Ok(value.render()),
        other => Err(AssigneeError::WrongType(other.type_name())),
    }
}

fn is_email(name: &str) -> bool {
    let is_odd = |letter: char| letter.is_whitespace() || "<>,;\"@".contains(letter);
    let is_part = |part: &str| !part.is_empty() && !part.contains(is_odd);
    (name.split_once('@')).is_some_and(|(user, host)| is_part(user) && is_part(host))
}
