//! The row that stands for a user, and the binding that is read along with it.

use std::num::NonZeroUsize;

use lru::LruCache;
use memagent_core::store::{Binding, Revision, UserState};
use memagent_core::{Error, UserId};
use sha2::{Digest, Sha256};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection, SqliteExecutor};

use crate::error::{Attempt, Failure};
use crate::{SqliteStore, lock};

/// The rows of the users who were searched last, by their keys. A row outlives even erasure.
pub(crate) type Rows = LruCache<Vec<u8>, i64>;
pub(crate) const KNOWN_ROWS: NonZeroUsize = NonZeroUsize::new(1_024).unwrap();

/// Where a user stands.
pub(crate) struct Head {
    /// The user's row, unless nothing was ever written for them.
    pub(crate) row: Option<i64>,
    pub(crate) revision: Revision,
    binding: Option<Binding>,
}

impl Head {
    pub(crate) fn check_width(&self, vector: &[f32]) -> Result<(), Error> {
        match &self.binding {
            Some(binding) if binding.dimensions != vector.len() => {
                Err(Error::DimensionMismatch { got: vector.len(), want: binding.dimensions })
            }
            _ => Ok(()),
        }
    }
}

impl SqliteStore {
    /// Reads where a user stands, and checks that the store still has this handle's embedder.
    pub(crate) async fn head(&self, from: impl SqliteExecutor<'_>, user: &UserId) -> Attempt<Head> {
        // Without the plus, SQLite would plan the statement again for each key.
        let query = sqlx::query(
            "SELECT model, dimensions, progress, users.id, revision
             FROM (SELECT 1) LEFT JOIN binding LEFT JOIN users ON key = +?",
        );
        self.read_head(&query.bind(key(user)).fetch_one(from).await?)
    }

    /// Does the same without reading, if the caller has `seen` a revision and the row is known.
    pub(crate) async fn head_since(&self, user: &UserId, seen: Option<Revision>) -> Attempt<Head> {
        let (row, binding) = (lock(&self.rows).get(&key(user)).copied(), lock(&self.bound).clone());
        if let (Some(revision), Some(_), Some(_)) = (seen, row, &binding) {
            return Ok(Head { row, revision, binding });
        }
        let head = self.head(&self.database.readers, user).await?;
        if let Some(row) = head.row {
            lock(&self.rows).put(key(user), row);
        }
        Ok(head)
    }

    /// Reads a user's state in one statement.
    pub(crate) async fn read_state(&self, user: &UserId) -> Attempt<UserState> {
        let query = sqlx::query(
            "SELECT model, dimensions, progress, users.id, revision,
                 (SELECT json_group_array(name) FROM speakers WHERE user = users.id) AS speakers,
                 coalesce((SELECT revision FROM users WHERE key = ?), 0) AS shared
             FROM (SELECT 1) LEFT JOIN binding LEFT JOIN users ON key = +?",
        );
        let query = query.bind(key(&user.shared())).bind(key(user));
        let row = query.fetch_one(&self.database.readers).await?;
        let mut state = UserState::default();
        (state.revision, state.shared) = (self.read_head(&row)?.revision, row.try_get("shared")?);
        state.speakers =
            serde_json::from_str(row.try_get("speakers")?).map_err(|_| Failure::damaged())?;
        state.speakers.sort_unstable();
        Ok(state)
    }

    fn read_head(&self, row: &SqliteRow) -> Attempt<Head> {
        let binding = read_binding(row)?;
        if let (Some(stored), Some(ours)) = (&binding, &*lock(&self.bound)) {
            stored.check(ours)?;
        }
        let revision = row.try_get::<Option<u64>, _>("revision")?.unwrap_or(0);
        Ok(Head { row: row.try_get("id")?, revision, binding })
    }
}

pub(crate) fn read_binding(row: &SqliteRow) -> Attempt<Option<Binding>> {
    let Some(model) = row.try_get::<Option<String>, _>("model")? else { return Ok(None) };
    let mut binding = Binding::new(model, row.try_get::<u32, _>("dimensions")? as usize);
    binding.progress = row.try_get("progress")?;
    Ok(Some(binding))
}

/// Returns what a user's row is found by. It is a hash, so that erasure can drop the names.
pub(crate) fn key(user: &UserId) -> Vec<u8> {
    // Names hold no NUL, so the separator is unambiguous.
    let end_user = user.end_user().unwrap_or_default();
    Sha256::digest([user.account(), end_user].join("\0")).to_vec()
}

/// Returns a user's row, first making it or restoring its names.
pub(crate) async fn enrol(connection: &mut SqliteConnection, user: &UserId) -> Attempt<i64> {
    let query = sqlx::query_scalar(
        "INSERT INTO users (key, account, end_user) VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET account = ?2, end_user = ?3 RETURNING id",
    );
    let query = query.bind(key(user)).bind(user.account());
    Ok(query.bind(user.end_user().unwrap_or_default()).fetch_one(connection).await?)
}
