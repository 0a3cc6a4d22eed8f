//! The contract between the engine and a database.
//!
//! Only authors of a store need this module. A store holds no policy: it keeps whole [`Entry`]
//! values, finds candidates, and applies a [`Batch`] atomically. The `testkit` feature has the
//! conformance suites that check every promise made here.

mod accounts;
mod batch;
mod chapters;
mod entry;
mod fence;
mod listing;
pub(crate) mod packed;
mod queue;
mod search;

use async_trait::async_trait;

pub use self::accounts::{Account, AccountStore, ApiKey, KeyLimits};
pub use self::batch::{Batch, JobEnd};
pub use self::entry::{Entry, Indexed};
pub use self::fence::{Epoch, Fence};
pub use self::listing::{Cursor, Listing, Sort};
pub use self::queue::{Backlog, JobQueue, JobRecord, JobResult, Lease};
pub use self::search::{BM25_B, BM25_K1, Candidate, Found, Search, Statistics, bm25, idf};
pub use crate::text::terms::Term;
use crate::{Error, MemoryId, Result, Tally, UserId};

/// Counts a user's writes. It starts at 0, only rises, and is never reused, even after erasure.
pub type Revision = u64;

/// Keeps each user's memories apart, and finds candidates among them.
///
/// Several handles, in one process or many, may share a database; each sees the others' commits at
/// once. Times are kept to the microsecond, and vectors to at least half precision.
#[async_trait]
pub trait VectorStore: Send + Sync {
    /// Returns the embedder that the store is bound to, or `None` for a new store.
    async fn binding(&self) -> Result<Option<Binding>>;

    /// Records the embedder in a new store, and otherwise applies [`Binding::check`].
    ///
    /// The handle remembers it. If another handle later calls [`rebind`](Self::rebind) with another
    /// model, this one's `state`, `search` and `commit` fail with [`Error::EmbedderMismatch`].
    async fn bind(&self, binding: &Binding) -> Result<()>;

    /// Replaces the binding unconditionally. Only re-embedding calls this.
    ///
    /// Until it ends, the store holds vectors of two widths, and `get`, `list`, `users`, `state`
    /// and `commit` must work.
    async fn rebind(&self, binding: &Binding) -> Result<()>;

    /// Returns the user's revision and speakers. Every recall calls it, so it must be cheap.
    async fn state(&self, user: &UserId) -> Result<UserState>;

    /// Applies all of `batch` durably, or none of it, and returns the user's new revision.
    ///
    /// A batch whose key was applied within the user's last 1,000 revisions changes nothing and
    /// returns the revision that it got, so retrying is safe. Text that a batch deletes or redacts
    /// is gone from the store's files, as far as the database allows, when this returns.
    ///
    /// # Errors
    ///
    /// [`Error::erased`] if its [`Fence`] was raised, else
    /// [`Error::LeaseLost`] if it finishes a job whose lease no longer holds, else
    /// [`Error::Conflict`] unless the user is still at `batch.read_at`;
    /// [`Error::DimensionMismatch`] for a vector of another width than the binding's.
    async fn commit(&self, user: &UserId, batch: &Batch) -> Result<Revision>;

    /// Returns one user's candidates, all read at one revision. See [`Search`].
    async fn search(&self, user: &UserId, search: &Search) -> Result<Found>;

    /// Returns the user's entries with these ids, in the order asked, leaving out unknown ones.
    async fn get(&self, user: &UserId, ids: &[MemoryId]) -> Result<Vec<Entry>>;

    /// Returns up to `listing.limit` of the user's entries, expired ones included.
    async fn list(&self, user: &UserId, listing: &Listing) -> Result<Vec<Entry>>;

    /// Returns those of `receipts` that the user holds, in any order. See [`Batch::receipts`].
    async fn seen(&self, user: &UserId, receipts: &[String]) -> Result<Vec<String>>;

    /// Returns, in order, up to `limit` users after `after` who have a memory or an unfinished
    /// job, from one account or all.
    async fn users(
        &self,
        account: Option<&str>,
        after: Option<&UserId>,
        limit: usize,
    ) -> Result<Vec<UserId>>;

    /// Returns, in any order, the users of an account of whom anything is stored, if only a
    /// receipt or a finished job. The default knows of no more than [`users`](Self::users) does.
    async fn known_users(&self, account: &str) -> Result<Vec<UserId>> {
        let mut users = Vec::new();
        loop {
            let page = self.users(Some(account), users.last(), crate::limits::PAGE).await?;
            if page.is_empty() {
                return Ok(users);
            }
            users.extend(page);
        }
    }

    /// Removes all of one user's entries, receipts and jobs, and raises their revision.
    ///
    /// An account's end users are other users, and stay.
    async fn erase(&self, user: &UserId) -> Result<()>;

    /// Tells whether the store has an ability. The engine refuses whatever needs one that it lacks,
    /// so a store never has to ignore a field that it does not know.
    fn supports(&self, _ability: Ability) -> bool {
        false
    }

    /// Counts what each of the user's scopes holds, sorted by the bytes of its name. One that holds
    /// nothing is left out. It belongs to [`Ability::Scopes`].
    async fn tallies(&self, _user: &UserId) -> Result<Vec<Tally>> {
        Err(Error::unsupported("scopes"))
    }

    /// Returns the number of the latest raising of any fence, or 0. It belongs to
    /// [`Ability::Fences`], and must be cheap.
    async fn epoch(&self) -> Result<Epoch> {
        Ok(0)
    }

    /// Raises one of an account's fences to a new, highest epoch.
    ///
    /// When this returns, each write that names the fence with an earlier epoch has either been
    /// committed or never will be, in any process. It belongs to [`Ability::Fences`].
    async fn raise_fence(&self, _account: &str, _name: &str) -> Result<()> {
        Err(Error::unsupported("fences"))
    }

    /// Returns which analysis made the stored terms. It is version 1 until one is set, and `None`
    /// for a store that does not record it.
    async fn analysis(&self) -> Result<Option<Analysis>> {
        Ok(None)
    }

    /// Records which analysis made the stored terms.
    async fn set_analysis(&self, _analysis: &Analysis) -> Result<()> {
        Err(Error::unsupported("recording its analysis"))
    }
}

/// Something that a [`VectorStore`] may opt into, together with its conformance checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ability {
    /// It keeps [`Entry::scope`] and [`Entry::slot`], filters by both, counts
    /// [`tallies`](VectorStore::tallies), takes [`UserId::shared`] and reports [`UserState::shared`].
    Scopes,
    /// It applies [`Filter::condition`](crate::Filter::condition) before any cut.
    Conditions,
    /// It refuses a batch or job whose [`Fence`] was raised.
    Fences,
}

/// Which version of the analysis of text a store's search terms come from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The version that all terms have reached.
    pub version: u32,
    /// While they are being brought to a later one, where that has got to. Opaque to stores.
    pub progress: Option<String>,
}

impl Analysis {
    /// Describes terms that are all of one version.
    pub fn new(version: u32) -> Self {
        Self { version, progress: None }
    }
}

/// The embedder whose vectors a store holds.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The model's `provider/name`.
    pub model: String,
    /// The width of its vectors.
    pub dimensions: usize,
    /// While the store is being moved to this model, where the move has got to. Opaque to stores.
    pub progress: Option<String>,
}

impl Binding {
    /// Describes an embedder.
    pub fn new(model: impl Into<String>, dimensions: usize) -> Self {
        Self { model: model.into(), dimensions, progress: None }
    }

    /// Checks that a store with this binding can be used with `configured`.
    ///
    /// # Errors
    ///
    /// [`Error::EmbedderMismatch`] if they differ, or if only one is in the middle of a move.
    pub fn check(&self, configured: &Self) -> Result<()> {
        let (stored, offered) = (self.describe(), configured.describe());
        if stored != offered {
            return Err(Error::EmbedderMismatch { stored, configured: offered });
        }
        Ok(())
    }

    fn describe(&self) -> String {
        let moving = if self.progress.is_some() { "an unfinished move to " } else { "" };
        format!("{moving}{} ({} dimensions)", self.model, self.dimensions)
    }
}

/// What the engine needs to know about a user before it searches.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UserState {
    /// The user's current revision.
    pub revision: Revision,
    /// The distinct subjects of the user's memories, sorted by bytes.
    pub speakers: Vec<String>,
    /// The revision of the knowledge that the user's account [shares](UserId::shared).
    pub shared: Revision,
}
