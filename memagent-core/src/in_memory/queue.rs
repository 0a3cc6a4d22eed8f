//! Jobs, in one list for each user.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use async_trait::async_trait;
use chrono::Utc;
use tokio::time::Instant;
use uuid::Uuid;

use super::{InMemoryStore, after};
use crate::store::{Backlog, Batch, Fence, JobRecord, Lease};
use crate::{Error, JobId, JobQueue, JobStatus, Result, UserId};

/// How many of a user's finished jobs are kept.
const FINISHED_KEPT: usize = 1_000;

#[derive(Default)]
pub(super) struct Queue {
    /// Each user's jobs, oldest first.
    jobs: HashMap<UserId, Vec<StoredJob>>,
    enqueued: u64,
}

struct StoredJob {
    record: JobRecord,
    /// Its place among all users' jobs.
    number: u64,
    payload: String,
    /// When it may next be claimed: the end of its delay or of its lease.
    due: Instant,
    token: Option<Uuid>,
}

impl StoredJob {
    fn is_pending(&self) -> bool {
        matches!(self.record.status, JobStatus::Queued | JobStatus::Running)
    }

    fn is_done(&self) -> bool {
        self.record.status == JobStatus::Done
    }

    fn is_leased(&self, now: Instant) -> bool {
        self.token.is_some() && self.due > now
    }

    /// Tells whether it has failed, or is waiting out a delay.
    fn is_stalled(&self) -> bool {
        let status = self.record.status;
        status == JobStatus::Failed || status == JobStatus::Queued && self.due > Instant::now()
    }

    fn rest(&mut self, status: JobStatus, delay: Duration) {
        (self.record.status, self.due, self.token) = (status, after(delay), None);
    }
}

impl Queue {
    pub(super) fn holds(&mut self, lease: &Lease) -> bool {
        self.leased(lease).is_ok()
    }

    /// Applies the part of a checked batch that concerns jobs.
    pub(super) fn apply(&mut self, user: &UserId, batch: &Batch) {
        if let Some(finish) = &batch.finish
            && let Ok(job) = self.leased(&finish.lease)
        {
            job.rest(JobStatus::Done, Duration::ZERO);
            job.payload = String::new();
            (job.record.reason, job.record.result) = (None, Some(finish.result.clone()));
            let jobs = self.jobs.entry(user.clone()).or_default();
            if jobs.iter().filter(|job| job.is_done()).count() > FINISHED_KEPT
                && let Some(oldest) = jobs.iter().position(StoredJob::is_done)
            {
                jobs.remove(oldest);
            }
        }
        for (id, payload) in &batch.redact_jobs {
            let Some(job) = self.find(user, *id).filter(|job| !job.is_done()) else { continue };
            job.payload = payload.clone();
            if job.record.status == JobStatus::Running {
                job.rest(JobStatus::Queued, Duration::ZERO);
            }
        }
    }

    /// Returns the users who have an unfinished job.
    pub(super) fn users(&self) -> impl Iterator<Item = &UserId> {
        self.jobs
            .iter()
            .filter(|(_, jobs)| !jobs.iter().all(StoredJob::is_done))
            .map(|(user, _)| user)
    }

    /// Returns the users who have any job.
    pub(super) fn all_users(&self) -> impl Iterator<Item = &UserId> {
        self.jobs.keys()
    }

    pub(super) fn erase(&mut self, user: &UserId) {
        self.jobs.remove(user);
    }

    fn add(&mut self, user: &UserId, id: JobId, payload: &str) {
        if self.find(user, id).is_some() {
            return;
        }
        self.enqueued += 1;
        let job = StoredJob {
            record: JobRecord::new(id, JobStatus::Queued, crate::text::time::stored(Utc::now())),
            number: self.enqueued,
            payload: payload.to_owned(),
            due: Instant::now(),
            token: None,
        };
        self.jobs.entry(user.clone()).or_default().push(job);
    }

    /// Returns the jobs that may be claimed.
    fn due(&mut self) -> impl Iterator<Item = (&UserId, &mut StoredJob)> {
        let now = Instant::now();
        self.jobs.iter_mut().filter_map(move |(user, jobs)| {
            let is_free = !jobs.iter().any(|job| job.is_leased(now));
            let first = jobs.iter_mut().find(|job| job.is_pending())?;
            (is_free && first.due <= now).then_some((user, first))
        })
    }

    /// Leases the oldest job that is due, of one user or of any.
    fn claim(&mut self, lease: Duration, only: Option<&UserId>) -> Option<(Lease, String)> {
        let wanted = self.due().filter(|(user, _)| only.is_none_or(|only| only == *user));
        let (user, job) = wanted.min_by_key(|(_, job)| job.number)?;
        let token = Uuid::new_v4();
        (job.record.status, job.due, job.token) = (JobStatus::Running, after(lease), Some(token));
        job.record.attempts += 1;
        let lease = Lease::new(job.record.id, user.clone(), token, job.record.attempts);
        Some((lease, job.payload.clone()))
    }

    fn of(&self, user: &UserId) -> impl DoubleEndedIterator<Item = &StoredJob> {
        self.jobs.get(user).into_iter().flatten()
    }

    fn find(&mut self, user: &UserId, id: JobId) -> Option<&mut StoredJob> {
        self.jobs.get_mut(user)?.iter_mut().rev().find(|job| job.record.id == id)
    }

    fn leased(&mut self, lease: &Lease) -> Result<&mut StoredJob> {
        let job = self.find(&lease.user, lease.job);
        job.filter(|job| job.token == Some(lease.token)).ok_or(Error::LeaseLost)
    }
}

#[async_trait]
impl JobQueue for InMemoryStore {
    async fn enqueue(&self, user: &UserId, id: JobId, payload: &str) -> Result<()> {
        self.lock().queue.add(user, id, payload);
        Ok(())
    }

    async fn enqueue_fenced(
        &self,
        user: &UserId,
        id: JobId,
        payload: &str,
        fence: &Fence,
    ) -> Result<()> {
        let mut state = self.lock();
        state.fences.check(fence)?;
        state.queue.add(user, id, payload);
        Ok(())
    }

    async fn claim(&self, lease: Duration) -> Result<Option<(Lease, String)>> {
        Ok(self.lock().queue.claim(lease, None))
    }

    async fn due_users(&self) -> Result<Vec<UserId>> {
        let queue = &mut self.lock().queue;
        let due: BTreeMap<_, _> = queue.due().map(|(user, job)| (job.number, user)).collect();
        Ok(due.into_values().cloned().collect())
    }

    async fn claim_for(&self, user: &UserId, lease: Duration) -> Result<Option<(Lease, String)>> {
        Ok(self.lock().queue.claim(lease, Some(user)))
    }

    async fn heartbeat(&self, lease: &Lease, extension: Duration) -> Result<()> {
        self.lock().queue.leased(lease)?.due = after(extension);
        Ok(())
    }

    async fn release(&self, lease: &Lease, reason: &str, retry_in: Option<Duration>) -> Result<()> {
        let queue = &mut self.lock().queue;
        let job = queue.leased(lease)?;
        job.record.reason = Some(reason.to_owned());
        match retry_in {
            Some(delay) => job.rest(JobStatus::Queued, delay),
            None => job.rest(JobStatus::Failed, Duration::ZERO),
        }
        Ok(())
    }

    async fn retry(&self, user: &UserId, id: JobId) -> Result<bool> {
        let queue = &mut self.lock().queue;
        let Some(job) = queue.find(user, id).filter(|job| job.is_stalled()) else {
            return Ok(false);
        };
        job.rest(JobStatus::Queued, Duration::ZERO);
        (job.record.attempts, job.record.reason) = (0, None);
        Ok(true)
    }

    async fn job(&self, user: &UserId, id: JobId) -> Result<Option<JobRecord>> {
        Ok(self.lock().queue.find(user, id).map(|job| job.record.clone()))
    }

    async fn jobs(
        &self,
        user: &UserId,
        status: Option<JobStatus>,
        limit: usize,
    ) -> Result<Vec<JobRecord>> {
        let queue = &self.lock().queue;
        let records = queue.of(user).rev().map(|job| &job.record);
        let wanted = records.filter(|record| status.is_none_or(|status| status == record.status));
        Ok(wanted.take(limit).cloned().collect())
    }

    async fn payloads(&self, user: &UserId) -> Result<Vec<(JobId, String)>> {
        let queue = &self.lock().queue;
        let unfinished = queue.of(user).filter(|job| !job.is_done());
        Ok(unfinished.map(|job| (job.record.id, job.payload.clone())).collect())
    }

    async fn backlog(&self, user: Option<&UserId>) -> Result<Backlog> {
        let queue = &self.lock().queue;
        let lists = queue.jobs.iter().filter(|(owner, _)| user.is_none_or(|user| user == *owner));
        let jobs = lists.flat_map(|(_, jobs)| jobs);
        let pending = jobs.clone().filter(|job| job.is_pending());
        Ok(Backlog {
            pending: pending.clone().count() as u64,
            failed: jobs.filter(|job| job.record.status == JobStatus::Failed).count() as u64,
            oldest: pending.map(|job| job.record.created_at).min(),
        })
    }
}
