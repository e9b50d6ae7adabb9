//! What this tab asked for and never heard back about. Asking for the same again is a resend.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::browser::{now, recall_in_tab, remember_in_tab};

/// After this long, the same request is taken for a new wish.
const LIFETIME_MS: i64 = 60 * 60 * 1000;

/// One wish, and what its first attempt chose. A place holds only the latest.
pub struct Unanswered {
    key: String,
    wish: String,
}

impl Unanswered {
    pub fn new(place: &str, wish: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        wish.hash(&mut hasher);
        Self {
            key: format!("baton.unanswered:{place}"),
            wish: format!("{:x} ", hasher.finish()),
        }
    }

    pub fn recall(&self) -> Option<String> {
        let kept = recall_in_tab(&self.key)?;
        let (at, value) = kept.strip_prefix(&self.wish)?.split_once(' ')?;
        (now() - at.parse::<i64>().ok()? < LIFETIME_MS).then(|| value.to_owned())
    }

    pub fn keep(&self, value: &str) {
        let kept = format!("{}{} {value}", self.wish, now());
        remember_in_tab(&self.key, Some(&kept));
    }

    pub fn forget(&self) {
        remember_in_tab(&self.key, None);
    }
}
