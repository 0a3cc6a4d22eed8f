//! Memories, in one index for each user.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use async_trait::async_trait;
use uuid::Uuid;

use super::InMemoryStore;
use crate::index::Index;
use crate::store::{
    Ability, Analysis, Batch, Binding, Cursor, Entry, Epoch, Found, Listing, Revision, Search,
    Sort, UserState,
};
use crate::{Error, Kind, Memory, MemoryId, Result, Tally, UserId, VectorStore};

/// How many revisions back a replayed batch is recognised.
const REPLAY_WINDOW: usize = 1_000;

#[derive(Default)]
pub(super) struct Memories {
    revision: Revision,
    index: Index,
    receipts: BTreeSet<String>,
    applied: VecDeque<(Uuid, Revision)>,
}

impl Memories {
    fn apply(&mut self, batch: &Batch) -> Revision {
        batch.delete.iter().for_each(|&id| self.index.remove(id));
        for mut entry in batch.put.iter().cloned() {
            if entry.kind == Kind::Message && entry.position.is_none() {
                entry.position = Some(self.index.next_position(entry.session_id.as_deref()));
            }
            self.index.put(&entry);
        }
        if let Some(prefix) = &batch.revoke_receipts {
            self.receipts.retain(|receipt| !receipt.starts_with(prefix));
        }
        self.receipts.extend(batch.receipts.iter().cloned());
        self.revision += 1;
        self.applied.push_front((batch.key, self.revision));
        self.applied.truncate(REPLAY_WINDOW);
        self.revision
    }
}

#[async_trait]
impl VectorStore for InMemoryStore {
    async fn binding(&self) -> Result<Option<Binding>> {
        Ok(self.lock().binding.clone())
    }

    async fn bind(&self, binding: &Binding) -> Result<()> {
        self.lock().binding.get_or_insert_with(|| binding.clone()).check(binding)
    }

    async fn rebind(&self, binding: &Binding) -> Result<()> {
        self.lock().binding = Some(binding.clone());
        Ok(())
    }

    async fn state(&self, user: &UserId) -> Result<UserState> {
        let users = &self.lock().users;
        let revision = |user| users.get(user).map_or(0, |memories| memories.revision);
        let speakers = users.get(user).map(|m| m.index.speakers()).unwrap_or_default();
        Ok(UserState { revision: revision(user), speakers, shared: revision(&user.shared()) })
    }

    async fn commit(&self, user: &UserId, batch: &Batch) -> Result<Revision> {
        let state = &mut *self.lock();
        let memories = state.users.entry(user.clone()).or_default();
        if let Some(&(_, revision)) = memories.applied.iter().find(|(key, _)| *key == batch.key) {
            return Ok(revision);
        }
        batch.fence.iter().try_for_each(|fence| state.fences.check(fence))?;
        if let Some(finish) = &batch.finish
            && (finish.lease.user != *user || !state.queue.holds(&finish.lease))
        {
            return Err(Error::LeaseLost);
        }
        if memories.revision != batch.read_at {
            return Err(Error::Conflict);
        }
        for indexed in batch.put.iter().flat_map(|entry| &entry.versions) {
            indexed.vectors.iter().try_for_each(|v| check_width(state.binding.as_ref(), v))?;
        }
        state.queue.apply(user, batch);
        Ok(memories.apply(batch))
    }

    async fn search(&self, user: &UserId, search: &Search) -> Result<Found> {
        let state = self.lock();
        let mut vectors = search.steering.iter().chain([&search.vector]);
        vectors.try_for_each(|vector| check_width(state.binding.as_ref(), vector))?;
        let nothing = Memories::default();
        let memories = state.users.get(user).unwrap_or(&nothing);
        Ok(Found { revision: memories.revision, ..memories.index.search(search) })
    }

    async fn get(&self, user: &UserId, ids: &[MemoryId]) -> Result<Vec<Entry>> {
        let state = self.lock();
        let Some(memories) = state.users.get(user) else { return Ok(Vec::new()) };
        Ok(ids.iter().filter_map(|&id| memories.index.get(id)).collect())
    }

    async fn list(&self, user: &UserId, listing: &Listing) -> Result<Vec<Entry>> {
        let state = self.lock();
        let Some(Memories { index, .. }) = state.users.get(user) else { return Ok(Vec::new()) };
        let order = |a: &Cursor, b: &Cursor| match listing.sort {
            Sort::Id => a.id.cmp(&b.id),
            Sort::Importance => {
                (b.importance, b.id).partial_cmp(&(a.importance, a.id)).unwrap_or(Ordering::Equal)
            }
        };
        let place = |memory: &Memory| Cursor { importance: memory.importance, id: memory.id };
        let is_wanted = |memory: &Memory| {
            listing.after.is_none_or(|after| order(&after, &place(memory)).is_lt())
                && listing.filter.matches(memory)
                && listing.expired_by.is_none_or(|time| memory.is_expired(time))
        };
        let memories = index.memories(listing.filter.slot.as_deref());
        let mut wanted: Vec<_> = memories.filter(is_wanted).map(|m| place(&m)).collect();
        wanted.sort_by(order);
        Ok(wanted.iter().take(listing.limit).filter_map(|place| index.get(place.id)).collect())
    }

    async fn seen(&self, user: &UserId, receipts: &[String]) -> Result<Vec<String>> {
        let state = self.lock();
        let Some(memories) = state.users.get(user) else { return Ok(Vec::new()) };
        let held = receipts.iter().filter(|receipt| memories.receipts.contains(*receipt));
        Ok(held.collect::<BTreeSet<_>>().into_iter().cloned().collect())
    }

    async fn users(
        &self,
        account: Option<&str>,
        after: Option<&UserId>,
        limit: usize,
    ) -> Result<Vec<UserId>> {
        let state = self.lock();
        let remembering = state.users.iter().filter(|(_, m)| !m.index.is_empty());
        let users: BTreeSet<_> =
            remembering.map(|(user, _)| user).chain(state.queue.users()).collect();
        let wanted = users.into_iter().filter(|user| {
            account.is_none_or(|account| user.account() == account) && after < Some(user)
        });
        Ok(wanted.take(limit).cloned().collect())
    }

    async fn known_users(&self, account: &str) -> Result<Vec<UserId>> {
        let state = self.lock();
        let holding =
            state.users.iter().filter(|(_, m)| !m.index.is_empty() || !m.receipts.is_empty());
        let users: BTreeSet<_> =
            holding.map(|(user, _)| user).chain(state.queue.all_users()).collect();
        Ok(users.into_iter().filter(|user| user.account() == account).cloned().collect())
    }

    async fn erase(&self, user: &UserId) -> Result<()> {
        let mut state = self.lock();
        state.queue.erase(user);
        let memories = state.users.entry(user.clone()).or_default();
        memories.index = Index::new();
        memories.receipts.clear();
        memories.revision += 1;
        Ok(())
    }

    fn supports(&self, ability: Ability) -> bool {
        matches!(ability, Ability::Scopes | Ability::Conditions | Ability::Fences)
    }

    async fn tallies(&self, user: &UserId) -> Result<Vec<Tally>> {
        let state = self.lock();
        let mut tallies = BTreeMap::<String, Tally>::new();
        for memory in state.users.get(user).iter().flat_map(|m| m.index.memories(None)) {
            let tally = tallies.entry(memory.scope.unwrap_or_default()).or_default();
            match memory.kind {
                Kind::Fact => tally.facts += 1,
                Kind::Message => tally.messages += 1,
            }
            tally.last_active_at = tally.last_active_at.max(Some(memory.updated_at));
        }
        Ok(tallies.into_iter().map(|(name, tally)| Tally { name, ..tally }).collect())
    }

    async fn epoch(&self) -> Result<Epoch> {
        Ok(self.lock().fences.epoch)
    }

    async fn raise_fence(&self, _account: &str, name: &str) -> Result<()> {
        self.lock().fences.raise(name);
        Ok(())
    }

    async fn analysis(&self) -> Result<Option<Analysis>> {
        Ok(Some(self.lock().analysis.clone().unwrap_or_else(|| Analysis::new(1))))
    }

    async fn set_analysis(&self, analysis: &Analysis) -> Result<()> {
        self.lock().analysis = Some(analysis.clone());
        Ok(())
    }
}

fn check_width(binding: Option<&Binding>, vector: &[f32]) -> Result<()> {
    match binding {
        Some(binding) if binding.dimensions != vector.len() => {
            Err(Error::DimensionMismatch { got: vector.len(), want: binding.dimensions })
        }
        _ => Ok(()),
    }
}
