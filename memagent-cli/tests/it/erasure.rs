//! Erasing an account, an end user or a scope while two server processes write to it.

use std::time::Duration;

use futures::future::join_all;
use memagent::http::Client;
use memagent::{Clear, Error, ImportOptions, Ingest, List, MemoryApi, Message, NewFact, UserId};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;

use crate::server::{PATIENCE, Server, memagent, provider};
use crate::stores::{Store, on_stores};

on_stores! {
    [sqlite postgres]:
    no_text_outlives_its_account_on_two_replicas
    a_replica_that_dies_while_writing_brings_no_text_back
    an_import_on_another_replica_ends_with_its_end_user_or_scope
    an_end_user_with_only_a_receipt_goes_with_the_account
}

const WRITERS: usize = 8;
/// How many end users a writer takes in turn, which bounds what there is to erase.
const USERS_EACH: usize = 7;

/// Writes in each way in turn until it is refused, and returns why.
async fn write(account: Client, writer: usize, written: &watch::Sender<usize>) -> Error {
    let mut turn = writer;
    loop {
        turn += 1;
        let user = account.with_end_user(&format!("{writer}-{}", turn % USERS_EACH)).unwrap();
        let (text, mut in_slot) = ("I live in Porto.", NewFact::from("The port is 8080"));
        in_slot.slot = Some("port".into());
        let outcome = match turn % 4 {
            0 => user.remember(text.into()).await.map(drop),
            1 => user.with_scope("work").unwrap().remember(in_slot).await.map(drop),
            2 => user.ingest(vec![Message::user(text)].into()).await.map(drop),
            _ => user.enqueue(vec![Message::user(text)].into()).await.map(drop),
        };
        match outcome {
            // The account takes writes again between its erasure and the end of its login.
            Err(Error::Rejected(_) | Error::Busy(_)) => {}
            Err(error) => return error,
            Ok(()) => written.send_modify(|count| *count += 1),
        }
    }
}

/// Deletes an account through the first of `urls` once `writes` were acknowledged, while
/// `meanwhile` runs. Returns what stopped each writer.
async fn delete_under_load(
    account: &Client,
    urls: [&str; 2],
    writes: usize,
    meanwhile: impl Future<Output = ()>,
) -> Vec<Error> {
    let written = watch::Sender::new(0);
    let writer = |number| write(account.with_url(urls[number % 2]).unwrap(), number, &written);
    let delete = async {
        written.subscribe().wait_for(|&count| count >= writes).await.unwrap();
        tokio::join!(account.delete_account(), meanwhile).0.unwrap();
    };
    let race = async { tokio::join!(join_all((0..WRITERS).map(writer)), delete).0 };
    tokio::time::timeout(PATIENCE, race).await.expect("the writers are stopped")
}

/// Checks that nobody has a memory or an unfinished job.
async fn assert_empty(store: &Store) {
    assert_eq!(store.open().await.store().users(None, None, 10).await.unwrap(), []);
}

async fn no_text_outlives_its_account_on_two_replicas(store: &Store) {
    let provider = provider().await;
    let first = Server::start(&mut memagent(store, &provider)).await;
    let second = Server::start(&mut memagent(store, &provider)).await;
    for round in 1..=4 {
        let account = first.register("shop").await;
        for error in
            delete_under_load(&account, [&first.url, &second.url], 2 * round, async {}).await
        {
            assert!(matches!(error, Error::Unauthorized(_)), "{error}");
        }
        assert_empty(store).await;
    }
}

async fn a_replica_that_dies_while_writing_brings_no_text_back(store: &Store) {
    let provider = provider().await;
    let survivor = Server::start(&mut memagent(store, &provider)).await;
    for round in 1..=3 {
        let doomed = Server::start(&mut memagent(store, &provider)).await;
        let (account, url) = (survivor.register("shop").await, doomed.url.clone());
        delete_under_load(&account, [&survivor.url, &url], 4 * round, doomed.kill()).await;
        assert_empty(store).await;
    }
    survivor.kill().await;
    assert_empty(store).await;
}

async fn an_import_on_another_replica_ends_with_its_end_user_or_scope(store: &Store) {
    let provider = provider().await;
    let eraser = Server::start(&mut memagent(store, &provider)).await;
    let account = eraser.register("shop").await;
    for part in [account.with_end_user("ana").unwrap(), account.with_scope("work").unwrap()] {
        let writer = Server::start(&mut memagent(store, &provider)).await;
        let count = async || part.list(List::default()).await.unwrap().memories.len();
        let (mut file, upload) = tokio::io::duplex(1 << 20);
        let send_and_erase = async {
            // Long enough for its format to be detected and a batch to be stored.
            let line =
                |n| format!("{}\n", json!({ "content": format!("{n} {}", "x".repeat(900)) }));
            file.write_all((0..400).map(line).collect::<String>().as_bytes()).await.unwrap();
            while count().await == 0 {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            part.clear(Clear::default()).await.unwrap();
            // The server may have refused the rest already.
            let _ = file.write_all(line(400).as_bytes()).await;
            drop(file);
        };
        let elsewhere = part.with_url(&writer.url).unwrap();
        let race = async {
            tokio::join!(elsewhere.import(upload, ImportOptions::default()), send_and_erase).0
        };
        let imported = tokio::time::timeout(PATIENCE, race).await.expect("the import ends");
        assert!(imported.is_err(), "{imported:?}");
        writer.kill().await;
        assert_eq!(count().await, 0);
    }
}

async fn an_end_user_with_only_a_receipt_goes_with_the_account(store: &Store) {
    let engine = store.engine().await;
    let ana = || engine.memory_of(UserId::new("shop").unwrap().with_end_user("ana").unwrap());
    let mut greeting = Ingest::new([Message::assistant("hello").id("1")]);
    greeting.keep_messages = false;
    ana().enqueue(greeting.clone()).await.unwrap();
    engine.drain().await.unwrap();

    engine.erase_account("shop").await.unwrap();
    assert!(ana().jobs(None, 10).await.unwrap().is_empty());
    greeting.keep_messages = true;
    assert_eq!(ana().ingest(greeting).await.unwrap().messages, 1);
}
