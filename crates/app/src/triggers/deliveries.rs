//! Taking a webhook's delivery: it is proven, read, told from a repeat, and stored as a run.

use baton_api::InputField;
use baton_engine::{Redactor, TriggerKind};
use baton_runtime::now;
use baton_store::{Claims, RunId, RunRecord, StoredFile, TriggerOutcome, TriggerRecord};
use serde_json::{Map, Value, json};

use super::Triggers;
use super::credentials::{core_of, without_credentials};
use super::envelope::{Delivered, Envelope};
use super::file_parts::store_parts;
use super::log::reason_of;
use crate::access::{Authorized, refusal_for};
use crate::error::{Error, Result};
use crate::identity::{Actor, Who};
use crate::runs::{Input, InputFiles, Source, StartRun, Started, Trigger};

/// The headers by which senders say that they are sending something again.
const DELIVERY_IDS: [&str; 3] = ["webhook-id", "x-github-delivery", "idempotency-key"];

/// A webhook that has a secret.
pub struct Hook {
    workflow: String,
    secret: String,
}

impl Hook {
    /// Whether its secret is there as a Bearer token, which needs no body to be checked.
    pub fn is_proven_by(&self, headers: &[(String, String)]) -> bool {
        let is_bearer = |(name, _): &&(String, String)| name == "authorization";
        let envelope = Envelope {
            headers: headers.iter().filter(is_bearer).cloned().collect(),
            query: Vec::new(),
            body: &[],
        };
        envelope.prove(&self.secret, now()).is_ok()
    }
}

/// A delivery whose run is stored.
pub struct Accepted {
    pub id: RunId,
    sender: Actor,
}

fn no_webhook() -> Error {
    Error::not_found("webhook")
}

fn entry(workflow: &str, outcome: TriggerOutcome) -> TriggerRecord {
    TriggerRecord {
        workflow: workflow.to_owned(),
        schedule: None,
        at: now(),
        outcome,
        reason: None,
        run: None,
    }
}

impl Triggers {
    /// It is asked before a body is read.
    pub async fn hook(&self, workflow: &str) -> Result<Hook> {
        if let Some((secret, _)) = self.store.hook_secret(workflow).await? {
            let workflow = workflow.to_owned();
            return Ok(Hook { workflow, secret });
        }
        self.floods.count_refusal("")?;
        let program = self.sources.live_program(workflow).await?;
        (program.filter(|program| program.webhook.is_some())).ok_or_else(no_webhook)?;
        let refusal = Error::NotSignedIn("no secret has been made for this webhook".to_owned());
        Err(self
            .record(workflow, TriggerOutcome::TurnedAway, refusal)
            .await)
    }

    /// For what anybody could send without end. Past a limit it is a flood, and is not recorded.
    pub async fn turn_away(&self, hook: &Hook, refusal: Error) -> Error {
        match self.floods.count_refusal(&hook.workflow) {
            Ok(()) => {
                self.record(&hook.workflow, TriggerOutcome::TurnedAway, refusal)
                    .await
            }
            Err(flood) => flood,
        }
    }

    async fn record(&self, workflow: &str, outcome: TriggerOutcome, refusal: Error) -> Error {
        let refused = TriggerRecord {
            reason: Some(reason_of(&refusal)),
            ..entry(workflow, outcome)
        };
        self.log.add(refused).await;
        refusal
    }

    /// `content` reads the body, and is not run for a stranger.
    pub async fn deliver(
        &self,
        hook: &Hook,
        envelope: &Envelope<'_>,
        content: impl Future<Output = Result<Delivered>>,
    ) -> Result<Accepted> {
        let workflow = &hook.workflow;
        let admitted = match envelope.prove(&hook.secret, now()) {
            Ok(()) => self.floods.check_backlog(&self.store, workflow).await,
            Err(unproven) => Err(Error::NotSignedIn(unproven.to_string())),
        };
        if let Err(refusal) = admitted {
            return Err(self.turn_away(hook, refusal).await);
        }
        let sender = Actor::from(Who::Trigger {
            workflow: workflow.clone(),
            name: "Webhook".to_owned(),
        });
        let mut files = Vec::new();
        let started = self
            .start_delivered(hook, &sender, envelope, content, &mut files)
            .await;
        if !matches!(started, Ok(Started::Now(_))) {
            for file in &files {
                self.runs.uploads.discard(&file.key).await;
            }
        }
        let id = match started {
            Ok(Started::Now(run)) => {
                self.log.note_growth(workflow);
                run.id.clone()
            }
            Ok(Started::Earlier(id)) => {
                let repeated = TriggerRecord {
                    run: Some(id.clone()),
                    ..entry(workflow, TriggerOutcome::Repeated)
                };
                self.log.add(repeated).await;
                id
            }
            Err(refusal) => {
                let refusal = self
                    .record(workflow, TriggerOutcome::Refused, refusal)
                    .await;
                return Err(refusal_for(&sender, refusal));
            }
        };
        Ok(Accepted { id, sender })
    }

    /// Its sender sees of it what a member would.
    pub async fn run_of(&self, delivery: &Accepted) -> Result<Authorized<RunRecord>> {
        self.access.run(&delivery.sender, &delivery.id).await
    }

    async fn start_delivered(
        &self,
        Hook { workflow, secret }: &Hook,
        sender: &Actor,
        envelope: &Envelope<'_>,
        content: impl Future<Output = Result<Delivered>>,
        files: &mut Vec<StoredFile>,
    ) -> Result<Started> {
        let library = self.sources.live(workflow).await?.library;
        let document = &library.entry(workflow).ok_or_else(no_webhook)?.document;
        let program = document.program().ok_or_else(no_webhook)?;
        match &program.webhook {
            Some(hook) if hook.disabled => {
                return Err(Error::Forbidden("this webhook is switched off".to_owned()));
            }
            // A file that cannot be read may have one, and is refused for its mistake.
            None if document.parsed => return Err(no_webhook()),
            _ => {}
        }
        let mut body =
            store_parts(&self.runs.uploads, content.await?, &program.inputs, files).await?;
        Redactor::new([core_of(secret)]).json(&mut body);
        let ids = DELIVERY_IDS.map(|name| Some((name, envelope.header(name)?)));
        let claims = Claims {
            keys: (ids.iter().flatten())
                .map(|(name, id)| json!([name, workflow, id]).to_string())
                .collect(),
            due_time: None,
        };
        let request = StartRun::Fresh {
            source: Source::Workflow(workflow.clone()),
            trigger: Trigger::Unattended(baton_engine::Trigger {
                kind: TriggerKind::Webhook,
                id: ids.iter().flatten().next().map(|(_, id)| (*id).to_owned()),
                scheduled_at: None,
                body: baton_fx::Value::from_json(&body),
                headers: without_credentials(&envelope.headers, secret),
                query: without_credentials(&envelope.query, secret),
            }),
            input: Input {
                files: Box::new(InputFiles {
                    stored: files.clone(),
                    ..InputFiles::default()
                }),
                ..input_from(body, &program.inputs)
            },
            debug: None,
        };
        self.runs.start_once(sender, request, claims).await
    }
}

/// Text is the run's message, as if it had been typed. Of a record, only what the file declares is
/// an input, so that a sender can set nothing else.
fn input_from(body: Value, declared: &[InputField]) -> Input {
    let (message, mut fields) = match body {
        Value::String(message) => {
            // A run would take every field of a message that is a JSON object.
            return match serde_json::from_str(&message) {
                Ok(object @ Value::Object(_)) => input_from(object, declared),
                _ => Input {
                    message,
                    ..Input::default()
                },
            };
        }
        Value::Object(fields) => (
            fields
                .get("message")
                .and_then(Value::as_str)
                .map(str::to_owned),
            fields,
        ),
        _ => (None, Map::new()),
    };
    let message = message.unwrap_or_default();
    // With no input given by name, the message would be taken for them.
    let mut inputs = Map::from_iter([("input".to_owned(), Value::from(message.as_str()))]);
    for InputField { name, .. } in declared {
        match fields.remove(name) {
            Some(value) => drop(inputs.insert(name.clone(), value)),
            None if message.is_empty() => drop(inputs.insert(name.clone(), Value::Null)),
            None => {}
        }
    }
    Input {
        message,
        inputs,
        ..Input::default()
    }
}
