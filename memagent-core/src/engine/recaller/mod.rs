//! The steps of one recall, and all of its input and output.

mod cache;
#[cfg(feature = "fit")]
pub mod fitting;
mod query_vector;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use chrono::{DateTime, Utc};
use futures::future::try_join_all;
use rustc_hash::FxHashMap;
use tokio::sync::OnceCell;

use self::cache::{Answer, RankedVersion, RecallCache};
use crate::net::Net;
use crate::recall::cues::opening;
use crate::recall::findings::{Findings, Handle, handle};
use crate::recall::follow_up::{Guesses, improved};
use crate::recall::lexicon::Lexicon;
use crate::recall::plan::Plan;
use crate::recall::rank::relevance::{Gauge, WORLDLY};
use crate::recall::rank::{Pool, Ranking, Sources};
use crate::recall::select::{LEADING, Place, select};
use crate::recall::steering::{Steering, is_fitted_for};
use crate::recall::{context, names, sections, steering};
use crate::store::{Candidate, Entry, Found, Revision, Search, UserState};
use crate::vector::dot;
use crate::{
    Cache, Embedder, Kind, Memory, Query, RankingWeights, Recall, Result, UserId, VectorStore, Zone,
};

/// Answers queries from a store.
pub(crate) struct Recaller {
    store: Arc<dyn VectorStore>,
    embedder: Arc<dyn Embedder>,
    cache: RecallCache,
    weights: RankingWeights,
    steering: Option<&'static Steering>,
    sections: &'static Net<'static>,
    worldly: &'static Net<'static>,
    /// The cosine that the embedder gives unrelated texts, once a query has needed it.
    unrelated: OnceCell<f32>,
}

/// Whose memory is read, and how. The scopes are in the query's filter.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) user: &'a UserId,
    /// Whether the knowledge that the user's account shares is read too.
    pub(crate) reads_shared: bool,
    pub(crate) zone: Zone,
}

/// The revisions of what a reader reads. That of shared knowledge is 0 if none is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Revisions {
    own: Revision,
    pub(super) shared: Revision,
}

impl Reader<'_> {
    pub(super) fn revisions(self, state: &UserState) -> Revisions {
        Revisions { own: state.revision, shared: if self.reads_shared { state.shared } else { 0 } }
    }

    /// Returns the owners to read, given these revisions.
    pub(super) fn owners(self, revisions: Revisions) -> Vec<UserId> {
        let shared = (revisions.shared > 0).then(|| self.user.shared());
        [self.user.clone()].into_iter().chain(shared).collect()
    }
}

/// One call's arguments.
#[derive(Clone, Copy)]
struct Request<'a> {
    reader: Reader<'a>,
    /// What was current when the recall began.
    revisions: Revisions,
    owners: &'a [UserId],
    query: &'a Query,
    speakers: &'a [String],
    now: DateTime<Utc>,
}

impl Request<'_> {
    /// Recalling the future must not expire what is still alive.
    fn live_at(self) -> DateTime<Utc> {
        self.query.as_of.map_or(self.now, |time| time.min(self.now))
    }

    fn plan(self, aliases: &[names::Alias]) -> Plan {
        Plan::new(self.query, self.speakers, aliases, self.now, self.reader.zone)
    }

    fn view(self, (shared, _): Handle, entry: &Entry) -> Option<Memory> {
        Some(Memory { shared, ..entry.memory_as_of(self.query.as_of)? })
    }
}

/// What the store found for a plan.
struct Gathered {
    plan: Plan,
    search: Search,
    findings: Findings,
    /// Whether the search read the revisions that the recall began with.
    is_steady: bool,
    next_expiry: Option<DateTime<Utc>>,
}

type Entries = FxHashMap<Handle, Entry>;

impl Recaller {
    /// Takes an embedder that returns unit vectors.
    pub(crate) fn new(
        store: Arc<dyn VectorStore>,
        embedder: Arc<dyn Embedder>,
        cache: Arc<dyn Cache>,
        weights: RankingWeights,
    ) -> Self {
        Self {
            store,
            cache: RecallCache::new(cache, embedder.model(), &weights),
            weights,
            steering: is_fitted_for(embedder.model()).then(|| &*steering::SHIPPED),
            sections: &sections::SHIPPED,
            worldly: &WORLDLY,
            unrelated: OnceCell::new(),
            embedder,
        }
    }

    /// Answers a query that has been validated.
    pub(crate) async fn recall(
        &self,
        reader: Reader<'_>,
        query: Query,
        now: DateTime<Utc>,
    ) -> Result<Recall> {
        let state = self.store.state(reader.user).await?;
        let revisions = reader.revisions(&state);
        let owners = &reader.owners(revisions);
        let speakers = &state.speakers;
        let request = Request { reader, revisions, owners, query: &query, speakers, now };
        let plan = request.plan(&[]);
        let key = self.cache.answer_key(request, &plan);
        if let Some(answer) = self.cache.answer(reader.user, &key, request.live_at()).await
            && let Some(recall) = self.hydrate(request, &plan, &answer).await?
        {
            return Ok(recall);
        }

        let unrelated =
            async { if query.relevant_only { self.unrelated().await.map(Some) } else { Ok(None) } };
        let (mut gathered, unrelated) =
            tokio::try_join!(self.gather(request, plan.clone()), unrelated)?;
        let (mut pool, mut places) = self.choose(request, &mut gathered, unrelated);
        let revised = self.revised_facts(request, &gathered.search, &pool, &places).await?;
        if !revised.is_empty() {
            // They were read after the search, and perhaps after a write.
            gathered.is_steady &=
                reader.revisions(&self.store.state(reader.user).await?) == revisions;
            gathered.findings.candidates = pool.candidates.into_iter().chain(revised).collect();
            (pool, places) = self.choose(request, &mut gathered, unrelated);
        }

        let places: Vec<_> = places.iter().map(|place| place.map(|&at| pool.memory(at))).collect();
        if gathered.is_steady {
            let places =
                places.iter().map(|place| place.map(|memory| RankedVersion::of(memory))).collect();
            let answer =
                Answer { places, live_at: request.live_at(), next_expiry: gathered.next_expiry };
            self.cache.put_answer(reader.user, &key, &answer).await;
        }
        self.write(request, &plan, places, Entries::default()).await
    }

    async fn unrelated(&self) -> Result<f32> {
        self.unrelated.get_or_try_init(|| query_vector::unrelated(&*self.embedder)).await.copied()
    }

    fn gauge<'a>(&self, unrelated: f32, vector: &'a [f32]) -> Gauge<'a> {
        let is_fitted = is_fitted_for(self.embedder.model());
        Gauge { unrelated, worldly: self.worldly, vector: if is_fitted { vector } else { &[] } }
    }

    /// Searches, and afresh if the candidates show that the query used a nickname, or that its plan
    /// lacks something else.
    async fn gather(&self, request: Request<'_>, plan: Plan) -> Result<Gathered> {
        let mut gathered = self.search(request, plan).await?;
        let Gathered { plan, findings, .. } = &gathered;
        let aliases = names::aliases(&plan.strangers, request.speakers, &findings.candidates);
        if !aliases.is_empty() {
            gathered = self.search(request, request.plan(&aliases)).await?;
        }
        let mut respelt = Vec::new();
        if let Some(guesses) = Guesses::of(&gathered.plan, &gathered.findings) {
            let search = guesses.search(&gathered.search);
            let counts = Findings::new(&search.terms, self.ask(request, &search).await?);
            respelt = guesses.likeliest(&counts);
        }
        match improved(&gathered.plan, &gathered.findings, respelt) {
            Some(plan) => self.search(request, plan).await,
            None => Ok(gathered),
        }
    }

    async fn search(&self, request: Request<'_>, plan: Plan) -> Result<Gathered> {
        let (user, key) = (request.reader.user, format!("{:?}", plan.passages));
        let cached = self.cache.vector(user, &key, self.embedder.dimensions()).await;
        let is_new = cached.is_none();
        let vector = match cached {
            Some(vector) => vector,
            None => {
                timed("embed_query", query_vector::embed(&*self.embedder, &plan.passages)).await?
            }
        };
        let search = Search {
            seen: Some(request.revisions.own),
            steering: self.steering.and_then(|steering| steering.apply(&vector)),
            ..plan.search(request.query, vector, request.live_at())
        };
        let keep_vector = async {
            if is_new {
                self.cache.put_vector(user, &key, &search.vector).await;
            }
        };
        let (answers, ()) = tokio::join!(timed("search", self.ask(request, &search)), keep_vector);
        let answers = answers?;
        let is_steady = are_at(&answers, request.revisions);
        let next_expiry = answers.iter().filter_map(|found| found.next_expiry).min();
        let findings = Findings::new(&search.terms, answers);
        Ok(Gathered { plan, search, findings, is_steady, next_expiry })
    }

    /// Returns each owner's answer to a search.
    async fn ask(&self, request: Request<'_>, search: &Search) -> Result<Vec<Found>> {
        let ask = async |owner: &UserId| {
            if !owner.is_shared() {
                return self.store.search(owner, search).await;
            }
            let mut unscoped = Search { seen: Some(request.revisions.shared), ..search.clone() };
            unscoped.filter.scopes = None;
            let mut found = self.store.search(owner, &unscoped).await?;
            found.candidates.iter_mut().for_each(|candidate| candidate.memory.shared = true);
            Ok(found)
        };
        let mut asking = Vec::new();
        for owner in request.owners {
            asking.push(ask(owner));
        }
        try_join_all(asking).await
    }

    /// Adds the entries with these handles to those held, as far as they exist.
    async fn fetch(
        &self,
        request: Request<'_>,
        wanted: &[Handle],
        held: &mut Entries,
    ) -> Result<()> {
        for owner in request.owners {
            let missing =
                wanted.iter().filter(|it| it.0 == owner.is_shared() && !held.contains_key(it));
            let mut ids: Vec<_> = missing.map(|&(_, id)| id).collect();
            ids.sort_unstable();
            ids.dedup();
            if !ids.is_empty() {
                let entries = self.store.get(owner, &ids).await?;
                held.extend(
                    entries.into_iter().map(|entry| ((owner.is_shared(), entry.id), entry)),
                );
            }
        }
        Ok(())
    }

    /// Takes the gathered candidates, and gives out the places among them.
    fn choose(
        &self,
        request: Request<'_>,
        gathered: &mut Gathered,
        unrelated: Option<f32>,
    ) -> (Pool, Vec<Place<usize>>) {
        let (query, start) = (request.query, Instant::now());
        let vector = gathered.search.vector.clone();
        let gauge = unrelated.map(|unrelated| self.gauge(unrelated, &vector));
        let chosen = self.rank(request, gathered, query.top_k, |ranking| {
            select(query, ranking, gauge.map(|gauge| ranking.relevant(gauge)).as_deref())
        });
        record("rank", start);
        chosen
    }

    /// Takes the gathered candidates, and returns them with what `read` makes of their ranking.
    fn rank<T>(
        &self,
        request: Request<'_>,
        gathered: &mut Gathered,
        places: usize,
        read: impl FnOnce(&Ranking<'_>) -> T,
    ) -> (Pool, T) {
        let Gathered { plan, findings, .. } = gathered;
        let lexicon = &Lexicon::new(&plan.keywords, findings, &*self.embedder);
        let candidates = std::mem::take(&mut findings.candidates);
        let pool = Pool::new(candidates, request.query.as_of, request.reader.zone);
        let reads = |text: &str| text.is_ascii() || self.embedder.reads(opening(text));
        let reads_query = reads(&plan.passages.text);
        let memories = pool.candidates.iter().map(|candidate| &candidate.memory);
        let sources = Sources {
            plan,
            pool: &pool,
            lexicon,
            sections: self.sections,
            memories: findings.totals.memories,
            mean_length: findings.totals.mean_length(),
            readable: &memories.map(|it| reads_query && reads(&it.content)).collect::<Vec<_>>(),
        };
        let result = read(&Ranking::new(sources, &self.weights, places));
        (pool, result)
    }

    /// Reads the current facts of outdated messages that lead the result, if the search missed them.
    async fn revised_facts(
        &self,
        request: Request<'_>,
        search: &Search,
        pool: &Pool,
        places: &[Place<usize>],
    ) -> Result<Vec<Candidate>> {
        let revised = places.iter().take(LEADING).flat_map(|place| pool.revised(place.memory));
        let missing: Vec<_> = revised.filter(|&fact| pool.index_of(fact).is_none()).collect();
        let mut entries = Entries::default();
        if search.filter.kind != Some(Kind::Message) {
            self.fetch(request, &missing, &mut entries).await?;
        }
        let candidate = |(&handle, entry): (&Handle, &Entry)| {
            let memory = request.view(handle, entry)?;
            let indexed = entry.versions.get(memory.version as usize - 1)?;
            let cosine = |vector: &Vec<f32>| {
                indexed.vectors.iter().map(|piece| dot(piece, vector)).fold(-1.0, f32::max).min(1.0)
            };
            let is_eligible =
                context::admits(request.query, &memory) && !memory.is_expired(request.live_at());
            let found = Candidate::new(
                memory,
                cosine(&search.vector),
                0.0,
                indexed.terms.as_slice().into(),
            );
            is_eligible
                .then(|| Candidate { steered: search.steering.as_ref().map(cosine), ..found })
        };
        Ok(entries.iter().filter_map(candidate).collect())
    }

    /// Puts the text back into a cached answer, unless a write has just changed some of it.
    async fn hydrate(
        &self,
        request: Request<'_>,
        plan: &Plan,
        answer: &Answer,
    ) -> Result<Option<Recall>> {
        let stamps = || answer.places.iter().flat_map(Place::memories);
        let (wanted, mut entries) =
            (stamps().map(|it| it.handle).collect::<Vec<_>>(), Entries::default());
        self.fetch(request, &wanted, &mut entries).await?;
        let memories = entries.iter().filter_map(|(&handle, entry)| request.view(handle, entry));
        let memories: FxHashMap<_, _> = memories.map(|memory| (handle(&memory), memory)).collect();
        if !stamps().all(|it| memories.get(&it.handle).is_some_and(|m| RankedVersion::of(m) == *it))
        {
            return Ok(None);
        }
        let places = answer.places.iter().map(|place| place.map(|stamp| &memories[&stamp.handle]));
        self.write(request, plan, places.collect(), entries).await.map(Some)
    }

    async fn write(
        &self,
        request: Request<'_>,
        plan: &Plan,
        places: Vec<Place<&Memory>>,
        mut entries: Entries,
    ) -> Result<Recall> {
        let wanted: Vec<_> = places.iter().flat_map(context::histories).collect();
        self.fetch(request, &wanted, &mut entries).await?;
        Ok(context::write(request.query, plan, places, &entries))
    }
}

fn are_at(answers: &[Found], revisions: Revisions) -> bool {
    answers.iter().zip([revisions.own, revisions.shared]).all(|(found, at)| found.revision == at)
}

async fn timed<T>(stage: &'static str, work: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let result = work.await;
    record(stage, start);
    result
}

fn record(stage: &'static str, start: Instant) {
    metrics::histogram!("memagent_stage_seconds", "stage" => stage).record(start.elapsed());
}
