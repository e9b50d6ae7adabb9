use std::sync::Arc;
use std::time::Duration;

use baton_store::{Database, Heard, Lane, Lease, Store, StoreError};
use tokio::sync::{mpsc, oneshot};

use crate::{add, finish, scratch, writer};

const FREE_THE_JOB: &str =
    "SELECT graphile_worker.force_unlock_workers(array_agg(worker)) FROM runs";

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_worker_that_lost_its_run_cannot_write_to_it() {
    let url = scratch::postgres().await;
    let store = Store::open(&Database::Postgres(url.clone())).await.unwrap();
    let mut run = add(&store, "a", None).await.unwrap();
    let (sender, mut leases) = mpsc::unbounded_channel();
    let stall = Arc::new(move |lease| {
        sender.send(lease).unwrap();
        Box::pin(std::future::pending()) as _
    });
    let cluster = store.cluster().unwrap();
    let check = async {
        let old = leases.recv().await.unwrap();
        assert_eq!(
            scratch::number(&url, "SELECT count(*) FROM graphile_worker.jobs").await,
            1
        );
        scratch::execute(&url, FREE_THE_JOB).await;
        let new = leases.recv().await.unwrap();
        assert_eq!(
            cluster.holder(&"a".into()).await.unwrap().as_ref(),
            Some(&new)
        );
        let events = finish(&mut run);
        for (lease, may_write) in [(Some(old), false), (None, false), (Some(new), true)] {
            let mut writer = writer(&store, "a").await;
            writer.lease = lease;
            match writer.append(&run, 0, &events).await {
                Ok(_) => assert!(may_write),
                Err(error) => assert!(!may_write && matches!(error, StoreError::Conflict)),
            }
        }
    };
    tokio::select! {
        ended = cluster.work(Lane::Jobs, 2, stall, std::future::pending(), Duration::ZERO) => panic!("{ended:?}"),
        () = check => {}
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_worker_that_takes_its_lost_run_again_keeps_it() {
    let url = scratch::postgres().await;
    let store = Store::open(&Database::Postgres(url.clone())).await.unwrap();
    add(&store, "a", None).await.unwrap();
    let (sender, mut tasks) = mpsc::unbounded_channel();
    let drive = Arc::new(move |lease: Lease| {
        let (end, ended) = oneshot::channel();
        sender.send((lease, end)).unwrap();
        Box::pin(async { ended.await.unwrap_or(false) }) as _
    });
    let cluster = store.cluster().unwrap();
    let check = async {
        let (_, end_the_old) = tasks.recv().await.unwrap();
        scratch::execute(&url, FREE_THE_JOB).await;
        let (new, _still_driving) = tasks.recv().await.unwrap();
        end_the_old.send(false).unwrap();
        // Nothing must happen, so a slow machine can only make this pass.
        tokio::time::sleep(Duration::from_millis(500)).await;
        assert_eq!(cluster.holder(&new.run).await.unwrap(), Some(new));
    };
    tokio::select! {
        ended = cluster.work(Lane::Jobs, 2, drive, std::future::pending(), Duration::ZERO) => panic!("{ended:?}"),
        () = check => {}
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn long_messages_arrive_whole_and_in_order() {
    let database = Database::Postgres(scratch::postgres().await);
    let (one, other) = tokio::try_join!(Store::open(&database), Store::open(&database)).unwrap();
    let mut listener = other.cluster().unwrap().listen().await.unwrap();
    let messages = ["€".repeat(50_000), "0 short".to_owned()];
    for message in &messages {
        one.cluster().unwrap().broadcast(message).await.unwrap();
    }
    for message in messages {
        assert!(matches!(listener.next().await, Ok(Heard::Message(heard)) if heard == message));
    }
}
