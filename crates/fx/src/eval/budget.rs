//! The work that one evaluation may do.

use crate::error::{EvalError, Outcome};
use crate::value::MAX_VALUE_SIZE;

/// The units of work that one evaluation of a formula may spend.
///
/// A unit is about 16 bytes of new memory, or half of an operator or call.
pub const WORK_BUDGET: usize = 10_000_000;

const STEP: usize = 2;
const ROW: usize = 16;
const FIELD: usize = 4;
const BYTES_COPIED_PER_UNIT: usize = 16;
const BYTES_READ_PER_UNIT: usize = 32;
const BYTES_SCANNED_PER_UNIT: usize = 4;

pub(crate) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(WORK_BUDGET)
    }

    #[inline]
    pub fn spend(&mut self, units: usize) -> Outcome<()> {
        match self.0.checked_sub(units) {
            Some(left) => self.0 = left,
            None => return Err(exhausted().into()),
        }
        Ok(())
    }

    /// For operators, calls, comparisons, and rows that are visited or shared.
    #[inline]
    pub fn spend_on_steps(&mut self, count: usize) -> Outcome<()> {
        self.spend(count.saturating_mul(STEP))
    }

    /// For new records with one field.
    pub fn spend_on_rows(&mut self, count: usize) -> Outcome<()> {
        self.spend(count.saturating_mul(ROW))
    }

    pub fn spend_on_record(&mut self, fields: usize) -> Outcome<()> {
        self.spend(fields.saturating_mul(FIELD).saturating_add(ROW - FIELD))
    }

    /// For new text. Call it before allocating: it also enforces the size of a value.
    pub fn spend_on_text(&mut self, bytes: usize) -> Outcome<()> {
        if bytes > MAX_VALUE_SIZE {
            return Err(EvalError::too_large().into());
        }
        self.spend(bytes / BYTES_COPIED_PER_UNIT)
    }

    /// As [`Self::spend_on_text`], for text that is already `length` bytes long.
    pub fn spend_on_growth(&mut self, length: usize, added: usize) -> Outcome<()> {
        if length.saturating_add(added) > MAX_VALUE_SIZE {
            return Err(EvalError::too_large().into());
        }
        self.spend(1 + added / BYTES_COPIED_PER_UNIT)
    }

    /// For text that is searched, compared or measured in bulk.
    pub fn spend_on_reading(&mut self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / BYTES_READ_PER_UNIT)
    }

    /// For text that is examined one character at a time.
    pub fn spend_on_scan(&mut self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / BYTES_SCANNED_PER_UNIT)
    }
}

#[cold]
fn exhausted() -> EvalError {
    EvalError::new("the formula does too much work: it is past the limit of its work budget")
}
