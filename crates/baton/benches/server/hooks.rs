//! Signed deliveries to a webhook.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use standardwebhooks::Webhook;

use crate::server::Server;
use crate::{CLIENTS, Model, Spread};

const INTAKE: &str = "
webhook: {key: =Workflow.Inputs.invoice}
inputs: {invoice: string, amount: number}
actions: [{kind: SetVariable, variable: Workflow.Outputs.gross, value: =Workflow.Inputs.amount * 1.25}]";
const DELIVERIES: usize = 30_000;

pub async fn deliveries() -> Result<()> {
    let mut server = Server::start_fresh(&Model::start().await?).await?;
    server.write_file("intake", INTAKE)?;
    let made = (server.post("/api/hook-secrets", json!({"workflow": "intake"}))).await?;
    let signer = Webhook::new(made["secret"].as_str().context("no secret was made")?)?;
    // A file that has just been written is read again for each run.
    tokio::time::sleep(Duration::from_secs(3)).await;
    let deliver = async |number: usize| {
        let (id, time) = (format!("msg_{number}"), baton_runtime::now() / 1000);
        let body = json!({"invoice": id, "amount": 80, "text": "x".repeat(900)}).to_string();
        let request = (server.posting("/hooks/intake"))
            .header("content-type", "application/json")
            .header(
                "webhook-signature",
                signer.sign(&id, time, body.as_bytes())?,
            )
            .header("webhook-timestamp", time)
            .header("webhook-id", id);
        let start = Instant::now();
        let response = request.body(body).send().await?;
        ensure!(response.status() == 202, "{}", response.text().await?);
        Ok(start.elapsed())
    };
    let start = Instant::now();
    let sent = stream::iter(0..DELIVERIES).map(deliver);
    let times = sent.buffer_unordered(CLIENTS).try_collect().await?;
    let rate = DELIVERIES as f64 / start.elapsed().as_secs_f64();
    server.restart()?;
    let table = server.open("/api/runs.csv").await?.text().await?;
    let stored = table.lines().count() - 1;
    println!(
        "{rate:.0} signed deliveries a second, each acknowledged in: {}",
        Spread(times)
    );
    println!("stored after a kill: {stored} of {DELIVERIES}");
    Ok(())
}
