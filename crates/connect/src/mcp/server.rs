//! One MCP server: connected when it is first needed, and again after it has died.

use std::sync::Arc;
use std::time::Duration;

use baton_engine::{Redactor, ToolItem, ToolOutput};
use baton_runtime::{Arguments, ToolInfo};
use rmcp::model::CallToolRequestParams;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::config::ServerConfig;
use super::connection::Connection;
use super::error::{Cause, McpError};

const CONNECT_LIMIT: Duration = Duration::from_secs(60);
const CALL_LIMIT: Duration = Duration::from_secs(300);

pub(super) struct Server {
    label: String,
    pub config: ServerConfig,
    redactor: Redactor,
    connection: Mutex<Option<Arc<Connection>>>,
}

impl Server {
    pub fn new(label: String, config: ServerConfig) -> Self {
        Self {
            label,
            redactor: config.redactor(),
            config,
            connection: Mutex::new(None),
        }
    }

    /// Listing is harmless, so a connection that turns out to be dead is replaced at once.
    pub async fn tools(&self) -> Result<Vec<ToolInfo>, McpError> {
        let list = async |connection: Arc<Connection>| {
            let listing = connection.ask(connection.service().list_all_tools());
            let listed = timeout(CONNECT_LIMIT, listing).await;
            listed.map_err(|_| Cause::Late("list its tools in time"))?
        };
        let tools = match list(self.connection().await?).await {
            Ok(tools) => tools,
            Err(_) => {
                self.connection.lock().await.take();
                let again = list(self.connection().await?).await;
                again.map_err(|cause| self.failure(&cause))?
            }
        };
        let info = |tool: rmcp::model::Tool| ToolInfo {
            needs_approval: self
                .config
                .require_approval
                .iter()
                .any(|name| *name == tool.name),
            acts_on_machine: false,
            name: tool.name.into_owned(),
            description: tool.description.unwrap_or_default().into_owned(),
            parameters: Value::Object((*tool.input_schema).clone()),
            output: tool
                .output_schema
                .map(|schema| Value::Object((*schema).clone())),
        };
        Ok(tools.into_iter().map(info).collect())
    }

    pub async fn call(&self, tool: &str, arguments: &Arguments) -> Result<ToolOutput, McpError> {
        let connection = self.connection().await?;
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments.clone());
        let answer = timeout(
            CALL_LIMIT,
            connection.ask(connection.service().call_tool(request)),
        )
        .await
        .unwrap_or_else(|_| Err(Cause::Late("answer within five minutes")));
        let result = match answer {
            Ok(result) => result,
            Err(Cause::Refused(said)) => return Ok(ToolOutput::error(self.redactor.text(&said))),
            Err(cause) => return Err(self.failure(&cause)),
        };
        let mut items: Vec<ToolItem> = result
            .content
            .into_iter()
            .filter_map(|block| Some(item(&serde_json::to_value(block).ok()?)))
            .collect();
        if items.is_empty() {
            items.extend(
                result
                    .structured_content
                    .map(|data| ToolItem::Text(data.to_string())),
            );
        }
        let failed = result.is_error == Some(true);
        for item in &mut items {
            if let (ToolItem::Text(text), true) = (item, failed) {
                *text = self.redactor.text(text).into_owned();
            }
        }
        Ok(ToolOutput { items, failed })
    }

    fn failure(&self, cause: &Cause) -> McpError {
        McpError::Failed {
            server: self.label.clone(),
            cause: self.redactor.text(&cause.to_string()).into_owned(),
        }
    }

    async fn connection(&self) -> Result<Arc<Connection>, McpError> {
        let mut known = self.connection.lock().await;
        if let Some(connection) = known.as_ref().filter(|known| known.is_alive()) {
            return Ok(connection.clone());
        }
        *known = None;
        let opened = timeout(CONNECT_LIMIT, Connection::open(&self.config))
            .await
            .unwrap_or_else(|_| Err(Cause::Late("start within a minute")));
        let connection = opened.map_err(|cause| self.failure(&cause))?;
        Ok(known.insert(Arc::new(connection)).clone())
    }
}

/// Data that comes with the result is given as a `data:` address.
fn item(block: &Value) -> ToolItem {
    let field = |name: &str| block[name].as_str().or(block["resource"][name].as_str());
    match (field("text"), field("data").or(field("blob"))) {
        (Some(text), _) => ToolItem::Text(text.to_owned()),
        (None, Some(data)) => {
            let kind = field("mimeType").unwrap_or("application/octet-stream");
            ToolItem::Uri(format!("data:{kind};base64,{data}"))
        }
        (None, None) => ToolItem::Uri(field("uri").unwrap_or("").to_owned()),
    }
}
