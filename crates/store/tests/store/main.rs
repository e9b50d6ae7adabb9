//! The same tests on SQLite and on PostgreSQL.

mod cluster;
mod scratch;
mod search;

use baton_engine::{Outcome, Refusal};
use baton_runtime::{Env, Event, Launch, Library, Policy, Run, RunCommand, SourceFile};
use baton_store::{
    ChatRecord, Database, LogWriter, NewRun, OverridesRecord, RunFilter, RunRecord, Status, Store,
    StoreError, UserId, VersionCause, Visibility,
};

use search::{
    a_list_holds_only_what_is_visible_however_it_is_found,
    a_search_finds_the_same_before_and_after_indexing,
};

const SHORT: &str = "actions: [{kind: SetVariable, variable: Global.n, value: 1}, {kind: SendActivity, activity: done}]";
const MANY_QUESTIONS: &str = "actions: [{kind: Parallel, branches: [
    {actions: [{kind: Question, question: A?, variable: a}, {kind: Question, question: A again?, variable: a}]},
    {actions: [{kind: Question, question: B?, variable: b}]},
    {actions: [{kind: Question, question: C?, variable: c}]}]}]";

async fn add(store: &Store, id: &str, chat: Option<&str>) -> Result<Run, StoreError> {
    add_from(store, id, chat, SHORT).await
}

fn every_run() -> RunFilter {
    RunFilter::new(Visibility::OwnAndOpen(vec![UserId::earliest()]))
}

async fn writer(store: &Store, id: &str) -> LogWriter {
    store.log_writer(&store.run_start(&id.into()).await.unwrap())
}

async fn add_from(
    store: &Store,
    id: &str,
    chat: Option<&str>,
    source: &str,
) -> Result<Run, StoreError> {
    add_owned(
        store,
        id,
        chat,
        source,
        (UserId::earliest(), chat.is_some()),
    )
    .await
}

async fn add_owned(
    store: &Store,
    id: &str,
    chat: Option<&str>,
    source: &str,
    (owner, is_private): (UserId, bool),
) -> Result<Run, StoreError> {
    let library = Library::new(
        vec![SourceFile::new("w", source)],
        Policy::default(),
        Env::new(),
    );
    let (run, bundle) = library
        .launch(&library.entries()[0], Launch::default())
        .unwrap();
    let record = RunRecord {
        release: None,
        is_called: false,
        files: Vec::new(),
        id: id.into(),
        workflow: "w".into(),
        name: "w".into(),
        plain_chat: false,
        chat: chat.map(Into::into),
        message: "hi".into(),
        offline: false,
        origin: None,
        test: false,
        created_at: 0,
        owner,
        started_by: None,
        key: None,
    };
    store
        .add_run(NewRun {
            claims: &Default::default(),
            files: &Default::default(),
            mail: &[],
            is_private,
            record: &record,
            bundle: &bundle,
            overrides: &OverridesRecord::default(),
            run,
            inherited: &[],
        })
        .await
        .map(|(run, _)| run)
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
    a_list_holds_only_what_is_visible_however_it_is_found,
    runs_are_paged_and_only_old_finished_ones_expire,
    a_failed_write_undoes_itself_and_no_other,
    a_command_is_handled_once_and_in_its_turn,
    the_list_follows_each_question,
    versions_keep_any_text_exactly,
    a_search_finds_the_same_before_and_after_indexing,
];

async fn a_log_has_one_writer_and_is_read_from_any_cursor(store: Store) {
    let mut run = add(&store, "a", None).await.unwrap();
    let events = finish(&mut run);
    writer(&store, "a")
        .await
        .append(&run, 0, &events)
        .await
        .unwrap();
    assert!(matches!(
        writer(&store, "a").await.append(&run, 0, &events).await,
        Err(StoreError::Conflict)
    ));
    for after in 0..=events.len() {
        assert_eq!(
            store.events(&"a".into(), after as u64).await.unwrap(),
            events[after..]
        );
    }
}

async fn a_chat_has_one_turn_at_a_time_and_remembers_the_last(store: Store) {
    store
        .add_chat(&ChatRecord {
            id: "c".into(),
            title: String::new(),
            workflow: None,
            updated_at: 0,
            owner: UserId::earliest(),
        })
        .await
        .unwrap();
    let mut run = add(&store, "a", Some("c")).await.unwrap();
    assert!(matches!(
        add(&store, "b", Some("c")).await,
        Err(StoreError::ChatBusy)
    ));
    let events = finish(&mut run);
    writer(&store, "a")
        .await
        .append(&run, 0, &events)
        .await
        .unwrap();
    let next = add(&store, "b", Some("c")).await.unwrap();
    let memory = next.setup();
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
    let turns = store.turns(&"c".into()).await.unwrap();
    assert_eq!(
        Vec::from_iter(turns.iter().map(|turn| turn.id.as_str())),
        ["a", "b"]
    );
    store.delete_chat(&"c".into()).await.unwrap();
    assert_eq!(store.events(&"a".into(), 0).await.unwrap(), []);
}

async fn runs_are_paged_and_only_old_finished_ones_expire(store: Store) {
    let mut run = add(&store, "a", None).await.unwrap();
    let events = finish(&mut run);
    writer(&store, "a")
        .await
        .append(&run, 0, &events)
        .await
        .unwrap();
    for id in ["b", "c"] {
        add(&store, id, None).await.unwrap();
    }
    let page = async |status, before| {
        let page = store
            .runs(&RunFilter {
                status,
                before,
                limit: 2,
                ..every_run()
            })
            .await
            .unwrap();
        (
            page.runs
                .into_iter()
                .map(|run| run.record.id.to_string())
                .collect::<String>(),
            page.next,
        )
    };
    let (first, next) = page(None, None).await;
    assert_eq!(
        (first.as_str(), page(None, next).await),
        ("cb", ("a".into(), None))
    );
    store.delete_jobs_before(5).await.unwrap();
    assert_eq!(page(Some(Status::Completed), None).await.0, "a");
    store.delete_jobs_before(6).await.unwrap();
    assert_eq!(page(None, None).await, ("cb".into(), None));
}

async fn a_failed_write_undoes_itself_and_no_other(store: Store) {
    let added = tokio::join!(
        add(&store, "a", None),
        add(&store, "b", Some("no such chat")),
        add(&store, "c", None),
    );
    assert!(matches!(added, (Ok(_), Err(StoreError::NoSuchChat), Ok(_))));
    // The second of these fails in a way that nothing expects.
    let added = tokio::join!(
        add(&store, "d", None),
        add(&store, "a", None),
        add(&store, "e", None)
    );
    assert!(matches!(
        added,
        (Ok(_), Err(StoreError::Database(_)), Ok(_))
    ));
    // It expects the wrong event, and so must leave none of its own.
    let mut run = add(&store, "f", None).await.unwrap();
    let events = finish(&mut run);
    let mut writer = writer(&store, "f").await;
    let (late, other) = tokio::join!(writer.append(&run, 1, &events[1..]), add(&store, "g", None));
    assert!(matches!((late, other), (Err(StoreError::Conflict), Ok(_))));
    assert_eq!(store.events(&"f".into(), 0).await.unwrap(), []);
    assert_eq!(store.count(Status::Queued).await.unwrap(), 6);
    store.delete_run(&"a".into()).await.unwrap();
    let start = store.run_start(&"c".into()).await.unwrap();
    assert_eq!(store.bundle(&start.bundle).await.unwrap().files[0].0, "w");
    assert!(matches!(
        store.run_start(&"\0".into()).await,
        Err(StoreError::NoSuchRun)
    ));
}

async fn a_command_is_handled_once_and_in_its_turn(store: Store) {
    let (id, mut run) = ("a".into(), add(&store, "a", None).await.unwrap());
    let answer = RunCommand::Answer {
        key: "1".into(),
        text: "a\0b".into(),
        by: None,
    };
    let first = store.add_command(&id, &answer).await.unwrap();
    let second = store.add_command(&id, &RunCommand::Cancel).await.unwrap();
    assert_eq!(store.command_outcome(&id, first).await.unwrap(), None);
    let (mut one, mut other) = (writer(&store, "a").await, writer(&store, "a").await);
    assert!(matches!(
        &one.open_commands().await.unwrap()[..],
        [RunCommand::Answer { text, .. }, RunCommand::Cancel] if text == "a\0b"
    ));
    one.note_handled(Some(Refusal::NotOpen));
    one.append(&run, 0, &[]).await.unwrap();
    other.note_handled(None);
    assert!(matches!(
        other.append(&run, 0, &[]).await,
        Err(StoreError::Conflict)
    ));
    assert_eq!(store.command_outcome(&id, second).await.unwrap(), None);
    one.note_handled(None);
    let events = finish(&mut run);
    one.append(&run, 0, &events).await.unwrap();
    assert_eq!(
        store.command_outcome(&id, first).await.unwrap(),
        Some(Err(Refusal::NotOpen))
    );
    assert_eq!(
        store.command_outcome(&id, second).await.unwrap(),
        Some(Ok(()))
    );
    assert!(store.due_runs(0).await.unwrap().is_empty());
    assert!(matches!(
        store.add_command(&id, &answer).await,
        Err(StoreError::RunIsOver(Status::Completed))
    ));
}

async fn the_list_follows_each_question(store: Store) {
    let mut run = add_from(&store, "a", None, MANY_QUESTIONS).await.unwrap();
    let (mut writer, mut events) = (writer(&store, "a").await, finish(&mut run));
    for open in ["A? B? C?", "B? C? A again?", "C? A again?", "A again?", ""] {
        let expected = run.event_count() - events.len() as u64;
        writer.append(&run, expected, &events).await.unwrap();
        let filter = RunFilter {
            limit: 1,
            ..every_run()
        };
        let listed = store.runs(&filter).await.unwrap().runs.remove(0).questions;
        assert_eq!(
            Vec::from_iter(listed.iter().map(|asked| &*asked.text)).join(" "),
            open
        );
        let Some(first) = listed.first() else { break };
        let answer = run
            .settle(first.key.parse().unwrap(), Outcome::Answer("x".into()), 5)
            .unwrap();
        run.apply(&answer).unwrap();
        events = [answer].into_iter().chain(finish(&mut run)).collect();
    }
}

async fn versions_keep_any_text_exactly(store: Store) {
    let text = "\u{feff}a:\0 'b'\r\n";
    for cause in [
        VersionCause::Saved,
        VersionCause::Replaced,
        VersionCause::Deleted,
    ] {
        store.add_version("w", cause, text, 1, None).await.unwrap();
    }
    assert_eq!(store.versions(Some("w")).await.unwrap().len(), 2);
    let deleted = store.versions(None).await.unwrap();
    assert_eq!(
        store.version(deleted[0].number).await.unwrap(),
        Some(("w".into(), text.into()))
    );
}
