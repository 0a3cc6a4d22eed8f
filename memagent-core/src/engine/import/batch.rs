//! Gathering the items of an import into batches, and counting what became of each.

use std::collections::HashSet;

use chrono::{DateTime, Utc};

use super::follow::{Followed, Following};
use super::restore::Restoration;
use super::{checks, receipts};
use crate::engine::intake::{Bringer, Stated, receipt, scope_receipts};
use crate::learn::clean::HISTORY;
use crate::learn::same_text;
use crate::store::Entry;
use crate::text::Echoes;
use crate::transfer::{Finding, Holder, Item, Step};
use crate::{
    ImportFormat, ImportId, ImportStatus, Imported, Ingest, Kind, Message, Outcome, PreviewChange,
    Remembered, Result, UserMemory,
};

const BATCH_ITEMS: usize = 200;
const BATCH_BYTES: usize = 256 * 1024;

pub(super) const IMPORTED_BEFORE: &str = "it was imported before";
pub(super) const KNOWN: &str = "the memory already says it";
const REPEATED: &str = "it repeats an earlier record";

/// One import, as far as it has got.
pub(super) struct Importer {
    caller: UserMemory,
    pub(super) id: ImportId,
    /// The time of everything undated.
    pub(super) started_at: DateTime<Utc>,
    pub(super) report: Imported,
    pub(super) has_items: bool,
    /// Whose memory and which scope the batch is for, and the handle that writes there.
    destination: (Holder, Option<String>),
    pub(super) memory: UserMemory,
    pub(super) restoration: Restoration,
    /// The notes of all followed files, once a file has needed them.
    pub(super) followed: Option<Followed>,
    /// The source of the file being read.
    source: Option<String>,
    following: Option<Following>,
    /// The receipts that a dry run would have stored.
    rehearsed: HashSet<u64>,
    /// The conversation that was read last, and its recent secrets.
    echoes: (String, Echoes),
    batch: Gathering,
}

/// A fact of a file, on its way to being stored.
pub(super) struct Line {
    pub(super) place: String,
    pub(super) stated: Stated,
    pub(super) receipt: String,
    released_receipt: String,
}

#[derive(Default)]
struct Gathering {
    entries: Vec<(String, Entry)>,
    lines: Vec<Line>,
    messages: Vec<(String, Message)>,
    /// The conversation being read. Its history is the end of the batch before.
    ingest: Option<Ingest>,
    /// The secrets that its recent turns gave as answers or corrections.
    replied: Echoes,
    items: usize,
    bytes: usize,
}

impl Importer {
    pub(super) fn new(caller: UserMemory, id: ImportId) -> Self {
        let (dry_run, status) = (caller.is_dry_run, ImportStatus::Running);
        Self {
            id,
            started_at: caller.parts.now(),
            report: Imported {
                id: (!dry_run).then_some(id),
                status,
                dry_run,
                ..Imported::default()
            },
            has_items: false,
            destination: (Holder::Caller, None),
            memory: caller.clone(),
            caller,
            restoration: Restoration::default(),
            followed: None,
            source: None,
            following: None,
            rehearsed: HashSet::new(),
            echoes: Default::default(),
            batch: Gathering::default(),
        }
    }

    /// Takes one step through the files, and returns whether that stored a batch.
    pub(super) async fn take(&mut self, step: Step) -> Result<bool> {
        match step {
            Step::Open { source, is_blank } => {
                self.report.files += usize::from(!is_blank);
                (self.source, self.echoes) = (source.clone(), Default::default());
                if let Some(source) = source {
                    self.aim((Holder::Caller, None), self.caller.clone()).await?;
                    self.following = self.start_following(source).await?;
                }
            }
            Step::Found { place, finding } => match finding {
                Finding::Item(format, holder, item) => {
                    return self.item(place, format, holder, item).await;
                }
                Finding::LeftOut(reason) => self.report.leave_out(place, reason),
                Finding::Warning(warning) => self.report.warn(place, warning),
                Finding::Unreadable(cause) => self.fail(place, cause),
            },
            Step::Close => {
                self.flush().await?;
                if let Some(following) = self.following.take() {
                    self.finish_following(following).await?;
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fail(&mut self, place: String, cause: String) {
        self.following.iter_mut().for_each(|following| following.is_whole = false);
        self.report.fail(place, cause);
    }

    async fn item(
        &mut self,
        place: String,
        format: ImportFormat,
        holder: Holder,
        mut item: Item,
    ) -> Result<bool> {
        let scope = if let Item::Fact { scope, .. } = &mut item { scope.take() } else { None };
        if let Item::Message { session_id, .. } = &item
            && *session_id != self.echoes.0
        {
            self.echoes = (session_id.clone(), Echoes::default());
        }
        let checked = self.caller.of_holder(&holder).and_then(|memory| {
            let memory =
                scope.iter().try_fold(memory, |memory, it| memory.in_scope(it.parse()?))?;
            checks::item(&mut item, &memory, &mut self.echoes.1)?;
            Ok(memory)
        });
        let memory = match checked {
            Ok(memory) => memory,
            Err(error) => {
                self.fail(place, error.to_string());
                return Ok(false);
            }
        };
        if !std::mem::replace(&mut self.has_items, true) {
            self.report.format = format;
        }
        let mut has_stored = self.aim((holder, scope), memory).await?;
        if self.batch.is_full() || self.batch.is_apart_from(&item) {
            self.flush().await?;
            has_stored = true;
        }
        self.add(place, item);
        Ok(has_stored)
    }

    /// Turns to another memory or scope, and returns whether the batch had to be stored first.
    async fn aim(
        &mut self,
        destination: (Holder, Option<String>),
        memory: UserMemory,
    ) -> Result<bool> {
        if destination == self.destination {
            return Ok(false);
        }
        self.flush().await?;
        (self.destination, self.memory) = (destination, memory);
        self.restoration = Restoration::default();
        Ok(true)
    }

    fn add(&mut self, place: String, item: Item) {
        let batch = &mut self.batch;
        batch.items += 1;
        match item {
            Item::Entry(restored) => {
                let versions = restored.entry.versions.iter();
                batch.bytes += versions.map(|held| held.version.content.len()).sum::<usize>();
                batch.entries.push((place, restored.entry));
            }
            Item::Fact { fact, subject, .. } => {
                batch.bytes += fact.content.len();
                let (import, origin) = (Some(self.id.into()), self.source.clone());
                let mut stated = Stated { subject, import, origin, ..Stated::new(*fact) };
                let receipt = receipts::of_fact(&stated);
                let released_receipt = receipts::of_released_fact(&stated);
                stated.fact.at.get_or_insert(self.started_at);
                let line = Line { place, stated, receipt, released_receipt };
                batch.lines.extend(match &mut self.following {
                    Some(following) => following.sort(line, &mut self.report),
                    None => Some(line),
                });
            }
            Item::Message { message, session_id, metadata } => {
                batch.bytes += message.content.len();
                if batch.ingest.take_if(|it| it.session_id.as_ref() != Some(&session_id)).is_some()
                {
                    batch.replied = Echoes::default();
                }
                batch.ingest.get_or_insert_with(|| Ingest::new([]).session(session_id)).metadata =
                    metadata;
                batch.messages.push((place, message));
            }
        }
    }

    pub(super) async fn flush(&mut self) -> Result<()> {
        (self.batch.items, self.batch.bytes) = (0, 0);
        let entries = std::mem::take(&mut self.batch.entries);
        self.restore(entries).await?;
        let lines = std::mem::take(&mut self.batch.lines);
        let lines = self.unseen_lines(lines).await?;
        self.store_lines(lines).await?;
        self.store_messages().await
    }

    /// Leaves out the lines that an import has brought before, whatever became of them since.
    pub(super) async fn unseen_lines(&mut self, lines: Vec<Line>) -> Result<Vec<Line>> {
        self.unseen(lines, |line| {
            (&line.place, vec![line.receipt.clone(), line.released_receipt.clone()])
        })
        .await
    }

    async fn unseen<T>(
        &mut self,
        mut records: Vec<T>,
        describe: impl Fn(&T) -> (&String, Vec<String>),
    ) -> Result<Vec<T>> {
        let prefix = scope_receipts(self.memory.reach.written()?);
        let marks = |record: &T| describe(record).1.into_iter().map(|it| format!("{prefix}{it}"));
        let stored = self.memory.seen(records.iter().flat_map(marks).collect()).await?;
        if !self.report.dry_run {
            self.rehearsed.clear();
        }
        let whose = self.memory.user.end_user().unwrap_or_default();
        records.retain(|record| {
            let own = format!("{whose}\0{}", marks(record).next().unwrap_or_default());
            let reason = if marks(record).any(|mark| stored.contains(&mark)) {
                IMPORTED_BEFORE
            } else if !self.rehearsed.insert(xxhash_rust::xxh3::xxh3_64(own.as_bytes())) {
                REPEATED
            } else {
                return true;
            };
            self.report.skip(describe(record).0.clone(), reason);
            false
        });
        Ok(records)
    }

    pub(super) async fn store_lines(&mut self, mut lines: Vec<Line>) -> Result<()> {
        while !lines.is_empty() {
            let (mut offered, mut facts) = (Vec::new(), Vec::new());
            for Line { place, stated, receipt, .. } in lines.drain(..lines.len().min(BATCH_ITEMS)) {
                offered.push((place, stated.fact.content.clone()));
                facts.push(Stated { receipt: Some(receipt), ..stated });
            }
            let mut changed = self.memory.take_facts(facts).await?;
            changed.retain(|fact| fact.outcome != Outcome::Duplicate);
            self.count(&changed);
            // A line that is older than its fact went into that fact's history, under other words.
            let mut filed = 0;
            for fact in &changed {
                match offered.iter().position(|(_, text)| same_text(text, &fact.memory.content)) {
                    Some(index) => drop(offered.remove(index)),
                    None => filed += 1,
                }
            }
            offered.into_iter().skip(filed).for_each(|(place, _)| self.report.skip(place, KNOWN));
        }
        Ok(())
    }

    async fn store_messages(&mut self) -> Result<()> {
        let (places, mut all): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.batch.messages).into_iter().unzip();
        let Some(open) = self.batch.ingest.as_mut().filter(|_| !all.is_empty()) else {
            return Ok(());
        };
        self.memory.cleaner().replies(&open.history, &mut all, &mut self.batch.replied);
        let messages = places.into_iter().zip(all.iter().cloned()).collect();
        // Those that were imported before go along, as the context of the ones after them.
        let ingest = Ingest { messages: all.clone(), ..open.clone() };
        open.history.extend(all);
        open.history.drain(..open.history.len().saturating_sub(HISTORY));

        let session = ingest.session_id.clone();
        let mark = |message: &Message| {
            message.id.iter().map(|id| receipt(session.as_deref(), id)).collect()
        };
        let unseen = self.unseen(messages, |(place, message)| (place, mark(message))).await?;
        if unseen.is_empty() {
            return Ok(());
        }
        let stored = self.memory.take_messages(ingest, Bringer::Import(self.id.into())).await?;
        for (index, (place, message)) in unseen.into_iter().enumerate() {
            // Another import of the same file may have been quicker.
            if index < stored.messages {
                self.report.count(PreviewChange::New, Kind::Message, &message.content);
            } else {
                self.report.skip(place, IMPORTED_BEFORE);
            }
        }
        self.count(&stored.facts);
        Ok(())
    }

    fn count(&mut self, facts: &[Remembered]) {
        for Remembered { memory, outcome, .. } in facts {
            match outcome {
                Outcome::Created => {
                    self.report.count(PreviewChange::New, Kind::Fact, &memory.content)
                }
                Outcome::Updated => {
                    self.report.count(PreviewChange::Revised, Kind::Fact, &memory.content)
                }
                Outcome::Duplicate => {}
            }
        }
    }
}

impl Gathering {
    fn is_full(&self) -> bool {
        self.items >= BATCH_ITEMS || self.bytes >= BATCH_BYTES
    }

    /// Tells whether an item is a message that cannot be taken in with those gathered.
    fn is_apart_from(&self, item: &Item) -> bool {
        let (Item::Message { session_id, metadata, .. }, Some(open)) = (item, &self.ingest) else {
            return false;
        };
        open.session_id.as_ref() != Some(session_id) || open.metadata != *metadata
    }
}
