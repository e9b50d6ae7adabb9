//! What a Baton server does, with no HTTP in it. [`App::open`] builds each part with the handles
//! that it needs, and no part knows the whole.

mod access;
mod active_agent;
mod audit;
mod authentication;
pub mod calls;
mod chats;
pub mod completions;
mod costs;
mod drafting;
mod error;
mod evaluations;
mod files;
mod identity;
mod ids;
mod library;
mod mail;
mod metrics;
mod model_choice;
mod notifications;
mod people;
mod run_log;
mod runner;
mod runs;
mod services;
mod settings;
mod sources;
mod sync;
mod token;
mod triggers;
mod uploads;
mod view;
mod wiring;
mod written_secrets;

pub use access::{Admin, Author, Authorized, Member};
pub use authentication::Credential;
pub use baton_connect::oidc::Attempt;
pub use baton_lang::json_schema;
pub use baton_store::{
    Backup, ChatId, ChatRecord, Database, RunId, RunRecord, SavedFile, StoreError, UserId,
};
pub use error::{Error, Result};
pub use files::{LARGEST_ARCHIVE, Package, clash_of};
pub use identity::Actor;
pub use model_choice::{NoModel, uses_stand_in};
pub use people::{Added, CommandLine, People, Return, Session};
pub use runner::Delivery;
pub use runs::StartRun;
pub use settings::read_connections;
pub use sources::install_examples;
pub use sync::off_thread;
pub use triggers::{Delivered, Envelope, FilePart};
pub use view::{Download, FeedItem, Follower, RunQuery, VariablesAt};
pub use wiring::{App, Background, Config};
