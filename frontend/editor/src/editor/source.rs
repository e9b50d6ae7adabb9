//! The YAML pane, and the list of problems below it.

use baton_api::Diagnostic;
use baton_edit::positions::{merge, to_bytes, to_units};
use baton_frontend::ui::{icon, icons};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::state::Editor;
use super::{assist, code, problems};

pub fn pane(editor: Editor) -> AnyView {
    let parent = NodeRef::new();
    let answer = move |topic: &str, text: &str, before: &str| {
        if topic == "change" {
            editor.write(&merge(editor.document.current().text(), text), Some("yaml"));
        }
        let draft = editor.document.current();
        let caret = || to_bytes(draft.text(), before.encode_utf16().count());
        match topic {
            "change" | "caret" if draft.document.parsed => {
                let step = draft.step_on_line(caret());
                if step != editor.selection.step.get() {
                    editor.selection.select(step);
                }
                None
            }
            "change" | "caret" | "blur" => None,
            _ => assist::in_file(editor, topic, text, before),
        }
    };
    let field = code::mount(
        parent,
        json!({ "label": "YAML", "kind": "file" }),
        editor.document.current().text().to_owned(),
        answer,
    );

    // One effect, so that marks are never placed in an older text.
    Effect::new(move |before: Option<Option<_>>| {
        let (field, draft, selected) = (
            field.get()?,
            editor.document.draft.get(),
            editor.selection.step.get(),
        );
        let text = draft.text();
        field.set_text(text);
        let mark = |problem: &Diagnostic| {
            let mut mark = code::underline(text, problem.span.start..problem.span.end, problem);
            if let Some(fix) = &problem.fix {
                mark["fix"] = json!({ "from": to_units(text, fix.span.start), "to": to_units(text, fix.span.end), "text": fix.text });
            }
            mark
        };
        let marks = editor.document.problems.with(|problems| {
            problems
                .iter()
                .take(problems::MOST_SHOWN)
                .map(mark)
                .collect::<Value>()
        });
        field.set_problems(&marks.to_string());
        let span = selected
            .and_then(|step| draft.program.actions.get(step.0))
            .map(|action| action.span)
            .unwrap_or_default();
        field.spotlight(
            to_units(text, span.start),
            to_units(text, span.end),
            before.flatten() != selected && selected.is_some(),
        );
        selected
    });

    let go_to = move |problem: &Diagnostic| {
        let at = to_units(editor.document.current().text(), problem.span.start);
        _ = field.get_untracked().map(|field| field.go_to(at));
    };
    view! {
        <div class="pane-head">
            {icon(icons::LuCode)} <h2>"YAML"</h2>
            <span class="muted">
                {move || editor.document.file.read().as_ref().map(|file| file.id.clone())}
            </span>
        </div>
        <div class="source-text" node_ref=parent></div>
        {problems::by_line(editor, go_to)}
    }
    .into_any()
}
