//! Applying verdicts to entries, before anything is committed.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::{DateTime, Utc};

use super::UserMemory;
use super::dedup::{Judged, slot_holder};
use crate::learn::{Statement, history, remembered};
use crate::store::Entry;
use crate::{Kind, MemoryId, Outcome, Remembered, Result, Verdict};

/// The entries that one batch will put.
pub(super) struct Draft<'m> {
    memory: &'m UserMemory,
    now: DateTime<Utc>,
    /// Ids rise with time, so this order is also the order of the new messages.
    entries: BTreeMap<MemoryId, Entry>,
}

/// What the statements of a batch did to one fact.
struct Effect {
    id: MemoryId,
    outcome: Outcome,
    replaced: Option<String>,
    masked: usize,
}

impl<'m> Draft<'m> {
    pub(super) fn new(memory: &'m UserMemory, now: DateTime<Utc>) -> Self {
        Self { memory, now, entries: BTreeMap::new() }
    }

    pub(super) fn put(&mut self, entry: Entry) {
        self.entries.insert(entry.id, entry);
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn into_entries(self) -> Vec<Entry> {
        let mut entries: Vec<_> = self.entries.into_values().collect();
        entries.iter_mut().filter(|it| it.kind == Kind::Fact).for_each(history::inherit_terms);
        entries
    }

    /// Applies each statement in order, and returns the facts that they ended up in.
    pub(super) async fn state_all(
        &mut self,
        statements: &mut [&mut Statement],
        judged: &[Judged],
    ) -> Result<Vec<Remembered>> {
        let targets: HashSet<MemoryId> =
            judged.iter().filter_map(|judged| target(judged.verdict)).collect();
        let (scope, is_shared) = (self.memory.reach.written()?, self.memory.user.is_shared());
        // A slot may be set without end, so its whole history is read only if that is needed.
        if let [only] = &mut *statements
            && only.slot.is_some()
            && !targets.is_empty()
            && let Some(held) = slot_holder(self.memory, scope, only).await?
        {
            only.follow(&held);
            if held.omitted == 0 || only.leaves_the_past_alone(&held) {
                self.put(held);
            }
        }
        for entry in self.load(targets).await? {
            self.put(entry);
        }

        let mut homes = HashMap::new();
        let mut revised_in_turn = HashMap::new();
        let mut results: Vec<Effect> = Vec::new();
        for (statement, judged) in statements.iter().zip(judged) {
            // An earlier statement of the batch stands for the fact and text that it ended up as.
            let named = target(judged.verdict)
                .map(|id| homes.get(&id).cloned().unwrap_or((id, judged.shown.clone())));
            let (home, shown) = named.unzip();
            let shown = shown.filter(|_| matches!(judged.verdict, Verdict::Duplicate(_)));
            // A second revision from the same message would bury the first, which is just as true.
            let is_spent = |id: &MemoryId| revised_in_turn.get(id) == Some(&statement.turn);
            let home = home.filter(|id| !is_spent(id)).and_then(|id| self.entries.get_mut(&id));
            let home = home.filter(|it| match shown {
                Some(_) => statement.may_repeat(it),
                None => statement.may_replace(it, judged.nearest),
            });
            let (id, (outcome, replaced)) = match home {
                Some(it) => {
                    (it.id, statement.merge(it, shown.as_deref(), &judged.reason, self.now))
                }
                None if statement.only_revises || judged.is_needless => continue,
                None => {
                    self.put(statement.create(scope, self.now));
                    (statement.id, (Outcome::Created, None))
                }
            };
            let text = shown
                .filter(|_| outcome == Outcome::Duplicate)
                .unwrap_or_else(|| statement.content().to_owned());
            homes.insert(statement.id, (id, text));
            if outcome == Outcome::Updated {
                revised_in_turn.insert(id, statement.turn);
            }
            let effect = Effect { id, outcome, replaced, masked: statement.masked };
            match results.iter_mut().find(|known| known.id == id) {
                Some(first) if first.outcome == Outcome::Duplicate => *first = effect,
                Some(first) => first.replaced = first.replaced.take().or(effect.replaced),
                None => results.push(effect),
            }
        }

        for Effect { id, .. } in &results {
            if self.entries[id].versions.len() > 1 {
                self.relabel_sources(*id).await?;
            }
        }
        let report = |Effect { id, outcome, replaced, masked }| Remembered {
            replaced,
            masked,
            ..remembered(&self.entries[&id], outcome, is_shared)
        };
        Ok(results.into_iter().map(report).collect())
    }

    /// Labels the messages behind a fact's earlier versions as outdated, and only those.
    pub(super) async fn relabel_sources(&mut self, fact: MemoryId) -> Result<()> {
        let ends = history::sources(&self.entries[&fact]);
        for message in self.load(ends.keys().copied().collect()).await? {
            if message.outdated_by.get(&fact) != ends[&message.id].as_ref() {
                self.put(message);
            }
        }
        for (id, end) in ends {
            let Some(message) = self.entries.get_mut(&id) else { continue };
            match end {
                Some(end) => message.outdated_by.insert(fact, end),
                None => message.outdated_by.remove(&fact),
            };
        }
        Ok(())
    }

    /// Reads those of `ids` that are stored and not drafted yet.
    async fn load(&self, ids: HashSet<MemoryId>) -> Result<Vec<Entry>> {
        let ids: Vec<_> = ids.into_iter().filter(|id| !self.entries.contains_key(id)).collect();
        self.memory.entries(&ids).await
    }
}

fn target(verdict: Verdict) -> Option<MemoryId> {
    match verdict {
        Verdict::New => None,
        Verdict::Duplicate(id) | Verdict::Update(id) => Some(id),
    }
}
