//! The engine: it runs the pipeline against a store and the models.

mod builder;
mod dedup;
mod draft;
mod edit;
mod embedding;
mod erase;
mod export;
mod forget;
mod handle;
mod import;
mod intake;
mod jobs;
mod overview;
mod profile;
mod recaller;
mod reembed;
mod reindex;
mod rota;
mod upkeep;
mod user_memory;
mod walk;
mod worker;
mod writer;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use chrono::{DateTime, Utc};

pub use self::builder::EngineBuilder;
use self::embedding::Documents;
use self::recaller::Recaller;
#[cfg(feature = "fit")]
pub use self::recaller::fitting as fit_ranking;
pub use self::reembed::reembed;
pub use self::upkeep::{Upkeep, UpkeepReport};
pub use self::user_memory::UserMemory;
use self::worker::Alarm;
pub use self::worker::Worker;
use self::writer::{Turns, WeakMap};
use crate::store::{Ability, Backlog, Epoch};
use crate::{
    Arbiter, Cache, CacheStatus, Embedder, Extractor, JobQueue, Masker, Reach, Result, Scorer,
    Triage, UserId, VectorStore, limits,
};

type Clock = dyn Fn() -> DateTime<Utc> + Send + Sync;

/// The memories of any number of users. Clones share one engine.
///
/// It starts nothing in the background unless [`start_worker`](Self::start_worker) is called.
#[derive(Clone)]
pub struct Engine {
    parts: Arc<Parts>,
}

struct Parts {
    store: Arc<dyn VectorStore>,
    queue: Option<Arc<dyn JobQueue>>,
    cache: Arc<dyn Cache>,
    embedder: Arc<dyn Embedder>,
    extractor: Arc<dyn Extractor>,
    scorer: Arc<dyn Scorer>,
    arbiter: Arc<dyn Arbiter>,
    triage: Arc<dyn Triage>,
    masker: Arc<dyn Masker>,
    clock: Box<Clock>,
    documents: Documents,
    recaller: Recaller,
    portraits: profile::Portraits,
    chat_model: Option<Arc<dyn crate::ChatModel>>,
    turns: Turns,
    /// For each account with live handles, whether it was erased since they were made.
    erasures: WeakMap<String, AtomicBool>,
    last_write_failed: AtomicBool,
    alarm: Alarm,
    imports: import::RunningImports,
}

impl Parts {
    fn now(&self) -> DateTime<Utc> {
        crate::text::time::stored((self.clock)())
    }
}

impl Engine {
    /// Starts building an engine on this store and embedder.
    pub fn builder(store: Arc<dyn VectorStore>, embedder: Arc<dyn Embedder>) -> EngineBuilder {
        EngineBuilder::new(store, embedder)
    }

    /// Returns the memory of the user with this name. Users need not be created first.
    ///
    /// # Errors
    ///
    /// As for [`UserId::new`].
    pub fn user(&self, name: &str) -> Result<UserMemory> {
        Ok(self.memory_of(UserId::new(name)?))
    }

    /// Returns the memory of an account or one of its end users.
    pub fn memory_of(&self, user: UserId) -> UserMemory {
        let is_erased = self.parts.erasures.get(user.account().to_owned());
        UserMemory {
            parts: self.parts.clone(),
            user,
            is_erased,
            reach: Reach::default(),
            zone: None,
            since: None,
            is_dry_run: false,
        }
    }

    /// Returns the count of erasures so far, for [`UserMemory::since`].
    ///
    /// A server reads it before it checks a write's credential, so that deleting the account stops
    /// even a request that was let in a moment earlier.
    pub async fn epoch(&self) -> Result<Epoch> {
        self.parts.store.epoch().await
    }

    /// Returns the `provider/name` of the embedder.
    pub fn embedding_model(&self) -> &str {
        self.parts.embedder.model()
    }

    /// Checks that the store answers, and takes writes again if the last one failed, and reports on the cache.
    ///
    /// # Errors
    ///
    /// The store's, if it does not. The cache never fails this.
    pub async fn health(&self) -> Result<CacheStatus> {
        let (binding, cache) = tokio::join!(self.parts.store.binding(), self.parts.cache.status());
        binding?;
        let Parts { store, last_write_failed, .. } = &*self.parts;
        if last_write_failed.load(Ordering::Relaxed) && store.supports(Ability::Fences) {
            // A fence that no write names is the smallest write that changes nobody's memory.
            store.raise_fence("health", "health").await?;
            last_write_failed.store(false, Ordering::Relaxed);
        }
        self.parts.alarm.nudge();
        Ok(cache)
    }

    /// Counts everyone's unfinished jobs.
    pub async fn backlog(&self) -> Result<Backlog> {
        match &self.parts.queue {
            Some(queue) => queue.backlog(None).await,
            None => Ok(Backlog::default()),
        }
    }

    /// Returns, in order, up to `limit` of an account's end users who have memories, after `after`.
    pub async fn end_users(
        &self,
        account: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        limits::check_count("limit", limit, limits::PAGE)?;
        let own = UserId::new(account)?;
        let first =
            if self.parts.store.supports(Ability::Scopes) { own.shared() } else { own.clone() };
        let after = after.map_or(Ok(first), |id| own.with_end_user(id))?;
        let users = self.parts.store.users(Some(account), Some(&after), limit).await?;
        Ok(users.iter().filter_map(|user| user.end_user().map(str::to_owned)).collect())
    }

    /// Tells whether an account name owns memories, itself or through its end users.
    pub async fn is_in_use(&self, account: &str) -> Result<bool> {
        Ok(!self.parts.store.users(Some(account), None, 1).await?.is_empty())
    }

    /// Erases the memories of an account and of all its end users.
    ///
    /// A [`UserMemory`] of that account which this engine gave out before can no longer write, and
    /// nothing appears from a write that began before this call, in any process.
    pub async fn erase_account(&self, account: &str) -> Result<()> {
        if let Some(is_erased) = self.parts.erasures.detach(&account.to_owned()) {
            is_erased.store(true, Ordering::SeqCst);
        }
        let own = self.memory_of(UserId::new(account)?);
        if self.parts.store.supports(Ability::Fences) {
            self.parts.store.raise_fence(account, &handle::account_fence(account)).await?;
        }
        own.erase().await?;
        // Listing everyone first keeps this from chasing, for ever, the users that later writes add.
        for user in self.parts.store.known_users(account).await? {
            self.memory_of(user).erase().await?;
        }
        Ok(())
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("embedder", &self.embedding_model()).finish_non_exhaustive()
    }
}

/// Awaits one stage of the pipeline and records how long it took.
async fn timed<T>(stage: &'static str, work: impl Future<Output = T>) -> T {
    let started = Instant::now();
    let done = work.await;
    metrics::histogram!("memagent_stage_seconds", "stage" => stage).record(started.elapsed());
    done
}

/// Checks that a model gave one answer for each question.
fn one_each<T>(judge: &str, answers: Vec<T>, questions: usize) -> Result<Vec<T>> {
    if answers.len() != questions {
        let message = format!("gave {} answers to {questions} inputs", answers.len());
        return Err(crate::Error::provider(judge, crate::Fault::Unusable, message));
    }
    Ok(answers)
}
