//! From a connection to the header that proves it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_api::ConnectionAuth;
use baton_engine::Redactor;
use tokio::sync::Mutex;
use url::Url;

use super::connection::Connection;
use super::oauth::{self, Token};
use super::reach::Reach;
use super::refusal::Refusal;

const AUTHORIZATION: &str = "Authorization";
/// Masking anything shorter would garble a reply. What is sent for it is longer, and is masked.
const SHORTEST_SECRET: usize = 4;

pub(super) struct Credential {
    pub connection: Connection,
    /// Locked while one is fetched, so that many steps ask for one token.
    token: Mutex<Option<Token>>,
}

pub(super) struct Proof {
    pub header: (String, String),
    /// All that a service must not hand back to a workflow.
    pub secrets: Vec<String>,
    /// A token from an earlier call, which may have been withdrawn since.
    pub is_reused: bool,
}

impl Credential {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            token: Mutex::default(),
        }
    }

    /// `refused` is one that the service has just turned down.
    pub async fn proof(&self, reach: &Reach, refused: Option<&Proof>) -> Result<Proof, Refusal> {
        let Connection {
            name, secret, auth, ..
        } = &self.connection;
        let (header, value, is_reused) = match auth {
            ConnectionAuth::Header { header } => (header.as_str(), secret.clone(), false),
            ConnectionAuth::Basic { username } => {
                let pair = STANDARD.encode(format!("{username}:{secret}"));
                (AUTHORIZATION, format!("Basic {pair}"), false)
            }
            ConnectionAuth::OAuth2 {
                token_url,
                client_id,
                scope,
            } => {
                let mut kept = self.token.lock().await;
                let is_good = |token: &Token| {
                    token.is_fresh() && refused.is_none_or(|proof| proof.header.1 != token.header())
                };
                let reused = kept.take().filter(is_good);
                let is_reused = reused.is_some();
                let token = match reused {
                    Some(token) => token,
                    None => {
                        let failed = |why: String| {
                            let why = Redactor::new([secret.as_str()]).text(&why).into_owned();
                            Refusal::NoToken(name.clone(), why)
                        };
                        let url = Url::parse(token_url)?;
                        let client = reach.client_for(&url).await;
                        let client = client.map_err(|why| failed(why.to_string()))?;
                        let fetched = oauth::fetch(&client, url, client_id, secret, scope).await;
                        fetched.map_err(failed)?
                    }
                };
                (AUTHORIZATION, kept.insert(token).header(), is_reused)
            }
        };
        // A service may echo the header whole, or without a scheme such as `Bearer`.
        let bare = value.split_once(' ').map_or(&*value, |(_, bare)| bare);
        let secrets = [bare, secret]
            .into_iter()
            .filter(|text| text.len() >= SHORTEST_SECRET);
        Ok(Proof {
            secrets: secrets.map(str::to_owned).collect(),
            header: (header.to_owned(), value),
            is_reused,
        })
    }
}
