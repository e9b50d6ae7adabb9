//! Answers and cancellations. Each is a row until a [`LogWriter`](crate::LogWriter) has handled it.

use baton_engine::Refusal;
use baton_runtime::RunCommand;

use crate::postgres::lease;
use crate::records::variant;
use crate::sql::{Sql, sql};
use crate::{Result, RunId, Store, StoreError};

/// A command's place among those of its run.
#[derive(Debug, Clone, Copy)]
pub struct CommandNumber(u64);

impl Store {
    /// From here on somebody will handle it, even if this server dies.
    pub async fn add_command(&self, id: &RunId, command: &RunCommand) -> Result<CommandNumber> {
        let (id, body) = (id.clone(), serde_json::to_string(command)?);
        self.write(|mut db| {
            Box::pin(async move {
                let count = sql(
                    "UPDATE runs SET last_command = last_command + 1 WHERE id = $1 RETURNING position, last_command, status, wake_at",
                );
                let row: Option<(i64, i64, String, Option<i64>)> = db.row(count.bind(&id)).await?;
                let (position, number, status, wake_at) = row.ok_or(StoreError::NoSuchRun)?;
                let status: crate::Status = variant(&status)?;
                if status.is_finished() {
                    return Err(StoreError::RunIsOver(status));
                }
                let insert = sql("INSERT INTO commands (run, number, body) VALUES ($1, $2, $3)");
                db.execute(insert.bind(position).bind(number).bind(body)).await?;
                // Any other run has a job already.
                if db.is_shared() && (status == crate::Status::Waiting || wake_at.is_some()) {
                    db.execute(lease::release_and_enqueue(&id)).await?;
                }
                Ok(CommandNumber(number as u64))
            })
        })
        .await
    }

    /// Gives nothing until it has been handled.
    pub async fn command_outcome(
        &self,
        id: &RunId,
        CommandNumber(number): CommandNumber,
    ) -> Result<Option<std::result::Result<(), Refusal>>> {
        let query = sql(
            "SELECT handled_command, (SELECT refusal FROM commands WHERE run = position AND number = $2) FROM runs WHERE id = $1",
        );
        let row: Option<(i64, Option<String>)> = self.row(query.bind(id).bind(number)).await?;
        Ok(match row.ok_or(StoreError::NoSuchRun)? {
            (_, Some(refusal)) => Some(Err(serde_json::from_str(&refusal)?)),
            (handled, None) => (handled as u64 >= number).then_some(Ok(())),
        })
    }

    /// The commands that follow the first `after`.
    pub(crate) async fn commands(&self, id: &RunId, after: u64) -> Result<Vec<RunCommand>> {
        let query = sql(
            "SELECT number, body FROM commands JOIN runs ON run = position WHERE id = $1 AND number > $2 ORDER BY number",
        );
        let rows: Vec<(i64, Option<String>)> = self.rows(query.bind(id).bind(after)).await?;
        let parse = |((number, body), expected): ((i64, Option<String>), u64)| {
            // Otherwise somebody else has handled the next one.
            let body = body.filter(|_| number as u64 == expected);
            Ok(serde_json::from_str(&body.ok_or(StoreError::Conflict)?)?)
        };
        rows.into_iter().zip(after + 1..).map(parse).collect()
    }
}

/// The statements that record how the commands after the first `after` went.
pub(crate) fn record(run: &RunId, after: u64, refusals: &[Option<Refusal>]) -> Result<Vec<Sql>> {
    let mut statements = Vec::new();
    for (refusal, number) in refusals.iter().zip(after + 1..) {
        let Some(refusal) = refusal else { continue };
        let update = sql(
            "UPDATE commands SET body = NULL, refusal = $3 WHERE run = (SELECT position FROM runs WHERE id = $1) AND number = $2",
        );
        statements.push(
            update
                .bind(run)
                .bind(number)
                .bind(serde_json::to_string(refusal)?),
        );
    }
    if refusals.iter().any(Option::is_none) {
        let delete = sql(
            "DELETE FROM commands WHERE run = (SELECT position FROM runs WHERE id = $1) AND number > $2 AND number <= $3 AND refusal IS NULL",
        );
        statements.push(
            delete
                .bind(run)
                .bind(after)
                .bind(after + refusals.len() as u64),
        );
    }
    Ok(statements)
}
