use baton_api::{ChatSummary, RunInfo, RunStatus, Steering};
use baton_runtime::{Env, Event, Launch, Library, Policy, Run, SourceFile};
use baton_store::{NewRun, RunFilter, Store, StoreError};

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

async fn open() -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("baton.db")).await.unwrap();
    (folder, store)
}

#[tokio::test]
async fn a_log_has_one_writer_and_is_read_from_any_cursor() {
    let (_folder, store) = open().await;
    let mut run = add(&store, "a", None).await.unwrap();
    let events = finish(&mut run);
    store.append("a", &run, 0, &events).await.unwrap();
    assert!(matches!(
        store.append("a", &run, 0, &events).await,
        Err(StoreError::Conflict)
    ));
    for after in 0..=events.len() {
        assert_eq!(
            store.events("a", after as u64).await.unwrap(),
            events[after..]
        );
    }
}

#[tokio::test]
async fn a_chat_has_one_turn_at_a_time_and_remembers_the_last() {
    let (_folder, store) = open().await;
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
    store.append("a", &run, 0, &events).await.unwrap();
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

#[tokio::test]
async fn runs_are_paged_and_only_old_finished_ones_expire() {
    let (_folder, store) = open().await;
    let mut run = add(&store, "a", None).await.unwrap();
    let events = finish(&mut run);
    store.append("a", &run, 0, &events).await.unwrap();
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
