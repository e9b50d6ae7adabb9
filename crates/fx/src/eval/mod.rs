//! Runs a program.

mod arithmetic;
mod budget;
mod calls;
pub(crate) mod convert;
mod operators;
mod scopes;

pub(crate) use arithmetic::Number;
pub(crate) use budget::Budget;
pub use budget::WORK_BUDGET;
pub(crate) use calls::Args;
pub(crate) use operators::{contains_ignoring_case, order};
pub(crate) use scopes::{Overload, cell, select};

use std::cell::OnceCell;
use std::sync::Arc;

use jiff::tz::TimeZone;

use crate::calendar;
use crate::error::{ErrorKind, Outcome, fail, hold, raise_all};
use crate::formula::{Dialect, Host};
use crate::locale::Locale;
use crate::program::{Items, Node};
use crate::types::Type;
use crate::value::{Name, Table, Value};

/// Loading a language costs this many steps.
const LOCALE_STEPS: usize = 5000;

/// The state of one evaluation.
pub(crate) struct Context<'a> {
    host: &'a dyn Host,
    dialect: Dialect,
    pub budget: Budget,
    scopes: Vec<scopes::Scope>,
    now: Option<i64>,
    zone: OnceCell<TimeZone>,
    /// The budget pays for only a few.
    locales: Vec<(String, Option<Arc<Locale>>)>,
}

impl<'a> Context<'a> {
    pub fn new(host: &'a dyn Host, dialect: Dialect) -> Self {
        Self {
            host,
            dialect,
            budget: Budget::new(),
            scopes: Vec::new(),
            now: None,
            zone: OnceCell::new(),
            locales: Vec::new(),
        }
    }

    pub fn in_workflow(&self) -> bool {
        self.dialect == Dialect::Workflow
    }

    /// Milliseconds since day zero; the same throughout an evaluation.
    pub fn utc_now(&mut self) -> i64 {
        *self
            .now
            .get_or_insert_with(|| calendar::millis_of_timestamp(self.host.now()))
    }

    /// The same moment in local time.
    pub fn now(&mut self) -> i64 {
        calendar::to_local(self.utc_now(), self.zone())
    }

    pub fn zone(&self) -> &TimeZone {
        self.zone.get_or_init(|| self.host.time_zone())
    }

    /// The language with a tag, or en-US for none.
    pub fn locale(&mut self, tag: &str) -> Outcome<Arc<Locale>> {
        self.budget.spend_on_scan(tag.len())?;
        let known = self.locales.iter().position(|(known, _)| known == tag);
        let place = known.unwrap_or(self.locales.len());
        if known.is_none() {
            self.budget.spend_on_steps(LOCALE_STEPS)?;
            self.locales.push((tag.into(), Locale::find(tag)));
        }
        self.locales[place].1.clone().ok_or_else(|| {
            let message = format!("the language {} is not known", convert::excerpt(tag));
            fail(ErrorKind::BadLanguageCode, message)
        })
    }

    pub fn random(&mut self) -> u64 {
        self.host.random()
    }

    /// An error value is always an `Err` here; only fields and rows hold one as a value.
    pub fn evaluate(&mut self, node: &Node) -> Outcome {
        self.budget.spend_on_steps(1)?;
        match node {
            Node::Constant(value) => Ok(value.clone()),
            Node::Row(scope) => self.row(*scope),
            Node::Read(read) => self.read(read),
            Node::Fields(base, names) => self.fields(base, names),
            Node::Unary(operator, operand) => self.unary(*operator, operand),
            Node::Chain(first, steps) => self.chain(first, steps),
            Node::Interpolation(parts) => self.interpolation(parts),
            Node::Record(fields) => self.record(fields),
            Node::Table(items, kind) => self.table_literal(items, *kind),
            Node::Convert(inner, wanted) => self.evaluate_as(inner, wanted),
            Node::Call(call) => self.call(call),
        }
    }

    /// Evaluates each node, holding errors as values.
    pub fn evaluate_all(&mut self, nodes: &[Node]) -> Outcome<Vec<Value>> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            values.push(hold(self.evaluate(node))?);
        }
        Ok(values)
    }

    pub fn evaluate_as(&mut self, node: &Node, wanted: &Type) -> Outcome {
        let value = self.evaluate(node)?;
        let converted = self.convert(&value, wanted)?;
        Ok(converted.check_limits().map(|()| converted)?)
    }

    /// Evaluates a condition.
    pub fn test(&mut self, node: &Node) -> Outcome<bool> {
        let value = self.evaluate(node)?;
        self.truth(&value)
    }

    fn fields(&mut self, base: &Node, names: &[Name]) -> Outcome {
        self.budget.spend(names.len())?;
        select(self.evaluate(base)?, names)
    }

    fn interpolation(&mut self, parts: &[Node]) -> Outcome {
        let parts = self.evaluate_all(parts)?;
        self.join(&parts)
    }

    /// Joins values as `&` does.
    pub fn join(&mut self, parts: &[Value]) -> Outcome {
        raise_all(parts)?;
        let mut joined = String::new();
        for part in parts {
            let text = self.text(part)?;
            self.append(&mut joined, &text)?;
        }
        Ok(joined.into())
    }

    /// Adds to text that is being built, within the budget and the limit on a value's size.
    pub fn append(&mut self, text: &mut String, more: &str) -> Outcome<()> {
        self.budget.spend_on_growth(text.len(), more.len())?;
        text.push_str(more);
        Ok(())
    }

    fn record(&mut self, fields: &[(Name, Node)]) -> Outcome {
        self.budget.spend_on_record(fields.len())?;
        let mut entries = Vec::with_capacity(fields.len());
        for (name, node) in fields {
            entries.push((name.clone(), hold(self.evaluate(node))?));
        }
        let record = Value::Record(entries.into_iter().collect());
        Ok(record.check_limits().map(|()| record)?)
    }

    fn table_literal(&mut self, items: &[Node], kind: Items) -> Outcome {
        let items = self.evaluate_all(items)?;
        let table = self.list(items, kind)?;
        Ok(table.check_limits().map(|()| table)?)
    }

    /// Makes a table of items. Among records, Blank and errors are rows as they stand.
    pub fn list(&mut self, items: Vec<Value>, kind: Items) -> Outcome {
        let is_record = |item: &Value| matches!(item, Value::Record(_));
        let has_records = kind == Items::Records || items.iter().any(is_record);
        let is_row = |item: &Value| {
            has_records && matches!(item, Value::Record(_) | Value::Blank | Value::Error(_))
        };
        self.budget
            .spend_on_rows(1 + items.iter().filter(|item| !is_row(item)).count())?;
        let row = |item| {
            if is_row(&item) {
                item
            } else {
                Table::value_row(item)
            }
        };
        Ok(Value::Table(items.into_iter().map(row).collect()))
    }
}
