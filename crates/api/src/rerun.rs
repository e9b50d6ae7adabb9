//! Going back into a past run.

use serde_json::{Map, Value};

wire! {
    /// `POST /api/runs/{id}/rerun` gives the id of a new run, which inherits everything before a
    /// step and goes on from there. A rerun for a chat's last message becomes that chat's next turn,
    /// and one with a draft is a test run.
    pub struct Rerun {
        /// The index of the first step to run again. Without it, the one where the failure began.
        #[serde(default)]
        pub step: Option<u32>,
        #[serde(default)]
        pub source: RerunSource,
        /// Only the variables to change, by path, such as `Local.total`.
        #[serde(default)]
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        pub variables: Map<String, Value>,
        /// Without this, a rerun that would repeat calls with side effects gets 409, which names them.
        #[serde(default)]
        pub confirmed: bool,
        /// The ids of the steps to stop before, if the new run is a test run.
        #[serde(default)]
        pub breakpoints: Vec<String>,
    }

    /// `PUT /api/runs/{id}/breakpoints` changes where a test run that is under way stops.
    pub struct Breakpoints {
        pub steps: Vec<String>,
    }

    #[derive(Default)]
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum RerunSource {
        /// The files as the old run had them.
        #[default]
        Original,
        /// The files as they are now.
        Current,
        Draft { text: String },
    }

    /// `POST /api/runs/{id}/preview` works out a formula with the variables that a step started with.
    pub struct PreviewFormula {
        pub step: u32,
        pub formula: String,
    }

    pub struct Preview {
        pub value: Value,
    }
}
