//! What clients are shown of runs and chats. Stored events never leave the server: everything goes
//! through these projections, and every value in them through `mask`.

mod chat;
mod conditions;
mod csv;
mod downloads;
mod entries;
mod filter;
mod fold;
mod follower;
mod inbox;
mod limited;
mod list;
mod log;
mod mask;
mod prompts;
mod replay;
mod report;
mod run;
mod side_effects;
mod summary;
mod tab;
mod text_log;
mod updates;
mod upkeep;
mod variables;

use std::sync::Arc;

use baton_store::Store;

use crate::access::Access;
use crate::notifications::Notifications;
use crate::run_log::RunLogs;
pub(crate) use chat::chat_summary;
pub use downloads::Download;
pub use filter::RunQuery;
pub use follower::{FeedItem, Follower};
pub(crate) use side_effects::refuse_to_repeat;
pub(crate) use summary::Digest;
pub(crate) use upkeep::ListUpkeep;
pub use variables::VariablesAt;

#[derive(Clone)]
pub struct View {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) logs: RunLogs,
    pub(crate) upkeep: Arc<ListUpkeep>,
    pub(crate) notifications: Arc<Notifications>,
}
