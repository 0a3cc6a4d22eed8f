//! Background work that survives a crash.

use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Fence;
use crate::{JobId, JobStatus, MemoryId, Outcome, Result, UserId};

/// Jobs in the same database as the memories, so that [`Batch::finish`](super::Batch::finish) ends
/// one atomically with its writes.
///
/// Leases and delays run on the database's clock. A lease *holds* until its job is claimed again,
/// released, redacted, finished or erased; running out only makes the job claimable. Of each user's
/// finished jobs, the newest 1,000 are kept.
#[async_trait]
pub trait JobQueue: Send + Sync {
    /// Stores a job durably. Enqueuing an id again changes nothing.
    async fn enqueue(&self, user: &UserId, id: JobId, payload: &str) -> Result<()>;

    /// Takes the oldest job that is due, counts an attempt, and leases it for `lease`.
    ///
    /// One user's jobs run one at a time, in the order of enqueuing: a job waits while the user
    /// has an earlier one queued or any other under a lease that has not run out. Failed jobs hold
    /// up nothing.
    async fn claim(&self, lease: Duration) -> Result<Option<(Lease, String)>>;

    /// Extends a lease to `extension` from now, or fails with
    /// [`Error::LeaseLost`](crate::Error::LeaseLost).
    async fn heartbeat(&self, lease: &Lease, extension: Duration) -> Result<()>;

    /// Gives a job back with the reason: to be tried again after `retry_in`, or as failed if that
    /// is `None`. Its payload is kept. Fails with [`Error::LeaseLost`](crate::Error::LeaseLost).
    async fn release(&self, lease: &Lease, reason: &str, retry_in: Option<Duration>) -> Result<()>;

    /// Makes one of the user's jobs due now, with no attempts, if it has failed or is waiting out
    /// a delay. Returns whether there was one.
    async fn retry(&self, user: &UserId, id: JobId) -> Result<bool>;

    /// Returns one of the user's jobs.
    async fn job(&self, user: &UserId, id: JobId) -> Result<Option<JobRecord>>;

    /// Returns up to `limit` of the user's jobs, newest first.
    async fn jobs(
        &self,
        user: &UserId,
        status: Option<JobStatus>,
        limit: usize,
    ) -> Result<Vec<JobRecord>>;

    /// Returns the payloads of the user's queued, running and failed jobs, oldest first.
    async fn payloads(&self, user: &UserId) -> Result<Vec<(JobId, String)>>;

    /// Counts the unfinished jobs of one user, or of everyone.
    async fn backlog(&self, user: Option<&UserId>) -> Result<Backlog>;

    /// Does what [`enqueue`](Self::enqueue) does, unless the fence was raised. The engine calls
    /// this if its store has [`Ability::Fences`](super::Ability::Fences). The default knows of no
    /// fence, so a job that arrives during an erasure may outlive it.
    async fn enqueue_fenced(
        &self,
        user: &UserId,
        id: JobId,
        payload: &str,
        _fence: &Fence,
    ) -> Result<()> {
        self.enqueue(user, id, payload).await
    }

    /// Returns the users who have a job that [`claim`](Self::claim) could take, by the age of that
    /// job. The default names none, so jobs simply run oldest first.
    async fn due_users(&self) -> Result<Vec<UserId>> {
        Ok(Vec::new())
    }

    /// Does what [`claim`](Self::claim) does, among one user's jobs.
    async fn claim_for(&self, _user: &UserId, _lease: Duration) -> Result<Option<(Lease, String)>> {
        Ok(None)
    }
}

/// One worker's claim on a job.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lease {
    /// The job.
    pub job: JobId,
    /// Whose job it is.
    pub user: UserId,
    /// Differs for every claim, which fences out a worker that was presumed dead.
    pub token: Uuid,
    /// Which attempt this is, from 1.
    pub attempt: u32,
}

impl Lease {
    /// Describes a claim.
    pub fn new(job: JobId, user: UserId, token: Uuid, attempt: u32) -> Self {
        Self { job, user, token, attempt }
    }
}

/// What a finished job did. It holds ids and no text; stores keep it as JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JobResult {
    /// How many messages were kept.
    pub messages: usize,
    /// The facts that were stated, and what became of each.
    pub facts: Vec<(MemoryId, Outcome)>,
    /// How many facts were past a message's bound.
    #[serde(default)]
    pub left_out: usize,
    /// The scope that it wrote to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
}

/// A job without its payload.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct JobRecord {
    /// Its id.
    pub id: JobId,
    /// Where it stands.
    pub status: JobStatus,
    /// How often it was claimed.
    pub attempts: u32,
    /// When it was enqueued.
    pub created_at: DateTime<Utc>,
    /// Why it was last released. Finishing or retrying clears this.
    pub reason: Option<String>,
    /// What it did, once done.
    pub result: Option<JobResult>,
}

impl JobRecord {
    /// Describes a job that was never claimed.
    pub fn new(id: JobId, status: JobStatus, created_at: DateTime<Utc>) -> Self {
        Self { id, status, attempts: 0, created_at, reason: None, result: None }
    }
}

/// The unfinished jobs in a queue.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backlog {
    /// How many are queued or running.
    pub pending: u64,
    /// How many have failed and wait for a retry.
    pub failed: u64,
    /// When the oldest pending job was enqueued.
    pub oldest: Option<DateTime<Utc>>,
}
