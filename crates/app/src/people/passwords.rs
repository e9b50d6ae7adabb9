//! Argon2id, one hash at a time, so that no flood of sign-ins can take the processor from runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::{Mutex, OwnedMutexGuard, Semaphore};

use crate::error::{Error, Result};
use crate::sync::off_thread;

const SHORTEST: usize = 8;
const LONGEST: usize = 1_000;
const MOST_WAITING: usize = 64;
/// So wrong passwords take a quarter of one core at most.
const REST_FOR_EACH_HASH: u32 = 3;

pub(super) struct Passwords {
    turn: Arc<Mutex<()>>,
    waiting: Semaphore,
}

impl Default for Passwords {
    fn default() -> Self {
        Self {
            turn: Arc::default(),
            waiting: Semaphore::new(MOST_WAITING),
        }
    }
}

/// While it lasts, no other hash is worked out.
pub(super) struct Turn {
    guard: OwnedMutexGuard<()>,
    spent: Duration,
}

impl Passwords {
    /// For a new password.
    pub async fn hash(&self, password: String) -> Result<String> {
        if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
            let reason =
                format!("a password needs at least {SHORTEST} characters, and at most {LONGEST}");
            return Err(Error::Invalid(reason));
        }
        let guard = self.turn.clone().lock_owned().await;
        let hashing = off_thread(move || {
            let _guard = guard;
            Argon2::default().hash_password(password.as_bytes())
        });
        Ok(hashing.await?.map_err(Error::internal)?.to_string())
    }

    /// For somebody who is not known yet, and so may be refused a place in the queue.
    pub async fn turn(&self) -> Result<Turn> {
        let _place =
            (self.waiting.try_acquire()).map_err(|_| Error::TooManyAttempts { seconds: 5 })?;
        Ok(Turn {
            guard: self.turn.clone().lock_owned().await,
            spent: Duration::ZERO,
        })
    }
}

impl Turn {
    /// Without a hash it takes just as long, so that the time does not tell who has an account.
    pub async fn verify(&mut self, password: String, hash: Option<String>) -> Result<bool> {
        let start = Instant::now();
        let is_right = off_thread(move || {
            let (hasher, password) = (Argon2::default(), password.as_bytes());
            match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
                Some(hash) => hasher.verify_password(password, &hash).is_ok(),
                None => std::hint::black_box(hasher.hash_password(password)).is_ok_and(|_| false),
            }
        });
        let is_right = is_right.await;
        self.spent = start.elapsed();
        is_right
    }

    /// Keeps the next in the queue waiting a little longer.
    pub fn rest(self) {
        tokio::spawn(async move {
            tokio::time::sleep(self.spent * REST_FOR_EACH_HASH).await;
            drop(self.guard);
        });
    }
}
