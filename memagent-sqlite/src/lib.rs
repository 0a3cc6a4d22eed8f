//! The embedded store of memagent: memories, jobs and accounts in one SQLite file.
//!
//! # Example: a store keeps what it acknowledged
//!
//! ```
//! use memagent_core::AccountStore;
//! use memagent_sqlite::SqliteStore;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("memory.db");
//! let store = SqliteStore::open(&path).await?;
//! store.secret("greeting", "first").await?;
//! store.close().await;
//!
//! let store = SqliteStore::open(&path).await?;
//! assert_eq!(store.secret("greeting", "second").await?, "first");
//! # Ok(())
//! # }
//! ```

mod accounts;
mod backfill;
mod backup;
mod cells;
mod chapters;
mod codec;
mod commit;
mod database;
mod error;
mod feed;
mod fences;
mod indexes;
mod listing;
mod memories;
mod queue;
mod schema;
mod scrub;
#[cfg(test)]
mod tests;
mod users;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use memagent_core::Result;
use memagent_core::store::Binding;

use self::database::Database;
use self::indexes::Indexes;
use self::users::{KNOWN_ROWS, Rows};

/// A [`VectorStore`](memagent_core::VectorStore), [`JobQueue`](memagent_core::JobQueue) and
/// [`AccountStore`](memagent_core::AccountStore) in one file.
///
/// A write is on disk when it returns. Several processes on one machine may share the file, and
/// each sees the others' writes at once; a network file system will not do. Searches run on an
/// index in this process, which is loaded when a user first needs it. Clones share everything.
#[derive(Clone)]
pub struct SqliteStore {
    database: Arc<Database>,
    indexes: Arc<Indexes>,
    /// The embedder that this handle was bound to.
    bound: Arc<Mutex<Option<Binding>>>,
    rows: Arc<Mutex<Rows>>,
}

impl SqliteStore {
    /// Opens the store at `path`, creating it and its folder, for their owner only, if need be.
    ///
    /// # Errors
    ///
    /// [`Error::Backend`](memagent_core::Error::Backend) if the file cannot be used. One that is
    /// damaged, belongs to another program or was written by a newer memagent is left as it was.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let database = Database::open(path).await.map_err(|failure| failure.about("open", path))?;
        let rows = Arc::new(Mutex::new(Rows::sparse(KNOWN_ROWS)));
        Ok(Self { database, indexes: Arc::default(), bound: Arc::default(), rows })
    }

    /// Sets how many bytes all users' indexes may take together, instead of 512 MiB.
    ///
    /// Past that, those used least recently are dropped, to be loaded again when needed. An index
    /// that is in use stays, however large. A short message takes about 2 KiB at 384 dimensions,
    /// and each index counts as at least 512 KiB.
    pub fn set_index_limit(&self, bytes: usize) {
        self.indexes.set_limit(bytes);
    }

    /// Copies the store, as it stands at one moment, to a new file that only its owner can read.
    ///
    /// Reads and writes go on meanwhile. The copy appears at `path` only once it is complete, and
    /// [`open`](Self::open) takes it as it is.
    ///
    /// # Errors
    ///
    /// [`Error::Rejected`](memagent_core::Error::Rejected) if something is at `path` already.
    pub async fn backup(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let copy = backup::write(&self.database, path);
        copy.await.map_err(|failure| failure.about("back up to", path))
    }

    /// Waits for calls under way, and closes the file for this handle and its clones.
    ///
    /// Dropping the store instead loses nothing, but may leave its log beside the file.
    pub async fn close(&self) {
        self.database.close().await;
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore").field("path", &self.database.path()).finish_non_exhaustive()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
