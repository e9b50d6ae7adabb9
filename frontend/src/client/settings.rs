//! Models, tools, connections, mail and the active agent.

use baton_api::{
    ActivateAgent, Connection, EnableTools, MailStatus, ModelEntry, ModelList, ModelTest, ToolList,
};

use super::http::{self, Request};
use crate::model::route::encode;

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

pub fn connections() -> Request<Vec<Connection>> {
    http::get("/api/connections")
}

pub fn add_connection(connection: &Connection) -> Request<()> {
    http::post("/api/connections")
        .with(connection)
        .giving_nothing()
}

pub fn change_connection(connection: &Connection) -> Request<()> {
    let path = format!("/api/connections/{}", encode(&connection.name));
    http::put(&path).with(connection).giving_nothing()
}

pub fn delete_connection(name: &str) -> Request<()> {
    http::delete(&format!("/api/connections/{}", encode(name)))
}

pub fn mail() -> Request<MailStatus> {
    http::get("/api/mail")
}

pub fn activate_agent(id: String) -> Request<()> {
    http::put("/api/active-agent")
        .with(&ActivateAgent { id })
        .giving_nothing()
}
