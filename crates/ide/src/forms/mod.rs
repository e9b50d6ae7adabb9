//! Formulas as a form shows them to somebody who is no programmer: data as chips, and conditions as
//! rows. A formula that has no such form is not read at all, and so is left as it is.

mod agent_step;
mod available;
mod comparisons;
mod condition;
mod datum;
mod empty_data;
mod formats;
mod unfinished;
mod wording;

pub use available::{Available, DataKind, DataType, Origin, with_seen_fields};
pub use comparisons::{Comparison, Wanted};
pub use condition::{Clause, Condition, Operand, Operator, Row};
pub use datum::{Datum, Reading, Shift, Source, Style};
pub use formats::Format;
pub use unfinished::is_unfinished;
pub use wording::{Chip, Wording};
