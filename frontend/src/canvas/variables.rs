//! A run's variables, as the step under the slider left them.

use baton_api::Variables;
use leptos::prelude::*;

use super::state::CanvasState;
use crate::client;
use crate::state::Remote;
use crate::ui::{ValueTree, placeholder};

/// These are long, and seldom what somebody came to see.
const CLOSED_AT_FIRST: [&str; 3] = ["System", "Agent", "Conversation"];

pub(super) fn pane(
    CanvasState {
        run,
        until,
        is_visible,
        ..
    }: CanvasState,
) -> AnyView {
    let variables = Remote::<Variables>::new(move || {
        let step = until.get();
        if step.is_none() {
            run.cursor.read();
        }
        is_visible
            .get()
            .then(|| client::runs::variables(&run.id(), step))
    });
    let names = move || {
        let variables = variables.value.read();
        variables
            .iter()
            .flat_map(|all| &all.namespaces)
            .map(|namespace| namespace.name.clone())
            .collect::<Vec<_>>()
    };
    let namespace = move |name: String| {
        let (is_open, wanted) = (!CLOSED_AT_FIRST.contains(&name.as_str()), name.clone());
        let value = Memo::new(move |_| {
            let variables = variables.value.read();
            let found = variables
                .iter()
                .flat_map(|all| &all.namespaces)
                .find(|namespace| namespace.name == wanted);
            found
                .map(|namespace| namespace.value.clone())
                .unwrap_or_default()
        });
        view! { <ValueTree name value is_open /> }
    };
    view! {
        {placeholder(variables)}
        <div class="variables">
            <For each=names key=String::clone children=namespace />
        </div>
    }
    .into_any()
}
