//! A list to search and pick from.

use baton_api::Category;
use baton_frontend::ui::{Dialog, Icon, action_icon, icon, with_code};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

const MOST_SHOWN: usize = 60;

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub group: String,
    pub picture: Picture,
    pub title: String,
    pub help: String,
    /// A word at its right, such as its name in the file.
    pub aside: String,
    /// What else it is found by.
    pub words: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Picture {
    Step(Category, String),
    Data(Icon),
}

impl Picture {
    fn view(self) -> AnyView {
        match self {
            Self::Step(category, kind) => action_icon(category, &kind),
            Self::Data(glyph) => {
                view! { <span class="tile" data-category="variable">{icon(glyph)}</span> }
                    .into_any()
            }
        }
    }
}

/// Lower is better: a name in full, then the start of its words, then any part of a name, and then
/// the start of words of the description.
fn rank(choice: &Choice, wanted: &str) -> Option<u8> {
    let names = [&choice.title, &choice.aside]
        .into_iter()
        .chain(&choice.words);
    let names: Vec<_> = names.map(|name| name.to_lowercase()).collect();
    let (all_names, mut parts) = (names.join(" "), wanted.split_whitespace());
    let starts_words = |text: &str| {
        let is_start = |(at, _)| !text[..at].ends_with(char::is_alphanumeric);
        (wanted.split_whitespace()).all(|part| text.match_indices(part).any(is_start))
    };
    match () {
        () if wanted.is_empty() || names.iter().any(|name| name == wanted) => Some(0),
        () if starts_words(&all_names) => Some(1),
        () if parts.all(|part| all_names.contains(part)) => Some(2),
        () => starts_words(&choice.help.to_lowercase()).then_some(3),
    }
}

pub fn picker(
    title: &'static str,
    choices: Signal<Vec<Choice>>,
    on_pick: Callback<usize>,
    on_close: Callback<()>,
) -> AnyView {
    let (search, active) = (RwSignal::new(String::new()), RwSignal::new(0));
    let found = Memo::new(move |_| {
        let wanted = search.read().trim().to_lowercase();
        let mut ranked: Vec<_> = choices
            .read()
            .iter()
            .enumerate()
            .filter_map(|(index, choice)| Some((rank(choice, &wanted)?, index)))
            .collect();
        ranked.sort_unstable();
        ranked
            .into_iter()
            .map(|(_, index)| index)
            .collect::<Vec<_>>()
    });
    let pick = move |place: usize| {
        if let Some(index) = found.get_untracked().get(place) {
            on_pick.run(*index);
            on_close.run(());
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let (count, place) = (
            found.read_untracked().len().clamp(1, MOST_SHOWN),
            active.get_untracked(),
        );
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
        let mut last_group = String::new();
        let option = |(place, index): (usize, usize)| {
            let Choice {
                group,
                picture,
                title,
                help,
                aside,
                ..
            } = choices.read()[index].clone();
            let starts_group = std::mem::replace(&mut last_group, group.clone()) != group
                && search.read().is_empty();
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
                    {picture.view()}
                    <span class="node-text">
                        <span class="node-label">{title}</span>
                        <span class="node-summary">{with_code(&help)}</span>
                    </span>
                    <span class="picker-code">{aside}</span>
                </div>
            }
            .into_any()
        };
        found
            .get()
            .into_iter()
            .take(MOST_SHOWN)
            .enumerate()
            .map(option)
            .collect_view()
    };
    view! {
        <Dialog title class="picker" on_close>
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
            <p class="muted" hidden=move || found.read().len() <= MOST_SHOWN>
                "There are more. Search to find them."
            </p>
        </Dialog>
    }
    .into_any()
}
