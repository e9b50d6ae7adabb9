//! The operator's models and tools. A key goes to the server, and never comes back.

wire! {
    /// `GET /api/models`. `PUT` there replaces the models that can be edited, in the order given.
    #[derive(Default)]
    pub struct ModelList {
        /// The default model is the first that is not for embeddings.
        pub models: Vec<ModelEntry>,
        /// Changes whenever the list does. A `PUT` that has it gets 409 unless it is still the latest.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub revision: Option<String>,
    }

    /// `POST /api/models/test` with one of these calls the model, and gives a [`ModelTest`].
    #[derive(Default)]
    #[serde(default)]
    pub struct ModelEntry {
        /// What agents' files and the UI call it.
        pub name: String,
        /// A key in it is listed as `***`, and is kept if it comes back so.
        pub base_url: String,
        /// What the provider calls it. On Azure, the deployment.
        pub model: String,
        pub protocol: ModelProtocol,
        /// Of a million tokens. Give both, or neither.
        pub input_price: Option<crate::Cost>,
        pub output_price: Option<crate::Cost>,
        /// A new key. Without one, the stored key of `stored_as` is kept, if the address is the same.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub api_key: Option<String>,
        /// The name that it had when it was listed. Absent for a new model.
        pub stored_as: Option<String>,
        pub has_key: bool,
        /// It comes from the server's environment, and cannot be edited.
        pub fixed: bool,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum ModelProtocol {
        #[default]
        Chat,
        Responses,
        /// It answers for no agent. The first such model helps to search knowledge bases.
        Embeddings,
    }

    pub struct ModelTest {
        pub reply: String,
        pub milliseconds: u64,
        /// What the model turned out not to take.
        pub remarks: Vec<String>,
    }

    /// `GET /api/tools`. Listing connects to each MCP server.
    pub struct ToolList {
        pub functions: Vec<ToolEntry>,
        pub servers: Vec<McpServerEntry>,
        /// The names of the knowledge bases.
        pub knowledge: Vec<String>,
        /// Where the operator lists MCP servers.
        pub mcp_file: String,
    }

    pub struct McpServerEntry {
        pub label: String,
        pub tools: Vec<ToolEntry>,
        /// Why its tools could not be listed.
        pub problem: Option<String>,
    }

    pub struct ToolEntry {
        pub name: String,
        pub description: String,
        /// A JSON Schema of its arguments.
        pub parameters: serde_json::Value,
        pub enabled: bool,
        pub needs_approval: bool,
    }

    /// `PUT /api/tools` switches these tools of an MCP server on, and its others off.
    pub struct EnableTools {
        pub server: String,
        pub tools: Vec<String>,
    }

    /// What plain chat may choose for one message.
    #[derive(Default)]
    #[serde(default)]
    pub struct ModelOverrides {
        /// A model's name.
        pub model: Option<String>,
        /// Such as `low`, `medium` or `high`.
        pub reasoning_effort: Option<String>,
        pub verbosity: Option<String>,
        /// Asks for a JSON object, if the agent has no output schema.
        pub structured: bool,
    }
}
