//! What differs between two texts of a workflow, on its diagram and line by line.

mod steps;

use baton_edit::EditableDocument;
use baton_frontend::diagram::{Camera, Diagram};
use baton_frontend::ui::{Tone, notice, tabs};
use leptos::prelude::*;

use super::difference::difference;
use steps::{Change, Changes};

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

/// A first release has no `base`. `others` has the id, the old text and the new of each other file that differs.
pub fn view(base: Option<&str>, text: &str, others: Vec<[String; 3]>) -> AnyView {
    let (is_first, base) = (base.is_none(), base.unwrap_or(text));
    let [old, new] = [base, text].map(|text| EditableDocument::read("", text));
    let changes = steps::between(&old, &new);
    let (graph, keys) = new.graph();
    let old_graph = old.graph().0;
    let old_steps: Vec<_> = old_graph.walk().collect();
    let removed = changes
        .removed
        .iter()
        .filter_map(|&place| old_steps.get(place));
    let removed: Vec<_> = removed.map(|node| format!("“{}”", node.label)).collect();
    let names = others.iter().map(|[id, ..]| format!("`{id}`")).collect();
    let unseen = [
        ("It removes", removed),
        ("It changes the workflow's", changes.settings.clone()),
        ("It has changes in", names),
    ];
    let unseen = unseen.into_iter().filter(|(_, names)| !names.is_empty());
    let unseen = unseen.map(|(words, names)| format!("{words} {}.", names.join(", ")));
    let unseen = Some(unseen.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty());
    let summary = match is_first {
        true => "The first release".to_owned(),
        false => summary(&changes, base == text && others.is_empty()),
    };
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
    let texts = StoredValue::new((base.to_owned(), text.to_owned(), others));
    let content = move |tab| match tab {
        Tab::Diagram => view! { <Diagram camera decorate /> }.into_any(),
        Tab::Text => texts.with_value(|(old, new, others)| lines(old, new, others)),
    };
    let summary = view! { <p class="muted" role="status">{summary}</p> }.into_any();
    view! {
        {unseen.map(|text| notice(Tone::Warning, text))}
        <div class="changes">
            {tabs("The changes", &TABS, RwSignal::new(Tab::Diagram), summary, content)}
        </div>
    }
    .into_any()
}

fn lines(old: &str, new: &str, others: &[[String; 3]]) -> AnyView {
    let other = |[id, old, new]: &[String; 3]| view! { <p class="changed-file">{id.clone()}</p> {difference(old, new)} };
    view! {
        {(old != new || others.is_empty()).then(|| difference(old, new))}
        {others.iter().map(other).collect_view()}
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
        () if is_same => "It changes nothing".to_owned(),
        () if parts.is_empty() => "No step changes, but other lines do".to_owned(),
        () => format!("Steps: {}", parts.join(", ")),
    }
}
