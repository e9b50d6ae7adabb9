//! All that the checker knows beyond one file. It is plain data, so the browser can have it too.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize, Serializer};

use crate::address::fingerprint;
use crate::{Files, ModelNames, Signature};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CheckContext {
    pub files: Files,
    pub policy: Policy,
    /// Whether each use of an extension to Microsoft's format is a problem.
    pub portable: bool,
}

/// The built-in function that mails people.
pub const SEND_EMAIL: &str = "send_email";

/// What the operator allows and provides.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Policy {
    /// If it is set, no workflow can raise it.
    pub max_steps: Option<u64>,
    pub enabled: Vec<CallClass>,
    pub allowed_hosts: Vec<String>,
    /// The origin of each, such as `https://api.example.com`, by its name. A workflow test knows none.
    pub connections: BTreeMap<String, Option<String>>,
    /// The names of the knowledge bases, where those are known.
    pub knowledge: Option<Vec<String>>,
    /// The emails and groups of the accounts, in lower case, where there are any and they are known.
    pub assignees: Option<BTreeSet<String>>,
    pub env_allowed: Vec<String>,
    pub functions: Vec<String>,
    pub mcp_servers: Vec<McpServerFacts>,
    /// By name, for those of the functions that describe themselves.
    pub function_signatures: BTreeMap<String, Signature>,
    /// By server and tool, as they were when the server last listed them.
    pub mcp_signatures: BTreeMap<String, BTreeMap<String, Signature>>,
    pub models: ModelNames,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct McpServerFacts {
    pub label: String,
    /// Any part of it may be a key, so only its fingerprint is written out.
    #[serde(serialize_with = "as_fingerprint")]
    pub url: Option<String>,
    /// The tools that are switched on.
    pub tools: Vec<String>,
}

fn as_fingerprint<S: Serializer>(url: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    url.as_deref().map(fingerprint).serialize(serializer)
}

/// A class of action that reaches outside, and is off until its flag is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallClass {
    Function,
    Mcp,
    Http,
}

impl CallClass {
    pub const ALL: [Self; 3] = [Self::Function, Self::Mcp, Self::Http];

    pub fn flag(self) -> &'static str {
        match self {
            Self::Function => "WORKFLOW_FUNCTION_ACTIONS_ENABLED",
            Self::Mcp => "WORKFLOW_MCP_ACTIONS_ENABLED",
            Self::Http => "WORKFLOW_HTTP_ACTIONS_ENABLED",
        }
    }
}

impl Policy {
    /// The server with this label, or else with this URL.
    pub fn mcp_server(&self, label: &str, url: &str) -> Option<&McpServerFacts> {
        let servers = || self.mcp_servers.iter();
        let is_same = |known: &str| known == url || known == fingerprint(url);
        servers()
            .find(|s| s.label == label)
            .or_else(|| servers().find(|s| s.url.as_deref().is_some_and(is_same)))
    }
}
