use baton_api::RunStatus;
use leptos::prelude::*;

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
    view! { <span class="explained-badge" title=meaning>{badge(Tone::Neutral, "Offline stand-in")}</span> }.into_any()
}

pub fn release_badge(number: u32) -> AnyView {
    badge(Tone::Neutral, &format!("Release {number}"))
}
