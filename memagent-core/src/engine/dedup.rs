//! Finding the facts that statements may repeat or replace, and getting a verdict on each.

use std::collections::HashMap;

use futures::{StreamExt, stream};
use tokio::task::spawn_blocking;

use super::{UserMemory, one_each};
use crate::learn::clean::Cleaner;
use crate::learn::{Statement, same_text};
use crate::memory::expiry::PERMANENT;
use crate::store::{Entry, Listing, Revision, Search, Sort, Term};
use crate::text::without_notes;
use crate::{
    Error, Fault, Filter, Kind, MemoryId, Result, Ruling, Scopes, Shortlist, Similar, Verdict,
    terms, vector,
};

/// How many stored facts a statement is compared with, by meaning and again by keyword.
const STORED: usize = 24;
/// The same for the statements before it in its own batch.
const EARLIER: usize = 8;
/// How many statements of one write are searched for or compared at once.
const PARALLEL: usize = 4;

/// A checked verdict on one statement.
#[derive(Debug, Clone)]
pub(super) struct Judged {
    pub(super) verdict: Verdict,
    pub(super) reason: String,
    /// What the fact that the verdict names said when it was judged.
    pub(super) shown: String,
    /// The candidate that the statement is most like.
    pub(super) nearest: Option<MemoryId>,
    /// Whether there is nothing to store, not even that a fact was said again.
    pub(super) is_needless: bool,
}

impl Judged {
    /// Accepts a ruling only as far as it names one of the candidates.
    fn checked(ruling: &Ruling, candidates: &[Similar], clean: Cleaner<'_>) -> Self {
        let (Verdict::Duplicate(id) | Verdict::Update(id)) = ruling.verdict else {
            return Self::new();
        };
        let Some(named) = candidates.iter().find(|candidate| candidate.id == id) else {
            return Self::new();
        };
        let nearest = candidates.iter().max_by(|a, b| a.similarity.total_cmp(&b.similarity));
        Self {
            verdict: ruling.verdict,
            reason: clean.reason(&ruling.reason),
            shown: named.content.clone(),
            nearest: nearest.map(|fact| fact.id),
            is_needless: false,
        }
    }

    fn new() -> Self {
        Self {
            verdict: Verdict::New,
            reason: String::new(),
            shown: String::new(),
            nearest: None,
            is_needless: false,
        }
    }
}

/// How far a statement gets without the arbiter.
enum Sifted {
    Ruled(Ruling, Vec<Similar>),
    Open(Vec<Similar>),
    /// It names something of which a fact says more.
    Known,
}

/// The arbiter's rulings on one write, kept so that a conflict does not pay for them again.
#[derive(Default)]
pub(super) struct Rulings(HashMap<MemoryId, (Vec<Similar>, Ruling)>);

impl Rulings {
    /// Judges every statement with at most one call to the arbiter.
    ///
    /// A verdict may name an earlier statement of the batch by its id.
    pub(super) async fn judge(
        &mut self,
        memory: &UserMemory,
        statements: &[&mut Statement],
        read_at: Revision,
    ) -> Result<Vec<Judged>> {
        let (parts, clean) = (&memory.parts, memory.cleaner());
        let mut judged = Vec::with_capacity(statements.len());
        let (mut places, mut cases) = (Vec::new(), Vec::new());
        let sifted =
            stream::iter(0..statements.len()).map(|place| sift(memory, statements, place, read_at));
        let mut sifted = sifted.buffered(PARALLEL).enumerate();
        while let Some((place, sifted)) = sifted.next().await {
            let statement = &statements[place];
            judged.push(match sifted? {
                Sifted::Ruled(ruling, similar) => Judged::checked(&ruling, &similar, clean),
                Sifted::Known => Judged { is_needless: true, ..Judged::new() },
                Sifted::Open(candidates) if candidates.is_empty() => Judged::new(),
                Sifted::Open(candidates) => {
                    self.reuse(statement.id, &candidates, clean).unwrap_or_else(|| {
                        places.push(place);
                        cases.push(statement.case(candidates));
                        Judged::new()
                    })
                }
            });
        }
        if cases.is_empty() {
            return Ok(judged);
        }

        let rulings = one_each("arbiter", parts.arbiter.arbitrate(&cases).await?, cases.len())?;
        for ((place, case), ruling) in places.into_iter().zip(cases).zip(rulings) {
            judged[place] = Judged::checked(&ruling, &case.candidates, clean);
            self.0.insert(statements[place].id, (case.candidates, ruling));
        }
        Ok(judged)
    }

    /// A ruling still applies if the arbiter saw each of these candidates as it is now.
    fn reuse(
        &self,
        statement: MemoryId,
        candidates: &[Similar],
        clean: Cleaner<'_>,
    ) -> Option<Judged> {
        let (shown, ruling) = self.0.get(&statement)?;
        let was_shown = |now: &Similar| {
            shown.iter().any(|then| then.id == now.id && then.content == now.content)
        };
        let judged = Judged::checked(ruling, candidates, clean);
        (candidates.iter().all(was_shown) && judged.verdict == ruling.verdict).then_some(judged)
    }
}

/// Finds the stored facts and earlier statements that resemble the one at `place`, and settles what
/// needs no judgement.
async fn sift(
    memory: &UserMemory,
    statements: &[&mut Statement],
    place: usize,
    read_at: Revision,
) -> Result<Sifted> {
    let (statement, earlier) = (&statements[place], &statements[..place]);
    let scope = memory.reach.written()?;
    if statement.slot.is_some() {
        return Ok(match in_slot(memory, scope, statement, earlier).await? {
            Some(held) => {
                Sifted::Ruled(Ruling::new(Verdict::Update(held.id), "its slot was set"), vec![held])
            }
            None => Sifted::Open(Vec::new()),
        });
    }
    let (triage, content) = (memory.parts.triage.clone(), statement.content().to_owned());
    let corrected = statement.corrects.as_deref().unwrap_or_default();
    let texts = [&content, triage.cues(&content), corrected, &statement.setting.before];
    let mut terms: Vec<_> = texts.into_iter().flat_map(terms).collect();
    terms.sort_unstable();
    terms.dedup();
    let mut similar = earlier_like(statement, &terms, earlier);
    let search =
        Search { seen: Some(read_at), ..Search::new(statement.vector().into(), terms, STORED) };
    similar.extend(stored_like(memory, scope, &statement.subject, search).await?);

    if let Some(same) = similar.iter().find(|fact| same_text(&fact.content, &content)) {
        return Ok(Sifted::Ruled(Ruling::new(Verdict::Duplicate(same.id), ""), similar));
    }
    let names_it = |fact: &Similar| {
        let held = self::terms(&fact.content);
        fact.importance >= PERMANENT && statement.indexed.terms.iter().all(|it| held.contains(it))
    };
    if statement.is_belonging && similar.iter().any(names_it) {
        return Ok(Sifted::Known);
    }
    if !statement.may_revise || statement.is_belonging || similar.is_empty() {
        return Ok(Sifted::Open(Vec::new()));
    }
    let taken_back = statement.corrects.as_ref().and_then(|words| {
        similar.iter().find(|fact| same_text(&without_notes(&fact.content), words))
    });
    if let Some(fact) = taken_back {
        return Ok(Sifted::Ruled(
            Ruling::new(Verdict::Update(fact.id), "it was corrected"),
            similar,
        ));
    }

    // Comparing takes up to a millisecond, which adds up to too long for an async thread.
    Similar::compare(&mut similar);
    let case = statement.case(similar);
    let compare = move || match triage.shortlist(&case) {
        Shortlist::Duplicate(id) => {
            Sifted::Ruled(Ruling::new(Verdict::Duplicate(id), ""), case.candidates)
        }
        Shortlist::Ask(mut asked) => {
            asked.retain(|fact| case.candidates.iter().any(|found| found.id == fact.id));
            Sifted::Open(asked)
        }
    };
    // A panic's own message may quote the text.
    let stopped = |_| Error::backend("triage", Fault::Permanent, "comparing facts stopped");
    spawn_blocking(compare).await.map_err(stopped)
}

/// Returns what a statement's slot holds: an earlier statement of the batch, or else a stored fact.
async fn in_slot(
    memory: &UserMemory,
    scope: Option<&str>,
    statement: &Statement,
    earlier: &[&mut Statement],
) -> Result<Option<Similar>> {
    if let Some(other) = earlier.iter().rfind(|other| other.slot == statement.slot) {
        return Ok(Some(Similar::new(other.id, other.content(), other.indexed.version.at, 1.0)));
    }
    let held = slot_holder(memory, scope, statement).await?.map(|entry| entry.memory());
    Ok(held.map(|fact| Similar::new(fact.id, fact.content, fact.at, 1.0)))
}

/// Reads the stored fact in a statement's slot, perhaps without its older versions.
pub(super) async fn slot_holder(
    memory: &UserMemory,
    scope: Option<&str>,
    statement: &Statement,
) -> Result<Option<Entry>> {
    let filter = Filter { slot: statement.slot.clone(), ..Filter::of(Kind::Fact) };
    let filter = memory.within(filter, Some(Scopes::only(scope)))?;
    let listing = Listing { filter, recent_versions: true, ..Listing::new(Sort::Id, 1) };
    Ok(memory.parts.store.list(&memory.user, &listing).await?.pop())
}

/// Leaves out the restored facts that the user already has word for word under another id.
pub(super) async fn unknown(memory: &UserMemory, entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let mut unknown = Vec::with_capacity(entries.len());
    for entry in entries {
        // One with a history or with messages behind it brings more than its text.
        if let (Kind::Fact, [only]) = (entry.kind, &entry.versions[..])
            && only.version.sources.is_empty()
            && entry.slot.is_none()
        {
            let search = Search::new(only.vectors[0].clone(), Vec::new(), STORED);
            let similar =
                stored_like(memory, entry.scope.as_deref(), &entry.subject, search).await?;
            if similar.iter().any(|known| same_text(&known.content, &only.version.content)) {
                continue;
            }
        }
        unknown.push(entry);
    }
    Ok(unknown)
}

/// Expired facts are searched too, since saying one again renews it.
async fn stored_like(
    memory: &UserMemory,
    scope: Option<&str>,
    subject: &Option<String>,
    mut search: Search,
) -> Result<Vec<Similar>> {
    search.filter = memory.within(Filter::of(Kind::Fact), Some(Scopes::only(scope)))?;
    search.facts_suffice = true;
    search.subject = Some(subject.clone());
    let mut found = memory.parts.store.search(&memory.user, &search).await?.candidates;
    found.retain(|candidate| candidate.memory.slot.is_none());
    found.sort_by_key(|candidate| candidate.memory.id);
    let similar = found.into_iter().map(|candidate| {
        let fact = candidate.memory;
        Similar {
            importance: fact.importance,
            ..Similar::new(fact.id, fact.content, fact.at, candidate.similarity)
        }
    });
    Ok(similar.collect())
}

fn earlier_like(statement: &Statement, terms: &[Term], earlier: &[&mut Statement]) -> Vec<Similar> {
    // Two facts from one message were told apart by its speaker, so they never replace each other.
    let comparable = |other: &&&mut Statement| {
        other.subject == statement.subject
            && other.slot.is_none()
            && (other.turn != statement.turn || other.content() == statement.content())
    };
    let measure = |other: &Statement| {
        let shared = terms.iter().filter(|term| other.indexed.terms.contains(term)).count();
        (vector::dot(statement.vector(), other.vector()), shared)
    };
    let mut others: Vec<_> =
        earlier.iter().rev().filter(comparable).map(|other| (other, measure(other))).collect();
    others.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
    if let Some(rest) = others.get_mut(EARLIER..) {
        rest.sort_by_key(|(_, (_, shared))| std::cmp::Reverse(*shared));
    }
    others.truncate(2 * EARLIER);
    let similar = |(other, (similarity, _)): (&&mut Statement, (f32, usize))| {
        Similar::new(other.id, other.content(), other.indexed.version.at, similarity)
    };
    others.into_iter().map(similar).collect()
}
