//! Describing a workflow, or a change, in words. A model drafts it, and the person decides.

mod preview;

use baton_api::{Draft, DraftRequest};
use baton_frontend::browser::{
    focus_soon, is_submit_key, recall_json_in_tab, remember_in_tab, remember_json_in_tab,
};
use baton_frontend::client;
use baton_frontend::ui::form::text_of_this_tab;
use baton_frontend::ui::{
    Button, Dialog, EmptyState, Submission, Tone, icon, icons, notice, placeholder,
};
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::prelude::*;
use web_sys::AbortController;

use super::state::Editor;
use preview::preview;

/// A draft, and the text that it was made from.
type Proposal = Option<(String, Draft)>;

pub fn dialog(editor: Editor) -> AnyView {
    let is_blank = editor.document.current().program.actions.is_empty();
    let model = Memo::new(move |_| Some(editor.library.value.read().as_ref()?.model.clone()));
    let content = move || {
        match model.get() {
        None => placeholder(editor.library),
        Some(Some(model)) => untrack(|| form(editor, model, is_blank)),
        Some(None) => view! {
            <EmptyState
                icon=icons::LuSparkles
                title="This needs a model"
                text="A model drafts the steps from your words, and none is connected. Add one under Settings, at the foot of Baton's sidebar."
            >
                <a class="button" href="/" target="_blank">"Open Baton in a new tab"</a>
            </EmptyState>
        }
        .into_any(),
    }
    };
    let title = if is_blank {
        "Describe a workflow"
    } else {
        "Describe a change"
    };
    view! { <Dialog title class="describe" on_close=move || editor.dismiss()>{content}</Dialog> }
        .into_any()
}

fn form(editor: Editor, model: String, is_blank: bool) -> AnyView {
    // A model takes a while, so the words and the draft outlast the dialog and a reload.
    let file = editor.document.key.get_untracked();
    let keys =
        StoredValue::new(["words", "draft"].map(|part| format!("baton.describe.{part}:{file}")));
    let [words_key, draft_key] = keys.get_value();
    let words = text_of_this_tab(words_key, String::new());
    let proposal = RwSignal::<Proposal>::new(recall_json_in_tab(&draft_key));
    // One that was made from another text would undo what has been done since.
    let current = Memo::new(move |_| {
        let draft = editor.document.draft.read();
        proposal.get().filter(|(base, _)| base == draft.text())
    });
    let submission = Submission::default();
    // Nobody is to pay for a draft that nobody waits for.
    let closing = StoredValue::new_local(AbortController::new().ok());
    on_cleanup(move || _ = closing.try_with_value(|own| own.as_ref().map(AbortController::abort)));
    let ask = move || {
        let base = editor.document.current().text().to_owned();
        let mut request = client::files::draft(&DraftRequest {
            description: words.get_untracked(),
            text: Some(base.clone()),
            id: editor.document.file.get_untracked().map(|file| file.id),
        });
        let closed = closing.get_value().map(|closing| closing.signal());
        if let Some(closed) = &closed {
            request = request.until(closed.clone());
        }
        let [_, draft_key] = keys.get_value();
        submission.send(async move {
            proposal.try_set(None);
            remember_in_tab(&draft_key, None);
            let answer = request.await;
            if closed.is_some_and(|closed| closed.aborted()) {
                return Ok(());
            }
            let drafted = Some((base, answer?));
            remember_json_in_tab(&draft_key, &drafted);
            proposal.try_set(drafted);
            Ok(())
        });
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        ask();
    };
    let on_key = move |event: KeyboardEvent| {
        if is_submit_key(&event) {
            event.prevent_default();
            ask();
        }
    };
    let accept = move || {
        if let Some((_, draft)) = current.get_untracked() {
            keys.get_value()
                .iter()
                .for_each(|key| remember_in_tab(key, None));
            editor.selection.select(None);
            editor.write(&draft.text, None);
            editor.dismiss();
            editor.selection.focus_diagram();
        }
    };
    let changes_nothing =
        move || (current.read().as_ref()).is_none_or(|(base, draft)| *base == draft.text);
    let (label, example) = match is_blank {
        true => (
            "What should it do?",
            "Read a request for a refund. Over 100, ask me to approve it. Then tell the customer.",
        ),
        false => (
            "What should change?",
            "Ask me to approve before the last message is sent.",
        ),
    };
    focus_soon(".describe textarea");
    view! {
        <div class="dialog-body">
            <form class="describe-form" on:submit=submit>
                <label class="form-row">
                    <span class="form-label">{label}</span>
                    <textarea class="field" rows="2" maxlength="4000" placeholder=example bind:value=words on:keydown=on_key></textarea>
                </label>
                <button
                    type="submit"
                    class="button"
                    class:primary=move || current.read().is_none()
                    aria-disabled=move || submission.is_busy.get().to_string()
                >
                    {icon(icons::LuSparkles)}
                    {move || if current.read().is_some() { "Draft again" } else { "Draft" }}
                </button>
            </form>
            {submission.notice()}
            <Show when=move || submission.is_busy.get()>
                <p class="describe-waiting muted" role="status">
                    <span class="state-icon running">{icon(icons::LuLoaderCircle)}</span>
                    "Drafting and checking. This can take a minute."
                </p>
            </Show>
            <Show when=move || proposal.read().is_some() && current.read().is_none()>
                {notice(Tone::Warning, "The workflow has changed since the last draft, so draft again.".to_owned())}
            </Show>
            {move || current.get().map(|(base, draft)| untrack(|| preview(&base, &draft)))}
        </div>
        <div class="dialog-foot">
            <p class="muted">"Your words and this workflow go to the model “" {model} "”. Nothing is saved or run."</p>
            <Button label="Cancel" on_press=move || editor.dismiss() />
            <Button label="Accept" look="primary" disabled=Signal::derive(changes_nothing) on_press=accept />
        </div>
    }
    .into_any()
}
