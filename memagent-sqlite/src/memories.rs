//! The store as a [`VectorStore`].

use async_trait::async_trait;
use memagent_core::index::Index;
use memagent_core::store::{
    Ability, Analysis, Batch, Binding, Entry, Epoch, Found, Listing, Revision, Search, UserState,
};
use memagent_core::{MemoryId, Result, Tally, UserId, VectorStore};

use crate::error::{Failure, sql};
use crate::{SqliteStore, codec, fences, listing, lock, users};

impl SqliteStore {
    async fn write_binding(&self, statement: &'static str, binding: &Binding) -> Result<()> {
        let write = sqlx::query(statement).bind(&binding.model);
        let write = write.bind(codec::limit(binding.dimensions)).bind(&binding.progress);
        write.execute(&self.database.writer).await.map_err(sql)?;
        Ok(())
    }
}

#[async_trait]
impl VectorStore for SqliteStore {
    async fn binding(&self) -> Result<Option<Binding>> {
        let query =
            sqlx::query("SELECT model, dimensions, progress FROM (SELECT 1) LEFT JOIN binding");
        Ok(users::read_binding(&query.fetch_one(&self.database.readers).await.map_err(sql)?)?)
    }

    async fn bind(&self, binding: &Binding) -> Result<()> {
        // Reading first lets a process start while another is in the middle of a long write.
        let mut stored = self.binding().await?;
        if stored.is_none() {
            self.write_binding("INSERT OR IGNORE INTO binding VALUES (1, ?, ?, ?)", binding)
                .await?;
            stored = self.binding().await?;
        }
        stored.ok_or_else(Failure::damaged)?.check(binding)?;
        *lock(&self.bound) = Some(binding.clone());
        Ok(())
    }

    async fn rebind(&self, binding: &Binding) -> Result<()> {
        self.write_binding("INSERT OR REPLACE INTO binding VALUES (1, ?, ?, ?)", binding).await?;
        *lock(&self.bound) = Some(binding.clone());
        Ok(())
    }

    async fn state(&self, user: &UserId) -> Result<UserState> {
        Ok(self.read_state(user).await?)
    }

    async fn commit(&self, user: &UserId, batch: &Batch) -> Result<Revision> {
        // As a task of its own, a commit gets as far as its scrub even if the caller goes away.
        let (store, user, batch) = (self.clone(), user.clone(), batch.clone());
        let task = tokio::spawn(async move { store.apply(&user, batch).await });
        Ok(task.await.map_err(Failure::from)??)
    }

    async fn search(&self, user: &UserId, search: &Search) -> Result<Found> {
        let head = self.head_since(user, search.seen).await?;
        search.steering.iter().chain([&search.vector]).try_for_each(|it| head.check_width(it))?;
        let Some(row) = head.row else { return Ok(Index::new().search(search)) };
        let found = self.indexes.search(&self.database, row, head.revision, search).await?;
        if found.revision != head.revision {
            // What was written since may be the vectors of another embedder.
            self.head(&self.database.readers, user).await?;
        }
        Ok(found)
    }

    async fn get(&self, user: &UserId, ids: &[MemoryId]) -> Result<Vec<Entry>> {
        Ok(listing::get(&self.database, user, ids).await?)
    }

    async fn list(&self, user: &UserId, listing: &Listing) -> Result<Vec<Entry>> {
        Ok(listing::list(&self.database, user, listing).await?)
    }

    async fn seen(&self, user: &UserId, receipts: &[String]) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT receipt FROM receipts
             WHERE user = (SELECT id FROM users WHERE key = ?)
                 AND receipt IN (SELECT value FROM json_each(?))",
        );
        let query = query.bind(users::key(user)).bind(codec::json(receipts)?);
        query.fetch_all(&self.database.readers).await.map_err(sql)
    }

    async fn users(
        &self,
        account: Option<&str>,
        after: Option<&UserId>,
        limit: usize,
    ) -> Result<Vec<UserId>> {
        let mut query = sqlx::QueryBuilder::new(
            "SELECT account, end_user FROM users
             WHERE (EXISTS (SELECT 1 FROM entries WHERE user = users.id)
                 OR EXISTS (SELECT 1 FROM jobs WHERE user = users.id AND status != 'done'))",
        );
        if let Some(account) = account {
            query.push(" AND account = ").push_bind(account);
        }
        if let Some(after) = after {
            query.push(" AND (account, end_user) > (").push_bind(after.account());
            query.push(", ").push_bind(after.end_user().unwrap_or_default()).push(")");
        }
        query.push(" ORDER BY account, end_user LIMIT ").push_bind(codec::limit(limit));
        let names: Vec<(String, String)> =
            query.build_query_as().fetch_all(&self.database.readers).await.map_err(sql)?;
        names.iter().map(|(account, end_user)| UserId::from_stored(account, end_user)).collect()
    }

    async fn known_users(&self, account: &str) -> Result<Vec<UserId>> {
        let query = sqlx::query_scalar("SELECT end_user FROM users WHERE account = ?");
        let names: Vec<String> =
            query.bind(account).fetch_all(&self.database.readers).await.map_err(sql)?;
        names.iter().map(|end_user| UserId::from_stored(account, end_user)).collect()
    }

    async fn erase(&self, user: &UserId) -> Result<()> {
        let (store, user) = (self.clone(), user.clone());
        let task = tokio::spawn(async move { store.wipe(&user).await });
        Ok(task.await.map_err(Failure::from)??)
    }

    fn supports(&self, ability: Ability) -> bool {
        matches!(ability, Ability::Scopes | Ability::Conditions | Ability::Fences)
    }

    async fn tallies(&self, user: &UserId) -> Result<Vec<Tally>> {
        let query = sqlx::query_as(
            "SELECT scope, count(*) FILTER (WHERE kind = 'fact'),
                 count(*) FILTER (WHERE kind = 'message'), max(updated_at)
             FROM entries WHERE user = (SELECT id FROM users WHERE key = ?)
             GROUP BY scope ORDER BY scope",
        );
        let rows = query.bind(users::key(user)).fetch_all(&self.database.readers).await;
        let tally = |(name, facts, messages, written): (String, u64, u64, Option<i64>)| {
            let mut tally = Tally::default();
            (tally.name, tally.facts, tally.messages) = (name, facts, messages);
            tally.last_active_at = written.map(codec::time).transpose()?;
            Ok(tally)
        };
        rows.map_err(sql)?.into_iter().map(tally).collect()
    }

    async fn epoch(&self) -> Result<Epoch> {
        Ok(fences::epoch(&self.database).await?)
    }

    async fn raise_fence(&self, _account: &str, name: &str) -> Result<()> {
        Ok(fences::raise(&self.database, name).await?)
    }

    async fn analysis(&self) -> Result<Option<Analysis>> {
        let query = sqlx::query_as("SELECT version, progress FROM analysis");
        let (version, progress) = query.fetch_one(&self.database.readers).await.map_err(sql)?;
        let mut analysis = Analysis::new(version);
        analysis.progress = progress;
        Ok(Some(analysis))
    }

    async fn set_analysis(&self, analysis: &Analysis) -> Result<()> {
        let set = sqlx::query("UPDATE analysis SET version = ?, progress = ?");
        let set = set.bind(analysis.version).bind(&analysis.progress);
        set.execute(&self.database.writer).await.map_err(sql)?;
        Ok(())
    }
}
