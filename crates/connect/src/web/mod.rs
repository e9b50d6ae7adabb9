//! A workflow's HTTP requests, with the credentials that the operator and the admins have stored.

mod connection;
mod connections;
mod credential;
mod guard;
mod oauth;
mod private_host;
mod reach;
mod refusal;
mod request;

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use baton_engine::{HttpRequest, HttpResponse, Redactor};
use baton_runtime::{Web, WebError};
use url::Url;

pub use connection::{BadConnection, Connection};
pub use connections::{ConnectionStore, Connections};
use credential::Proof;
pub use guard::is_public;
pub use private_host::{BadPrivateHost, PrivateHost};
pub use reach::Reach;
use refusal::Refusal;

const UNAUTHORIZED: u16 = 401;

/// Headers by host. A bare host means https; `http://host` must be written out.
pub type SecretHeaders = BTreeMap<String, BTreeMap<String, String>>;

pub struct GuardedWeb {
    pub reach: Reach,
    pub connections: Connections,
    timeout: Duration,
    secret_headers: SecretHeaders,
}

impl GuardedWeb {
    pub fn new(reach: Reach, timeout: Duration, secret_headers: SecretHeaders) -> Self {
        Self {
            reach,
            connections: Connections::default(),
            timeout,
            secret_headers,
        }
    }

    fn secrets_for(&self, url: &Url) -> impl Iterator<Item = (&String, &String)> {
        let origin = url.origin().ascii_serialization();
        let secrets = self
            .secret_headers
            .get(&origin)
            .or_else(|| self.secret_headers.get(origin.strip_prefix("https://")?));
        secrets.into_iter().flatten()
    }

    async fn exchange(&self, request: &HttpRequest) -> Result<HttpResponse, WebError> {
        let credential = match &request.connection {
            Some(name) => match self.connections.find(name).await {
                // Files for Microsoft's runtimes name connections that their own host provides.
                Err(Refusal::NoConnection(_)) if Url::parse(&request.url).is_ok() => None,
                found => Some(found?),
            },
            None => None,
        };
        let mut url = match &credential {
            Some(credential) => credential.connection.address_of(&request.url)?,
            None => Url::parse(&request.url).map_err(Refusal::from)?,
        };
        if !request.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&request.query);
        }
        self.reach.check_listed(&url)?;
        let client = self.reach.client_for(&url).await?;
        let Some(credential) = credential else {
            return self.send_with(None, &client, &url, request).await;
        };
        let proof = credential.proof(&self.reach, None).await?;
        let response = self.send_with(Some(&proof), &client, &url, request).await?;
        // A request that was refused for its token had no effect, whatever its method.
        if response.status == UNAUTHORIZED && proof.is_reused {
            let proof = credential.proof(&self.reach, Some(&proof)).await?;
            return self.send_with(Some(&proof), &client, &url, request).await;
        }
        Ok(response)
    }

    async fn send_with(
        &self,
        proof: Option<&Proof>,
        client: &reqwest::Client,
        url: &Url,
        request: &HttpRequest,
    ) -> Result<HttpResponse, WebError> {
        let operators = self
            .secrets_for(url)
            .map(|(name, value)| (name.clone(), value.clone()));
        let added: Vec<_> = operators
            .chain(proof.map(|proof| proof.header.clone()))
            .collect();
        let tokens = (self.secrets_for(url))
            .filter_map(|(_, value)| value.split(' ').next_back())
            .filter(|token| token.len() >= 6);
        let proven = proof.into_iter().flat_map(|proof| &proof.secrets);
        let redactor = Redactor::new(tokens.chain(proven.map(String::as_str)));
        request::send(client, url, request, &added, &redactor).await
    }
}

#[async_trait]
impl Web for GuardedWeb {
    async fn send(&self, request: &HttpRequest) -> Result<HttpResponse, WebError> {
        let limit = request.timeout_ms.map_or(self.timeout, |ms| {
            self.timeout.min(Duration::from_millis(ms))
        });
        tokio::time::timeout(limit, self.exchange(request))
            .await
            .map_err(|_| {
                WebError::Unanswered(format!(
                    "the request timed out after {} ms",
                    limit.as_millis()
                ))
            })?
    }
}

#[cfg(test)]
mod tests;
