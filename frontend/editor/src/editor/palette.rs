//! The list of steps to add: the common ones first, and each found by the words that people use.

use baton_api::Category;
use baton_edit::WayOut;
use baton_lang::Place;
use baton_lang::catalogue::{self, Kind};
use leptos::prelude::*;

use super::state::Editor;
use crate::picker::{Choice, Picture, picker};

/// Stands among the kinds for a question with its two lanes.
const APPROVAL: &str = "Approval";
const COMMON: [&str; 7] = [
    "SendActivity",
    "Question",
    "InvokeAzureAgent",
    "If",
    APPROVAL,
    "Foreach",
    "SetVariable",
];
const CATEGORIES: [(Category, &str); 6] = [
    (Category::Control, "Control flow"),
    (Category::Tool, "Tools"),
    (Category::Variable, "Variables"),
    (Category::Input, "People"),
    (Category::Message, "Conversations"),
    (Category::Agent, "Agents"),
];
const OTHER_WORDS: [(&str, &str); 18] = [
    ("SendActivity", "say reply tell show text answer"),
    ("Question", "ask input prompt choice choose form"),
    (
        "InvokeAzureAgent",
        "ask ai model llm extract classify summarize write",
    ),
    ("If", "condition check when decide branch"),
    (
        APPROVAL,
        "ask approve reject review confirm permission manager",
    ),
    ("Foreach", "loop repeat every list"),
    ("SetVariable", "store remember save calculate count"),
    ("ConditionGroup", "if switch case route condition"),
    ("GotoAction", "loop repeat again jump back"),
    ("Wait", "delay sleep pause timer later remind"),
    ("Parallel", "together split"),
    ("EndWorkflow", "stop finish exit"),
    ("InvokeWorkflow", "call subflow"),
    ("InvokeMcpTool", "email mail notify slack calendar"),
    (
        "HttpRequestAction",
        "email mail notify api http webhook url",
    ),
    ("InvokeFunctionTool", "tool time"),
    ("EditTableV2", "list add append remove"),
    ("ParseValue", "json number date"),
];

fn choice(name: &str, kind: Option<&Kind>, group: &str, way_out: WayOut) -> Choice {
    let words = OTHER_WORDS.iter().filter(|(own, _)| *own == name);
    let approval = match way_out {
        WayOut::EndRun => "Waits for a yes or a no. Only a yes gets to the steps after it.",
        WayOut::NextItem => "Waits for a yes or a no. A no skips to the loop's next item.",
    };
    Choice {
        group: group.to_owned(),
        picture: Picture::Step(
            kind.map_or(Category::Input, |kind| kind.category),
            name.into(),
        ),
        title: kind.map_or("Ask for approval", |kind| kind.title).into(),
        help: kind.map_or(approval, |kind| kind.help).into(),
        aside: String::new(),
        words: (words.flat_map(|(_, words)| words.split(' ')))
            .chain([name])
            .map(str::to_owned)
            .collect(),
    }
}

pub fn palette(editor: Editor, place: Place) -> AnyView {
    let draft = editor.document.last_parsed.get();
    let (in_loop, way_out) = (draft.is_in_loop(place.lane), draft.way_out(place.lane));
    let common = COMMON.map(|name| (name, catalogue::kind(name), "Common steps"));
    let others = CATEGORIES.into_iter().flat_map(|(category, group)| {
        catalogue::kinds()
            .filter(move |kind| kind.is_offered() && kind.category == category)
            .filter(|kind| !COMMON.contains(&kind.name))
            .filter(move |kind| in_loop || !["BreakLoop", "ContinueLoop"].contains(&kind.name))
            .map(move |kind| (kind.name, Some(kind), group))
    });
    let (kinds, choices): (Vec<_>, Vec<_>) = (common.into_iter().chain(others))
        .map(|(name, kind, group)| (kind, choice(name, kind, group, way_out)))
        .unzip();
    let add = move |index: usize| {
        editor.rearrange(|draft| match kinds[index] {
            Some(kind) => draft.add_step(kind, place),
            None => draft.add_approval(place),
        })
    };
    let close = Callback::new(move |()| editor.dismiss());
    picker("Add a step", choices.into(), Callback::new(add), close)
}
