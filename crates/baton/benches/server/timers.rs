//! Schedules, and runs in `Wait`: what they cost while nothing is due, and how late a due one is.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use crate::server::Server;
use crate::{CLIENTS, MANY, Model, Spread};

const NAP: &str = "actions: [{kind: Wait, duration: =System.LastMessageText}]";
const SETTLING: Duration = Duration::from_secs(10);
const IDLING: Duration = Duration::from_secs(30);
const DUE_RUNS: i64 = 200;
const SCHEDULED_FILES: usize = 500;
const SCHEDULES_IN_A_FILE: usize = 20;

pub async fn timers() -> Result<()> {
    let mut server = Server::start_fresh(&Model::start().await?).await?;
    server.write_file("nap", NAP)?;
    println!("nothing waiting: {}", idle_cost(&server).await?);
    let park = async |_| {
        let run = start(&server, "30 days").await?;
        loop {
            let report: Value = server.open(&run).await?.json().await?;
            match report["status"].as_str() {
                _ if report["waits_until"].is_number() => return Ok(()),
                Some("queued" | "running") => tokio::time::sleep(Duration::from_millis(2)).await,
                _ => bail!("a run does not wait: {report}"),
            }
        }
    };
    // The first runs pay for caches and threads, which no later one does.
    for (added, total) in [(1_000, 1_000), (MANY - 1_000, MANY)] {
        let runs = stream::iter(0..added).map(Ok);
        runs.try_for_each_concurrent(CLIENTS, park).await?;
        println!("{total} runs in Wait: {}", idle_cost(&server).await?);
    }
    for file in 0..SCHEDULED_FILES {
        let crons = (0..SCHEDULES_IN_A_FILE).map(|hour| format!("{} {hour} 29 2 *", file % 60));
        server.write_file(&format!("scheduled-{file}"), &scheduled(crons))?;
    }
    let schedules = SCHEDULED_FILES * SCHEDULES_IN_A_FILE;
    println!("and {schedules} schedules: {}", idle_cost(&server).await?);
    server.restart()?;
    println!("the same after a restart: {}", idle_cost(&server).await?);
    let due = (0..DUE_RUNS).map(|number| lateness(&server, 2_000 + 37 * number));
    let times = futures_util::future::try_join_all(due).await?;
    let worst = times.iter().max().copied().unwrap_or_default();
    println!(
        "a due run among them goes on late by: {}, at most {worst:.0?}",
        Spread(times)
    );
    let times = lateness_of_schedules(&server).await?;
    let worst = times.iter().max().copied().unwrap_or_default();
    println!(
        "a scheduled run takes its first step late by: {}, at most {worst:.0?}",
        Spread(times)
    );
    Ok(())
}

fn scheduled(crons: impl Iterator<Item = String>) -> String {
    let lines = crons.map(|cron| format!("- {{cron: '{cron}', timeZone: Europe/Oslo}}\n"));
    format!(
        "schedules:\n{}actions: [{{kind: EndWorkflow}}]",
        String::from_iter(lines)
    )
}

/// Three are due each second.
async fn lateness_of_schedules(server: &Server) -> Result<Vec<Duration>> {
    server.write_file(
        "often",
        &scheduled((0..3).map(|_| "* * * * * *".to_owned())),
    )?;
    server.get("/api/library").await?;
    tokio::time::sleep(IDLING).await;
    let status: Value = server
        .open("/api/triggers?workflow=often")
        .await?
        .json()
        .await?;
    let mut times = Vec::new();
    for entry in status["log"].as_array().into_iter().flatten() {
        let run = entry["run"].as_str().context("a time was not run")?;
        server.get(&format!("/api/runs/{run}/events")).await?;
        let view: Value = server
            .open(&format!("/api/runs/{run}/view"))
            .await?
            .json()
            .await?;
        let late = (view["steps"][0]["started_at"]
            .as_u64()
            .zip(entry["at"].as_u64()))
        .and_then(|(started, due)| started.checked_sub(due));
        times.push(Duration::from_millis(late.context("a run was early")?));
    }
    ensure!(!times.is_empty(), "no scheduled run started");
    Ok(times)
}

/// Gives the run's path.
async fn start(server: &Server, duration: &str) -> Result<String> {
    let request = json!({"workflow": "nap", "message": duration});
    let created = server.post("/api/runs", request).await?;
    let id = created["id"].as_str().context("no run was started")?;
    Ok(format!("/api/runs/{id}"))
}

async fn idle_cost(server: &Server) -> Result<String> {
    tokio::time::sleep(SETTLING).await;
    let (before, start) = (server.processor_time()?, Instant::now());
    tokio::time::sleep(IDLING).await;
    let share = (server.processor_time()? - before).div_duration_f64(start.elapsed());
    let memory = server.megabytes("VmRSS")?;
    Ok(format!(
        "{:.2}% of a core when idle, {memory:.1} MB",
        100.0 * share
    ))
}

/// By the server's own clock, from when the wait was to end until its step did.
async fn lateness(server: &Server, ms: i64) -> Result<Duration> {
    let run = start(server, &format!("{ms}ms")).await?;
    // Its stream ends when it does.
    server.get(&format!("{run}/events")).await?;
    let view: Value = server.open(&format!("{run}/view")).await?.json().await?;
    ensure!(
        view["status"] == "completed",
        "a run did not complete: {view}"
    );
    let time = |field: &str| {
        view["steps"][0][field]
            .as_i64()
            .context("a step has no time")
    };
    let late = time("ended_at")? - time("started_at")? - ms;
    Ok(Duration::from_millis(
        late.try_into().context("a run went on early")?,
    ))
}
