//! The indexes in memory: loading them once, keeping them current, and bounding their size.

use std::sync::{Arc, Mutex};

use lru::LruCache;
use memagent_core::Kind;
use memagent_core::store::{Found, Revision, Search};
use tokio::sync::{OwnedRwLockReadGuard, RwLock};
use tokio::task::spawn_blocking;

use crate::database::Database;
use crate::error::Attempt;
use crate::feed::{Extent, Feed, Follower, follow};
use crate::lock;

const DEFAULT_LIMIT: usize = 512 * 1024 * 1024;
/// Every index counts as at least this large. A smaller one loads again in a millisecond or two, so
/// keeping many thousands of them would buy little.
const LEAST_BYTES: usize = 512 * 1024;
/// An index up to this size is searched in a millisecond or two, without changing threads.
const SEARCHED_INLINE: usize = 48 * 1024 * 1024;
/// The same for freeing one.
const FREED_INLINE: usize = 4 * 1024 * 1024;

type Resident = Arc<RwLock<Follower>>;

impl Follower {
    fn has_reached(&self, revision: Revision) -> bool {
        self.revision() >= Some(revision)
    }

    fn search(&self, search: &Search) -> Found {
        let mut found = self.index.search(search);
        found.revision = self.revision().unwrap_or_default();
        found
    }
}

#[derive(Default)]
pub(crate) struct Indexes(Mutex<Shelf>);

struct Shelf {
    /// Each user's index, and its size when it last caught up.
    residents: LruCache<Feed, (Resident, usize)>,
    bytes: usize,
    limit: usize,
}

impl Default for Shelf {
    fn default() -> Self {
        Self { residents: LruCache::unbounded(), bytes: 0, limit: DEFAULT_LIMIT }
    }
}

impl Shelf {
    fn remove(&mut self, feed: Feed) {
        let Some((resident, bytes)) = self.residents.pop(&feed) else { return };
        self.bytes -= bytes;
        if bytes > FREED_INLINE {
            spawn_blocking(move || drop(resident));
        }
    }

    /// Chooses the index for a search. A writer needs only the facts, so an import of any length
    /// holds no message in memory; once a recall has loaded everything, that index serves both.
    fn choose(&mut self, user: i64, needed: Extent) -> (Feed, Resident) {
        let [facts, whole, histories] = feeds(user);
        let feed = match needed {
            Extent::Facts if !self.residents.contains(&whole) => facts,
            Extent::Facts | Extent::Entries => whole,
            Extent::Histories => histories,
        };
        if feed == whole {
            self.remove(facts);
        }
        (feed, self.residents.get_or_insert(feed, Default::default).0.clone())
    }

    /// Records the size of an index, and drops idle ones until all fit.
    fn resize(&mut self, feed: Feed, resident: &Resident, bytes: usize) {
        if let Some((shelved, before)) = self.residents.get_mut(&feed)
            && Arc::ptr_eq(shelved, resident)
        {
            self.bytes = self.bytes - *before + bytes;
            *before = bytes;
        }
        while self.bytes > self.limit {
            let mut oldest_first = self.residents.iter().rev();
            let idle = oldest_first.find(|(_, (resident, _))| Arc::strong_count(resident) == 1);
            let Some((&feed, _)) = idle else { break };
            self.remove(feed);
        }
    }
}

fn feeds(user: i64) -> [Feed; 3] {
    [Extent::Facts, Extent::Entries, Extent::Histories].map(|extent| Feed { user, extent })
}

/// Returns the least that an index must hold to answer a search.
async fn needed(database: &Database, user: i64, search: &Search) -> Attempt<Extent> {
    if search.as_of.is_some() {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM chapters WHERE user = ?)");
        if query.bind(user).fetch_one(&database.readers).await? {
            return Ok(Extent::Histories);
        }
    }
    let only_facts = search.facts_suffice && search.filter.kind == Some(Kind::Fact);
    Ok(if only_facts { Extent::Facts } else { Extent::Entries })
}

impl Indexes {
    pub(crate) fn set_limit(&self, bytes: usize) {
        lock(&self.0).limit = bytes;
    }

    pub(crate) fn remove(&self, user: i64) {
        feeds(user).into_iter().for_each(|feed| lock(&self.0).remove(feed));
    }

    #[cfg(test)]
    pub(crate) fn loaded(&self) -> usize {
        lock(&self.0).residents.len()
    }

    /// Searches a user's memory at `revision` or later.
    pub(crate) async fn search(
        self: &Arc<Self>,
        database: &Arc<Database>,
        user: i64,
        revision: Revision,
        search: &Search,
    ) -> Attempt<Found> {
        let needed = needed(database, user, search).await?;
        let (feed, shared) = lock(&self.0).choose(user, needed);
        let mut resident = shared.clone().read_owned().await;
        if !resident.has_reached(revision) {
            drop(resident);
            // As a task of its own, a load outlasts an impatient caller and serves the next one.
            let (indexes, database) = (self.clone(), database.clone());
            let load = async move { indexes.catch_up(&database, feed, shared, revision).await };
            resident = tokio::spawn(load).await??;
        }
        if resident.index.bytes() <= SEARCHED_INLINE {
            return Ok(resident.search(search));
        }
        let search = search.clone();
        Ok(spawn_blocking(move || resident.search(&search)).await?)
    }

    /// Makes sure that what was removed up to `revision` is in this process's memory no longer.
    pub(crate) async fn expel_removed(&self, database: &Database, user: i64, revision: Revision) {
        let [facts, whole, histories] = feeds(user);
        // Catching up would read whole histories, which is what chapters spare a write.
        lock(&self.0).remove(histories);
        for feed in [facts, whole] {
            let shared = lock(&self.0).residents.peek(&feed).map(|(shared, _)| shared.clone());
            if let Some(shared) = shared {
                // An index that fails to catch up is dropped, which expels the text just as well.
                let _ = self.catch_up(database, feed, shared, revision).await;
            }
        }
    }

    async fn catch_up(
        &self,
        database: &Database,
        feed: Feed,
        shared: Resident,
        revision: Revision,
    ) -> Attempt<OwnedRwLockReadGuard<Follower>> {
        let resident = shared.clone().write_owned().await;
        // Callers that raced for the lock find the work done.
        if resident.has_reached(revision) {
            return Ok(resident.downgrade());
        }
        let resident =
            follow(database, feed, resident).await.inspect_err(|_| self.remove(feed.user))?;
        lock(&self.0).resize(feed, &shared, resident.index.bytes().max(LEAST_BYTES));
        Ok(resident.downgrade())
    }
}
