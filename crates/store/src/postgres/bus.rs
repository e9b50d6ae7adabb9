//! Messages of any length to every replica, over LISTEN and NOTIFY.

use sqlx::postgres::PgListener;

use crate::{Cluster, Result};

const CHANNEL: &str = "baton";
/// A notification holds less than 8,000 bytes.
const LONGEST_PART: usize = 7900;

pub enum Heard {
    Message(String),
    /// The connection broke, so messages may have been missed.
    Gap,
}

pub struct Listener(PgListener);

impl Cluster {
    /// The sender hears it too.
    pub async fn broadcast(&self, message: &str) -> Result<()> {
        // One statement's notifications arrive together and in order, but equal ones only once.
        // So each part starts with how many follow it.
        let parts = parts(message);
        let numbered = parts.iter().zip((0..parts.len()).rev());
        let numbered: Vec<String> = numbered
            .map(|(part, following)| format!("{following} {part}"))
            .collect();
        let notify = sqlx::query("SELECT pg_notify($1, part) FROM unnest($2::text[]) part");
        let notify = notify.bind(CHANNEL).bind(numbered);
        Ok(notify.execute(&self.pool).await.map(drop)?)
    }

    pub async fn listen(&self) -> Result<Listener> {
        let mut listener = PgListener::connect_with(&self.pool).await?;
        listener.listen(CHANNEL).await?;
        Ok(Listener(listener))
    }
}

fn parts(mut message: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !message.is_empty() {
        let (part, rest) = message.split_at(message.floor_char_boundary(LONGEST_PART));
        parts.push(part);
        message = rest;
    }
    parts
}

impl Listener {
    pub async fn next(&mut self) -> Result<Heard> {
        let mut message = String::new();
        while let Some(notification) = self.0.try_recv().await? {
            let (following, part) = notification.payload().split_once(' ').unwrap_or_default();
            message.push_str(part);
            if following == "0" {
                return Ok(Heard::Message(message));
            }
        }
        Ok(Heard::Gap)
    }
}
