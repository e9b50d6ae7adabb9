use std::sync::Arc;
use std::time::Duration;

use baton_store::{Database, Heard, Lane, Store, StoreError};
use tokio::sync::mpsc;

use crate::{add, finish, scratch, writer};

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
        let free = "SELECT graphile_worker.force_unlock_workers(array_agg(worker)) FROM runs";
        scratch::execute(&url, free).await;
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
