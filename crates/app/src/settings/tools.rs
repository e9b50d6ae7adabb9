//! The built-in functions, and the tools of MCP servers.

use baton_api::{EnableTools, McpServerEntry, ToolEntry, ToolList};
use baton_lang::McpServerFacts;
use baton_runtime::ToolInfo;

use super::Settings;
use crate::access::{Admin, Author};
use crate::error::{Error, Result};

fn entry(tool: ToolInfo, enabled: bool) -> ToolEntry {
    ToolEntry {
        name: tool.name,
        description: tool.description,
        parameters: tool.parameters,
        enabled,
        needs_approval: tool.needs_approval || tool.acts_on_machine,
    }
}

impl Settings {
    /// It connects to each MCP server.
    pub async fn tools(&self, author: &Author) -> Result<ToolList> {
        self.catch_up().await?;
        let (mcp, is_admin) = (&self.integrations.mcp, Admin::try_from(&**author).is_ok());
        // The cause may name the operator's commands and addresses.
        let explain = |cause: String| {
            if is_admin {
                cause
            } else {
                "It did not answer. An admin can see why.".to_owned()
            }
        };
        let server = async |server: McpServerFacts| {
            let listed = mcp.all_tools(&server.label).await;
            let switched = |tool: &ToolInfo| entry(tool.clone(), server.tools.contains(&tool.name));
            McpServerEntry {
                tools: listed.iter().flatten().map(switched).collect(),
                label: server.label,
                problem: listed.err().map(|error| explain(error.to_string())),
            }
        };
        let functions = self.integrations.functions().iter();
        Ok(ToolList {
            functions: functions
                .map(|function| entry(function.describe(), true))
                .collect(),
            servers: futures_util::future::join_all(mcp.facts().into_iter().map(server)).await,
            knowledge: self.services.bases.names(),
            mcp_file: match is_admin {
                true => self.integrations.settings().mcp_file.display().to_string(),
                false => String::new(),
            },
        })
    }

    /// Switches these tools of an MCP server on, and its others off.
    pub async fn enable_tools(
        &self,
        admin: &Admin,
        EnableTools { server, tools }: EnableTools,
    ) -> Result<()> {
        let names = tools.join(", ");
        let (mcp, tools) = (&self.integrations.mcp, tools.into_iter().collect());
        let switch = || mcp.switch_on(&server, tools).map_err(Error::invalid);
        self.write(self.lock().await?, switch).await?;
        self.audit
            .record(admin, "settings.tools", &server, &names)
            .await;
        Ok(())
    }
}
