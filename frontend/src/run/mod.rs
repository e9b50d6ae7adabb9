//! The parts of a run that chat, canvas and history all show.

mod question;
mod repeats;
mod reply;
mod rerun;
mod save_test;
mod test_results;

use baton_api::RunStatus;
use leptos::prelude::*;

pub use question::QuestionForms;
pub use reply::Reply;
pub use rerun::{Workbench, again_button, rerun_button, retry_button};
pub use save_test::save_test_button;
pub use test_results::tests_button;

use crate::model::format;
use crate::ui::{Tone, badge};

pub fn status_badge(status: RunStatus) -> AnyView {
    let tone = match status {
        RunStatus::Queued | RunStatus::Cancelled => Tone::Neutral,
        RunStatus::Running => Tone::Accent,
        RunStatus::Waiting => Tone::Warning,
        RunStatus::Completed => Tone::Success,
        RunStatus::Failed | RunStatus::Rejected => Tone::Danger,
    };
    view! {
        <span class="status" data-status=status.as_str()>
            {badge(tone, format::status(status))}
        </span>
    }
    .into_any()
}

pub fn offline_badge() -> AnyView {
    let meaning = "No model is connected, so a stand-in writes placeholder replies.";
    view! { <span title=meaning>{badge(Tone::Neutral, "Offline stand-in")}</span> }.into_any()
}
