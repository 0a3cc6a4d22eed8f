//! One user's memory.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use async_trait::async_trait;

use super::Parts;
use super::intake::{Bringer, Stated};
use super::recaller::Reader;
use crate::store::{Cursor, Epoch, Listing, Sort};
use crate::{
    Deleted, Edit, Entity, Ingest, Ingested, JobId, List, Memory, MemoryApi, MemoryId, NewFact,
    Page, Profile, Query, Reach, Recall, Remembered, Result, Scope, UserId, Version, Zone, limits,
};

/// One user's memory. It is cheap to make and to clone, and reaches nobody else's.
///
/// Every method checks its input against the [limits](crate::limits) and masks secrets first. A
/// write that returns `Ok` is durable and recallable; bad input stores nothing.
#[derive(Clone)]
pub struct UserMemory {
    pub(super) parts: Arc<Parts>,
    pub(super) user: UserId,
    pub(super) is_erased: Arc<AtomicBool>,
    pub(super) reach: Reach,
    pub(super) zone: Option<Zone>,
    /// The epoch at which its work began, if that was before this call.
    pub(super) since: Option<Epoch>,
    /// Whether its writes are decided and then dropped.
    pub(super) is_dry_run: bool,
}

impl UserMemory {
    /// Returns whose memory this is.
    pub fn id(&self) -> &UserId {
        &self.user
    }

    /// Stores a text as one fact, or renews or revises the known fact that it is about.
    ///
    /// The [`outcome`](Remembered::outcome) says which.
    pub async fn remember(&self, fact: impl Into<NewFact>) -> Result<Remembered> {
        MemoryApi::remember(self, fact.into()).await
    }

    /// Keeps messages and extracts the facts from those of people, all at once or not at all.
    ///
    /// A message whose id was taken in before, in the same session, adds nothing.
    pub async fn ingest(&self, ingest: impl Into<Ingest>) -> Result<Ingested> {
        MemoryApi::ingest(self, ingest.into()).await
    }

    /// Finds the facts and messages that bear on a query, best first.
    pub async fn recall(&self, query: impl Into<Query>) -> Result<Recall> {
        MemoryApi::recall(self, query.into()).await
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader {
            user: &self.user,
            reads_shared: self.recalls_shared(),
            zone: self.zone.unwrap_or_default(),
        }
    }

    /// Returns one memory, expired or not.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`](crate::Error::NotFound) if the user has no such memory.
    pub async fn get(&self, id: MemoryId) -> Result<Memory> {
        self.find(id).await.map(|(holder, entry)| holder.view(&entry))
    }

    /// Returns a memory's versions, oldest first. The last is the current one.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`](crate::Error::NotFound) if the user has no such memory.
    pub async fn history(&self, id: MemoryId) -> Result<Vec<Version>> {
        let versions = self.find(id).await?.1.versions.into_iter();
        Ok(versions.map(|held| Version { mentions: Vec::new(), ..held.version }).collect())
    }

    /// Returns one page of memories by importance. Expired facts are listed until forgotten.
    pub async fn list(&self, list: List) -> Result<Page> {
        limits::check_count("limit", list.limit, limits::PAGE)?;
        self.parts.alarm.nudge();
        let after = list.cursor.as_deref().map(str::parse).transpose()?;
        // One more than asked for tells whether there is another page.
        let listing = Listing {
            filter: self.within(list.filter, self.reach.listed())?,
            after,
            ..Listing::new(Sort::Importance, list.limit + 1)
        };
        let mut entries = self.parts.store.list(&self.user, &listing).await?;
        let has_more = entries.len() > list.limit;
        entries.truncate(list.limit);
        let next = entries.last().filter(|_| has_more).map(|last| Cursor::from(last).to_string());
        Ok(Page { memories: entries.iter().map(|entry| self.view(entry)).collect(), next })
    }
}

// The largest futures are made here, boxed, so that no caller compiles them again.
#[async_trait]
impl MemoryApi for UserMemory {
    async fn remember(&self, mut fact: NewFact) -> Result<Remembered> {
        self.reach.written()?;
        let is_undated = fact.at.is_none();
        let masked = self.cleaner().fact(&mut fact)?;
        let stated = Stated { masked, is_undated, ..Stated::new(fact) };
        // A statement without a receipt always ends up in exactly one fact.
        Ok(self.pinned().await?.take_facts(vec![stated]).await?.remove(0))
    }

    async fn ingest(&self, mut ingest: Ingest) -> Result<Ingested> {
        self.reach.written()?;
        let masked = self.cleaner().ingest(&mut ingest)?;
        let taken = self.pinned().await?.take_messages(ingest, Bringer::Caller).await?;
        Ok(Ingested { masked, ..taken })
    }

    async fn enqueue(&self, ingest: Ingest) -> Result<JobId> {
        Self::enqueue(self, ingest).await
    }

    async fn recall(&self, mut query: Query) -> Result<Recall> {
        self.cleaner().query(&mut query)?;
        query.filter = self.within(query.filter, self.reach.recalled())?;
        self.parts.alarm.nudge();
        self.parts.recaller.recall(self.reader(), query, self.parts.now()).await
    }

    async fn list(&self, list: List) -> Result<Page> {
        Self::list(self, list).await
    }

    async fn edit(&self, id: MemoryId, edit: Edit) -> Result<Memory> {
        Self::edit(self, id, edit).await
    }

    async fn delete(&self, id: MemoryId) -> Result<Deleted> {
        Self::delete(self, id).await
    }

    async fn revise(&self, id: MemoryId, edit: Edit) -> Result<Remembered> {
        Self::revise(self, id, edit).await
    }

    async fn profile(&self, max_tokens: Option<usize>) -> Result<Profile> {
        Self::profile(self, max_tokens).await
    }

    async fn entities(&self) -> Result<Vec<Entity>> {
        Self::entities(self).await
    }

    async fn entity(&self, name: &str) -> Result<Entity> {
        Self::entity(self, name).await
    }

    fn scoped(&self, scope: Scope) -> Result<Arc<dyn MemoryApi>> {
        Ok(Arc::new(self.in_scope(scope)?))
    }

    fn timezone(&self) -> Option<Zone> {
        self.zone
    }

    async fn begin(&self) -> Result<Option<Arc<dyn MemoryApi>>> {
        self.reach.written()?;
        Ok(Some(Arc::new(self.pinned().await?)))
    }
}

impl fmt::Debug for UserMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UserMemory").field("user", &self.user).finish_non_exhaustive()
    }
}
