//! Taking facts and messages in: extract, embed, arbitrate, score, commit.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use uuid::Uuid;

use super::dedup::{Judged, Rulings};
use super::draft::Draft;
use super::handle::hex_digest;
use super::writer::Lane;
use super::{UserMemory, one_each, timed};
use crate::learn::clean::HISTORY;
use crate::learn::{Statement, calibrated};
use crate::store::{Ability, Entry, JobEnd, JobResult, Lease};
use crate::text::MASK;
use crate::{
    Error, Extracted, Fault, Ingest, Ingested, Kind, MemoryId, Message, NewFact, Remembered,
    Result, Role, Verdict, Version, Zone, limits,
};

const PARALLEL_EXTRACTIONS: usize = 4;
/// Up to this many messages are embedded in one call with their facts.
const FEW: usize = 4;

/// What one message or one direct statement brings, ready to be decided on.
struct Arrival {
    receipt: Option<String>,
    message: Option<Entry>,
    statements: Vec<Statement>,
    /// How many more facts the message stated than its bound allows.
    left_out: usize,
}

/// A text that is to be stored as one fact.
pub(super) struct Stated {
    pub(super) fact: NewFact,
    pub(super) subject: Option<String>,
    /// From [`receipt`]. It is made the scope's own here.
    pub(super) receipt: Option<String>,
    /// The import that brings it. Facts of one import never revise each other.
    pub(super) import: Option<Uuid>,
    pub(super) origin: Option<String>,
    pub(super) masked: usize,
    /// Whether its time is this process's clock's, and not the caller's.
    pub(super) is_undated: bool,
}

impl Stated {
    pub(super) fn new(fact: NewFact) -> Self {
        Self {
            fact,
            subject: None,
            receipt: None,
            import: None,
            origin: None,
            masked: 0,
            is_undated: false,
        }
    }
}

/// On whose behalf messages are taken in.
#[derive(Clone, Copy)]
pub(super) enum Bringer<'l> {
    Caller,
    /// A job, which is finished with its writes.
    Job(&'l Lease),
    Import(Uuid),
}

impl UserMemory {
    /// Stores facts that have been cleaned, and returns those that they ended up in.
    pub(super) async fn take_facts(&self, mut facts: Vec<Stated>) -> Result<Vec<Remembered>> {
        let scope = self.reach.written()?;
        for stated in &mut facts {
            if stated.fact.slot.is_some() {
                self.require(Ability::Scopes, "slots")?;
            }
            stated.receipt = stated.receipt.take().map(|it| scope_receipts(scope) + &it);
        }
        let mut seen =
            self.seen(facts.iter().filter_map(|stated| stated.receipt.clone()).collect()).await?;
        facts.retain(|stated| stated.receipt.clone().is_none_or(|receipt| seen.insert(receipt)));
        let now = self.parts.now();
        let version = |Stated { fact, import, .. }: &Stated| Version {
            context: fact.context.clone(),
            session_id: fact.session_id.clone(),
            import: *import,
            ..dated(&fact.content, fact.at, fact.timezone, now, "stated")
        };
        let indexed =
            self.parts.documents.index(&self.user, facts.iter().map(version).collect()).await?;

        let arrivals =
            facts.into_iter().zip(indexed).enumerate().map(|(turn, (stated, indexed))| {
                let Stated { fact, subject, receipt, import, origin, masked, is_undated } = stated;
                let statement = Statement {
                    subject,
                    metadata: fact.metadata,
                    given_importance: fact.importance,
                    expiry: fact.expiry,
                    slot: fact.slot,
                    origin,
                    may_revise: fact.revise,
                    is_line: import.is_some(),
                    masked,
                    is_undated,
                    ..Statement::new(turn, indexed, fact.timezone)
                };
                Arrival { receipt, message: None, statements: vec![statement], left_out: 0 }
            });
        Ok(self.settle(arrivals.collect(), None).await?.facts)
    }

    /// Stores messages that have been cleaned.
    pub(super) async fn take_messages(&self, ingest: Ingest, by: Bringer<'_>) -> Result<Ingested> {
        let (job, import) = match by {
            Bringer::Caller => (None, None),
            Bringer::Job(lease) => (Some(lease), None),
            Bringer::Import(id) => (None, Some(id)),
        };
        self.settle(self.prepare(ingest, import).await?, job).await
    }

    /// Does the slow work, which does not depend on what is stored, before taking a turn to write.
    async fn prepare(&self, ingest: Ingest, import: Option<Uuid>) -> Result<Vec<Arrival>> {
        let Ingest { messages, history, session_id, metadata, keep_messages } = ingest;
        let (scope, first_new) = (self.reach.written()?, history.len());
        let thread = [history, messages].concat();
        let receipt_of = |turn: usize| {
            let id = thread[turn].id.as_deref()?;
            Some(scope_receipts(scope) + &receipt(session_id.as_deref(), id))
        };
        let mut seen =
            self.seen((first_new..thread.len()).filter_map(receipt_of).collect()).await?;
        let is_new = |&turn: &usize| receipt_of(turn).is_none_or(|receipt| seen.insert(receipt));
        let turns: Vec<usize> = (first_new..thread.len()).filter(is_new).collect();

        let now = self.parts.now();
        let version = |turn: usize, content: &str, reason| {
            let Message { at, timezone, id, .. } = &thread[turn];
            Version { source_id: id.clone(), import, ..dated(content, *at, *timezone, now, reason) }
        };
        let said =
            |&turn: &usize| (version(turn, &thread[turn].content, "said"), Some(thread[turn].role));
        let mut kept: Vec<_> = turns.iter().filter(|_| keep_messages).map(said).collect();
        let documents = &self.parts.documents;
        // Many messages keep the embedder busy while their facts are sought. A few go with their facts.
        let early = documents.index_spoken(&self.user, kept.split_off(kept.len().min(FEW)));
        let late = async {
            let extractions = stream::iter(turns.clone()).map(|turn| self.extract(&thread, turn));
            let extractions = extractions.buffered(PARALLEL_EXTRACTIONS).try_collect();
            let extracted: Vec<(Vec<Extracted>, usize)> = timed("extract", extractions).await?;
            let few = kept.len();
            for (&turn, (facts, _)) in turns.iter().zip(&extracted) {
                kept.extend(facts.iter().map(|it| (version(turn, &it.content, "extracted"), None)));
            }
            let mut first = documents.index_spoken(&self.user, kept).await?;
            Ok((extracted, first.split_off(few), first))
        };
        let ((extracted, stated, first), rest) = tokio::try_join!(late, early)?;
        let (mut kept, mut indexed) = (first.into_iter().chain(rest), stated.into_iter());

        let arrivals = turns.into_iter().zip(extracted).map(|(turn, (facts, left_out))| {
            let Message { speaker, role, timezone, .. } = &thread[turn];
            let message = kept.next().map(|said| {
                let mut entry = Entry::new(MemoryId::generate(), Kind::Message, said, now);
                entry.subject.clone_from(speaker);
                entry.role = Some(*role);
                entry.session_id.clone_from(&session_id);
                entry.metadata.clone_from(&metadata);
                entry.scope = scope.map(String::from);
                entry.importance = 0.0;
                entry
            });
            let statements = facts.into_iter().zip(&mut indexed).map(|(fact, mut indexed)| {
                indexed.version.session_id.clone_from(&session_id);
                indexed.version.sources.extend(message.as_ref().map(|entry| entry.id));
                Statement {
                    subject: speaker.clone(),
                    metadata: metadata.clone(),
                    score: fact.importance.and_then(|score| calibrated(&fact.content, score)),
                    only_revises: fact.only_revises,
                    masked: fact.content.matches(MASK).count(),
                    corrects: fact.corrects,
                    setting: fact.setting,
                    is_belonging: fact.is_belonging,
                    ..Statement::new(turn, indexed, *timezone)
                }
            });
            Arrival {
                receipt: receipt_of(turn),
                statements: statements.collect(),
                message,
                left_out,
            }
        });
        Ok(arrivals.collect())
    }

    /// Returns the facts of a turn, and how many more it stated than its bound allows.
    async fn extract(&self, thread: &[Message], turn: usize) -> Result<(Vec<Extracted>, usize)> {
        let message = &thread[turn];
        if message.role != Role::User {
            return Ok((Vec::new(), 0));
        }
        // Rules may never wait, so without this a long ingest would hold up its thread's other tasks.
        tokio::task::consume_budget().await;
        let history = &thread[turn.saturating_sub(HISTORY)..turn];
        let mut facts = self.parts.extractor.extract(message, history).await?;
        facts.retain(|fact| !fact.content.trim().is_empty());
        let left_out = facts.drain(facts.len().min(limits::facts_in(&message.content))..).count();
        if left_out > 0 {
            tracing::warn!(left_out, "a message stated more facts than are taken from one");
        }
        for fact in &mut facts {
            if let Some((model, vector)) = fact.embedding.take() {
                self.parts.documents.offer(&self.user, &fact.content, &model, vector);
            }
            self.cleaner().text("a fact", &mut fact.content).map_err(|error| {
                Error::provider("extractor", Fault::Unusable, error.to_string())
            })?;
        }
        Ok((facts, left_out))
    }

    /// Decides what the arrivals change and commits that, again if somebody else wrote first.
    async fn settle(&self, mut arrivals: Vec<Arrival>, job: Option<&Lease>) -> Result<Ingested> {
        let (scope, mut rulings) = (self.reach.written()?, Rulings::default());
        let mut writer = self.writer(Lane::Statements).await;
        loop {
            let mut batch = writer.begin().await?;
            let seen = self
                .seen(arrivals.iter().filter_map(|arrival| arrival.receipt.clone()).collect())
                .await?;
            arrivals.retain(|arrival| {
                arrival.receipt.as_ref().is_none_or(|receipt| !seen.contains(receipt))
            });
            if arrivals.is_empty() && job.is_none() {
                return Ok(Ingested::default());
            }
            batch.receipts =
                arrivals.iter().filter_map(|arrival| arrival.receipt.clone()).collect();

            let mut draft = Draft::new(self, self.parts.now());
            arrivals
                .iter()
                .filter_map(|arrival| arrival.message.clone())
                .for_each(|entry| draft.put(entry));
            let messages = draft.len();
            let left_out = arrivals.iter().map(|arrival| arrival.left_out).sum();
            let mut statements: Vec<_> =
                arrivals.iter_mut().flat_map(|arrival| &mut arrival.statements).collect();
            let judged = timed("dedup", rulings.judge(self, &statements, batch.read_at)).await?;
            let needs_score = |(statement, ruling): (&&mut Statement, &Judged)| match ruling.verdict
            {
                Verdict::New => !statement.only_revises,
                Verdict::Duplicate(_) => false,
                Verdict::Update(_) => true,
            };
            let wanted: Vec<bool> = statements.iter().zip(&judged).map(needs_score).collect();
            self.score(&mut statements, &wanted).await?;

            let facts = draft.state_all(&mut statements, &judged).await?;
            batch.put = draft.into_entries();
            batch.finish = job.map(|lease| {
                let facts = facts.iter().map(|fact| (fact.memory.id, fact.outcome)).collect();
                JobEnd::new(
                    lease.clone(),
                    JobResult { messages, facts, left_out, scope: scope.map(String::from) },
                )
            });
            if writer.commit(&batch).await? {
                return Ok(Ingested { messages, facts, left_out, masked: 0 });
            }
        }
    }

    /// Scores, in one call, the wanted statements that have no importance yet.
    async fn score(&self, statements: &mut [&mut Statement], wanted: &[bool]) -> Result<()> {
        let mut unscored = Vec::new();
        for (statement, &wanted) in statements.iter_mut().zip(wanted) {
            if wanted && statement.given_importance.or(statement.score).is_none() {
                unscored.push(statement);
            }
        }
        if unscored.is_empty() {
            return Ok(());
        }
        let texts: Vec<String> =
            unscored.iter().map(|statement| statement.content().to_owned()).collect();
        let scores = one_each(
            "scorer",
            timed("score", self.parts.scorer.score(&texts)).await?,
            texts.len(),
        )?;
        for (statement, score) in unscored.into_iter().zip(scores) {
            let unusable =
                || Error::provider("scorer", Fault::Unusable, "gave a score that is not a number");
            statement.score = Some(calibrated(statement.content(), score).ok_or_else(unusable)?);
        }
        Ok(())
    }

    pub(super) async fn seen(&self, receipts: Vec<String>) -> Result<HashSet<String>> {
        if receipts.is_empty() {
            return Ok(HashSet::new());
        }
        Ok(self.parts.store.seen(&self.user, &receipts).await?.into_iter().collect())
    }
}

/// Something dated in the future holds from now, or nothing said until then could revise it.
fn dated(
    content: &str,
    at: Option<DateTime<Utc>>,
    zone: Option<Zone>,
    now: DateTime<Utc>,
    reason: &str,
) -> Version {
    let at = at.unwrap_or(now);
    let utc_offset = zone.map(|zone| zone.offset_at(at));
    Version { valid_from: at.min(now), utc_offset, ..Version::new(content, at, reason) }
}

/// Returns the receipt of one message id. Receipts are stored, so their form must never change.
pub(super) fn receipt(session_id: Option<&str>, message_id: &str) -> String {
    session_receipts(session_id) + &hex_digest(message_id)
}

/// Returns what all receipts of one session start with, after those of its scope.
pub(super) fn session_receipts(session_id: Option<&str>) -> String {
    hex_digest(session_id.unwrap_or_default())
}

/// Returns what all receipts of one scope start with. Those of the general memory have no prefix.
pub(super) fn scope_receipts(scope: Option<&str>) -> String {
    scope.map(|scope| format!("s{}", hex_digest(scope))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn receipts_keep_their_stored_form() {
        assert_eq!(receipt(None, "abc"), "e3b0c44298fc1c149afbf4c8ba7816bf8f01cfea414140de");
    }
}
