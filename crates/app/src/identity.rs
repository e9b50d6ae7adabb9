//! Who is asking.

use subtle::ConstantTimeEq;

#[derive(Debug, Clone)]
pub enum Actor {
    /// Whoever reaches a server that has no token.
    LocalUser,
    /// Whoever has the server's token.
    Token,
}

pub enum Credential<'a> {
    Token(&'a str),
    /// What [`Identity::sign_in`] gave.
    Session(&'a str),
}

pub struct Identity {
    /// The hash of the token. A browser keeps this, so the token itself is never stored there.
    session: Option<String>,
}

fn session_of(token: &str) -> String {
    baton_store::hash(&format!("baton session {}", token.trim()))
}

impl Identity {
    pub fn new(token: Option<&str>) -> Self {
        let session = token.map(session_of);
        Self { session }
    }

    pub fn needs_sign_in(&self) -> bool {
        self.session.is_some()
    }

    /// Any one of the credentials will do.
    pub fn authenticate<'a>(
        &self,
        credentials: impl IntoIterator<Item = Credential<'a>>,
    ) -> Option<Actor> {
        let Some(session) = &self.session else {
            return Some(Actor::LocalUser);
        };
        let is_session = |offered: &str| session.as_bytes().ct_eq(offered.as_bytes()).into();
        let is_right = |credential| match credential {
            Credential::Token(token) => is_session(&session_of(token)),
            Credential::Session(session) => is_session(session),
        };
        credentials
            .into_iter()
            .any(is_right)
            .then_some(Actor::Token)
    }

    /// Gives a session, if the token is right.
    pub fn sign_in(&self, token: &str) -> Option<String> {
        let actor = self.authenticate([Credential::Token(token)]);
        actor.map(|_| session_of(token))
    }
}
