//! Keeping a run as a workflow test.

use baton_api::TestResult;
use leptos::prelude::*;

use crate::client;
use crate::state::Run;
use crate::ui::form::{FormDialog, form_row, text_box};
use crate::ui::{IconButton, Tone, icons, notice, toast};

pub fn save_test_button(run: Run) -> AnyView {
    let is_open = RwSignal::new(false);
    view! {
        <IconButton
            label="Save as test"
            icon=icons::LuFlaskConical
            look="small"
            on_press=move || is_open.set(true)
        />
        <Show when=move || is_open.get()>{dialog(run, is_open)}</Show>
    }
    .into_any()
}

fn dialog(run: Run, is_open: RwSignal<bool>) -> AnyView {
    let (name, refusal) = (RwSignal::new(String::new()), RwSignal::new(None));
    let submit = move || {
        let request = client::runs::save_test(&run.id(), name.get_untracked());
        leptos::task::spawn_local(async move {
            match request.await {
                Ok(TestResult {
                    name, differences, ..
                }) => {
                    is_open.set(false);
                    toast(
                        differences
                            .first()
                            .map_or(format!("Saved {name}. It passes."), |first| {
                                format!("Saved {name}. It does not pass yet: {first}")
                            }),
                    );
                }
                Err(failure) => refusal.set(Some(failure.message)),
            }
        });
    };
    let close = move || is_open.set(false);
    view! {
        <FormDialog title="Save as test" action="Save" on_submit=submit on_close=close>
            <p class="muted">
                "The test plays this run's replies and answers again, with no model, and tells you when a change to the workflow alters the result."
            </p>
            {form_row("Name", "A few words, such as “urgent ticket”.", text_box("text", name))}
            {move || refusal.get().map(|message| notice(Tone::Danger, message))}
        </FormDialog>
    }
    .into_any()
}
