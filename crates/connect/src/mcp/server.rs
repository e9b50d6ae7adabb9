//! One MCP server: connected when it is first needed, and again after it has died.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use baton_engine::{ToolItem, ToolOutput};
use baton_runtime::{Arguments, ToolInfo};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService,
    ServiceError,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::client::{cause, http_client};
use crate::functions::shell::bare_command;

const CONNECT_LIMIT: Duration = Duration::from_secs(60);
const CALL_LIMIT: Duration = Duration::from_secs(300);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ServerConfig {
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<std::path::PathBuf>,
    pub url: Option<String>,
    headers: BTreeMap<String, String>,
    pub disabled: bool,
    /// The tools whose every call a person must approve.
    require_approval: Vec<String>,
}

type Client = Arc<RunningService<RoleClient, ()>>;

pub(super) struct Server {
    label: String,
    pub config: ServerConfig,
    client: Mutex<Option<Client>>,
}

impl Server {
    pub fn new(label: String, config: ServerConfig) -> Self {
        Self {
            label,
            config,
            client: Mutex::new(None),
        }
    }

    /// Listing is harmless, so a connection that turns out to be dead is replaced at once.
    pub async fn tools(&self) -> Result<Vec<ToolInfo>, String> {
        let list = async |client: Client| timeout(CONNECT_LIMIT, client.list_all_tools()).await;
        let tools = match list(self.client().await?).await {
            Ok(Ok(tools)) => tools,
            _ => {
                self.client.lock().await.take();
                list(self.client().await?)
                    .await
                    .map_err(|_| self.failure("it did not list its tools in time"))?
                    .map_err(|error| self.failure(&explain(&error)))?
            }
        };
        let info = |tool: rmcp::model::Tool| ToolInfo {
            needs_approval: self
                .config
                .require_approval
                .iter()
                .any(|name| *name == tool.name),
            name: tool.name.into_owned(),
            description: tool.description.unwrap_or_default().into_owned(),
            parameters: Value::Object((*tool.input_schema).clone()),
            output: tool
                .output_schema
                .map(|schema| Value::Object((*schema).clone())),
        };
        Ok(tools.into_iter().map(info).collect())
    }

    pub async fn call(&self, tool: &str, arguments: &Arguments) -> Result<ToolOutput, String> {
        let (client, request) = (
            self.client().await?,
            CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments.clone()),
        );
        let result = match timeout(CALL_LIMIT, client.call_tool(request))
            .await
            .map_err(|_| self.failure("it did not answer within five minutes"))?
        {
            Ok(result) => result,
            Err(ServiceError::McpError(refusal)) => return Ok(ToolOutput::error(refusal.message)),
            Err(error) => return Err(self.failure(&explain(&error))),
        };
        let mut items: Vec<ToolItem> = result
            .content
            .iter()
            .filter_map(|block| Some(item(&serde_json::to_value(block).ok()?)))
            .collect();
        if items.is_empty() {
            items.extend(
                result
                    .structured_content
                    .map(|data| ToolItem::Text(data.to_string())),
            );
        }
        Ok(ToolOutput {
            items,
            failed: result.is_error == Some(true),
        })
    }

    fn failure(&self, cause: &str) -> String {
        format!("the MCP server `{}` failed: {cause}", self.label)
    }

    async fn client(&self) -> Result<Client, String> {
        let mut known = self.client.lock().await;
        if let Some(client) = known
            .as_ref()
            .filter(|client| !client.is_transport_closed())
        {
            return Ok(client.clone());
        }
        let connected = timeout(CONNECT_LIMIT, self.connect())
            .await
            .unwrap_or_else(|_| Err("it did not start within a minute".into()));
        Ok(known
            .insert(connected.map_err(|error| self.failure(&explain(&*error)))?)
            .clone())
    }

    async fn connect(&self) -> Result<Client, Box<dyn std::error::Error + Send + Sync>> {
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: None,
        };
        Ok(Arc::new(match (&self.config.command, &self.config.url) {
            (Some(program), _) => {
                let mut command = bare_command(program);
                command.args(&self.config.args).envs(&self.config.env);
                if let Some(folder) = &self.config.cwd {
                    command.current_dir(folder);
                }
                let (transport, _) = TokioChildProcess::builder(command)
                    .stderr(Stdio::inherit())
                    .spawn()?;
                ().serve_with_lifecycle(transport, lifecycle).await?
            }
            (None, Some(url)) => {
                let header = |(name, value): (&String, &String)| {
                    Some((
                        HeaderName::try_from(name).ok()?,
                        HeaderValue::try_from(value).ok()?,
                    ))
                };
                let headers = self
                    .config
                    .headers
                    .iter()
                    .map(header)
                    .collect::<Option<_>>()
                    .ok_or("one of its headers is not valid")?;
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .custom_headers(headers);
                ().serve_with_lifecycle(
                    StreamableHttpClientTransport::with_client(http_client().build()?, config),
                    lifecycle,
                )
                .await?
            }
            (None, None) => return Err("its entry has neither `command` nor `url`".into()),
        }))
    }
}

/// rmcp's own message for a failed request holds the address, which may hold a key.
fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let transport = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ClientInitializeError::TransportError { error, .. }), _)
        | (_, Some(ServiceError::TransportSend(error))) => &*error.error,
        _ => return cause(error),
    };
    match transport.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => error
            .status()
            .map_or_else(|| cause(error), |status| format!("HTTP {status}")),
        _ => cause(transport),
    }
}

fn item(block: &Value) -> ToolItem {
    let field = |name: &str| block[name].as_str().or(block["resource"][name].as_str());
    match (field("text"), field("uri")) {
        (Some(text), _) => ToolItem::Text(text.to_owned()),
        (None, Some(uri)) => ToolItem::Uri(uri.to_owned()),
        (None, None) => ToolItem::Uri(format!(
            "data:{};base64,{}",
            field("mimeType").unwrap_or(""),
            field("data").unwrap_or("")
        )),
    }
}
