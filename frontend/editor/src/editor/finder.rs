//! Finding one of the file's steps.

use leptos::prelude::*;

use super::state::Editor;
use crate::picker::{Choice, Picture, picker};

pub fn dialog(editor: Editor) -> AnyView {
    let choice = |node: &baton_api::Node| Choice {
        group: String::new(),
        picture: Picture::Step(node.category, node.kind.clone()),
        title: node.label.clone(),
        help: node.summary.clone(),
        aside: node.id.clone(),
        words: vec![node.kind.clone()],
    };
    let choices: Vec<_> = editor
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
    let close = Callback::new(move |()| editor.dismiss());
    picker("Find a step", choices.into(), Callback::new(go), close)
}
