//! Everything that a browser tab needs to stay in step.

use std::time::Duration;

use baton_api::StreamEvent;
use baton_store::{RunId, Status};
use futures_util::future::try_join_all;

use super::View;
use super::follower::FeedItem;
use crate::error::{Error, Result};
use crate::identity::Actor;

/// A busy server's changes to the run history are told this often at most.
const HISTORY_INTERVAL: Duration = Duration::from_millis(200);

impl View {
    /// Follows these runs, each from its cursor, and all changes of lists. It ends only with an
    /// error, and the client then connects again.
    pub async fn follow_everything<F: Future<Output = ()>>(
        &self,
        actor: &Actor,
        runs: Vec<(RunId, u64)>,
        send: impl Fn(StreamEvent) -> F,
    ) -> Result<()> {
        let mut history = self.notifications.history.subscribe();
        let mut library = self.notifications.library.subscribe();
        let mut chats = self.notifications.chats.subscribe();
        self.send_history(&send).await?;
        let of_runs = runs.iter();
        let of_runs =
            try_join_all(of_runs.map(|(id, cursor)| self.relay(actor, id, *cursor, &send)));
        let of_history = async {
            while history.changed().await.is_ok() {
                self.send_history(&send).await?;
                tokio::time::sleep(HISTORY_INTERVAL).await;
            }
            Ok(())
        };
        let of_the_rest = async {
            while let Ok(event) = tokio::select! {
                _ = library.changed() => Ok(StreamEvent::LibraryChanged),
                chat = chats.recv() => chat.map(|id| StreamEvent::ChatChanged { chat: id.to_string() }),
            } {
                send(event).await;
            }
            // A client that has missed something reconnects, and reads everything again.
            Err(Error::Conflict("the client fell behind".to_owned()))
        };
        tokio::try_join!(of_runs, of_history, of_the_rest).map(|(_, (), ())| ())
    }

    async fn send_history<F: Future<Output = ()>>(
        &self,
        send: &impl Fn(StreamEvent) -> F,
    ) -> Result<()> {
        let waiting = self.store.count(Status::Waiting).await?;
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
