//! Deleting, trimming and clearing.

use std::collections::{BTreeSet, HashSet};

use super::UserMemory;
use super::draft::Draft;
use super::intake::{scope_receipts, session_receipts};
use super::jobs::Payload;
use super::writer::Lane;
use crate::learn::{cuts, history};
use crate::store::{Cursor, Entry, Listing, Sort};
use crate::{Clear, Deleted, Error, Filter, Kind, MemoryId, Result, limits};

impl UserMemory {
    /// Erases a memory with its history. For a fact, the messages behind every version go too.
    ///
    /// Other facts from those messages stay. Unfinished jobs lose the text as well, so the fact is
    /// not learnt again from them.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`] if the user has no such memory.
    pub async fn delete(&self, id: MemoryId) -> Result<Deleted> {
        self.changing(id).await?.remove(id, false).await
    }

    /// Does what [`delete`](Self::delete) does, but only cuts the fact's words out of the messages
    /// behind it. A message that said nothing else, or in which the words cannot be found, is erased.
    pub async fn trim(&self, id: MemoryId) -> Result<Deleted> {
        self.changing(id).await?.remove(id, true).await
    }

    async fn remove(&self, id: MemoryId, trims: bool) -> Result<Deleted> {
        let mut writer = self.writer(Lane::Edits).await;
        loop {
            let mut batch = writer.begin().await?;
            let entry = self.entry(id).await?;
            let sources: Vec<_> = history::sources(&entry).into_keys().collect();
            let mut doomed = Vec::new();
            for message in self.entries(&sources).await? {
                match trims.then(|| cuts::without(&message, &entry)).flatten() {
                    Some(rest) => batch.put.push(Entry { updated_at: self.parts.now(), ..rest }),
                    None => doomed.push(message),
                }
            }
            self.parts.documents.reindex(&self.user, &mut batch.put).await?;
            let ids = |entries: &[Entry]| entries.iter().map(|entry| entry.id).collect();
            let deleted =
                Deleted { id, messages_deleted: ids(&doomed), messages_trimmed: ids(&batch.put) };
            let scope = entry.scope.clone();
            doomed.push(entry);

            batch.delete = ids(&doomed);
            let redact = |job: &mut Payload| {
                if job.scope == scope {
                    cuts::redact(&mut job.ingest, &doomed);
                }
            };
            batch.redact_jobs = self.redactions(redact).await?;
            if writer.commit(&batch).await? {
                self.purge_caches().await;
                return Ok(deleted);
            }
        }
    }

    /// Erases this user's memories and jobs: all of them, or those of one session, up to a time or
    /// with some metadata. Without a scope it covers every scope within reach.
    ///
    /// A fact that was also stated elsewhere loses just the versions and metadata that came from
    /// nowhere else, and goes back to its latest remaining version. Once a user or a scope has been
    /// cleared whole, nothing appears from a write, import or job that began before.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for a blank session, which is never taken to mean everything.
    pub async fn clear(&self, clear: Clear) -> Result<()> {
        self.reach.check_writable()?;
        if clear == Clear::default() {
            let scopes = self.reach.covered();
            self.raise_fences(scopes.as_ref()).await?;
            if scopes.is_none() {
                return self.erase().await;
            }
        }
        self.clear_some(&clear, true).await
    }

    /// Erases the kept messages of one conversation, and leaves the facts that they stated.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for a blank session.
    pub async fn delete_messages(&self, session_id: &str) -> Result<()> {
        let clear = Clear { session_id: Some(session_id.to_owned()), ..Clear::default() };
        self.clear_some(&clear, false).await
    }

    async fn clear_some(&self, clear: &Clear, facts_too: bool) -> Result<()> {
        if clear.session_id.as_ref().is_some_and(|session| session.trim().is_empty()) {
            return Err(Error::invalid("session_id must not be empty"));
        }
        let Clear { session_id, until, condition } = clear.clone();
        let facts = Filter { condition, ..Filter::of(Kind::Fact) };
        let messages = Filter { kind: Some(Kind::Message), session_id, until, ..facts.clone() };
        let facts = self.within(facts, self.reach.covered())?;
        let messages = self.within(messages, self.reach.covered())?;
        let is_covered =
            |scope: Option<&str>| facts.scopes.as_ref().is_none_or(|it| it.contains(scope));
        let mut scopes = BTreeSet::from([self.reach.path().map(String::from)]);

        let mut writer = self.writer(Lane::Edits).await;
        loop {
            let mut batch = writer.begin().await?;
            let delete = |message: Entry| {
                batch.delete.push(message.id);
                scopes.insert(message.scope);
            };
            self.for_each(messages.clone(), delete).await?;
            let mut draft = Draft::new(self, self.parts.now());
            let mut pruned = Vec::new();
            // A fact's earlier versions may come from other times and sessions than its current one.
            let prune = |mut fact: Entry| {
                if !clear.touches(&fact) {
                    return;
                }
                scopes.insert(fact.scope.clone());
                if clear.apply(&mut fact) {
                    pruned.push(fact.id);
                    draft.put(fact);
                } else {
                    batch.delete.push(fact.id);
                }
            };
            if facts_too {
                self.for_each(facts.clone(), prune).await?;
            }
            for fact in pruned {
                draft.relabel_sources(fact).await?;
            }
            let deleted: HashSet<_> = batch.delete.iter().collect();
            let kept = draft.into_entries().into_iter();
            batch.put = kept.filter(|entry| !deleted.contains(&entry.id)).collect();
            let redact = |job: &mut Payload| {
                if is_covered(job.scope.as_deref()) {
                    cuts::clear_job(&mut job.ingest, clear, facts_too);
                }
            };
            batch.redact_jobs = self.redactions(redact).await?;
            if writer.commit(&batch).await? {
                break;
            }
        }
        self.purge_caches().await;

        // A session or a scope that is gone whole can be sent again.
        let is_whole = facts_too && clear.until.is_none() && clear.condition.is_none();
        let session = clear.session_id.as_deref().map(|id| session_receipts(Some(id)));
        for scope in scopes.iter().map(Option::as_deref).filter(|it| is_whole && is_covered(*it)) {
            let prefix = scope_receipts(scope) + session.as_deref().unwrap_or_default();
            loop {
                let mut batch = writer.begin().await?;
                batch.revoke_receipts = Some(prefix.clone());
                if writer.commit(&batch).await? {
                    break;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn erase(&self) -> Result<()> {
        self.parts.store.erase(&self.user).await?;
        self.purge_caches().await;
        Ok(())
    }

    /// Visits every entry that passes `filter`.
    pub(super) async fn for_each(
        &self,
        filter: Filter,
        mut visit: impl FnMut(Entry),
    ) -> Result<()> {
        let mut listing = Listing { filter, ..Listing::new(Sort::Id, limits::PAGE) };
        loop {
            let page = self.parts.store.list(&self.user, &listing).await?;
            listing.after = page.last().filter(|_| page.len() == listing.limit).map(Cursor::from);
            page.into_iter().for_each(&mut visit);
            if listing.after.is_none() {
                return Ok(());
            }
        }
    }

    /// Cached answers are already unreachable under the new revision, so a failure here is harmless.
    pub(super) async fn purge_caches(&self) {
        self.parts.documents.purge();
        self.parts.portraits.purge(&self.user);
        if let Err(error) = self.parts.cache.purge(&self.user).await {
            tracing::debug!(%error, "the cache was not purged; its entries lapse within the hour");
        }
    }
}
