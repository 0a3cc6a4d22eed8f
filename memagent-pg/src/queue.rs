//! [`JobQueue`] on Postgres.

use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use memagent_core::store::{Backlog, Fence, JobRecord, Lease};
use memagent_core::{Error, JobId, JobQueue, JobStatus, Result, UserId};
use uuid::Uuid;

use crate::PgStore;
use crate::database::Statement;
use crate::error::damaged;
use crate::rows::{self, about, count};

/// Converts a delay, keeping it short of what would overflow a timestamp.
fn seconds(duration: Duration) -> f64 {
    duration.as_secs_f64().min(1e10)
}

/// Starts a statement whose `$1` to `$4` are a lease's user, job and token.
fn under<'q>(lease: &Lease, sql: &'static str) -> Statement<'q> {
    about(&lease.user, sql).bind(Uuid::from(lease.job)).bind(lease.token)
}

impl PgStore {
    async fn add_job(
        &self,
        user: &UserId,
        id: JobId,
        payload: &str,
        fence: Option<&Fence>,
    ) -> Result<()> {
        let (since, fences) = rows::fence(fence);
        let statement = about(user, "SELECT enqueue_job($1, $2, $3, $4, $5, $6)");
        let statement = statement.bind(Uuid::from(id)).bind(payload).bind(since).bind(fences);
        let is_queued = self.database.write::<(bool,)>(statement).await? == [(true,)];
        is_queued.then_some(()).ok_or_else(Error::erased)
    }

    async fn claim_job(
        &self,
        lease: Duration,
        only: Option<&UserId>,
    ) -> Result<Option<(Lease, String)>> {
        let token = Uuid::new_v4();
        let statement = sqlx::query("SELECT * FROM claim_job($1, $2, $3, $4)").bind(token);
        let statement = statement.bind(seconds(lease)).bind(only.map(UserId::account));
        let statement = statement.bind(only.and_then(UserId::end_user).unwrap_or_default());
        let row: Option<(Uuid, String, String, i32, String)> =
            self.database.write(statement).await?.pop();
        let Some((job, account, end_user, attempt, payload)) = row else { return Ok(None) };
        let user = UserId::from_stored(&account, &end_user)?;
        Ok(Some((Lease::new(job.into(), user, token, attempt.cast_unsigned()), payload)))
    }

    async fn while_leased(&self, statement: Statement<'_>) -> Result<()> {
        self.database.changes(statement).await?.then_some(()).ok_or(Error::LeaseLost)
    }

    async fn records(
        &self,
        user: &UserId,
        id: Option<JobId>,
        status: Option<JobStatus>,
        limit: usize,
    ) -> Result<Vec<JobRecord>> {
        type Job = (Uuid, String, i32, DateTime<Utc>, Option<String>, Option<String>);
        let sql = "SELECT id, status, attempts, created_at, reason, result FROM jobs
                   WHERE owner = (SELECT owner_of($1, $2))
                     AND ($3 IS NULL OR id = $3) AND ($4 IS NULL OR status = $4)
                   ORDER BY turn DESC LIMIT $5";
        let statement = about(user, sql).bind(id.map(Uuid::from));
        let statement = statement.bind(status.map(JobStatus::as_str)).bind(count(limit));
        let record = |(id, status, attempts, created_at, reason, result): Job| {
            let mut job = JobRecord::new(id.into(), status.parse().map_err(damaged)?, created_at);
            job.attempts = attempts.cast_unsigned();
            job.reason = reason;
            job.result =
                result.map(|json| serde_json::from_str(&json)).transpose().map_err(damaged)?;
            Ok(job)
        };
        self.database.read(statement).await?.into_iter().map(record).collect()
    }
}

#[async_trait]
impl JobQueue for PgStore {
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
        let sql = "SELECT account, end_user FROM due_jobs JOIN users ON users.id = owner
                   ORDER BY turn";
        self.user_ids(sqlx::query(sql)).await
    }

    async fn claim_for(&self, user: &UserId, lease: Duration) -> Result<Option<(Lease, String)>> {
        self.claim_job(lease, Some(user)).await
    }

    async fn heartbeat(&self, lease: &Lease, extension: Duration) -> Result<()> {
        let sql = "UPDATE jobs SET due_at = now() + make_interval(secs => $5)
                   WHERE owner = (SELECT owner_of($1, $2)) AND id = $3 AND token = $4
                   RETURNING true";
        self.while_leased(under(lease, sql).bind(seconds(extension))).await
    }

    async fn release(&self, lease: &Lease, reason: &str, retry_in: Option<Duration>) -> Result<()> {
        let sql = "UPDATE jobs SET token = NULL, reason = $5,
                       status = CASE WHEN $6 IS NULL THEN 'failed' ELSE 'queued' END,
                       due_at = now() + make_interval(secs => coalesce($6, 0))
                   WHERE owner = (SELECT owner_of($1, $2)) AND id = $3 AND token = $4
                   RETURNING true";
        // A reason can quote a provider, and a NUL in it must not keep the job from being released.
        let statement = under(lease, sql).bind(reason.replace('\0', ""));
        self.while_leased(statement.bind(retry_in.map(seconds))).await
    }

    async fn retry(&self, user: &UserId, id: JobId) -> Result<bool> {
        let sql = "UPDATE jobs SET status = 'queued', attempts = 0, reason = NULL, due_at = now()
                   WHERE owner = (SELECT owner_of($1, $2)) AND id = $3
                     AND (status = 'failed' OR status = 'queued' AND due_at > now())
                   RETURNING true";
        self.database.changes(about(user, sql).bind(Uuid::from(id))).await
    }

    async fn job(&self, user: &UserId, id: JobId) -> Result<Option<JobRecord>> {
        Ok(self.records(user, Some(id), None, 1).await?.pop())
    }

    async fn jobs(
        &self,
        user: &UserId,
        status: Option<JobStatus>,
        limit: usize,
    ) -> Result<Vec<JobRecord>> {
        self.records(user, None, status, limit).await
    }

    async fn payloads(&self, user: &UserId) -> Result<Vec<(JobId, String)>> {
        let sql = "SELECT id, payload FROM jobs
                   WHERE owner = (SELECT owner_of($1, $2)) AND status <> 'done' ORDER BY turn";
        let rows: Vec<(Uuid, String)> = self.database.read(about(user, sql)).await?;
        Ok(rows.into_iter().map(|(id, payload)| (id.into(), payload)).collect())
    }

    async fn backlog(&self, user: Option<&UserId>) -> Result<Backlog> {
        let sql = "SELECT count(*) FILTER (WHERE status <> 'failed'),
                          count(*) FILTER (WHERE status = 'failed'),
                          min(created_at) FILTER (WHERE status <> 'failed')
                   FROM jobs
                   WHERE status <> 'done' AND ($1 IS NULL OR owner = (SELECT owner_of($1, $2)))";
        let statement = sqlx::query(sql).bind(user.map(UserId::account));
        let statement = statement.bind(user.and_then(UserId::end_user).unwrap_or_default());
        let (pending, failed, oldest): (i64, i64, _) =
            self.database.read(statement).await?.pop().unwrap_or_default();
        let mut backlog = Backlog::default();
        (backlog.pending, backlog.failed) = (pending.cast_unsigned(), failed.cast_unsigned());
        backlog.oldest = oldest;
        Ok(backlog)
    }
}
