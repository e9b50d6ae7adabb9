//! Who is asking.

use std::sync::Arc;

use baton_api::Role;
use baton_engine::{Answerer, User};
use baton_store::{CredentialKind, CredentialRecord, UserId, UserRecord};

#[derive(Clone)]
pub struct Actor {
    pub(crate) who: Who,
    /// The session or the key that they came with.
    pub(crate) credential: Option<Arc<CredentialRecord>>,
}

#[derive(Clone)]
pub(crate) enum Who {
    /// Whoever reaches a server that has neither an account nor a token.
    LocalUser,
    /// Whoever has the server's token.
    Token {
        has_accounts: bool,
    },
    Person(Arc<UserRecord>),
    /// `baton user`.
    CommandLine,
    /// A schedule, or the sender of a delivery. It is like a key that is limited to one workflow.
    Trigger {
        workflow: String,
        name: String,
    },
}

impl From<Who> for Actor {
    fn from(who: Who) -> Self {
        let credential = None;
        Self { who, credential }
    }
}

pub(crate) fn role_of(user: &UserRecord) -> Role {
    match user.role {
        baton_store::Role::Member => Role::Member,
        baton_store::Role::Author => Role::Author,
        baton_store::Role::Admin => Role::Admin,
    }
}

impl Actor {
    pub(crate) fn person(&self) -> Option<&UserRecord> {
        match &self.who {
            Who::Person(user) => Some(user),
            _ => None,
        }
    }

    pub(crate) fn key(&self) -> Option<&CredentialRecord> {
        (self.credential.as_deref()).filter(|own| own.kind == CredentialKind::Key)
    }

    /// Such a key has nothing of its owner's but their name.
    pub(crate) fn limited_key(&self) -> Option<&CredentialRecord> {
        self.key().filter(|key| key.workflows.is_some())
    }

    /// The only workflows that they may start, if they are limited.
    pub(crate) fn scope(&self) -> Option<&[String]> {
        match &self.who {
            Who::Trigger { workflow, .. } => Some(std::slice::from_ref(workflow)),
            _ => self.key()?.workflows.as_deref(),
        }
    }

    pub(crate) fn role(&self) -> Role {
        match &self.who {
            Who::Person(user) => role_of(user),
            Who::Trigger { .. } => Role::Member,
            Who::LocalUser | Who::Token { .. } | Who::CommandLine => Role::Admin,
        }
    }

    pub(crate) fn is_trigger(&self) -> bool {
        matches!(self.who, Who::Trigger { .. })
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self.who, Who::LocalUser)
    }

    /// Whether the server has accounts.
    pub(crate) fn has_company(&self) -> bool {
        matches!(self.who, Who::Person(_) | Who::Token { has_accounts: true })
    }

    pub(crate) fn groups(&self) -> Vec<String> {
        let lists = self.person().into_iter();
        let mut all: Vec<_> = (lists
            .flat_map(|user| user.groups.iter().chain(&user.provider_groups))
            .cloned())
        .collect();
        all.sort();
        all.dedup();
        all
    }

    /// The owner of what they make.
    pub(crate) fn owner(&self) -> UserId {
        match &self.who {
            Who::Person(user) => user.id.clone(),
            Who::Trigger { .. } => UserId::trigger(),
            _ if self.has_company() => UserId::token(),
            _ => UserId::earliest(),
        }
    }

    /// The owners of all that is theirs.
    pub(crate) fn owners(&self) -> Vec<UserId> {
        let inherits = self.has_company() && self.person().is_none_or(|user| user.is_first_admin);
        let inherited = inherits.then(UserId::earliest);
        std::iter::once(self.owner()).chain(inherited).collect()
    }

    pub(crate) fn name(&self) -> &str {
        match &self.who {
            Who::LocalUser => "Local user",
            Who::Token { .. } => "Token",
            Who::Person(user) => &user.name,
            Who::CommandLine => "Command line",
            Who::Trigger { name, .. } => name,
        }
    }

    /// What runs, answers and versions call them. Where nobody signs in, there is nothing to say.
    pub(crate) fn signature(&self) -> Option<String> {
        (!self.is_local()).then(|| match self.key() {
            Some(key) => format!("{} (key {})", self.name(), key.name),
            None => self.name().to_owned(),
        })
    }

    pub(crate) fn as_answerer(&self) -> Option<Answerer> {
        Some(Answerer {
            name: self.signature()?,
            email: self.person().map(|user| user.email.clone()),
        })
    }

    pub(crate) fn as_system_user(&self) -> Option<User> {
        self.person().map(|user| User {
            id: Some(user.id.to_string()),
            email: Some(user.email.clone()),
            name: Some(user.name.clone()),
            groups: self.groups(),
        })
    }

    pub(crate) fn has_the_rights_of(&self, other: &Self) -> bool {
        let rights = |actor: &Self| {
            let email = actor.person().map(|user| user.email.clone());
            (actor.role(), actor.groups(), actor.owners(), email)
        };
        rights(self) == rights(other)
    }
}
