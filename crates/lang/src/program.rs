//! A workflow as the engine runs it: canonical actions in lanes, with every spelling resolved.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Index;
use std::sync::Arc;

use baton_api::{Cost, InputField, LaneRole, Span};
use baton_fx::Name;

use crate::catalogue::Kind;
use crate::{Agent, Op, Schedule, Webhook};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionIx(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LaneIx(pub usize);

#[derive(Debug, Clone, Default)]
pub struct Program {
    pub inputs: Vec<InputField>,
    /// The names of the declared outputs.
    pub outputs: Vec<String>,
    pub max_steps: Option<u64>,
    pub max_turns: Option<u64>,
    pub max_cost: Option<Cost>,
    pub time_zone: Option<String>,
    /// The groups whose members may see and start it. Without a list, all members may.
    pub audience: Option<Vec<String>>,
    pub schedules: Vec<Schedule>,
    pub webhook: Option<Webhook>,
    /// The file's own `agents` map.
    pub agents: BTreeMap<String, OwnAgent>,
    /// In the order of the file, each container before its children.
    pub actions: Vec<Action>,
    /// The top-level lane is [`Program::TOP`].
    pub lanes: Vec<Lane>,
    /// Where a jump to each id lands.
    pub targets: HashMap<Name, Place>,
    pub names: Names,
}

/// The names that the file's own writes bring into being.
#[derive(Debug, Clone, Default)]
pub struct Names {
    pub locals: BTreeSet<Name>,
    pub custom_namespaces: BTreeSet<Name>,
}

#[derive(Debug, Clone)]
pub enum OwnAgent {
    /// A file id.
    File(String),
    Inline(Arc<Agent>),
}

/// The place before the action at `index` of a lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub lane: LaneIx,
    pub index: usize,
}

#[derive(Debug, Clone)]
pub struct Action {
    pub id: Name,
    /// Where the id is written. Without one, it was generated.
    pub id_span: Option<Span>,
    /// The kind as written.
    pub spelling: String,
    /// The catalogue's entry for that spelling, which may be a retired kind.
    pub kind: Option<&'static Kind>,
    pub display_name: Option<String>,
    pub disabled: bool,
    pub op: Op,
    /// The `onError` lane, if there is one, is the last.
    pub lanes: Vec<LaneIx>,
    pub retry: Option<Retry>,
    pub timeout_ms: Option<u64>,
    /// Who answers whatever it asks. Without one, whoever may steer the run.
    pub assignee: Option<crate::Assignee>,
    pub place: Place,
    pub span: Span,
    /// Where the kind is written.
    pub kind_span: Span,
}

#[derive(Debug, Clone, Copy)]
pub struct Retry {
    /// Counts the first.
    pub attempts: u64,
    pub delay_ms: u64,
    pub backoff: f64,
    /// Whether the author allows a call to be repeated that may have taken effect.
    pub idempotent: bool,
}

#[derive(Debug, Clone)]
pub struct Lane {
    pub owner: Option<ActionIx>,
    pub role: LaneRole,
    pub id: Option<(Name, Span)>,
    pub label: String,
    pub actions: Vec<ActionIx>,
    /// Where its list is written, if it is.
    pub span: Option<Span>,
}

impl Program {
    pub const TOP: LaneIx = LaneIx(0);

    /// The lane, and then each lane around it.
    pub fn enclosing(&self, lane: LaneIx) -> impl Iterator<Item = LaneIx> + '_ {
        std::iter::successors(Some(lane), |lane| Some(self[self[*lane].owner?].place.lane))
    }

    pub fn action_at(&self, place: Place) -> Option<ActionIx> {
        self[place.lane].actions.get(place.index).copied()
    }

    /// The position of an action's `onError` lane among its lanes.
    pub fn handler(&self, action: ActionIx) -> Option<usize> {
        self[action]
            .lanes
            .iter()
            .rposition(|lane| self[*lane].role == LaneRole::OnError)
    }

    /// Whether the lane runs as a thread of its own.
    pub fn is_parallel(&self, lane: LaneIx) -> bool {
        let parallel_loop = |owner: ActionIx| matches!(&self[owner].op, Op::Foreach(each) if each.parallelism.is_some());
        match self[lane].role {
            LaneRole::Branch => true,
            LaneRole::Body => self[lane].owner.is_some_and(parallel_loop),
            _ => false,
        }
    }

    pub fn each_action(&self) -> impl Iterator<Item = (ActionIx, &Action)> {
        self.actions
            .iter()
            .enumerate()
            .map(|(index, action)| (ActionIx(index), action))
    }
}

impl Index<ActionIx> for Program {
    type Output = Action;

    fn index(&self, index: ActionIx) -> &Action {
        &self.actions[index.0]
    }
}

impl Index<LaneIx> for Program {
    type Output = Lane;

    fn index(&self, index: LaneIx) -> &Lane {
        &self.lanes[index.0]
    }
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.locals.contains(name) || self.custom_namespaces.contains(name)
    }
}
