//! The questions that wait for the viewer, and a page for each.

mod list;
mod question;

pub use list::inbox_page;
pub use question::question_page;
