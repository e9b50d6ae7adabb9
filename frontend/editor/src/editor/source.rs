//! The YAML pane, and the list of problems below it.

use baton_api::{Diagnostic, Fix};
use baton_edit::positions::{merge, to_bytes, to_units};
use baton_frontend::model::format::count;
use baton_frontend::ui::{Button, icon, icons, with_code};
use baton_ide::apply_fix;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::state::Editor;
use super::{assist, code};

/// More than this would only slow typing down.
const PROBLEMS_SHOWN: usize = 50;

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
                .take(PROBLEMS_SHOWN)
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

    let row = move |problem: Diagnostic| {
        let go = move |_| {
            _ = field.get_untracked().map(|field| {
                field.go_to(to_units(
                    editor.document.current().text(),
                    problem.span.start,
                ))
            })
        };
        view! {
            <li class:blocking=problem.is_blocking()>
                <button type="button" on:click=go>
                    {icon(if problem.is_blocking() { icons::LuCircleAlert } else { icons::LuInfo })}
                    <span>{with_code(&problem.explanation())}</span>
                    <span class="muted">{format!("Line {}", problem.line)}</span>
                </button>
                {problem.fix.clone().map(|fix| fix_button(editor, fix))}
            </li>
        }
        .into_any()
    };
    let heading = move || {
        let problems = editor.document.problems.read();
        let errors = problems
            .iter()
            .filter(|problem| problem.is_blocking())
            .count();
        match (errors, problems.len() - errors) {
            (0, 0) => "No problems".to_owned(),
            (0, notes) => count(notes as u64, "note"),
            (errors, _) => format!(
                "{} to mend before it can run",
                count(errors as u64, "problem")
            ),
        }
    };
    view! {
        <div class="pane-head">
            {icon(icons::LuCode)} <h2>"YAML"</h2>
            <span class="muted">
                {move || editor.document.file.read().as_ref().map(|file| file.id.clone())}
            </span>
        </div>
        <div class="source-text" node_ref=parent></div>
        <div class="problems">
            <h2 aria-live="polite">{heading}</h2>
            <ul>
                {move || {
                    editor.document.problems.get().into_iter().take(PROBLEMS_SHOWN).map(row).collect_view()
                }}
            </ul>
        </div>
    }
    .into_any()
}

pub fn fix_button(editor: Editor, fix: Fix) -> AnyView {
    let on_press = move || {
        if let Some(text) = apply_fix(editor.document.current().text(), &fix) {
            editor.write(&text, None);
        }
    };
    view! { <Button label="Fix" look="small" on_press /> }.into_any()
}
