//! Finding runs by their summaries.

use baton_store::{Backup, Database, Reached, RunFilter, Status, Store, Summary};

use crate::{add, finish, writer};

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
    let mut filter = RunFilter {
        workflow: Some("w".to_owned()),
        status: Some(Status::Completed),
        search: search.to_owned(),
        step: step.map(str::to_owned),
        limit: 1,
        ..RunFilter::default()
    };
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
        ..RunFilter::default()
    };
    let sides = store.neighbours(&"c".into(), &filter).await.unwrap();
    assert_eq!(sides, [Some("d".into()), Some("a".into())]);

    writer.note_summary(summary("sliten", "pay"));
    writer.append(&late, late.event_count(), &[]).await.unwrap();
    store.delete_run(&"b".into()).await.unwrap();
    assert_eq!(found(&store, "bok", None).await, "dc");
    assert_eq!(found(&store, "sliten", None).await, "a");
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
