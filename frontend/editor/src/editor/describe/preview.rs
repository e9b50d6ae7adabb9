//! A draft as a diagram and as a difference, before it is accepted.

use baton_api::{Diagnostic, Draft};
use baton_edit::EditableDocument;
use baton_frontend::diagram::{Camera, Diagram};
use baton_frontend::model::format::count;
use baton_frontend::ui::{Tone, notice, tabs};
use leptos::prelude::*;

use super::super::difference::difference;
use super::changes::{self, Change, Changes};

const PROBLEMS_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Diagram,
    Text,
}

const TABS: [(Tab, &str); 2] = [(Tab::Diagram, "Diagram"), (Tab::Text, "Changed lines")];

fn word(change: Change) -> &'static str {
    match change {
        Change::New => "new",
        Change::Changed => "changed",
        Change::Moved => "moved",
    }
}

pub fn preview(base: &str, draft: &Draft) -> AnyView {
    let [old, new] = [base, &draft.text].map(|text| EditableDocument::read("", text));
    let changes = changes::between(&old, &new);
    let (graph, keys) = new.graph();
    let old_graph = old.graph().0;
    let old_steps: Vec<_> = old_graph.walk().collect();
    let removed = changes
        .removed
        .iter()
        .filter_map(|&place| old_steps.get(place));
    let removed: Vec<_> = removed.map(|node| format!("“{}”", node.label)).collect();
    let unseen = [
        ("It removes", removed),
        ("It changes the workflow's", changes.settings.clone()),
    ];
    let unseen = unseen.into_iter().filter(|(_, names)| !names.is_empty());
    let unseen = unseen.map(|(words, names)| format!("{words} {}.", names.join(", ")));
    let unseen = Some(unseen.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty());
    let summary = summary(&changes, base == draft.text);
    let marks: Vec<_> = keys.into_iter().zip(changes.steps).collect();
    let camera = Camera::new(Signal::stored(graph));
    let first = marks.iter().find(|(_, change)| change.is_some()).cloned();
    Effect::new(move |_| {
        camera.pane.track();
        let (key, _) = first
            .clone()
            .filter(|_| !camera.is_steered.get_untracked())?;
        // After the camera has fitted itself to the pane.
        queue_microtask(move || _ = (!camera.pane.is_disposed()).then(|| camera.reveal(&key)));
        Some(())
    });
    let decorate = Callback::new(move |key: String| {
        let change = marks.iter().find(|(own, _)| *own == key);
        let word = change.and_then(|(_, change)| change.map(word));
        word.map(
            |word| view! { <span class="node-mark change-mark" data-change=word>{word}</span> },
        )
        .into_any()
    });
    let texts = StoredValue::new((base.to_owned(), draft.text.clone()));
    let content = move |tab| match tab {
        Tab::Diagram => view! { <Diagram camera decorate /> }.into_any(),
        Tab::Text => texts.with_value(|(old, new)| difference(old, new)),
    };
    let summary = view! { <p class="muted" role="status">{summary}</p> }.into_any();
    view! {
        {unseen.map(|text| notice(Tone::Warning, text))}
        {problems(&draft.diagnostics)}
        <div class="describe-preview">
            {tabs("The draft", &TABS, RwSignal::new(Tab::Diagram), summary, content)}
        </div>
    }
    .into_any()
}

fn summary(changes: &Changes, is_same: bool) -> String {
    let tally = [Change::New, Change::Changed, Change::Moved].map(|change| {
        let marked = changes.steps.iter().filter(|own| **own == Some(change));
        (marked.count(), word(change))
    });
    let tally = tally
        .into_iter()
        .chain([(changes.removed.len(), "removed")]);
    let parts = tally.filter(|(amount, _)| *amount > 0);
    let parts: Vec<_> = parts
        .map(|(amount, word)| format!("{amount} {word}"))
        .collect();
    match () {
        () if is_same => "The draft changes nothing".to_owned(),
        () if parts.is_empty() => "No step changes, but other lines do".to_owned(),
        () => format!("Steps: {}", parts.join(", ")),
    }
}

fn problems(all: &[Diagnostic]) -> Option<AnyView> {
    let errors: Vec<_> = all.iter().filter(|found| found.is_blocking()).collect();
    let (tone, shown, noun, outcome) = match errors.is_empty() {
        true => (Tone::Warning, all.iter().collect(), "note", "It can run."),
        false => (
            Tone::Danger,
            errors,
            "error",
            "It cannot run until you mend that.",
        ),
    };
    let amount = count(shown.len() as u64, noun);
    let lines = shown.iter().take(PROBLEMS_SHOWN);
    let lines = String::from_iter(lines.map(|found| format!("\n• {}", found.message)));
    (!shown.is_empty()).then(|| notice(tone, format!("The draft has {amount}. {outcome}{lines}")))
}
