//! The variables to change for a rerun, each beside the value that the step found.

use baton_api::Variables;
use leptos::prelude::*;
use serde_json::{Map, Value};

use crate::browser::{focus_soon, unique_id};
use crate::client::{self, runs::VariablesAt};
use crate::model::variables::{value_at, writable};
use crate::state::{Remote, Run};
use crate::ui::form::{form_row, text_box};
use crate::ui::{Button, IconButton, icons};

const NEW_PATH: &str = "Local.";

#[derive(Clone, PartialEq)]
struct Edit {
    key: String,
    path: ArcRwSignal<String>,
    value: ArcRwSignal<String>,
}

#[derive(Clone, Copy)]
pub struct VariableEdits {
    edits: RwSignal<Vec<Edit>>,
    found: Remote<Variables>,
}

impl VariableEdits {
    pub fn new(run: Run, step: Option<u32>) -> Self {
        let edits = RwSignal::new(Vec::new());
        let is_wanted = Memo::new(move |_| !edits.read().is_empty());
        let found = Remote::new(move || {
            let at = step.map_or(VariablesAt::Now, VariablesAt::Before);
            is_wanted
                .get()
                .then(|| client::runs::variables(&run.id(), at))
        });
        Self { edits, found }
    }

    /// By path. A row that was left as it came is no edit.
    pub fn values(self) -> Map<String, Value> {
        let typed = |edit: Edit| (edit.path.get_untracked(), edit.value.get_untracked());
        let rows = self.edits.get_untracked().into_iter().map(typed);
        rows.filter(|(path, value)| !["", NEW_PATH].contains(&path.trim()) || !value.is_empty())
            .map(|(path, text)| (path, serde_json::from_str(&text).unwrap_or(text.into())))
            .collect()
    }

    pub fn view(self) -> AnyView {
        let add = move || {
            self.edits.write().push(Edit {
                key: unique_id(),
                path: ArcRwSignal::new(NEW_PATH.to_owned()),
                value: ArcRwSignal::default(),
            });
            focus_soon(".variable-edit:last-of-type .field");
        };
        let options = move || {
            let paths = writable(self.found.value.read().as_ref()?).into_iter();
            Some(
                paths
                    .map(|path| view! { <option value=path></option> })
                    .collect_view(),
            )
        };
        view! {
            <datalist id="variable-paths">{options}</datalist>
            <For
                each=move || self.edits.get()
                key=|edit| edit.key.clone()
                children=move |edit| self.row(edit)
            />
            <p class="variable-adder">
                <Button label="Change a variable" icon=icons::LuPlus look="small" on_press=add />
            </p>
        }
        .into_any()
    }

    fn row(self, Edit { key, path, value }: Edit) -> AnyView {
        let path = RwSignal::from(path);
        let before = move || {
            let (found, path) = (self.found.value.read(), path.get());
            let found = found.as_ref()?;
            Some(match value_at(found, &path) {
                Some(value) => format!("At this step it was {value}"),
                None => {
                    let mut paths = writable(found);
                    paths.truncate(12);
                    match paths.is_empty() {
                        true => "No variable had a value at this step.".to_owned(),
                        false => format!("With a value at this step: {}", paths.join(", ")),
                    }
                }
            })
        };
        let remove = move || {
            self.edits.write().retain(|edit| edit.key != key);
            focus_soon(".variable-adder button");
        };
        let name = text_box("text", path).add_any_attr(view! { <{..} list="variable-paths" /> });
        view! {
            <div class="variable-edit">
                {form_row("Variable", "", name.into_any())}
                {form_row("New value", "Text, a number or JSON.", text_box("text", value.into()))}
                <IconButton label="Leave it as it was" icon=icons::LuX look="small" on_press=remove />
                <p class="muted" aria-live="polite">{before}</p>
            </div>
        }
        .into_any()
    }
}
