//! Lists to search and pick from: the palette of kinds, and the steps of the file.

use baton_api::Category;
use baton_frontend::ui::{Dialog, action_icon, with_code};
use baton_lang::{Place, catalogue};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::state::Editor;

const CATEGORIES: [(Category, &str); 6] = [
    (Category::Message, "Messages"),
    (Category::Agent, "Agents"),
    (Category::Input, "People"),
    (Category::Control, "Control flow"),
    (Category::Variable, "Variables"),
    (Category::Tool, "Tools"),
];
const MOST_SHOWN: usize = 60;

#[derive(Clone)]
struct Choice {
    group: &'static str,
    category: Category,
    kind: String,
    title: String,
    /// Its name in the file.
    code: String,
    help: String,
}

pub fn palette(editor: Editor, place: Place) -> AnyView {
    let in_loop = editor.document.last_parsed.get().is_in_loop(place.lane);
    let (mut kinds, mut choices) = (Vec::new(), Vec::new());
    for (category, group) in CATEGORIES {
        let fits = |name| in_loop || !["BreakLoop", "ContinueLoop"].contains(&name);
        for kind in catalogue::kinds()
            .filter(|kind| kind.is_offered() && kind.category == category && fits(kind.name))
        {
            kinds.push(kind);
            choices.push(Choice {
                group,
                category,
                kind: kind.name.into(),
                title: kind.title.into(),
                code: kind.name.into(),
                help: kind.help.into(),
            });
        }
    }
    picker(
        editor,
        "Add a step",
        choices,
        Callback::new(move |index: usize| {
            editor.rearrange(|draft| draft.add_step(kinds[index], place))
        }),
    )
}

pub fn finder(editor: Editor) -> AnyView {
    let choice = |node: &baton_api::Node| Choice {
        group: "",
        category: node.category,
        kind: node.kind.clone(),
        title: node.label.clone(),
        code: node.id.clone(),
        help: node.summary.clone(),
    };
    let choices = editor
        .document
        .outline
        .read()
        .0
        .walk()
        .map(choice)
        .collect();
    let go = move |index| {
        editor.selection.select(Some(baton_lang::ActionIx(index)));
        editor.selection.focus_diagram();
    };
    picker(editor, "Find a step", choices, Callback::new(go))
}

/// Lower is better: a name in full, then part of a name, then part of the description.
fn rank(choice: &Choice, wanted: &str) -> Option<u8> {
    let names = [&choice.title, &choice.code, &choice.kind].map(|name| name.to_lowercase());
    let has_all = |text: &str| wanted.split_whitespace().all(|word| text.contains(word));
    match () {
        () if names.iter().any(|name| name == wanted) => Some(0),
        () if has_all(&names.join(" ")) => Some(1),
        () => has_all(&choice.help.to_lowercase()).then_some(2),
    }
}

fn picker(
    editor: Editor,
    title: &'static str,
    choices: Vec<Choice>,
    on_pick: Callback<usize>,
) -> AnyView {
    let (choices, search, active) = (
        StoredValue::new(choices),
        RwSignal::new(String::new()),
        RwSignal::new(0),
    );
    let found = Memo::new(move |_| {
        let wanted = search.read().trim().to_lowercase();
        let mut ranked: Vec<_> = choices
            .read_value()
            .iter()
            .enumerate()
            .filter_map(|(index, choice)| Some((rank(choice, &wanted)?, index)))
            .collect();
        ranked.sort_unstable();
        ranked
            .into_iter()
            .take(MOST_SHOWN)
            .map(|(_, index)| index)
            .collect::<Vec<_>>()
    });
    let pick = move |place: usize| {
        if let Some(index) = found.get_untracked().get(place) {
            on_pick.run(*index);
            editor.dismiss();
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let (count, place) = (found.read_untracked().len().max(1), active.get_untracked());
        match event.key().as_str() {
            "ArrowDown" => active.set((place + 1) % count),
            "ArrowUp" => active.set((place + count - 1) % count),
            "Enter" if !event.is_composing() => pick(place),
            _ => return,
        }
        event.prevent_default();
        if let Some(option) =
            document().get_element_by_id(&format!("choice-{}", active.get_untracked()))
        {
            option.scroll_into_view_with_bool(false);
        }
    };
    let options = move || {
        let mut last_group = "";
        let option = |(place, index): (usize, usize)| {
            let Choice {
                group,
                category,
                kind,
                title,
                code,
                help,
            } = choices.read_value()[index].clone();
            let starts_group =
                std::mem::replace(&mut last_group, group) != group && search.read().is_empty();
            view! {
                {starts_group
                    .then(|| {
                        view! {
                            <div class="picker-group" aria-hidden="true">
                                {group}
                            </div>
                        }
                    })}
                <div
                    role="option"
                    id=format!("choice-{place}")
                    aria-selected=move || (active.get() == place).to_string()
                    on:click=move |_| pick(place)
                >
                    {action_icon(category, &kind)}
                    <span class="node-text">
                        <span class="node-label">{title}</span>
                        <span class="node-summary">{with_code(&help)}</span>
                    </span>
                    <span class="picker-code">{code}</span>
                </div>
            }
            .into_any()
        };
        found
            .get()
            .into_iter()
            .enumerate()
            .map(option)
            .collect_view()
    };
    view! {
        <Dialog title class="picker" on_close=move || editor.dismiss()>
            <input
                class="field"
                role="combobox"
                aria-label="Search"
                aria-expanded="true"
                aria-controls="choices"
                aria-activedescendant=move || {
                    (!found.read().is_empty()).then(|| format!("choice-{}", active.get()))
                }
                placeholder="Search"
                autofocus
                on:input=move |event| {
                    search.set(event_target_value(&event));
                    active.set(0);
                }
                on:keydown=on_key
            />
            <p class="muted" hidden=move || !found.read().is_empty()>
                "Nothing matches."
            </p>
            <div id="choices" role="listbox" aria-label=title tabindex="0" on:keydown=on_key>
                {options}
            </div>
        </Dialog>
    }
    .into_any()
}
