//! Everything that a browser tab needs to stay in step.

use std::time::Duration;

use baton_api::{MOST_COUNTED, StreamEvent};
use baton_store::RunId;
use futures_util::future::try_join_all;
use tokio::sync::broadcast::error::RecvError;

use super::View;
use super::follower::FeedItem;
use crate::access::{Member, is_assignee, is_author, trays};
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::notifications::OwnedRun;

/// A busy server's changes to the run history are told this often at most.
const HISTORY_INTERVAL: Duration = Duration::from_millis(200);

impl View {
    /// Follows these runs, each from its cursor, and all changes of lists. It ends only with an
    /// error, and the client then connects again.
    pub async fn follow_everything<F: Future<Output = ()>>(
        &self,
        member: &Member,
        runs: Vec<(RunId, u64)>,
        send: impl Fn(StreamEvent) -> F,
    ) -> Result<()> {
        let mut history = self.notifications.history.subscribe();
        let mut library = self.notifications.library.subscribe();
        let mut chats = self.notifications.chats.subscribe();
        self.send_history(member, &send).await?;
        let of_runs = runs.iter();
        let of_runs =
            try_join_all(of_runs.map(|(id, cursor)| self.relay(member, id, *cursor, &send)));
        let owners = member.owners();
        let is_listed = |run: &OwnedRun| {
            owners.contains(&run.owner)
                || run.is_job && is_author(member)
                || is_assignee(member, &run.assignees)
        };
        let of_history = async {
            loop {
                match history.recv().await {
                    Ok(Some(run)) if !is_listed(&run) => continue,
                    Err(RecvError::Closed) => return Ok(()),
                    // The count that follows covers all that has queued up.
                    Ok(_) | Err(RecvError::Lagged(_)) => history = history.resubscribe(),
                }
                self.send_history(member, &send).await?;
                tokio::time::sleep(HISTORY_INTERVAL).await;
            }
        };
        let of_the_rest = async {
            while let Ok(event) = tokio::select! {
                _ = library.changed() => Ok(Some(StreamEvent::LibraryChanged)),
                chat = chats.recv() => chat.map(|(id, owner)| {
                    owners.contains(&owner).then(|| StreamEvent::ChatChanged { chat: id.to_string() })
                }),
            } {
                if let Some(event) = event {
                    send(event).await;
                }
            }
            // A client that has missed something reconnects, and reads everything again.
            Err(Error::Conflict("the client fell behind".to_owned()))
        };
        tokio::try_join!(of_runs, of_history, of_the_rest).map(|(_, (), ())| ())
    }

    async fn send_history<F: Future<Output = ()>>(
        &self,
        member: &Member,
        send: &impl Fn(StreamEvent) -> F,
    ) -> Result<()> {
        let waiting = self.store.count_inbox(&trays(member), MOST_COUNTED).await?;
        send(StreamEvent::RunsChanged { waiting }).await;
        Ok(())
    }

    async fn relay<F: Future<Output = ()>>(
        &self,
        actor: &Actor,
        id: &RunId,
        cursor: u64,
        send: &impl Fn(StreamEvent) -> F,
    ) -> Result<()> {
        let mut follower = match self.access.run(actor, id).await {
            Err(Error::NotFound(_)) => None,
            run => Some(self.follow(&run?, cursor).await?),
        };
        while let Some(follower) = &mut follower {
            let run = id.to_string();
            let event = match follower.next().await? {
                FeedItem::Events { updates, .. } if updates.is_empty() => continue,
                FeedItem::Events {
                    cursor, updates, ..
                } => StreamEvent::Run {
                    run,
                    cursor,
                    updates: updates.into_iter().flatten().collect(),
                },
                FeedItem::Draft(draft, offset) => StreamEvent::Draft { run, draft, offset },
                FeedItem::Gone => break,
            };
            send(event).await;
        }
        send(StreamEvent::RunGone {
            run: id.to_string(),
        })
        .await;
        Ok(())
    }
}
