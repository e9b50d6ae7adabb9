//! A run as clients see it: a fold of [`RunUpdate`]s, done the same way on server and browser.

use std::collections::{BTreeMap, VecDeque};

use crate::{Cost, Graph, PartialReply, RunInfo, RunStatus};

wire! {
    /// `GET /api/runs/{id}/view`
    pub struct RunView {
        pub info: RunInfo,
        /// Drawn from the source that the run started with.
        pub graph: Graph,
        /// The graphs of the workflows that it invokes, by file id.
        pub subgraphs: BTreeMap<String, Graph>,
        /// The number of the last stored event that this view includes.
        pub cursor: u64,
        pub status: RunStatus,
        /// Every execution of an action, in the order that they started.
        pub steps: Vec<Step>,
        /// The reply so far, in reading order.
        pub parts: Vec<ReplyPart>,
        pub drafts: Vec<PartialReply>,
        /// The questions that wait for an answer, in the order that they were asked.
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Question>))]
        pub questions: VecDeque<Question>,
        pub error: Option<RunError>,
        /// The step where its failure began, perhaps in an invoked workflow.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub failed_step: Option<u32>,
        pub ended_at: Option<i64>,
        /// Whether a step has written to `Workflow.Outputs`, which its variables then hold.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub has_outputs: bool,
    }

    /// One execution of an action.
    pub struct Step {
        /// Its place in [`RunView::steps`].
        pub index: u32,
        pub action: String,
        /// The step of the container that it ran in.
        pub parent: Option<u32>,
        /// The step of the `InvokeWorkflow` that it ran under, and that workflow's file id.
        pub call: Option<(u32, String)>,
        /// The pass of each loop around it, the outermost first, counted from 0.
        pub passes: Vec<u32>,
        /// For each fork around it, the forking step and then the branch.
        pub branch: Vec<u32>,
        pub state: StepState,
        pub started_at: i64,
        pub ended_at: Option<i64>,
        pub error: Option<String>,
        /// The lane that an `If` or a `ConditionGroup` chose.
        pub lane: Option<u32>,
        /// A loop's passes: how many have started, and how many there are.
        pub progress: Option<(u32, u32)>,
        pub tokens: u64,
        /// Null while a price is unknown, and left out while it is 0.
        #[serde(default = "free", skip_serializing_if = "is_free")]
        pub cost: Option<Cost>,
        /// How many attempts failed and were followed by another.
        #[serde(default, skip_serializing_if = "is_zero")]
        pub retries: u32,
        /// How many of the run's open questions are its own.
        #[serde(default, skip_serializing_if = "is_zero")]
        pub open_questions: u32,
        /// When a `Wait` step goes on, while it waits.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub waits_until: Option<i64>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum StepState {
        Running,
        Waiting,
        Done,
        /// The action is disabled.
        Skipped,
        Failed,
        Cancelled,
    }

    pub struct ReplyPart {
        pub step: u32,
        pub content: PartContent,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum PartContent {
        /// Markdown, sent to the user.
        Text { text: String },
        /// A download, sent to the user.
        File { file: crate::RunFile },
        /// The passages that the text before this rests on.
        Sources { passages: Vec<crate::Passage> },
        /// A question that has been answered.
        Answered {
            question: String,
            answer: String,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            by: Option<String>,
        },
        /// A question that nobody answered in time.
        TimedOut { question: String, key: String },
        /// The text before this ends where the model's limit of tokens cut it off.
        Truncated,
        /// The model that wrote the text before this could not read the chat's oldest messages.
        HistoryShortened,
        /// What an agent replied, which did not fit its output schema.
        UnfitReply { text: String },
        /// A tool that an agent called.
        ToolCall { name: String, failed: bool },
        /// A call that an agent wanted, and that a person did not allow.
        ToolRejected { name: String },
    }

    pub struct Question {
        /// The action's id.
        pub id: String,
        /// Unique to this pause; an answer names it.
        pub key: String,
        pub step: u32,
        pub text: String,
        pub choices: Vec<Choice>,
        pub allow_free_text: bool,
        pub default: Option<String>,
        /// A tool's arguments, when it waits for approval, or a request's own particulars.
        pub details: Option<serde_json::Value>,
        /// The answer is a secret: do not show or keep what is typed. Its default is not sent.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub secret: bool,
        /// The emails and groups that it is for, in lower case. Only they, or an admin, may answer.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub assignees: Vec<String>,
        /// It is answered with an upload.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub wants_file: bool,
    }

    pub struct Choice {
        pub value: String,
        pub label: String,
    }

    pub struct RunError {
        pub action: Option<String>,
        pub message: String,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum RunUpdate {
        StepStarted { step: Box<Step> },
        LaneChosen { step: u32, lane: u32 },
        Progress { step: u32, started: u32, total: u32 },
        /// A model call of this step is over, and with it the step's draft.
        ModelFinished { step: u32, tokens: u64, input_tokens: u64, cost: Option<Cost> },
        Said { part: ReplyPart },
        /// A step has written to `Workflow.Outputs`.
        OutputWritten,
        Asked { question: Question },
        /// The question no longer waits. `answer` is absent if it got none.
        Answered {
            key: String,
            answer: Option<String>,
            /// The name of whoever answered, on a server where people sign in.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            by: Option<String>,
        },
        /// The question no longer waits, as its time ran out.
        TimedOut { key: String },
        /// An attempt failed, and another follows.
        Retried { step: u32 },
        /// A `Wait` step has begun to wait.
        WaitsUntil { step: u32, until: i64 },
        StepEnded { step: u32, state: StepState, error: Option<String>, at: i64 },
        /// The run went on, or came to wait.
        Status { status: RunStatus },
        Ended {
            status: RunStatus,
            error: Option<RunError>,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            failed_step: Option<u32>,
            at: i64,
        },
    }
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

fn free() -> Option<Cost> {
    Some(Cost::ZERO)
}

fn is_free(cost: &Option<Cost>) -> bool {
    *cost == free()
}

fn answered(asked: Question, answer: String, by: Option<String>) -> PartContent {
    let mut choices = asked.choices.into_iter();
    let chosen = choices.find(|choice| choice.value == answer);
    PartContent::Answered {
        question: asked.text,
        answer: chosen.map_or(answer, |choice| choice.label),
        by,
    }
}

impl RunView {
    /// A run before its first event.
    pub fn new(info: RunInfo, graph: Graph, subgraphs: BTreeMap<String, Graph>) -> Self {
        Self {
            info,
            graph,
            subgraphs,
            cursor: 0,
            status: RunStatus::Queued,
            steps: Vec::new(),
            parts: Vec::new(),
            drafts: Vec::new(),
            questions: VecDeque::new(),
            error: None,
            failed_step: None,
            ended_at: None,
            has_outputs: false,
        }
    }

    pub fn apply(&mut self, update: RunUpdate) {
        match update {
            RunUpdate::StepStarted { step } => {
                self.status = RunStatus::Running;
                self.steps.push(*step);
            }
            RunUpdate::LaneChosen { step, lane } => self.change(step, |s| s.lane = Some(lane)),
            RunUpdate::Progress {
                step,
                started,
                total,
            } => {
                self.change(step, |s| s.progress = Some((started, total)));
            }
            RunUpdate::ModelFinished {
                step, tokens, cost, ..
            } => {
                self.drafts.retain(|draft| draft.step != step);
                self.change(step, |s| {
                    s.tokens += tokens;
                    s.cost = Cost::sum([s.cost, cost]);
                });
            }
            RunUpdate::Said { part } => self.add_part(part),
            RunUpdate::OutputWritten => self.has_outputs = true,
            RunUpdate::Asked { question } => {
                self.change(question.step, |s| {
                    s.state = StepState::Waiting;
                    s.open_questions += 1;
                });
                let (Ok(place) | Err(place)) = self.place_of(&question.key);
                self.questions.insert(place, question);
            }
            RunUpdate::Answered { key, answer, by } => {
                self.close_question(&key, |asked| Some(answered(asked, answer?, by)))
            }
            RunUpdate::TimedOut { key } => self.close_question(&key, |asked| {
                Some(PartContent::TimedOut {
                    question: asked.text,
                    key: asked.key,
                })
            }),
            RunUpdate::Retried { step } => self.change(step, |s| s.retries += 1),
            RunUpdate::WaitsUntil { step, until } => {
                self.change(step, |s| s.waits_until = Some(until))
            }
            RunUpdate::StepEnded {
                step,
                state,
                error,
                at,
            } => {
                self.drafts.retain(|draft| draft.step != step);
                if (self.steps.get(step as usize)).is_some_and(|s| s.open_questions > 0) {
                    self.questions.retain(|question| question.step != step);
                }
                self.change(step, |s| {
                    (s.open_questions, s.waits_until) = (0, None);
                    (s.state, s.error, s.ended_at) = (state, error, Some(at))
                });
            }
            RunUpdate::Status { status } => self.status = status,
            RunUpdate::Ended {
                status,
                error,
                failed_step,
                at,
            } => {
                self.failed_step = failed_step;
                (self.status, self.error, self.ended_at) = (status, error, Some(at));
                self.drafts.clear();
                self.questions.clear();
                for step in self.steps.iter_mut().filter(|step| step.ended_at.is_none()) {
                    (step.state, step.ended_at) = (StepState::Cancelled, Some(at));
                    (step.open_questions, step.waits_until) = (0, None);
                }
            }
        }
    }

    /// Adds streamed text. Text that does not follow on from what is here is dropped, since the
    /// finished reply arrives whole anyway.
    pub fn apply_draft(&mut self, draft: PartialReply, offset: usize) {
        let step = self.steps.get(draft.step as usize);
        if step.is_none_or(|step| step.ended_at.is_some()) {
            return;
        }
        match self
            .drafts
            .iter_mut()
            .find(|known| known.step == draft.step)
        {
            Some(known) if offset == 0 => *known = draft,
            Some(known) if offset == known.text.len() => known.text.push_str(&draft.text),
            None if offset == 0 => self.drafts.push(draft),
            _ => {}
        }
    }

    pub fn tokens(&self) -> u64 {
        self.steps.iter().map(|step| step.tokens).sum()
    }

    pub fn cost(&self) -> Option<Cost> {
        Cost::sum(self.steps.iter().map(|step| step.cost))
    }

    fn change(&mut self, step: u32, change: impl FnOnce(&mut Step)) {
        if let Some(step) = self.steps.get_mut(step as usize) {
            change(step);
        }
    }

    /// Keys are numbers that count up, so the questions are in their order.
    fn place_of(&self, key: &str) -> Result<usize, usize> {
        self.questions
            .binary_search_by_key(&(key.len(), key), |question| {
                (question.key.len(), &question.key)
            })
    }

    /// `trace` gives what the question leaves in the reply.
    fn close_question(&mut self, key: &str, trace: impl FnOnce(Question) -> Option<PartContent>) {
        let place = self.place_of(key).ok();
        let Some(question) = place.and_then(|place| self.questions.remove(place)) else {
            return;
        };
        let step = question.step;
        self.status = RunStatus::Running;
        self.change(step, |s| {
            s.open_questions = s.open_questions.saturating_sub(1);
            if s.open_questions == 0 {
                s.state = StepState::Running;
            }
        });
        // The offer to skip a wait was no question of the workflow's.
        let is_offer = (self.steps.get(step as usize)).is_some_and(|s| s.waits_until.is_some());
        if let Some(content) = trace(question).filter(|_| !is_offer) {
            self.add_part(ReplyPart { step, content });
        }
    }

    /// Parallel branches read in branch order, whichever spoke first.
    fn add_part(&mut self, part: ReplyPart) {
        let order = |part: &ReplyPart| {
            let branch = self.steps.get(part.step as usize).map(|step| &step.branch);
            branch.into_iter().flatten().copied().chain([part.step])
        };
        let place = self
            .parts
            .partition_point(|other| order(other).le(order(&part)));
        self.parts.insert(place, part);
    }
}
