//! Ids that cannot be taken for one another.

use crate::sql::Value;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl From<&$name> for Value {
            fn from(id: &$name) -> Self {
                id.as_str().into()
            }
        }
    )*};
}

ids![RunId, ChatId, FileKey, UserId];

/// Besides accounts, three more ids own things.
impl UserId {
    /// Of what was stored before there were accounts.
    pub fn earliest() -> Self {
        Self::default()
    }

    pub fn token() -> Self {
        "token".into()
    }

    /// Of the runs that schedules and webhooks start.
    pub fn trigger() -> Self {
        "trigger".into()
    }

    pub fn is_earliest(&self) -> bool {
        self.0.is_empty()
    }
}
