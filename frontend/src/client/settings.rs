//! Models, tools and the active agent.

use baton_api::{ActivateAgent, EnableTools, ModelEntry, ModelList, ModelTest, ToolList};

use super::http::{self, Request};

pub fn models() -> Request<ModelList> {
    http::get("/api/models")
}

pub fn save_models(list: &ModelList) -> Request<()> {
    http::put("/api/models").with(list).giving_nothing()
}

pub fn test_model(model: &ModelEntry) -> Request<ModelTest> {
    http::post("/api/models/test").with(model).giving()
}

/// Listing them connects to every MCP server.
pub fn tools() -> Request<ToolList> {
    http::get("/api/tools")
}

pub fn enable_tools(request: &EnableTools) -> Request<()> {
    http::put("/api/tools").with(request).giving_nothing()
}

pub fn activate_agent(id: String) -> Request<()> {
    http::put("/api/active-agent")
        .with(&ActivateAgent { id })
        .giving_nothing()
}
