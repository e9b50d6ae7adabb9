//! Calls a function: evaluates and converts its arguments, and maps it over columns.

use super::{Context, Number};
use crate::calendar;
use crate::error::{ErrorKind, Outcome, fail, hold, invalid, raise, raise_all};
use crate::library::{Eager, Implementation, Param, Rule, Signature};
use crate::program::{Call, Detail};
use crate::types::Type;
use crate::value::{Choice, Table, Value};

/// Evaluated arguments, none of them an error. Blank, or an absent one, reads as zero or empty.
#[derive(Clone, Copy)]
pub(crate) struct Args<'a>(pub &'a [Value]);

impl<'a> Args<'a> {
    pub fn has(self, index: usize) -> bool {
        index < self.0.len()
    }

    pub fn get(self, index: usize) -> &'a Value {
        self.0.get(index).unwrap_or(&Value::Blank)
    }

    pub fn text(self, index: usize) -> &'a str {
        self.get(index).as_text().unwrap_or_default()
    }

    pub fn number(self, index: usize) -> Number {
        Number::of(self.get(index)).unwrap_or(Number::ZERO)
    }

    pub fn float(self, index: usize) -> f64 {
        self.number(index).float()
    }

    pub fn whole(self, index: usize) -> i64 {
        self.number(index).whole()
    }

    /// A date or time, as milliseconds since day zero.
    pub fn millis(self, index: usize) -> i64 {
        calendar::millis(self.get(index)).unwrap_or(0)
    }

    pub fn choice(self, index: usize) -> Option<Choice> {
        match self.get(index) {
            Value::Choice(choice) => Some(*choice),
            _ => None,
        }
    }

    /// Whether an argument is the named member of an enumeration, or includes it.
    pub fn is(self, index: usize, member: &str) -> bool {
        self.choice(index).is_some_and(|choice| choice.is(member))
    }
}

impl Context<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Outcome {
        let value = match call.function.implementation() {
            Implementation::Lazy(run) => run(self, call),
            Implementation::Eager(run) => {
                let args = self.evaluate_all(&call.args)?;
                self.call_eager(*run, call, args)
            }
        }?;
        value.check_limits()?;
        raise(value)
    }

    fn call_eager(&mut self, run: Eager, call: &Call, mut args: Vec<Value>) -> Outcome {
        let Rule::Scalar(signature) = &call.function.declaration().rule else {
            raise_all(&args)?;
            return run(self, Args(&args));
        };
        let is_table = |arg: &Value| matches!(arg, Value::Table(_));
        match &call.detail {
            Detail::Tables(tables) => self.call_on_columns(run, signature, &args, tables),
            _ if signature.on_columns && args.iter().any(is_table) => {
                self.call_on_columns(run, signature, &args, &[])
            }
            _ => self.call_scalar(run, signature, &mut args),
        }
    }

    fn call_scalar(&mut self, run: Eager, signature: &Signature, args: &mut [Value]) -> Outcome {
        self.budget.spend_on_steps(2)?;
        let is_float = |(index, arg): (usize, &Value)| {
            matches!(
                (signature.param(index), arg),
                (Param::Number, Value::Float(_))
            )
        };
        let as_float = args.iter().enumerate().any(is_float);
        for (index, arg) in args.iter_mut().enumerate() {
            let wanted = match signature.param(index) {
                Param::Number if as_float => Type::Float,
                Param::Moment if calendar::millis(arg).is_some() => continue,
                param => param.static_type(),
            };
            *arg = hold(self.convert(arg, &wanted))?;
            if let (Value::Text(text), Type::Text) = (&*arg, wanted) {
                self.budget.spend_on_reading(text.len())?;
            }
        }
        raise_all(&*args)?;
        let result = run(self, Args(args))?;
        self.budget
            .spend_on_text(result.as_text().map_or(0, str::len))?;
        Ok(result)
    }

    /// Calls a function once for each row of the single-column tables among its arguments.
    fn call_on_columns(
        &mut self,
        run: Eager,
        signature: &Signature,
        args: &[Value],
        typed_as_table: &[bool],
    ) -> Outcome {
        let mut lengths = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            match arg {
                Value::Table(table) => lengths.push(table.len()),
                _ if typed_as_table.get(index) == Some(&true) => return Ok(arg.clone()),
                _ => {}
            }
        }
        let mut rows = Table::new();
        for row in 0..lengths.iter().copied().max().unwrap_or(0) {
            self.budget.spend_on_record(args.len())?;
            if let Some(failed) = args.iter().find_map(|arg| failed_row(arg, row)) {
                rows.push(failed.clone());
                continue;
            }
            let cells = args
                .iter()
                .map(|arg| column_cell(arg, row))
                .collect::<Outcome<Vec<_>>>();
            let result = cells.and_then(|mut cells| self.call_scalar(run, signature, &mut cells));
            rows.push(Table::value_row(hold(result)?));
        }
        Ok(rows.into())
    }
}

fn column_cell(arg: &Value, index: usize) -> Outcome {
    let Value::Table(table) = arg else {
        return Ok(arg.clone());
    };
    match table.rows().get(index) {
        None => Err(fail(
            ErrorKind::NotApplicable,
            "the tables have different numbers of rows",
        )),
        Some(Value::Record(record)) if record.len() > 1 => {
            Err(invalid("expected a table with one column"))
        }
        Some(Value::Record(record)) => Ok(record
            .iter()
            .next()
            .map(|(_, cell)| cell.clone())
            .unwrap_or_default()),
        Some(other) => Ok(other.clone()),
    }
}

fn failed_row(arg: &Value, index: usize) -> Option<&Value> {
    let Value::Table(table) = arg else {
        return None;
    };
    table
        .rows()
        .get(index)
        .filter(|row| matches!(row, Value::Error(_)))
}
