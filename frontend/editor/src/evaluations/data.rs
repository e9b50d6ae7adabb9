//! The data that a check's formula can read, and the button that puts it there.

use std::collections::BTreeSet;

use baton_frontend::browser::focus_soon;
use baton_frontend::ui::{Button, icons};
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

fn choices(setup: Setup) -> Vec<Choice> {
    let field = |group, root, name: &str| {
        choice(
            group,
            name,
            "",
            format!("{root}.{}", baton_fx::spelled(name)),
        )
    };
    let mut all = Vec::new();
    for column in setup.columns.read().iter() {
        all.push(field("The case", "Case", column));
    }
    let workflow = setup.workflow.read();
    let stored = |space| -> BTreeSet<_> {
        let writes = workflow.iter().flat_map(|read| &read.document.facts.writes);
        let paths = writes
            .map(|write| &write.path)
            .filter(|path| path.namespace() == space);
        paths.filter_map(|path| path.segments().get(1)).collect()
    };
    all.extend(
        stored(OUTPUTS)
            .iter()
            .map(|name| field("The run's outputs", "Outputs", name)),
    );
    for (name, help) in [
        ("Reply", "All that it said, as one text."),
        ("Steps", "The ids of the steps that it took."),
    ] {
        all.push(choice("The run", name, help, name.to_owned()));
    }
    all.extend(
        stored(LOCAL)
            .iter()
            .map(|name| field("The run's variables", "Local", name)),
    );
    all
}

/// It puts the data where the caret of `formula` was.
pub(super) fn insert_button(setup: Setup, row: &Row, formula: NodeRef<Textarea>) -> AnyView {
    let (is_open, rule, id) = (
        RwSignal::new(false),
        row.rule,
        StoredValue::new(row.id.clone()),
    );
    let choices = Signal::derive(move || choices(setup));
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
