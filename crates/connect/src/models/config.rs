//! One model as the operator has set it up, and where its requests go.

use baton_api::{Cost, ModelProtocol};
use baton_engine::{Redactor, Reply};
use baton_lang::{MASK, shown_address};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use serde::{Deserialize, Serialize};
use url::Url;

use super::error::ModelError;
use crate::secrets::Secrets;

const CHAT_PATH: &str = "/chat/completions";
const RESPONSES_PATH: &str = "/responses";
const EMBEDDINGS_PATH: &str = "/embeddings";
const AZURE_DOMAINS: [&str; 4] = [".azure.com", ".azure.us", ".azure.cn", ".azure-api.net"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelConfig {
    /// What agents' files and the UI call it.
    pub name: String,
    pub base_url: String,
    pub api_key: String,
    /// What the provider calls it. On Azure, the deployment.
    pub model: String,
    pub protocol: ModelProtocol,
    /// Of a million tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_price: Option<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_price: Option<Cost>,
}

impl std::fmt::Debug for ModelConfig {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ModelConfig")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

fn host_ends_in(url: &Url, domains: &[&str]) -> bool {
    let host = url.host_str().unwrap_or("");
    domains.iter().any(|domain| host.ends_with(domain))
}

fn has_api_version(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| name == "api-version")
}

impl ModelConfig {
    /// An address that was shown and then edited, with what was masked put back. Nothing if it now
    /// leads elsewhere: a stored key only ever goes where it was stored for.
    pub fn unmask_address(&self, edited: &str) -> Option<String> {
        let shown = shown_address(&self.base_url);
        let [(edited, edited_query), (shown, shown_query), (place, query)] =
            [edited, &shown, &self.base_url].map(|url| url.split_once('?').unwrap_or((url, "")));
        let pairs = query.split('&').filter(|pair| !pair.is_empty());
        let stored: Vec<_> = shown_query.split('&').zip(pairs).collect();
        let unmask = |pair: &str| match stored.iter().find(|(shown, _)| *shown == pair) {
            Some((_, stored)) => Some((*stored).to_owned()),
            None => (!pair.contains(MASK)).then(|| pair.to_owned()),
        };
        let query: Vec<_> = edited_query.split('&').map(unmask).collect::<Option<_>>()?;
        let mark = if edited_query.is_empty() { "" } else { "?" };
        (edited == shown.trim()).then(|| format!("{}{mark}{}", place.trim(), query.join("&")))
    }

    pub fn embeds(&self) -> bool {
        self.protocol == ModelProtocol::Embeddings
    }

    pub(super) fn prices(&self) -> Option<(Cost, Cost)> {
        self.input_price.zip(self.output_price)
    }

    /// Every prompt has tokens, so a reply that counts none has not counted.
    pub(super) fn cost_of(&self, reply: &Reply) -> Option<Cost> {
        let (input, output) = self.prices()?;
        let is_known = reply.usage().tokens() > 0 || input.max(output) == Cost::ZERO;
        let priced = [(reply.input_tokens, input), (reply.output_tokens, output)];
        is_known.then(|| Cost::of_tokens(priced))
    }

    /// A sentence that holds no key.
    pub(super) fn failure(&self, cause: &ModelError) -> String {
        let cause = cause.to_string();
        format!(
            "the model `{}` failed: {:.600}",
            self.name,
            self.redactor().text(&cause)
        )
    }

    fn redactor(&self) -> Redactor {
        let mut secrets = Secrets::default();
        secrets.add_address(&self.base_url);
        // A local server is given a word such as `ollama` or `none`, which errors may well use.
        if self.api_key.trim().len() >= 8 {
            secrets.add(self.api_key.trim());
        }
        secrets.redactor()
    }

    /// Whether it is OpenAI's own service, there or on Azure, and not a server that imitates it.
    pub(super) fn is_openai(&self) -> bool {
        self.url()
            .is_ok_and(|url| host_ends_in(&url, &[".openai.com"]) || is_azure(&url))
    }

    /// The address may also be a whole endpoint or a bare resource, as Azure's portal gives them.
    pub(super) fn url(&self) -> Result<Url, ModelError> {
        let mut url = Url::parse(self.base_url.trim())
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or(ModelError::Address)?;
        let given = url.path().trim_end_matches('/');
        let given = [CHAT_PATH, RESPONSES_PATH, EMBEDDINGS_PATH]
            .iter()
            .find_map(|path| given.strip_suffix(path))
            .unwrap_or(given);
        let is_resource = ["", "/openai"].contains(&given);
        let base = match self.protocol {
            ModelProtocol::Chat | ModelProtocol::Embeddings
                if is_resource && has_api_version(&url) =>
            {
                format!("/openai/deployments/{}", self.model)
            }
            _ if is_resource && has_api_version(&url) => "/openai".to_owned(),
            _ if is_resource && is_azure_resource(&url) => "/openai/v1".to_owned(),
            _ => given.to_owned(),
        };
        url.set_path(&match self.protocol {
            ModelProtocol::Chat => base + CHAT_PATH,
            ModelProtocol::Responses => base + RESPONSES_PATH,
            ModelProtocol::Embeddings => base + EMBEDDINGS_PATH,
        });
        Ok(url)
    }

    pub(super) fn headers(&self, url: &Url) -> Result<HeaderMap, ModelError> {
        let (mut headers, key) = (HeaderMap::new(), self.api_key.trim());
        let secret = |text: &str| {
            let mut value = HeaderValue::try_from(text).map_err(|_| ModelError::Key)?;
            value.set_sensitive(true);
            Ok::<_, ModelError>(value)
        };
        if !key.is_empty() {
            headers.insert(AUTHORIZATION, secret(&format!("Bearer {key}"))?);
            // Azure takes a key in a header of its own, and an Entra token only as a bearer.
            if is_azure(url) && !key.starts_with("eyJ") {
                headers.insert("api-key", secret(key)?);
            }
        }
        Ok(headers)
    }
}

fn is_azure(url: &Url) -> bool {
    host_ends_in(url, &AZURE_DOMAINS) || has_api_version(url)
}

fn is_azure_resource(url: &Url) -> bool {
    let kinds = [
        ".openai.azure.",
        ".cognitiveservices.azure.",
        ".services.ai.azure.",
    ];
    let host = url.host_str().unwrap_or("");
    kinds.iter().any(|kind| host.contains(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(base_url: &str) -> ModelConfig {
        ModelConfig {
            base_url: base_url.to_owned(),
            model: "mini".to_owned(),
            ..ModelConfig::default()
        }
    }

    #[test]
    fn azures_addresses_are_taken_as_its_portal_gives_them() {
        let classic = "/openai/deployments/mini/chat/completions?api-version=1";
        for (given, asked) in [
            ("/", "/openai/v1/chat/completions"),
            ("/openai/v1/", "/openai/v1/chat/completions"),
            ("?api-version=1", classic),
            ("/openai/deployments/mini?api-version=1", classic),
            (classic, classic),
        ] {
            let host = "https://shop.openai.azure.com";
            let url = at(&format!("{host}{given}")).url().unwrap();
            assert_eq!(url.as_str(), format!("{host}{asked}"));
        }
    }

    #[test]
    fn a_masked_key_is_put_back_only_at_its_own_address() {
        let config = at("https://me:word@a.test/v1?api-version=1&code=abc");
        assert_eq!(
            config.unmask_address("https://***@a.test/v1?code=***&api-version=2"),
            Some("https://me:word@a.test/v1?code=abc&api-version=2".to_owned())
        );
        for edited in [
            "https://***@b.test/v1?code=***",
            "https://***@a.test/v1?log=***",
        ] {
            assert_eq!(config.unmask_address(edited), None);
        }
    }
}
