//! The pages, and the dialogs that open over any of them. None imports another.

pub mod account;
pub mod chat;
pub mod inbox;
pub mod knowledge;
pub mod library;
pub mod runs;
pub mod settings;
