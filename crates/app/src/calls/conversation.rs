//! A workflow as a model. Its question is its reply, and the next message answers that. A request names
//! no run, so one is found by a handle: a hash of the caller and of all that has been said.

use baton_fx::{Message, Role};
use baton_lang::MASK;
use baton_runtime::now;
use baton_store::{Pause, RunRecord, hash};
use futures_util::FutureExt;
use serde_json::json;
use tokio::sync::watch;

use super::speech::Speech;
use super::{Call, Calls, Halt, Rest};
use crate::access::Authorized;
use crate::completions::{Answer, Completion, Said, Written};
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;

/// Of a conversation, a new run is given only the latest.
const MOST_MESSAGES: usize = 200;
const ANSWERED_ELSEWHERE: &str = "That question no longer waited, so your answer was not used.";
const COME_BACK: &str = "Send another message to hear how it went on.";

pub struct Turn {
    pub call: Call,
    /// It ends with the user's message.
    pub conversation: Vec<Said>,
    /// The id of the completion that it follows, which then stands for all before it.
    pub previous: Option<String>,
    /// Tells apart the conversations of one caller's own users.
    pub user: Option<String>,
    pub streams: bool,
}

/// The run that a message has gone to.
struct Resumed {
    run: Authorized<RunRecord>,
    after: u64,
    /// What the caller is told first.
    remark: Option<String>,
    inputs: String,
}

fn extended(handle: &str, role: Role, text: &str) -> String {
    hash(&json!([handle, role.as_str(), text.trim()]).to_string())
}

/// The handle before each message. Clients vary their system messages, so those do not count.
fn handles(first: String, conversation: &[Said]) -> Vec<String> {
    let mut handle = first;
    let advance = |said: &Said| match said.role {
        Role::System => handle.clone(),
        role => {
            let next = extended(&handle, role, &said.text);
            std::mem::replace(&mut handle, next)
        }
    };
    conversation.iter().map(advance).collect()
}

impl Calls {
    pub async fn converse(&self, actor: &Actor, turn: Turn) -> Result<Completion> {
        let Some(last) = turn
            .conversation
            .last()
            .filter(|last| last.images.is_empty())
        else {
            return Err(Error::invalid(
                "a workflow takes no image in a message; upload it, and give it as a file input",
            ));
        };
        let caller = json!([
            actor.owner(),
            actor.scope().and(actor.key()).map(|key| &key.id),
            turn.call.workflow
        ]);
        let by_id =
            move |id: &str, user: Option<&str>| hash(&json!([caller, id, user]).to_string());
        let first = match &turn.previous {
            Some(id) => by_id(id, None),
            None => by_id("", turn.user.as_deref()),
        };
        let handles = handles(first, &turn.conversation);
        let handle = handles.last().cloned().unwrap_or_default();
        let resumed = match self.resume(actor, &turn.call, &handle, &last.text).await? {
            Some(resumed) => resumed,
            None => self.begin(actor, &turn, &handles).await?,
        };
        let id = format!("{}_{:.8}", resumed.run.id, new_id::<String>());
        let (calls, (writer, written)) = (self.clone(), watch::channel(Written::default()));
        let (own_handle, so_far) = (by_id(&id, None), extended(&handle, Role::User, &last.text));
        let streams = turn.streams;
        let answer = async move {
            let (answer, pause) = calls.reply(resumed, &writer, streams).await?;
            for handle in [own_handle, extended(&so_far, Role::Assistant, &answer.text)] {
                if let Some(pause) = &pause {
                    calls.store.add_pause(&handle, pause).await?;
                }
            }
            Ok(answer)
        };
        Ok(Completion {
            id,
            model: format!("workflow/{}", turn.call.workflow),
            created_at: now(),
            answer: answer.boxed(),
            written,
        })
    }

    /// Gives the message to a run that has paused at this handle, if there is one.
    async fn resume(
        &self,
        actor: &Actor,
        call: &Call,
        handle: &str,
        text: &str,
    ) -> Result<Option<Resumed>> {
        let mut pauses = self.store.pauses(handle).await?;
        let inputs = inputs_of(call);
        if pauses.iter().any(|pause| pause.inputs == inputs) {
            pauses.retain(|pause| pause.inputs == inputs);
        }
        let mut open = Vec::new();
        for pause in &pauses {
            let run = self.run(actor, &pause.run).await?;
            let is_open = match pause.question.as_deref().filter(|_| pause.answer.is_none()) {
                Some(key) => self
                    .access
                    .question_of(&run, key)
                    .await?
                    .to_answer()
                    .is_ok(),
                None => false,
            };
            open.extend(is_open.then_some((pause, run)));
        }
        if open
            .windows(2)
            .any(|pair| pair[0].0.inputs != pair[1].0.inputs)
        {
            let reason = "several runs wait at this point of the conversation; send the `inputs` of yours again";
            return Err(Error::Conflict(reason.to_owned()));
        }
        let resumed = |pause: &Pause, run, remark| {
            Some(Resumed {
                run,
                after: pause.last_event,
                remark,
                inputs: pause.inputs.clone(),
            })
        };
        let answer = hash(&json!([handle, text.trim()]).to_string());
        for (pause, run) in open {
            match self
                .answer(
                    &run,
                    pause.question.as_deref().unwrap_or_default(),
                    text.to_owned(),
                )
                .await
            {
                Ok(()) => self.store.note_answer(handle, &run.id, &answer).await?,
                Err(Error::Invalid(reason)) => {
                    return Ok(resumed(
                        pause,
                        run,
                        Some(format!("That was not accepted: {reason}.")),
                    ));
                }
                Err(Error::Conflict(_)) => continue,
                Err(error) => return Err(error),
            }
            return Ok(resumed(pause, run, None));
        }
        // The request is sent again, the run waited for something else, or somebody else was first.
        let repeated = pauses
            .iter()
            .find(|pause| pause.answer.as_ref() == Some(&answer));
        let Some(pause) = repeated.or(pauses.first()) else {
            return Ok(None);
        };
        let remark = match (&pause.question, &pause.answer) {
            (Some(_), None) => Some(ANSWERED_ELSEWHERE.to_owned()),
            (_, Some(_)) if repeated.is_none() => {
                let reason =
                    "that question has had another answer already; start a new conversation";
                return Err(Error::Conflict(reason.to_owned()));
            }
            _ => None,
        };
        Ok(resumed(pause, self.run(actor, &pause.run).await?, remark))
    }

    async fn begin(&self, actor: &Actor, turn: &Turn, handles: &[String]) -> Result<Resumed> {
        let mut history = match turn.previous.as_deref().and_then(|id| id.split('_').next()) {
            Some(id) => {
                self.view
                    .conversation(&self.run(actor, &id.into()).await?)
                    .await?
            }
            None => Vec::new(),
        };
        let earlier = turn
            .conversation
            .iter()
            .zip(handles)
            .rev()
            .skip(1)
            .take(MOST_MESSAGES);
        let asked: Vec<_> = earlier.clone().map(|(_, handle)| handle.as_str()).collect();
        let secret = self.store.secret_pauses(&asked).await?;
        let mut messages: Vec<_> = earlier
            .map(
                |(said, handle)| match said.role == Role::User && secret.contains(handle) {
                    true => Message::new(Role::User, MASK),
                    false => said.to_message(),
                },
            )
            .collect();
        messages.reverse();
        history.extend(messages);
        history.drain(..history.len().saturating_sub(MOST_MESSAGES));
        let message = turn
            .conversation
            .last()
            .map(|last| last.text.clone())
            .unwrap_or_default();
        Ok(Resumed {
            run: self
                .start_after(actor, &turn.call, message, history)
                .await?,
            after: 0,
            remark: None,
            inputs: inputs_of(&turn.call),
        })
    }

    /// Also gives where the run has paused, unless it is over.
    async fn reply(
        &self,
        Resumed {
            run,
            after,
            remark,
            inputs,
        }: Resumed,
        written: &watch::Sender<Written>,
        streams: bool,
    ) -> Result<(Answer, Option<Pause>)> {
        let say = |text: &str| Speech::new(written).say(0, text);
        remark.as_deref().into_iter().for_each(say);
        let rest = self.follow(&run, after, written, streams).await?;
        let mut pause = Pause {
            run: run.id.clone(),
            last_event: rest.cursor,
            question: None,
            is_secret: false,
            inputs,
            answer: None,
        };
        let has_outputs =
            (rest.report.outputs.as_object()).is_some_and(|outputs| !outputs.is_empty());
        match &rest.halt {
            Halt::Failed(message) => {
                let message = format!("the run {} did not complete: {message}", run.id);
                return Err(Error::AgentFailed {
                    message,
                    status: None,
                });
            }
            Halt::Completed if has_outputs && written.borrow().text.is_empty() => {
                say(&rest.report.outputs.to_string())
            }
            Halt::Completed => {}
            Halt::Asks(question) => {
                (pause.question, pause.is_secret) = (Some(question.key.clone()), question.secret);
                say(&Rest::prompt(question));
            }
            Halt::Waits(reason) => say(&format!("{reason}\n\n{COME_BACK}")),
        }
        let pause = (!matches!(rest.halt, Halt::Completed)).then_some(pause);
        let answer = Answer {
            text: written.borrow().text.clone(),
            cut: rest.report.truncated,
            usage: rest.usage,
            report: Some(rest.report),
        };
        Ok((answer, pause))
    }
}

fn inputs_of(call: &Call) -> String {
    let mut inputs = call.inputs.clone();
    inputs.sort_keys();
    hash(&json!(inputs).to_string())
}
