//! Badges, notices, and what stands in for content that is absent or on its way.

use leptos::prelude::*;

use super::icon::{Icon, icon, icons};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Neutral,
    Accent,
    Success,
    Warning,
    Danger,
}

impl Tone {
    fn as_str(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Accent => "accent",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Danger => "danger",
        }
    }
}

pub fn badge(tone: Tone, text: &str) -> AnyView {
    view! {
        <span class="badge" data-tone=tone.as_str()>
            {text.to_owned()}
        </span>
    }
    .into_any()
}

pub fn trigger_label(trigger: &baton_api::TriggerLabel) -> AnyView {
    view! {
        {icon(if trigger.is_webhook { icons::LuWebhook } else { icons::LuCalendarClock })}
        <span class="trigger-text" title=trigger.text.clone()>{trigger.text.clone()}</span>
        {trigger.disabled.then(|| badge(Tone::Neutral, "Off"))}
    }
    .into_any()
}

pub fn notice(tone: Tone, text: String) -> AnyView {
    let glyph = match tone {
        Tone::Danger => icons::LuCircleAlert,
        Tone::Warning => icons::LuTriangleAlert,
        _ => icons::LuInfo,
    };
    view! {
        <div class="notice" data-tone=tone.as_str() role=(tone == Tone::Danger).then_some("alert")>
            {icon(glyph)}
            <p>{with_code(&text)}</p>
        </div>
    }
    .into_any()
}

/// Why what was just pressed did nothing. It comes into view, as a long form may have hidden it.
pub fn refusal_notice(text: String) -> AnyView {
    let element = NodeRef::<leptos::html::Div>::new();
    Effect::new(move |_| (element.get()).map(|element| element.scroll_into_view_with_bool(false)));
    view! {
        <div class="refusal" node_ref=element>
            {notice(Tone::Danger, text)}
        </div>
    }
    .into_any()
}

/// Problems and errors put names between backticks.
pub fn with_code(text: &str) -> Vec<AnyView> {
    let piece = |(is_code, piece): (bool, &str)| match is_code {
        true => view! { <code>{piece.to_owned()}</code> }.into_any(),
        false => piece.to_owned().into_any(),
    };
    crate::model::format::code_spans(text)
        .into_iter()
        .map(piece)
        .collect()
}

pub fn skeleton() -> AnyView {
    view! {
        <div class="skeleton" role="status" aria-label="Loading">
            <span></span>
            <span></span>
            <span></span>
        </div>
    }
    .into_any()
}

#[component]
pub fn EmptyState(
    icon: Icon,
    title: &'static str,
    #[prop(into)] text: String,
    /// What to do about it.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty">
            <span class="empty-icon">{super::icon::icon(icon)}</span>
            <strong>{title}</strong>
            <p>{text}</p>
            {children.map(|children| children())}
        </div>
    }
}
