//! An application that uses the released library widely, on parts of its own.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use futures::TryStreamExt;
use memagent::http::{Accounts, Client, Limits, Service};
use memagent::index::Index;
use memagent::store::{self, Entry, Indexed};
use memagent::{
    Agent, CacheStatus, ChatModel, Clear, Database, Edit, Embedder, Engine, EngineBuilder, Error,
    Expiry, Fate, Fault, Filter, Forget, Forwarded, ImportFormat, Ingest, JobStatus, Kind, List,
    LlmArbiter, LlmExtractor, LlmScorer, MemoryApi, MemoryId, Message, NewFact, Order, Outcome,
    Query, ReplyEvent, RuleArbiter, RuleExtractor, RuleScorer, Saving, Thresholds, Tool, ToolSpec,
    Turn, Upkeep, UserId, Version, anthropic, limits, local, mcp, postgres, qwen, redis, sqlite,
};
use memagent_core::testkit::WordEmbedder;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::listen;
use super::parts::{Buckets, Echo, Notes, OldApi};
use super::stores::{OldCache, OldStore};
use crate::stores::{Clock, Store, recalled, stored, time};

const PASSWORD: &str = "a long passphrase";

pub(super) fn builder(store: &Arc<OldStore>) -> EngineBuilder {
    Engine::builder(store.clone(), Arc::new(Buckets))
        .queue(store.clone())
        .cache(Arc::new(OldCache::default()))
        .extractor(Arc::new(Notes))
        .scorer(Arc::new(Notes))
        .arbiter(Arc::new(Notes))
}

async fn engine() -> Engine {
    builder(&Arc::default()).build().await.unwrap()
}

#[tokio::test]
async fn a_fact_is_stored_revised_edited_undone_and_deleted() -> memagent::Result<()> {
    let ana = engine().await.user("ana")?;
    let fact = NewFact::new("I live in Porto").at(time("2021-01-01")).expiry(Expiry::Never);
    let first = ana.remember(fact.fields(&json!({ "topic": "home" }))?).await?;
    let id = first.memory.id;
    assert_eq!((first.outcome, first.memory.importance), (Outcome::Created, 0.75));
    assert_eq!(first.memory.fields::<Value>()?, json!({ "topic": "home" }));
    assert!(!first.embedding_preview.is_empty() && !first.memory.is_outdated());
    assert_eq!(ana.remember("I live in Porto").await?.outcome, Outcome::Duplicate);

    let moved = ana.remember(String::from("I live in Ghent")).await?;
    assert_eq!((moved.outcome, moved.memory.id, moved.memory.version), (Outcome::Updated, id, 2));
    assert_eq!(ana.history(id).await?[1].reason, "its last word");
    let then = Query::new("where do I live?").as_of(time("2022-01-01")).top_k(1);
    assert_eq!(recalled(&ana, then).await, ["I live in Porto"]);

    let mut query = Query::new("where do I live?").profile(1).explain();
    (query.order, query.min_similarity, query.max_tokens) = (Order::Relevance, None, Some(500));
    let recall = ana.recall(query.filter(Filter::of(Kind::Fact))).await?;
    let hit = &recall.memories[0];
    assert!(recall.context().starts_with("- I live in Ghent"), "{}", recall.context());
    assert!(hit.similarity > 0.0 && hit.score.is_finite() && !hit.outdated);
    assert!(hit.explanation.iter().any(|part| !part.signal.is_empty() && part.contribution != 0.0));

    assert_eq!(ana.edit(id, Edit::content("I live in Riga")).await?.content, "I live in Riga");
    assert_eq!(ana.undo(id).await?.content, "I live in Ghent");
    assert_eq!(ana.delete(id).await?.id, id);
    assert!(matches!(ana.get(id).await, Err(Error::NotFound(_))));
    Ok(())
}

#[tokio::test]
async fn messages_are_ingested_queued_exported_and_erased() -> memagent::Result<()> {
    let engine = engine().await;
    let ida = engine.memory_of(UserId::new("shop")?.with_end_user("ida")?);
    let said = Message::user("Note: I keep bees").speaker("Ida").at(time("2024-03-05")).id("m1");
    let ingest = Ingest::new([said, Message::assistant("Noted.")]).session("s1");
    let ingested = ida.ingest(ingest.clone()).await?;
    assert_eq!((ingested.messages, &*ingested.facts[0].memory.content), (2, "I keep bees"));
    assert_eq!(
        ida.ingest(Ingest::new(ingest.messages.into_iter().take(1)).session("s1")).await?.messages,
        0
    );

    let job = ida.enqueue(vec![Message::user("Note: My cat is called Miso")]).await?;
    assert_eq!(engine.backlog().await?.pending, 1);
    engine.drain().await?;
    let job = ida.job(job).await?;
    assert_eq!((job.status, job.attempts, job.facts.len()), (JobStatus::Done, 1, 1));
    assert_eq!(ida.jobs(Some(JobStatus::Done), 10).await?.len(), 1);
    assert!(ida.retry_job(job.id).await.is_err());
    engine.start_worker().stop().await;

    let file: String = ida.export().try_collect().await?;
    let copy = engine.user("copy")?;
    let report = copy.import(Cursor::new(file), |_| ()).await?;
    assert_eq!((report.format, report.facts, report.messages), (ImportFormat::Memagent, 2, 3));
    assert_eq!((report.skipped, report.error_count, report.errors.len()), (0, 0, 0));

    let mut clear = Clear::default();
    clear.session_id = Some("s1".into());
    copy.clear(clear).await?;
    assert_eq!(stored(&copy, Kind::Fact).await, ["My cat is called Miso"]);
    copy.clear(Clear::default()).await?;
    assert!(copy.list(List::default()).await?.memories.is_empty());

    assert_eq!(engine.end_users("shop", None, 10).await?, ["ida"]);
    assert!(engine.is_in_use("shop").await?);
    engine.erase_account(ida.id().account()).await?;
    assert!(!engine.is_in_use("shop").await?);
    Ok(())
}

#[tokio::test]
async fn its_queue_takes_jobs_beside_one_of_the_projects_stores() -> memagent::Result<()> {
    let engine = Engine::builder(Arc::new(memagent::InMemoryStore::new()), Arc::new(Buckets));
    let ana = engine.queue(Arc::new(OldStore::default())).build().await?.user("ana")?;
    let id = ana.enqueue(vec![Message::user("I row.")]).await?;
    assert_eq!(ana.job(id).await?.status, JobStatus::Queued);
    Ok(())
}

#[tokio::test]
async fn facts_expire_and_the_store_moves_to_another_embedder() -> memagent::Result<()> {
    let (store, clock) = (Arc::default(), Clock::default());
    let engine = clock.drive(builder(&store)).thresholds(Thresholds::default()).build().await?;
    assert_eq!(
        (engine.embedding_model(), engine.health().await?),
        ("old/buckets", CacheStatus::Ok)
    );
    let ana = engine.user("ana")?;
    ana.remember(NewFact::new("It is raining").importance(0.1)).await?;
    ana.ingest(vec![Message::user("Note: I keep bees")]).await?;
    clock.advance(TimeDelta::days(2));

    let mut forget = Forget::default();
    (forget.batch_size, forget.dry_run) = (5, true);
    let report = ana.forget(forget).await?;
    assert_eq!((report.reviewed, report.decisions[0].verdict), (1, Fate::Delete));
    let mut upkeep = Upkeep::default();
    (upkeep.forget, upkeep.message_retention) = (true, Some(Duration::from_secs(60)));
    let report = engine.upkeep(&upkeep).await?;
    assert_eq!((report.facts_deleted, report.facts_kept, report.messages_deleted), (1, 0, 1));

    let words = Arc::new(WordEmbedder::new(32).named("test/other"));
    let refusal = Engine::builder(store.clone(), words.clone()).build().await;
    assert!(matches!(refusal, Err(Error::EmbedderMismatch { .. })));
    assert_eq!(memagent::reembed(&*store, words.clone(), |_, _| ()).await?, 1);
    let ana = Engine::builder(store, words).build().await?.user("ana")?;
    assert_eq!(recalled(&ana, "bees").await, ["I keep bees"]);
    Ok(())
}

#[tokio::test]
async fn an_agent_replies_streams_and_forwards_through_a_wrapper() -> memagent::Result<()> {
    let engine = engine().await;
    let memory = Arc::new(OldApi(engine.user("ana")?));
    memory.remember("I keep bees".into()).await?;
    let spec = ToolSpec::new("shout", "Shouts a word.", json!({ "type": "object" }));
    let shout = Tool::with_spec(spec, |arguments: Value| async move {
        arguments["word"].as_str().map(str::to_uppercase).ok_or("no word")
    });
    let agent = Agent::new(Arc::new(Echo))
        .allow_models(["other"])
        .saving(Saving::Background)
        .system_prompt("Be brief. {user_info}")
        .tool(shout)
        .max_steps(3);
    assert_eq!((agent.model(), agent.models().count()), (Some("old/echo"), 2));

    let turn = Turn::new("Do I keep bees?\nNote: I like tea").session("s").keep_messages();
    let reply = agent.reply(&*memory, turn.history([Message::assistant("Hello.")])).await?;
    assert!(reply.text.contains("I keep bees") && reply.text.contains("TEA"), "{}", reply.text);
    assert!(reply.context_injected && reply.extraction_pending && reply.job_id.is_some());
    engine.drain().await?;
    assert_eq!(stored(&memory.0, Kind::Fact).await, ["I keep bees", "I like tea"]);

    let events: Vec<_> = agent.stream(memory.clone(), "bees").await?.try_collect().await?;
    assert!(matches!(
        events[..],
        [ReplyEvent::Memories { .. }, ReplyEvent::Delta(_), .., ReplyEvent::Done(_)]
    ));

    let body = json!({ "messages": [{ "role": "user", "content": "Do I have bees?" }] });
    let answer = agent.forward(&*memory, serde_json::from_value(body).unwrap()).await?;
    let Forwarded::Whole(answer) = answer else { panic!("{answer:?}") };
    assert!(answer["choices"][0]["message"]["content"].to_string().contains("I keep bees"));
    Ok(())
}

#[tokio::test]
async fn mcp_tools_work_through_a_wrapper() {
    let ana = engine().await.user("ana").unwrap();
    let (client, server) = tokio::io::duplex(1 << 16);
    let ((input, output), (replies, mut calls)) =
        (tokio::io::split(server), tokio::io::split(client));
    tokio::spawn(mcp::Tools::new(Arc::new(OldApi(ana.clone()))).serve(input, output));
    let mut replies = BufReader::new(replies).lines();

    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let remember = json!({ "name": "remember", "arguments": { "content": "I keep bees" } });
    let recall = json!({ "name": "recall", "arguments": { "query": "bees" } });
    let mut last = String::new();
    for (id, (method, params)) in
        [("initialize", hello), ("tools/call", remember), ("tools/call", recall)].iter().enumerate()
    {
        let call = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        calls.write_all(format!("{call}\n").as_bytes()).await.unwrap();
        last = replies.next_line().await.unwrap().unwrap();
    }
    assert!(last.contains("I keep bees"), "{last}");
    assert_eq!(stored(&ana, Kind::Fact).await, ["I keep bees"]);
}

#[tokio::test]
async fn the_service_runs_on_them_for_logins_keys_and_end_users() -> memagent::Result<()> {
    let store = Arc::default();
    let engine = builder(&store).build().await?;
    let mut limits = Limits::default();
    (limits.reads, limits.writes, limits.bulk_writes, limits.chats) = (64, 64, 8, 8);
    (limits.buffered_bytes, limits.body_timeout) = (1 << 24, Duration::from_secs(300));
    let service = Service::builder(engine.clone(), store.clone())
        .jwt_secret("a secret of more than thirty-two bytes")
        .token_lifetime(Duration::from_secs(3_600))
        .allowed_origins(["https://example.com"])
        .registration(true)
        .agent(Agent::new(Arc::new(Echo)))
        .limits(limits)
        .metrics(false)
        .mount(mcp::router(["https://example.com"]))
        .build()
        .await?;
    let _: axum::Router = service.memory_router();
    let client = Client::new(&listen(service.agent_router()).await)?;
    client.health().await?;
    let shop = client.register("shop", PASSWORD).await?;

    let accounts = Accounts::new(engine.clone(), store);
    let made = accounts.create_key("shop", "backend", true).await?;
    let ida = client.with_token(&made.secret)?.with_end_user("ida")?;
    let id = ida.remember("I keep bees".into()).await?.memory.id;
    ida.edit(id, Edit::content("I keep hens")).await?;
    assert_eq!((ida.undo(id).await?.content, ida.get(id).await?.id), ("I keep bees".into(), id));
    assert!(ida.history(id).await?.len() >= 2);
    let reply = ida.chat("Do I keep bees?").await?;
    assert!(reply.text.contains("I keep bees"), "{}", reply.text);
    engine.drain().await?;
    assert_eq!(ida.job(reply.job_id.unwrap()).await?.status, JobStatus::Done);
    assert_eq!(ida.forget(Forget::default()).await?.reviewed, 0);
    assert!(shop.list(List::default()).await?.memories.is_empty());
    ida.clear(Clear::default()).await?;

    assert_eq!(accounts.keys("shop").await?[0].id, made.key.id);
    accounts.revoke_key("shop", made.key.id).await?;
    assert!(matches!(ida.recall("bees".into()).await, Err(Error::Unauthorized(_))));
    accounts.set_password("shop", "another long passphrase").await?;
    client.login("shop", "another long passphrase").await?.delete_account().await?;
    assert!(accounts.list().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn the_projects_own_parts_are_made_as_they_were() -> memagent::Result<()> {
    let folder = Store::sqlite().await.folder;
    let file = sqlite::SqliteStore::open(folder.path().join("memory.db")).await?;
    file.set_index_limit(1 << 20);
    file.backup(folder.path().join("copy.db")).await?;
    file.close().await;
    let database = Database::open_existing(folder.path().join("copy.db")).await?;
    assert!(database.as_sqlite().is_some() && database.accounts().accounts().await?.is_empty());

    let (embedder, model): (Arc<dyn Embedder>, Arc<dyn ChatModel>) =
        (Arc::new(Buckets), Arc::new(Echo));
    let rules = Arc::new(RuleExtractor::new(embedder.clone()));
    let engine = database
        .engine(embedder.clone())
        .chat_model(model.clone())
        .extractor(Arc::new(LlmExtractor::new(model.clone()).prompt("Extract.").fallback(rules)))
        .scorer(Arc::new(LlmScorer::new(model.clone()).prompt("Score.")))
        .arbiter(Arc::new(LlmArbiter::new(model).prompt("Judge.").review_prompt("Review.")))
        .scorer(Arc::new(RuleScorer::new(embedder.clone())))
        .arbiter(Arc::new(RuleArbiter::new(embedder)))
        .cache(Arc::new(memagent::InMemoryCache::with_limit(1 << 20)))
        .build()
        .await?;
    assert_eq!(engine.user("ana")?.remember("I live in Porto.").await?.outcome, Outcome::Created);

    let server = Store::postgres().await;
    let mut options = postgres::PgOptions::default();
    (options.max_connections, options.index_from) = (2, None);
    let store = postgres::PgStore::connect_with(&server.url, options).await?;
    store.update_indexes().await?;
    store.close().await;
    let cache = redis::RedisCache::new(&memagent_testbed::redis_url())?;
    let cache = cache.timeout(Duration::from_secs(60)).prefix("release");
    assert_eq!(memagent::Cache::get(&cache, &UserId::new("ana")?, "absent").await?, None);

    // Nothing is called: making a model only checks its settings.
    let endpoint = qwen::Endpoint::qwen("key").timeout(Duration::from_secs(5)).retries(0);
    assert_eq!(endpoint.chat(endpoint.default_chat_model())?.model(), "qwen/qwen-plus");
    let sized = qwen::Endpoint::openai("").api_key("key").embedder("m@8")?.batch_size(4);
    assert_eq!((sized.model(), sized.dimensions()), ("openai/m@8", Some(8)));
    let ollama = qwen::Endpoint::ollama();
    assert_eq!(
        ollama.embedder(ollama.default_embedding_model())?.model(),
        "ollama/nomic-embed-text"
    );
    assert!(anthropic::Endpoint::new("key").chat(anthropic::DEFAULT_MODEL).is_ok());
    let hub = local::Hub::default().cache(folder.path()).token("token").offline(true);
    let absent = local::LocalEmbedder::load(local::DEFAULT_MODEL, &hub).await;
    assert!(matches!(absent, Err(Error::Provider { fault: Fault::Permanent, .. })));
    Ok(())
}

#[test]
fn the_functions_and_constants_are_where_they_were() -> memagent::Result<()> {
    let day = memagent::parse_time("2024-03-05")?;
    assert!(memagent::parse_until("2024-03-05")? > day);
    assert_eq!(memagent::expires_at(0.4, day), Some(day + TimeDelta::days(7)));
    assert_eq!(memagent::terms("Bees"), memagent::terms("bee"));
    assert!(!memagent::mask_secrets("My password is hunter2!x").contains("hunter2"));
    assert!(store::bm25(store::idf(1, 10), 1, 5, 5.0) > 0.0);
    assert_eq!((store::BM25_K1, "fact".parse::<Kind>()?.as_str()), (1.2, "fact"));

    // A limit may rise. If it fell, input that was accepted would be refused.
    for (limit, released) in [
        (limits::TEXT_BYTES, 64 << 10),
        (limits::METADATA_BYTES, 16 << 10),
        (limits::METADATA_DEPTH, 32),
        (limits::NAME_BYTES, 256),
        (limits::MESSAGES, 1_000),
        (limits::REQUEST_BYTES, 8 << 20),
        (limits::TOP_K, 200),
        (limits::PAGE, 1_000),
        (limits::FACTS_PER_MESSAGE, 3),
    ] {
        assert!(limit >= released);
    }

    let first = Indexed::new(Version::new("I keep bees", day, "said"), vec![vec![1.0, 0.0]]);
    let entry = Entry::new(MemoryId::generate(), Kind::Fact, first, day);
    assert!(Filter::of(Kind::Fact).matches(&entry.memory()));
    assert_eq!(entry.memory_as_of(Some(day)), Some(entry.view(&entry.current().version, 1)));
    let mut index = Index::new();
    index.put(&entry);
    assert!(index.bytes() > 0);
    index.remove(entry.id.to_string().parse()?);

    let wait = Some(Duration::from_secs(3));
    let error = Error::provider("old", Fault::Passing, "it is down").with_retry_after(wait);
    assert_eq!((error.fault(), error.retry_after()), (Fault::Passing, wait));
    assert_eq!(Error::backend("old", Fault::Permanent, "no table").to_string(), "old: no table");
    Ok(())
}
