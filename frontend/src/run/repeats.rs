//! Asking before calls that have side effects are made a second time.

use leptos::prelude::*;

use crate::browser::focus_soon;
use crate::client::Failure;
use crate::ui::form::check_box;
use crate::ui::{icon, icons, refusal_notice, with_code};

/// What stands in the way of a form that runs something again.
#[derive(Clone, Copy, Default)]
pub struct Repeats {
    calls: RwSignal<Vec<String>>,
    pub is_confirmed: RwSignal<bool>,
    refusal: RwSignal<Option<String>>,
}

impl Repeats {
    pub fn refused(self, failure: Failure) {
        if failure.repeats.is_empty() {
            return self.refusal.set(Some(failure.message));
        }
        self.refusal.set(None);
        self.calls.set(failure.repeats);
        focus_soon(".repeats input");
    }

    /// A box to tick, so that a second click on the form's button confirms nothing.
    pub fn lacks_consent(self) -> bool {
        !self.calls.read().is_empty() && !self.is_confirmed.get()
    }

    pub fn view(self) -> AnyView {
        let calls = move || {
            let calls = Some(self.calls.get()).filter(|calls| !calls.is_empty())?;
            let item = |call: &String| view! { <li>{with_code(call)}</li> };
            let consent = Callback::new(move |is_ticked| self.is_confirmed.set(is_ticked));
            Some(view! {
                <div class="notice repeats" data-tone="warning" role="alert">
                    {icon(icons::LuTriangleAlert)}
                    <div>
                        <p>"These calls may change something outside Baton, and were made before:"</p>
                        <ul>{calls.iter().map(item).collect_view()}</ul>
                        {check_box("Make them again", self.is_confirmed.into(), consent)}
                    </div>
                </div>
            })
        };
        let refusal = move || self.refusal.get().map(refusal_notice);
        (calls, refusal).into_any()
    }
}
