//! Badges, notices, and what stands in for content that is absent or on its way.

use leptos::prelude::*;

use super::{Icon, icon, icons};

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
    view! { <span class="badge" data-tone=tone.as_str()>{text.to_owned()}</span> }.into_any()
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
            <p>{text}</p>
        </div>
    }
    .into_any()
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
            <span class="empty-icon">{super::icon(icon)}</span>
            <strong>{title}</strong>
            <p>{text}</p>
            {children.map(|children| children())}
        </div>
    }
}
