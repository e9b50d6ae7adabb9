//! Which dialog is which, and the small ones.

use baton_api::{EntryKind, FileText, NewCopy};
use baton_edit::{EditableDocument, Symbol, Target};
use baton_frontend::client;
use baton_frontend::model::route::editor_address;
use baton_frontend::state::Remote;
use baton_frontend::ui::{Button, Dialog, Submission, Tone, notice};
use baton_lang::catalogue::WORKFLOW;
use leptos::ev::{FocusEvent, SubmitEvent};
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::focus::is_diagram_focused;
use super::keys::SHORTCUTS;
use super::state::{BLANK, Editor, Overlay};
use super::{
    agent, describe, finder, from_code, palette, publishing, recovery, releases, saving, test_run,
    versions,
};

pub fn show(editor: Editor, overlay: Overlay) -> AnyView {
    match overlay {
        Overlay::Start => start(editor),
        Overlay::Palette(place) => palette::palette(editor, place),
        Overlay::Finder => finder::dialog(editor),
        Overlay::Rename(symbol) => rename(editor, symbol),
        Overlay::Tidied(text) => saving::tidied_dialog(editor, text),
        Overlay::Conflict(file) => saving::conflict_dialog(editor, file),
        Overlay::Describe => describe::dialog(editor),
        Overlay::Versions => versions::dialog(editor),
        Overlay::Publish => publishing::dialog(editor),
        Overlay::Releases => releases::dialog(editor),
        Overlay::FromCode => from_code::dialog(editor),
        Overlay::TestRun => test_run::dialog(editor),
        Overlay::Shortcuts => shortcuts(editor),
        Overlay::Agent(id, target) => agent::dialog(editor, id, target),
    }
}

/// Takes `text` as the draft, under another name if one is given.
pub fn start_from(editor: Editor, text: &str, name: &str) {
    let field = WORKFLOW
        .iter()
        .find(|field| field.key == "name" && !name.is_empty());
    let named = field.and_then(|field| {
        EditableDocument::read("", text)
            .set_field(
                &Target::Field {
                    base: Vec::new(),
                    field,
                    siblings: WORKFLOW,
                },
                name,
            )
            .ok()
    });
    let copy = EditableDocument::read("", named.as_deref().unwrap_or(text));
    match copy.with_triggers_off() {
        Ok(text) => editor.write(&text, None),
        Err(why) => baton_frontend::ui::toast(format!("It was not copied, as {why}.")),
    }
}

fn start(editor: Editor) -> AnyView {
    let name = RwSignal::new(String::new());
    let examples = Remote::<Vec<FileText>>::new(|| Some(client::files::examples()));
    let submission = Submission::default();
    // Its agents and tests are files, so an example is copied at once.
    let copy = move |id: String| {
        let (example, name) = (true, name.get_untracked());
        let request = client::sharing::copy(&NewCopy { id, example, name });
        submission.send(async move {
            _ = window()
                .location()
                .replace(&editor_address(&request.await?.id));
            Ok(())
        });
    };
    let begin = move || {
        start_from(editor, BLANK, name.get_untracked().trim());
        editor.dismiss();
        editor.selection.focus_diagram();
    };
    let describe = move |_| {
        start_from(editor, BLANK, name.get_untracked().trim());
        editor.open(Overlay::Describe);
    };
    let card = move |FileText { id, text, .. }| {
        let document = EditableDocument::read(&id, &text).document;
        (document.kind() == EntryKind::Workflow).then(|| {
            view! {
                <button type="button" on:click=move |_| copy(id.clone())>
                    <strong>{document.name}</strong>
                    <span class="muted">{document.description}</span>
                </button>
            }
        })
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        begin();
    };
    view! {
        <Dialog title="New workflow" class="wide-dialog" on_close=move || editor.dismiss()>
            <form class="dialog-body" on:submit=submit>
                {recovery::offers(editor)}
                <label class="form-row">
                    <span class="form-label">"Workflow name"</span>
                    <input class="field" placeholder="Weekly report" autofocus bind:value=name />
                </label>
                {submission.notice()}
                <div class="starters">
                    <button type="submit">
                        <strong>"Blank"</strong>
                        <span class="muted">
                            "Start with no steps. Or pick an example, and get your own copy of it and its agents."
                        </span>
                    </button>
                    <button type="button" on:click=describe>
                        <strong>"From a description"</strong>
                        <span class="muted">"Say what it should do, and a model drafts the steps."</span>
                    </button>
                    {move || {
                        examples
                            .value
                            .get()
                            .unwrap_or_default()
                            .into_iter()
                            .map(card)
                            .collect_view()
                    }}
                </div>
            </form>
        </Dialog>
    }
    .into_any()
}

fn rename(editor: Editor, symbol: Symbol) -> AnyView {
    let (name, refusal) = (RwSignal::new(symbol.name().to_owned()), RwSignal::new(None));
    let select_all = |event: FocusEvent| event_target::<HtmlInputElement>(&event).select();
    let is_from_diagram = is_diagram_focused();
    let title = match &symbol {
        Symbol::Id(id) => format!("Rename {id}"),
        Symbol::Variable { space, name } => format!("Rename {space}.{name}"),
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let name = name.get_untracked().trim().to_owned();
        match editor.document.current().rename(&symbol, &name) {
            Ok(text) => {
                editor.write(&text, None);
                let mut breakpoints = editor.test_run.breakpoints.write();
                if matches!(&symbol, Symbol::Id(id) if breakpoints.remove(id)) {
                    breakpoints.insert(name);
                }
                editor.dismiss();
                // The card that had the focus is drawn anew under its new id.
                if is_from_diagram {
                    editor.selection.focus_diagram();
                }
            }
            Err(reason) => refusal.set(Some(reason)),
        }
    };
    view! {
        <Dialog title on_close=move || editor.dismiss()>
            <form on:submit=submit>
                <div class="dialog-body">
                    <label class="form-row">
                        <span class="form-label">"New name"</span>
                        <input
                            class="field code"
                            autofocus
                            value=name.get_untracked()
                            on:input=move |event| name.set(event_target_value(&event))
                            on:focus=select_all
                        />
                    </label>
                    <p class="muted">
                        "It changes in every formula, template and jump. Text in quotes stays."
                    </p>
                    {move || refusal.get().map(|reason| notice(Tone::Danger, reason))}
                </div>
                <div class="dialog-foot">
                    <Button label="Cancel" on_press=move || editor.dismiss() />
                    <button type="submit" class="button primary">
                        "Rename"
                    </button>
                </div>
            </form>
        </Dialog>
    }
    .into_any()
}

fn shortcuts(editor: Editor) -> AnyView {
    let row = |(keys, meaning): (&'static str, &'static str)| {
        view! {
            <dt>{meaning}</dt>
            <dd>{keys.split("  ").map(|key| view! { <kbd>{key}</kbd> }).collect_view()}</dd>
        }
    };
    view! {
        <Dialog title="Keyboard shortcuts" class="picker" on_close=move || editor.dismiss()>
            <dl class="dialog-body shortcuts">{SHORTCUTS.into_iter().map(row).collect_view()}</dl>
        </Dialog>
    }
    .into_any()
}
