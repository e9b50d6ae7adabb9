//! Finding runs among many, by their words, steps and dates.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::server::Server;
use crate::{CLIENTS, MANY, Model, timed};

/// One run in a thousand waits for approval, and the message of one in five thousand fails it.
const REFUND: &str = r#"
actions:
- {kind: SetVariable, id: read, variable: Workflow.Outputs.amount, value: '=Value(Last(Split(System.LastMessageText, " ")).Value)'}
- kind: If
  id: is_large
  condition: =Workflow.Outputs.amount > 998
  then: [{kind: Question, id: approve, question: 'Pay out {Workflow.Outputs.amount}?', variable: approval}]
- {kind: SetVariable, id: pay, variable: Workflow.Outputs.outcome, value: Refunded to the card that paid}
"#;

const QUERIES: [&str; 13] = [
    "",
    "workflow=refund&status=failed",
    "tests=true",
    "search=nobody",
    "search=customer7",
    "search=parcel+arrived+damaged",
    "search=damaged&status=failed",
    "search=damaged&workflow=ten",
    "workflow=refund&step=approve",
    "workflow=refund&step=pay&status=waiting",
    "from=2020-01-01",
    "to=2020-01-01",
    "workflow=refund&step=read&from=2020-01-01&search=parcel+dam",
];

pub async fn finding() -> Result<()> {
    let server = Server::start_fresh(&Model::start().await?).await?;
    server.write_file("refund", REFUND)?;
    let start = async |number: usize| {
        let amount = match number % 5_000 {
            0 => "unknown".to_owned(),
            _ => (number % 1_000).to_string(),
        };
        let message = format!(
            "Parcel {number} of customer{number} arrived damaged, so please refund {amount}"
        );
        server.start("refund", &message).await?.bytes().await?;
        anyhow::Ok(())
    };
    let numbers = stream::iter(0..MANY).map(Ok);
    numbers.try_for_each_concurrent(CLIENTS, start).await?;
    let empty = server.get("/api/runs?workflow=ten").await?;
    let began = Instant::now();
    ensure!(
        server.get("/api/runs?search=customer0").await? > empty,
        "the oldest run is not found"
    );
    println!(
        "the first search, before any run is indexed: {:.0?}",
        began.elapsed()
    );
    // That search has set the indexing going.
    tokio::time::sleep(Duration::from_secs(20)).await;
    for query in QUERIES {
        let path = format!("/api/runs?{query}");
        let page = timed(100, async || server.get(&path).await.map(drop));
        println!("{path} with {MANY} runs: {}", page.await?);
    }
    for path in ["/api/run-paths?workflow=refund", "/api/runs.csv"] {
        let all = timed(3, async || server.get(path).await.map(drop));
        println!("{path} with {MANY} runs: {}", all.await?);
    }
    Ok(())
}
