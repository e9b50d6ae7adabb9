//! Carries messages between replicas, and makes up for those that are lost.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use baton_store::{Cluster, Heard, Listener, StoreError};
use tokio::sync::mpsc::UnboundedReceiver;

use super::Notifications;
use super::message::{Change, ClusterMessage, RunMessage};
use crate::ids::new_id;

const LARGEST_BATCH: usize = 1024;
const BETWEEN_CHECKS: Duration = Duration::from_secs(2);
const PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(1);

pub(crate) struct ClusterBus {
    replica: Replica,
    listener: Listener,
    outgoing: UnboundedReceiver<ClusterMessage>,
}

struct Replica {
    /// By this it knows its own messages.
    name: String,
    cluster: Cluster,
    notifications: Arc<Notifications>,
}

impl ClusterBus {
    pub(super) async fn open(
        cluster: Cluster,
        notifications: Arc<Notifications>,
        outgoing: UnboundedReceiver<ClusterMessage>,
    ) -> Result<Self, StoreError> {
        Ok(Self {
            listener: cluster.listen().await?,
            replica: Replica {
                name: new_id(),
                cluster,
                notifications,
            },
            outgoing,
        })
    }

    /// Goes on for ever.
    pub async fn run(self) {
        let (replica, mut listener) = (&self.replica, Some(self.listener));
        let listening = async {
            loop {
                let Err(error) = replica.listen(listener.take()).await;
                tracing::error!("{error}");
                tokio::time::sleep(PAUSE_AFTER_A_FAULT).await;
            }
        };
        let checking = async {
            loop {
                tokio::time::sleep(BETWEEN_CHECKS).await;
                if let Err(error) = replica.check_open_runs().await {
                    tracing::error!("{error}");
                }
            }
        };
        tokio::join!(replica.send(self.outgoing), listening, checking);
    }
}

impl Replica {
    async fn send(&self, mut outgoing: UnboundedReceiver<ClusterMessage>) {
        let mut batch = Vec::new();
        while outgoing.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
            let mut told = HashSet::new();
            batch.retain(|message| match message {
                ClusterMessage::Changed(Change::History(whose)) => told.insert(whose.clone()),
                _ => true,
            });
            let text = serde_json::to_string(&(&self.name, &batch)).unwrap_or_default();
            batch.clear();
            if let Err(error) = self.cluster.broadcast(&text).await {
                tracing::error!("{error}");
            }
        }
    }

    async fn listen(&self, first: Option<Listener>) -> Result<Infallible, StoreError> {
        let mut listener = match first {
            Some(listener) => listener,
            None => self.cluster.listen().await?,
        };
        self.assume_all_changed();
        loop {
            let Heard::Message(text) = listener.next().await? else {
                self.assume_all_changed();
                continue;
            };
            // A newer replica may send messages that this one does not know.
            let batch = serde_json::from_str::<(&str, Vec<ClusterMessage>)>(&text).ok();
            let of_others = batch.filter(|(sender, _)| *sender != self.name);
            for message in of_others.into_iter().flat_map(|(_, messages)| messages) {
                match message {
                    ClusterMessage::Changed(change) => self.notifications.publish_locally(change),
                    ClusterMessage::Run(id, message) => self.notifications.deliver(&id, message),
                }
            }
        }
    }

    /// Whatever was said while this replica was not listening is lost.
    fn assume_all_changed(&self) {
        let notifications = &self.notifications;
        for id in notifications.runs.ids() {
            notifications.of_run(&id).exchange_drafts();
        }
        for change in [
            Change::Settings,
            Change::Library,
            Change::Access,
            Change::History(None),
        ] {
            notifications.publish_locally(change);
        }
    }

    /// A replica may die between a commit and saying so.
    async fn check_open_runs(&self) -> Result<(), StoreError> {
        let (notifications, runs) = (&self.notifications, self.notifications.runs.ids());
        let markers = self.cluster.markers(&runs).await?;
        let markers: HashMap<_, _> = markers.iter().map(|marker| (&marker.run, marker)).collect();
        for id in &runs {
            let Some(marker) = markers.get(id) else {
                notifications.deliver(id, RunMessage::Gone);
                continue;
            };
            notifications.deliver(id, RunMessage::Stored(marker.last_event));
            if marker.has_open_commands {
                notifications.deliver(id, RunMessage::CommandStored);
            }
        }
        Ok(())
    }
}
