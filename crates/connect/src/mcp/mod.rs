//! The MCP servers in the operator's file, and the list of their tools that are switched on.

mod config;
mod connection;
mod error;
mod http;
mod schemas;
mod server;
mod sse;
mod stdio;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use async_trait::async_trait;
use baton_engine::ToolOutput;
use baton_lang::{McpServerFacts, Signature};
use baton_runtime::{Arguments, McpServers, ToolInfo};
use serde::Deserialize;

use crate::operator_file::{self, FileError};
use config::ServerConfig;
pub use error::McpError;
use schemas::Schemas;
use server::Server;

#[derive(Default, Deserialize)]
struct McpFile {
    /// The other name is VS Code's.
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: BTreeMap<String, ServerConfig>,
}

/// The names of the tools that are switched on, by server.
type EnabledTools = BTreeMap<String, BTreeSet<String>>;

pub struct McpPool {
    servers: BTreeMap<String, Server>,
    enabled: RwLock<EnabledTools>,
    enabled_path: PathBuf,
    schemas: Schemas,
}

impl McpPool {
    pub fn open(config_path: &Path, enabled_path: PathBuf) -> Result<Self, FileError> {
        let McpFile { servers } = operator_file::read(config_path)?;
        let servers = servers
            .into_iter()
            .filter(|(_, config)| !config.disabled)
            .map(|(label, config)| (label.clone(), Server::new(label, config)));
        Ok(Self {
            servers: servers.collect(),
            enabled: RwLock::new(operator_file::read(&enabled_path)?),
            schemas: Schemas::open(enabled_path.with_file_name("mcp-schemas.json")),
            enabled_path,
        })
    }

    pub(crate) fn reload(&self) -> Result<(), FileError> {
        self.schemas.reload();
        let mut enabled = self.enabled.write().unwrap_or_else(PoisonError::into_inner);
        *enabled = operator_file::read(&self.enabled_path)?;
        Ok(())
    }

    pub fn facts(&self) -> Vec<McpServerFacts> {
        let facts = |(label, server): (&String, &Server)| McpServerFacts {
            label: label.clone(),
            url: server.config.url.clone(),
            tools: self.switched_on(label).into_iter().collect(),
        };
        self.servers.iter().map(facts).collect()
    }

    /// Of the tools that are switched on, as their servers last listed them.
    pub fn signatures(&self) -> BTreeMap<String, BTreeMap<String, Signature>> {
        let of = |label: &String| {
            (
                label.clone(),
                self.schemas.signatures(label, &self.switched_on(label)),
            )
        };
        self.servers.keys().map(of).collect()
    }

    fn switched_on(&self, server: &str) -> BTreeSet<String> {
        self.enabled
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(server)
            .cloned()
            .unwrap_or_default()
    }

    /// Switches these tools of a server on, and its others off.
    pub fn switch_on(&self, server: &str, tools: BTreeSet<String>) -> Result<(), McpError> {
        self.server(server)?;
        let mut enabled = self.enabled.write().unwrap_or_else(PoisonError::into_inner);
        let mut changed = enabled.clone();
        changed.insert(server.to_owned(), tools);
        operator_file::write(&self.enabled_path, &changed)?;
        *enabled = changed;
        Ok(())
    }

    /// Every tool of a server, switched on or not.
    pub async fn all_tools(&self, server: &str) -> Result<Vec<ToolInfo>, McpError> {
        let tools = self.server(server)?.tools().await?;
        self.schemas.remember(server, &tools);
        Ok(tools)
    }

    fn server(&self, label: &str) -> Result<&Server, McpError> {
        self.servers
            .get(label)
            .ok_or_else(|| McpError::NoServer(label.to_owned()))
    }
}

#[async_trait]
impl McpServers for McpPool {
    async fn tools(&self, server: &str) -> Result<Vec<ToolInfo>, String> {
        let all = (self.all_tools(server).await).map_err(|error| error.to_string())?;
        let on = self.switched_on(server);
        Ok(all
            .into_iter()
            .filter(|tool| on.contains(&tool.name))
            .collect())
    }

    async fn call(
        &self,
        server: &str,
        tool: &str,
        arguments: &Arguments,
    ) -> Result<ToolOutput, String> {
        let called = async {
            if !self.switched_on(server).contains(tool) {
                let (server, tool) = (server.to_owned(), tool.to_owned());
                return Err(McpError::SwitchedOff { server, tool });
            }
            self.server(server)?.call(tool, arguments).await
        };
        called.await.map_err(|error| error.to_string())
    }
}
