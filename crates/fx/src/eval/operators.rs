//! Operators, decided by the values that they meet.

use std::cmp::Ordering;

use super::convert::{out_of_range, temporal};
use super::{Context, Number};
use crate::calendar::{self, DAY};
use crate::error::{ErrorKind, Outcome, Stop, both, fail, hold, invalid};
use crate::operands;
use crate::program::{Node, Step};
use crate::syntax::{Binary, Unary};
use crate::types::Type;
use crate::value::{Choice, ChoiceSet, Table, Value};

/// The order of two numbers or dates, where Blank is zero.
pub(crate) fn order(left: &Value, right: &Value) -> Ordering {
    let quantity = |value: &Value| match value {
        Value::Choice(choice) => Number::from(i64::from(choice.number())),
        _ => (Number::of(value))
            .or_else(|| calendar::millis(value).map(Number::days))
            .unwrap_or(Number::ZERO),
    };
    match (calendar::millis(left), calendar::millis(right)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => quantity(left).compare(quantity(right)),
    }
}

pub(crate) fn contains_ignoring_case(text: &str, part: &str) -> bool {
    text.to_lowercase().contains(&part.to_lowercase())
}

fn is_float(value: &Value) -> bool {
    matches!(value, Value::Float(_))
}

fn calculate(left: Number, operator: Binary, right: Number) -> Outcome {
    match operator {
        Binary::Add => left.plus(right),
        Binary::Subtract => left.minus(right),
        Binary::Multiply => left.times(right),
        Binary::Divide => left.over(right),
        _ => left.power(right),
    }
    .map(Value::from)
}

fn holds(ordering: Ordering, operator: Binary) -> bool {
    match operator {
        Binary::Equal => ordering.is_eq(),
        Binary::NotEqual => ordering.is_ne(),
        Binary::Less => ordering.is_lt(),
        Binary::LessOrEqual => ordering.is_le(),
        Binary::Greater => ordering.is_gt(),
        _ => ordering.is_ge(),
    }
}

impl Context<'_> {
    pub(super) fn unary(&mut self, operator: Unary, operand: &Node) -> Outcome {
        let value = self.evaluate(operand)?;
        self.apply_unary(operator, &value)
    }

    fn apply_unary(&mut self, operator: Unary, value: &Value) -> Outcome {
        match (operator, calendar::millis(value)) {
            (Unary::Not, _) => Ok((!self.truth(value)?).into()),
            (Unary::Negate, Some(millis)) => temporal(-millis, &Type::of(value)),
            (Unary::Negate, None) => Ok(self.number(value, is_float(value))?.negated().into()),
            (Unary::Percent, _) => Ok(self
                .number(value, is_float(value))?
                .over(100.into())?
                .into()),
        }
    }

    pub(super) fn chain(&mut self, first: &Node, mut steps: &[Step]) -> Outcome {
        let mut left = self.evaluate(first);
        while let [step, ..] = steps {
            if let Err(Stop::Abort(_)) = left {
                break;
            }
            let mut taken = 1;
            left = match step.operator {
                Binary::And | Binary::Or => self.logical(left, step),
                Binary::Join => {
                    taken = steps
                        .iter()
                        .take_while(|step| step.operator == Binary::Join)
                        .count();
                    self.join_steps(left, &steps[..taken])
                }
                _ => {
                    let right = self.evaluate(&step.right);
                    self.apply(left, step, right)
                }
            };
            steps = &steps[taken..];
        }
        left
    }

    fn logical(&mut self, left: Outcome, step: &Step) -> Outcome {
        let left = self.truth(&left?)?;
        let is_decided = left == (step.operator == Binary::Or);
        Ok(if is_decided {
            left
        } else {
            self.test(&step.right)?
        }
        .into())
    }

    /// A run of `&` is joined at once, so that its cost is linear.
    fn join_steps(&mut self, left: Outcome, steps: &[Step]) -> Outcome {
        let mut parts = vec![hold(left)?];
        for step in steps {
            parts.push(hold(self.evaluate(&step.right))?);
        }
        match Choice::join_all(&parts) {
            Some(options) => Ok(options),
            None => self.join(&parts),
        }
    }

    fn apply(&mut self, left: Outcome, step: &Step, right: Outcome) -> Outcome {
        use Binary::{Add, Divide, ExactIn, In, Multiply, Power, Subtract};
        let operator = step.operator;
        if let Add | Subtract | Multiply | Divide | Power = operator {
            if let (Ok(Value::Decimal(left)), Ok(Value::Decimal(right))) = (&left, &right) {
                return calculate(Number::Decimal(*left), operator, Number::Decimal(*right));
            }
            let mut sides = [hold(left)?, hold(right)?];
            for (side, zero) in sides
                .iter_mut()
                .zip(step.zeros.iter().flat_map(|zeros| &**zeros))
            {
                if side.is_blank() {
                    *side = zero.clone();
                }
            }
            return self.arithmetic(&sides[0], operator, &sides[1]);
        }
        let (left, right) = both(left, right)?;
        match operator {
            In | ExactIn => self.contains(&right, &left, operator == ExactIn),
            _ => self.compare(&left, operator, &right),
        }
        .map(Value::Boolean)
    }

    fn arithmetic(&mut self, left: &Value, operator: Binary, right: &Value) -> Outcome {
        let moments = (calendar::millis(left), calendar::millis(right));
        if matches!(operator, Binary::Add | Binary::Subtract) && moments != (None, None) {
            return self.date_arithmetic(left, operator, right);
        }
        let as_float = operator == Binary::Power || is_float(left) || is_float(right);
        let (left, right) = both(self.number(left, as_float), self.number(right, as_float))?;
        calculate(left, operator, right)
    }

    /// Adds or subtracts where one side is a date or a time. A number counts days.
    fn date_arithmetic(&mut self, left: &Value, operator: Binary, right: &Value) -> Outcome {
        let mut position = |value: &Value| match calendar::millis(value) {
            Some(millis) => Ok(millis),
            None => {
                calendar::length(self.number(value, true)?.float(), DAY).ok_or_else(out_of_range)
            }
        };
        let types = (Type::of(left), Type::of(right));
        let is_moment_taken_away = operator == Binary::Subtract
            && match types {
                (Type::Date | Type::DateTime, _) | (Type::Time, Type::Time) | (Type::Any, _) => {
                    false
                }
                (_, ref right) => right.is_temporal(),
            };
        if is_moment_taken_away {
            let message = format!(
                "cannot subtract {} from {}",
                right.type_name(),
                left.type_name()
            );
            return Err(fail(ErrorKind::NotSupported, message));
        }
        let (left, right) = both(position(left), position(right))?;
        let millis = if operator == Binary::Add {
            left + right
        } else {
            left - right
        };
        match operands::arithmetic(&types.0, operator, &types.1) {
            None => Err(invalid(operands::MISPLACED_DATE)),
            Some(Type::Decimal) => Ok(Number::days(millis).into()),
            Some(result) => temporal(millis, &result),
        }
    }

    pub fn compare(&mut self, left: &Value, operator: Binary, right: &Value) -> Outcome<bool> {
        let is_equality = matches!(operator, Binary::Equal | Binary::NotEqual);
        let answer = |equal: bool| Ok(equal == (operator == Binary::Equal));
        match (left, right) {
            (Value::Decimal(left), Value::Decimal(right)) => {
                return Ok(holds(left.cmp(right), operator));
            }
            (Value::Text(left), Value::Text(right)) if is_equality => {
                self.budget.spend_on_reading(left.len().min(right.len()))?;
                return answer(left == right);
            }
            (Value::Blank, other) | (other, Value::Blank) if is_equality => {
                return answer(other.is_blank());
            }
            (Value::Dynamic(_), _) | (_, Value::Dynamic(_)) => {
                let (left, right) = both(self.like(left, right), self.like(right, left))?;
                return self.compare(&left, operator, &right);
            }
            _ => {}
        }
        let types = [Type::of(left), Type::of(right)];
        if types.contains(&Type::Any) || !operands::comparable(&types[0], operator, &types[1]) {
            return Err(invalid(operands::not_comparable(
                left.type_name(),
                operator,
                right.type_name(),
            )));
        }
        let shared = [Type::Guid, Type::Color, Type::Boolean]
            .into_iter()
            .find(|ty| types.contains(ty));
        match (shared, left, right) {
            (Some(shared), ..) => {
                answer(self.convert(left, &shared)? == self.convert(right, &shared)?)
            }
            (_, Value::Choice(a), Value::Choice(b))
                if is_equality && a.set() != ChoiceSet::Color =>
            {
                answer(a == b)
            }
            _ => Ok(holds(order(left, right), operator)),
        }
    }

    /// Parsed JSON takes the type of what it is compared with.
    fn like(&mut self, value: &Value, other: &Value) -> Outcome {
        match (value, Type::of(other)) {
            (Value::Dynamic(_), Type::Dynamic | Type::Any) => self.plain(value),
            (Value::Dynamic(_), Type::Blank) => self.convert(value, &Type::Decimal),
            (Value::Dynamic(_), wanted) => self.convert(value, &wanted),
            _ => Ok(value.clone()),
        }
    }

    fn contains(&mut self, within: &Value, item: &Value, exact: bool) -> Outcome<bool> {
        match within {
            Value::Table(table) => return self.has_item(table, item, exact),
            Value::Dynamic(dynamic) if self.in_workflow() && dynamic.items().is_ok() => {
                let table = self.plain(within)?;
                return self.contains(&table, item, exact);
            }
            Value::Blank if matches!(item, Value::Record(_)) => return Ok(false),
            _ => {}
        }
        let (part, text) = both(self.text(item), self.text(within))?;
        self.budget
            .spend_on_reading((text.len() + part.len()) * if exact { 1 } else { 4 })?;
        Ok(if exact {
            text.contains(&*part)
        } else {
            contains_ignoring_case(&text, &part)
        })
    }

    fn has_item(&mut self, table: &Table, item: &Value, exact: bool) -> Outcome<bool> {
        for row in table.rows() {
            self.budget.spend_on_steps(2)?;
            let candidate = match (item, row) {
                (Value::Record(_), _) | (_, Value::Blank | Value::Error(_)) => row,
                (_, Value::Record(record)) if record.len() == 1 => {
                    record.iter().next().map_or(row, |(_, value)| value)
                }
                _ => return Err(invalid("`in` needs text or a table with one column")),
            };
            if self.is_same_item(item, candidate, exact)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An item that cannot take the type of a cell is simply not that cell.
    fn is_same_item(&mut self, item: &Value, cell: &Value, exact: bool) -> Outcome<bool> {
        if let (Value::Record(_) | Value::Table(_), _) | (_, Value::Blank | Value::Error(_)) =
            (item, cell)
        {
            self.budget.spend_on_scan(item.size().min(cell.size()))?;
            return Ok(item == cell);
        }
        let same = self
            .convert(item, &Type::of(cell))
            .and_then(|item| match (&item, cell) {
                (Value::Text(item), Value::Text(cell)) if !exact => {
                    self.budget
                        .spend_on_reading(4 * (item.len() + cell.len()))?;
                    Ok(item.to_lowercase() == cell.to_lowercase())
                }
                _ => self.compare(&item, Binary::Equal, cell),
            });
        Ok(hold(same.map(Value::Boolean))? == Value::Boolean(true))
    }
}
