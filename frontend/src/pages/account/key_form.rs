//! Making a key. It starts out limited, and with an end.

use baton_api::{EntryKind, LibraryEntry, NewKey};
use leptos::prelude::*;

use crate::browser::now;
use crate::client;
use crate::state::AppState;
use crate::ui::Submission;
use crate::ui::form::{FormDialog, check_box, choices, drop_down, form_row, text_box};

const A_DAY_MS: i64 = 24 * 3_600_000;
const LIMITED: &str = "limited";

/// `on_close` is given the key, if one was made.
pub(super) fn dialog(app: AppState, on_close: Callback<Option<String>>) -> AnyView {
    let [name, reach, days] = ["", LIMITED, "90"].map(|text| RwSignal::new(text.to_owned()));
    let (ticked, saving) = (RwSignal::new(Vec::<String>::new()), Submission::default());
    let workflows = move || {
        let entries = app.library.files.value.get().map(|library| library.entries);
        let entries = entries.into_iter().flatten();
        entries
            .filter(|entry| entry.kind == EntryKind::Workflow)
            .collect::<Vec<_>>()
    };
    let tick_box = move |entry: LibraryEntry| {
        let id = StoredValue::new(entry.id);
        let tick = move |is_on: bool| {
            ticked.write().retain(|other| *other != *id.read_value());
            ticked.write().extend(is_on.then(|| id.get_value()));
        };
        check_box(
            &entry.name,
            Signal::derive(move || ticked.read().contains(&id.read_value())),
            Callback::new(tick),
        )
    };
    let submit = move || {
        let days = days.read_untracked().parse::<i64>().ok();
        let request = client::people::create_key(&NewKey {
            name: name.get_untracked(),
            workflows: (*reach.read_untracked() == LIMITED).then(|| ticked.get_untracked()),
            expires_at: days.map(|days| (now() + days * A_DAY_MS).into()),
        });
        saving.send(async move {
            request
                .await
                .map(|made| _ = on_close.try_run(Some(made.key)))
        });
    };
    let reaches = choices(&[
        (LIMITED, "Only start some workflows, and follow those runs"),
        ("", "All that I can, and read my chats"),
    ]);
    let lives = choices(&[
        ("7", "In 7 days"),
        ("90", "In 90 days"),
        ("365", "In a year"),
        ("", "Never"),
    ]);
    view! {
        <FormDialog title="New key" action="Make the key" on_submit=submit on_close=move || on_close.run(None) is_busy=saving.is_busy>
            {form_row("Name", "The program that will use it.", text_box("text", name))}
            {form_row("It may", "", drop_down(reaches, reach))}
            <div class="key-workflows" role="group" aria-label="Workflows" hidden=move || *reach.read() != LIMITED>
                <For each=workflows key=|entry| entry.id.clone() children=tick_box />
            </div>
            {form_row("Expires", "", drop_down(lives, days))}
            {saving.notice()}
        </FormDialog>
    }
    .into_any()
}
