//! The box for a value, a message or a formula, and the buttons that put data into it.

use baton_edit::Target;
use baton_edit::positions::{to_bytes, to_units};
use baton_frontend::browser::focus_soon;
use baton_frontend::ui::{Button, IconButton, icons};
use baton_ide::forms::{Available, Chip, Condition, DataKind, Datum, Wording};
use baton_lang::catalogue::Shape;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::super::assist;
use super::super::code::{self, CodeField};
use super::binding::Binding;
use super::{data, format, offers};

#[derive(Clone)]
enum Menu {
    Data,
    Format(Chip),
}

pub fn code_box(binding: Binding, label: &'static str, underlines: Memo<String>) -> AnyView {
    let (editor, shape) = (binding.editor, binding.target.read_value().shape());
    let (parent, menu) = (NodeRef::new(), RwSignal::new(None));
    let has_words = binding.usual_wording().has_data();
    let has_key = |key| matches!(&*binding.target.read_value(), Target::Field { field, .. } if field.key == key);
    let (is_assignee, is_file) = (has_key("assignee"), has_key("file"));
    let (kind, placeholder) = match shape {
        Shape::Path => ("line", "A name, such as total"),
        Shape::Condition => ("text", "=Local.total > 100"),
        Shape::Template | Shape::Message => ("text", ""),
        Shape::Value if is_assignee => ("text", "Whoever started the run"),
        Shape::Value if is_file => ("text", "A file, from Insert data"),
        Shape::Value if has_words => ("text", "Text, a number or data"),
        Shape::Value => ("text", "Text or a number"),
        Shape::Line if label == "Label" => ("line", "As the value"),
        Shape::Line if has_words => ("line", "Text or data"),
        _ => ("line", ""),
    };
    let answer = move |topic: &str, text: &str, before: &str| {
        let wording = binding.wording.get();
        match topic {
            "change" => binding.write(text),
            "blur" => binding.settle(),
            "chips" => return Some(chips_as_json(text, &wording.chips(text))),
            "format" => menu.set(nearest_chip(wording, text, before.len()).map(Menu::Format)),
            _ => {
                let target = binding.target.get_value();
                return assist::in_field(editor, &target, wording, topic, text, before);
            }
        }
        None
    };
    let text = binding.typed.get_untracked();
    let options = json!({
        "label": label,
        "kind": kind,
        "placeholder": placeholder,
        "describedBy": binding.help_id(),
        "eager": matches!(shape, Shape::Path),
        "hasChips": has_words,
        "isSelected": baton_edit::is_unnamed_choice(&text),
    });
    let field = code::mount(parent, options, text, answer);
    Effect::new(move |drawn: Option<Option<Wording>>| {
        let (field, wording) = (field.get()?, binding.wording.get());
        field.set_text(&binding.typed.get());
        if drawn.flatten().is_some_and(|drawn| drawn != wording) {
            field.redraw_chips();
        }
        field.set_problems(&underlines.get());
        Some(wording)
    });

    let has_chips = Memo::new(move |_| {
        !binding
            .wording
            .get()
            .chips(&binding.typed.read())
            .is_empty()
    });
    let open_format = move || {
        let (text, field) = (binding.typed.get_untracked(), field.get_untracked());
        let caret = to_bytes(&text, field.map_or(0, |field| field.caret()));
        menu.set(nearest_chip(binding.wording.get_untracked(), &text, caret).map(Menu::Format));
    };
    let tools = (has_words || matches!(shape, Shape::Condition)).then(|| {
        view! {
            <div class="field-tools">
                <Show when=move || has_chips.get()>
                    <Button
                        label="Format"
                        icon=icons::LuCaseSensitive
                        look="small quiet"
                        on_press=open_format
                        attr:aria-label=format!("Format data in {label}")
                    />
                </Show>
                <Button
                    label="Insert data"
                    icon=icons::LuBraces
                    look="small quiet"
                    on_press=move || menu.set(Some(Menu::Data))
                    attr:aria-label=format!("Insert data in {label}")
                />
                <Show when=move || has_chips.get() || binding.is_raw.get()>
                    {formula_switch(binding, label)}
                </Show>
            </div>
        }
    });
    let close = Callback::new(move |()| menu.set(None));
    let dialog = move |menu: Menu| {
        let field = StoredValue::new_local(field.get_untracked()?);
        Some(match menu {
            Menu::Data => {
                let pick = move |found| insert(binding, &field.get_value(), found);
                let fits = move |kind| {
                    !is_file || matches!(kind, DataKind::File | DataKind::Table | DataKind::Unknown)
                };
                data::picker(editor, "Insert data", fits, Callback::new(pick), close)
            }
            Menu::Format(Chip { range, datum }) => {
                let apply = move |datum: Datum| {
                    let text = binding.typed.get_untracked();
                    let [from, to] = [range.start, range.end].map(|at| to_units(&text, at));
                    (field.get_value()).replace(from, to, &format!("{{{}}}", datum.formula()));
                };
                format::dialog(editor, datum, true, Callback::new(apply), close)
            }
        })
    };
    let is_prose = matches!(shape, Shape::Template | Shape::Message);
    view! {
        <div class="code-field" class:prose-field=is_prose class:words-field=move || {
            has_words && !binding.is_formula()
        } node_ref=parent></div>
        {tools}
        {matches!(shape, Shape::Path).then(|| offers::rename(binding))}
        {has_words.then(|| offers::wording(binding, underlines))}
        {move || menu.get().and_then(|menu| untrack(|| dialog(menu)))}
    }
    .into_any()
}

/// Goes between chips or rows, and the file's own text.
pub fn formula_switch(binding: Binding, label: &str) -> AnyView {
    let is_stuck = move || {
        let is_condition = matches!(binding.target.read_value().shape(), Shape::Condition);
        is_condition && Condition::read(&binding.typed.read()).is_none()
    };
    let id = StoredValue::new(format!("{}-raw", binding.id.get_value()));
    let on_press = move || {
        binding.show_raw(!binding.is_raw.get_untracked());
        // A condition's button is drawn anew.
        focus_soon(format!("#{}", id.get_value()));
    };
    view! {
        <IconButton
            label=format!("Edit {label} as a formula")
            icon=icons::LuSquareFunction
            look="small"
            pressed=Signal::from(binding.is_raw)
            disabled=Signal::derive(is_stuck)
            on_press
            attr:id=id.get_value()
        />
    }
    .into_any()
}

fn insert(binding: Binding, field: &CodeField, Available { datum, data, .. }: Available) {
    let (draft, target) = (
        binding.editor.document.current(),
        binding.target.get_value(),
    );
    let node = draft.node(&draft.locate(&target));
    let is_inside = field.caret() < binding.typed.read_untracked().encode_utf16().count();
    let text = match target.shape() {
        _ if untrack(|| binding.is_formula()) => datum.formula(),
        Shape::Condition => datum.formula(),
        Shape::Template | Shape::Message => {
            format!("{{{}}}", datum.for_reading(data.kind).formula())
        }
        // Each member of a list or a map is a value of its own.
        _ if node.is_some_and(|node| node.text().is_none() && !node.is_null()) && is_inside => {
            format!("={}", datum.formula())
        }
        _ => {
            if binding.wording.get_untracked() == Wording::Verbatim {
                binding.is_raw.set(false);
                binding.wording.set(binding.usual_wording());
            }
            format!("{{{}}}", datum.formula())
        }
    };
    field.insert(&text);
}

/// The one that the caret is in or has last passed, or else the first.
fn nearest_chip(wording: Wording, text: &str, caret: usize) -> Option<Chip> {
    let chips = wording.chips(text);
    let passed = chips.iter().rfind(|chip| chip.range.start < caret);
    passed.or(chips.first()).cloned()
}

fn chips_as_json(text: &str, chips: &[Chip]) -> String {
    let one = |Chip { range, datum }: &Chip| {
        json!({
            "from": to_units(text, range.start),
            "to": to_units(text, range.end),
            "label": datum.label(),
            "format": datum.format_label(),
        })
    };
    chips.iter().map(one).collect::<Value>().to_string()
}
