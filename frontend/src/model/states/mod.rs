//! What a run's steps say about each authored action, now or at an earlier step.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use baton_api::{Category, LaneRole, Node, RunStatus, RunView, Step, StepState};

use super::format::{count, number};
use super::layout::{Anchor, Edge, EdgeKind};
use super::steps::lineage;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum NodeState {
    /// The run has not got here.
    #[default]
    Pending,
    Running,
    /// For an answer.
    Waiting,
    /// For this time.
    Sleeping(i64),
    Done,
    /// Disabled, or passed by.
    Skipped,
    Failed,
    Cancelled,
}

/// An authored action, and how its latest execution stands.
#[derive(Debug, Clone, PartialEq)]
pub struct NodeStatus {
    pub id: String,
    pub label: String,
    pub kind: String,
    pub category: Category,
    /// How many containers are around it.
    pub depth: usize,
    pub state: NodeState,
    pub executions: u32,
    /// A loop's passes: how many have started, and how many there are.
    pub progress: Option<(u32, u32)>,
    /// Only on the action that failed, not on the containers that failed with it.
    pub error: Option<String>,
    /// Each lane is `Done` once entered, else `Skipped` or `Pending`.
    pub lanes: Vec<NodeState>,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct RunStates {
    /// In the order of the file.
    pub nodes: Vec<NodeStatus>,
    /// The id of the action that most deserves a look: it waits, it failed, or it ran last.
    pub active: Option<String>,
    is_complete: bool,
    places: HashMap<String, usize>,
}

/// The executions of one action.
struct History<'a> {
    latest: &'a Step,
    count: u32,
    chosen_lanes: HashSet<u32>,
}

/// The run as it stood at one step.
struct Moment<'a> {
    histories: HashMap<&'a str, History<'a>>,
    /// The step looked back at. Absent for the present.
    past: Option<&'a Step>,
    /// The containers that had not ended by then.
    open: HashSet<u32>,
    /// The containers that have a failed step inside.
    failed_inside: HashSet<u32>,
}

impl RunStates {
    /// With `until`, the states as that step left them.
    pub fn new(view: &RunView, until: Option<u32>) -> Self {
        let moment = Moment::new(view, until);
        let is_complete = moment.past.is_none() && view.status == RunStatus::Completed;
        let active = active_step(view, until).map(|step| step.action.clone());
        let mut states = Self {
            active,
            is_complete,
            ..Self::default()
        };
        states.add(&moment, &view.graph.nodes, 0, is_complete);
        states
    }

    /// For a diagram of another version of the file. A step that has no id there is left out.
    pub fn renamed(mut self, rename: impl Fn(&str) -> Option<String>) -> Self {
        self.nodes
            .retain_mut(|node| rename(&node.id).map(|id| node.id = id).is_some());
        let ids = self.nodes.iter().map(|node| node.id.clone());
        self.places = ids.zip(0..).collect();
        self.active = self.active.as_deref().and_then(rename);
        self
    }

    pub fn place_of(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    pub fn node(&self, id: &str) -> Option<&NodeStatus> {
        self.nodes.get(self.place_of(id)?)
    }

    pub fn state(&self, id: &str) -> NodeState {
        self.node(id).map(|node| node.state).unwrap_or_default()
    }

    pub fn lane(&self, container: &str, index: usize) -> NodeState {
        self.node(container)
            .and_then(|node| node.lanes.get(index))
            .copied()
            .unwrap_or_default()
    }

    /// `Done` if the run went along the edge, else `Skipped` or `Pending`.
    pub fn edge(&self, edge: &Edge) -> NodeState {
        let state = |anchor: &Anchor| match anchor {
            Anchor::Start => NodeState::Done,
            Anchor::Node(id) => self.state(id),
            Anchor::Lane(id, index) => self.lane(id, *index),
            Anchor::Exit(id) if edge.from == edge.to => self.bypass(id),
            Anchor::Exit(id) if self.state(id) == NodeState::Done => NodeState::Done,
            Anchor::End if self.is_complete => NodeState::Done,
            Anchor::Exit(_) | Anchor::End => NodeState::Pending,
        };
        let from = state(&edge.from);
        let to = if edge.kind == EdgeKind::Jump {
            from
        } else {
            state(&edge.to)
        };
        let unlit = [NodeState::Skipped, NodeState::Pending];
        unlit
            .into_iter()
            .find(|&unlit| from == unlit || to == unlit)
            .unwrap_or(NodeState::Done)
    }

    /// How many of the authored actions have run: "5 of 8 steps", or in the end "7 steps, 1 skipped".
    pub fn tally(&self) -> String {
        let has_run = |node: &&NodeStatus| node.executions > 0 && node.state != NodeState::Skipped;
        let total = self.nodes.len() as u64;
        let run = self.nodes.iter().filter(has_run).count() as u64;
        match self.is_complete && run < total {
            true => format!("{}, {} skipped", count(run, "step"), number(total - run)),
            false => format!("{} of {}", number(run), count(total, "step")),
        }
    }

    /// The state of the way past all of a container's lanes.
    fn bypass(&self, id: &str) -> NodeState {
        match self.node(id) {
            Some(node) if node.lanes.contains(&NodeState::Done) => NodeState::Skipped,
            Some(node) if matches!(node.state, NodeState::Done | NodeState::Skipped) => node.state,
            _ => NodeState::Pending,
        }
    }

    /// `is_passed` says that what has not run among these nodes has been left behind.
    fn add(&mut self, moment: &Moment, nodes: &[Node], depth: usize, is_passed: bool) {
        for node in nodes {
            let history = moment.histories.get(node.id.as_str());
            let state = match history {
                Some(history) => moment.state(history.latest),
                None if is_passed => NodeState::Skipped,
                None => NodeState::Pending,
            };
            let is_over = matches!(state, NodeState::Done | NodeState::Skipped);
            let lanes = lane_states(moment, node, is_over);
            let failed = history.map(|history| history.latest).filter(|step| {
                state == NodeState::Failed && !moment.failed_inside.contains(&step.index)
            });
            self.places.insert(node.id.clone(), self.nodes.len());
            self.nodes.push(NodeStatus {
                id: node.id.clone(),
                label: node.label.clone(),
                kind: node.kind.clone(),
                category: node.category,
                depth,
                state,
                executions: history.map_or(0, |history| history.count),
                progress: history.and_then(|history| moment.progress(history.latest)),
                error: failed.and_then(|step| step.error.clone()),
                lanes: lanes.clone(),
            });
            for (lane, state) in node.lanes.iter().zip(lanes) {
                self.add(
                    moment,
                    &lane.nodes,
                    depth + 1,
                    is_over || state == NodeState::Skipped,
                );
            }
        }
    }
}

fn lane_states(moment: &Moment, node: &Node, is_over: bool) -> Vec<NodeState> {
    let chosen = moment
        .histories
        .get(node.id.as_str())
        .map(|history| &history.chosen_lanes);
    let has_chosen = chosen.is_some_and(|lanes| !lanes.is_empty());
    let states = (0..).zip(&node.lanes).map(|(index, lane)| {
        let has_run = |child: &Node| moment.histories.contains_key(child.id.as_str());
        if chosen.is_some_and(|lanes| lanes.contains(&index)) || lane.nodes.iter().any(has_run) {
            NodeState::Done
        } else if is_over || has_chosen && lane.role != LaneRole::OnError {
            NodeState::Skipped
        } else {
            NodeState::Pending
        }
    });
    states.collect()
}

/// The steps of the workflow itself, not of those that it invokes, up to and including `until`.
fn own_steps(view: &RunView, until: Option<u32>) -> impl DoubleEndedIterator<Item = &Step> {
    let count = until.map_or(usize::MAX, |step| (step as usize).saturating_add(1));
    view.steps
        .iter()
        .take(count)
        .filter(|step| step.call.is_none())
}

fn active_step(view: &RunView, until: Option<u32>) -> Option<&Step> {
    let own_around = |step| lineage(view, step).find(|step| step.call.is_none());
    let found = match (until, view.status) {
        (Some(step), _) => own_around(step),
        (_, RunStatus::Waiting) => view
            .questions
            .back()
            .and_then(|asked| own_around(asked.step)),
        (_, RunStatus::Failed) => {
            own_steps(view, None).rfind(|step| step.state == StepState::Failed)
        }
        _ => None,
    };
    found.or_else(|| own_steps(view, until).next_back())
}

/// The indexes of an action's steps, in order.
pub fn executions(view: &RunView, action: &str, until: Option<u32>) -> Vec<u32> {
    own_steps(view, until)
        .filter(|step| step.action == action)
        .map(|step| step.index)
        .collect()
}

impl<'a> Moment<'a> {
    fn new(view: &'a RunView, until: Option<u32>) -> Self {
        let past = until.and_then(|step| view.steps.get(step as usize));
        let around = until
            .into_iter()
            .flat_map(|step| lineage(view, step).skip(1));
        let mut open: HashSet<u32> = around.map(|step| step.index).collect();
        let next = past.and_then(|step| view.steps.get(step.index as usize + 1));
        open.extend(
            next.and_then(|next| next.parent)
                .filter(|&parent| Some(parent) == until),
        );

        let mut histories: HashMap<&str, History> = HashMap::new();
        let mut failed_inside = HashSet::new();
        for step in own_steps(view, until) {
            let fresh = || History {
                latest: step,
                count: 0,
                chosen_lanes: HashSet::new(),
            };
            let history = histories.entry(&step.action).or_insert_with(fresh);
            // Of passes that run at once, one that is still going speaks for the action.
            if past.is_some() || history.latest.ended_at.is_some() || step.ended_at.is_none() {
                history.latest = step;
            }
            history.count += 1;
            history.chosen_lanes.extend(step.lane);
            failed_inside.extend(step.parent.filter(|_| step.state == StepState::Failed));
        }
        Self {
            histories,
            past,
            open,
            failed_inside,
        }
    }

    fn state(&self, step: &Step) -> NodeState {
        if self.open.contains(&step.index) {
            NodeState::Running
        } else {
            step.into()
        }
    }

    fn progress(&self, step: &Step) -> Option<(u32, u32)> {
        let (started, total) = step.progress?;
        match self.past.filter(|_| self.open.contains(&step.index)) {
            Some(past) => Some((
                past.passes
                    .get(step.passes.len())
                    .map_or(0, |pass| pass + 1),
                total,
            )),
            None => Some((started, total)),
        }
    }
}

impl NodeStatus {
    /// "2/3" for a loop, "×2" for anything else that ran more than once.
    pub fn counter(&self) -> Option<String> {
        match self.progress {
            Some((started, total)) => Some(format!("{started}/{total}")),
            None => (self.executions > 1).then(|| format!("×{}", self.executions)),
        }
    }
}

impl From<&Step> for NodeState {
    fn from(step: &Step) -> Self {
        match step.state {
            _ if let Some(until) = step.waits_until => Self::Sleeping(until),
            StepState::Running => Self::Running,
            StepState::Waiting => Self::Waiting,
            StepState::Done => Self::Done,
            StepState::Skipped => Self::Skipped,
            StepState::Failed => Self::Failed,
            StepState::Cancelled => Self::Cancelled,
        }
    }
}

impl NodeState {
    /// The value of `data-state`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Sleeping(_) => "sleeping",
            Self::Done => "done",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Pending => "not reached",
            Self::Waiting => "awaiting input",
            Self::Sleeping(_) => "waiting",
            other => other.as_str(),
        }
    }
}
