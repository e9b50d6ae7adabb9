//! A program as a tree to draw, with a line on what each step does.

use baton_api::{Category, Graph, Lane, Node};

use crate::{Action, LaneIx, Op, Program, titles};

pub(crate) fn of(program: &Program) -> Graph {
    Graph {
        nodes: if program.lanes.is_empty() {
            Vec::new()
        } else {
            nodes(program, Program::TOP)
        },
        triggers: program.trigger_labels(),
    }
}

fn nodes(program: &Program, lane: LaneIx) -> Vec<Node> {
    program[lane]
        .actions
        .iter()
        .map(|action| node(program, &program[*action]))
        .collect()
}

fn node(program: &Program, action: &Action) -> Node {
    let lane = |lane: &LaneIx| Lane {
        id: program[*lane].id.as_ref().map(|(id, _)| id.to_string()),
        role: program[*lane].role,
        label: program[*lane].label.clone(),
        nodes: nodes(program, *lane),
    };
    let (kind, content) = (titles::kind_title(action), titles::content(program, action));
    let (label, summary) = match (action.display_name.clone(), content) {
        (Some(name), content) => (name, content.unwrap_or_else(|| kind.to_owned())),
        (None, Some(content)) => (content, kind.to_owned()),
        (None, None) => (kind.to_owned(), String::new()),
    };
    Node {
        id: action.id.to_string(),
        kind: action
            .kind
            .map_or(&*action.spelling, |kind| kind.canonical())
            .to_owned(),
        category: action.kind.map_or(Category::Control, |kind| kind.category),
        label,
        summary,
        disabled: action.disabled,
        jump: if let Op::Goto(target) = &action.op {
            Some(target.to_string())
        } else {
            None
        },
        lanes: action.lanes.iter().map(lane).collect(),
    }
}
