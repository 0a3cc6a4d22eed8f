//! The store as a [`JobQueue`].

use std::time::Duration;

use async_trait::async_trait;
use chrono::Utc;
use memagent_core::store::{Backlog, Fence, JobEnd, JobRecord, Lease};
use memagent_core::{Error, JobId, JobQueue, JobStatus, Result, UserId};
use sqlx::sqlite::{SqliteQueryResult, SqliteRow};
use sqlx::{AssertSqlSafe, Row, SqliteConnection};
use uuid::Uuid;

use crate::error::{Attempt, Failure, sql};
use crate::{SqliteStore, cells, codec, fences, users};

/// How many of a user's finished jobs are kept.
const FINISHED_KEPT: u32 = 1_000;

/// Selects the jobs that may be claimed at time `?1`, oldest first, and only of the user with key
/// `?2` unless that is null. Each case has a statement of its own, so that each has its index.
fn due(is_for_one: bool) -> String {
    let whose = match is_for_one {
        true => "user = (SELECT id FROM users WHERE key = ?2) AND status IN ('queued', 'running')",
        false => "?2 IS NULL AND status != 'done' AND status != 'failed'",
    };
    format!(
        "SELECT seq, account, end_user FROM jobs AS job CROSS JOIN users ON users.id = user
         WHERE {whose} AND due_at <= ?1
             AND NOT EXISTS (SELECT 1 FROM jobs WHERE user = job.user
                 AND status IN ('queued', 'running') AND seq < job.seq)
             AND NOT EXISTS (SELECT 1 FROM jobs WHERE user = job.user AND status = 'running'
                 AND due_at > ?1)
         ORDER BY seq"
    )
}

impl SqliteStore {
    async fn add_job(
        &self,
        user: &UserId,
        id: JobId,
        payload: &str,
        fence: Option<&Fence>,
    ) -> Result<()> {
        let mut transaction = self.database.write().await?;
        fences::check(&mut transaction, fence).await?;
        let user = users::enrol(&mut transaction, user).await?;
        let cell = cells::store(&mut transaction, &[payload]).await?[0];
        let insert = sqlx::query(
            "INSERT INTO jobs (user, id, status, created_at, due_at, cell)
             VALUES (?1, ?2, 'queued', ?3, 0, ?4) ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(user).bind(Uuid::from(id)).bind(now()).bind(cell);
        if insert.execute(&mut *transaction).await.map_err(sql)?.rows_affected() == 0 {
            return transaction.rollback().await.map_err(sql);
        }
        transaction.commit().await.map_err(sql)
    }

    async fn claim_job(
        &self,
        lease: Duration,
        only: Option<&UserId>,
    ) -> Result<Option<(Lease, String)>> {
        let next = || {
            let first =
                sqlx::query_scalar::<_, i64>(AssertSqlSafe(due(only.is_some()) + " LIMIT 1"));
            first.bind(now()).bind(only.map(users::key))
        };
        // Idle workers poll, and should not take the write lock to learn that there is no work.
        if next().fetch_optional(&self.database.readers).await.map_err(sql)?.is_none() {
            return Ok(None);
        }
        let mut transaction = self.database.write().await?;
        let Some(seq) = next().fetch_optional(&mut *transaction).await.map_err(sql)? else {
            return Ok(None);
        };
        let token = Uuid::new_v4();
        let claim = sqlx::query_as(
            "UPDATE jobs SET status = 'running', attempts = attempts + 1, token = ?2, due_at = ?3
             WHERE seq = ?1;
             SELECT jobs.id, attempts, account, end_user, body
             FROM jobs JOIN users ON users.id = user JOIN cells ON cells.id = cell WHERE seq = ?1",
        );
        let claim = claim.bind(seq).bind(token).bind(after(lease)).fetch_one(&mut *transaction);
        let (id, attempt, account, end_user, body): (Uuid, u32, String, String, Vec<u8>) =
            claim.await.map_err(sql)?;
        transaction.commit().await.map_err(sql)?;
        let lease =
            Lease::new(id.into(), UserId::from_stored(&account, &end_user)?, token, attempt);
        Ok(Some((lease, cells::text(&body)?)))
    }
}

#[async_trait]
impl JobQueue for SqliteStore {
    async fn enqueue(&self, user: &UserId, id: JobId, payload: &str) -> Result<()> {
        self.add_job(user, id, payload, None).await
    }

    async fn enqueue_fenced(
        &self,
        user: &UserId,
        id: JobId,
        payload: &str,
        fence: &Fence,
    ) -> Result<()> {
        self.add_job(user, id, payload, Some(fence)).await
    }

    async fn claim(&self, lease: Duration) -> Result<Option<(Lease, String)>> {
        self.claim_job(lease, None).await
    }

    async fn due_users(&self) -> Result<Vec<UserId>> {
        let all = sqlx::query_as(AssertSqlSafe(due(false))).bind(now()).bind(None::<Vec<u8>>);
        let due: Vec<(i64, String, String)> =
            all.fetch_all(&self.database.readers).await.map_err(sql)?;
        due.iter().map(|(_, account, end_user)| UserId::from_stored(account, end_user)).collect()
    }

    async fn claim_for(&self, user: &UserId, lease: Duration) -> Result<Option<(Lease, String)>> {
        self.claim_job(lease, Some(user)).await
    }

    async fn heartbeat(&self, lease: &Lease, extension: Duration) -> Result<()> {
        let mut transaction = self.database.write().await?;
        let extend = sqlx::query(
            "UPDATE jobs SET due_at = ?
             WHERE user = (SELECT id FROM users WHERE key = ?) AND id = ? AND token = ?",
        );
        let extend = extend.bind(after(extension)).bind(users::key(&lease.user));
        let extend = extend.bind(Uuid::from(lease.job)).bind(lease.token);
        held(extend.execute(&mut *transaction).await.map_err(sql)?)?;
        transaction.commit().await.map_err(sql)
    }

    async fn release(&self, lease: &Lease, reason: &str, retry_in: Option<Duration>) -> Result<()> {
        let status = if retry_in.is_some() { JobStatus::Queued } else { JobStatus::Failed };
        let release = sqlx::query(
            "UPDATE jobs SET status = ?, reason = ?, due_at = ?, token = NULL
             WHERE user = (SELECT id FROM users WHERE key = ?) AND id = ? AND token = ?",
        )
        .bind(status.as_str())
        .bind(reason)
        .bind(retry_in.map_or(0, after))
        .bind(users::key(&lease.user))
        .bind(Uuid::from(lease.job))
        .bind(lease.token);
        held(release.execute(&self.database.writer).await.map_err(sql)?)
    }

    async fn retry(&self, user: &UserId, id: JobId) -> Result<bool> {
        let retry = sqlx::query(
            "UPDATE jobs SET status = 'queued', attempts = 0, reason = NULL, due_at = 0
             WHERE user = (SELECT id FROM users WHERE key = ?) AND id = ?
                 AND (status = 'failed' OR status = 'queued' AND due_at > ?)",
        );
        let retry = retry.bind(users::key(user)).bind(Uuid::from(id)).bind(now());
        Ok(retry.execute(&self.database.writer).await.map_err(sql)?.rows_affected() > 0)
    }

    async fn job(&self, user: &UserId, id: JobId) -> Result<Option<JobRecord>> {
        let query = sqlx::query(
            "SELECT * FROM jobs WHERE user = (SELECT id FROM users WHERE key = ?) AND id = ?",
        );
        let query = query.bind(users::key(user)).bind(Uuid::from(id));
        let row = query.fetch_optional(&self.database.readers).await.map_err(sql)?;
        Ok(row.map(read_record).transpose()?)
    }

    async fn jobs(
        &self,
        user: &UserId,
        status: Option<JobStatus>,
        limit: usize,
    ) -> Result<Vec<JobRecord>> {
        let query = sqlx::query(
            "SELECT * FROM jobs
             WHERE user = (SELECT id FROM users WHERE key = ?) AND status = coalesce(?, status)
             ORDER BY seq DESC LIMIT ?",
        );
        let query = query.bind(users::key(user)).bind(status.map(JobStatus::as_str));
        let rows = query.bind(codec::limit(limit)).fetch_all(&self.database.readers).await;
        Ok(rows.map_err(sql)?.into_iter().map(read_record).collect::<Attempt<_>>()?)
    }

    async fn payloads(&self, user: &UserId) -> Result<Vec<(JobId, String)>> {
        let query = sqlx::query_as(
            "SELECT jobs.id, body FROM jobs JOIN cells ON cells.id = cell
             WHERE user = (SELECT id FROM users WHERE key = ?)
                 AND status IN ('queued', 'running', 'failed')
             ORDER BY seq",
        );
        let rows: Vec<(Uuid, Vec<u8>)> =
            query.bind(users::key(user)).fetch_all(&self.database.readers).await.map_err(sql)?;
        rows.into_iter().map(|(id, body)| Ok((id.into(), cells::text(&body)?))).collect()
    }

    async fn backlog(&self, user: Option<&UserId>) -> Result<Backlog> {
        let mut query = sqlx::QueryBuilder::new(
            "SELECT count(*) FILTER (WHERE status != 'failed'),
                 count(*) FILTER (WHERE status = 'failed'),
                 min(created_at) FILTER (WHERE status != 'failed')
             FROM jobs WHERE status != 'done'",
        );
        if let Some(user) = user {
            query.push(" AND user = (SELECT id FROM users WHERE key = ");
            query.push_bind(users::key(user)).push(")");
        }
        let (pending, failed, oldest): (u64, u64, Option<i64>) =
            query.build_query_as().fetch_one(&self.database.readers).await.map_err(sql)?;
        let mut backlog = Backlog::default();
        (backlog.pending, backlog.failed) = (pending, failed);
        backlog.oldest = oldest.map(codec::time).transpose()?;
        Ok(backlog)
    }
}

/// Marks a job done and drops its payload, inside a commit.
pub(crate) async fn finish(
    connection: &mut SqliteConnection,
    user: i64,
    finish: &JobEnd,
) -> Attempt<()> {
    let done = sqlx::query(
        "UPDATE jobs SET status = 'done', result = ?, reason = NULL, token = NULL, cell = NULL
         WHERE user = ? AND id = ? AND token = ?",
    );
    let done = done.bind(codec::json(&finish.result)?).bind(user);
    let done = done.bind(Uuid::from(finish.lease.job)).bind(finish.lease.token);
    held(done.execute(&mut *connection).await?)?;
    let prune = sqlx::query(
        "DELETE FROM jobs WHERE seq IN (
             SELECT seq FROM jobs WHERE user = ? AND status = 'done'
             ORDER BY seq DESC LIMIT -1 OFFSET ?)",
    );
    prune.bind(user).bind(FINISHED_KEPT).execute(connection).await?;
    Ok(())
}

/// Replaces the payload of an unfinished job, inside a commit.
pub(crate) async fn redact(
    connection: &mut SqliteConnection,
    user: i64,
    id: JobId,
    payload: &str,
) -> Attempt<()> {
    let find =
        sqlx::query_scalar("SELECT seq FROM jobs WHERE user = ? AND id = ? AND status != 'done'");
    let seq: Option<i64> =
        find.bind(user).bind(Uuid::from(id)).fetch_optional(&mut *connection).await?;
    let Some(seq) = seq else { return Ok(()) };
    let cell = cells::store(connection, &[payload]).await?[0];
    let replace = sqlx::query(
        "UPDATE jobs SET cell = ?2 WHERE seq = ?1;
         UPDATE jobs SET status = 'queued', token = NULL, due_at = 0
         WHERE seq = ?1 AND status = 'running'",
    );
    replace.bind(seq).bind(cell).execute(connection).await?;
    Ok(())
}

fn read_record(row: SqliteRow) -> Attempt<JobRecord> {
    let mut record = JobRecord::new(
        row.try_get::<Uuid, _>("id")?.into(),
        row.try_get::<&str, _>("status")?.parse().map_err(|_| Failure::damaged())?,
        codec::time(row.try_get("created_at")?)?,
    );
    record.attempts = row.try_get("attempts")?;
    record.reason = row.try_get("reason")?;
    let result = row.try_get::<Option<&str>, _>("result")?.map(serde_json::from_str);
    record.result = result.transpose().map_err(|_| Failure::damaged())?;
    Ok(record)
}

/// Turns an update that matched no lease into the error that says so.
fn held(update: SqliteQueryResult) -> Result<()> {
    if update.rows_affected() > 0 { Ok(()) } else { Err(Error::LeaseLost) }
}

/// All processes that share the file are on one machine, so its clock is the database's.
fn now() -> i64 {
    Utc::now().timestamp_micros()
}

fn after(delay: Duration) -> i64 {
    now().saturating_add(i64::try_from(delay.as_micros()).unwrap_or(i64::MAX))
}
