//! A run's variables, as the step under the slider left them, or as a step that waits has them.

use baton_api::Variables;
use leptos::prelude::*;

use super::state::CanvasState;
use crate::client::{self, runs::VariablesAt};
use crate::model::steps::lineage;
use crate::model::timeline::Outline;
use crate::state::Remote;
use crate::ui::form::{choices, drop_down, form_row};
use crate::ui::{ValueTree, placeholder_while_outdated};

/// These are long, and seldom what somebody came to see.
const CLOSED_AT_FIRST: [&str; 3] = ["System", "Agent", "Conversation"];

/// More than this many are told apart by their cards.
const MOST_PAUSES: usize = 50;

pub(super) fn pane(canvas: CanvasState) -> AnyView {
    let CanvasState {
        run,
        until,
        is_visible,
        ..
    } = canvas;
    let (pause, pause_picker) = pause_picker(canvas);
    let variables = Remote::<Variables>::new(move || {
        let step = until.get().or_else(|| {
            run.cursor.read();
            pause.get()
        });
        let at = match (step, run.invoked_by) {
            (Some(step), _) => VariablesAt::After(step),
            (None, Some(caller)) => VariablesAt::Inside(caller),
            (None, None) => VariablesAt::Now,
        };
        is_visible
            .get()
            .then(|| client::runs::variables(&run.id(), at))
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
        {pause_picker}
        {placeholder_while_outdated(variables)}
        <div class="variables" hidden=move || variables.is_outdated()>
            <For each=names key=String::clone children=namespace />
        </div>
    }
    .into_any()
}

/// A branch and an invoked workflow have variables of their own, so where one waits, those are
/// shown: the selected step's, or else the first's. Gives that step, and the control to pick another.
fn pause_picker(canvas: CanvasState) -> (Memo<Option<u32>>, AnyView) {
    let CanvasState { run, selected, .. } = canvas;
    let pauses = Memo::new(move |_| {
        let (questions, view) = (run.questions.read(), run.view.read_untracked());
        let is_apart = |step: &u32| {
            view.steps
                .get(*step as usize)
                .is_some_and(|step| !step.branch.is_empty())
        };
        let steps = questions
            .iter()
            .map(|question| question.step)
            .filter(is_apart);
        let mut steps: Vec<_> = steps.take(MOST_PAUSES).collect();
        steps.dedup();
        steps
    });
    let chosen = RwSignal::new(String::new());
    Effect::new(move || {
        let (pauses, selected) = (pauses.get(), selected.get());
        let view = run.view.read_untracked();
        let is_selected = |step: &&u32| {
            lineage(&view, **step)
                .any(|step| step.call.is_none() && Some(&step.action) == selected.as_ref())
        };
        let step = pauses.iter().find(is_selected).or(pauses.first());
        chosen.set(step.map(u32::to_string).unwrap_or_default());
    });
    let picker = move || {
        let pauses =
            Some(pauses.get()).filter(|all| !all.is_empty() && canvas.until.get().is_none())?;
        let view = run.view.read_untracked();
        let outline = Outline::of(&view);
        let named = |step: u32| Some((step.to_string(), outline.title(step)?));
        let mut all: Vec<_> = pauses.into_iter().filter_map(named).collect();
        all.extend(choices(&[("", "The workflow itself")]));
        Some(form_row("As seen by", "", drop_down(all, chosen)))
    };
    (
        Memo::new(move |_| chosen.read().parse().ok()),
        picker.into_any(),
    )
}
