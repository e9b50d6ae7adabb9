//! Power Fx, the formula language of declarative workflows.

mod calendar;
mod error;
mod eval;
mod locale;
mod message;
mod number;
mod syntax;
mod value;

pub use error::{EvalError, Fault, Faults, Problem, ProblemKind};
pub use message::{Content, ContentKind, Message, Role};
pub use value::{
    Choice, ChoiceSet, Dynamic, MAX_VALUE_DEPTH, MAX_VALUE_SIZE, Name, Record, Table, Value,
};
