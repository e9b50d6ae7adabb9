//! Lines with which another program calls this workflow.

use baton_api::{InputType, NewKey};
use baton_frontend::client;
use baton_frontend::model::snippets::{Key, Snippets};
use baton_frontend::ui::{
    Button, Dialog, Submission, Tone, copy_text, icons, notice, tabs, with_code,
};
use leptos::prelude::*;

use super::state::Editor;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Curl,
    Python,
    JavaScript,
    Mcp,
}

const TABS: [(Language, &str); 4] = [
    (Language::Curl, "curl"),
    (Language::Python, "Python"),
    (Language::JavaScript, "JavaScript"),
    (Language::Mcp, "MCP"),
];

pub fn dialog(editor: Editor) -> AnyView {
    let (live, language) = (
        Memo::new(move |_| editor.live()),
        RwSignal::new(Language::Curl),
    );
    let (key, submission) = (RwSignal::new(None::<String>), Submission::default());
    let origin = || window().location().origin().unwrap_or_default();
    let lines = move |language| {
        let (live, key) = (live.get()?, key.get());
        let snippets = Snippets {
            origin: &origin(),
            workflow: &live.id,
            inputs: &live.inputs,
            key: match &key {
                Some(key) => Key::Given(key),
                None if editor.viewer.is_signed_in() => Key::InEnvironment,
                None => Key::Needless,
            },
        };
        Some(match language {
            Language::Curl => snippets.curl(),
            Language::Python => snippets.python(),
            Language::JavaScript => snippets.javascript(),
            Language::Mcp => snippets.mcp(),
        })
    };
    let panel = move |language| {
        let advice = match language {
            Language::Curl => {
                "If the reply is a question, add two `messages` and send it again: that reply with the role `assistant`, and then the answer."
            }
            Language::Python => {
                "It needs `pip install openai`. `stream=True` and `client.responses` work too."
            }
            Language::JavaScript => {
                "It needs `npm install openai`, and a file that ends in `.mjs`."
            }
            Language::Mcp => {
                "For an MCP client's list of servers. The workflow is a tool with its file's id as the name, and its questions come as forms."
            }
        };
        view! {
            <pre class="snippet">{move || lines(language)}</pre>
            <p class="muted">{with_code(advice)}</p>
        }
        .into_any()
    };
    let make_key = move || {
        let Some(live) = live.get_untracked() else {
            return;
        };
        let name = format!("For {:.60}", live.name);
        let request = client::people::create_key(&NewKey {
            name,
            workflows: Some(vec![live.id]),
            expires_at: None,
        });
        submission.send(async move {
            key.try_set(Some(request.await?.key));
            Ok(())
        });
    };
    let lead = move || match live.get()?.release {
        Some(release) => Some(format!(
            "Each call is a stored run of the live release, which is now {}.",
            release.number
        )),
        None => Some("Each call is a stored run of the saved file.".to_owned()),
    };
    let about_files = move || {
        let live = live.get()?;
        let file = (live.inputs.iter()).find(|own| own.value_type == InputType::File)?;
        let text = format!(
            "To give a file, first send it to `{}/api/uploads` as a form's field `file`. Then put the `id` that you get in `inputs`, as `\"{}\": {{\"upload\": \"ID\"}}`.",
            origin(),
            file.name
        );
        Some(notice(Tone::Neutral, text))
    };
    let about_key = move || {
        match key.read().is_some() {
        true => notice(Tone::Warning, "These lines now hold a key that can only call this workflow. Copy them now, as it is not shown again.".to_owned()),
        false => notice(Tone::Neutral, "These lines read a key from `BATON_KEY`. Or make one that can only call this workflow, and it is filled in.".to_owned()),
    }
    };
    let copy = move || copy_text(&untrack(|| lines(language.get())).unwrap_or_default());
    view! {
        <Dialog title="Use from code" class="from-code" holds_fast=true on_close=move || editor.dismiss()>
            <div class="dialog-body">
                <p class="muted">{lead}</p>
                <div>{tabs("Language", &TABS, language, ().into_any(), panel)}</div>
                {about_files}
                <Show when=move || editor.viewer.is_signed_in()>{about_key}</Show>
                {submission.notice()}
            </div>
            <div class="dialog-foot">
                <Show when=move || editor.viewer.is_signed_in()>
                    <Button label="Make a key" icon=icons::LuKeyRound disabled=Signal::derive(move || key.read().is_some()) on_press=make_key />
                </Show>
                <Button label="Copy" icon=icons::LuCopy look="primary" on_press=copy attr:autofocus=true />
            </div>
        </Dialog>
    }
    .into_any()
}
