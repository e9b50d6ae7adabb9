//! Power Fx, the formula language of declarative workflows.
//!
//! A formula passes through `syntax` (text to a tree), `bind` (names and types, giving a
//! `program`) and `eval`. Each function is declared once, in `library`. The crate does no I/O:
//! variables, the clock, the time zone and randomness come from a [`Host`].
//!
//! ```
//! use baton_fx::{Dialect, Formula, Host, Name, Value};
//!
//! struct Counter(i64);
//!
//! impl Host for Counter {
//!     fn read(&self, path: &[Name]) -> Option<(Value, usize)> {
//!         (&*path[0] == "count").then(|| (self.0.into(), 1))
//!     }
//!     fn now(&self) -> jiff::Timestamp {
//!         jiff::Timestamp::UNIX_EPOCH
//!     }
//!     fn random(&self) -> u64 {
//!         4
//!     }
//! }
//!
//! let formula = Formula::compile(r#"$"{count + 1} left""#, Dialect::Workflow).unwrap();
//! assert_eq!(formula.evaluate(&Counter(2)).unwrap().render(), "3 left");
//! ```

mod bind;
mod calendar;
mod error;
mod eval;
mod file;
mod format;
mod formula;
mod library;
mod locale;
mod message;
mod names;
mod number;
mod operands;
mod parts;
mod pattern;
mod program;
pub mod shape;
pub mod syntax;
pub mod typed;
mod types;
mod value;

#[cfg(feature = "world")]
pub use calendar::time_zone;
pub use error::{EvalError, Fault, Faults, Problem, ProblemKind};
pub use eval::WORK_BUDGET;
pub use file::File;
pub use format::{format_slip, formatted};
pub use formula::{Dialect, Formula, Host, Reference, eval_plain};
pub use library::{FunctionInfo, functions, takes_as_text};
pub use message::{Content, ContentKind, Message, Role};
pub use names::{enumeration_members, meant_by, spelled};
pub use syntax::{MAX_NESTING, in_words};
pub use value::{
    Choice, ChoiceSet, Dynamic, MAX_VALUE_DEPTH, MAX_VALUE_SIZE, Name, Record, Table, Value,
};
