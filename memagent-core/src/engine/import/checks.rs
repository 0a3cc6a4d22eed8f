//! Checking what a file holds, before any of it is stored.

use chrono::{DateTime, FixedOffset, Utc};

use crate::learn::clean::{Cleaner, name};
use crate::store::{Ability, Entry};
use crate::text::{Echoes, time};
use crate::transfer::Item;
use crate::{Error, Kind, Result, UserMemory, limits};

/// Checks something read from a file. It stays undated, since its receipt must not depend on today.
pub(super) fn item(item: &mut Item, memory: &UserMemory, echoes: &mut Echoes) -> Result<()> {
    let (clean, target) = (memory.cleaner(), memory.reach.written()?);
    match item {
        Item::Entry(restored) => {
            restored.move_into(target);
            check_place(&restored.entry, memory)?;
            entry(&mut restored.entry, clean)
        }
        Item::Fact { fact: read, subject, .. } => {
            let at = read.at;
            clean.fact(read)?;
            read.at = at;
            name("user_id", subject)
        }
        Item::Message { message: read, session_id, metadata: fields } => {
            limits::check_name("session_id", session_id)?;
            clean.metadata(fields)?;
            clean.message(read, echoes).map(drop)
        }
    }
}

/// Checks that the caller could have written to an entry's scope and slot themselves.
fn check_place(entry: &Entry, memory: &UserMemory) -> Result<()> {
    if entry.slot.is_some() {
        memory.require(Ability::Scopes, "slots")?;
    }
    let Some(scope) = &entry.scope else { return Ok(()) };
    memory.in_scope(scope.parse()?)?.reach.written().map(drop)
}

fn entry(entry: &mut Entry, clean: Cleaner<'_>) -> Result<()> {
    name("subject", &mut entry.subject)?;
    name("slot", &mut entry.slot)?;
    name("session_id", &mut entry.session_id)?;
    clean.optional_text("kept_because", &mut entry.kept_because)?;
    limits::check_importance(entry.importance)?;
    clean.metadata(&mut entry.metadata)?;
    entry.outdated_by.values().copied().try_for_each(time::check)?;
    entry.outdated_by.values_mut().for_each(|at| *at = time::stored(*at));
    let is_message = entry.kind == Kind::Message;
    entry.role = is_message.then(|| entry.role.unwrap_or_default());
    entry.expires_at.take_if(|_| is_message);
    entry.slot.take_if(|_| is_message);
    entry.origin.take_if(|_| is_message);
    entry.origin.as_deref().map_or(Ok(()), super::check_source)?;

    // Each version must start once the one before has ended, and only the last may be open.
    let mut free_from = Some(DateTime::<Utc>::MIN_UTC);
    for held in &mut entry.versions {
        let version = &mut held.version;
        clean.text("content", &mut version.content)?;
        clean.optional_text("context", &mut version.context)?;
        limits::check_size("reason", &version.reason)?;
        clean.masker.mask(&mut version.reason);
        name("source_id", &mut version.source_id)?;
        name("session_id", &mut version.session_id)?;
        if version.utc_offset.is_some_and(|offset| FixedOffset::east_opt(offset).is_none()) {
            return Err(Error::invalid("utc_offset must be less than a day, in seconds"));
        }
        for mention in &mut version.mentions {
            name("session_id", &mut mention.session_id)?;
            time::check(mention.at)?;
        }
        if version.valid_to == Some(version.valid_from) && free_from.is_some() {
            continue;
        }
        let is_backwards = version.valid_to.is_some_and(|end| end < version.valid_from);
        if is_backwards || free_from.is_none_or(|free| version.valid_from < free) {
            return Err(Error::invalid("the versions overlap, or are out of order"));
        }
        free_from = version.valid_to;
    }
    free_from.map_or(Ok(()), |_| Err(Error::invalid("the memory has no current version")))
}
