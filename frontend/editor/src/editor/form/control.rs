//! One field: its label, its control, its help and its problems.

use baton_edit::{Symbol, Target};
use baton_frontend::ui::with_code;
use baton_ide::forms::{Condition, is_unfinished};
use baton_lang::catalogue::{Field, Presence, Shape};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use serde_json::Value;

use super::super::state::Editor;
use super::super::{agent, code, commands};
use super::binding::Binding;
use super::code_box::code_box;
use super::preview::preview;
use super::problem::problem;
use super::{condition, options, words};

#[derive(Clone, Copy, PartialEq)]
enum Control {
    Switch(bool),
    Select,
    TextBox,
    Checks,
    CodeBox,
}

pub fn labelled(editor: Editor, target: Target, label: &'static str) -> AnyView {
    let (shape, field) = (
        target.shape(),
        if let Target::Field { field, .. } = target {
            Some(field)
        } else {
            None
        },
    );
    let binding = Binding::new(editor, target);
    let problems = Memo::new(move |_| {
        let (draft, target) = (editor.document.draft.read(), binding.target.read_value());
        let placed = |problem: &baton_api::Diagnostic| {
            Some((draft.field_range(&target, problem.span)?, problem.clone()))
        };
        let problems = editor.document.problems.read();
        // The blank itself says that something is not filled in.
        let mistakes = problems.iter().filter(|problem| !is_unfinished(problem));
        mistakes.filter_map(placed).collect::<Vec<_>>()
    });
    let underlines = Memo::new(move |_| {
        let (text, problems) = (binding.typed.read(), problems.read());
        // Places in a formula mean nothing in the words that stand for it.
        let is_reworded = binding.wording.get().written(&text) != *text;
        (problems.iter().filter(|_| !is_reworded))
            .map(|(range, problem)| code::underline(&text, range.clone(), problem))
            .collect::<Value>()
            .to_string()
    });
    let choices = Memo::new(move |_| options::of(editor, &binding.target.read_value()));
    let is_formula = binding.value.get_untracked().starts_with('=');
    let control = Memo::new(move |_| match shape {
        Shape::Flag(usual) if !is_formula => Control::Switch(usual),
        _ if choices.read().is_some() && !is_formula => Control::Select,
        Shape::Text | Shape::Number => Control::TextBox,
        Shape::Condition
            if !binding.is_raw.get() && Condition::read(&binding.typed.read()).is_some() =>
        {
            Control::Checks
        }
        _ => Control::CodeBox,
    });
    let draw = move |control| match control {
        Control::Switch(usual) => switch(binding, usual),
        Control::Select => select(binding, choices),
        Control::TextBox => text_box(binding, field),
        Control::Checks => condition::checks(binding, label),
        Control::CodeBox => {
            // A formula that is being typed must not turn into rows on the way.
            if matches!(shape, Shape::Condition) {
                binding.is_raw.set(true);
            }
            code_box(binding, label, underlines)
        }
    };
    let is_native = move || !matches!(control.get(), Control::Checks | Control::CodeBox);
    let is_required = field.is_some_and(|field| field.presence == Presence::Required);
    let help = move || {
        let help = field?.help;
        Some(match (control.get(), &*choices.read()) {
            (Control::Select, Some(choices)) => with_code(&words::help_for_list(help, choices)),
            _ => with_code(help),
        })
    };
    let caption = move || match is_native() {
        true => view! { <label for=binding.id.get_value()>{label}</label> }.into_any(),
        false => view! { <span>{label}</span> }.into_any(),
    };
    view! {
        <div class="form-row" data-field=field.map(|field| field.key)>
            <div class="form-label">
                {caption} {is_required.then(|| view! { <span class="help">"required"</span> })}
            </div>
            <For each=move || [control.get()] key=|control| std::mem::discriminant(control) children=move |control| untrack(|| draw(control)) />
            {matches!(shape, Shape::AgentName).then(|| agent::buttons(editor, binding.target))}
            <div id=binding.help_id() class="field-notes">
                {move || {
                    binding
                        .refusal
                        .get()
                        .map(|why| view! { <p class="form-problem">{with_code(&why)}</p> })
                }}
                {move || {
                    problems
                        .get()
                        .into_iter()
                        .map(|(_, found)| problem(editor, found))
                        .collect_view()
                }}
                <p class="help">{help}</p>
            </div>
            {move || (!is_native()).then(|| untrack(|| preview(binding)))}
        </div>
    }
    .into_any()
}

fn switch(binding: Binding, usual: bool) -> AnyView {
    let is_on = move || match binding.typed.read().to_lowercase().as_str() {
        "" => usual,
        word => ["true", "yes", "1"].contains(&word),
    };
    view! {
        <input
            type="checkbox"
            id=binding.id.get_value()
            aria-describedby=binding.help_id()
            prop:checked=is_on
            on:change=move |event| binding.write(&event_target_checked(&event).to_string())
        />
    }
    .into_any()
}

fn select(binding: Binding, choices: Memo<Option<Vec<(String, String)>>>) -> AnyView {
    let options = move || {
        let (mut choices, value) = (choices.get().unwrap_or_default(), binding.typed.get());
        let is_alike =
            |(own, label): &(String, String)| own.eq_ignore_ascii_case(&value) || *label == value;
        let found = choices.iter().position(|(own, _)| *own == value);
        let found = found.or_else(|| choices.iter().position(is_alike));
        let chosen = found.unwrap_or(choices.len());
        if found.is_none() && !value.is_empty() {
            choices.push((value.clone(), value));
        }
        let is_unset = chosen == choices.len();
        let option = |(index, (own, label)): (usize, (String, String))| {
            view! {
                <option value=own prop:selected=index == chosen>
                    {label}
                </option>
            }
        };
        view! {
            <option value="" prop:selected=is_unset>
                "Not set"
            </option>
            {choices.into_iter().enumerate().map(option).collect_view()}
        }
    };
    view! {
        <select
            class="field"
            id=binding.id.get_value()
            aria-describedby=binding.help_id()
            on:change=move |event| choose(binding, &event_target_value(&event))
        >
            {options}
        </select>
    }
    .into_any()
}

/// Choosing an agent also decides what becomes of its reply.
fn choose(binding: Binding, value: &str) {
    let editor = binding.editor;
    let is_agent = matches!(&*binding.target.read_value(), Target::Field { field, .. } if field.key == "agent.name");
    match editor.selection.step.get_untracked().filter(|_| is_agent) {
        Some(step) => editor.change(|draft| {
            editor
                .document
                .ask(draft, |ide| ide.choose_agent(step, value))
        }),
        None => binding.write(value),
    }
}

fn text_box(binding: Binding, field: Option<&'static Field>) -> AnyView {
    let key = field.map_or("", |field| field.key);
    let on_key = move |event: KeyboardEvent| {
        let (editor, name) = (binding.editor, binding.value.get_untracked());
        if event.key() == "F2" {
            let declared = || match &*binding.target.read_value() {
                Target::Name { map, index } => editor.document.current().symbol_at(
                    editor
                        .document
                        .current()
                        .node(map)?
                        .map()?
                        .get(*index)?
                        .key_span
                        .start,
                ),
                _ => None,
            };
            commands::rename(
                editor,
                if key == "id" {
                    Some(Symbol::Id(name))
                } else {
                    declared()
                },
            );
        }
    };
    let control = match key {
        "description" => view! { <textarea rows="2"></textarea> }.into_any(),
        _ => view! { <input autocomplete="off" /> }.into_any(),
    };
    let attributes = view! {
        <{..}
            class=if key == "id" { "field code" } else { "field" }
            id=binding.id.get_value()
            aria-describedby=binding.help_id()
            prop:value=move || binding.typed.try_get().unwrap_or_default()
            on:input=move |event| binding.write(&event_target_value(&event))
            on:blur=move |_| binding.settle()
            on:keydown=on_key
        />
    };
    control.add_any_attr(attributes).into_any()
}
