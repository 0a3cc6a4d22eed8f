//! The inference threads, and whose turn it is.
//!
//! Queries and documents have a lane each, with its own threads, so a query starts at once. While
//! there are more batches than cores, document threads stand aside, which leaves each query a core.
//! A query that finds a second core idle uses that too.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use memagent_core::{Purpose, Result};
use tokio::sync::mpsc;

use crate::permanent;

/// About 128 tokens: enough to pay for fetching the weights, and few enough to stay in cache.
const BATCH_BYTES: usize = 512;
/// What the tokens that open and close a text count for.
const TEXT_OVERHEAD_BYTES: usize = 8;
/// Documents move on after this long, so that no flood of queries can stop them.
const LONGEST_PAUSE: Duration = Duration::from_millis(4);
/// A thread that has had no work for this long gives up its buffers, which take megabytes.
const IDLE: Duration = Duration::from_secs(1);

type Vectors = Vec<Vec<f32>>;

/// Embeds a batch.
pub(crate) type Infer = Box<dyn FnMut(&[String], Purpose, Pace<'_>) -> Result<Vectors> + Send>;

/// How a batch shares the processor.
#[derive(Clone, Copy)]
pub(crate) struct Pace<'a> {
    /// To be called wherever the work can be paused.
    pub(crate) pause: &'a (dyn Fn() + Sync),
    /// Whether half of the work may go to the other thread of the current pool.
    pub(crate) has_spare_core: bool,
}

/// The part of a request that no thread has taken yet, or the batch that one took.
struct Request {
    texts: VecDeque<String>,
    /// Where the first of `texts` stands in the whole request.
    first: usize,
    replies: mpsc::UnboundedSender<(usize, Result<Vectors>)>,
}

#[derive(Default)]
struct State {
    queries: VecDeque<Request>,
    documents: VecDeque<Request>,
    /// Cores that no batch of either lane is using. It is negative when they are oversubscribed.
    free_cores: isize,
    closed: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    query_arrived: Condvar,
    document_arrived: Condvar,
    core_freed: Condvar,
}

pub(crate) struct Workers(Arc<Shared>);

impl Workers {
    /// Starts one thread in each lane for each core.
    pub(crate) fn start(
        cores: usize,
        new_infer: impl Fn() -> Infer + Clone + Send + 'static,
    ) -> Result<Self> {
        let workers = Self(Arc::default());
        workers.0.lock().free_cores = cores as isize;
        for (purpose, name) in [(Purpose::Query, "embed-query"), (Purpose::Document, "embed-bulk")]
        {
            for _ in 0..cores {
                let (shared, new_infer) = (Arc::clone(&workers.0), new_infer.clone());
                // A pool of its own keeps rten-gemm, which spreads work over the current pool, from
                // taking every core. The pool lives until the job returns.
                rayon::ThreadPoolBuilder::new()
                    .num_threads(if purpose == Purpose::Query { cores.min(2) } else { 1 })
                    .thread_name(move |_| name.to_owned())
                    .build()
                    .map_err(|cause| permanent(format!("cannot start a thread: {cause}")))?
                    .spawn(move || shared.work(purpose, &new_infer));
            }
        }
        Ok(workers)
    }

    /// Embeds texts. Dropping the future abandons those that have not been started.
    pub(crate) async fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vectors> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let (replies, mut batches) = mpsc::unbounded_channel();
        let request = Request { texts: texts.iter().cloned().collect(), first: 0, replies };
        self.0.lock().lane(purpose).push_back(request);
        self.0.arrived(purpose).notify_one();

        let mut vectors = vec![Vec::new(); texts.len()];
        let mut missing = texts.len();
        while missing > 0 {
            let (first, batch) =
                batches.recv().await.ok_or_else(|| permanent("inference has stopped"))?;
            for (slot, vector) in vectors[first..].iter_mut().zip(batch?) {
                *slot = vector;
                missing -= 1;
            }
        }
        Ok(vectors)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.query_arrived.notify_all();
        self.0.document_arrived.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn arrived(&self, purpose: Purpose) -> &Condvar {
        if purpose == Purpose::Query { &self.query_arrived } else { &self.document_arrived }
    }

    fn work(&self, purpose: Purpose, new_infer: &dyn Fn() -> Infer) {
        let pause = || {
            if purpose != Purpose::Query {
                self.stand_aside();
            }
        };
        let mut held = None;
        while let Some(mut batch) = self.next_batch(purpose, &mut held) {
            let infer = held.get_or_insert_with(new_infer);
            let texts = batch.texts.make_contiguous();
            let has_spare_core = purpose == Purpose::Query && self.lock().free_cores > 0;
            let pace = Pace { pause: &pause, has_spare_core };
            let vectors = catch_unwind(AssertUnwindSafe(|| infer(texts, purpose, pace)))
                .unwrap_or_else(|_| Err(permanent("inference panicked")));
            // The caller may have gone, and then nobody needs the vectors.
            let _ = batch.replies.send((batch.first, vectors));
            self.lock().free_cores += 1;
            self.core_freed.notify_one();
        }
    }

    /// Waits for work, and returns `None` when the embedder is gone. A long wait drops `held`.
    fn next_batch(&self, purpose: Purpose, held: &mut Option<Infer>) -> Option<Request> {
        let mut state = self.lock();
        while !state.closed {
            if let Some(batch) = take_batch(state.lane(purpose)) {
                state.free_cores -= 1;
                if !state.lane(purpose).is_empty() {
                    self.arrived(purpose).notify_one();
                }
                return Some(batch);
            }
            let arrived = self.arrived(purpose);
            state = if held.is_some() {
                let waited = arrived.wait_timeout(state, IDLE);
                let (state, wait) = waited.unwrap_or_else(PoisonError::into_inner);
                held.take_if(|_| wait.timed_out());
                state
            } else {
                arrived.wait(state).unwrap_or_else(PoisonError::into_inner)
            };
        }
        None
    }

    /// Gives up this thread's core for as long as queries need it.
    fn stand_aside(&self) {
        let mut state = self.lock();
        state.free_cores += 1;
        let crowded = |state: &mut State| state.free_cores <= state.queries.len() as isize;
        let waited = self.core_freed.wait_timeout_while(state, LONGEST_PAUSE, crowded);
        waited.unwrap_or_else(PoisonError::into_inner).0.free_cores -= 1;
    }
}

impl State {
    fn lane(&mut self, purpose: Purpose) -> &mut VecDeque<Request> {
        if purpose == Purpose::Query { &mut self.queries } else { &mut self.documents }
    }
}

/// Takes a batch from the request whose turn it is, and sends the rest of it to the back.
fn take_batch(lane: &mut VecDeque<Request>) -> Option<Request> {
    let mut request =
        std::iter::from_fn(|| lane.pop_front()).find(|request| !request.replies.is_closed())?;
    let mut bytes = 0;
    let fitting = request.texts.iter().take_while(|text| {
        bytes += text.len() + TEXT_OVERHEAD_BYTES;
        bytes <= BATCH_BYTES
    });
    let count = fitting.count().max(1);
    let texts = request.texts.drain(..count).collect();
    let batch = Request { texts, first: request.first, replies: request.replies.clone() };
    if !request.texts.is_empty() {
        request.first += count;
        lane.push_back(request);
    }
    Some(batch)
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures::poll;
    use tokio::sync::Semaphore;

    use super::*;

    /// Workers that report each batch's first letter, and finish documents only when allowed.
    struct Gated {
        workers: Workers,
        started: mpsc::UnboundedReceiver<char>,
        gate: Arc<Semaphore>,
    }

    fn gated() -> Gated {
        let (report, started) = mpsc::unbounded_channel();
        let gate = Arc::new(Semaphore::new(0));
        let shared_gate = Arc::clone(&gate);
        let workers = Workers::start(1, move || {
            let (report, gate) = (report.clone(), Arc::clone(&shared_gate));
            Box::new(move |texts, purpose, pace| {
                report.send(texts[0].chars().next().unwrap()).unwrap();
                assert!(!texts[0].starts_with('!'), "scripted failure");
                if purpose == Purpose::Document {
                    futures::executor::block_on(gate.acquire()).unwrap().forget();
                }
                (pace.pause)();
                Ok(texts.iter().map(|text| vec![text.len() as f32]).collect())
            })
        });
        Gated { workers: workers.unwrap(), started, gate }
    }

    /// One text for each letter, each filling a batch.
    fn batches(letters: &str) -> Vec<String> {
        letters.chars().map(|letter| letter.to_string().repeat(BATCH_BYTES)).collect()
    }

    /// Drops the workers, waits until their threads have ended, and returns what they started.
    async fn finish(workers: Workers, mut started: mpsc::UnboundedReceiver<char>) -> String {
        drop(workers);
        let mut order = String::new();
        while let Some(letter) = started.recv().await {
            order.push(letter);
        }
        order
    }

    #[tokio::test]
    async fn a_query_passes_and_a_small_request_takes_turns_with_a_large_one() {
        let Gated { workers, mut started, gate } = gated();
        {
            let (large, small) = (batches("abcd"), batches("s"));
            let mut large = pin!(workers.embed(&large, Purpose::Document));
            assert!(poll!(&mut large).is_pending());
            assert_eq!(started.recv().await, Some('a'));
            let mut small = pin!(workers.embed(&small, Purpose::Document));
            assert!(poll!(&mut small).is_pending());

            workers.embed(&batches("q"), Purpose::Query).await.unwrap();
            gate.add_permits(5);
            assert_eq!(large.await.unwrap().len(), 4);
            assert_eq!(small.await.unwrap().len(), 1);
        }
        assert_eq!(finish(workers, started).await, "qbscd");
    }

    #[tokio::test]
    async fn the_rest_of_a_dropped_request_is_skipped() {
        let Gated { workers, mut started, gate } = gated();
        {
            let texts = batches("abc");
            let mut abandoned = pin!(workers.embed(&texts, Purpose::Document));
            assert!(poll!(&mut abandoned).is_pending());
            assert_eq!(started.recv().await, Some('a'));
        }
        gate.add_permits(5);
        workers.embed(&batches("xy"), Purpose::Document).await.unwrap();
        assert_eq!(finish(workers, started).await, "xy");
    }

    #[tokio::test]
    async fn an_idle_thread_gives_up_its_buffers_and_still_works() {
        struct Buffers(mpsc::UnboundedSender<()>);
        impl Drop for Buffers {
            fn drop(&mut self) {
                let _ = self.0.send(());
            }
        }
        let (report, mut dropped) = mpsc::unbounded_channel();
        let workers = Workers::start(1, move || {
            let buffers = Buffers(report.clone());
            Box::new(move |_, _, _| {
                let _held = &buffers;
                Ok(vec![vec![1.0]])
            })
        });
        let workers = workers.unwrap();
        workers.embed(&batches("a"), Purpose::Document).await.unwrap();
        assert_eq!(dropped.recv().await, Some(()));
        assert_eq!(workers.embed(&batches("b"), Purpose::Document).await.unwrap(), [[1.0]]);
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_request() {
        let gated = gated();
        assert!(gated.workers.embed(&batches("!"), Purpose::Query).await.is_err());
        let texts: Vec<String> = (1..100).map(|length| "a".repeat(length)).collect();
        let vectors = gated.workers.embed(&texts, Purpose::Query).await.unwrap();
        assert_eq!(vectors.concat(), (1..100).map(|length| length as f32).collect::<Vec<_>>());
    }
}
