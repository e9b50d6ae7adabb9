//! A workflow as a model. Its question is its reply, and the next message answers that. A request names
//! no run, so one is found by a handle: a hash of the caller and of all that has been said.

use baton_fx::Role;
use baton_runtime::now;
use baton_store::{GivenAnswer, Pause, RunRecord, hash};
use futures_util::FutureExt;
use serde_json::json;
use tokio::sync::watch;

use super::history::{MOST_MESSAGES, prompt_hash};
use super::pause_choice::{Choice, Request, choose};
use super::reply_text::ReplyText;
use super::{Call, CallOutcome, Calls, StopReason};
use crate::access::Authorized;
use crate::completions::{Answer, Completion, Said, Written};
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::ids::new_id;

const MOST_TRIES: usize = 50;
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
    /// The client says that it has sent this request before.
    pub is_retry: bool,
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
            actor.limited_key().map(|key| &key.id),
            turn.call.workflow
        ]);
        let by_id =
            move |id: &str, user: Option<&str>| hash(&json!([caller, id, user]).to_string());
        let first = match &turn.previous {
            Some(id) => by_id(id, None),
            None => by_id("", turn.user.as_deref()),
        };
        // Clients vary their system messages, so those do not count.
        let earlier = turn.conversation[..turn.conversation.len() - 1].iter();
        let handle = (earlier.filter(|said| said.role != Role::System))
            .fold(first, |handle, said| {
                extended(&handle, said.role, &said.text)
            });
        let resumed = match self.resume(actor, &turn, &handle, &last.text).await? {
            Some(resumed) => resumed,
            None => self.begin(actor, &turn, &last.text).await?,
        };
        let id = format!("{}_{:.8}", resumed.run.id, new_id::<String>());
        let (calls, (writer, written)) = (self.clone(), watch::channel(Written::default()));
        let (own_handle, so_far) = (by_id(&id, None), extended(&handle, Role::User, &last.text));
        let (actor, streams) = (actor.clone(), turn.streams);
        let answer = async move {
            let (answer, pause) = calls.reply(&actor, resumed, &writer, streams).await?;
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
        turn: &Turn,
        handle: &str,
        text: &str,
    ) -> Result<Option<Resumed>> {
        let inputs = inputs_of(&turn.call);
        let answer = GivenAnswer {
            text: hash(&json!([handle, text.trim()]).to_string()),
            key: turn.call.key.as_deref().map(hash),
        };
        let request = Request {
            inputs: &inputs,
            has_inputs: !turn.call.inputs.is_empty(),
            answer: &answer,
            is_retry: turn.is_retry,
        };
        // It goes round again only if another request took the pause, or its question has just closed.
        for _ in 0..MOST_TRIES {
            let pauses = self.pauses(actor, handle).await?;
            if pauses.is_empty() {
                return Ok(None);
            }
            let (place, answers, mut remark) = match choose(&pauses, &request) {
                Choice::Answer(place) => (place, true, None),
                Choice::Follow(place) => (place, false, None),
                Choice::TooLate(place) => (place, false, Some(ANSWERED_ELSEWHERE.to_owned())),
                Choice::Refuse(reason) => return Err(Error::Conflict(reason.to_owned())),
            };
            let pause = &pauses[place].0;
            let run = self.run(actor, &pause.run).await?;
            if let Some(key) = pause.question.as_deref().filter(|_| answers) {
                if !self
                    .store
                    .claim_pause(handle, &run.id, Some(&answer))
                    .await?
                {
                    continue;
                }
                if let Err(error) = self.answer(&run, key, text.to_owned()).await {
                    self.store.claim_pause(handle, &run.id, None).await?;
                    match error {
                        Error::Invalid(reason) => {
                            remark = Some(format!("That was not accepted: {reason}."))
                        }
                        Error::Conflict(_) => continue,
                        error => return Err(error),
                    }
                }
            }
            return Ok(Some(Resumed {
                run,
                after: pause.last_event,
                remark,
                inputs: pause.inputs.clone(),
            }));
        }
        Err(Error::Conflict(
            "other requests keep answering first; give each conversation a `user`".to_owned(),
        ))
    }

    /// Each with whether its question is open. Of those with the same inputs, only the latest counts as so.
    async fn pauses(&self, actor: &Actor, handle: &str) -> Result<Vec<(Pause, bool)>> {
        let mut pauses: Vec<(Pause, bool)> = Vec::new();
        for pause in self.store.pauses(handle).await? {
            let is_outranked =
                (pauses.iter()).any(|(other, is_open)| *is_open && other.inputs == pause.inputs);
            let is_open = match &pause.question {
                Some(key) if pause.answer.is_none() && !is_outranked => {
                    let run = self.run(actor, &pause.run).await?;
                    self.access
                        .question_of(&run, key)
                        .await?
                        .to_answer()
                        .is_ok()
                }
                _ => false,
            };
            pauses.push((pause, is_open));
        }
        Ok(pauses)
    }

    async fn begin(&self, actor: &Actor, turn: &Turn, message: &str) -> Result<Resumed> {
        let mut history = match turn.previous.as_deref().and_then(|id| id.split('_').next()) {
            Some(id) => {
                self.view
                    .conversation(&self.run(actor, &id.into()).await?)
                    .await?
            }
            None => Vec::new(),
        };
        history.extend(self.history(actor, &turn.call, &turn.conversation).await?);
        history.drain(..history.len().saturating_sub(MOST_MESSAGES));
        Ok(Resumed {
            run: self
                .start_after(actor, &turn.call, message.to_owned(), history)
                .await?,
            after: 0,
            remark: None,
            inputs: inputs_of(&turn.call),
        })
    }

    /// Also gives where the run has paused, unless it is over.
    async fn reply(
        &self,
        actor: &Actor,
        Resumed {
            run,
            after,
            remark,
            inputs,
        }: Resumed,
        written: &watch::Sender<Written>,
        streams: bool,
    ) -> Result<(Answer, Option<Pause>)> {
        let say = |text: &str| ReplyText::new(written).say(0, text);
        remark.as_deref().into_iter().for_each(say);
        let length_before = written.borrow().text.len();
        let outcome = self.follow(&run, after, written, streams).await?;
        let mut pause = Pause {
            run: run.id.clone(),
            last_event: outcome.cursor,
            question: None,
            inputs,
            answer: None,
        };
        match &outcome.stop_reason {
            StopReason::Failed(message) => {
                let message = format!("the run {} did not complete: {message}", run.id);
                return Err(Error::AgentFailed {
                    message,
                    status: None,
                });
            }
            StopReason::Completed
                if outcome.report.has_outputs() && written.borrow().text.len() == length_before =>
            {
                say(&outcome.report.outputs.to_string())
            }
            StopReason::Completed => {}
            StopReason::Asks(question) => {
                pause.question = Some(question.key.clone());
                say(&CallOutcome::prompt(question));
                if question.secret {
                    let hash = prompt_hash(actor, &written.borrow().text);
                    self.store.add_secret_prompt(&hash).await?;
                }
            }
            StopReason::Waits(reason) => say(&format!("{reason}\n\n{COME_BACK}")),
        }
        let pause = (!matches!(outcome.stop_reason, StopReason::Completed)).then_some(pause);
        let answer = Answer {
            text: written.borrow().text.clone(),
            cut: outcome.report.truncated,
            usage: outcome.usage,
            report: Some(outcome.report),
        };
        Ok((answer, pause))
    }
}

fn inputs_of(call: &Call) -> String {
    let mut inputs = call.inputs.clone();
    inputs.sort_keys();
    hash(&json!(inputs).to_string())
}
