//! The same tests on SQLite and on PostgreSQL.

mod cluster;
mod scratch;

use baton_api::{ChatSummary, RunInfo, RunStatus, Steering, VersionCause};
use baton_runtime::{Env, Event, Launch, Library, Policy, Run, SourceFile};
use baton_store::{Database, NewRun, RunFilter, Store, StoreError};

async fn add(store: &Store, id: &str, chat: Option<&str>) -> Result<Run, StoreError> {
    let source = "actions: [{kind: SetVariable, variable: Global.n, value: 1}, {kind: SendActivity, activity: done}]";
    let library = Library::new(
        vec![SourceFile::new("w", source)],
        Policy::default(),
        Env::new(),
    );
    let (run, bundle) = library
        .launch(&library.entries()[0], Launch::default())
        .unwrap();
    let info = RunInfo {
        id: id.into(),
        workflow: "w".into(),
        name: "w".into(),
        plain_chat: false,
        chat: chat.map(Into::into),
        message: "hi".into(),
        offline: false,
        origin: None,
        created_at: 0,
    };
    store
        .add_run(NewRun {
            info: &info,
            bundle: &bundle,
            steering: &Steering::default(),
            run: &run,
            events: &[],
        })
        .await
        .map(|()| run)
}

fn finish(run: &mut Run) -> Vec<Event> {
    std::iter::from_fn(|| run.next(5).inspect(|event| run.apply(event).unwrap())).collect()
}

macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {
        mod sqlite {$(
            #[tokio::test]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                let database = super::Database::Sqlite(folder.path().join("50% #1?.db"));
                super::$test(super::Store::open(&database).await.unwrap()).await;
            }
        )*}

        mod postgres {$(
            #[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn $test() {
                let database = super::Database::Postgres(super::scratch::postgres().await);
                super::$test(super::Store::open(&database).await.unwrap()).await;
            }
        )*}
    };
}

on_both_databases![
    a_log_has_one_writer_and_is_read_from_any_cursor,
    a_chat_has_one_turn_at_a_time_and_remembers_the_last,
    runs_are_paged_and_only_old_finished_ones_expire,
    a_refusal_undoes_no_other_write,
    versions_keep_any_text_exactly,
];

async fn a_log_has_one_writer_and_is_read_from_any_cursor(store: Store) {
    let mut run = add(&store, "a", None).await.unwrap();
    let events = finish(&mut run);
    store.append("a", None, &run, 0, &events).await.unwrap();
    assert!(matches!(
        store.append("a", None, &run, 0, &events).await,
        Err(StoreError::Conflict)
    ));
    for after in 0..=events.len() {
        assert_eq!(
            store.events("a", after as u64).await.unwrap(),
            events[after..]
        );
    }
}

async fn a_chat_has_one_turn_at_a_time_and_remembers_the_last(store: Store) {
    store
        .add_chat(&ChatSummary {
            id: "c".into(),
            title: String::new(),
            workflow: None,
            updated_at: 0,
        })
        .await
        .unwrap();
    let mut run = add(&store, "a", Some("c")).await.unwrap();
    assert!(matches!(
        add(&store, "b", Some("c")).await,
        Err(StoreError::ChatBusy)
    ));
    let events = finish(&mut run);
    store.append("a", None, &run, 0, &events).await.unwrap();
    let memory = store.chat_memory("c").await.unwrap();
    assert_eq!(
        memory
            .history
            .iter()
            .map(|message| message.text())
            .collect::<Vec<_>>(),
        ["hi", "done"]
    );
    assert_eq!(memory.global.get("n"), Some(&1i64.into()));
    store.delete_jobs_before(i64::MAX).await.unwrap();
    assert_eq!(store.turns("c").await.unwrap(), ["a"]);
    store.delete_chat("c").await.unwrap();
    assert_eq!(store.events("a", 0).await.unwrap(), []);
}

async fn runs_are_paged_and_only_old_finished_ones_expire(store: Store) {
    let mut run = add(&store, "a", None).await.unwrap();
    let events = finish(&mut run);
    store.append("a", None, &run, 0, &events).await.unwrap();
    for id in ["b", "c"] {
        add(&store, id, None).await.unwrap();
    }
    let page = async |status, before: Option<&str>| {
        let page = store
            .runs(&RunFilter {
                status,
                before: before.map(|next| next.parse().unwrap()),
                limit: 2,
                workflow: None,
            })
            .await
            .unwrap();
        (
            page.runs
                .into_iter()
                .map(|run| run.info.id)
                .collect::<String>(),
            page.next,
        )
    };
    let (first, next) = page(None, None).await;
    assert_eq!(
        (first.as_str(), page(None, next.as_deref()).await),
        ("cb", ("a".into(), None))
    );
    store.delete_jobs_before(5).await.unwrap();
    assert_eq!(page(Some(RunStatus::Completed), None).await.0, "a");
    store.delete_jobs_before(6).await.unwrap();
    assert_eq!(page(None, None).await, ("cb".into(), None));
}

async fn a_refusal_undoes_no_other_write(store: Store) {
    let added = tokio::join!(
        add(&store, "a", None),
        add(&store, "b", Some("no such chat")),
        add(&store, "c", None),
    );
    assert!(matches!(added, (Ok(_), Err(StoreError::Conflict), Ok(_))));
    assert_eq!(store.count(RunStatus::Queued).await.unwrap(), 2);
    store.delete_run("a").await.unwrap();
    let start = store.run_start("c").await.unwrap().unwrap();
    assert_eq!(store.bundle(&start.bundle).await.unwrap().files[0].0, "w");
    assert!(store.run_start("\0").await.unwrap().is_none());
}

async fn versions_keep_any_text_exactly(store: Store) {
    let text = "\u{feff}a:\0 'b'\r\n";
    for cause in [
        VersionCause::Saved,
        VersionCause::Replaced,
        VersionCause::Deleted,
    ] {
        store.add_version("w", cause, text, 1).await.unwrap();
    }
    assert_eq!(store.versions(Some("w")).await.unwrap().len(), 2);
    let deleted = store.versions(None).await.unwrap();
    assert_eq!(
        store.version(deleted[0].number).await.unwrap(),
        Some(("w".into(), text.into()))
    );
}
