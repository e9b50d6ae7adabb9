//! Finding runs by their summaries.

use baton_store::{Backup, Database, Reached, RunFilter, Status, Store, Summary, Visibility};

use crate::{SHORT, add, add_owned, every_run, finish, writer};

fn summary(text: &str, step: &str) -> Summary {
    let step = step.to_owned();
    Summary {
        text: text.to_owned(),
        reached: vec![Reached { step, lane: None }],
        ..Summary::default()
    }
}

async fn end(store: &Store, id: &str, text: &str, step: &str) {
    let mut run = add(store, id, None).await.unwrap();
    let (events, mut writer) = (finish(&mut run), writer(store, id).await);
    writer.note_summary(summary(text, step));
    writer.append(&run, 0, &events).await.unwrap();
}

/// Page by page, with one run on each.
async fn found(store: &Store, search: &str, step: Option<&str>) -> String {
    let filter = RunFilter {
        workflow: Some("w".to_owned()),
        status: Some(Status::Completed),
        search: search.to_owned(),
        step: step.map(str::to_owned),
        limit: 1,
        ..every_run()
    };
    listed(store, filter).await
}

async fn listed(store: &Store, mut filter: RunFilter) -> String {
    let mut ids = String::new();
    loop {
        let page = store.runs(&filter).await.unwrap();
        ids.extend(page.runs.iter().map(|run| run.record.id.as_str()));
        filter.before = page.next;
        if page.next.is_none() {
            return ids;
        }
    }
}

pub async fn a_search_finds_the_same_before_and_after_indexing(store: Store) {
    let mut late = add(&store, "a", None).await.unwrap();
    end(&store, "b", "Blå bok, 返金", "Pay 5%").await;
    end(&store, "c", "bok OR penna", "pay").await;
    for _ in 0..2 {
        for (search, step, ids) in [
            ("BLÅ bo", None, "b"),
            ("bok", None, "cb"),
            ("ok", None, ""),
            ("b", None, ""),
            ("金", None, "b"),
            ("bok OR", None, "c"),
            ("pay", None, ""),
            ("", Some("Pay 5%"), "b"),
            ("bok", Some("pay"), "c"),
        ] {
            assert_eq!(found(&store, search, step).await, ids, "{search} {step:?}");
        }
        while store.unindexed_runs().await.unwrap() > 0 {
            store.extend_search_index().await.unwrap();
        }
    }
    // One ends below the end of the index, and one above it.
    let (events, mut writer) = (finish(&mut late), writer(&store, "a").await);
    writer.note_summary(summary("gammal bok", "pay"));
    writer.append(&late, 0, &events).await.unwrap();
    end(&store, "d", "ny bok", "pay").await;
    assert_eq!(found(&store, "bok", None).await, "dcba");
    let filter = RunFilter {
        step: Some("pay".to_owned()),
        ..every_run()
    };
    let sides = store.neighbours(&"c".into(), &filter).await.unwrap();
    assert_eq!(sides, [Some("d".into()), Some("a".into())]);

    writer.note_summary(summary("sliten", "pay"));
    writer.append(&late, late.event_count(), &[]).await.unwrap();
    store.delete_run(&"b".into()).await.unwrap();
    assert_eq!(found(&store, "bok", None).await, "dc");
    assert_eq!(found(&store, "sliten", None).await, "a");
}

pub async fn a_list_holds_only_what_is_visible_however_it_is_found(store: Store) {
    let runs = [
        ("a", "", true),
        ("b", "x", false),
        ("c", "y", true),
        ("d", "x", true),
        ("e", "y", false),
        ("f", "y", true),
        ("g", "", false),
    ];
    for (id, owner, is_private) in runs {
        let added = add_owned(&store, id, None, SHORT, (owner.into(), is_private));
        let mut run = added.await.unwrap();
        let (events, mut writer) = (finish(&mut run), writer(&store, id).await);
        writer.note_summary(summary("word", "pay"));
        writer.append(&run, 0, &events).await.unwrap();
    }
    let owners = |ids: &[&str]| ids.iter().map(|id| (*id).into()).collect();
    // The second time round the index has them, and must follow what is shared.
    for (is_shared, authors_see) in [(false, "gedb"), (true, "gfedb"), (false, "gedb")] {
        store.set_shared(&"f".into(), is_shared).await.unwrap();
        for (visibility, ids) in [
            (Visibility::Own(owners(&["x"])), "db"),
            (Visibility::Own(owners(&["y", ""])), "gfeca"),
            (Visibility::OwnAndOpen(owners(&["x"])), authors_see),
            (Visibility::Own(owners(&["z"])), ""),
        ] {
            for choices in 0..16 {
                let is_chosen = |bit: u32| choices >> bit & 1 == 1;
                let filter = RunFilter {
                    workflow: is_chosen(0).then(|| "w".to_owned()),
                    status: is_chosen(1).then_some(Status::Completed),
                    search: if is_chosen(2) { "wo" } else { "" }.to_owned(),
                    limit: if is_chosen(3) { 1 } else { 3 },
                    ..RunFilter::new(visibility.clone())
                };
                assert_eq!(
                    store.tally_paths(&filter).await.unwrap().runs,
                    ids.len() as u64
                );
                assert_eq!(listed(&store, filter.clone()).await, ids, "{filter:?}");
                let sides = store.neighbours(&"c".into(), &filter).await.unwrap();
                let newer = ids.chars().rfind(|id| *id > 'c');
                let expected = [newer, ids.chars().find(|id| *id < 'c')];
                assert_eq!(sides, expected.map(|id| id.map(|id| id.to_string().into())));
            }
        }
        while store.unindexed_runs().await.unwrap() > 0 {
            store.extend_search_index().await.unwrap();
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn postgres_finds_runs_that_are_far_back_or_far_ahead() {
    let url = crate::scratch::postgres().await;
    let store = Store::open(&Database::Postgres(url.clone())).await.unwrap();
    let long = "x".repeat(3_000);
    for (id, step) in [
        ("a", long.clone() + "1"),
        ("b", long.clone() + "2"),
        ("c", "Pay 5%".to_owned()),
    ] {
        end(&store, id, "Blå bok, 返金", &step).await;
        let gap = "SELECT setval(pg_get_serial_sequence('runs', 'position'), max(position) + 5000) FROM runs";
        crate::scratch::execute(&url, gap).await;
    }
    end(&store, "d", "", "other").await;
    assert_eq!(found(&store, "金 BLÅ bo", None).await, "cba");
    assert_eq!(found(&store, "bo blå", None).await, "");
    assert_eq!(found(&store, "", Some("Pay 5%")).await, "c");
    assert_eq!(found(&store, "", Some(&(long + "1"))).await, "a");
    let filter = RunFilter {
        search: "bok".to_owned(),
        ..every_run()
    };
    let sides = store.neighbours(&"b".into(), &filter).await.unwrap();
    assert_eq!(sides, [Some("c".into()), Some("a".into())]);
}

#[tokio::test]
async fn a_backup_has_no_word_of_a_deleted_run() {
    let folder = tempfile::tempdir().unwrap();
    let (database, copy) = (
        Database::Sqlite(folder.path().join("a.db")),
        folder.path().join("b.db"),
    );
    let store = Store::open(&database).await.unwrap();
    end(&store, "a", "zymurgy", "pay").await;
    end(&store, "b", "kept", "pay").await;
    store.extend_search_index().await.unwrap();
    store.delete_run(&"a".into()).await.unwrap();
    std::fs::write(&copy, "").unwrap();
    Backup::make(&database, &copy)
        .await
        .unwrap()
        .close()
        .await
        .unwrap();
    assert!(!String::from_utf8_lossy(&std::fs::read(&copy).unwrap()).contains("zymurgy"));
    let restored = Store::open(&Database::Sqlite(copy)).await.unwrap();
    assert_eq!(found(&restored, "kept", None).await, "b");
}
