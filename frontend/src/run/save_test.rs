//! Keeping a run as a workflow test.

use baton_api::TestResult;
use leptos::prelude::*;

use crate::client;
use crate::state::Run;
use crate::ui::form::{FormDialog, form_row, text_box};
use crate::ui::{IconButton, Submission, icons, toast};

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
    let (name, submission) = (RwSignal::new(String::new()), Submission::default());
    let submit = move || {
        let request = client::runs::save_test(&run.id(), name.get_untracked());
        submission.send(async move {
            let TestResult { name, .. } = request.await?;
            is_open.set(false);
            toast(format!("Saved {name}. It passes."));
            Ok(())
        });
    };
    let close = move || is_open.set(false);
    view! {
        <FormDialog title="Save as test" action="Save" on_submit=submit on_close=close is_busy=submission.is_busy>
            <p class="muted">
                "The test plays this run's replies and answers again, with no model, and tells you when a change to the workflow alters the result."
            </p>
            {form_row("Name", "A few words, such as “urgent ticket”.", text_box("text", name))}
            {submission.notice()}
        </FormDialog>
    }
    .into_any()
}
