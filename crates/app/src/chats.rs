//! Making and changing chats, and sending messages in them.

use std::sync::Arc;

use baton_api::{ChatMessage, ChatSummary};
use baton_runtime::now;
use baton_store::{ChatRecord, RunRecord, Store};

use crate::access::{Access, Authorized, Member, workflow_for};
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;
use crate::notifications::{Change, Notifications};
use crate::runs::{Input, InputFiles, Runs, Source, StartRun, Trigger};
use crate::sources::Sources;
use crate::view::chat_summary;

const LONGEST_TITLE: usize = 200;

pub struct Chats {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) notifications: Arc<Notifications>,
    pub(crate) runs: Arc<Runs>,
    pub(crate) sources: Arc<Sources>,
}

impl Chats {
    pub async fn create(&self, member: &Member, workflow: Option<String>) -> Result<ChatSummary> {
        self.check_target(member, workflow.as_deref()).await?;
        let chat = ChatRecord {
            id: new_id(),
            title: String::new(),
            workflow,
            updated_at: now(),
            owner: member.owner(),
        };
        self.store.add_chat(&chat).await?;
        self.changed(&chat).await
    }

    pub async fn rename(&self, chat: &Authorized<ChatRecord>, title: &str) -> Result<ChatSummary> {
        if title.chars().count() > LONGEST_TITLE {
            return Err(Error::invalid("a title has a limit of 200 characters"));
        }
        self.store.rename_chat(&chat.id, title.trim()).await?;
        self.changed(chat).await
    }

    /// Chooses the workflow that its messages start, or none for the active agent.
    pub async fn retarget(
        &self,
        chat: &Authorized<ChatRecord>,
        workflow: Option<&str>,
    ) -> Result<ChatSummary> {
        self.check_target(&chat.actor, workflow).await?;
        self.store.retarget_chat(&chat.id, workflow).await?;
        self.changed(chat).await
    }

    /// Its runs go with it.
    pub async fn delete(&self, chat: &Authorized<ChatRecord>) -> Result<()> {
        let turns = self.access.turns(chat).await?;
        if let Some(last) = turns.last() {
            self.runs.cancel(last).await?;
        }
        self.store.delete_chat(&chat.id).await?;
        for turn in &turns {
            self.notifications
                .publish(Change::RunDeleted(turn.id.clone()));
        }
        if let Some(last) = turns.last() {
            self.notifications.publish(Change::of_run(last));
        }
        self.announce(chat);
        Ok(())
    }

    /// Starts a turn.
    pub async fn send(
        &self,
        chat: Authorized<ChatRecord>,
        message: ChatMessage,
        time_zone: Option<String>,
        key: Option<String>,
    ) -> Result<Authorized<RunRecord>> {
        let actor = chat.actor.clone();
        let source = match &chat.workflow {
            Some(id) => Source::Workflow(id.clone()),
            None => Source::ActiveAgent(message.steering),
        };
        let turn = StartRun::Fresh {
            source,
            trigger: Trigger::Chat(chat),
            input: Input {
                message: message.text,
                files: Box::new(InputFiles {
                    uploads: message.files.into_iter().map(|file| file.upload).collect(),
                    ..InputFiles::default()
                }),
                time_zone,
                ..Input::default()
            },
            debug: None,
        };
        self.runs.start(&actor, turn, key).await
    }

    fn announce(&self, chat: &ChatRecord) {
        self.notifications
            .publish(Change::Chat(chat.id.clone(), chat.owner.clone()));
    }

    async fn changed(&self, chat: &ChatRecord) -> Result<ChatSummary> {
        self.announce(chat);
        let chat = self.store.chat(&chat.id).await?;
        Ok(chat_summary(&chat.ok_or_else(|| Error::not_found("chat"))?))
    }

    async fn check_target(&self, actor: &Actor, id: Option<&str>) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        match workflow_for(actor, &self.sources.live(id).await?.library, id)?
            .document
            .program()
        {
            Some(_) => Ok(()),
            None => Err(Error::invalid(format!(
                "`{id}` is an agent, not a workflow"
            ))),
        }
    }
}
