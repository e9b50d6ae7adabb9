//! The form of a workflow's schedules and webhook, with what they have done lately.

mod parts;
mod recurrence;
mod schedule;
mod starts;
mod webhook;

use std::time::Duration;

use baton_edit::Target;
use baton_frontend::client;
use baton_frontend::state::Remote;
use baton_frontend::ui::{Tone, icon, icons, notice};
use baton_lang::catalogue::{SCHEDULE, WORKFLOW};
use leptos::prelude::*;

use super::super::state::Editor;
use super::rows;
use parts::field_of;

/// A refusal makes no run, so no stream tells of it.
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

pub(super) fn form(editor: Editor) -> AnyView {
    let saved_id = Memo::new(move |_| Some(editor.document.file.read().as_ref()?.id.clone()));
    let status = Remote::new(move || Some(client::triggers::status(&saved_id.get()?)));
    let look = move || _ = (!document().hidden()).then(|| status.reload());
    if let Ok(timer) = set_interval_with_handle(look, BETWEEN_LOOKS) {
        on_cleanup(move || timer.clear());
    }
    let field = field_of(WORKFLOW, "schedules");
    let schedules = Target::Field {
        base: Vec::new(),
        field,
        siblings: WORKFLOW,
    };
    let unpublished = move || {
        let live = editor.live()?.release?;
        let text = format!(
            "Release {} is live, and its triggers go on as they are until you publish.",
            live.number
        );
        (live.has_changes || editor.document.is_edited()).then(|| notice(Tone::Warning, text))
    };
    view! {
        <div class="pane-head triggers-form">{icon(icons::LuZap)} <h2 tabindex="-1">"Triggers"</h2></div>
        <div class="form-fields triggers">
            <p class="muted">
                "They start this workflow with nobody there, while the server is running. A change counts once it is "
                {move || if editor.live().is_some_and(|live| live.release.is_some()) { "published." } else { "saved." }}
            </p>
            {unpublished}
            {rows::group(editor, schedules, field, Some(SCHEDULE), schedule::controls)}
            {webhook::section(editor, saved_id, status)}
            {starts::section(editor, saved_id, status)}
        </div>
    }
    .into_any()
}
