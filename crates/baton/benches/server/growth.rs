//! Whether cost follows the job and not the history: each part at a usual size and at a large one.

use std::time::Instant;

use anyhow::{Context, Result};
use futures_util::future::try_join;
use serde_json::json;

use crate::server::Server;
use crate::{Model, Spread, run_many, timed};

async fn fresh() -> Result<Server> {
    Server::start_fresh(&Model::start().await?).await
}

/// Runs a workflow until it ends or waits, and gives the run's path.
async fn finished(server: &Server, workflow: &str, message: usize) -> Result<String> {
    let events = server.start(workflow, &message.to_string()).await?;
    let path = events.url().path().trim_end_matches("/events").to_owned();
    events.bytes().await?;
    Ok(path)
}

pub async fn files() -> Result<()> {
    for count in [20, 2_000] {
        let server = Server::start_with_files(&Model::start().await?, count).await?;
        let run = timed(500, async || run_many(&server, "ten", 1, "total 36").await).await?;
        let mut number = 0;
        let save = timed(20, async || {
            number += 1;
            server.write_file("extra/0", &format!("instructions: Version {number}."))?;
            server.get("/api/files/extra/0").await.map(drop)
        });
        println!(
            "{count} files: a run takes {run}; opening a changed one, {}",
            save.await?
        );
    }
    Ok(())
}

pub async fn chat() -> Result<()> {
    let server = fresh().await?;
    for turns in [20, 2_000] {
        let chat = server
            .post("/api/chats", json!({"workflow": "ten"}))
            .await?;
        let chat = format!("/api/chats/{}", chat["id"].as_str().context("no chat")?);
        for _ in 0..turns {
            let turn = server
                .post(&format!("{chat}/messages"), json!({"text": "now"}))
                .await?;
            let id = turn["info"]["id"].as_str().context("no turn")?;
            server.get(&format!("/api/runs/{id}/events")).await?;
        }
        let open = timed(20, async || server.get(&chat).await.map(drop));
        println!("opening a chat of {turns} turns: {}", open.await?);
    }
    Ok(())
}

pub async fn long_run() -> Result<()> {
    for rows in [5_000, 50_000] {
        let server = fresh().await?;
        let view = format!("{}/view", finished(&server, "table", rows).await?);
        let is_reading = std::cell::Cell::new(true);
        let read = async {
            let times = timed(5, async || server.get(&view).await.map(drop)).await;
            is_reading.set(false);
            times
        };
        let others = async {
            let mut times = Vec::new();
            while is_reading.get() {
                let start = Instant::now();
                server.get("/api/runs").await?;
                times.push(start.elapsed());
                tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            }
            Ok(Spread(times))
        };
        let (read, others) = try_join(read, others).await?;
        println!(
            "opening a run of {} events: {read}; other requests meanwhile, {others}",
            2 * rows
        );
    }
    Ok(())
}

pub async fn growing_value() -> Result<()> {
    for (workflow, what) in [("growing-table", "table"), ("growing-text", "text")] {
        for passes in [300, 3_000] {
            let mut server = fresh().await?;
            let empty = server.stored_bytes()?;
            let run = finished(&server, workflow, passes).await?;
            let stored = (server.stored_bytes()? - empty) / 1000;
            server.restart()?;
            server.get(&run).await?;
            let peak = server.megabytes("VmHWM")?;
            println!(
                "a {what} built by formula in {passes} passes: {stored} KB stored, {peak:.0} MB to read it"
            );
        }
    }
    Ok(())
}

pub async fn conversation_log() -> Result<()> {
    for calls in [100, 1_000] {
        let mut server = fresh().await?;
        let run = finished(&server, "conversation", calls).await?;
        server.restart()?;
        let size = server.get(&format!("{run}/log")).await? / 1000;
        let peak = server.megabytes("VmHWM")?;
        println!(
            "the log of {calls} calls in one conversation: {size} KB, {peak:.0} MB to send it"
        );
    }
    Ok(())
}

pub async fn questions() -> Result<()> {
    for count in [1_000, 10_000] {
        let server = fresh().await?;
        let start = Instant::now();
        let events = server.start("questions", &count.to_string()).await?;
        let view = events.url().path().replace("/events", "/view");
        events.bytes().await?;
        let asking = start.elapsed();
        let open = timed(5, async || server.get(&view).await.map(drop)).await?;
        let list = server.get("/api/runs").await?;
        println!(
            "{count} parallel questions: asked in {asking:.0?}, opened in {open}; {list} bytes in the list of runs"
        );
    }
    Ok(())
}
