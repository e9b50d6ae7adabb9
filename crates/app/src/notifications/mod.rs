//! Tells clients, and other replicas, that there is something new. A run never waits for them: it
//! only moves a marker, and each client reads what it lacks at its own pace.

mod cluster;
mod live;
mod message;
mod recent;

use std::sync::Arc;

use baton_store::{ChatId, RunId, RunRecord, Store, StoreError, UserId};
use tokio::sync::{Notify, broadcast, watch};

use crate::sync::PerRun;
pub(crate) use cluster::ClusterBus;
pub(crate) use live::{LiveRun, LiveState};
pub(crate) use message::{Change, OwnedRun};
use message::{ClusterMessage, ClusterSender, RunMessage};

pub(crate) struct Notifications {
    runs: PerRun<LiveRun>,
    pub history: broadcast::Sender<Option<OwnedRun>>,
    pub library: watch::Sender<()>,
    pub access: watch::Sender<()>,
    pub chats: broadcast::Sender<(ChatId, UserId)>,
    pub settings: Notify,
    pub unanswered: broadcast::Sender<(RunId, Option<String>)>,
    cluster: ClusterSender,
}

impl Notifications {
    fn with(cluster: ClusterSender) -> Arc<Self> {
        Arc::new(Self {
            runs: PerRun::new(),
            history: broadcast::Sender::new(256),
            library: watch::Sender::new(()),
            access: watch::Sender::new(()),
            chats: broadcast::Sender::new(256),
            settings: Notify::new(),
            unanswered: broadcast::Sender::new(64),
            cluster,
        })
    }

    /// It tells no other replica.
    pub fn unconnected() -> Arc<Self> {
        Self::with(ClusterSender::default())
    }

    /// In a cluster it is listening by the time that it returns, and the bus must be run.
    pub async fn open(store: &Store) -> Result<(Arc<Self>, Option<ClusterBus>), StoreError> {
        let Some(cluster) = store.cluster() else {
            return Ok((Self::unconnected(), None));
        };
        let (sender, outgoing) = ClusterSender::open();
        let notifications = Self::with(sender);
        let bus = ClusterBus::open(cluster.clone(), notifications.clone(), outgoing).await?;
        Ok((notifications, Some(bus)))
    }

    /// It lasts for as long as a driver, a request or a client holds it.
    pub fn of_run(&self, id: &RunId) -> Arc<LiveRun> {
        let make = || LiveRun::new(id.clone(), self.cluster.clone());
        self.runs.get_or_make(id, make)
    }

    pub fn driven_here(&self, id: &RunId) -> Option<Arc<RunRecord>> {
        self.runs.get(id)?.driven_here()
    }

    /// Tells the clients of every replica.
    pub fn publish(&self, change: Change) {
        self.cluster
            .send(|| ClusterMessage::Changed(change.clone()));
        self.publish_locally(change);
    }

    pub fn publish_locally(&self, change: Change) {
        match change {
            Change::Library => self.library.send_replace(()),
            Change::Access => self.access.send_replace(()),
            Change::Settings => self.settings.notify_one(),
            // These fail only if nobody is listening.
            Change::History(whose) => drop(self.history.send(whose)),
            Change::Chat(chat, owner) => drop(self.chats.send((chat, owner))),
            Change::Unanswered(run, reason) => drop(self.unanswered.send((run, reason))),
            Change::RunDeleted(id) => self.deliver(&id, RunMessage::Gone),
        }
    }

    fn deliver(&self, id: &RunId, message: RunMessage) {
        if let Some(live) = self.runs.get(id) {
            live.receive(message);
        }
    }
}
