//! Asking the active agent as if it were a model. Nothing of these runs is stored.

mod answer;

use std::sync::Arc;

use baton_fx::{Content, ContentKind, Message};
use baton_runtime::{Launch, now};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::watch;

use crate::access::{Member, refusal_for};
use crate::active_agent::{ActiveAgent, plain_chat};
use crate::costs::Costs;
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::services::RunServices;
pub use answer::{Answer, Written};
pub use baton_fx::Role;
pub use baton_runtime::check_image;

pub struct Completions {
    pub(crate) active_agent: Arc<ActiveAgent>,
    pub(crate) costs: Costs,
    pub(crate) services: Arc<RunServices>,
}

pub struct Said {
    pub role: Role,
    pub text: String,
    /// Addresses that have passed [`check_image`].
    pub images: Vec<String>,
}

pub struct Completion {
    pub id: String,
    /// The agent's id, or `workflow/` and a workflow's.
    pub model: String,
    pub created_at: i64,
    /// An agent works only while this is awaited.
    pub answer: BoxFuture<'static, Result<Answer>>,
    pub written: watch::Receiver<Written>,
}

impl Completions {
    pub async fn ask(&self, member: &Member, conversation: Vec<Said>) -> Result<Completion> {
        let (agent, library) = self.active_agent.with_library().await?;
        let entry = plain_chat(&library, &agent);
        // A run's own message is only text, so the last one goes with the history, images and all.
        let launch = Launch {
            history: conversation.iter().map(Said::to_message).collect(),
            ..Launch::default()
        };
        let refused = |problems| refusal_for(member, Error::CannotStart(problems));
        let (run, _) = library.launch(&entry, launch).map_err(refused)?;
        let uses_stand_in = self.services.uses_stand_in(&library, &entry, false)?;
        let file = library
            .entry(&agent)
            .and_then(|entry| entry.document.agent());
        let structured = file.is_some_and(|agent| agent.output.is_some());
        let (writer, written) = watch::channel(Written::default());
        let services = self.services.get(uses_stand_in);
        let on_usage = self.costs.meter(&agent, member.owner());
        Ok(Completion {
            id: new_id(),
            model: agent,
            created_at: now(),
            answer: answer::answer(run, services, structured, writer, on_usage).boxed(),
            written,
        })
    }
}

impl Said {
    pub(crate) fn to_message(&self) -> Message {
        let mut message = Message::new(self.role, &self.text);
        message
            .content
            .extend(self.images.iter().map(|url| Content {
                kind: ContentKind::ImageUrl,
                ..Content::text(url.as_str())
            }));
        message
    }
}
