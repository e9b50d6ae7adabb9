//! The files that one run may use.

use std::sync::Arc;

use baton_lang::{Agent, Document, OwnAgent, Program};

#[derive(Debug, thiserror::Error)]
pub enum UnknownAgent {
    #[error("more than one agent is named `{0}`; use a file id")]
    Several(String),
    #[error("there is no agent `{0}` (known: {known})", known = .1.join(", "))]
    None(String, Vec<String>),
}

#[derive(Debug)]
pub struct Plan {
    root: Arc<Program>,
    documents: Vec<Arc<Document>>,
    agents: Vec<Arc<Agent>>,
    /// The plan that a rerun's inherited events were made under.
    earlier: Option<Arc<Plan>>,
}

impl Plan {
    /// The first document is the workflow to run. Nothing is given if it is not a workflow.
    pub fn new(documents: Vec<Arc<Document>>) -> Option<Self> {
        let root = documents
            .first()?
            .program()
            .filter(|program| !program.lanes.is_empty())?
            .clone();
        let agents = documents
            .iter()
            .filter_map(|document| document.agent().cloned());
        let agents = agents.chain([Arc::new(Agent::core())]).collect();
        Some(Self {
            root,
            documents,
            agents,
            earlier: None,
        })
    }

    pub fn after(self, earlier: Plan) -> Self {
        Self {
            earlier: Some(Arc::new(earlier)),
            ..self
        }
    }

    /// This plan, and then each earlier one.
    pub fn lineage(self: &Arc<Self>) -> impl Iterator<Item = Arc<Self>> {
        std::iter::successors(Some(self.clone()), |plan| plan.earlier.clone())
    }

    pub fn root(&self) -> &Arc<Program> {
        &self.root
    }

    pub fn documents(&self) -> &[Arc<Document>] {
        &self.documents
    }

    /// What the step with this id does. One of an invoked workflow is named `workflow/id`.
    pub fn op_of<'a>(&'a self, name: &str) -> Option<&'a baton_lang::Op> {
        let find = |program: &'a Program, id: &str| {
            Some(&program[program.action_at(*program.targets.get(id)?)?].op)
        };
        find(&self.root, name).or_else(|| {
            let (workflow, id) = name.rsplit_once('/')?;
            find(self.workflow(workflow)?.program()?, id)
        })
    }

    /// By file id, or else by name.
    pub fn workflow(&self, reference: &str) -> Option<&Document> {
        let workflows = || {
            self.documents
                .iter()
                .filter(|document| document.program().is_some_and(|p| !p.lanes.is_empty()))
        };
        let found = workflows().find(|document| document.id == reference);
        found
            .or_else(|| workflows().find(|document| document.name == reference))
            .map(|document| &**document)
    }

    /// By file id, or else by name, or else among the workflow's own `agents`.
    pub fn agent<'a>(
        &'a self,
        program: &'a Program,
        reference: &str,
    ) -> Result<&'a Arc<Agent>, UnknownAgent> {
        let by_id = |id: &str| self.agents.iter().find(|agent| agent.id == id);
        let mut by_name = self.agents.iter().filter(|agent| agent.name == reference);
        let own = || match program.agents.get(reference)? {
            OwnAgent::File(id) => by_id(id),
            OwnAgent::Inline(agent) => Some(agent),
        };
        let known = || {
            let names = self.agents.iter().map(|agent| &agent.name);
            names.chain(program.agents.keys()).cloned().collect()
        };
        match (by_id(reference), by_name.next(), by_name.next()) {
            (None, _, Some(_)) => Err(UnknownAgent::Several(reference.to_owned())),
            (first, second, _) => (first.or(second).or_else(own))
                .ok_or_else(|| UnknownAgent::None(reference.to_owned(), known())),
        }
    }
}
