//! Clients start, follow, answer and cancel runs while real servers are killed, stopped, stalled
//! and kept from hearing one another. Nothing that was acknowledged may be lost or doubled.
//!
//! The seed fixes the faults and the clients' choices, but not how the system schedules them.
//! `cargo xtask simulate` runs it for longer.

mod client;
mod faults;
mod lossy_proxy;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use crate::harness::Site;
use crate::scratch;
use client::{Addresses, Client, Finished};
use faults::Servers;

const CLIENTS: u64 = 6;
const FAULTS_IN_A_QUICK_RUN: u64 = 60;

/// Its questions come while calls are in flight, while a retry waits, and while nothing moves.
const WORKFLOW: &str = r#"
actions:
- kind: Foreach
  id: each
  source: =Sequence(2)
  actions:
  - {kind: SetMultipleVariables, id: begin, variables: {tag: '=$"{inputs.input}/{item}"', done: true}}
  - kind: Parallel
    id: both
    branches:
    - actions:
      - {kind: Question, id: left, question: 'left {item}', variable: a}
    - actions:
      - {kind: InvokeAzureAgent, id: call, agent: CORE, input: '="flaky " & tag', output: {property: reply},
         retry: {attempts: 2, delayInMilliseconds: 30}}
      - {kind: Question, id: right, question: 'right {item}', variable: b}
  - kind: InvokeFunctionTool
    id: effect
    functionName: shell
    arguments: {command: '=$"echo {tag} >> effects"'}
    output: {autoSend: false}
    onError: [{kind: SetVariable, id: interrupted, variable: done, value: false}]
  - {kind: EditTableV2, id: keep, table: Workflow.Outputs.rows, item: '={reply: reply, left: a, right: b, done: done}'}"#;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

#[tokio::test(flavor = "multi_thread")]
async fn one_server_on_sqlite_loses_and_doubles_nothing() {
    simulate(None).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn three_replicas_on_postgres_lose_and_double_nothing() {
    simulate(Some(scratch::postgres().await)).await;
}

async fn simulate(postgres: Option<String>) {
    let (seed, faults) = (
        setting("BATON_SEED", 1),
        setting("BATON_FAULTS", FAULTS_IN_A_QUICK_RUN),
    );
    let workspace = tempfile::tempdir().unwrap();
    let mut env = vec![
        ("BATON_LOG", "off"),
        ("BATON_MAX_JOBS", "3"),
        ("BATON_SHUTDOWN_SECONDS", "5"),
        ("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true"),
        ("CODING_ENABLED", "true"),
        ("CODING_WORKSPACE_DIR", workspace.path().to_str().unwrap()),
    ];
    env.extend(postgres.as_deref().map(|url| ("DATABASE_URL", url)));
    let first = Site::with(&[("work", WORKFLOW)], &env).await;
    let mut servers = Servers::start(first, postgres).await;

    let is_over = Arc::new(AtomicBool::new(false));
    let clients = (0..CLIENTS).map(|number| {
        let client = Client::new(servers.addresses(), seed * CLIENTS + number);
        tokio::spawn(keep_busy(client, number, is_over.clone()))
    });
    let clients: Vec<_> = clients.collect();
    let (mut random, mut counts) = (fastrand::Rng::with_seed(seed), BTreeMap::<_, u64>::new());
    // A client ends early only if a check has failed.
    for _ in (0..faults).take_while(|_| !clients.iter().any(|client| client.is_finished())) {
        *counts
            .entry(servers.break_something(&mut random).await)
            .or_default() += 1;
    }
    is_over.store(true, Ordering::Relaxed);
    let mut runs = Vec::new();
    for client in clients {
        runs.extend(client.await.unwrap());
    }
    runs.extend(finish_the_unacknowledged(servers.site(), servers.addresses(), &runs).await);

    let effects = std::fs::read_to_string(workspace.path().join("effects")).unwrap_or_default();
    check_effects(&effects, &runs);
    let answers: usize = runs.iter().map(|run| run.answers).sum();
    assert!(answers > 0);
    println!(
        "seed {seed}: {counts:?}; {} notices lost; {} runs, {} of them cancelled; {answers} answers; {} side effects",
        servers.notices_lost(),
        runs.len(),
        runs.iter().filter(|run| run.was_cancelled).count(),
        effects.lines().count(),
    );
}

async fn keep_busy(mut client: Client, number: u64, is_over: Arc<AtomicBool>) -> Vec<Finished> {
    let mut finished = Vec::new();
    for serial in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        let tag = format!("run-{number}-{serial}");
        if let Some(id) = client.start(&tag).await {
            finished.push(client.see_through(&id, &tag).await);
        }
    }
    finished
}

/// A server may have stored a run and died before it could say so. Such a run must be whole too.
async fn finish_the_unacknowledged(
    site: &Site,
    addresses: Addresses,
    known: &[Finished],
) -> Vec<Finished> {
    let (mut stored, mut page) = (HashMap::new(), "/api/runs?limit=200".to_owned());
    loop {
        let list = site.get(&page).await;
        for run in list["runs"].as_array().unwrap() {
            let [tag, id] =
                ["message", "id"].map(|name| run["info"][name].as_str().unwrap().to_owned());
            assert!(stored.insert(tag, id).is_none(), "started twice: {run}");
            let is_over = !run["ended_at"].is_null();
            assert!(
                !is_over || run["questions"] == Value::Array(Vec::new()),
                "{run}"
            );
        }
        let Some(next) = list["next"].as_str() else {
            break;
        };
        page = format!("/api/runs?limit=200&before={next}");
    }
    for run in known {
        assert!(stored.remove(&run.tag).is_some(), "{} is lost", run.tag);
    }
    let finishing = stored.iter().map(|(tag, id)| {
        let mut client = Client::new(addresses.clone(), 0);
        async move { client.see_through(id, tag).await }
    });
    futures_util::future::join_all(finishing).await
}

/// A call that was interrupted may have had its effect or not. No call has it twice.
fn check_effects(effects: &str, runs: &[Finished]) {
    let mut seen = HashSet::new();
    for effect in effects.lines() {
        assert!(seen.insert(effect), "{effect} was done twice");
    }
    for effect in runs.iter().flat_map(|run| &run.effects) {
        assert!(seen.contains(effect.as_str()), "{effect} was never done");
    }
}
