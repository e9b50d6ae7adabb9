//! The form of a Prompt agent. The file's text is the truth, and the form a view of it.

use serde_json::Value;

use crate::Diagnostic;

wire! {
    /// `POST /api/agent-form` reads the text, with one field changed if that is asked for, and
    /// gives an [`AgentForm`]. Nothing is saved.
    pub struct AgentEdit {
        /// The file id that the text has, or would have.
        pub id: String,
        pub text: String,
        #[serde(default)]
        pub change: Option<FieldChange>,
    }

    pub struct FieldChange {
        /// Such as `instructions`, `model.id`, `model.options`, `outputSchema` or `tools`.
        pub key: String,
        /// JSON for a list or a map. Empty to remove the field.
        pub text: String,
    }

    pub struct AgentForm {
        pub text: String,
        /// Absent while the text is not an agent's, and for an export of Foundry's.
        pub fields: Option<AgentFields>,
        pub diagnostics: Vec<Diagnostic>,
    }

    pub struct AgentFields {
        pub name: String,
        pub description: String,
        pub instructions: String,
        pub model: String,
        pub options: Value,
        pub output_schema: Value,
        pub tools: Value,
    }
}
