//! Where messages are written. While a run waits, what is written answers it.

use baton_api::{Answer, InputField, InputType, Question};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::attaching;
use super::conversation::Conversation;
use super::draft::Draft;
use super::late_answer::LateAnswer;
use crate::browser::{focus_soon, is_submit_key};
use crate::model::inputs;
use crate::state::{AppState, Progress, Run};
use crate::ui::files::attachment_list;
use crate::ui::{IconButton, Submission, Tone, attempt, icon, icons, notice};

const TEXT_BOX: &str = ".composer textarea";
const MOST_ROWS: usize = 8;

/// `conversation` is absent in a chat that has not been stored yet.
#[component]
pub fn Composer(app: AppState, conversation: Option<Conversation>) -> impl IntoView {
    let unfinished = Memo::new(move |_| conversation?.unfinished());
    let asked = Memo::new(move |_| {
        let run = unfinished.get()?;
        Some((run, run.open_question()?))
    });
    let is_secret = Memo::new(move |_| asked.get().is_some_and(|(_, question)| question.secret));
    let draft = Draft::open(conversation.map(Conversation::id).as_deref(), is_secret);
    let (text, submission) = (draft.text, Submission::default());
    let attachments = attaching::open(conversation.map(Conversation::id).as_deref());
    let is_dropping = attaching::take_drops(attachments);
    // An answer is a text or one file. What else is attached stays for the next message.
    let files = Memo::new(move |_| match asked.get() {
        None => attachments.ready(),
        Some((_, question)) if question.wants_file => {
            Some(attachments.ready()?.into_iter().take(1).collect())
        }
        Some(_) => Some(Vec::new()),
    });
    let (late, warning) = (LateAnswer::watch(asked, text), RwSignal::new(None));
    let is_busy = Memo::new(move |_| unfinished.get().is_some() && asked.read().is_none());
    let obstacle = Memo::new(move |_| obstacle(app).filter(|_| unfinished.get().is_none()));
    // Until the chat has loaded, nobody knows whether the text would answer a question.
    let is_loading = move || conversation.is_some_and(|open| !open.chat.loader.has_value.get());
    let cannot_send = Memo::new(move |_| {
        is_busy.get()
            || is_loading()
            || submission.is_busy.get()
            || obstacle.read().is_some()
            || (files.read().as_ref())
                .is_none_or(|files| files.is_empty() && text.read().trim().is_empty())
    });

    let last = move || conversation.and_then(|open| open.turns.read_untracked().last().copied());
    // Why an answer was refused is of no more use once somebody else has answered.
    Effect::new(move |before: Option<Option<(Run, Question)>>| {
        let has_closed = |(run, question): (Run, Question)| {
            run.questions
                .try_with_untracked(|open| open.contains(&question))
                != Some(true)
        };
        if submission.refusal.read_untracked().is_some() && before.flatten().is_some_and(has_closed)
        {
            submission.refusal.set(None);
            warning.set(late.objection(last(), asked.read().is_some()));
        }
        asked.get()
    });

    let send = move || {
        if cannot_send.get_untracked() {
            return;
        }
        focus_soon(TEXT_BOX);
        let files = files.get_untracked().unwrap_or_default();
        // A message that is sent again is no answer to the question that its own run has asked.
        let is_resend = conversation.is_some_and(|open| {
            open.is_resend(
                text.read_untracked().trim(),
                &untrack(|| attachments.ready()).unwrap_or_default(),
            )
        });
        let asked = asked.get_untracked().filter(|_| !is_resend);
        let files = match is_resend {
            true => untrack(|| attachments.ready()).unwrap_or_default(),
            false => files,
        };
        let is_secret = asked.as_ref().is_some_and(|(_, question)| question.secret);
        warning.set(
            late.objection(last(), asked.is_some())
                .filter(|_| !is_resend),
        );
        if warning.read_untracked().is_some() {
            return submission.refusal.set(None);
        }
        let sending = draft.take(is_secret);
        let text = if is_secret {
            &sending.text
        } else {
            sending.text.trim()
        }
        .to_owned();
        let answering =
            (asked.as_ref()).map(|(run, question)| (run.id(), question.key.clone(), run.answered));
        conversation.inspect(|conversation| conversation.scroll_to_end());
        let chat = conversation.map(Conversation::id);
        submission.send(async move {
            let upload = files.first().map(|file| file.upload.clone());
            let is_text_unsent = answering.is_some() && upload.is_some();
            let new_chat = match (answering, conversation) {
                (Some((run, key, answered)), _) => {
                    Run::answer(&run, Answer { key, text, upload }, answered)
                        .await
                        .map(|()| None)
                }
                (None, Some(conversation)) => {
                    conversation.send(text, files.clone()).await.map(|()| None)
                }
                (None, None) => app.chats.start(text, files.clone()).await.map(Some),
            };
            if new_chat.is_ok() && !files.is_empty() {
                attaching::forget(chat.as_deref());
                let is_sent = |id: &String| files.iter().any(|file| file.upload == *id);
                attachments
                    .remove(&|one| matches!(&one.progress, Progress::Stored(id) if is_sent(id)));
            }
            match &new_chat {
                Ok(_) if is_text_unsent => sending.put_back(),
                Ok(new_chat) => sending.arrived(new_chat.as_deref()),
                Err(_) => {
                    sending.put_back();
                    asked.inspect(|(run, question)| late.note(*run, question));
                }
            }
            new_chat.map(drop)
        });
    };
    let on_key = move |event: KeyboardEvent| {
        if is_submit_key(&event) {
            event.prevent_default();
            send();
        }
    };
    let stop = move || {
        unfinished
            .get_untracked()
            .inspect(|run| attempt(run.cancel()));
        focus_soon(TEXT_BOX);
    };

    let target = Memo::new(move |_| app.chats.target.get());
    Effect::new(move |_| text.read().is_empty().then(|| warning.set(None)));
    // A refusal was about the last target.
    Effect::new(move || target.with(|_| submission.refusal.set(None)));
    focus_soon(TEXT_BOX);
    let name = Memo::new(move |_| match target.get() {
        Some(id) => app.library.entry(&id).map_or(id, |entry| entry.name),
        None => app
            .library
            .active_agent()
            .map_or("Agent".to_owned(), |agent| agent.name),
    });
    let placeholder = move || match (asked.read().is_some(), target.read().is_some()) {
        (true, _)
            if asked
                .get()
                .is_some_and(|(run, _)| run.questions.read().len() > 1) =>
        {
            "Answer the first question…".to_owned()
        }
        (true, _) if asked.get().is_some_and(|(_, question)| question.wants_file) => {
            "Attach a file to answer…".to_owned()
        }
        (true, _) => "Answer the question…".to_owned(),
        _ if unfinished.get().is_some_and(waits_without_viewer) => {
            "The workflow is waiting. To send a message, stop it or start a new chat.".to_owned()
        }
        (false, true) => {
            wanted_input(app).unwrap_or_else(|| format!("Send a message to start {}…", name.get()))
        }
        (false, false) => format!("Message {}…", name.get()),
    };

    view! {
        <div class="composer-area">
            {submission.notice()}
            <div role="status">{move || warning.get().map(|message| notice(Tone::Warning, message))}</div>
            {move || obstacle.get().map(|message| notice(Tone::Warning, message))}
            <div class="composer" class:dropping=is_dropping>
                {attachment_list(attachments, TEXT_BOX.to_owned())}
                <textarea
                    aria-label="Message"
                    class:secret=is_secret
                    spellcheck=move || is_secret.get().then_some("false")
                    rows=move || text.read().split('\n').take(MOST_ROWS).count()
                    placeholder=placeholder
                    bind:value=text
                    on:keydown=on_key
                    on:paste=move |event| attaching::paste(attachments, &event)
                ></textarea>
                <div class="composer-bar">
                    {attaching::button(attachments)}
                    {target_chip(app, target, name)}
                    <Show when=move || {
                        target.read().is_none()
                    }>{super::steering::controls(app)}</Show>
                    <Show when=move || unfinished.get().is_some()>
                        <IconButton
                            label="Stop"
                            icon=icons::LuSquare
                            look="round stop"
                            on_press=stop
                        />
                    </Show> <Show when=move || !is_busy.get()>
                        <IconButton
                            label="Send"
                            icon=icons::LuArrowUp
                            look="round send"
                            disabled=cannot_send
                            on_press=send
                        />
                    </Show>
                </div>
            </div>
        </div>
    }
}

/// For a time, or for somebody else's answer.
fn waits_without_viewer(run: Run) -> bool {
    run.waits_until.read().is_some()
        || (run.questions.read().iter()).any(|question| !run.answering.allows(question))
}

/// What the chat's workflow says that it wants to be sent.
fn wanted_input(app: AppState) -> Option<String> {
    let entry = app.library.entry(&app.chats.target.get()?)?;
    let is_file = |input: &&InputField| input.value_type == InputType::File;
    match entry.inputs.iter().filter(is_file).collect::<Vec<_>>()[..] {
        ref files if files.iter().all(|input| !input.required) => {}
        [input] => return Some(format!("Attach a file. {}", input.description)),
        ref files => {
            let names: Vec<_> = files.iter().map(|input| &*input.name).collect();
            return Some(format!("Attach files in this order: {}.", names.join(", ")));
        }
    }
    let input = inputs::filled_by_message(&entry.inputs)?;
    Some(input.description.clone()).filter(|description| !description.is_empty())
}

/// Why the chat's workflow cannot be started.
fn obstacle(app: AppState) -> Option<String> {
    let id = app
        .chats
        .target
        .get()
        .filter(|_| app.library.files.value.read().is_some())?;
    let Some(entry) = app.library.entry(&id) else {
        return Some(match app.viewer.is_member() {
            true => format!("The workflow “{id}” is not open to you just now."),
            false => format!("The workflow “{id}” is no longer in the agents folder."),
        });
    };
    let problem = entry
        .diagnostics
        .iter()
        .find(|problem| problem.is_blocking())?;
    Some(format!(
        "{} cannot run. Line {}: {}",
        entry.name, problem.line, problem.message
    ))
}

fn target_chip(app: AppState, target: Memo<Option<String>>, name: Memo<String>) -> AnyView {
    let is_workflow = move || target.read().is_some();
    view! {
        <div class="target" class:workflow=is_workflow>
            <button
                type="button"
                title="Choose an agent or a workflow"
                aria-haspopup="dialog"
                on:click=move |_| app.navigation.is_library_open.set(true)
            >
                {move || icon(if is_workflow() { icons::LuWorkflow } else { icons::LuBot })}
                <span>{name}</span>
                {icon(icons::LuChevronDown)}
            </button>
            <Show when=is_workflow>
                <IconButton
                    label="Back to the agent"
                    icon=icons::LuX
                    look="small"
                    on_press=move || attempt(app.chats.set_target(None))
                />
            </Show>
        </div>
    }
    .into_any()
}
