//! Whether the text is what is live, and the list of releases.

use std::sync::Arc;

use baton_api::{EntryKind, LiveRelease, PinnedFile, Release, ReleaseFiles, ReleaseList};
use baton_frontend::browser::{brief_time, focus_soon};
use baton_frontend::client;
use baton_frontend::state::Remote;
use baton_frontend::ui::{
    Button, Confirmation, Dialog, EmptyState, Submission, Tone, badge, confirm, icons, placeholder,
    placeholder_while_outdated, toast,
};
use leptos::prelude::*;

use super::changes;
use super::state::{Editor, Overlay};

/// It stands beside the name, and opens the list.
pub fn standing(editor: Editor) -> AnyView {
    let standing = Memo::new(move |_| {
        let live = editor
            .live()
            .filter(|live| live.kind == EntryKind::Workflow)?;
        Some(match live.release {
            None => (
                "neutral",
                "Live file".to_owned(),
                "It has no release, so each save changes what runs.",
            ),
            Some(LiveRelease {
                number,
                has_changes,
            }) if has_changes || editor.document.is_edited() => (
                "warning",
                format!("Draft · release {number} is live"),
                "These changes run only once they are published.",
            ),
            Some(LiveRelease { number, .. }) => (
                "success",
                format!("Same as live release {number}"),
                "A change here is a draft until it is published.",
            ),
        })
    });
    let part = move |pick: fn((&str, String, &str)) -> String| move || standing.get().map(pick);
    view! {
        <button
            type="button"
            class="badge standing"
            aria-haspopup="dialog"
            hidden=move || standing.read().is_none()
            data-tone=part(|(tone, ..)| tone.to_owned())
            title=part(|(.., meaning)| meaning.to_owned())
            on:click=move |_| editor.open(Overlay::Releases)
        >
            {part(|(_, text, _)| text)}
        </button>
    }
    .into_any()
}

/// What `new` changes. With no `old`, it only shows the workflow.
pub fn changes(old: Option<&ReleaseFiles>, new: &ReleaseFiles) -> AnyView {
    let (has_base, old) = (old.is_some(), old.unwrap_or(new));
    let text_in = |files: &ReleaseFiles, id: &str| {
        let found = files.files.iter().find(|file| file.id == id);
        found.map(|file| file.text.clone()).unwrap_or_default()
    };
    let ids = new.files.iter().skip(1).chain(old.files.iter().skip(1));
    let ids: std::collections::BTreeSet<_> = ids.map(|PinnedFile { id, .. }| id).collect();
    let others = ids
        .into_iter()
        .map(|id| [id.clone(), text_in(old, id), text_in(new, id)]);
    let [before, after] = [old, new].map(|own| own.files.first().map_or("", |file| &file.text));
    changes::view(
        has_base.then_some(before),
        after,
        others.filter(|[_, old, new]| old != new).collect(),
    )
}

pub fn dialog(editor: Editor) -> AnyView {
    let id = StoredValue::new(untrack(|| editor.id()).unwrap_or_default());
    let list = Remote::<ReleaseList>::new(move || {
        editor.stream.track_library();
        Some(client::releases::list(&id.read_value()))
    });
    let releases = Memo::new(move |_| Some(list.value.read().as_ref()?.releases.clone()));
    let current = Memo::new(move |_| list.value.read().as_ref()?.current);
    let picked = RwSignal::new(None);
    let shown = Memo::new(move |_| {
        picked
            .get()
            .or(releases.read().as_ref()?.first().map(|own| own.number))
    });
    let files_of = move |number: fn(u32) -> u32| {
        Remote::<ReleaseFiles>::new(move || {
            Some(client::releases::files(
                &id.read_value(),
                Some(number(shown.get()?)),
            ))
        })
    };
    let (new, old) = (
        files_of(|number| number),
        files_of(|number| number.max(2) - 1),
    );
    let submission = Submission::default();
    let send = move |request: client::Request<()>, done: String| {
        submission.send(async move {
            let outcome = request.await;
            list.reload();
            editor.library.reload();
            outcome.map(|()| toast(done))
        });
    };
    let row = move |Release {
                        number,
                        note,
                        author,
                        at,
                    }| {
        let make_live = move |_| {
            picked.set(Some(number));
            focus_soon(format!("#release-{number}"));
            send(
                client::releases::make_live(id.get_value(), number),
                format!("Release {number} is live."),
            );
        };
        let verb = move || {
            if current.get() > Some(number) {
                "Roll back"
            } else {
                "Make live"
            }
        };
        view! {
            <li>
                <button
                    type="button"
                    id=format!("release-{number}")
                    aria-pressed=move || (shown.get() == Some(number)).to_string()
                    on:click=move |_| picked.set(Some(number))
                >
                    <strong>{format!("Release {number}")}</strong>
                    <span class="muted">{brief_time(at)} {author.map(|name| format!(" · {name}"))}</span>
                    <span class="release-note">{note}</span>
                </button>
                <Show when=move || current.get() != Some(number) fallback=|| badge(Tone::Success, "Live")>
                    <button type="button" class="button small" aria-label=move || format!("{}: release {number}", verb()) on:click=make_live>
                        {verb}
                    </button>
                </Show>
            </li>
        }
    };
    let copy = move || {
        if let Some(file) = untrack(|| new.current()).and_then(|own| own.files.into_iter().next()) {
            editor.write(&file.text, None);
            toast("Its text is now the draft. Agents and other files stay as they are.".to_owned());
            editor.dismiss();
        }
    };
    let withdraw = move || {
        confirm(Confirmation {
            title: "Run the file as it stands?",
            text: "The saved draft goes live at once, and so will each later save. The releases are kept.".to_owned(),
            action: "Run the file",
            on_confirm: Arc::new(move || send(client::releases::withdraw(&id.read_value()), "The file is live.".to_owned())),
        });
    };
    let is_empty = move || releases.read().as_ref().is_some_and(Vec::is_empty);
    let caption = move || match shown.get()? {
        1 => None,
        number => Some(format!(
            "What release {number} changed from release {}:",
            number - 1
        )),
    };
    view! {
        <Dialog title="Releases" class="releases" on_close=move || editor.dismiss()>
            {submission.notice()}
            {placeholder(list)}
            <Show when=is_empty>
                <EmptyState
                    icon=icons::LuRocket
                    title="No releases yet"
                    text="Each save changes what runs. Once you publish, saves go to a draft, and you can roll back."
                />
            </Show>
            <div class="dialog-body" hidden=move || shown.read().is_none()>
                <ol class="release-list">
                    <For each=move || releases.get().unwrap_or_default() key=|own| own.number children=row />
                </ol>
                <div class="release-changes">
                    <p class="muted">{caption}</p>
                    {placeholder_while_outdated(new)}
                    {move || Some(changes(Some(&old.current()?).filter(|_| shown.get() > Some(1)), &new.current()?))}
                </div>
            </div>
            <div class="dialog-foot" hidden=move || shown.read().is_none()>
                <Button label="Stop using releases" look="quiet apart" disabled=Signal::derive(move || current.read().is_none()) on_press=withdraw />
                <Button label="Copy to the draft" disabled=Signal::derive(move || new.current().is_none()) on_press=copy />
            </div>
        </Dialog>
    }
    .into_any()
}
