//! One server's entry in the operator's file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use baton_engine::Redactor;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;

use super::error::Cause;
use crate::operator_file::Text;
use crate::secrets::Secrets;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ServerConfig {
    pub command: Option<String>,
    pub args: Vec<Text>,
    pub env: BTreeMap<String, Text>,
    pub cwd: Option<PathBuf>,
    pub url: Option<String>,
    /// Only `sse` says anything that the other keys do not.
    #[serde(rename = "type")]
    pub kind: String,
    headers: BTreeMap<String, Text>,
    pub disabled: bool,
    /// The tools whose every call a person must approve.
    pub require_approval: Vec<String>,
}

impl ServerConfig {
    pub fn headers(&self) -> Result<HeaderMap, Cause> {
        let header = |(name, Text(value)): (&String, &Text)| {
            let header = HeaderName::try_from(name)
                .ok()
                .zip(HeaderValue::try_from(value).ok());
            header.ok_or(Cause::Header)
        };
        self.headers.iter().map(header).collect()
    }

    pub fn redactor(&self) -> Redactor {
        let mut secrets = Secrets::default();
        for (name, Text(value)) in self.env.iter().chain(&self.headers) {
            secrets.add_setting(name, value);
        }
        let mut option = "";
        for argument in self.url.iter().chain(self.args.iter().map(|text| &text.0)) {
            secrets.add_setting(option, argument);
            let takes_value = argument.starts_with('-') && !argument.contains('=');
            option = if takes_value { argument } else { "" };
        }
        secrets.redactor()
    }
}
