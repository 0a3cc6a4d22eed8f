//! A cache bounded by bytes.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use lru::LruCache;
use tokio::time::Instant;

use super::after;
use crate::{Cache, CacheStatus, Result, UserId};

const DEFAULT_BYTES: usize = 8 * 1024 * 1024;
/// What an entry costs beyond its key and value.
const OVERHEAD: usize = 256;

type Key = (UserId, Arc<str>);

/// A [`Cache`] in this process, which drops what was used least recently when it is full.
pub struct InMemoryCache {
    limit: usize,
    entries: Mutex<CachedValues>,
}

struct CachedValues {
    values: LruCache<Key, (Vec<u8>, Instant)>,
    /// The same keys in order, so that a purge visits only its user's.
    keys: BTreeSet<Key>,
    bytes: usize,
}

impl InMemoryCache {
    /// Makes a cache of at most 8 MiB.
    pub fn new() -> Self {
        Self::with_limit(DEFAULT_BYTES)
    }

    /// Makes a cache of at most this many bytes. With 0 it keeps nothing.
    pub fn with_limit(bytes: usize) -> Self {
        let entries =
            CachedValues { values: LruCache::unbounded(), keys: BTreeSet::new(), bytes: 0 };
        Self { limit: bytes, entries: Mutex::new(entries) }
    }

    fn lock(&self) -> MutexGuard<'_, CachedValues> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for InMemoryCache {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for InMemoryCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InMemoryCache").field("limit", &self.limit).finish_non_exhaustive()
    }
}

impl CachedValues {
    fn remove(&mut self, key: &Key) {
        if let Some((value, _)) = self.values.pop(key) {
            self.keys.remove(key);
            self.bytes -= weight(key, &value);
        }
    }
}

fn weight((_, key): &Key, value: &[u8]) -> usize {
    key.len() + value.len() + OVERHEAD
}

#[async_trait]
impl Cache for InMemoryCache {
    async fn get(&self, user: &UserId, key: &str) -> Result<Option<Vec<u8>>> {
        let (mut entries, key) = (self.lock(), (user.clone(), key.into()));
        if let Some((value, expiry)) = entries.values.get(&key)
            && Instant::now() < *expiry
        {
            return Ok(Some(value.clone()));
        }
        entries.remove(&key);
        Ok(None)
    }

    async fn put(&self, user: &UserId, key: &str, mut value: Vec<u8>, ttl: Duration) -> Result<()> {
        let (mut entries, key) = (self.lock(), (user.clone(), key.into()));
        entries.remove(&key);
        let bytes = weight(&key, &value);
        let Some(room) = self.limit.checked_sub(bytes) else { return Ok(()) };
        while entries.bytes > room
            && let Some(oldest) = entries.values.peek_lru().map(|(key, _)| key.clone())
        {
            entries.remove(&oldest);
        }
        value.shrink_to_fit();
        entries.bytes += bytes;
        entries.keys.insert(key.clone());
        entries.values.put(key, (value, after(ttl)));
        Ok(())
    }

    async fn purge(&self, user: &UserId) -> Result<()> {
        let mut entries = self.lock();
        let from_first = entries.keys.range((user.clone(), Arc::from(""))..);
        let keys: Vec<_> = from_first.take_while(|(owner, _)| owner == user).cloned().collect();
        keys.iter().for_each(|key| entries.remove(key));
        Ok(())
    }

    async fn status(&self) -> CacheStatus {
        CacheStatus::Disabled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_cache_drops_what_was_used_least_recently() {
        let cache = InMemoryCache::with_limit(2 * (OVERHEAD + 101));
        let user = UserId::new("ana").unwrap();
        let put = |key, bytes| cache.put(&user, key, vec![0; bytes], Duration::MAX);
        let has = async |key| cache.get(&user, key).await.unwrap().is_some();

        put("a", 100).await.unwrap();
        put("b", 100).await.unwrap();
        assert!(has("a").await);
        put("c", 100).await.unwrap();
        put("too large to keep", 10_000).await.unwrap();

        assert_eq!([has("a").await, has("b").await, has("c").await], [true, false, true]);
        assert!(!has("too large to keep").await);
    }
}
