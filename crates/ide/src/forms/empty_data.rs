//! What a condition makes of empty data. A formula takes it for 0, for no, or for a date long ago,
//! and so could pass by an approval. A check that is made in a form fails its step instead.

use super::Operator::*;
use super::{Clause, Condition, DataKind, DataType, Datum, Operand, Reading, Source, Wanted};

impl Clause {
    fn data(&self) -> impl Iterator<Item = &Datum> {
        let operand = self.operand.iter().filter_map(|operand| match operand {
            Operand::Data(datum) => Some(datum),
            _ => None,
        });
        [&self.subject].into_iter().chain(operand)
    }

    fn data_mut(&mut self) -> impl Iterator<Item = &mut Datum> {
        let operand = self.operand.iter_mut().filter_map(|operand| match operand {
            Operand::Data(datum) => Some(datum),
            _ => None,
        });
        let all = [&mut self.subject].into_iter().chain(operand);
        all.filter(|datum| datum.variable().is_some())
    }

    /// Whether empty data leaves it with no true answer. An empty text or list is a value like any other.
    pub(super) fn needs_data(&self, data: &DataType) -> bool {
        match self.operator {
            True | False => true,
            Greater | GreaterOrEqual | Less | LessOrEqual | Equal | NotEqual => {
                data.is_closed || self.wanted(data) != Wanted::Text
            }
            _ => false,
        }
    }

    /// Has it fail its step on empty data, or not.
    pub fn failing_if_empty(mut self, fails: bool) -> Self {
        for datum in self.data_mut() {
            datum.is_needed = fails && datum.reading != Reading::Count;
        }
        self
    }

    /// The same check against something else. Data is needed there if the check needs any.
    pub fn against(self, operand: Option<Operand>, data: &DataType) -> Self {
        let subject = self.subject.clone();
        let new = Self { operand, ..self };
        let fails = new.needs_data(data);
        Self {
            subject,
            ..new.failing_if_empty(fails)
        }
    }
}

impl Condition {
    /// Whether a row settles the whole condition when this data is empty.
    fn decides(&self, source: &Source) -> bool {
        let deciding = if self.is_any { Blank } else { NotBlank };
        let mut clauses = self.rows.iter().flatten();
        clauses.any(|clause| clause.operator == deciding && clause.subject.source == *source)
    }

    /// Whether the row fails its step on empty data. Absent where that is no question.
    pub fn fails_if_empty(&self, row: usize, data: &DataType) -> Option<bool> {
        let clause = self.rows.get(row)?.as_ref()?;
        let is_open = |datum: &&Datum| {
            datum.variable().is_some()
                && datum.reading != Reading::Count
                && !self.decides(&datum.source)
        };
        let open: Vec<_> = clause
            .data()
            .filter(is_open)
            .map(|datum| datum.is_needed)
            .collect();
        let is_asked = open.contains(&true) || !open.is_empty() && clause.needs_data(data);
        is_asked.then(|| !open.contains(&false))
    }

    /// After a change of its rows. Data that a row of its own checks for being empty is not needed,
    /// and is needed again once that row is gone.
    pub fn follow_change(&mut self, before: &Self) {
        let (after, unknown) = (self.clone(), DataType::from(DataKind::Unknown));
        for clause in self.rows.iter_mut().flatten() {
            // Of text, only a choice is compared exactly as a rule.
            let may_need =
                clause.needs_data(&unknown) || matches!(clause.operator, Equal | NotEqual);
            for datum in clause.data_mut() {
                if after.decides(&datum.source) {
                    datum.is_needed = false;
                } else if before.decides(&datum.source) {
                    datum.is_needed = may_need && datum.reading != Reading::Count;
                }
            }
        }
    }
}
