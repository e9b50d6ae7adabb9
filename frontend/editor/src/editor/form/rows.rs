//! Fields that hold several things: conditions, choices, arguments, inputs.

use baton_edit::{Address, Key, Target, has_lanes};
use baton_frontend::browser::{focus_soon, unique_id};
use baton_frontend::client;
use baton_frontend::ui::{Button, IconButton, icons, with_code};
use baton_lang::catalogue::{Field, Shape};
use leptos::prelude::*;

use super::super::state::Editor;
use super::{control, offers, options};

fn noun(field: &Field) -> &'static str {
    match field.key {
        "conditions" | "cases" => "condition",
        "branches" => "branch",
        "choices" => "choice",
        "assignments" => "assignment",
        "content" => "part",
        "inputs" => "input",
        "outputs" => "output",
        "headers" => "header",
        "schedules" => "schedule",
        "arguments" | "input.arguments" => "argument",
        _ => "entry",
    }
}

/// Draws the fields of a row, which may have rows of their own.
type DrawFields = fn(Editor, &Address, &[&'static Field], &'static [Field]) -> AnyView;

/// `inner` are the fields of each row. Without them, a row is a name and a value.
pub fn group(
    editor: Editor,
    target: Target,
    field: &'static Field,
    inner: Option<&'static [Field]>,
    fields: DrawFields,
) -> AnyView {
    let (target, id, noun) = (
        StoredValue::new(target),
        StoredValue::new(unique_id()),
        noun(field),
    );
    let is_list = matches!(field.shape, Shape::Rows(_));
    let address = Memo::new(move |_| {
        editor
            .document
            .last_parsed
            .read()
            .locate(&target.read_value())
    });
    // Old files have a map where a list now goes. It has no rows until a save has updated it.
    let is_old = Memo::new(move |_| {
        is_list
            && editor
                .document
                .last_parsed
                .read()
                .node(&address.read())
                .is_some_and(|node| node.map().is_some())
    });
    let count = Memo::new(move |_| {
        if is_old.get() {
            0
        } else {
            editor
                .document
                .last_parsed
                .read()
                .row_count(&address.read())
        }
    });
    let focus_row = move |index: usize| {
        focus_soon(format!(
            "#{} > :nth-child({}) :is(input, select, .cm-content, .data-button)",
            id.get_value(),
            index + 1
        ))
    };
    let focus_value = move |index: usize| {
        let row = format!("#{} > :nth-child({})", id.get_value(), index + 1);
        focus_soon(format!(
            "{row} > :last-child :is(input, select, .cm-content)"
        ))
    };
    let add = move |name: &str| {
        let index = count.get_untracked();
        editor.change(|draft| match field.key {
            "schedules" => draft.add_schedule(&client::time_zone().unwrap_or("UTC".to_owned())),
            _ => draft.add_row(&target.read_value(), name),
        });
        index
    };
    let row = move |(map, index): (Address, usize)| {
        let base = [&map[..], &[Key::At(index)]].concat();
        let name =
            (!is_list).then(|| control::labelled(editor, Target::Name { map, index }, "Name"));
        let controls = match inner {
            Some(inner) => fields(editor, &base, &inner.iter().collect::<Vec<_>>(), inner),
            None => control::labelled(editor, Target::Value(base), "Value"),
        };
        let shift = move |to: usize| {
            editor.change(|draft| draft.move_row(&target.read_value(), index, to));
            focus_row(to);
        };
        let remove = move || {
            editor.change(|draft| draft.remove_row(&target.read_value(), index));
            focus_soon(format!("#{} + .row-adders button", id.get_value()));
        };
        let title = format!("{noun} {}", index + 1);
        let order = (is_list && field.key != "schedules").then(|| {
            view! {
                <IconButton
                    label=format!("Move {title} up")
                    icon=icons::LuArrowUp
                    look="small"
                    disabled=index == 0
                    on_press=move || shift(index.saturating_sub(1))
                />
                <IconButton
                    label=format!("Move {title} down")
                    icon=icons::LuArrowDown
                    look="small"
                    disabled=Signal::derive(move || count.get() == index + 1)
                    on_press=move || shift(index + 1)
                />
            }
        });
        let removal = format!(
            "Remove {title}{}",
            if inner.is_some_and(has_lanes) {
                " and its steps"
            } else {
                ""
            }
        );
        view! {
            <div
                class="row"
                class:pair=inner.is_none() || noun == "choice"
                role="group"
                aria-label=title.clone()
            >
                <div class="row-head">
                    <span>{title.clone()}</span>
                    {order}
                    <IconButton label=removal icon=icons::LuX look="small" on_press=remove />
                </div>
                {name}
                {controls}
            </div>
        }
        .into_any()
    };
    let offered = Memo::new(move |_| options::unset_names(editor, &address.get(), field));
    let offer = move |(name, help): (String, String)| {
        view! {
            <Button
                label=name.clone()
                icon=icons::LuPlus
                look="small"
                on_press=move || focus_value(add(&name))
                attr:title=help
            />
        }
    };
    // An input that is only called `input` would be the message, and fill none of those declared.
    let next_name = move || {
        let first = offered.get_untracked().into_iter().next();
        first
            .filter(|_| noun == "input")
            .map_or(noun.to_owned(), |(name, _)| name)
    };
    let rows = move || {
        (0..count.get())
            .map(|index| (address.get(), index))
            .collect::<Vec<_>>()
    };
    view! {
        <fieldset class="rows" data-field=field.key>
            <legend class="form-label">
                {if field.label.is_empty() { field.key } else { field.label }}
            </legend>
            {inner.is_none().then(|| view! { <p class="help">{with_code(field.help)}</p> })}
            <p class="help" hidden=move || !is_old.get()>
                "These are written the old way. Save, and they can be edited here."
            </p>
            <div id=id.get_value()>
                <For each=rows key=Clone::clone children=row />
            </div>
            <div class="row-adders">
                <Button
                    label=format!("Add {noun}")
                    icon=icons::LuPlus
                    look="small"
                    on_press=move || focus_row(add(&next_name()))
                />
                {move || offered.get().into_iter().map(offer).collect_view()}
                {(noun == "choice").then(|| offers::lanes(editor))}
            </div>
        </fieldset>
    }
    .into_any()
}
