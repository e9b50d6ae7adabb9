//! The parts of a run that chat, canvas and history all show.

mod badges;
mod outputs;
mod question;
mod repeats;
mod reply;
mod rerun;
mod save_test;
mod share;
mod test_results;
mod variable_edits;

pub use badges::{offline_badge, release_badge, status_badge};
pub use question::QuestionForms;
pub use reply::{Reply, given_files};
pub use rerun::{EditorContext, again_button, rerun_button, retry_button};
pub use save_test::save_test_button;
pub use share::share_button;
pub use test_results::{test_results, tests_button};
