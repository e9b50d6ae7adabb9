//! Going through a list that the server gives a page at a time, the latest first.

use leptos::prelude::*;

use super::button::Button;

#[derive(Clone, Copy, Default)]
pub struct Pager {
    /// The `before` of each page that led to this one.
    trail: RwSignal<Vec<String>>,
}

impl Pager {
    pub fn before(self) -> Option<String> {
        self.trail.read().last().cloned()
    }

    pub fn go_to_first(self) {
        self.trail.set(Vec::new());
    }

    /// `next` is that of the page on screen.
    pub fn buttons(self, next: Memo<Option<String>>) -> AnyView {
        let trail = self.trail;
        let is_first = Memo::new(move |_| trail.read().is_empty());
        view! {
            <div class="history-pages" hidden=move || is_first.get() && next.read().is_none()>
                <Button label="Newer" disabled=is_first on_press=move || _ = trail.write().pop() />
                <span class="muted">"Page " {move || trail.read().len() + 1}</span>
                <Button
                    label="Older"
                    disabled=Signal::derive(move || next.read().is_none() || next.get() == self.before())
                    on_press=move || trail.write().extend(next.get_untracked())
                />
            </div>
        }
        .into_any()
    }
}
