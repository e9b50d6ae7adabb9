//! Small graphs and runs for tests.

use baton_api::{
    Category, Graph, Lane, LaneRole, Node, RunInfo, RunStatus, RunUpdate, RunView, Step, StepState,
};

pub fn leaf(id: &str) -> Node {
    Node {
        id: id.to_owned(),
        kind: "SetVariable".to_owned(),
        category: Category::Variable,
        label: id.to_uppercase(),
        summary: String::new(),
        disabled: false,
        jump: None,
        lanes: Vec::new(),
    }
}

pub fn goto(id: &str, target: &str) -> Node {
    Node {
        kind: "GotoAction".to_owned(),
        jump: Some(target.to_owned()),
        ..leaf(id)
    }
}

/// Each lane's id is the container's, a dot and its place.
pub fn container(id: &str, lanes: Vec<(LaneRole, Vec<Node>)>) -> Node {
    let lanes = lanes
        .into_iter()
        .enumerate()
        .map(|(index, (role, nodes))| Lane {
            id: Some(format!("{id}.{index}")),
            role,
            label: format!("{role:?}"),
            nodes,
        });
    Node {
        lanes: lanes.collect(),
        ..leaf(id)
    }
}

pub fn fork(id: &str, then: Vec<Node>, otherwise: Vec<Node>) -> Node {
    container(
        id,
        vec![(LaneRole::Then, then), (LaneRole::Else, otherwise)],
    )
}

pub struct Run(pub RunView);

impl Run {
    pub fn new(nodes: Vec<Node>) -> Self {
        let info = RunInfo {
            release: None,
            files: Vec::new(),
            id: "run".to_owned(),
            workflow: "workflow".to_owned(),
            name: "Workflow".to_owned(),
            plain_chat: false,
            chat: None,
            message: String::new(),
            offline: false,
            origin: None,
            test: false,
            started_by: None,
            rights: baton_api::RunRights {
                inspect: true,
                steer: true,
            },
            sharing: None,
            created_at: 0,
        };
        Self(RunView::new(
            info,
            Graph {
                nodes,
                ..Graph::default()
            },
            Default::default(),
        ))
    }

    pub fn start(&mut self, action: &str, parent: Option<u32>, passes: &[u32]) -> u32 {
        let index = self.0.steps.len() as u32;
        let step = Box::new(Step {
            index,
            action: action.to_owned(),
            parent,
            call: None,
            passes: passes.to_vec(),
            branch: Vec::new(),
            state: StepState::Running,
            started_at: 0,
            ended_at: None,
            error: None,
            lane: None,
            progress: None,
            tokens: 0,
            cost: None,
            retries: 0,
            open_questions: 0,
            waits_until: None,
        });
        self.0.apply(RunUpdate::StepStarted { step });
        index
    }

    pub fn end(&mut self, step: u32, state: StepState) {
        let error = (state == StepState::Failed).then(|| "broken".to_owned());
        self.0.apply(RunUpdate::StepEnded {
            step,
            state,
            error,
            at: 1,
        });
    }

    pub fn complete(&mut self, action: &str, parent: Option<u32>, passes: &[u32]) -> u32 {
        let step = self.start(action, parent, passes);
        self.end(step, StepState::Done);
        step
    }

    pub fn finish(&mut self, status: RunStatus) {
        self.0.apply(RunUpdate::Ended {
            failed_step: None,
            status,
            error: None,
            at: 1,
        });
    }
}
