//! Running queued jobs.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures::FutureExt;
use tokio::sync::Notify;
use tokio::task::{self, JoinHandle, JoinSet};
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Engine;
use super::intake::Bringer;
use super::jobs::{Payload, decode};
use super::rota::Rota;
use crate::store::Lease;
use crate::{Error, Fault, JobQueue, Result, UserId};

const PARALLEL_JOBS: usize = 4;
/// How many more may run for accounts that have none running, so that no account waits for another.
const RESERVED_JOBS: usize = 2;
const LEASE: Duration = Duration::from_secs(5);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How often the queue is read while jobs are outstanding.
const POLL: Duration = Duration::from_millis(250);
/// How often it is read otherwise: rarely enough to let a serverless database sleep.
const SWEEP: Duration = Duration::from_secs(60 * 60);
const NUDGE: Duration = Duration::from_secs(1);

/// At the longest pause, these attempts ride out an outage of a day.
const ATTEMPTS_IN_OUTAGE: u32 = 1_440;
const ATTEMPTS_AT_RUBBISH: u32 = 8;
/// However long a provider asks for, the user's later jobs wait behind this one.
const LONGEST_ASKED: Duration = Duration::from_secs(5 * 60);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Wakes this process's worker.
#[derive(Default)]
pub(super) struct Alarm {
    bell: Notify,
    nudged: Mutex<Option<Instant>>,
}

impl Alarm {
    /// Says that there is a job.
    pub(super) fn ring(&self) {
        self.bell.notify_one();
    }

    /// Says that the database is awake anyway, so a look for a dead process's jobs is free.
    pub(super) fn nudge(&self) {
        let mut nudged = self.nudged.lock().unwrap_or_else(PoisonError::into_inner);
        if nudged.is_none_or(|then| then.elapsed() >= NUDGE) {
            *nudged = Some(Instant::now());
            self.ring();
        }
    }
}

/// A background task that runs queued jobs. Dropping it stops it.
#[derive(Debug)]
#[must_use = "a worker stops when it is dropped"]
pub struct Worker {
    task: JoinHandle<()>,
    stop: DropGuard,
}

impl Worker {
    /// Stops the worker, and waits until it has handed its unfinished jobs back to the queue.
    pub async fn stop(self) {
        drop(self.stop);
        if let Err(error) = self.task.await {
            tracing::error!(%error, "the worker ended abnormally");
        }
    }
}

/// The jobs that one worker is running, and whose they are.
#[derive(Default)]
struct Shift {
    tasks: JoinSet<()>,
    accounts: HashMap<task::Id, String>,
    rota: Rota,
}

impl Shift {
    /// Claims the next job, if there is one and there is room for it.
    async fn claim(
        &mut self,
        queue: &dyn JobQueue,
        due: &mut Vec<UserId>,
    ) -> Result<Option<(Lease, String)>> {
        let is_busy = |account: &str| self.accounts.values().any(|it| it == account);
        let has_room = |reserve| self.accounts.len() < PARALLEL_JOBS + reserve;
        while let Some(user) = self.rota.next(due, is_busy) {
            if !has_room(if is_busy(user.account()) { 0 } else { RESERVED_JOBS }) {
                return Ok(None);
            }
            if let Some(claimed) = queue.claim_for(&user, LEASE).await? {
                self.rota.note_served(&user);
                return Ok(Some(claimed));
            }
        }
        if has_room(0) { queue.claim(LEASE).await } else { Ok(None) }
    }

    /// Waits for a job to end, unless none is running.
    async fn finish_one(&mut self) -> Option<String> {
        let ended = self.tasks.join_next_with_id().await?;
        self.accounts.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id))
    }
}

impl Engine {
    /// Starts running queued jobs on the current Tokio runtime. Any number of processes may.
    ///
    /// It also brings older search terms [up to date](Self::update_terms).
    pub fn start_worker(&self) -> Worker {
        let stop = CancellationToken::new();
        let (engine, stopped) = (self.clone(), stop.clone());
        let task = tokio::spawn(async move {
            let update = stopped.run_until_cancelled(engine.update_terms(|_| {}));
            if let (Some(Err(error)), ()) =
                tokio::join!(update, engine.clone().work(stopped.clone()))
            {
                tracing::warn!(%error, "search terms were not updated; the next start goes on");
            }
        });
        Worker { task, stop: stop.drop_guard() }
    }

    /// Runs queued jobs until everyone's are done or have failed. Call it before exiting.
    ///
    /// It waits out a provider's outage, so put a timeout around it; an interrupted job is taken up
    /// again later.
    pub async fn drain(&self) -> Result<()> {
        while self.backlog().await?.pending > 0 {
            match self.parts.queue()?.claim(LEASE).await? {
                Some((lease, payload)) => {
                    self.clone().run(lease, payload, CancellationToken::new()).await
                }
                None => sleep(POLL).await,
            }
        }
        Ok(())
    }

    async fn work(self, stop: CancellationToken) {
        let mut shift = Shift::default();
        while !stop.is_cancelled() {
            let Some(claimed) = stop.run_until_cancelled(self.claim_more(&mut shift, &stop)).await
            else {
                break;
            };
            let pause = claimed.unwrap_or_else(|error| {
                tracing::warn!(%error, "the job queue cannot be read");
                LEASE
            });
            tokio::select! {
                () = stop.cancelled() => {}
                () = self.parts.alarm.bell.notified() => {}
                Some(_) = shift.finish_one() => {}
                () = sleep(pause) => {}
            }
        }
        while shift.finish_one().await.is_some() {}
    }

    /// Starts as many jobs as there is room for, and returns when to look again.
    async fn claim_more(&self, shift: &mut Shift, stop: &CancellationToken) -> Result<Duration> {
        if self.backlog().await?.pending == 0 {
            return Ok(SWEEP);
        }
        if shift.accounts.len() == PARALLEL_JOBS + RESERVED_JOBS {
            return Ok(POLL);
        }
        let queue = self.parts.queue()?;
        let mut due = queue.due_users().await?;
        while let Some((lease, payload)) = shift.claim(queue, &mut due).await? {
            let account = lease.user.account().to_owned();
            let task = shift.tasks.spawn(self.clone().run(lease, payload, stop.clone()));
            shift.accounts.insert(task.id(), account);
        }
        Ok(POLL)
    }

    async fn run(self, lease: Lease, payload: String, stop: CancellationToken) {
        let Ok(queue) = self.parts.queue() else { return };
        let memory = self.memory_of(lease.user.clone());
        let work = async {
            let Payload { ingest, scope } = decode(&payload)?;
            let scoped = scope.map(|scope| memory.in_scope(scope.parse()?)).transpose()?;
            scoped.as_ref().unwrap_or(&memory).take_messages(ingest, Bringer::Job(&lease)).await
        };
        let panicked = |_| Err(Error::backend("worker", Fault::Permanent, "the job panicked"));
        let (reason, retry_in) = tokio::select! {
            done = AssertUnwindSafe(work).catch_unwind() => match done.unwrap_or_else(panicked) {
                Ok(_) | Err(Error::LeaseLost) => return,
                Err(error) => (error.to_string(), retry_in(&error, lease.attempt)),
            },
            () = keep_alive(queue, &lease) => return,
            () = stop.cancelled() => ("its worker stopped".to_owned(), Some(Duration::ZERO)),
        };
        tracing::warn!(job = %lease.job, attempt = lease.attempt, ?retry_in, reason, "a job did not finish");
        if let Err(error) = queue.release(&lease, &reason, retry_in).await {
            tracing::debug!(job = %lease.job, %error, "a job was not handed back; its lease will run out");
        }
    }
}

/// Extends the lease until it is lost.
async fn keep_alive(queue: &dyn JobQueue, lease: &Lease) {
    loop {
        sleep(HEARTBEAT).await;
        if let Err(Error::LeaseLost) = queue.heartbeat(lease, LEASE).await {
            return;
        }
    }
}

/// Returns when to try a job again, or `None` if it should wait for a person.
fn retry_in(error: &Error, attempt: u32) -> Option<Duration> {
    let attempts = match error.fault() {
        Fault::Passing => ATTEMPTS_IN_OUTAGE,
        Fault::Unusable => ATTEMPTS_AT_RUBBISH,
        Fault::Permanent => 0,
    };
    let doubling =
        Duration::from_millis(250).saturating_mul(2_u32.saturating_pow(attempt)).min(LONGEST_PAUSE);
    let asked = error.retry_after().unwrap_or_default().min(LONGEST_ASKED);
    (attempt < attempts).then_some(doubling.max(asked))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outage_is_waited_out_but_rubbish_and_bad_keys_are_not() {
        let failed = |fault| Error::provider("model", fault, "failed");
        assert_eq!(retry_in(&failed(Fault::Passing), 1), Some(Duration::from_millis(500)));
        assert_eq!(retry_in(&failed(Fault::Passing), 1_000), Some(LONGEST_PAUSE));
        assert_eq!(retry_in(&failed(Fault::Unusable), 8), None);
        assert_eq!(retry_in(&failed(Fault::Permanent), 1), None);
        let throttled = failed(Fault::Passing).with_retry_after(Some(Duration::from_secs(90)));
        assert_eq!(retry_in(&throttled, 1), Some(Duration::from_secs(90)));
    }
}
