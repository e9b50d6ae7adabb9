//! The server's token, and the secrets that are worth nothing once it has changed.

use baton_store::hash;
use subtle::ConstantTimeEq;

/// It ends each such secret, and is no hexadecimal digit.
const MARK: &str = "t";

/// Only its hash is kept, if there is one.
#[derive(Clone, Default)]
pub(crate) struct Token(Option<String>);

impl Token {
    pub fn new(token: Option<&str>) -> Self {
        Self(token.map(hash))
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    pub fn is(&self, offered: &str) -> bool {
        let own = self.0.as_ref();
        own.is_some_and(|own| own.as_bytes().ct_eq(hash(offered.trim()).as_bytes()).into())
    }

    /// For a session or a key that acts as the token.
    pub fn mark(secret: String) -> String {
        secret + MARK
    }

    /// What any session, key or invitation is stored by.
    pub fn hash_of(&self, secret: &str) -> String {
        match (secret.trim(), &self.0) {
            (secret, Some(own)) if secret.ends_with(MARK) => hash(&format!("{own} {secret}")),
            (secret, _) => hash(secret),
        }
    }
}
