//! Replies that are still being written.

use std::sync::{Arc, Mutex, PoisonError};

use baton_engine::Note;

/// A piece of a reply that is still being written.
#[derive(Debug, Clone, Copy)]
pub struct ReplyPiece<'a> {
    pub step: u32,
    /// The bytes of the reply before this piece.
    pub offset: usize,
    pub text: &'a str,
    /// Whether the reply is meant for the user.
    pub shown: bool,
}

pub type OnReplyPiece = Arc<dyn Fn(ReplyPiece<'_>) + Send + Sync>;

pub(crate) struct PartialReply {
    step: u32,
    shown: bool,
    text: Mutex<String>,
}

impl PartialReply {
    pub fn new(step: u32, shown: bool) -> Self {
        let text = Mutex::default();
        Self { step, shown, text }
    }

    pub fn add<'a>(&self, text: &'a str) -> ReplyPiece<'a> {
        let mut written = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = written.len();
        written.push_str(text);
        ReplyPiece {
            step: self.step,
            offset,
            text,
            shown: self.shown,
        }
    }

    /// What the user has read of it, if anything.
    pub fn cut_short(&self) -> Option<Note> {
        let written = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        let (step, text) = (self.step, written.trim().to_owned());
        (self.shown && !text.is_empty()).then_some(Note::CutShort { step, text })
    }
}
