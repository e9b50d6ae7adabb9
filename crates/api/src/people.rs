//! Accounts, sessions, keys and the audit log.

wire! {
    /// Each may do all that the one before may.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum Role {
        Member,
        Author,
        Admin,
    }

    /// `GET /api/me`
    pub struct Me {
        /// This and the email are absent for the token, and where nobody signs in.
        pub id: Option<String>,
        pub email: Option<String>,
        pub name: String,
        pub role: Role,
        /// With those that single sign-on gave.
        pub groups: Vec<String>,
        /// False on a server that has neither an account nor a token.
        pub is_signed_in: bool,
        pub has_password: bool,
        /// Whether the server has single sign-on, and this account does not use it yet.
        pub may_connect: bool,
    }

    /// `POST /api/session` signs in with a cookie, and gives [`Me`]. `DELETE` there signs out.
    pub struct SignIn {
        pub email: String,
        pub password: String,
    }

    /// `PUT /api/me/password` also ends the account's other sessions.
    pub struct NewPassword {
        pub current: String,
        pub password: String,
    }

    /// `GET /api/users` lists these, by name.
    pub struct User {
        pub id: String,
        pub email: String,
        pub name: String,
        pub role: Role,
        pub groups: Vec<String>,
        /// Those that single sign-on gave at the last sign-in. They count too.
        pub provider_groups: Vec<String>,
        pub disabled: bool,
        /// They have no way to sign in until they accept an invitation.
        pub is_invited: bool,
    }

    /// `POST /api/users` gives an [`Invited`].
    pub struct NewUser {
        pub email: String,
        #[serde(default)]
        pub name: String,
        pub role: Role,
        #[serde(default)]
        pub password: Option<String>,
        #[serde(default)]
        pub groups: Vec<String>,
    }

    /// `POST /api/users/{id}/invitation` gives a new link in place of the old.
    pub struct Invited {
        pub id: String,
        /// For an account without a password: a link that works once, within seven days.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub invitation: Option<String>,
    }

    /// `PATCH /api/users/{id}` gives the [`User`]. What is left out stays as it is.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct UserChange {
        pub name: Option<String>,
        pub role: Option<Role>,
        pub groups: Option<Vec<String>>,
        pub disabled: Option<bool>,
    }

    /// `GET /api/keys` lists the caller's own, and everybody's for an admin.
    pub struct Key {
        pub id: String,
        pub name: String,
        /// The name of whoever it acts for.
        pub owner: String,
        pub is_own: bool,
        pub workflows: Option<Vec<String>>,
        pub created_at: i64,
        pub expires_at: Option<i64>,
    }

    /// `POST /api/keys` gives a [`CreatedKey`]. A misspelt limit must not give a key without one.
    #[serde(deny_unknown_fields)]
    pub struct NewKey {
        pub name: String,
        /// With these file ids, it can only start those, and follow the runs that it started.
        #[serde(default)]
        pub workflows: Option<Vec<String>>,
        /// Milliseconds since the Unix epoch, or text such as `2027-03-31T12:00:00Z`.
        #[serde(default)]
        pub expires_at: Option<serde_json::Value>,
    }

    pub struct CreatedKey {
        pub id: String,
        /// To be sent as a Bearer token. It is never shown again.
        pub key: String,
    }

    /// `GET /api/audit?before=&limit=`, the latest first.
    pub struct AuditPage {
        pub entries: Vec<AuditEntry>,
        /// The `before` of the next page, if there is one.
        pub next: Option<String>,
    }

    pub struct AuditEntry {
        pub at: i64,
        /// An email, `token`, `local user` or `command line`.
        pub actor: String,
        /// Such as `file.save`.
        pub action: String,
        pub target: String,
        /// What changed, and the key that was used. It may be empty.
        pub detail: String,
    }
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Member, Self::Author, Self::Admin];

    /// The role as it is spelt in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Member => "member",
            Self::Author => "author",
            Self::Admin => "admin",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.as_str() == word)
    }
}
