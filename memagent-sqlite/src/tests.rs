//! What can be arranged or seen only from inside the crate.

use std::time::Duration;

use chrono::DateTime;
use memagent_core::store::{Batch, Binding, Entry, Indexed, Search};
use memagent_core::{Error, Fault, JobId, JobQueue, Kind, MemoryId, UserId, VectorStore, Version};
use tempfile::TempDir;

use crate::SqliteStore;

fn batch(read_at: u64, bytes: usize) -> Batch {
    let version = Version::new("x".repeat(bytes), DateTime::UNIX_EPOCH, "stated");
    let first = Indexed::from_parts(version, vec![vec![1.0]], vec![]);
    let mut batch = Batch::new(read_at);
    batch.put.push(Entry::new(MemoryId::generate(), Kind::Fact, first, DateTime::UNIX_EPOCH));
    batch
}

async fn count(store: &SqliteStore, user: &UserId) -> usize {
    store.search(user, &Search::new(vec![1.0], vec![], 100)).await.unwrap().candidates.len()
}

#[tokio::test]
async fn a_full_disk_is_a_passing_error_that_loses_nothing() {
    let folder = TempDir::new().unwrap();
    let store = SqliteStore::open(folder.path().join("memory.db")).await.unwrap();
    let user = UserId::new("ana").unwrap();
    let pragma = async |text| sqlx::raw_sql(text).execute(&store.database.writer).await.unwrap();
    store.commit(&user, &batch(0, 100)).await.unwrap();

    // SQLite raises this limit to the present size of the file.
    pragma("PRAGMA max_page_count = 1").await;
    let large = batch(1, 50_000);
    let enqueued = store.enqueue(&user, JobId::generate(), &"x".repeat(50_000)).await;
    for error in [store.commit(&user, &large).await.unwrap_err(), enqueued.unwrap_err()] {
        assert_eq!(error.fault(), Fault::Passing);
        assert!(error.to_string().contains("disk is full"), "{error}");
    }
    assert_eq!(count(&store, &user).await, 1);
    assert_eq!(store.claim(Duration::ZERO).await.unwrap(), None);

    pragma("PRAGMA max_page_count = 1000000").await;
    assert_eq!(store.commit(&user, &large).await.unwrap(), 2);
    assert_eq!(count(&store, &user).await, 2);
}

#[tokio::test]
async fn indexes_stay_within_their_limit_and_come_back_when_needed() {
    let folder = TempDir::new().unwrap();
    let store = SqliteStore::open(folder.path().join("memory.db")).await.unwrap();
    store.set_index_limit(2_000_000);
    let users: Vec<_> = (0..10).map(|number| UserId::new(&number.to_string()).unwrap()).collect();
    // Small indexes count for more than they hold, so that their number is bounded too.
    for (user, &bytes) in users.iter().zip([10, 600_000].iter().cycle()) {
        store.commit(user, &batch(0, bytes)).await.unwrap();
    }
    for user in users.iter().chain(&users) {
        assert_eq!(count(&store, user).await, 1);
        assert!(store.indexes.loaded() <= 3);
    }
    assert!(store.indexes.loaded() >= 2);

    store.set_index_limit(0);
    assert_eq!(count(&store, &users[0]).await, 1);
    assert_eq!(store.indexes.loaded(), 1);
}

#[tokio::test]
async fn a_search_reaches_the_revision_that_its_caller_has_seen() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("memory.db");
    let store = SqliteStore::open(&path).await.unwrap();
    let other = SqliteStore::open(&path).await.unwrap();
    store.bind(&Binding::new("first", 1)).await.unwrap();
    let user = UserId::new("ana").unwrap();
    let search = async |seen| {
        let mut search = Search::new(vec![1.0], vec![], 100);
        search.seen = Some(seen);
        store.search(&user, &search).await.map(|found| (found.revision, found.candidates.len()))
    };
    for revision in 1..=2 {
        other.commit(&user, &batch(revision - 1, 10)).await.unwrap();
        assert_eq!(search(revision).await.unwrap(), (revision, revision as usize));
    }
    other.erase(&user).await.unwrap();
    assert_eq!(search(3).await.unwrap(), (3, 0));

    // Catching up to the fourth revision also brings the fifth, of another embedder.
    other.commit(&user, &batch(3, 10)).await.unwrap();
    other.rebind(&Binding::new("second", 1)).await.unwrap();
    other.commit(&user, &batch(4, 10)).await.unwrap();
    assert!(matches!(search(4).await, Err(Error::EmbedderMismatch { .. })));
}

#[tokio::test]
async fn a_writer_loads_only_the_facts_until_somebody_recalls() {
    let folder = TempDir::new().unwrap();
    let store = SqliteStore::open(folder.path().join("memory.db")).await.unwrap();
    let user = UserId::new("ana").unwrap();
    let mut similar = Search::new(vec![1.0], vec![], 100);
    (similar.filter.kind, similar.facts_suffice) = (Some(Kind::Fact), true);
    let indexed = async || store.search(&user, &similar).await.unwrap().statistics.memories;

    for (revision, kind) in (0..).zip([Kind::Fact, Kind::Message, Kind::Fact, Kind::Message]) {
        let mut batch = batch(revision, 10);
        batch.put[0].kind = kind;
        store.commit(&user, &batch).await.unwrap();
        assert_eq!(indexed().await, revision / 2 + 1);
    }
    assert_eq!(count(&store, &user).await, 4);
    assert_eq!((indexed().await, store.indexes.loaded()), (4, 1));
}

#[tokio::test]
async fn a_revision_writes_no_more_for_a_long_history() {
    let folder = TempDir::new().unwrap();
    let store = SqliteStore::open(folder.path().join("memory.db")).await.unwrap();
    let changes = async || -> i64 {
        let query = sqlx::query_scalar("SELECT total_changes()");
        query.fetch_one(&store.database.writer).await.unwrap()
    };
    let mut written = Vec::new();
    for versions in [20, 2_004] {
        let (user, mut first) = (UserId::new(&versions.to_string()).unwrap(), batch(0, 10));
        let version = first.put[0].current().clone();
        first.put[0].versions.resize(versions, version.clone());
        store.commit(&user, &first).await.unwrap();

        let (before, mut second) = (changes().await, Batch::new(1));
        second.put = first.put;
        second.put[0].versions.push(version);
        store.commit(&user, &second).await.unwrap();
        written.push(changes().await - before);
    }
    assert!(written[1] <= written[0] + 1, "rows changed: {written:?}");
    let largest = sqlx::query_scalar::<_, i64>("SELECT max(length(body)) FROM cells");
    assert!(largest.fetch_one(&store.database.readers).await.unwrap() < 2_048);
}
