//! One line of execution: the run itself, a parallel branch, or an invoked workflow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use baton_api::LaneRole;
use baton_fx::{File, Message, Name, Table, Value};
use baton_lang::{ActionIx, Path, Place, Program};

use crate::memory::Memory;
use crate::transcript::{Line, Speech};
use crate::{AgentInput, Change, Exit, Failure, Hit, ModelCall, Outcome, Pending};

#[derive(Debug, Clone)]
pub(crate) struct Thread {
    pub program: Arc<Program>,
    pub lineage: Lineage,
    /// The actions that have started and not finished, the outermost first.
    pub frames: Vec<Frame>,
    pub cursor: Place,
    /// Anything but `Next` means that control is on its way out of the frames.
    pub flow: Exit,
    /// While it fails, where that began.
    pub causes: Vec<Cause>,
    pub memory: Memory,
    pub output: ThreadOutput,
    pub seed: u64,
    pub events: u64,
    /// With that of the threads that it has forked.
    pub usage: baton_api::Usage,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cause {
    /// The position in the log of the event that began the step at fault.
    pub position: usize,
    /// Absent if the step was not let start.
    pub step: Option<u32>,
}

/// Where a thread hangs in the run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Lineage {
    /// The thread that forked it, and the step there that did.
    pub parent: Option<(u32, u32)>,
    pub call: Option<(u32, Name)>,
    pub branch: Vec<u32>,
    pub passes: Vec<u32>,
    /// Whether it sends nothing to the user.
    pub muted: bool,
    /// Whether its changes will be made again in its parent.
    pub merges: bool,
}

/// What a thread leaves behind.
#[derive(Debug, Clone, Default)]
pub(crate) struct ThreadOutput {
    pub lines: Vec<Line>,
    pub steps: Vec<Name>,
    /// Each with whether it was sent.
    pub files: Vec<(File, bool)>,
    pub sources: Vec<Hit>,
    /// Kept only by a thread that merges.
    pub changes: Vec<Change>,
    /// The variables that `changes` holds whole, so that later patches of them can follow.
    patched: BTreeSet<Path>,
    /// The questions that it has come to.
    pub visited: BTreeSet<ActionIx>,
}

impl ThreadOutput {
    pub fn extend_transcript(&mut self, other: &Self) {
        self.lines.extend_from_slice(&other.lines);
        self.steps.extend_from_slice(&other.steps);
        self.files.extend_from_slice(&other.files);
        self.sources.extend_from_slice(&other.sources);
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Frame {
    pub action: ActionIx,
    pub step: u32,
    /// The position in the log of the event that began it.
    pub first_event: usize,
    /// Whether it has made a call. A run that reuses outcomes then does not ask about its next.
    pub is_live: bool,
    pub phase: Phase,
    pub open: Vec<Pending>,
    /// Attempts that have failed.
    pub failures: u64,
    /// The failure that its `onError` lane is handling.
    pub caught: Option<Failure>,
    /// How many of its calls may have taken effect, and would do so again if they were repeated.
    pub effects: i64,
    pub idempotency_key: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) enum Phase {
    #[default]
    Plain,
    Loop {
        items: Table,
        started: u32,
    },
    Fork(Box<Fork>),
    Agent(Box<AgentExchange>),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Fork {
    pub total: u32,
    pub items: Option<Table>,
    pub started: u32,
    /// The threads of the branches that are running.
    pub running: BTreeMap<u32, u32>,
    pub finished: BTreeMap<u32, ThreadOutput>,
    pub failure: Option<Failure>,
    /// The first branch that has ended the whole run.
    pub ended_by: Option<u32>,
    /// Those of every branch that has failed.
    pub causes: Vec<Cause>,
    /// An invoked workflow's outputs.
    pub outputs: Value,
}

/// An agent step's exchange with its model.
#[derive(Debug, Clone)]
pub(crate) struct AgentExchange {
    pub brief: AgentInput,
    pub rounds: Vec<Round>,
    /// What its searches have found, each once.
    pub sources: Vec<Hit>,
    /// Whether the input has had its final reply.
    pub replied: bool,
    /// Answers taken by the external loop.
    pub answers: u64,
}

/// A model's turn that called tools, and what each call gave.
#[derive(Debug, Clone)]
pub(crate) struct Round {
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<(ModelCall, Option<Message>)>,
}

impl Thread {
    pub fn new(
        program: Arc<Program>,
        lane: baton_lang::LaneIx,
        lineage: Lineage,
        memory: Memory,
        seed: u64,
    ) -> Self {
        let cursor = Place { lane, index: 0 };
        Self {
            program,
            lineage,
            frames: Vec::new(),
            cursor,
            flow: Exit::Next,
            causes: Vec::new(),
            memory,
            output: ThreadOutput::default(),
            seed,
            events: 0,
            usage: Default::default(),
        }
    }

    /// Whether the cursor is in one of the frame's lanes, and not at the frame's own action.
    pub fn is_inside(&self, frame: &Frame) -> bool {
        self.program[self.cursor.lane].owner == Some(frame.action)
    }

    pub fn is_in_loop_body(&self, frame: &Frame) -> bool {
        matches!(frame.phase, Phase::Loop { .. })
            && self.program[self.cursor.lane].role == LaneRole::Body
    }

    pub fn is_over(&self) -> bool {
        self.frames.is_empty()
            && match self.flow {
                Exit::Next => self.program.action_at(self.cursor).is_none(),
                Exit::Goto(_) => false,
                _ => true,
            }
    }

    /// Whether it can do nothing until a request is settled or a branch ends.
    pub fn is_waiting(&self) -> bool {
        let Some(frame) = self.frames.last().filter(|frame| !self.is_inside(frame)) else {
            return false;
        };
        match &frame.phase {
            Phase::Plain | Phase::Agent(_) => true,
            Phase::Loop { .. } => false,
            Phase::Fork(fork) => {
                let is_full = fork.running.len() >= self.program[frame.action].op.parallelism();
                fork.failure.is_none()
                    && fork.ended_by.is_none()
                    && !fork.running.is_empty()
                    && (fork.started == fork.total || is_full)
            }
        }
    }

    pub fn fork(&self) -> Option<&Fork> {
        match &self.frames.last()?.phase {
            Phase::Fork(fork) => Some(fork),
            _ => None,
        }
    }

    pub fn exchange(&self) -> Option<&AgentExchange> {
        match &self.frames.last()?.phase {
            Phase::Agent(exchange) => Some(exchange),
            _ => None,
        }
    }

    /// The outcome as it is to be given again, when the agent's searches are not made.
    pub fn with_sources(&self, mut outcome: Outcome) -> Outcome {
        if let (Outcome::Reply(reply), Some(exchange)) = (&mut outcome, self.exchange()) {
            reply.sources.extend_from_slice(&exchange.sources);
        }
        outcome
    }

    pub fn open(&self) -> &[Pending] {
        self.frames.last().map_or(&[], |frame| &frame.open)
    }

    /// The pass of each loop around the cursor.
    pub fn passes(&self) -> Vec<u32> {
        let own = self.frames.iter().filter_map(|frame| match frame.phase {
            Phase::Loop { started, .. } => started.checked_sub(1),
            _ => None,
        });
        self.lineage.passes.iter().copied().chain(own).collect()
    }

    pub fn change(&mut self, change: &Change) {
        if let Change::Say(text) = change {
            return self.add_line(Speech::Message, text.clone());
        }
        if let Change::File { file, is_sent } = change {
            return self.output.files.push((file.clone(), *is_sent));
        }
        if let Change::Sources(hits) = change {
            return self.output.sources.extend_from_slice(hits);
        }
        self.memory.apply(change);
        if self.lineage.merges {
            self.output.changes.push(match change {
                // By the time of the merge, another branch may have changed what it was made from.
                Change::Patch(path, _) if self.output.patched.insert(path.clone()) => {
                    let value = self.memory.at(path).ok().flatten();
                    Change::Set(path.clone(), value.cloned().unwrap_or_default())
                }
                _ => change.clone(),
            });
        }
    }

    /// A number that depends only on this thread's own history, and never on timing.
    pub fn random(&self, draw: u64) -> u64 {
        scramble(scramble(self.seed ^ scramble(self.events)).wrapping_add(draw))
    }
}

/// SplitMix64. It is spelt out because a stored run must draw the same numbers in every version.
fn scramble(number: u64) -> u64 {
    let number = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let number = (number ^ (number >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ (number >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ (number >> 31)
}
