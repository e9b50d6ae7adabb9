//! Going back into a past run.

use serde_json::{Map, Value};

wire! {
    /// `POST /api/runs/{id}/rerun` gives the id of a new run, which inherits everything before a
    /// step and goes on from there. A chat's run is rerun as that chat's next turn.
    pub struct Rerun {
        /// The index of the first step to run again.
        pub step: u32,
        #[serde(default)]
        pub source: RerunSource,
        /// Only the variables to change, by path, such as `Local.total`.
        #[serde(default)]
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        pub variables: Map<String, Value>,
        /// Without this, a rerun that would repeat calls with side effects gets 409, which names them.
        #[serde(default)]
        pub confirmed: bool,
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
