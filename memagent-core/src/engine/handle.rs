//! What a handle reaches: its scope, its limits, and the erasures that stop its writes.

use std::sync::atomic::Ordering;

use sha2::{Digest, Sha256};

use super::UserMemory;
use crate::learn::clean::Cleaner;
use crate::store::{Ability, Entry, Epoch, Fence};
use crate::{Error, Filter, Memory, MemoryId, Reach, Result, Scope, Scopes, Zone};

impl UserMemory {
    /// Returns this user's memory in a scope.
    ///
    /// Writes go to that scope and are compared only with facts in it. A recall reads it, the scopes
    /// above it, the general memory and shared knowledge. A listing, a clear and an export cover
    /// exactly that scope. With a branch such as `work/*`, all of those cover the branch alone.
    ///
    /// # Errors
    ///
    /// [`Error::Forbidden`] outside the branch that this handle is [held to](Self::held_to);
    /// [`Error::Rejected`] if the store has no scopes; [`Error::Invalid`] for shared knowledge.
    ///
    /// # Example: a scope sees the general memory, but not the other way round
    ///
    /// ```
    /// # async fn run(ana: memagent_core::UserMemory) -> memagent_core::Result<()> {
    /// let api = ana.in_scope("work/api".parse()?)?;
    /// api.remember("The default branch is main.").await?;
    /// assert!(ana.recall("default branch").await?.memories.is_empty());
    /// # Ok(()) }
    /// ```
    pub fn in_scope(&self, scope: Scope) -> Result<Self> {
        self.with_reach(self.reach.clone().in_scope(scope)?)
    }

    /// Returns a handle that sees only this branch and shared knowledge, even by id.
    ///
    /// # Errors
    ///
    /// As for [`Reach::held_to`] and [`in_scope`](Self::in_scope).
    pub fn held_to(&self, branch: Scope) -> Result<Self> {
        self.with_reach(self.reach.clone().held_to(branch)?)
    }

    /// Returns a handle that refuses every write with [`Error::Forbidden`].
    #[must_use]
    pub fn read_only(&self) -> Self {
        Self { reach: self.reach.clone().read_only(), ..self.clone() }
    }

    /// Returns the knowledge that this account shares with all of its end users. A handle that is
    /// held to a branch can only read it.
    ///
    /// # Errors
    ///
    /// [`Error::Forbidden`] for an end user; [`Error::Invalid`] if a scope was named, since shared
    /// knowledge has none; [`Error::Rejected`] if the store cannot keep it.
    pub fn shared(&self) -> Result<Self> {
        self.require(Ability::Scopes, "shared knowledge")?;
        if self.is_end_user() {
            return Err(not_theirs());
        }
        if self.reach.is_named() {
            return Err(no_scopes());
        }
        Ok(self.shared_side())
    }

    /// Returns a handle that counts days in this zone, where a message or fact names none.
    #[must_use]
    pub fn in_zone(&self, zone: Zone) -> Self {
        Self { zone: Some(zone), ..self.clone() }
    }

    /// Returns a handle whose writes fail if their account, user or scope was erased after
    /// [`epoch`](crate::Engine::epoch). Otherwise that is counted from the start of each call.
    #[must_use]
    pub fn since(&self, epoch: Epoch) -> Self {
        Self { since: Some(self.since.map_or(epoch, |earlier| earlier.min(epoch))), ..self.clone() }
    }

    /// Returns the scope that this handle names, and its limits.
    pub fn reach(&self) -> &Reach {
        &self.reach
    }

    fn with_reach(&self, reach: Reach) -> Result<Self> {
        self.require(Ability::Scopes, "scopes")?;
        if self.user.is_shared() {
            return Err(no_scopes());
        }
        Ok(Self { reach, ..self.clone() })
    }

    fn is_end_user(&self) -> bool {
        self.user.end_user().is_some() && !self.user.is_shared()
    }

    /// Returns the shared knowledge of this user's account, as far as they may use it.
    pub(super) fn shared_side(&self) -> Self {
        let reach = self.reach.of_shared(self.is_end_user());
        Self { user: self.user.shared(), reach, ..self.clone() }
    }

    /// Tells whether a recall through this handle reads [`shared_side`](Self::shared_side) too.
    pub(super) fn recalls_shared(&self) -> bool {
        self.has_shared_side() && self.reach.recalls_shared()
    }

    fn has_shared_side(&self) -> bool {
        !self.user.is_shared() && self.parts.store.supports(Ability::Scopes)
    }

    pub(super) fn require(&self, ability: Ability, what: &str) -> Result<()> {
        if self.parts.store.supports(ability) { Ok(()) } else { Err(Error::unsupported(what)) }
    }

    pub(super) fn cleaner(&self) -> Cleaner<'_> {
        Cleaner { masker: &*self.parts.masker, now: self.parts.now(), zone: self.zone }
    }

    /// Checks a caller's filter, refuses what the store would ignore, and holds it to `scopes`.
    pub(super) fn within(&self, filter: Filter, scopes: Option<Scopes>) -> Result<Filter> {
        filter.check()?;
        if filter.condition.is_some() {
            self.require(Ability::Conditions, "`where` conditions")?;
        }
        if filter.slot.is_some() {
            self.require(Ability::Scopes, "slots")?;
        }
        Ok(Filter { scopes, ..filter })
    }

    pub(super) fn view(&self, entry: &Entry) -> Memory {
        Memory { shared: self.user.is_shared(), ..entry.memory() }
    }

    pub(super) async fn entry(&self, id: MemoryId) -> Result<Entry> {
        self.entries(&[id]).await?.pop().ok_or_else(|| Error::NotFound(format!("memory {id}")))
    }

    /// Reads those of `ids` that are within reach.
    pub(super) async fn entries(&self, ids: &[MemoryId]) -> Result<Vec<Entry>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut entries = self.parts.store.get(&self.user, ids).await?;
        entries.retain(|entry| self.reach.admits(entry.scope.as_deref()));
        Ok(entries)
    }

    /// Finds a memory among the user's own or else in shared knowledge, with the handle that has it.
    pub(super) async fn find(&self, id: MemoryId) -> Result<(Self, Entry)> {
        match self.entry(id).await {
            Err(Error::NotFound(_)) if self.has_shared_side() => {
                let shared = self.shared_side();
                shared.entry(id).await.map(|entry| (shared, entry))
            }
            own => Ok((self.clone(), own?)),
        }
    }

    /// Returns the handle through which a memory may be changed.
    pub(super) async fn changing(&self, id: MemoryId) -> Result<Self> {
        self.reach.check_writable()?;
        let (holder, _) = self.find(id).await?;
        holder.reach.check_writable().map_err(|_| not_theirs())?;
        Ok(holder)
    }

    /// Returns this handle with the epoch at which its work began, which is now unless it has one.
    pub(super) async fn pinned(&self) -> Result<Self> {
        match self.since {
            Some(_) => Ok(self.clone()),
            None => Ok(self.since(self.parts.store.epoch().await?)),
        }
    }

    /// Returns the erasures that stop a write to these scopes, if this handle is pinned.
    pub(super) fn fence<'s>(&self, scopes: impl IntoIterator<Item = &'s str>) -> Option<Fence> {
        let since = self.since.filter(|_| self.parts.store.supports(Ability::Fences))?;
        let mut names = vec![account_fence(self.user.account()), self.fence_name("")];
        for path in scopes {
            let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
            names.extend(ends.map(|end| self.fence_name(&format!("{}/", &path[..end]))));
            names.push(self.fence_name(path));
        }
        names.sort_unstable();
        names.dedup();
        Some(Fence::new(since, names))
    }

    /// Stops the writes under way to these scopes, or to all of the user's.
    pub(super) async fn raise_fences(&self, scopes: Option<&Scopes>) -> Result<()> {
        if !self.parts.store.supports(Ability::Fences) {
            return Ok(());
        }
        let place = scopes.and_then(|it| it.prefix.as_ref().or(it.exact.first()));
        let name = self.fence_name(place.map_or("", String::as_str));
        self.parts.store.raise_fence(self.user.account(), &name).await
    }

    /// Names the fence of a scope, of a branch if `place` ends in `/`, or of the user if it is empty.
    fn fence_name(&self, place: &str) -> String {
        let end_user = self.user.end_user().unwrap_or_default();
        hex_digest(&[self.user.account(), end_user, place].join("\0"))
    }

    /// Stops work that was under way when its account was erased from writing into the emptied name.
    pub(super) fn check_not_erased(&self) -> Result<()> {
        if self.is_erased.load(Ordering::SeqCst) {
            return Err(Error::Rejected("this account was erased".into()));
        }
        Ok(())
    }
}

pub(super) fn account_fence(account: &str) -> String {
    hex_digest(account)
}

/// Fences and receipts are stored, so this form must never change.
pub(super) fn hex_digest(text: &str) -> String {
    Sha256::digest(text)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn not_theirs() -> Error {
    Error::Forbidden("only the account itself manages shared knowledge".into())
}

fn no_scopes() -> Error {
    Error::invalid("shared knowledge has no scopes; leave out either `scope` or `shared`")
}
