//! The audit log. Nothing changes or deletes an entry.

use crate::sql::{Sql, sql};
use crate::{Result, Store};

#[derive(Debug, Clone)]
pub struct AuditRecord {
    pub at: i64,
    pub actor: String,
    pub action: String,
    pub target: String,
    pub detail: String,
}

impl AuditRecord {
    pub(crate) fn insert(self) -> Sql {
        self.bound_to(sql(
            "INSERT INTO audit (at, actor, action, target, detail) VALUES ($1, $2, $3, $4, $5)",
        ))
    }

    pub(crate) fn bound_to(self, insert: Sql) -> Sql {
        insert
            .bind(self.at)
            .bind(self.actor)
            .bind(self.action)
            .bind(self.target)
            .bind(self.detail)
    }
}

impl Store {
    pub async fn add_audit(&self, entry: AuditRecord) -> Result<()> {
        self.execute(entry.insert()).await.map(drop)
    }

    /// The latest that have a lower number than `before`, each with its own.
    pub async fn audit(&self, before: i64, limit: u32) -> Result<Vec<(i64, AuditRecord)>> {
        let query = sql(
            "SELECT number, at, actor, action, target, detail FROM audit WHERE number < $1 ORDER BY number DESC LIMIT $2",
        );
        let rows = self.rows(query.bind(before).bind(i64::from(limit))).await?;
        let numbered = |(number, at, actor, action, target, detail)| {
            let entry = AuditRecord {
                at,
                actor,
                action,
                target,
                detail,
            };
            (number, entry)
        };
        Ok(rows.into_iter().map(numbered).collect())
    }
}
