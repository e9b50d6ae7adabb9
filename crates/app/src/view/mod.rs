//! What clients are shown of runs and chats. Stored events never leave the server: everything goes
//! through these projections, and every value in them through `mask`.

mod chat;
mod conditions;
mod entries;
mod fold;
mod follower;
mod list;
mod log;
mod mask;
mod prompts;
mod replay;
mod report;
mod run;
mod side_effects;
mod tab;
mod text_log;
mod updates;
mod variables;

use std::sync::Arc;

use baton_store::Store;

use crate::access::Access;
use crate::notifications::Notifications;
use crate::run_log::RunLogs;
pub(crate) use chat::chat_summary;
pub use follower::{FeedItem, Follower};
pub use list::RunQuery;
pub(crate) use side_effects::refuse_to_repeat;
pub use variables::VariablesAt;

pub struct View {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) logs: RunLogs,
    pub(crate) notifications: Arc<Notifications>,
}
