//! Accounts. None is ever deleted, as runs and the audit log name them.

use serde::Deserialize;

use crate::records::variant;
use crate::sql::{Sql, sql};
use crate::transaction::Transaction;
use crate::{AuditRecord, CredentialRecord, Result, Store, StoreError, UserId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Member,
    Author,
    Admin,
}

impl Role {
    fn as_str(self) -> &'static str {
        match self {
            Self::Member => "member",
            Self::Author => "author",
            Self::Admin => "admin",
        }
    }
}

/// Who somebody is to a provider of single sign-on.
#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct UserRecord {
    pub id: UserId,
    pub email: String,
    pub name: String,
    pub role: Role,
    pub groups: Vec<String>,
    pub provider_groups: Vec<String>,
    pub disabled: bool,
    /// Its hash.
    pub password: Option<String>,
    pub identity: Option<Identity>,
    /// They also own what was stored before there were accounts.
    pub is_first_admin: bool,
}

/// What is absent stays as it is.
#[derive(Default)]
pub struct UserEdit {
    /// It is not taken if another account has it.
    pub email: Option<String>,
    pub name: Option<String>,
    pub role: Option<Role>,
    pub groups: Option<Vec<String>>,
    pub provider_groups: Option<Vec<String>>,
    /// Disabling ends their sessions, and any invitation.
    pub disabled: Option<bool>,
    /// So does a new password, but for `spared_session`.
    pub password: Option<String>,
    pub spared_session: Option<String>,
    pub identity: Option<Identity>,
    /// The id of the invitation that this uses up.
    pub invitation: Option<String>,
}

const SELECT: &str = "SELECT id, email, name, role, own_groups, provider_groups, disabled, password, issuer, subject,
    EXISTS (SELECT 1 FROM settings WHERE settings.name = 'first_admin' AND value = id) FROM users";

type Maybe = Option<String>;
type UserRow = (
    String,
    String,
    String,
    String,
    String,
    String,
    bool,
    Maybe,
    Maybe,
    Maybe,
    bool,
);

fn record(row: UserRow) -> Result<UserRecord> {
    let (
        id,
        email,
        name,
        role,
        groups,
        provider_groups,
        disabled,
        password,
        issuer,
        subject,
        is_first_admin,
    ) = row;
    Ok(UserRecord {
        id: id.into(),
        email,
        name,
        role: variant(&role)?,
        groups: serde_json::from_str(&groups)?,
        provider_groups: serde_json::from_str(&provider_groups)?,
        disabled,
        password,
        identity: (issuer.zip(subject)).map(|(issuer, subject)| Identity { issuer, subject }),
        is_first_admin,
    })
}

/// Open streams watch this counter. Its row is also the lock that puts changes of access in order.
pub(crate) fn raise_revision() -> Sql {
    sql(
        "INSERT INTO settings (name, value) VALUES ('access_revision', '1')
         ON CONFLICT (name) DO UPDATE SET value = CAST(CAST(settings.value AS BIGINT) + 1 AS TEXT)",
    )
}

fn note_first_admin(id: &UserId) -> Sql {
    sql("INSERT INTO settings (name, value) SELECT 'first_admin', id FROM users WHERE id = $1 AND role = 'admin' ON CONFLICT DO NOTHING")
        .bind(id)
}

fn identity_columns(identity: Option<Identity>) -> (Maybe, Maybe) {
    identity.map(|own| (own.issuer, own.subject)).unzip()
}

impl Store {
    /// It changes whenever somebody may have lost access to something.
    pub async fn access_revision(&self) -> Result<Option<String>> {
        self.setting("access_revision").await
    }

    pub async fn has_users(&self) -> Result<bool> {
        let row: Option<(String,)> = self.row(sql("SELECT id FROM users LIMIT 1")).await?;
        Ok(row.is_some())
    }

    pub async fn users(&self) -> Result<Vec<UserRecord>> {
        self.rows(sql(SELECT))
            .await?
            .into_iter()
            .map(record)
            .collect()
    }

    pub async fn user(&self, id: &UserId) -> Result<Option<UserRecord>> {
        self.one_user(sql(format!("{SELECT} WHERE id = $1")).bind(id))
            .await
    }

    pub async fn user_with_email(&self, email: &str) -> Result<Option<UserRecord>> {
        self.one_user(sql(format!("{SELECT} WHERE email = $1")).bind(email))
            .await
    }

    pub async fn user_with_identity(&self, identity: &Identity) -> Result<Option<UserRecord>> {
        let query = sql(format!("{SELECT} WHERE issuer = $1 AND subject = $2"));
        self.one_user(
            query
                .bind(identity.issuer.as_str())
                .bind(identity.subject.as_str()),
        )
        .await
    }

    async fn one_user(&self, query: Sql) -> Result<Option<UserRecord>> {
        self.row(query).await?.map(record).transpose()
    }

    pub async fn add_user(
        &self,
        user: UserRecord,
        invitation: Option<&CredentialRecord>,
        entry: AuditRecord,
    ) -> Result<()> {
        let (issuer, subject) = identity_columns(user.identity);
        let insert = sql(
            "INSERT INTO users (id, email, name, role, own_groups, provider_groups, disabled, password, issuer, subject)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING",
        )
        .bind(&user.id)
        .bind(user.email)
        .bind(user.name)
        .bind(user.role.as_str())
        .bind(serde_json::to_string(&user.groups)?)
        .bind(serde_json::to_string(&user.provider_groups)?)
        .bind(user.disabled)
        .bind(user.password)
        .bind(issuer)
        .bind(subject);
        let mut rest = vec![note_first_admin(&user.id), entry.insert()];
        rest.extend(invitation.map(CredentialRecord::insert).transpose()?);
        self.write(|mut db| {
            Box::pin(async move {
                db.execute(raise_revision()).await?;
                match db.execute(insert).await? {
                    0 => Err(StoreError::EmailTaken),
                    _ => db.execute_all(rest).await,
                }
            })
        })
        .await
    }

    /// It refuses to leave the server without an admin.
    pub async fn edit_user(
        &self,
        id: &UserId,
        edit: UserEdit,
        entry: Option<AuditRecord>,
    ) -> Result<UserRecord> {
        let id = id.clone();
        self.write(|mut db| {
            Box::pin(async move {
                db.execute(raise_revision()).await?;
                let before = admins(&mut db).await?;
                if let Some(invitation) = edit.invitation.as_deref() {
                    let used = sql("DELETE FROM credentials WHERE id = $1").bind(invitation);
                    if db.execute(used).await? == 0 {
                        return Err(StoreError::InvitationGone);
                    }
                }
                db.execute_all(statements(&id, edit)?).await?;
                let after = admins(&mut db).await?;
                if before
                    .into_iter()
                    .zip(after)
                    .any(|(had, has)| had > 0 && has == 0)
                {
                    return Err(StoreError::LastAdmin);
                }
                db.execute_all(entry.map(AuditRecord::insert).into_iter().collect())
                    .await?;
                let row = db
                    .row(sql(format!("{SELECT} WHERE id = $1")).bind(&id))
                    .await?;
                record(row.ok_or(StoreError::NoSuchUser)?)
            })
        })
        .await
    }
}

/// How many are enabled, and how many of those have a way to sign in.
async fn admins(db: &mut Transaction<'_>) -> Result<[i64; 2]> {
    let query = sql(
        "SELECT count(*), count(coalesce(password, subject)) FROM users WHERE role = 'admin' AND NOT disabled",
    );
    Ok(db
        .row::<(i64, i64)>(query)
        .await?
        .unwrap_or_default()
        .into())
}

fn statements(id: &UserId, edit: UserEdit) -> Result<Vec<Sql>> {
    let signs_out = edit.disabled == Some(true) || edit.password.is_some();
    let list = |groups: Option<Vec<String>>| groups.as_ref().map(serde_json::to_string).transpose();
    let (issuer, subject) = identity_columns(edit.identity);
    let update = sql(
        "UPDATE users SET name = coalesce($2, name), role = coalesce($3, role), own_groups = coalesce($4, own_groups),
         provider_groups = coalesce($5, provider_groups), password = coalesce($6, password),
         issuer = coalesce($7, issuer), subject = coalesce($8, subject),
         email = CASE WHEN EXISTS (SELECT 1 FROM users WHERE email = $9) THEN email ELSE coalesce($9, email) END WHERE id = $1",
    )
    .bind(id)
    .bind(edit.name)
    .bind(edit.role.map(Role::as_str))
    .bind(list(edit.groups)?)
    .bind(list(edit.provider_groups)?)
    .bind(edit.password)
    .bind(issuer)
    .bind(subject)
    .bind(edit.email);
    let disable = |disabled: bool| {
        sql("UPDATE users SET disabled = $2 WHERE id = $1")
            .bind(id)
            .bind(disabled)
    };
    let sign_out = sql("DELETE FROM credentials WHERE owner = $1 AND kind <> 'key' AND id <> $2")
        .bind(id)
        .bind(edit.spared_session.unwrap_or_default());
    let mut all = vec![update, note_first_admin(id)];
    all.extend(edit.disabled.map(disable));
    all.extend(signs_out.then_some(sign_out));
    Ok(all)
}
