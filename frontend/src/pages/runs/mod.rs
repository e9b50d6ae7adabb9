//! The history of runs, and the page of one run.

mod deleting;
mod filters;
mod history;
mod neighbours;
mod paths;
mod row;
mod run_page;

pub use history::history_page;
pub use run_page::run_page;
