//! Who did what. An entry never holds what somebody said.

use baton_api::{AuditEntry, AuditPage};
use baton_runtime::now;
use baton_store::{AuditRecord, Store};

use crate::access::Admin;
use crate::error::Result;
use crate::identity::Actor;

const ENTRIES_ON_A_PAGE: u32 = 100;
const MOST_ENTRIES_ON_A_PAGE: u32 = 500;

#[derive(Clone)]
pub struct Audit {
    pub(crate) store: Store,
}

/// For a change that is stored in one transaction with its entry.
pub(crate) fn entry(actor: &Actor, action: &str, target: &str, detail: &str) -> AuditRecord {
    let key = actor.key().map(|key| format!("with key {}", key.name));
    let details = [detail, key.as_deref().unwrap_or("")].into_iter();
    AuditRecord {
        at: now(),
        actor: (actor.person())
            .map_or_else(|| actor.name().to_lowercase(), |user| user.email.clone()),
        action: action.to_owned(),
        target: target.to_owned(),
        detail: details
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("; "),
    }
}

impl Audit {
    /// For what has just been done, so it cannot fail the request, and outlives one that is dropped.
    /// Where nobody signs in, nothing is recorded.
    pub(crate) async fn record(&self, actor: &Actor, action: &str, target: &str, detail: &str) {
        if actor.is_local() {
            return;
        }
        let (store, entry) = (self.store.clone(), entry(actor, action, target, detail));
        let adding = tokio::spawn(async move {
            if let Err(error) = store.add_audit(entry.clone()).await {
                tracing::error!("the audit log lacks {entry:?}: {error}");
            }
        });
        let _ = adding.await;
    }

    /// The latest first. `before` is the `next` of the page before.
    pub async fn page(
        &self,
        _: &Admin,
        before: Option<i64>,
        limit: Option<u32>,
    ) -> Result<AuditPage> {
        let limit = (limit.unwrap_or(ENTRIES_ON_A_PAGE)).clamp(1, MOST_ENTRIES_ON_A_PAGE);
        let mut rows = self
            .store
            .audit(before.unwrap_or(i64::MAX), limit + 1)
            .await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let shown = |(_, entry): (_, AuditRecord)| AuditEntry {
            at: entry.at,
            actor: entry.actor,
            action: entry.action,
            target: entry.target,
            detail: entry.detail,
        };
        Ok(AuditPage {
            next: (rows.last().filter(|_| has_more)).map(|(number, _)| number.to_string()),
            entries: rows.into_iter().map(shown).collect(),
        })
    }
}
