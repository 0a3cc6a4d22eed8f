//! [`VectorStore`] on Postgres.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use memagent_core::store::{
    Ability, Analysis, Batch, Binding, Entry, Epoch, Found, Listing, Revision, Search, UserState,
};
use memagent_core::{Error, MemoryId, Result, Tally, UserId, VectorStore};

use crate::database::Statement;
use crate::error::damaged;
use crate::rows::{about, count};
use crate::{PgStore, listing};

/// The widest vector that pgvector stores.
const MOST_DIMENSIONS: usize = 16_000;

fn binding_statement<'q>(sql: &'static str, binding: &Binding) -> Result<Statement<'q>> {
    let width = binding.dimensions;
    if !(1..=MOST_DIMENSIONS).contains(&width) {
        return Err(Error::invalid(format!(
            "the embedder has {width} dimensions, but pgvector holds from 1 to {MOST_DIMENSIONS}"
        )));
    }
    Ok(sqlx::query(sql).bind(&binding.model).bind(width as i32).bind(&binding.progress))
}

impl PgStore {
    /// Runs a statement that selects accounts and end users.
    pub(crate) async fn user_ids(&self, statement: Statement<'_>) -> Result<Vec<UserId>> {
        let names: Vec<(String, String)> = self.database.read(statement).await?;
        names.iter().map(|(account, end_user)| UserId::from_stored(account, end_user)).collect()
    }
}

#[async_trait]
impl VectorStore for PgStore {
    async fn binding(&self) -> Result<Option<Binding>> {
        let statement = sqlx::query("SELECT model, dimensions, progress FROM binding");
        let row: Option<(String, i32, Option<String>)> = self.database.read(statement).await?.pop();
        Ok(row.map(|(model, dimensions, progress)| {
            let mut binding = Binding::new(model, dimensions as usize);
            binding.progress = progress;
            binding
        }))
    }

    async fn bind(&self, binding: &Binding) -> Result<()> {
        let sql = "INSERT INTO binding VALUES (true, $1, $2, $3) ON CONFLICT DO NOTHING";
        self.database.write::<()>(binding_statement(sql, binding)?).await?;
        self.binding().await?.ok_or_else(|| damaged(()))?.check(binding)?;
        self.remember(binding);
        Ok(())
    }

    async fn rebind(&self, binding: &Binding) -> Result<()> {
        let sql = "INSERT INTO binding VALUES (true, $1, $2, $3) ON CONFLICT (only_row)
                   DO UPDATE SET model = $1, dimensions = $2, progress = $3";
        let replace = binding_statement(sql, binding)?;
        let mut transaction = self.database.begin().await?;
        // This waits for every commit that has checked the old binding.
        transaction.run::<()>(sqlx::query("LOCK TABLE binding")).await?;
        transaction.run::<()>(replace).await?;
        transaction.commit().await?;
        self.remember(binding);
        if binding.progress.is_none() {
            self.indexes.update_soon();
        }
        Ok(())
    }

    async fn state(&self, user: &UserId) -> Result<UserState> {
        let (model, dimensions) = self.expected();
        let statement = about(user, "SELECT * FROM user_state($1, $2, $3, $4, $5)");
        let statement = statement.bind(model).bind(dimensions).bind(user.shared().end_user());
        let row = self.database.read(statement).await?.pop();
        let Some((revision, speakers, shared)) = row else { return Err(self.mismatch().await) };
        let mut state = UserState::default();
        (state.revision, state.speakers) = (i64::cast_unsigned(revision), speakers);
        state.shared = i64::cast_unsigned(shared);
        Ok(state)
    }

    async fn commit(&self, user: &UserId, batch: &Batch) -> Result<Revision> {
        crate::commit::commit(self, user, batch).await
    }

    async fn search(&self, user: &UserId, search: &Search) -> Result<Found> {
        crate::search::search(self, user, search).await
    }

    async fn get(&self, user: &UserId, ids: &[MemoryId]) -> Result<Vec<Entry>> {
        listing::get(&self.database, user, ids).await
    }

    async fn list(&self, user: &UserId, listing: &Listing) -> Result<Vec<Entry>> {
        listing::list(&self.database, user, listing).await
    }

    async fn seen(&self, user: &UserId, receipts: &[String]) -> Result<Vec<String>> {
        if receipts.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT receipt FROM receipts
                   WHERE owner = (SELECT owner_of($1, $2)) AND receipt = ANY ($3)";
        let rows = self.database.read(about(user, sql).bind(receipts)).await?;
        Ok(rows.into_iter().map(|(receipt,)| receipt).collect())
    }

    async fn users(
        &self,
        account: Option<&str>,
        after: Option<&UserId>,
        limit: usize,
    ) -> Result<Vec<UserId>> {
        let sql = "SELECT account, end_user FROM users
                   WHERE ($1 IS NULL OR account = $1)
                     AND ($2 IS NULL OR (account, end_user) > ($2, $3))
                     AND (memories > 0
                          OR EXISTS (SELECT FROM jobs WHERE owner = users.id AND status <> 'done'))
                   ORDER BY account, end_user LIMIT $4";
        let statement = sqlx::query(sql)
            .bind(account)
            .bind(after.map(UserId::account))
            .bind(after.and_then(UserId::end_user).unwrap_or_default())
            .bind(count(limit));
        self.user_ids(statement).await
    }

    async fn known_users(&self, account: &str) -> Result<Vec<UserId>> {
        let sql = "SELECT account, end_user FROM users
                   WHERE account = $1
                     AND (memories > 0
                          OR EXISTS (SELECT FROM jobs WHERE owner = users.id)
                          OR EXISTS (SELECT FROM receipts WHERE owner = users.id))";
        self.user_ids(sqlx::query(sql).bind(account)).await
    }

    async fn erase(&self, user: &UserId) -> Result<()> {
        let had_index: Vec<(bool,)> =
            self.database.write(about(user, "SELECT erase_user($1, $2)")).await?;
        if had_index == [(true,)] {
            self.indexes.update_soon();
        }
        Ok(())
    }

    fn supports(&self, ability: Ability) -> bool {
        matches!(ability, Ability::Scopes | Ability::Conditions | Ability::Fences)
    }

    async fn tallies(&self, user: &UserId) -> Result<Vec<Tally>> {
        // The last condition is that of the index which answers this.
        let sql = "SELECT scope, count(*) FILTER (WHERE kind = 'fact'),
                          count(*) FILTER (WHERE kind = 'message'), max(updated_at)
                   FROM memories WHERE owner = (SELECT owner_of($1, $2)) AND scope >= ''
                   GROUP BY scope ORDER BY scope";
        let tally =
            |(name, facts, messages, written): (String, i64, i64, Option<DateTime<Utc>>)| {
                let mut tally = Tally::default();
                (tally.facts, tally.messages) = (facts.cast_unsigned(), messages.cast_unsigned());
                (tally.name, tally.last_active_at) = (name, written);
                tally
            };
        Ok(self.database.read(about(user, sql)).await?.into_iter().map(tally).collect())
    }

    async fn epoch(&self) -> Result<Epoch> {
        let row = self.database.read(sqlx::query("SELECT number FROM epoch")).await?.pop();
        row.map(|(number,)| i64::cast_unsigned(number)).ok_or_else(|| damaged(()))
    }

    async fn raise_fence(&self, account: &str, name: &str) -> Result<()> {
        let statement = sqlx::query("SELECT raise_fence($1, $2)").bind(account).bind(name);
        self.database.write::<()>(statement).await.map(drop)
    }

    async fn analysis(&self) -> Result<Option<Analysis>> {
        let row =
            self.database.read(sqlx::query("SELECT version, progress FROM analysis")).await?.pop();
        let (version, progress): (i64, _) = row.ok_or_else(|| damaged(()))?;
        let mut analysis = Analysis::new(version.try_into().map_err(damaged)?);
        analysis.progress = progress;
        Ok(Some(analysis))
    }

    async fn set_analysis(&self, analysis: &Analysis) -> Result<()> {
        let statement = sqlx::query("UPDATE analysis SET version = $1, progress = $2");
        let statement = statement.bind(i64::from(analysis.version)).bind(&analysis.progress);
        self.database.write::<()>(statement).await.map(drop)
    }
}
