//! From what a reader finds to what can be stored: times are settled, and ids and owners given.

use std::collections::{HashMap, VecDeque};

use xxhash_rust::xxh3::xxh3_64;

use super::dates::{FileDates, Stamp};
use super::fields::{Cause, Fields};
use super::formats::messages::{SESSION, when};
use super::{
    Finding, Holder, ImportFormat, Item, ReadOptions, Restored, Sink, Step, in_pieces, pieces,
};
use crate::{Expiry, Message, Metadata, NewFact, Result, limits};

/// How much text may wait for a date that shows whether the file puts the day or the month first.
const WAITING_BYTES: usize = 16 * 1024 * 1024;

/// What a reader makes of one record.
pub(super) enum ParsedRecord {
    Entry(Holder, Box<Restored>),
    Fact(ImportFormat, Box<FileFact>),
    Said(ImportFormat, Box<FileMessage>),
    /// The messages from here on are another conversation.
    Begin(Box<FileConversation>),
    LeftOut(&'static str),
}

/// A fact as a file states it.
pub(super) struct FileFact {
    pub(super) fact: NewFact,
    pub(super) when: Option<Stamp>,
    pub(super) until: Option<Stamp>,
    pub(super) user: Option<String>,
    pub(super) agent: Option<String>,
}

impl FileFact {
    /// What somebody took the trouble to import does not lapse.
    pub(super) fn new(text: impl Into<String>) -> Self {
        let fact = NewFact::new(text).expiry(Expiry::Never);
        Self { fact, when: None, until: None, user: None, agent: None }
    }
}

/// A message as a file has it.
pub(super) struct FileMessage {
    pub(super) message: Message,
    pub(super) when: Option<Stamp>,
    pub(super) session_id: Option<String>,
    pub(super) metadata: Metadata,
}

impl FileMessage {
    pub(super) fn new(message: Message, when: Option<Stamp>) -> Self {
        Self { message, when, session_id: None, metadata: Metadata::new() }
    }
}

/// What the messages of one conversation share.
#[derive(Default)]
pub(super) struct FileConversation {
    id: Option<String>,
    when: Option<Stamp>,
    metadata: Metadata,
    /// Whether `id` was made up from the first message.
    is_unnamed: bool,
    /// How often each message without an id has occurred.
    repeats: Occurrences,
}

impl FileConversation {
    pub(super) fn described_by(fields: &Fields<'_>) -> Self {
        let title = fields.label(&["title", "name"]).map(|title| ("title".into(), title.into()));
        Self {
            id: fields.label(&SESSION).or_else(|| fields.label(&["uuid", "id"])),
            when: when(fields).ok().flatten(),
            metadata: title.into_iter().collect(),
            ..Self::default()
        }
    }

    pub(super) fn says_something(&self) -> bool {
        self.id.is_some() || self.when.is_some()
    }
}

#[derive(Default)]
struct Occurrences(HashMap<u64, u32>);

impl Occurrences {
    /// Names this occurrence of a hash.
    fn mark(&mut self, hash: u64) -> String {
        format!("{hash:016x}-{}", self.0.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    }
}

/// Takes the readings of one file in order, and passes them on.
pub(super) struct Outlet<'s> {
    sink: &'s mut Sink<'s>,
    is_for_account: bool,
    dates: FileDates,
    /// The readings from the first ambiguous date on.
    waiting: VecDeque<(String, Result<ParsedRecord, Cause>)>,
    waiting_bytes: usize,
    thread: FileConversation,
    /// How many conversations without an id have opened with each message.
    openings: Occurrences,
    first_user: Option<String>,
    has_told_of_owners: bool,
}

impl<'s> Outlet<'s> {
    pub(super) fn new(sink: &'s mut Sink<'s>, purpose: &ReadOptions) -> Self {
        Self {
            sink,
            is_for_account: purpose.is_for_account,
            dates: FileDates::new(purpose.zone, purpose.dates),
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            thread: FileConversation::default(),
            openings: Occurrences::default(),
            first_user: None,
            has_told_of_owners: false,
        }
    }

    pub(super) fn is_for_account(&self) -> bool {
        self.is_for_account
    }

    /// Takes a record, or why it cannot be read.
    pub(super) fn put(&mut self, place: &str, reading: Result<ParsedRecord, Cause>) -> Result<()> {
        stamps(&reading).for_each(|stamp| self.dates.learn(stamp));
        self.waiting_bytes += weight(&reading);
        self.waiting.push_back((place.into(), reading));
        self.release(WAITING_BYTES)
    }

    /// Tells of something that was stored, but perhaps not as its owner expects.
    pub(super) fn warn(&mut self, place: &str, warning: String) -> Result<()> {
        self.tell(place, Finding::Warning(warning))
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.release(0)
    }

    /// Passes on the readings whose dates are settled, and others until only `room` bytes wait.
    fn release(&mut self, room: usize) -> Result<()> {
        while let Some((_, next)) = self.waiting.front()
            && (self.waiting_bytes > room || !stamps(next).any(|stamp| self.dates.awaits(stamp)))
            && let Some((place, reading)) = self.waiting.pop_front()
        {
            self.waiting_bytes -= weight(&reading);
            self.pass(&place, reading)?;
        }
        Ok(())
    }

    fn pass(&mut self, place: &str, reading: Result<ParsedRecord, Cause>) -> Result<()> {
        let is_damaged =
            reading.as_ref().is_ok_and(|it| text(it).contains(char::REPLACEMENT_CHARACTER));
        let findings = reading.and_then(|reading| match reading {
            ParsedRecord::Entry(holder, restored) => {
                Ok(vec![Finding::Item(ImportFormat::Memagent, holder, Item::Entry(restored))])
            }
            ParsedRecord::Fact(format, claim) => self.facts(format, *claim),
            ParsedRecord::Said(format, said) => self.messages(format, *said),
            ParsedRecord::Begin(thread) => {
                self.thread = *thread;
                Ok(Vec::new())
            }
            ParsedRecord::LeftOut(reason) => Ok(vec![Finding::LeftOut(reason)]),
        });
        if is_damaged && findings.is_ok() {
            self.warn(place, "bytes that are not UTF-8 were replaced with \u{fffd}".into())?;
        }
        let findings = findings.unwrap_or_else(|cause| vec![Finding::Unreadable(cause)]);
        findings.into_iter().try_for_each(|finding| self.tell(place, finding))
    }

    fn tell(&mut self, place: &str, finding: Finding) -> Result<()> {
        (self.sink)(Step::Found { place: place.into(), finding })
    }

    fn facts(&mut self, format: ImportFormat, claim: FileFact) -> Result<Vec<Finding>, Cause> {
        let FileFact { mut fact, when, until, user, agent } = claim;
        fact.at = when.as_ref().map(|when| self.dates.time(when)).transpose()?;
        fact.timezone = when.and_then(|when| when.zone());
        if let Some(until) = until {
            fact.expiry = Expiry::At(self.dates.end(&until)?);
        }
        let mut findings = Vec::new();
        let (mut holder, mut subject, mut scope) = (Holder::Caller, None, None);
        if self.is_for_account {
            // The routes that stand in for mem0's look for an agent's and an app's memories here.
            let app =
                fact.metadata.get("app_id").and_then(|id| Some(format!("app:{}", id.as_str()?)));
            scope = agent.into_iter().chain(app).reduce(|agent, app| format!("{agent}/{app}"));
            holder = user.map_or(holder, Holder::EndUser);
        } else {
            // Facts of further users are marked as theirs, so that they never pass for the first one's.
            subject =
                user.filter(|user| self.first_user.get_or_insert_with(|| user.clone()) != user);
            let has_owners = subject.is_some() || agent.is_some();
            if has_owners && !std::mem::replace(&mut self.has_told_of_owners, true) {
                findings.push(Finding::Warning(
                    "the file's users and agents all go into one memory; \
                     to make them end users and scopes, import it with --account or account=true"
                        .into(),
                ));
            }
            fact.metadata.extend(agent.map(|agent| ("agent_id".into(), agent.into())));
        }
        let content = std::mem::take(&mut fact.content);
        if content.trim().is_empty() {
            return Err("the fact is empty".into());
        }
        findings.extend(pieces::cut(&content, limits::TEXT_BYTES).map(|piece| {
            let fact = Box::new(NewFact { content: piece.into(), ..fact.clone() });
            let item = Item::Fact { fact, subject: subject.clone(), scope: scope.clone() };
            Finding::Item(format, holder.clone(), item)
        }));
        Ok(findings)
    }

    /// Gives a message the ids that it lacks. They come from its content, so that importing the
    /// file again, or a longer version of it, finds the same ones.
    fn messages(&mut self, format: ImportFormat, said: FileMessage) -> Result<Vec<Finding>, Cause> {
        let FileMessage { mut message, when, session_id, metadata } = said;
        let thread = &mut self.thread;
        let stamp = when.as_ref().or(thread.when.as_ref());
        message.at = stamp.map(|stamp| self.dates.time(stamp)).transpose()?;
        message.timezone = stamp.and_then(Stamp::zone);

        let Message { role, speaker, at, content, .. } = &message;
        let micros = at.filter(|_| when.is_some()).map_or(0, |at| at.timestamp_micros());
        let speaker = speaker.as_deref().unwrap_or_default();
        let session = session_id.as_deref().unwrap_or_default();
        let hash = xxh3_64(format!("{session}\0{role}\0{speaker}\0{micros}\0{content}").as_bytes());
        if session_id.is_none() && thread.id.is_none() {
            thread.id = Some(format!("import-{}", self.openings.mark(hash)));
            thread.is_unnamed = true;
        }
        // Undated files that open alike share a session, where ids such as 1, 2, 3 would collide.
        message.id.take_if(|_| thread.is_unnamed && session_id.is_none() && micros == 0);
        message.id.get_or_insert_with(|| thread.repeats.mark(hash));

        let session_id = session_id.or_else(|| thread.id.clone()).unwrap_or_default();
        let metadata: Metadata = thread.metadata.clone().into_iter().chain(metadata).collect();
        let item = |message| {
            let item = Item::Message {
                message,
                session_id: session_id.clone(),
                metadata: metadata.clone(),
            };
            Finding::Item(format, Holder::Caller, item)
        };
        Ok(in_pieces(message).into_iter().map(item).collect())
    }
}

fn stamps(reading: &Result<ParsedRecord, Cause>) -> impl Iterator<Item = &Stamp> {
    let stamps = match reading {
        Ok(ParsedRecord::Fact(_, claim)) => [claim.when.as_ref(), claim.until.as_ref()],
        Ok(ParsedRecord::Said(_, said)) => [said.when.as_ref(), None],
        Ok(ParsedRecord::Begin(thread)) => [thread.when.as_ref(), None],
        _ => [None, None],
    };
    stamps.into_iter().flatten()
}

fn text(reading: &ParsedRecord) -> &str {
    match reading {
        ParsedRecord::Entry(_, restored) => {
            restored.entry.versions.last().map_or("", |it| &it.version.content)
        }
        ParsedRecord::Fact(_, claim) => &claim.fact.content,
        ParsedRecord::Said(_, said) => &said.message.content,
        ParsedRecord::Begin(_) | ParsedRecord::LeftOut(_) => "",
    }
}

/// Estimates the memory that a reading takes while it waits.
fn weight(reading: &Result<ParsedRecord, Cause>) -> usize {
    512 + reading.as_ref().map_or(0, |reading| text(reading).len())
}
