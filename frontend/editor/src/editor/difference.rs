//! Two texts, line against line.

use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 2;

pub fn difference(old: &str, new: &str) -> AnyView {
    let difference = TextDiff::from_lines(old, new);
    let line = |change: similar::Change<&str>| {
        let (class, sign) = match change.tag() {
            ChangeTag::Equal => ("", ' '),
            ChangeTag::Delete => ("removed", '−'),
            ChangeTag::Insert => ("added", '+'),
        };
        let number = change.new_index().or(change.old_index()).unwrap_or(0) + 1;
        view! { <div class=class>{format!("{number:>4} {sign} {}", change.value().trim_end())}</div> }
    };
    let hunk = |hunk: &Vec<similar::DiffOp>| {
        let lines = hunk
            .iter()
            .flat_map(|operation| difference.iter_changes(operation))
            .map(line)
            .collect_view();
        view! { <div class="hunk">{lines}</div> }
    };
    let hunks: Vec<_> = difference
        .grouped_ops(CONTEXT_LINES)
        .iter()
        .map(hunk)
        .collect();
    let nothing = hunks.is_empty().then_some(" No differences.");
    view! {
        <div class="difference" role="group" aria-label="Differences" tabindex="0">
            {hunks}
            {nothing}
        </div>
    }
    .into_any()
}
