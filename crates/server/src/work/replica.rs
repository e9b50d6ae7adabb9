//! One of many servers. It drives the runs that the queue gives it, and passes answers and
//! cancellations to whichever replica is driving their run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use baton_engine::Refusal;
use baton_runtime::{Command, DriveError, Order};
use baton_store::{Cluster, Lane, Lease, Listener};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;
use tracing::Instrument;

use super::{CHATS_AT_ONCE, bus, journal, out_of_reach};
use crate::app::{App, locked, new_id};
use crate::error::ApiResult;
use crate::feed::{Relay, Signal};

pub(super) const PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(1);
const BETWEEN_ASKINGS: Duration = Duration::from_millis(250);
/// Longer than it takes for a dead replica's runs to be freed.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Replica {
    driven: Mutex<HashMap<Lease, UnboundedSender<Command>>>,
    /// The requests that wait to hear how an order went, by ticket.
    asking: Mutex<HashMap<String, oneshot::Sender<Option<Refusal>>>>,
    outgoing: tokio::sync::Mutex<UnboundedReceiver<Signal>>,
    /// Opened before the first request is served, so that no answer to one goes unheard.
    pub(super) first_listener: Mutex<Option<Listener>>,
}

impl Replica {
    pub fn new(outgoing: UnboundedReceiver<Signal>) -> Self {
        Self {
            driven: Mutex::default(),
            asking: Mutex::default(),
            outgoing: outgoing.into(),
            first_listener: Mutex::default(),
        }
    }

    /// Ends once the server stops and its runs are back in the queue.
    pub async fn work(self: &Arc<Self>, app: &Arc<App>) {
        let Some(cluster) = app.store.cluster() else {
            return;
        };
        let mut outgoing = self.outgoing.lock().await;
        let talking = bus::talk(app, self, cluster, &mut outgoing);
        tokio::join!(
            app.stopping.run_until_cancelled(talking),
            self.take_runs(app, cluster, Lane::Jobs, app.config.max_jobs),
            self.take_runs(app, cluster, Lane::Chats, CHATS_AT_ONCE),
        );
    }

    async fn take_runs(
        self: &Arc<Self>,
        app: &Arc<App>,
        cluster: &Cluster,
        lane: Lane,
        places: usize,
    ) {
        while !app.stopping.is_cancelled() {
            let (replica, own, stop) = (self.clone(), app.clone(), app.stopping.clone());
            let drive = move |lease: Lease| {
                let (replica, app, span) =
                    (replica.clone(), own.clone(), journal::span(&lease.run));
                let driving = async move { replica.drive(&app, lease).await.is_ok() };
                Box::pin(driving.instrument(span)) as _
            };
            let worked = cluster.work(lane, places, Arc::new(drive), stop.cancelled_owned());
            if let Err(error) = worked.await {
                tracing::error!("{error}");
                tokio::time::sleep(PAUSE_AFTER_A_FAULT).await;
            }
        }
    }

    async fn drive(&self, app: &Arc<App>, lease: Lease) -> ApiResult<()> {
        let (sender, mut commands) = mpsc::unbounded_channel();
        {
            let mut driven = locked(&self.driven);
            driven.retain(|_, commands| !commands.is_closed());
            driven.insert(lease.clone(), sender);
        }
        let feed = app.feeds.of_run(&lease.run);
        let mut driver = journal::load(app, &lease.run.clone(), Some(lease)).await?;
        feed.taken_up(driver.run().event_count());
        Ok(driver.drive_with(&mut commands).await?)
    }

    /// The run may change hands at any moment, so this goes round until somebody has decided.
    pub async fn order(&self, app: &Arc<App>, id: &str, order: Order) -> ApiResult<()> {
        let cluster = app.store.cluster().ok_or_else(out_of_reach)?;
        let (ticket, start) = (new_id(), Instant::now());
        let (sender, mut verdict) = oneshot::channel();
        {
            let mut asking = locked(&self.asking);
            asking.retain(|_, request| !request.is_closed());
            asking.insert(ticket.clone(), sender);
        }
        let mut asked = None;
        while start.elapsed() < PATIENCE {
            let Some(lease) = cluster.holder(id).await? else {
                let mut driver = journal::load(app, id, None).await?;
                match driver.order(order.clone()).await {
                    Err(_) if driver.journal().was_overtaken => continue,
                    // The last holder may have obeyed it just before it let go.
                    Err(DriveError::Refused(_))
                        if asked.is_some() && has_obeyed(&mut verdict).await =>
                    {
                        return Ok(());
                    }
                    outcome => return Ok(outcome?),
                }
            };
            // A slow holder is not asked twice: it would refuse the second as already done.
            if asked.replace(lease.clone()).as_ref() != Some(&lease) {
                let (ticket, order) = (ticket.clone(), order.clone());
                app.feeds.relay.send(|| Signal::Order {
                    ticket,
                    lease,
                    order,
                });
            }
            if let Ok(Ok(refusal)) = tokio::time::timeout(BETWEEN_ASKINGS, &mut verdict).await {
                return refusal.map_or(Ok(()), |refusal| Err(DriveError::from(refusal).into()));
            }
        }
        Err(out_of_reach())
    }

    /// Stays silent unless this replica has the lease and comes to a verdict.
    pub(super) fn obey(&self, relay: &Relay, ticket: String, lease: &Lease, order: Order) {
        let Some(commands) = locked(&self.driven).get(lease).cloned() else {
            return;
        };
        let ((done, outcome), relay) = (oneshot::channel(), relay.clone());
        // If the driver has just finished, `outcome` is closed.
        let _ = commands.send(Command { order, done });
        tokio::spawn(async move {
            let refusal = match outcome.await {
                Ok(Ok(())) => None,
                Ok(Err(DriveError::Refused(refusal))) => Some(refusal),
                Ok(Err(_)) | Err(_) => return,
            };
            relay.send(|| Signal::Obeyed { ticket, refusal });
        });
    }

    pub(super) fn obeyed(&self, ticket: &str, refusal: Option<Refusal>) {
        if let Some(request) = locked(&self.asking).remove(ticket) {
            // A request that was dropped no longer cares.
            let _ = request.send(refusal);
        }
    }
}

async fn has_obeyed(verdict: &mut oneshot::Receiver<Option<Refusal>>) -> bool {
    matches!(
        tokio::time::timeout(BETWEEN_ASKINGS, verdict).await,
        Ok(Ok(None))
    )
}
