//! The form of an evaluation's file, and its YAML.

use std::sync::Arc;

use baton_api::{CORE_AGENT, EntryKind, FileText};
use baton_edit::EditableDocument;
use baton_frontend::browser::focus_soon;
use baton_frontend::client;
use baton_frontend::model::format::count;
use baton_frontend::state::Remote;
use baton_frontend::ui::form::{form_row, open_drop_down, text_box, watched};
use baton_frontend::ui::{Button, Dialog, IconButton, Submission, icon, icons, tabs, with_code};
use baton_lang::{Op, Program};
use leptos::html;
use leptos::prelude::*;

use super::setup_state::{Row, Setup};
use super::{Page, data, past_runs};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Form,
    Yaml,
}

const TABS: [(Tab, &str); 2] = [(Tab::Form, "Form"), (Tab::Yaml, "YAML")];

pub(super) fn dialog(page: Page, on_close: Callback<()>) -> AnyView {
    let (text, base, columns) = page
        .file
        .value
        .get_untracked()
        .map(|file| (file.text, file.revision, file.columns))
        .unwrap_or_default();
    let workflow =
        Remote::<FileText>::new(move || Some(client::files::get(&page.workflow.read_value())));
    let read = move |file: FileText| Arc::new(EditableDocument::read(&file.id, &file.text));
    let document = Memo::new_with_compare(move |_| workflow.value.get().map(read), |_, _| true);
    let setup = Setup::new(text, columns, document.into());
    let (base, submission) = (StoredValue::new(base), Submission::default());
    let tab = RwSignal::new(if setup.read().is_ok() {
        Tab::Form
    } else {
        Tab::Yaml
    });
    // A tab that cannot hand over to the other stays, and says why.
    Effect::new(move |left: Option<Tab>| {
        let (entered, left) = (tab.get(), left.unwrap_or(tab.get_untracked()));
        let handed = match entered {
            _ if entered == left => return left,
            Tab::Form => setup.read(),
            Tab::Yaml => setup.write(),
        };
        let stays = handed.is_err();
        submission.refusal.set(handed.err());
        if stays {
            queue_microtask(move || _ = tab.try_set(left));
        }
        if stays { left } else { entered }
    });
    let save = move || {
        if tab.get_untracked() == Tab::Form
            && let Err(reason) = setup.write()
        {
            return submission.refusal.set(Some(reason));
        }
        if tab.get_untracked() == Tab::Form && setup.checks.read_untracked().is_empty() {
            let reason = "Add a check, to say what a good result is.";
            return submission.refusal.set(Some(reason.to_owned()));
        }
        let request = client::evaluations::save_file(
            &page.workflow.read_value(),
            setup.text.get_untracked(),
            base.get_value(),
        );
        submission.send(async move {
            let saved = request.await?;
            base.try_set_value(saved.revision.clone());
            page.file.value.set(Some(saved.clone()));
            page.file.reload();
            match saved.problem {
                Some(problem) => {
                    return Err(format!("It is saved, but cannot be run: {problem}.").into());
                }
                None => on_close.try_run(()),
            };
            Ok(())
        });
    };
    let has_changes = Callback::new(move |()| {
        let saved = page.file.value.get_untracked().map(|file| file.text);
        setup.text.get_untracked() != saved.unwrap_or_default()
            || tab.get_untracked() == Tab::Form && setup.is_form_ahead_of_text()
    });
    let panel = move |tab| {
        match tab {
        Tab::Form => view! { {cases(page, setup, submission)} {move || setup.workflow.get().map(|read| untrack(|| answers(setup, &read.program)))} {checks(page, setup)} }.into_any(),
        Tab::Yaml => view! {
            <textarea class="field code" aria-label="YAML" spellcheck="false" bind:value=setup.text></textarea>
            <p class="muted">{with_code("It also takes `answers` and `replies` as a test does, `sheet` and `columns` as Read a file does, `live` for steps that may make real calls, and `concurrency`.")}</p>
        }
        .into_any(),
    }
    };
    view! {
        <Dialog title="Cases and checks" class="setup" holds_fast=true has_changes on_close>
            <div class="dialog-body">
                <div>{tabs("How to edit", &TABS, tab, ().into_any(), panel)}</div>
                {submission.notice()}
            </div>
            <div class="dialog-foot">
                <Button label="Cancel" on_press=on_close />
                <Button label="Save" look="primary" on_press=save />
            </div>
        </Dialog>
    }
    .into_any()
}

/// Nobody is there to answer a case's questions.
fn answers(setup: Setup, program: &Program) -> AnyView {
    let questions = program
        .actions
        .iter()
        .filter(|step| matches!(step.op, Op::Ask(_)));
    let row = |step: &baton_lang::Action| {
        let id = step.id.to_string();
        let answer = setup.answers.read().get(&id).cloned().unwrap_or_default();
        let answer = watched(answer, move |text| match text.is_empty() {
            true => _ = setup.answers.write().remove(&id),
            false => _ = setup.answers.write().insert(id.clone(), text.clone()),
        });
        form_row(&program.title(step), "", text_box("text", answer))
    };
    let rows: Vec<_> = questions.map(row).collect();
    let has_none = rows.is_empty();
    view! {
        <fieldset hidden=has_none>
            <legend class="form-label">"Answers"</legend>
            <p class="muted">"What each case answers if it is asked. A past run keeps its own answers."</p>
            {rows}
        </fieldset>
    }
    .into_any()
}

fn cases(page: Page, setup: Setup, submission: Submission) -> AnyView {
    let on_added = Callback::new(move |table| setup.add_table(table));
    let (picker, is_choosing) = (NodeRef::<html::Input>::new(), RwSignal::new(false));
    let upload = move |_| {
        let Some(input) = picker.get_untracked() else {
            return;
        };
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            let request = client::evaluations::add_table(&page.workflow.read_value(), file);
            submission.send(async move {
                let table = request.await?;
                if !picker.is_disposed() {
                    setup.leave_out_namesakes(&table);
                    on_added.run(table);
                }
                Ok(())
            });
        }
        input.set_value("");
    };
    let table = move |name: String| {
        let (own, label) = (name.clone(), format!("Leave out {name}"));
        view! {
            <li>
                {icon(icons::LuTable)} <span>{name}</span>
                <IconButton label icon=icons::LuX look="small" on_press=move || setup.tables.write().retain(|other| *other != own) />
            </li>
        }
    };
    let written = move || {
        let amount = Some(setup.written_cases.get() as u64).filter(|amount| *amount > 0)?;
        Some(
            view! { <li>{icon(icons::LuCode)} <span>{count(amount, "case")} " in the YAML"</span></li> },
        )
    };
    view! {
        <fieldset>
            <legend class="form-label">"Cases"</legend>
            <p class="muted">{with_code("One row for each. The column `message` and those named as inputs start the run, and the others say what is expected.")}</p>
            <ul class="case-tables"><For each=move || setup.tables.get() key=String::clone children=table /> {written}</ul>
            <div class="setup-actions">
                <Button label="Upload a table" icon=icons::LuUpload look="small" on_press=move || _ = picker.get_untracked().map(|input| input.click()) />
                <Button label="From past runs" icon=icons::LuHistory look="small" on_press=move || is_choosing.set(true) />
            </div>
            <input type="file" accept=".csv,.tsv,.xlsx,.json,.jsonl" hidden node_ref=picker on:change=upload />
        </fieldset>
        <Show when=move || is_choosing.get()>
            {past_runs::dialog(page.workflow.get_value(), on_added, Callback::new(move |()| is_choosing.set(false)))}
        </Show>
    }
    .into_any()
}

fn checks(page: Page, setup: Setup) -> AnyView {
    let judges = move || {
        let entries = page
            .library
            .files
            .value
            .get_untracked()
            .into_iter()
            .flat_map(|library| library.entries);
        let agents =
            entries.filter(|entry| entry.kind == EntryKind::Prompt && entry.id != CORE_AGENT);
        [(String::new(), "The default model".to_owned())]
            .into_iter()
            .chain(agents.map(|agent| (agent.id, agent.name)))
            .collect()
    };
    let readable = data::readable(setup);
    let check = move |row: Row| {
        let formula = NodeRef::new();
        let insert = (row.judge.is_none()).then(|| data::insert_button(readable, &row, formula));
        let Row {
            id,
            name,
            judge,
            rule,
            ..
        } = row;
        let (own, field) = (id.clone(), |look| {
            view! { <textarea class=look bind:value=rule node_ref=formula></textarea> }.into_any()
        });
        let remove = move || {
            setup.checks.write().retain(|row| row.id != own);
            focus_soon(".setup .add-check");
        };
        let rule = match judge {
            Some(_) => form_row(
                "Criterion",
                "What a good result is like, in words. The judge also sees the case.",
                field("field"),
            ),
            None => form_row(
                "Formula",
                "Such as =Outputs.team = Case.team, or =\"sorry\" in Reply.",
                field("field code"),
            ),
        };
        view! {
            <li id=id>
                <div class="check-head">
                    {form_row("Name", "", text_box("text", name))}
                    {judge.map(|judge| form_row("Judge", "", open_drop_down(judges(), judge)))}
                    <IconButton label="Remove the check" icon=icons::LuTrash2 on_press=remove />
                </div>
                {rule}
                {insert}
            </li>
        }
    };
    let add = move |judge, rule: &str| {
        focus_soon(format!(
            "#{} input",
            setup.add_check("", judge, rule.to_owned())
        ))
    };
    view! {
        <fieldset>
            <legend class="form-label">"Checks"</legend>
            <p class="muted">"A case passes if all of them hold."</p>
            <ul class="check-rows"><For each=move || setup.checks.get() key=|row| row.id.clone() children=check /></ul>
            <div class="setup-actions">
                <Button label="Add a formula" icon=icons::LuPlus look="small add-check" on_press=move || add(None, "=") />
                <Button label="Add a judge" icon=icons::LuPlus look="small" on_press=move || add(Some(String::new()), "") />
            </div>
        </fieldset>
        {form_row("Share that must pass", "Such as 90%. If it is empty, all must.", text_box("text", setup.threshold))}
    }
    .into_any()
}
