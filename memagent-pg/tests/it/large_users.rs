//! Approximate indexes, and who is spared them.

use memagent_core::store::{Binding, Entry, Search};
use memagent_core::{Kind, MemoryId, UserId, VectorStore, terms};
use memagent_pg::{PgOptions, PgStore};
use memagent_testbed::Database;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sqlx::{Connection, Executor, PgConnection};

use crate::support::{eventually, fact, fresh, put, sql, user};

const WIDTH: usize = 6;
const INDEXES: &str = "SELECT relname::text FROM pg_index JOIN pg_class ON oid = indexrelid
                       WHERE relname LIKE 'nearest%' AND indisvalid";

/// Returns a unit vector in a cloud around `centre` on every axis.
fn vector(rng: &mut StdRng, centre: f32) -> Vec<f32> {
    let vector: Vec<f32> = (0..WIDTH).map(|_| centre + rng.random_range(-1.0..1.0)).collect();
    let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
    vector.iter().map(|x| x / length).collect()
}

fn soups(rng: &mut StdRng, count: usize, centre: f32) -> Vec<Entry> {
    (0..count).map(|_| fact("soup", vector(rng, centre))).collect()
}

async fn open(database: &Database, index_from: Option<u32>) -> PgStore {
    let mut options = PgOptions::default();
    options.index_from = index_from;
    let store = PgStore::connect_with(&database.url(), options).await.unwrap();
    store.bind(&Binding::new("test", WIDTH)).await.unwrap();
    store
}

async fn ids(store: &PgStore, user: &UserId, search: &Search) -> Vec<MemoryId> {
    let found = store.search(user, search).await.unwrap();
    let mut ids: Vec<_> = found.candidates.iter().map(|candidate| candidate.memory.id).collect();
    ids.sort();
    ids
}

/// A shared index would fill a small user's answer with a large user's rows, then filter them out.
#[tokio::test]
async fn a_large_users_index_does_not_starve_a_small_user() {
    let (store, database) = fresh().await;
    store.bind(&Binding::new("test", WIDTH)).await.unwrap();
    let (large, small, mut rng) = (user("large"), user("small"), StdRng::seed_from_u64(1));
    for _ in 0..20 {
        put(&store, &large, soups(&mut rng, 1_000, 1.0)).await;
    }
    let mut own = soups(&mut rng, 6, -1.0);
    put(&store, &small, own.clone()).await;
    eventually(&database.url(), INDEXES, &["nearest_1_6"]).await;
    sql(&database.url(), "ANALYZE memagent.pieces").await;

    let mut search = Search::new(vector(&mut rng, 1.0), terms("soup"), 5);
    search.keyword = 0;
    let cosine = |entry: &Entry| -> f32 {
        entry.current().vectors[0].iter().zip(&search.vector).map(|(a, b)| a * b).sum()
    };
    own.sort_by(|a, b| cosine(b).total_cmp(&cosine(a)));
    let mut want: Vec<_> = own[..5].iter().map(|entry| entry.id).collect();
    want.sort();
    assert_eq!(ids(&store, &small, &search).await, want);

    let exact = open(&database, None).await;
    assert_eq!(ids(&store, &large, &search).await, ids(&exact, &large, &search).await);
    // A connection reports what it scanned as it closes.
    store.close().await;
    let scans =
        "SELECT idx_scan::text FROM pg_stat_user_indexes WHERE indexrelname = 'nearest_1_6'";
    eventually(&database.url(), scans, &["1"]).await;
}

#[tokio::test]
async fn a_narrow_filter_is_not_starved_by_the_index() {
    let database = Database::create().await;
    let (store, ana, mut rng) =
        (open(&database, Some(1_000)).await, user("ana"), StdRng::seed_from_u64(2));
    let mut distant = soups(&mut rng, 5, -1.0);
    distant.iter_mut().for_each(|entry| entry.kind = Kind::Message);
    put(&store, &ana, [soups(&mut rng, 1_000, 1.0), distant.clone()].concat()).await;
    eventually(&database.url(), INDEXES, &["nearest_1_6"]).await;

    let mut search = Search::new(vector(&mut rng, 1.0), Vec::new(), 5);
    search.filter.kind = Some(Kind::Message);
    assert_eq!(ids(&store, &ana, &search).await, Vec::from_iter(distant.iter().map(|e| e.id)));
}

#[tokio::test]
async fn a_build_blocks_no_write_and_is_redone_if_it_dies() {
    let database = Database::create().await;
    let (url, ana, mut rng) = (database.url(), user("ana"), StdRng::seed_from_u64(3));
    let writer = open(&database, None).await;
    put(&writer, &ana, soups(&mut rng, 10, 1.0)).await;
    // A build waits for writers that were there first, so this one holds it at its start.
    let mut holder = PgConnection::connect(&url).await.unwrap();
    holder.execute("BEGIN; LOCK memagent.pieces IN ROW EXCLUSIVE MODE").await.unwrap();

    let (builder, rival) = (open(&database, Some(10)).await, open(&database, Some(10)).await);
    let meanwhile = async {
        let builds = "FROM pg_stat_progress_create_index WHERE datname = current_database()";
        let phase = format!("SELECT phase {builds}");
        eventually(&url, &phase, &["waiting for writers before build"]).await;
        put(&writer, &ana, soups(&mut rng, 1, 1.0)).await;
        rival.update_indexes().await.unwrap();
        sql(&url, &format!("SELECT pg_cancel_backend(pid)::text {builds}")).await;
    };
    assert!(tokio::join!(builder.update_indexes(), meanwhile).0.is_err());
    holder.close().await.unwrap();
    assert!(sql(&url, INDEXES).await.is_empty());
    rival.update_indexes().await.unwrap();
    assert_eq!(sql(&url, INDEXES).await, ["nearest_1_6"]);

    writer.erase(&ana).await.unwrap();
    eventually(&url, INDEXES, &[]).await;
}

/// A connection keeps its plans while a new table fills, however large one user grows.
#[tokio::test]
async fn a_plan_made_for_an_empty_table_finds_a_memory_by_its_key() {
    let (_store, database) = fresh().await;
    let explain = "SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan;
                   PREPARE remove (bigint, uuid) AS
                       DELETE FROM memagent.memories WHERE owner = $1 AND id = $2;
                   EXPLAIN EXECUTE remove (1, gen_random_uuid())";
    let plan = sql(&database.url(), explain).await.concat();
    assert!(plan.contains("memories_pkey"), "{plan}");
}
