//! The list of the data that the selected step can use.

use baton_frontend::ui::{Icon, icons};
use baton_ide::forms::{Available, DataKind, DataType, Origin, with_seen_fields};
use leptos::prelude::*;

use super::super::state::Editor;
use super::samples::Samples;
use crate::picker::{self, Choice, Picture};

const SAMPLE_LETTERS: usize = 80;

fn icon(data: &DataType) -> Icon {
    match data.kind {
        DataKind::Text | DataKind::Number if data.is_closed => icons::LuCircleDot,
        DataKind::Text => icons::LuType,
        DataKind::Number => icons::LuHash,
        DataKind::YesOrNo => icons::LuToggleLeft,
        DataKind::Date => icons::LuCalendar,
        DataKind::DateTime => icons::LuClock,
        DataKind::Texts | DataKind::Numbers | DataKind::Table => icons::LuList,
        DataKind::File => icons::LuFile,
        DataKind::Record | DataKind::Unknown => icons::LuBraces,
    }
}

/// It lists only data of a kind that `fits`.
pub fn picker(
    editor: Editor,
    title: &'static str,
    fits: impl Fn(DataKind) -> bool + Send + Sync + 'static,
    on_pick: Callback<Available>,
    on_close: Callback<()>,
) -> AnyView {
    let (draft, step) = (
        editor.document.last_parsed.get(),
        editor.selection.step.get(),
    );
    let known = editor.document.ask(&draft, |ide| ide.available(step));
    let samples = Samples::wanted();
    let available = Memo::new(move |_| {
        let mut all = with_seen_fields(&known, |datum| samples.value(datum));
        all.retain(|found| fits(found.data.kind));
        all
    });
    let titles: Vec<_> = (editor.document.outline.read().0.walk())
        .map(|node| node.label.clone())
        .collect();
    let choices = Memo::new(move |_| {
        let choice = |found: &Available| {
            let sample = samples.shown(&found.datum).filter(|text| !text.is_empty());
            let sample = sample.map(|text| {
                let text: String = text.chars().take(SAMPLE_LETTERS).collect();
                match found.origin {
                    Origin::Clock => text,
                    _ => format!("Last run: {text}"),
                }
            });
            Choice {
                group: match found.origin {
                    Origin::Step(step) => {
                        format!("From “{}”", titles.get(step.0.0).map_or("", String::as_str))
                    }
                    Origin::Inputs => "The workflow's inputs".to_owned(),
                    Origin::Chat => "The chat".to_owned(),
                    Origin::Clock => "The clock".to_owned(),
                    Origin::Settings => "Other".to_owned(),
                },
                picture: Picture::Data(icon(&found.data)),
                title: found.datum.label(),
                help: sample.unwrap_or_else(|| found.description.clone()),
                aside: found.data.name().to_owned(),
                words: vec![found.datum.formula()],
            }
        };
        available.read().iter().map(choice).collect()
    });
    let pick = move |index: usize| {
        let found = available.read_untracked().get(index).cloned();
        found.into_iter().for_each(|found| on_pick.run(found));
    };
    picker::picker(title, choices.into(), Callback::new(pick), on_close)
}
