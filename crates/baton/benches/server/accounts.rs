//! What accounts cost.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::server::Server;
use crate::{CLIENTS, MANY, Model, run_many, timed};

const RUNS_IN_A_TURN: usize = 2_000;
const TURNS: usize = 8;

async fn seconds_for_a_turn(server: &Server) -> Result<f64> {
    let start = Instant::now();
    run_many(server, "ten", RUNS_IN_A_TURN, "total 36").await?;
    Ok(start.elapsed().as_secs_f64())
}

/// The servers take turns, as the machine's own speed drifts.
pub async fn throughput() -> Result<()> {
    let model = Model::start().await?;
    let (open, mut closed) = (
        Server::start_fresh(&model).await?,
        Server::start_fresh(&model).await?,
    );
    closed.act_as_new("admin", "admin").await?;
    closed.act_as_new("member", "member").await?;
    let mut seconds = [0.0; 2];
    for _ in 0..TURNS {
        seconds[0] += seconds_for_a_turn(&open).await?;
        seconds[1] += seconds_for_a_turn(&closed).await?;
    }
    let [without, with] = seconds.map(|spent| (RUNS_IN_A_TURN * TURNS) as f64 / spent);
    println!("ten steps: {without:.0} runs a second with no account, and {with:.0} as a member");

    let guesses = stream::iter(0..)
        .map(Ok)
        .try_for_each_concurrent(CLIENTS, |number: u64| {
            let closed = &closed;
            async move {
                closed
                    .try_password(&number.to_string(), "wrong")
                    .await
                    .map(drop)
            }
        });
    let count = RUNS_IN_A_TURN * TURNS;
    let start = Instant::now();
    tokio::select! {
        stopped = guesses => stopped?,
        done = run_many(&closed, "ten", count, "total 36") => done?,
    }
    let rate = count as f64 / start.elapsed().as_secs_f64();
    println!("the same while {CLIENTS} clients guess passwords: {rate:.0}");
    Ok(())
}

/// The worst case for an index: a few old runs, and all the later ones are somebody else's.
pub async fn pages() -> Result<()> {
    let mut server = Server::start_fresh(&Model::start().await?).await?;
    for (name, role) in [
        ("admin", "admin"),
        ("member", "member"),
        ("author", "author"),
    ] {
        server.act_as_new(name, role).await?;
        run_many(&server, "ten", 100, "total 36").await?;
    }
    server.act_as_new("chatter", "member").await?;
    run_many(&server, "ten", MANY / 2, "total 36").await?;
    let chats = stream::iter(0..MANY / 2 / 10).map(Ok);
    let chatting = chats.try_for_each_concurrent(CLIENTS, |_| async {
        let chat = server
            .post("/api/chats", json!({"workflow": "ten"}))
            .await?;
        let path = format!(
            "/api/chats/{}/messages",
            chat["id"].as_str().unwrap_or_default()
        );
        for _ in 0..10 {
            let turn = server.post(&path, json!({"text": "now"})).await?;
            let id = turn["info"]["id"].as_str().unwrap_or_default();
            server.get(&format!("/api/runs/{id}/events")).await?;
        }
        anyhow::Ok(())
    });
    chatting.await?;
    // A search sets the indexing going.
    server.get("/api/runs?search=now").await?;
    tokio::time::sleep(std::time::Duration::from_secs(20)).await;
    for name in ["member", "author", "admin", "chatter"] {
        server.act_as(name).await?;
        for query in [
            "",
            "workflow=ten",
            "status=completed",
            "status=failed",
            "search=now",
        ] {
            let path = format!("/api/runs?{query}");
            ensure!(
                query.ends_with("failed") || server.get(&path).await? > 1_000,
                "{path} is empty"
            );
            let page = timed(100, async || server.get(&path).await.map(drop));
            println!("{path} among {MANY} runs, as the {name}: {}", page.await?);
        }
    }
    Ok(())
}
