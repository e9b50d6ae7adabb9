//! A workflow's graph for those who may not read its file.

use std::collections::HashMap;

use baton_api::{Graph, LaneRole, Node};

use crate::{Action, Document};

impl Document {
    /// Its graph without any formula, prompt or address: steps have only their `displayName` or
    /// their kind, and cases only their place.
    pub fn outline(&self) -> Graph {
        let mut graph = self.graph();
        let actions = self.program().into_iter().flat_map(|own| &own.actions);
        let actions = actions.map(|action| (&*action.id, action)).collect();
        strip(&mut graph.nodes, &actions);
        graph.triggers.clear();
        graph
    }
}

fn strip(nodes: &mut [Node], actions: &HashMap<&str, &Action>) {
    for node in nodes {
        let action = actions.get(&*node.id);
        let kind = action.and_then(|action| action.kind);
        let kind = kind.map_or("Step", |kind| kind.title).to_owned();
        (node.label, node.summary) = match action.and_then(|action| action.display_name.clone()) {
            Some(name) => (name, kind),
            None => (kind, String::new()),
        };
        for (lane, number) in node.lanes.iter_mut().zip(1..) {
            if lane.role == LaneRole::Case {
                lane.label = format!("Case {number}");
            }
            strip(&mut lane.nodes, actions);
        }
    }
}
