//! Where each step stands in its run: in which containers, lanes, passes and workflows.

use std::cmp::Reverse;
use std::collections::HashMap;

use baton_api::{Graph, Lane, LaneRole, Node, RunView, Step};

use super::steps::{is_outside, lineage, workflow_of};

type NodeInLane<'a> = (&'a Node, Option<&'a Lane>);

/// Finds what the files say of a view's steps.
pub struct Outline<'a> {
    view: &'a RunView,
    /// By invoked workflow and id.
    nodes: HashMap<(Option<&'a str>, &'a str), NodeInLane<'a>>,
}

/// A line of the timeline.
pub struct Row<'a> {
    pub step: &'a Step,
    /// How many steps are around it.
    pub depth: usize,
    /// The name of the lane or the workflow that begins with it.
    pub heading: Option<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(view: &'a RunView) -> Self {
        let mut nodes = HashMap::new();
        let mut add = |workflow, graph: &'a Graph| {
            let lanes = graph.walk().flat_map(|node| &node.lanes);
            let inner =
                lanes.flat_map(|lane| lane.nodes.iter().map(move |node| (node, Some(lane))));
            for (node, lane) in graph.nodes.iter().map(|node| (node, None)).chain(inner) {
                nodes.insert((workflow, node.id.as_str()), (node, lane));
            }
        };
        add(None, &view.graph);
        for (workflow, graph) in &view.subgraphs {
            add(Some(workflow.as_str()), graph);
        }
        Self { view, nodes }
    }

    pub fn node(&self, step: &'a Step) -> Option<&'a Node> {
        Some(self.nodes.get(&(workflow_of(step), &step.action))?.0)
    }

    pub fn label(&self, step: &'a Step) -> &'a str {
        self.node(step).map_or(&step.action, |node| &node.label)
    }

    fn lane(&self, step: &'a Step) -> Option<&'a Lane> {
        self.nodes.get(&(workflow_of(step), &step.action))?.1
    }

    /// Such as "wrapping › first › pass 2". Absent for a step in no branch, loop or invoked workflow.
    pub fn place(&self, step: u32) -> Option<String> {
        let name = |step: &'a Step| match self.lane(step) {
            None => workflow_of(step).map(str::to_owned),
            Some(lane) if lane.role == LaneRole::Branch => Some(lane.label.clone()),
            Some(lane) if lane.role == LaneRole::Body => {
                Some(format!("pass {}", step.passes.last()? + 1))
            }
            Some(_) => None,
        };
        let mut names: Vec<_> = lineage(self.view, step).filter_map(name).collect();
        names.reverse();
        (!names.is_empty()).then(|| names.join(" › "))
    }

    /// The step's label, and its place if it has one.
    pub fn title(&self, step: u32) -> Option<String> {
        let label = self.label(self.view.steps.get(step as usize)?);
        Some(match self.place(step) {
            Some(place) => format!("{label} ({place})"),
            None => label.to_owned(),
        })
    }

    /// The first `limit` steps, each container followed by its own, a branch at a time.
    pub fn rows(&self, limit: usize) -> Vec<Row<'a>> {
        let mut children = HashMap::<Option<u32>, Vec<&Step>>::new();
        for step in self.view.steps.iter().filter(|step| !is_outside(step)) {
            let parent = lineage(self.view, step.index).nth(1);
            let siblings = children.entry(parent.map(|parent| parent.index));
            siblings.or_default().push(step);
        }
        let (mut rows, mut pending) = (Vec::new(), Vec::new());
        let mut add_inside = |parent, depth, pending: &mut Vec<Row<'a>>| {
            let steps = children.remove(&parent).unwrap_or_default();
            pending.extend(self.siblings(steps, depth).into_iter().rev());
        };
        add_inside(None, 0, &mut pending);
        while let Some(row) = pending.pop().filter(|_| rows.len() < limit) {
            add_inside(Some(row.step.index), row.depth + 1, &mut pending);
            rows.push(row);
        }
        rows
    }

    fn siblings(&self, mut steps: Vec<&'a Step>, depth: usize) -> Vec<Row<'a>> {
        // An error lane is in none of its container's branches, and runs after them all.
        steps.sort_unstable_by_key(|step| (Reverse(step.branch.len()), &step.branch, step.index));
        let mut last = None;
        let row = |step: &'a Step| {
            let name = match self.lane(step) {
                None => workflow_of(step),
                Some(lane) => (lane.role != LaneRole::Body).then_some(lane.label.as_str()),
            };
            let group = Some((name, &step.branch));
            let is_first = std::mem::replace(&mut last, group) != group;
            let heading = name.filter(|_| is_first);
            Row {
                step,
                depth,
                heading,
            }
        };
        steps.into_iter().map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{Run, container, leaf};

    #[test]
    fn steps_that_took_turns_are_listed_a_branch_at_a_time() {
        let lanes = [vec![leaf("a"), leaf("b")], vec![leaf("c")]];
        let mut both = container("both", lanes.map(|nodes| (LaneRole::Branch, nodes)).into());
        both.lanes[1].label = "second".to_owned();
        let mut run = Run::new(vec![both, leaf("last")]);
        let fork = run.start("both", None, &[]);
        for (action, branch) in [("a", 0), ("c", 1), ("b", 0)] {
            let step = run.complete(action, Some(fork), &[]);
            run.0.steps[step as usize].branch = vec![fork, branch];
        }
        run.complete("last", None, &[]);
        let outline = Outline::of(&run.0);
        let rows = outline.rows(9).into_iter();
        let rows: Vec<_> = rows
            .map(|row| (&*row.step.action, row.depth, row.heading))
            .collect();
        assert_eq!(
            rows,
            [
                ("both", 0, None),
                ("a", 1, Some("Branch")),
                ("b", 1, None),
                ("c", 1, Some("second")),
                ("last", 0, None)
            ]
        );
        assert_eq!(outline.title(2).as_deref(), Some("C (second)"));
        assert_eq!(outline.place(4), None);
    }
}
