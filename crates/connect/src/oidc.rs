//! Single sign-on: OpenID Connect's code flow, with PKCE.

use std::time::Duration;

use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl,
    Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::{cause, http_client, short_exchange};

const LONGEST_WAIT: Duration = Duration::from_secs(15);

/// It has no `Debug`, as it holds a secret.
#[derive(Clone)]
pub struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    redirect: RedirectUrl,
    /// Whether an email counts as verified where the provider does not say.
    pub trusts_emails: bool,
}

/// Its text is for the operator.
#[derive(Debug, thiserror::Error)]
pub enum OidcError {
    #[error("the provider cannot be used: {0}")]
    Unusable(String),
    #[error("the provider's answer is refused: {0}")]
    Refused(String),
}

/// What the browser keeps while it is away at the provider.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
}

/// What the provider vouches for.
pub struct Claims {
    pub issuer: String,
    pub subject: String,
    pub email: Option<String>,
    /// Not every provider says.
    pub email_verified: Option<bool>,
    pub name: Option<String>,
    pub groups: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct GroupsClaim {
    /// A list, or one name.
    groups: Option<Value>,
}

impl AdditionalClaims for GroupsClaim {}

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type TokenWithGroups = IdToken<
    GroupsClaim,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

/// The library's outer errors say little, so the whole chain is told.
fn explained(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}

fn unusable(error: impl std::error::Error + 'static) -> OidcError {
    OidcError::Unusable(explained(&error))
}

fn refused(error: impl std::error::Error + 'static) -> OidcError {
    OidcError::Refused(explained(&error))
}

impl Provider {
    pub fn new(
        issuer: String,
        client_id: String,
        client_secret: Option<String>,
        redirect: String,
    ) -> Result<Self, url::ParseError> {
        Ok(Self {
            issuer: IssuerUrl::new(issuer)?,
            client_id: ClientId::new(client_id),
            client_secret: client_secret.map(ClientSecret::new),
            redirect: RedirectUrl::new(redirect)?,
            trusts_emails: false,
        })
    }

    /// Gives the address to send the browser to.
    pub async fn begin(&self) -> Result<(String, Attempt), OidcError> {
        let metadata = self.discover().await?;
        // Some providers refuse a scope that they do not know.
        let mut offered = metadata.scopes_supported().into_iter().flatten();
        let groups = offered
            .any(|scope| scope.as_str() == "groups")
            .then_some("groups");
        let scopes = ["email", "profile"].into_iter().chain(groups);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let (address, state, nonce) = (self.client(metadata))
            .authorize_url(flow, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(scopes.map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(challenge)
            .url();
        let attempt = Attempt {
            state: state.into_secret(),
            nonce: nonce.secret().clone(),
            verifier: verifier.into_secret(),
        };
        Ok((address.into(), attempt))
    }

    /// The caller has matched the attempt's state.
    pub async fn finish(&self, attempt: Attempt, code: String) -> Result<Claims, OidcError> {
        let client = self.client(self.discover().await?);
        let exchange = client.exchange_code(AuthorizationCode::new(code));
        let tokens = (exchange.map_err(unusable)?)
            .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier))
            .request_async(&send)
            .await
            .map_err(refused)?;
        let missing = || OidcError::Refused("it has no ID token".to_owned());
        let token = tokens.id_token().ok_or_else(missing)?.to_string();
        let token: TokenWithGroups = token.parse().map_err(refused)?;
        let verified = token.claims(&client.id_token_verifier(), &Nonce::new(attempt.nonce));
        let id = verified.map_err(refused)?;
        let mut email = id
            .email()
            .map(|email| (email.to_string(), id.email_verified()));
        let mut name = id.name().and_then(|name| name.get(None)).cloned();
        let mut groups = id.additional_claims().groups.clone();
        // With this flow, a provider may keep all but the subject for its user info.
        if (email.is_none() || name.is_none() || groups.is_none())
            && let Ok(request) =
                client.user_info(tokens.access_token().clone(), Some(id.subject().clone()))
        {
            let info: UserInfoClaims<GroupsClaim, CoreGenderClaim> =
                request.request_async(&send).await.map_err(refused)?;
            email = email.or(info
                .email()
                .map(|email| (email.to_string(), info.email_verified())));
            name = name.or(info.name().and_then(|name| name.get(None)).cloned());
            groups = groups.or(info.additional_claims().groups.clone());
        }
        let groups = match groups {
            Some(Value::Array(groups)) => groups,
            other => other.into_iter().collect(),
        };
        let (email, email_verified) = email.unzip();
        Ok(Claims {
            issuer: id.issuer().to_string(),
            subject: id.subject().to_string(),
            email,
            email_verified: (email_verified.flatten()).or(self.trusts_emails.then_some(true)),
            name: name.map(|name| name.to_string()),
            groups: groups
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
        })
    }

    /// At each sign-in, so that the provider's keys are never out of date.
    async fn discover(&self) -> Result<CoreProviderMetadata, OidcError> {
        let found = CoreProviderMetadata::discover_async(self.issuer.clone(), &send);
        found.await.map_err(unusable)
    }

    fn client(&self, metadata: CoreProviderMetadata) -> Client {
        let methods = metadata.token_endpoint_auth_methods_supported();
        let auth_type = match methods
            .is_none_or(|all| all.contains(&CoreClientAuthMethod::ClientSecretBasic))
        {
            true => AuthType::BasicAuth,
            false => AuthType::RequestBody,
        };
        CoreClient::from_provider_metadata(
            metadata,
            self.client_id.clone(),
            self.client_secret.clone(),
        )
        .set_redirect_uri(self.redirect.clone())
        .set_auth_type(auth_type)
    }
}

async fn send(request: HttpRequest) -> std::io::Result<HttpResponse> {
    let client = http_client().timeout(LONGEST_WAIT).build();
    short_exchange(
        client.map_err(|error| std::io::Error::other(cause(&error)))?,
        request,
    )
    .await
}
