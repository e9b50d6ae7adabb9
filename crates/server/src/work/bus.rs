//! Carries signals between replicas, and makes up for those that are lost.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use baton_store::{Cluster, Heard, StoreError};
use tokio::sync::mpsc::UnboundedReceiver;

use super::replica::{PAUSE_AFTER_A_FAULT, Replica};
use crate::app::{App, locked, new_id};
use crate::feed::{Change, RunSignal, Signal};

const LARGEST_BATCH: usize = 1024;
const BETWEEN_CHECKS: Duration = Duration::from_secs(2);

pub(super) async fn talk(
    app: &Arc<App>,
    replica: &Replica,
    cluster: &Cluster,
    outgoing: &mut UnboundedReceiver<Signal>,
) {
    let name = new_id();
    let listening = async {
        loop {
            let Err(error) = listen(app, replica, cluster, &name).await;
            tracing::error!("{error}");
            tokio::time::sleep(PAUSE_AFTER_A_FAULT).await;
        }
    };
    let checking = async {
        loop {
            tokio::time::sleep(BETWEEN_CHECKS).await;
            if let Err(error) = check_open_runs(app, cluster).await {
                tracing::error!("{error}");
            }
        }
    };
    tokio::join!(send(cluster, &name, outgoing), listening, checking);
}

async fn send(cluster: &Cluster, name: &str, outgoing: &mut UnboundedReceiver<Signal>) {
    let mut batch = Vec::new();
    while outgoing.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
        let message = serde_json::to_string(&(name, &batch)).unwrap_or_default();
        batch.clear();
        if let Err(error) = cluster.broadcast(&message).await {
            tracing::error!("{error}");
        }
    }
}

async fn listen(
    app: &App,
    replica: &Replica,
    cluster: &Cluster,
    name: &str,
) -> Result<std::convert::Infallible, StoreError> {
    let first = locked(&replica.first_listener).take();
    let mut listener = match first {
        Some(listener) => listener,
        None => cluster.listen().await?,
    };
    assume_all_changed(app);
    loop {
        let Heard::Message(message) = listener.next().await? else {
            assume_all_changed(app);
            continue;
        };
        // A newer replica may send signals that this one does not know.
        let Ok((sender, signals)) = serde_json::from_str::<(&str, Vec<Signal>)>(&message) else {
            continue;
        };
        for signal in signals {
            match signal {
                Signal::Order {
                    ticket,
                    lease,
                    order,
                } => {
                    replica.obey(&app.feeds.relay, ticket, &lease, order);
                }
                Signal::Obeyed { ticket, refusal } => replica.obeyed(&ticket, refusal),
                _ if sender == name => {}
                Signal::Changed(change) => app.feeds.hear(change),
                Signal::Run(id, signal) => app.feeds.hear_of_run(&id, signal),
                Signal::Settings => app.reload_settings(),
            }
        }
    }
}

/// Whatever was said while this replica was not listening is lost.
fn assume_all_changed(app: &App) {
    for id in app.feeds.open_runs() {
        app.feeds.of_run(&id).exchange_drafts();
    }
    app.reload_settings();
    app.feeds.hear(Change::History);
}

/// A replica may die between committing events and saying so.
async fn check_open_runs(app: &App, cluster: &Cluster) -> Result<(), StoreError> {
    let runs = app.feeds.open_runs();
    let cursors: HashMap<String, i64> = cluster.cursors(&runs).await?.into_iter().collect();
    for id in runs {
        let stored = |cursor: &i64| RunSignal::Stored(*cursor as u64);
        let signal = cursors.get(&id).map_or(RunSignal::Gone, stored);
        app.feeds.hear_of_run(&id, signal);
    }
    Ok(())
}
