//! Queuing ingests, and reporting on them.

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use super::{Parts, UserMemory};
use crate::learn::{history, remembered};
use crate::store::{Backlog, Entry, JobRecord};
use crate::text::MASK;
use crate::{
    Error, Fault, Ingest, Job, JobId, JobQueue, JobStatus, Outcome, Remembered, Result, Scopes,
    limits,
};

/// The most jobs that one user may have waiting.
const PENDING_PER_USER: u64 = 1_000;
/// More than a user has of waiting, finished and failed jobs together, short of neglect.
const KEPT_PER_USER: usize = 10_000;
/// A delete reads all of a user's unfinished jobs, so fewer large ones may wait.
const BYTES_PER_USER: u64 = 64 * 1024 * 1024;

/// What a job has to do. Queues keep it as JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct Payload {
    #[serde(flatten)]
    pub(super) ingest: Ingest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) scope: Option<String>,
}

impl Parts {
    pub(super) fn queue(&self) -> Result<&dyn JobQueue> {
        let missing =
            || Error::Rejected("this engine has no job queue; give its builder one".into());
        self.queue.as_deref().ok_or_else(missing)
    }
}

impl UserMemory {
    /// Queues an [ingest](Self::ingest), returning once it is safely stored.
    ///
    /// It runs when some process on this database calls [`Engine::start_worker`] or
    /// [`Engine::drain`].
    ///
    /// # Errors
    ///
    /// [`Error::Busy`] if the user already has 1,000 jobs waiting, or 64 MiB of jobs if all were
    /// this large, and what `ingest` says of bad input.
    ///
    /// [`Engine::start_worker`]: crate::Engine::start_worker
    /// [`Engine::drain`]: crate::Engine::drain
    pub async fn enqueue(&self, ingest: impl Into<Ingest>) -> Result<JobId> {
        let (mut ingest, scope) = (ingest.into(), self.reach.written()?);
        self.cleaner().ingest(&mut ingest)?;
        let fence = self.pinned().await?.fence(scope);
        let payload = encode(&Payload { ingest, scope: scope.map(String::from) })?;
        let queue = self.parts.queue()?;
        let Backlog { pending, failed, .. } = queue.backlog(Some(&self.user)).await?;
        if pending >= PENDING_PER_USER || (pending + failed) * payload.len() as u64 > BYTES_PER_USER
        {
            return Err(Error::Busy(format!(
                "this user has {pending} jobs waiting and {failed} failed; the limit is 1,000, or 64 MiB at this size"
            )));
        }
        self.check_not_erased()?;
        let id = JobId::generate();
        let queued = match &fence {
            Some(fence) => queue.enqueue_fenced(&self.user, id, &payload, fence).await,
            None => queue.enqueue(&self.user, id, &payload).await,
        };
        if let Err(Error::Backend { .. }) = queued {
            self.parts.last_write_failed.store(true, Ordering::Relaxed);
        }
        // Even a call that failed may have stored the job.
        self.parts.alarm.ring();
        queued.map(|()| id)
    }

    /// Reports on one of this user's jobs.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`] if the user has no such job.
    pub async fn job(&self, id: JobId) -> Result<Job> {
        self.parts.alarm.nudge();
        let (holder, record) = self.find_job(id).await?;
        holder.report(record).await
    }

    /// Lists up to `limit` of this user's jobs, newest first: those of its scope, if it names one.
    pub async fn jobs(&self, status: Option<JobStatus>, limit: usize) -> Result<Vec<Job>> {
        limits::check_count("limit", limit, limits::PAGE)?;
        self.parts.alarm.nudge();
        let mut jobs = Vec::new();
        let scopes = self.reach.covered();
        let asked = if scopes.is_some() { KEPT_PER_USER } else { limit };
        let records = self.parts.queue()?.jobs(&self.user, status, asked).await?;
        for record in self.jobs_in(scopes, records).await?.into_iter().take(limit) {
            jobs.push(self.report(record).await?);
        }
        Ok(jobs)
    }

    /// Queues a failed job again, or wakes one that is waiting to be tried again.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`]; [`Error::Rejected`] if the job is neither.
    pub async fn retry_job(&self, id: JobId) -> Result<Job> {
        self.reach.check_writable()?;
        let (holder, _) = self.find_job(id).await?;
        let was_queued = self.parts.queue()?.retry(&holder.user, id).await?;
        let job = self.job(id).await?;
        if !was_queued {
            return Err(Error::Rejected(format!(
                "only a job that failed or is waiting to be tried again can be retried, and this one is {}",
                job.status
            )));
        }
        self.parts.alarm.ring();
        Ok(job)
    }

    /// Finds a job of the user's, or of the shared knowledge that they manage.
    async fn find_job(&self, id: JobId) -> Result<(Self, JobRecord)> {
        let shared = self.shared().ok().filter(|shared| shared.reach.check_writable().is_ok());
        for holder in [self.clone()].into_iter().chain(shared) {
            let record = self.parts.queue()?.job(&holder.user, id).await?;
            let reached = holder.jobs_in(holder.reach.reachable(), Vec::from_iter(record));
            if let Some(record) = reached.await?.pop() {
                return Ok((holder, record));
            }
        }
        Err(Error::NotFound(format!("job {id}")))
    }

    /// Leaves the jobs that write to one of some scopes, where `None` is all.
    async fn jobs_in(
        &self,
        scopes: Option<Scopes>,
        records: Vec<JobRecord>,
    ) -> Result<Vec<JobRecord>> {
        let Some(scopes) = scopes else { return Ok(records) };
        let queue = self.parts.queue()?;
        let payloads: HashMap<_, _> = queue.payloads(&self.user).await?.into_iter().collect();
        let mut reached = Vec::new();
        for mut record in records {
            let unfinished = payloads.get(&record.id).and_then(|payload| decode(payload).ok());
            if unfinished.is_none() && record.result.is_none() {
                // It was finished between the two reads.
                record = queue.job(&self.user, record.id).await?.unwrap_or(record);
            }
            let done = record.result.as_ref().and_then(|result| result.scope.clone());
            if scopes.contains(unfinished.and_then(|job| job.scope).or(done).as_deref()) {
                reached.push(record);
            }
        }
        Ok(reached)
    }

    async fn report(&self, record: JobRecord) -> Result<Job> {
        let JobRecord { id, status, attempts, created_at, reason, result } = record;
        let result = result.unwrap_or_default();
        let ids: Vec<_> = result.facts.iter().map(|(id, _)| *id).collect();
        let outcomes: HashMap<_, _> = result.facts.into_iter().collect();
        let describe = |entry: &Entry| {
            let outcome = outcomes[&entry.id];
            let previous = history::previous(entry).filter(|_| outcome == Outcome::Updated);
            Remembered {
                replaced: previous.map(|at| entry.versions[at].version.content.clone()),
                masked: entry.current().version.content.matches(MASK).count(),
                ..remembered(entry, outcome, self.user.is_shared())
            }
        };
        let facts = self.entries(&ids).await?.iter().map(describe).collect();
        Ok(Job {
            id,
            status,
            attempts,
            created_at,
            reason,
            messages: result.messages,
            facts,
            left_out: result.left_out,
        })
    }

    /// Returns the new payloads of those unfinished jobs that `redact` changes.
    pub(super) async fn redactions(
        &self,
        redact: impl Fn(&mut Payload),
    ) -> Result<Vec<(JobId, String)>> {
        let Some(queue) = &self.parts.queue else { return Ok(Vec::new()) };
        let mut changed = Vec::new();
        for (id, payload) in queue.payloads(&self.user).await? {
            // One that cannot be read may be a newer version's, so it stays as it is.
            let Ok(mut job) = decode(&payload) else { continue };
            let understood = encode(&job)?;
            redact(&mut job);
            let redacted = encode(&job)?;
            if redacted != understood {
                changed.push((id, redacted));
            }
        }
        Ok(changed)
    }
}

fn encode(payload: &Payload) -> Result<String> {
    serde_json::to_string(payload).map_err(|error| Error::backend("queue", Fault::Permanent, error))
}

pub(super) fn decode(payload: &str) -> Result<Payload> {
    // The parser's own message could quote the payload.
    serde_json::from_str(payload)
        .map_err(|_| Error::backend("queue", Fault::Permanent, "a job cannot be read"))
}
