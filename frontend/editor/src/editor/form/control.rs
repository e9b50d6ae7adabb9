//! One field: its label, its control, its help and its problems.

use baton_api::PreviewFormula;
use baton_edit::{Symbol, Target};
use baton_frontend::browser::unique_id;
use baton_frontend::client;
use baton_frontend::model::states::executions;
use baton_frontend::ui::with_code;
use baton_lang::catalogue::{Field, Presence, Shape};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::super::state::Editor;
use super::super::{agent, assist, code, commands};
use super::options;
use super::problem::problem;

#[derive(Clone, Copy)]
struct Binding {
    editor: Editor,
    target: StoredValue<Target>,
    /// As the file has it.
    value: Memo<String>,
    /// As the control has it. While one types, `count` stands for the file's `Local.count`.
    typed: RwSignal<String>,
    /// What the file had just after the control last wrote to it.
    echo: StoredValue<String>,
    refusal: RwSignal<Option<String>>,
    id: StoredValue<String>,
}

impl Binding {
    fn new(editor: Editor, target: Target) -> Self {
        let target = StoredValue::new(target);
        let value = Memo::new(move |_| {
            editor
                .document
                .last_parsed
                .read()
                .field_text(&target.read_value())
        });
        let binding = Self {
            editor,
            target,
            value,
            typed: RwSignal::new(value.get_untracked()),
            echo: StoredValue::new(value.get_untracked()),
            refusal: RwSignal::new(None),
            id: StoredValue::new(unique_id()),
        };
        Effect::new(move |_| {
            if value.get() != binding.echo.get_value() {
                binding.settle();
            }
        });
        binding
    }

    fn write(self, typed: &str) {
        self.typed.set(typed.to_owned());
        let (target, id) = (self.target.get_value(), self.id.get_value());
        let outcome = self.editor.type_in(&target, typed, &id);
        if outcome.is_ok() {
            self.echo.set_value(self.value.get_untracked());
        }
        self.refusal.set(outcome.err());
    }

    /// Shows what the file has. A control may lose the focus by being removed, hence the care.
    fn settle(self) {
        if let Some(value) = self.value.try_get_untracked() {
            self.echo.set_value(value.clone());
            self.typed.set(value);
            self.refusal.set(None);
        }
    }

    fn help_id(self) -> String {
        format!("{}-help", self.id.get_value())
    }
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
        editor
            .document
            .problems
            .read()
            .iter()
            .filter_map(placed)
            .collect::<Vec<_>>()
    });
    let underlines = Memo::new(move |_| {
        let (text, problems) = (binding.typed.read(), problems.read());
        problems
            .iter()
            .map(|(range, problem)| code::underline(&text, range.clone(), problem))
            .collect::<Value>()
            .to_string()
    });
    let choices = Memo::new(move |_| options::of(editor, &binding.target.read_value()));
    let is_formula = binding.value.get_untracked().starts_with('=');
    let (control, is_native) = match shape {
        Shape::Flag(usual) if !is_formula => (switch(binding, usual), true),
        _ if choices.read_untracked().is_some() && !is_formula => (select(binding, choices), true),
        Shape::Text | Shape::Number => (text_box(binding, field), true),
        _ => (code_box(binding, label, underlines), false),
    };
    let (id, is_required) = (
        binding.id.get_value(),
        field.is_some_and(|field| field.presence == Presence::Required),
    );
    let caption = match is_native {
        true => view! { <label for=id>{label}</label> }.into_any(),
        false => view! { <span>{label}</span> }.into_any(),
    };
    view! {
        <div class="form-row" data-field=field.map(|field| field.key)>
            <div class="form-label">
                {caption} {is_required.then(|| view! { <span class="help">"required"</span> })}
            </div>
            {control}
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
                {(!is_native).then(|| preview(binding))}
                <p class="help">{field.map(|field| with_code(field.help))}</p>
            </div>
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
        let found = choices
            .iter()
            .position(|(own, label)| own.eq_ignore_ascii_case(&value) || *label == value);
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
            on:change=move |event| binding.write(&event_target_value(&event))
        >
            {options}
        </select>
    }
    .into_any()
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

fn code_box(binding: Binding, label: &str, underlines: Memo<String>) -> AnyView {
    let (editor, shape, parent) = (
        binding.editor,
        binding.target.read_value().shape(),
        NodeRef::new(),
    );
    let (kind, placeholder) = match shape {
        Shape::Path => ("line", "Local.name"),
        Shape::Condition => ("text", "=Local.total > 100"),
        Shape::Template | Shape::Message => ("text", "Hello, {Local.name}"),
        Shape::Value => ("text", "Text, a number, or =formula"),
        Shape::Other => ("line", ""),
        _ => ("line", "Text, or =formula"),
    };
    let answer = move |topic: &str, text: &str, before: &str| {
        match topic {
            "change" => binding.write(text),
            "blur" => binding.settle(),
            _ => return assist::in_field(editor, &binding.target.get_value(), topic, text, before),
        }
        None
    };
    let options = json!({
        "label": label,
        "kind": kind,
        "placeholder": placeholder,
        "describedBy": binding.help_id(),
        "eager": matches!(shape, Shape::Path),
    });
    let field = code::mount(parent, options, binding.typed.get_untracked(), answer);
    Effect::new(move |_| {
        let field = field.get()?;
        field.set_text(&binding.typed.get());
        field.set_problems(&underlines.get());
        Some(())
    });
    let is_prose = matches!(shape, Shape::Template | Shape::Message);
    view! { <div class="code-field" class:prose-field=is_prose node_ref=parent></div> }.into_any()
}

/// During a test run, what the formula gives with the variables that its step last started with.
fn preview(Binding { editor, value, .. }: Binding) -> AnyView {
    let question = Memo::new(move |_| {
        let (run, formula) = (
            editor.test_run.run.get()?,
            value.read().strip_prefix('=')?.to_owned(),
        );
        let id = editor.selected_in_run()?;
        run.cursor.try_get()?;
        let until = editor.test_run.until.get();
        let step = run.stored(|view| executions(view, &id, until).pop())?;
        Some((run.id(), PreviewFormula { step, formula }))
    });
    let result = RwSignal::new(None);
    Effect::new(move |_| {
        let asked = question.get();
        let Some((run, request)) = asked.clone() else {
            return result.set(None);
        };
        leptos::task::spawn_local(async move {
            let answer = client::runs::preview(&run, &request).await;
            if question.try_get_untracked() == Some(asked) {
                result.set(Some(answer.map_or_else(
                    |failure| failure.message,
                    |preview| preview.value.to_string(),
                )));
            }
        });
    });
    (move || {
        result.get().map(
            |text| view! { <p class="field-preview">"In the test run: " <code>{text}</code></p> },
        )
    })
    .into_any()
}
