//! A tool's call: its run is followed, and its questions are put to the client's user.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use baton_app::calls::{Call, CallOutcome, StopReason, Unanswered};
use baton_app::completions::Written;
use baton_app::{Actor, App, Authorized, Error, Result, RunRecord};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{Exchange, tools};
use crate::error::{ApiError, ApiResult};
use crate::sse::{SseSender, data, stream};

/// Some clients give up on a call that reports no progress.
const BETWEEN_SIGNS_OF_LIFE: Duration = Duration::from_secs(15);
/// The name of the one request in a result that asks for input.
const QUESTION: &str = "question";

/// Names a question to the client. Whoever sends it back gets only what they may have anyway.
struct Ticket {
    run: Authorized<RunRecord>,
    key: String,
    /// The last event that the client has been told of.
    cursor: u64,
}

impl Ticket {
    async fn read(app: &App, actor: &Actor, written: &Value) -> Result<Self> {
        let parts: Vec<_> = written.as_str().unwrap_or_default().split(':').collect();
        let [run, key, cursor, ..] = parts[..] else {
            return Err(Error::Invalid(
                "this answers no question of Baton's".to_owned(),
            ));
        };
        Ok(Self {
            run: app.calls.run(actor, &run.into()).await?,
            key: key.to_owned(),
            cursor: cursor.parse().unwrap_or(0),
        })
    }

    /// Acts on a form's result. To decline is to stop the run, and any other end leaves it waiting.
    async fn settle(&self, app: &App, result: &Value) -> Result<Option<Unanswered>> {
        let settled = match (result["action"].as_str(), &result["content"]["answer"]) {
            (Some("accept"), Value::Null) => {
                Err(Error::Invalid("the form has no `answer`".to_owned()))
            }
            (Some("accept"), answer) => {
                let text = answer
                    .as_str()
                    .map_or_else(|| answer.to_string(), str::to_owned);
                app.calls.answer(&self.run, &self.key, text).await
            }
            (Some("decline"), _) => app.calls.decline(&self.run, &self.key).await,
            _ => return Ok(Some(Unanswered::Dismissed)),
        };
        match settled {
            // Somebody else was first, or the request is sent again.
            Ok(()) | Err(Error::Conflict(_)) => Ok(None),
            Err(Error::Invalid(reason)) => Ok(Some(Unanswered::Refused(reason))),
            Err(error) => Err(error),
        }
    }
}

/// The client's response to a question that a call's stream has put, perhaps on another replica.
pub(super) async fn take_response(
    app: &App,
    actor: &Actor,
    id: &Value,
    result: &Value,
) -> ApiResult<()> {
    let ticket = Ticket::read(app, actor, id).await?;
    if let Some(why) = ticket.settle(app, result).await? {
        app.calls.leave_unanswered(&ticket.run, why);
    }
    Ok(())
}

impl Exchange {
    pub(super) async fn call(self) -> Response {
        match self.begin().await.map_err(ApiError::from) {
            Ok((run, after, unanswered)) => stream(async move |client| {
                let following = self.converse(&client, &run, after, unanswered);
                let last = match self.app.stopping.run_until_cancelled(following).await {
                    Some(Ok(result)) => self.success(result),
                    Some(Err(error)) => self.refusal(error.into()),
                    None => self.success(tools::error(&format!(
                        "The server is restarting. The run {} goes on.",
                        run.id
                    ))),
                };
                client.send(data(&last)).await;
            }),
            // A model can mend its arguments, if it is told.
            Err(error) if error.status == StatusCode::UNPROCESSABLE_ENTITY => {
                Json(self.success(tools::error(&error.body.error))).into_response()
            }
            Err(error) => Json(self.refusal(error)).into_response(),
        }
    }

    /// Starts the run, or gives one its answer.
    async fn begin(&self) -> Result<(Authorized<RunRecord>, u64, Option<Unanswered>)> {
        let (app, params) = (&self.app, &self.params);
        if !params["requestState"].is_null() {
            let ticket = Ticket::read(app, &self.actor, &params["requestState"]).await?;
            let unanswered = ticket
                .settle(app, &params["inputResponses"][QUESTION])
                .await?;
            return Ok((ticket.run, ticket.cursor, unanswered));
        }
        let call = Call {
            workflow: params["name"].as_str().unwrap_or_default().to_owned(),
            inputs: params["arguments"].as_object().cloned().unwrap_or_default(),
            time_zone: self.time_zone.clone(),
            key: None,
        };
        Ok((
            app.calls.start(&self.actor, call, tools::MESSAGE).await?,
            0,
            None,
        ))
    }

    async fn converse(
        &self,
        client: &SseSender,
        run: &Authorized<RunRecord>,
        mut after: u64,
        mut unanswered: Option<Unanswered>,
    ) -> Result<Value> {
        let (mut progress, mut round) = (0, 0);
        loop {
            round += 1;
            let (outcome, said) = self.follow(client, run, after, &mut progress).await?;
            // The protocol forbids asking for a secret in a form.
            let (question, lead) = match (&outcome.stop_reason, unanswered) {
                (StopReason::Asks(question), None) if self.shows_forms && !question.secret => {
                    let sources = outcome.report.sources.iter().map(tools::cited);
                    (
                        question,
                        Vec::from_iter([said].into_iter().chain(sources)).join("\n\n"),
                    )
                }
                (StopReason::Asks(question), Some(Unanswered::Refused(reason)))
                    if !question.secret =>
                {
                    (question, format!("That was not accepted: {reason}."))
                }
                _ => return Ok(tools::result(&outcome)),
            };
            let ticket = format!("{}:{}:{}:{round}", run.id, question.key, outcome.cursor);
            let mut request =
                json!({"method": "elicitation/create", "params": tools::form(&lead, question)});
            if self.is_stateless {
                return Ok(
                    json!({"resultType": "input_required", "inputRequests": {QUESTION: request}, "requestState": ticket}),
                );
            }
            (request["jsonrpc"], request["id"]) = ("2.0".into(), ticket.into());
            let answered = self
                .app
                .calls
                .until_answered(run, &question.key, outcome.cursor);
            client.send(data(&request)).await;
            (unanswered, after) = (answered.await?, outcome.cursor);
        }
    }

    /// Each message of the run is progress. It also gives them all as one text.
    async fn follow(
        &self,
        client: &SseSender,
        run: &Authorized<RunRecord>,
        after: u64,
        progress: &mut u64,
    ) -> Result<(CallOutcome, String)> {
        let (writer, mut written) = watch::channel(Written::default());
        let following = async move { self.app.calls.follow(run, after, &writer, false).await };
        let (token, mut sent) = (&self.params["_meta"]["progressToken"], 0);
        let reporting = async {
            while !matches!(
                tokio::time::timeout(BETWEEN_SIGNS_OF_LIFE, written.changed()).await,
                Ok(Err(_))
            ) {
                let message = written.borrow_and_update().text[sent..].to_owned();
                (sent, *progress) = (sent + message.len(), *progress + 1);
                if !token.is_null() {
                    let params = json!({"progressToken": token, "progress": progress, "message": message.trim()});
                    client.send(data(&json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}))).await;
                }
            }
        };
        let outcome = tokio::join!(following, reporting).0?;
        let said = written.borrow().text.clone();
        Ok((outcome, said))
    }
}
