//! Sessions, keys and invitations. Of each secret only its hash is stored.

use serde::Deserialize;

use crate::records::variant;
use crate::sql::{Sql, sql};
use crate::users::raise_revision;
use crate::{AuditRecord, Result, Store, UserId, UserRecord};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CredentialKind {
    Session,
    Key,
    Invitation,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CredentialRecord {
    pub hash: String,
    pub id: String,
    pub kind: CredentialKind,
    pub owner: UserId,
    pub name: String,
    /// The only ones that a key may start.
    pub workflows: Option<Vec<String>>,
    pub created_at: i64,
    pub expires_at: Option<i64>,
}

const COLUMNS: &str = "hash, id, kind, owner, name, workflows, created_at, expires_at";

type CredentialRow = (
    String,
    String,
    String,
    String,
    String,
    Option<String>,
    i64,
    Option<i64>,
);

fn record(
    (hash, id, kind, owner, name, workflows, created_at, expires_at): CredentialRow,
) -> Result<CredentialRecord> {
    Ok(CredentialRecord {
        hash,
        id,
        kind: variant(&kind)?,
        owner: owner.into(),
        name,
        workflows: workflows.as_deref().map(serde_json::from_str).transpose()?,
        created_at,
        expires_at,
    })
}

impl CredentialRecord {
    pub(crate) fn insert(&self) -> Result<Sql> {
        let kind = match self.kind {
            CredentialKind::Session => "session",
            CredentialKind::Key => "key",
            CredentialKind::Invitation => "invitation",
        };
        let workflows = self.workflows.as_ref().map(serde_json::to_string);
        let insert =
            format!("INSERT INTO credentials ({COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)");
        Ok(sql(insert)
            .bind(self.hash.as_str())
            .bind(self.id.as_str())
            .bind(kind)
            .bind(&self.owner)
            .bind(self.name.as_str())
            .bind(workflows.transpose()?)
            .bind(self.created_at)
            .bind(self.expires_at))
    }
}

impl Store {
    /// It may have expired.
    pub async fn credential(&self, hash: &str) -> Result<Option<CredentialRecord>> {
        let query = sql(format!("SELECT {COLUMNS} FROM credentials WHERE hash = $1"));
        self.row(query.bind(hash)).await?.map(record).transpose()
    }

    /// One owner's, or everybody's. The latest first.
    pub async fn keys(&self, owner: Option<&UserId>) -> Result<Vec<CredentialRecord>> {
        let query = sql(format!(
            "SELECT {COLUMNS} FROM credentials WHERE kind = 'key' AND owner = coalesce($1, owner) ORDER BY created_at DESC"
        ));
        let rows = self.rows(query.bind(owner.map(UserId::as_str))).await?;
        rows.into_iter().map(record).collect()
    }

    /// An invitation takes the place of its account's earlier one.
    pub async fn add_credential(&self, new: &CredentialRecord, entry: AuditRecord) -> Result<()> {
        let earlier = sql("DELETE FROM credentials WHERE owner = $1 AND kind = 'invitation'");
        let earlier = (new.kind == CredentialKind::Invitation).then(|| earlier.bind(&new.owner));
        let all = earlier.into_iter().chain([new.insert()?, entry.insert()]);
        self.execute_all(all.collect()).await
    }

    /// Gives false if the account has been disabled, or has another password, since it was read.
    pub async fn add_session(
        &self,
        new: &CredentialRecord,
        user: &UserRecord,
        entry: AuditRecord,
    ) -> Result<bool> {
        // As a write, it waits for a change that is under way.
        let is_unchanged = sql(
            "UPDATE users SET disabled = disabled WHERE id = $1 AND NOT disabled AND password IS NOT DISTINCT FROM $2",
        );
        let is_unchanged = is_unchanged.bind(&user.id).bind(user.password.as_deref());
        let rest = vec![new.insert()?, entry.insert()];
        self.write(|mut db| {
            Box::pin(async move {
                match db.execute(is_unchanged).await? {
                    0 => Ok(false),
                    _ => db.execute_all(rest).await.map(|()| true),
                }
            })
        })
        .await
    }

    pub async fn delete_credential(&self, id: &str, entry: AuditRecord) -> Result<()> {
        let delete = sql("DELETE FROM credentials WHERE id = $1").bind(id);
        self.execute_all(vec![raise_revision(), delete, entry.insert()])
            .await
    }

    /// A key stays, so that its owner can see why it stopped working.
    pub async fn forget_expired_credentials(&self, now: i64) -> Result<()> {
        let delete = sql("DELETE FROM credentials WHERE kind <> 'key' AND expires_at < $1");
        self.execute(delete.bind(now)).await.map(drop)
    }
}
