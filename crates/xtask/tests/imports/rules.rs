//! The rules among one crate's modules.

use std::collections::{BTreeMap, BTreeSet};

use crate::modules::{ModulePath, Modules};

pub struct Layout {
    pub folder: &'static str,
    /// The top modules, the lowest layer first. Each may import its own layer and those below.
    pub layers: &'static [&'static [&'static str]],
    /// Modules whose children never import one another.
    pub apart: &'static [&'static str],
}

/// From each module to the siblings that it, or anything in it, imports.
type Graph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

impl Layout {
    /// No siblings at any depth may form a circle. A module may use what its parent defines, and
    /// the other way round, unless that parent is the crate's root.
    pub fn problems(&self, modules: &Modules) -> Vec<String> {
        let layer = |name: &str| self.layers.iter().position(|layer| layer.contains(&name));
        let strays = modules.top().filter(|name| layer(name).is_none());
        let mut problems: Vec<_> = strays
            .map(|name| format!("`{name}` is in no layer"))
            .collect();
        let mut graph = Graph::new();
        for (from, to) in modules.imports() {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            if to.is_empty() && !from.is_empty() {
                problems.push(format!("`{}` imports from the root", from.join("::")));
            } else if shared < from.len().min(to.len()) {
                let siblings = graph.entry(from[..=shared].to_vec()).or_default();
                siblings.insert(to[..=shared].to_vec());
            }
        }
        for (from, targets) in &graph {
            for to in targets {
                let parent = from[..from.len() - 1].join("::");
                let reason = if self.apart.contains(&parent.as_str()) {
                    "which it must stay apart from"
                } else if layer(&from[0]) < layer(&to[0]) {
                    "which is in a higher layer"
                } else {
                    continue;
                };
                let (from, to) = (from.join("::"), to.join("::"));
                problems.push(format!("`{from}` imports `{to}`, {reason}"));
            }
        }
        let mut done = BTreeSet::new();
        for start in graph.keys() {
            find_circles(&graph, &mut vec![start], &mut done, &mut problems);
        }
        problems
    }
}

fn find_circles<'a>(
    graph: &'a Graph,
    trail: &mut Vec<&'a ModulePath>,
    done: &mut BTreeSet<&'a ModulePath>,
    problems: &mut Vec<String>,
) {
    let last = trail[trail.len() - 1];
    if !done.insert(last) {
        return;
    }
    for next in graph.get(last).into_iter().flatten() {
        let start = trail.iter().position(|earlier| *earlier == next);
        trail.push(next);
        match start {
            Some(start) => {
                let names: Vec<_> = trail[start..].iter().map(|path| path.join("::")).collect();
                problems.push(format!("a circle: {}", names.join(" -> ")));
            }
            None => find_circles(graph, trail, done, problems),
        }
        trail.pop();
    }
}
