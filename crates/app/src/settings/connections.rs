//! Named connections. They are one setting in the database, and their secrets never go out.

use async_trait::async_trait;
use baton_api::ConnectionAuth;
use baton_connect::Integrations;
use baton_connect::web::{Connection, ConnectionStore};
use baton_lang::CallClass;
use baton_store::{Database, FileLock, Store, StoreError};

use super::Settings;
use crate::access::Admin;
use crate::error::{Error, Result};

const SETTING: &str = "connections";
const MOST_CONNECTIONS: usize = 200;

type Stored = std::result::Result<Vec<Connection>, StoreError>;

fn parsed(setting: Option<String>) -> Stored {
    Ok(serde_json::from_str(setting.as_deref().unwrap_or("[]"))?)
}

pub(super) async fn stored(store: &Store) -> Stored {
    parsed(store.setting(SETTING).await?)
}

/// For a command that runs or checks a workflow beside a server.
pub async fn read_connections(database: &Database) -> Stored {
    parsed(database.setting(SETTING).await?)
}

struct InDatabase(Store);

#[async_trait]
impl ConnectionStore for InDatabase {
    async fn load(&self) -> std::result::Result<Vec<Connection>, String> {
        (stored(&self.0).await).map_err(|error| Error::from(error).to_string())
    }
}

/// Before any run goes on.
pub(crate) async fn open_connections(
    store: &Store,
    integrations: &Integrations,
) -> std::result::Result<(), StoreError> {
    let connections = &integrations.web.connections;
    connections.replace(stored(store).await?);
    connections.keep_in(InDatabase(store.clone()));
    Ok(())
}

impl Settings {
    pub async fn connections(&self, _: &Admin) -> Result<Vec<baton_api::Connection>> {
        let all = stored(&self.store).await?.into_iter();
        Ok(all.map(|connection| self.shown(connection)).collect())
    }

    /// Adding the very same one again changes nothing, as the first answer may have been lost.
    pub async fn add_connection(
        &self,
        admin: &Admin,
        given: baton_api::Connection,
    ) -> Result<baton_api::Connection> {
        let new = taken_in(given);
        new.check().map_err(Error::invalid)?;
        let (lock, mut all) = (self.lock().await?, stored(&self.store).await?);
        if all.contains(&new) {
            return Ok(self.shown(new));
        } else if all.iter().any(|other| other.name == new.name) {
            let reason = format!("there is a connection named `{}` already", new.name);
            return Err(Error::Conflict(reason));
        } else if all.len() >= MOST_CONNECTIONS {
            return Err(Error::invalid("a server may have at most 200 connections"));
        }
        all.push(new.clone());
        self.store_connections(lock, all).await?;
        (self
            .audit
            .record(admin, "connection.add", &new.name, &new.base_url))
        .await;
        Ok(self.shown(new))
    }

    pub async fn change_connection(
        &self,
        admin: &Admin,
        name: &str,
        given: baton_api::Connection,
    ) -> Result<baton_api::Connection> {
        let (lock, mut all) = (self.lock().await?, stored(&self.store).await?);
        let old = all.iter_mut().find(|connection| connection.name == name);
        let old = old.ok_or_else(|| Error::not_found("connection"))?;
        let (seen, mut new) = (given.revision, taken_in(given));
        if new.name != name {
            return Err(Error::invalid(
                "a connection keeps its name, as workflows use it",
            ));
        }
        let keeps_secret = new.secret.is_empty();
        if keeps_secret {
            new.secret.clone_from(&old.secret);
        }
        new.revision = old.revision;
        new.check().map_err(Error::invalid)?;
        if keeps_secret && !old.may_pass_secret_to(&new) {
            return Err(Error::invalid(
                "the secret would go to another place or in another way, so enter it again",
            ));
        } else if new == *old {
            return Ok(self.shown(new));
        } else if seen.is_some_and(|seen| seen != old.revision) {
            let reason = "somebody else has changed this connection meanwhile; open it again";
            return Err(Error::Conflict(reason.to_owned()));
        }
        new.revision = old.revision.wrapping_add(1);
        *old = new.clone();
        self.store_connections(lock, all).await?;
        (self
            .audit
            .record(admin, "connection.change", name, &new.base_url))
        .await;
        Ok(self.shown(new))
    }

    pub async fn delete_connection(&self, admin: &Admin, name: &str) -> Result<()> {
        let (lock, mut all) = (self.lock().await?, stored(&self.store).await?);
        let place = all.iter().position(|connection| connection.name == name);
        all.remove(place.ok_or_else(|| Error::not_found("connection"))?);
        self.store_connections(lock, all).await?;
        self.audit
            .record(admin, "connection.delete", name, "")
            .await;
        Ok(())
    }

    async fn store_connections(&self, lock: FileLock, mut all: Vec<Connection>) -> Result<()> {
        all.sort_by(|one, other| one.name.cmp(&other.name));
        let json = serde_json::to_string(&all).map_err(Error::internal)?;
        let revision = self.store.raise_settings_revision(&lock).await?;
        self.store.set_setting(SETTING, &json).await?;
        self.integrations.web.connections.replace(all);
        self.announce(revision);
        Ok(())
    }

    fn shown(&self, connection: Connection) -> baton_api::Connection {
        let problem = if !self
            .integrations
            .settings()
            .enabled
            .contains(&CallClass::Http)
        {
            Some(format!(
                "No step can use it until the server has {}=true.",
                CallClass::Http.flag()
            ))
        } else {
            let words = "No step can use it until its host is in the server's WORKFLOW_HTTP_ALLOWED_HOSTS, or with its port in WORKFLOW_HTTP_PRIVATE_HOSTS.";
            (!self.integrations.web.reach.lists(&connection.base_url)).then(|| words.to_owned())
        };
        baton_api::Connection {
            name: connection.name,
            base_url: connection.base_url,
            auth: connection.auth,
            secret: None,
            revision: Some(connection.revision),
            problem,
        }
    }
}

/// Without the spaces that come along with what is pasted. A password may have its own.
fn taken_in(given: baton_api::Connection) -> Connection {
    let (mut auth, secret) = (given.auth, given.secret.unwrap_or_default());
    let (fields, secret) = match &mut auth {
        ConnectionAuth::Header { header } => (vec![header], secret.trim()),
        ConnectionAuth::Basic { username } => (vec![username], secret.as_str()),
        ConnectionAuth::OAuth2 {
            token_url,
            client_id,
            scope,
        } => (vec![token_url, client_id, scope], secret.trim()),
    };
    for field in fields {
        *field = field.trim().to_owned();
    }
    Connection {
        name: given.name.trim().to_owned(),
        base_url: given.base_url.trim().to_owned(),
        auth,
        secret: secret.to_owned(),
        revision: 0,
    }
}
