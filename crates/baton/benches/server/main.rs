//! `cargo xtask bench`: the release binary over HTTP, on SQLite with every commit synced.
//! docs/figures.md says how each figure is taken. Memory is read from Linux's /proc.
//! `BATON_BIN` names another build to measure, such as an earlier release.

mod accounts;
mod finding;
mod growth;
mod hooks;
mod knowledge;
mod model;
mod server;
mod tables;
mod timers;

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

use model::Model;
use server::{Server, read_until};

const CLIENTS: usize = 32;
const MANY: usize = 100_000;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let names: Vec<String> = std::env::args()
        .skip(1)
        .filter(|name| name != "--bench")
        .collect();
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|other| other == name);
    println!("disk sync: {}", Spread(sync_times()?));
    if is_wanted("throughput") {
        throughput().await?;
    }
    if is_wanted("latency") {
        latency().await?;
    }
    if is_wanted("streams") {
        streams().await?;
    }
    if is_wanted("storage") {
        storage().await?;
    }
    if is_wanted("waiting") {
        waiting().await?;
    }
    if is_wanted("timers") {
        timers::timers().await?;
    }
    if is_wanted("hooks") {
        hooks::deliveries().await?;
    }
    if is_wanted("finding") {
        finding::finding().await?;
    }
    if is_wanted("accounts") {
        accounts::throughput().await?;
        accounts::pages().await?;
    }
    if is_wanted("files") {
        growth::files().await?;
    }
    if is_wanted("tables") {
        tables::filter_a_csv().await?;
    }
    if is_wanted("knowledge") {
        knowledge::index_and_search().await?;
    }
    if is_wanted("chat") {
        growth::chat().await?;
    }
    if is_wanted("long-run") {
        growth::long_run().await?;
    }
    if is_wanted("growing-value") {
        growth::growing_value().await?;
    }
    if is_wanted("conversation-log") {
        growth::conversation_log().await?;
    }
    if is_wanted("questions") {
        growth::questions().await?;
    }
    Ok(())
}

struct Spread(Vec<Duration>);

impl std::fmt::Display for Spread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut times = self.0.clone();
        times.sort();
        let at = |percent: usize| times[times.len() * percent / 100].as_secs_f64() * 1e3;
        write!(f, "median {:.2} ms, p95 {:.2} ms", at(50), at(95))
    }
}

async fn timed(times: usize, mut act: impl AsyncFnMut() -> Result<()>) -> Result<Spread> {
    let mut spread = Vec::new();
    for _ in 0..times {
        let start = Instant::now();
        act().await?;
        spread.push(start.elapsed());
    }
    Ok(Spread(spread))
}

fn sync_times() -> Result<Vec<Duration>> {
    let mut file = tempfile::tempfile_in(server::SCRATCH)?;
    let append = |_| {
        let start = Instant::now();
        file.write_all(&[1; 4096])?;
        file.sync_all()?;
        Ok(start.elapsed())
    };
    (0..500).map(append).collect()
}

/// Each client starts a run, and follows its events until it says these words and comes to rest.
async fn run_many(server: &Server, workflow: &str, count: usize, words: &str) -> Result<()> {
    let runs = stream::iter(0..count).map(Ok);
    runs.try_for_each_concurrent(CLIENTS, |_| async {
        let events = server.start(workflow, "now").await?.text().await?;
        ensure!(
            events.contains(words),
            "`{workflow}` never said `{words}`: {events}"
        );
        Ok(())
    })
    .await
}

async fn throughput() -> Result<()> {
    let server = Server::start_fresh(&Model::start().await?).await?;
    println!("idle: {:.1} MB", server.megabytes("VmRSS")?);
    for (workflow, what) in [
        ("ten", "ten steps"),
        ("ten-with-agent", "ten steps, one an agent's"),
        ("three-agents", "three agents' steps"),
    ] {
        let (count, start) = (10_000, Instant::now());
        run_many(&server, workflow, count, "total 36").await?;
        println!(
            "{what}: {:.0} runs a second",
            count as f64 / start.elapsed().as_secs_f64()
        );
    }
    Ok(())
}

async fn latency() -> Result<()> {
    let model = Model::start().await?;
    let server = Server::start_fresh(&model).await?;
    let direct = timed(1000, async || {
        read_until(&mut model.ask().await?, model::FIRST).await
    });
    println!("first token, from the model itself: {}", direct.await?);
    let mut times = Vec::new();
    for _ in 0..1000 {
        let start = Instant::now();
        let mut events = server.start("agent", "soon").await?;
        read_until(&mut events, model::FIRST).await?;
        times.push(start.elapsed());
        events.text().await?;
    }
    println!("first token, from asking for the run: {}", Spread(times));
    Ok(())
}

async fn streams() -> Result<()> {
    let model = Model::start().await?;
    let server = Server::start_fresh(&model).await?;
    let follow = async |_| {
        let events = server.start("agent", "long").await?.text().await?;
        ensure!(
            events.contains("completed"),
            "a run did not complete: {events}"
        );
        Ok(())
    };
    futures_util::future::try_join_all((0..1000).map(follow)).await?;
    let (most, peak) = (model.most_at_once(), server.megabytes("VmHWM")?);
    println!("{most} runs streaming at once: {peak:.0} MB at most");
    Ok(())
}

async fn storage() -> Result<()> {
    for rows in [1_000, 10_000, 100_000] {
        let server = Server::start_fresh(&Model::start().await?).await?;
        let empty = server.stored_bytes()?;
        server
            .start("table", &rows.to_string())
            .await?
            .text()
            .await?;
        let each = (server.stored_bytes()? - empty) / rows;
        println!("a table built in {rows} steps: {each} bytes stored a step");
    }
    Ok(())
}

async fn waiting() -> Result<()> {
    let mut server = Server::start_fresh(&Model::start().await?).await?;
    for (added, total) in [(1_000, 1_000), (MANY - 1_000, MANY)] {
        run_many(&server, "question", added, "Proceed?").await?;
        let busy = server.megabytes("VmRSS")?;
        let starts = timed(9, async || server.restart()).await?;
        let fresh = server.megabytes("VmRSS")?;
        println!(
            "{total} waiting runs: {busy:.1} MB, and {fresh:.1} MB after a restart, which takes {starts}"
        );
    }
    for query in [
        "",
        "?status=waiting",
        "?status=failed",
        "?workflow=question&status=failed",
    ] {
        let page = timed(100, async || {
            server.get(&format!("/api/runs{query}")).await.map(drop)
        });
        println!("/api/runs{query} with {MANY} runs: {}", page.await?);
    }
    Ok(())
}
