//! The data that a check's formula can read, and the button that puts it there.

use baton_frontend::browser::focus_soon;
use baton_frontend::client;
use baton_frontend::state::Remote;
use baton_frontend::ui::{Button, icons};
use baton_ide::Ide;
use baton_lang::CheckContext;
use baton_lang::namespace::{LOCAL, OUTPUTS};
use leptos::html::Textarea;
use leptos::prelude::*;

use super::setup_state::{Row, Setup};
use crate::picker::{Choice, Picture, picker};

fn choice(group: &str, title: &str, help: &str, formula: String) -> Choice {
    Choice {
        group: group.to_owned(),
        picture: Picture::Data(icons::LuBraces),
        title: title.to_owned(),
        help: help.to_owned(),
        aside: formula,
        words: Vec::new(),
    }
}

fn choices(setup: Setup, check_context: Option<&CheckContext>) -> Vec<Choice> {
    let column = |name: &String| {
        choice(
            "The case",
            name,
            "",
            format!("Case.{}", baton_fx::spelled(name)),
        )
    };
    let mut all: Vec<_> = setup.columns.read().iter().map(column).collect();
    let workflow = setup.workflow.get();
    let at_the_end = (workflow.as_deref().zip(check_context))
        .map(|(draft, check_context)| {
            Ide {
                draft,
                check_context,
            }
            .available(None)
        })
        .unwrap_or_default();
    let stored = |group: &'static str, space: &'static str, root: &'static str| {
        at_the_end.iter().filter_map(move |found| {
            let formula = format!("{root}{}", found.datum.formula().strip_prefix(space)?);
            Some(choice(
                group,
                &found.datum.label(),
                &found.description,
                formula,
            ))
        })
    };
    all.extend(stored("The run's outputs", OUTPUTS, "Outputs"));
    for (name, help) in [
        ("Reply", "All that it said, as one text."),
        ("Steps", "The ids of the steps that it took."),
    ] {
        all.push(choice("The run", name, help, name.to_owned()));
    }
    all.extend(stored("The run's variables", LOCAL, "Local"));
    all
}

pub(super) fn readable(setup: Setup) -> Signal<Vec<Choice>> {
    let check_context = Remote::<CheckContext>::new(|| Some(client::files::check_context()));
    Memo::new(move |_| choices(setup, check_context.value.read().as_ref())).into()
}

/// It puts the data where the caret of `formula` was.
pub(super) fn insert_button(
    choices: Signal<Vec<Choice>>,
    row: &Row,
    formula: NodeRef<Textarea>,
) -> AnyView {
    let (is_open, rule, id) = (
        RwSignal::new(false),
        row.rule,
        StoredValue::new(row.id.clone()),
    );
    let insert = move |index: usize| {
        let (field, text) = (
            formula.get_untracked()?,
            choices.get_untracked().swap_remove(index).aside,
        );
        let (start, end) = (field.selection_start().ok()??, field.selection_end().ok()??);
        (field.set_range_text_with_start_and_end_and_mode(&text, start, end, "end")).ok()?;
        rule.set(field.value());
        focus_soon(format!("#{} textarea", id.get_value()));
        Some(())
    };
    let on_pick = Callback::new(move |index| _ = insert(index));
    let on_close = Callback::new(move |()| is_open.set(false));
    view! {
        <Button label="Insert data" icon=icons::LuBraces look="small quiet insert-data" on_press=move || is_open.set(true) />
        <Show when=move || is_open.get()>{picker("Insert data", choices, on_pick, on_close)}</Show>
    }
    .into_any()
}
