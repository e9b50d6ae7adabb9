//! Edits of a workflow file that leave the rest of its text alone.
//!
//! Every edit changes a [`Tree`] that remembers where its parts were written. The difference is
//! spliced into the text, the text is read again, and the edit is refused unless that gives the
//! intended tree.

mod approvals;
mod choices;
mod document;
mod emit;
mod evaluation;
mod fields;
mod guards;
mod history;
mod lines;
mod patch;
pub mod positions;
mod redraft;
mod references;
mod rename;
mod starters;
mod steps;
mod tidy;
mod tree;
mod triggers;
mod typing;

pub use approvals::WayOut;
pub use choices::{Choice, is_unnamed_choice};
pub use document::{Edit, EditableDocument};
pub use evaluation::{CheckRow, EvaluationForm};
pub use fields::{Target, has_lanes, qualified, typed_as_text};
pub use guards::{Need, guarded, is_guard_message};
pub use history::History;
pub use rename::{Symbol, Use};
pub use tree::{Address, Content, Key, Tree, child};
pub use typing::Typing;

/// Why an edit was not made, as a sentence.
pub type Refusal = String;
