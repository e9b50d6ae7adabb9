//! Compiling and running formulas.

use std::ops::Range;
use std::sync::Arc;

use crate::bind::{self, Program};
use crate::error::{EvalError, Problem, ProblemKind, hold};
use crate::eval::Context;
use crate::syntax;
use crate::types::Type;
use crate::value::{Name, Notation, Value};

/// Which names and functions a formula may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Power Fx alone, with no variables.
    Plain,
    /// Free names are the host's variables, and the message functions exist.
    Workflow,
}

/// Everything that a formula can learn from outside.
pub trait Host {
    /// The value of a prefix of `path`, and how many segments that prefix has.
    /// `None` means that the name is unknown, which fails the formula.
    fn read(&self, path: &[Name]) -> Option<(Value, usize)>;

    /// Asked at most once in an evaluation.
    fn now(&self) -> jiff::Timestamp;

    /// The zone that dates and times are in.
    fn time_zone(&self) -> jiff::tz::TimeZone {
        jiff::tz::TimeZone::UTC
    }

    fn random(&self) -> u64;
}

/// A dotted path that starts at a name which the formula itself does not define.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub path: Vec<Name>,
    /// Bytes of the source.
    pub span: Range<usize>,
    /// Whether the first name could be a column of a table that is known only when running.
    pub in_row_scope: bool,
}

/// A formula that has been parsed and checked, ready to run any number of times.
#[derive(Clone, Debug)]
pub struct Formula {
    source: Arc<str>,
    dialect: Dialect,
    program: Arc<Program>,
}

impl Formula {
    /// Compiles `source`, which has no leading `=`.
    pub fn compile(source: &str, dialect: Dialect) -> Result<Formula, Vec<Problem>> {
        let tree = syntax::parse(source).map_err(|problem| vec![*problem])?;
        let program = Arc::new(bind::bind(&tree, dialect)?);
        Ok(Self {
            source: source.into(),
            dialect,
            program,
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The paths that the formula may ask its host for, in the order they are written.
    pub fn references(&self) -> &[Reference] {
        &self.program.references
    }

    pub fn has_calls(&self) -> bool {
        self.program.has_calls
    }

    /// The [`Value::type_name`] of any result but Blank, if that is known without running.
    pub fn result_kind(&self) -> Option<&'static str> {
        match &self.program.result {
            Type::Any | Type::Blank | Type::Dynamic => None,
            Type::Guid | Type::Color | Type::Choice(_) => Some(Type::Text.name()),
            known => Some(known.name()),
        }
    }

    /// Runs the formula. An error value, even one inside a record or table, is an `Err`.
    ///
    /// Parsed JSON comes back as records and tables, and a GUID, color or enumeration member as
    /// text, so the result holds no variant of [`Value`] after `Table`.
    pub fn evaluate(&self, host: &dyn Host) -> Result<Value, EvalError> {
        let mut context = Context::new(host, self.dialect);
        let outcome = match context.evaluate(&self.program.root) {
            Ok(value) if !value.is_transient() => return Ok(value),
            outcome => outcome.and_then(|value| value.settled(&mut context.budget)),
        };
        let value = outcome.map_err(|stop| EvalError::new(stop.message()))?;
        value.check_limits().map(|()| value)
    }
}

/// Runs plain Power Fx and gives the result as a compact literal, which may be `Error(...)`.
/// Passing a limit while running is a problem of kind [`ProblemKind::Limit`].
pub fn eval_plain(source: &str, host: &dyn Host) -> Result<String, Vec<Problem>> {
    let formula = Formula::compile(source, Dialect::Plain)?;
    match hold(Context::new(host, Dialect::Plain).evaluate(&formula.program.root)) {
        Ok(value) => Ok(value.written(Notation::Compact)),
        Err(stop) => Err(vec![Problem::new(
            ProblemKind::Limit,
            0..source.len(),
            stop.message(),
        )]),
    }
}
