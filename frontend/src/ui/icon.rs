//! Icons. They only ever accompany text, so assistive technology is not told of them.

use baton_api::Category;
use leptos::prelude::*;

use crate::browser::brief_time;
use crate::model::states::NodeState;

pub use icondata_core::Icon;
pub use icondata_lu as icons;

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
        .into_any()
}

/// A tile in the colour of the action's category.
pub fn action_icon(category: Category, kind: &str) -> AnyView {
    let (name, general) = match category {
        Category::Variable => ("variable", icons::LuVariable),
        Category::Control => ("control", icons::LuSplit),
        Category::Message => ("message", icons::LuMessageSquareText),
        Category::Agent => ("agent", icons::LuSparkles),
        Category::Input => ("input", icons::LuMessageCircleQuestion),
        Category::Tool => ("tool", icons::LuWrench),
    };
    let glyph = match kind {
        "Foreach" => icons::LuRepeat,
        "Wait" => icons::LuHourglass,
        "ReadFile" => icons::LuFile,
        "WriteFile" => icons::LuDownload,
        "SearchKnowledge" => icons::LuBookOpen,
        "GotoAction" => icons::LuCornerUpLeft,
        "Parallel" => icons::LuGitFork,
        "InvokeWorkflow" => icons::LuWorkflow,
        "HttpRequestAction" => icons::LuGlobe,
        "BreakLoop" | "ContinueLoop" => icons::LuSkipForward,
        _ if kind.starts_with("EditTable") => icons::LuTable,
        _ if kind.starts_with("End") || kind.starts_with("Cancel") => icons::LuFlag,
        _ => general,
    };
    view! {
        <span class="tile" data-category=name>
            {icon(glyph)}
        </span>
    }
    .into_any()
}

pub fn state_icon(state: NodeState) -> AnyView {
    let glyph = match state {
        NodeState::Pending => icons::LuCircleDashed,
        NodeState::Running => icons::LuLoaderCircle,
        NodeState::Waiting => icons::LuCirclePause,
        NodeState::Sleeping(_) => icons::LuClock,
        NodeState::Done => icons::LuCircleCheck,
        NodeState::Skipped => icons::LuCircleMinus,
        NodeState::Failed => icons::LuCircleX,
        NodeState::Cancelled => icons::LuBan,
    };
    view! { <span class=format!("state-icon {}", state.as_str())>{icon(glyph)}</span> }.into_any()
}

/// The words that go with [`state_icon`].
pub fn state_words(state: NodeState) -> String {
    match state {
        NodeState::Sleeping(until) => format!("waits until {}", brief_time(until)),
        other => other.label().to_owned(),
    }
}
