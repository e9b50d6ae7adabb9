//! An agent that replies with fields does so for later steps, and not for the person who chats.

use baton_api::EntryKind;
use baton_edit::{EditableDocument, Refusal, Target};
use baton_lang::{ActionIx, AgentCall, CheckContext, Document, Op, OwnAgent, Signature};

use crate::Ide;

impl<'a> Ide<'a> {
    fn agent_call(self, step: ActionIx) -> Option<&'a AgentCall> {
        match &self.draft.program.actions.get(step.0)?.op {
            Op::Agent(call) => Some(call),
            _ => None,
        }
    }

    /// The minimal dialect has its own key.
    fn agent_field(self, step: ActionIx) -> Result<Target, Refusal> {
        let field = |key| self.draft.step_field(step, key);
        field("agent.name").or_else(|_| field("agent"))
    }

    /// Microsoft's runtimes know an agent by its name, so the file's id is only for a name that is shared.
    fn reference(self, agent: &'a str) -> &'a str {
        let files = |reference| self.check_context.files.find(reference, EntryKind::Prompt);
        match files(agent)[..] {
            [file] if matches!(files(&file.name)[..], [only] if only.id == file.id) => &file.name,
            _ => agent,
        }
    }

    /// The name of the step's agent, if its reply has fields.
    fn agent_with_fields(self, step: ActionIx) -> Option<&'a str> {
        let name = self.agent_call(step)?.agent.as_literal()?.as_text()?;
        let file = |name: &str| self.check_context.files.find(name, EntryKind::Prompt).pop();
        let has_fields = |signature: &Signature| signature.gives.as_record().is_some();
        match (file(name), self.draft.program.agents.get(name)) {
            (Some(file), _) => has_fields(&file.signature).then_some(&file.name),
            (None, Some(OwnAgent::File(id))) => has_fields(&file(id)?.signature).then_some(name),
            (None, Some(OwnAgent::Inline(agent))) => has_fields(&agent.signature).then_some(name),
            (None, None) => None,
        }
    }

    /// Whether the step's agent replies with fields that nothing stores.
    pub fn drops_fields(self, step: ActionIx) -> bool {
        let is_dropped = |call: &AgentCall| call.store_object.is_none();
        let can_store = self.draft.step_field(step, "output.responseObject").is_ok();
        can_store
            && self.agent_call(step).is_some_and(is_dropped)
            && self.agent_with_fields(step).is_some()
    }

    /// The text in which the step stores its agent's fields, and does not show them.
    pub fn keep_fields(self, step: ActionIx) -> Result<String, Refusal> {
        match self
            .agent_with_fields(step)
            .filter(|_| self.drops_fields(step))
        {
            Some(agent) => self.draft.keep_reply(step, agent),
            None => Ok(self.draft.text().to_owned()),
        }
    }

    /// The files, with an agent that has just been saved as it is now.
    fn files_with(self, agent: &Document) -> CheckContext {
        let others = (self.check_context.files.iter()).filter(|file| file.id != agent.id);
        let files: Vec<_> = others.cloned().chain([agent.file_facts(&[])]).collect();
        CheckContext {
            files: files.into(),
            ..self.check_context.clone()
        }
    }

    /// The text in which every step that called an agent still does, now that it has been saved and
    /// perhaps renamed. The files must be those from before the save.
    pub fn follow_agent(self, agent: &Document) -> Result<String, Refusal> {
        let check_context = &self.files_with(agent);
        let now = Ide {
            check_context,
            ..self
        };
        let means_it = |ide: Ide, name: &str| {
            let found = ide.check_context.files.find(name, EntryKind::Prompt);
            matches!(found[..], [only] if only.id == agent.id)
        };
        self.draft.retarget(|kind, name| {
            let is_lost = kind == EntryKind::Prompt && means_it(self, name) && !means_it(now, name);
            is_lost.then(|| now.reference(&agent.id).to_owned())
        })
    }

    /// The text in which the step calls an agent that has just been made or changed from there. The
    /// files must be those from before the save.
    pub fn adopt_agent(self, step: ActionIx, agent: &Document) -> Result<String, Refusal> {
        let text = self.follow_agent(agent)?;
        let now = Ide {
            draft: &EditableDocument::read(&self.draft.document.id, &text),
            check_context: &self.files_with(agent),
        };
        match (self.check_context.files.iter()).find(|file| file.id == agent.id) {
            None => now.choose_agent(step, &agent.id),
            // A step that already showed this agent's fields goes on doing so.
            Some(old) if old.signature.gives.as_record().is_some() => Ok(text),
            Some(_) => now.keep_fields(step),
        }
    }

    /// The text in which the step calls another agent, and treats its reply as suits that one.
    pub fn choose_agent(self, step: ActionIx, agent: &str) -> Result<String, Refusal> {
        let target = self.agent_field(step)?;
        let text = self.draft.set_field(&target, self.reference(agent))?;
        let draft = &EditableDocument::read(&self.draft.document.id, &text);
        let after = Ide { draft, ..self };
        match (self.agent_with_fields(step), after.agent_with_fields(step)) {
            (Some(_), None) => draft.show_reply(step),
            _ => after.keep_fields(step),
        }
    }
}
