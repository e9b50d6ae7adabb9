//! The agents and workflows in the agents folder.

use crate::Diagnostic;

/// The id of the built-in agent.
pub const CORE_AGENT: &str = "CORE";

wire! {
    /// `GET /api/library`. A member gets only the active agent and the workflows that they may start.
    pub struct Library {
        /// The built-in agent first, then the files by name.
        pub entries: Vec<LibraryEntry>,
        /// The id of the agent that answers plain chat.
        pub active_agent: String,
        /// The default model's name. Without one, only the bundled examples can call agents.
        pub model: Option<String>,
        /// The names of all the models, that one first.
        pub models: Vec<String>,
        /// Why files cannot be written, if they cannot.
        pub read_only: Option<String>,
    }

    pub struct LibraryEntry {
        /// The file's path in the agents folder, without its extension. It may hold `/`.
        pub id: String,
        pub kind: EntryKind,
        pub name: String,
        pub description: String,
        pub diagnostics: Vec<Diagnostic>,
        /// A workflow's declared inputs.
        pub inputs: Vec<InputField>,
        /// How many actions a workflow has.
        pub actions: usize,
        /// Whether the offline stand-in would answer in place of a model.
        pub offline: bool,
        /// The ids of the workflows that name it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub used_by: Vec<String>,
        /// The first few of a workflow's schedules, and its webhook.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub triggers: Vec<crate::TriggerLabel>,
        /// If it has been published. All the rest then tells of that release.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub release: Option<crate::LiveRelease>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum EntryKind {
        Prompt,
        Workflow,
    }

    pub struct InputField {
        pub name: String,
        #[serde(rename = "type")]
        pub value_type: InputType,
        pub description: String,
        pub default: Option<serde_json::Value>,
        pub required: bool,
        /// The only values allowed, unless empty.
        pub choices: Vec<serde_json::Value>,
        /// Its value is a secret: do not keep what is typed.
        #[serde(default)]
        pub secret: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum InputType {
        String,
        Integer,
        Number,
        Boolean,
        Array,
        Object,
        File,
    }

    /// `PUT /api/active-agent`
    pub struct ActivateAgent {
        pub id: String,
    }
}

impl InputField {
    /// The one that a message fills when none is given by name: the first that has no default, or
    /// else the only one. Files do not count.
    pub fn filled_by_message(declared: &[Self]) -> Option<&Self> {
        let others = || (declared.iter()).filter(|own| own.value_type != InputType::File);
        let only = others().next().filter(|_| others().count() == 1);
        others().find(|own| own.default.is_none()).or(only)
    }
}

impl LibraryEntry {
    pub fn is_runnable(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_blocking)
    }
}
