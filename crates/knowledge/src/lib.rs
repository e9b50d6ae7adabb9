//! Knowledge bases. The folder of documents is the truth, and its index is derived from it.
//!
//! A [`Base`] searches one folder by its words. A [`Searcher`] adds a model's embeddings, and finds
//! a run's bases by their names among the [`Bases`] of an agents folder.

mod base;
mod bases;
mod embedding;
mod error;
mod folder;
mod index;
mod language;
mod passages;
mod query;
mod ranking;
mod reading;
mod slot;
mod words;

pub use base::Base;
pub use bases::{Bases, Searcher};
pub use error::Error;
pub use folder::{document_paths, is_document};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// What these locks guard stays whole even if a holder panics.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
