//! OAuth 2's grant of client credentials.

use std::time::{Duration, Instant};

use oauth2::basic::{BasicClient, BasicErrorResponseType};
use oauth2::{AuthType, ClientId, ClientSecret, RequestTokenError, Scope, TokenResponse, TokenUrl};
use url::Url;

use crate::client::{cause, short_exchange};

/// For a token whose server does not say.
const USUAL_LIFE: Duration = Duration::from_secs(300);
/// So that it does not run out on its way.
const MARGIN: Duration = Duration::from_secs(30);

pub(super) struct Token {
    text: String,
    asked_at: Instant,
    life: Duration,
}

impl Token {
    pub fn is_fresh(&self) -> bool {
        self.asked_at.elapsed() + MARGIN < self.life
    }

    pub fn header(&self) -> String {
        format!("Bearer {}", self.text)
    }
}

/// An error has nothing of the server's own words in it, as those may quote the request.
pub(super) async fn fetch(
    http: &reqwest::Client,
    url: Url,
    client_id: &str,
    secret: &str,
    scope: &str,
) -> Result<Token, String> {
    let client = BasicClient::new(ClientId::new(client_id.to_owned()))
        .set_client_secret(ClientSecret::new(secret.to_owned()))
        .set_token_uri(TokenUrl::from_url(url));
    let (asked_at, send) = (Instant::now(), |request| {
        short_exchange(http.clone(), request)
    });
    let scopes: Vec<Scope> =
        (scope.split_whitespace().map(str::to_owned).map(Scope::new)).collect();
    let request = client
        .exchange_client_credentials()
        .add_scopes(scopes.clone());
    let mut answer = request.request_async(&send).await;
    // The standard asks for Basic, and some servers read only the body.
    if (answer.as_ref()).is_err_and(|error| !matches!(error, RequestTokenError::Request(_))) {
        let client = client.set_auth_type(AuthType::RequestBody);
        let request = client.exchange_client_credentials().add_scopes(scopes);
        answer = request.request_async(&send).await;
    }
    match answer {
        Ok(granted) => Ok(Token {
            text: granted.access_token().secret().clone(),
            asked_at,
            life: granted.expires_in().unwrap_or(USUAL_LIFE),
        }),
        Err(RequestTokenError::ServerResponse(refusal)) => Err(match refusal.error() {
            BasicErrorResponseType::Extension(_) => "the token server refused".to_owned(),
            code => format!("the token server answered `{code}`"),
        }),
        Err(RequestTokenError::Request(error)) => Err(cause(&error)),
        Err(_) => Err("the token server's answer is not one of OAuth 2".to_owned()),
    }
}
