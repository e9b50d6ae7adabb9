//! Workflow and agent files: from text to a checked program.
//!
//! [`Document::read`] needs only the text, and always gives as much as it could make out.
//! [`Document::check`] adds the problems that depend on other files and on the operator's settings.

mod address;
mod agent;
mod arguments;
mod assignee;
pub mod catalogue;
mod check;
mod check_context;
mod column_type;
mod document;
mod expr;
mod facts;
mod files;
mod foundry;
mod graph;
mod json_schema;
pub mod limits;
mod model_names;
mod op;
mod outline;
mod pairing;
mod path;
mod plain_words;
mod problems;
mod program;
mod read;
mod recurrence;
mod reference;
mod secret;
mod shapes;
mod step_cap;
mod titles;
mod triggers;
pub mod wait;
pub mod yaml;

pub use address::shown_address;
pub use agent::*;
pub use arguments::Arguments;
pub use assignee::*;
pub use check::HTTP_METHODS;
pub use check_context::*;
pub use column_type::ColumnType;
pub use document::*;
pub use expr::*;
pub use facts::*;
pub use files::*;
pub use json_schema::json_schema;
pub use model_names::*;
pub use op::*;
pub use pairing::{moved_ids, paired_steps};
pub use path::*;
pub use plain_words::*;
pub use program::*;
pub use recurrence::{Recurrence, TimeOfDay, WEEKDAYS, WORKING_DAYS};
pub use reference::action_reference;
pub use secret::*;
pub use shapes::{Budget, Evaluator, Scope, Shapes, Signature, Variable};
pub use step_cap::StepCap;
pub use titles::familiar_name;
pub use triggers::{BadCron, Schedule, Webhook, cron_in_words, parse_cron};
