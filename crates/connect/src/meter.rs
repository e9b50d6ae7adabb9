//! Bounds what another server may send before it has said anything of use.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::watch;

const MOST_BYTES: usize = 16 << 20;
const MOST_LINES: usize = 50_000;
/// Many times what it takes to read the most bytes.
const MOST_MICROSECONDS: usize = 1_000_000;
pub(crate) const TOO_LARGE: &str = "it sent more than the limit of 16 MiB for one answer";
const TOO_MANY_LINES: &str = "it sent more than the limit of 50,000 lines for one answer";

/// Its clones count together.
#[derive(Clone, Default)]
pub(crate) struct Meter(Arc<Counts>);

#[derive(Default)]
struct Counts {
    bytes: AtomicUsize,
    lines: AtomicUsize,
    microseconds: AtomicUsize,
    excess: watch::Sender<Option<&'static str>>,
}

impl Meter {
    pub fn count(&self, bytes: &[u8]) -> std::io::Result<()> {
        let lines = bytes.iter().filter(|byte| **byte == b'\n').count();
        self.add(bytes.len(), lines)
    }

    pub fn add(&self, bytes: usize, lines: usize) -> std::io::Result<()> {
        if self.0.bytes.fetch_add(bytes, Relaxed) + bytes > MOST_BYTES {
            Err(self.trip(TOO_LARGE))
        } else if self.0.lines.fetch_add(lines, Relaxed) + lines > MOST_LINES {
            Err(self.trip(TOO_MANY_LINES))
        } else {
            Ok(())
        }
    }

    /// For bytes that a library reads and drops, of which only the work can be seen.
    pub fn add_work(&self, time: Duration) {
        let time = time.as_micros() as usize;
        if self.0.microseconds.fetch_add(time, Relaxed) + time > MOST_MICROSECONDS {
            self.trip(TOO_LARGE);
        }
    }

    /// Starts the count again, for the next answer.
    pub fn reset(&self) {
        self.0.bytes.store(0, Relaxed);
        self.0.lines.store(0, Relaxed);
        self.0.microseconds.store(0, Relaxed);
    }

    /// The libraries between the reader and the caller lose errors, so the limit is kept here.
    pub fn trip(&self, limit: &'static str) -> std::io::Error {
        self.0.excess.send_replace(Some(limit));
        std::io::Error::other(limit)
    }

    /// The limit that has been passed, if one has.
    pub fn excess(&self) -> Option<&'static str> {
        *self.0.excess.borrow()
    }

    /// The outcome of the work, unless a limit is passed first.
    pub async fn watch<T>(&self, work: impl Future<Output = T>) -> Result<T, &'static str> {
        let mut excess = self.0.excess.subscribe();
        let outcome = tokio::select! {
            outcome = work => Some(outcome),
            _ = excess.wait_for(Option::is_some) => None,
        };
        let limit = self.excess();
        outcome
            .filter(|_| limit.is_none())
            .ok_or(limit.unwrap_or(TOO_LARGE))
    }
}
