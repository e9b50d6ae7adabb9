//! What the sections share.

use baton_api::Diagnostic;
use baton_edit::{Address, EditableDocument, Target};
use baton_lang::catalogue::Field;
use leptos::prelude::*;

use super::super::super::state::Editor;
use super::super::problem::problem;

pub(super) fn field_of(fields: &'static [Field], key: &str) -> &'static Field {
    let found = fields.iter().find(|field| field.key == key);
    found.unwrap_or(&fields[0])
}

/// The problems in a part of the file, but for those that one of its controls shows.
pub(super) fn loose_problems(
    editor: Editor,
    part: Address,
    controls: impl Fn(&EditableDocument) -> Vec<Target> + Send + Sync + 'static,
) -> AnyView {
    let loose = Memo::new(move |_| {
        let draft = editor.document.draft.read();
        let (span, controls) = (draft.node(&part)?.span, controls(&draft));
        let is_loose = |found: &&Diagnostic| {
            (span.start..span.end).contains(&found.span.start)
                && controls
                    .iter()
                    .all(|own| draft.field_range(own, found.span).is_none())
        };
        Some(Vec::from_iter(
            editor
                .document
                .problems
                .read()
                .iter()
                .filter(is_loose)
                .cloned(),
        ))
    });
    (move || {
        loose
            .get()
            .into_iter()
            .flatten()
            .map(|found| problem(editor, found))
            .collect_view()
    })
    .into_any()
}
