//! The types that pass between Baton's server and its clients. Each names the route that uses it.
//!
//! Times are milliseconds since the Unix epoch. A refusal is an [`ErrorBody`].

/// Gives each item the derives that every wire type needs.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        $item
    )*};
}

mod agent_form;
mod chat;
mod connections;
mod cost;
mod diagnostic;
mod drafting;
mod evaluations;
mod files;
mod graph;
mod inbox;
mod inspect;
mod knowledge;
mod library;
mod mail;
mod people;
mod releases;
mod report;
mod rerun;
mod run;
mod settings;
mod sharing;
mod stream;
mod testing;
mod triggers;
mod uploads;
mod view;

pub use agent_form::*;
pub use chat::*;
pub use connections::*;
pub use cost::*;
pub use diagnostic::*;
pub use drafting::*;
pub use evaluations::*;
pub use files::*;
pub use graph::*;
pub use inbox::*;
pub use inspect::*;
pub use knowledge::*;
pub use library::*;
pub use mail::*;
pub use people::*;
pub use releases::*;
pub use report::*;
pub use rerun::*;
pub use run::*;
pub use settings::*;
pub use sharing::*;
pub use stream::*;
pub use testing::*;
pub use triggers::*;
pub use uploads::*;
pub use view::*;

/// A workflow's request to a private host carries this header, and every Baton server refuses it.
pub const WORKFLOW_HEADER: &str = "x-baton-workflow";

wire! {
    /// The body of every refusal.
    pub struct ErrorBody {
        /// One sentence, fit to show to a person.
        pub error: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub diagnostics: Vec<Diagnostic>,
        /// The calls with side effects that a rerun would repeat, if it is refused for those.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub repeats: Vec<String>,
    }

    /// The id of something that a request made.
    pub struct Created {
        pub id: String,
    }
}
