//! Claude Code's transcripts.

use super::wrappers::own_words;
use super::{BOOKKEEPING, NO_WORDS};
use crate::transfer::ImportFormat;
use crate::transfer::fields::{Cause, Fields};
use crate::transfer::outlet::{FileMessage, ParsedRecord};
use crate::{Message, Role};

/// The switches on lines that Claude Code or a subagent wrote in somebody's name.
const NOT_SPOKEN: [&str; 5] =
    ["isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage"];
/// How the notices start that Claude Code writes as the user.
const NOTICES: [&str; 3] = [
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
];

/// Reads one line of a Claude Code transcript, if it holds the user's or the assistant's own words.
///
/// Tool calls and their output, thinking, reminders, summaries, commands, subagents' turns and
/// broken lines give `None`. The message has the line's time and id.
///
/// # Example: a reminder is not the user's
///
/// ```
/// let line = r#"{"type":"user","uuid":"u1","message":{"role":"user",
///     "content":"We use pnpm.<system-reminder>Be brief.</system-reminder>"}}"#;
/// assert_eq!(memagent_core::claude_code_message(line).unwrap().content, "We use pnpm.");
/// ```
pub fn claude_code_message(line: &str) -> Option<Message> {
    let ParsedRecord::Said(_, said) = read(&Fields::parse(line).ok()?).ok()? else { return None };
    let FileMessage { message, when, .. } = *said;
    let (at, timezone) = when.map_or((None, None), |when| (when.roughly(), when.zone()));
    Some(Message { at, timezone, ..message })
}

pub(super) fn claims(fields: &Fields<'_>) -> bool {
    let is_turn = || fields.object("message").is_ok_and(|it| it.is_some_and(|it| it.has("role")));
    let has_words = || ["content", "text", "message", "value"].iter().any(|name| fields.has(name));
    match fields.label(&["type"]).as_deref() {
        None => false,
        Some("user" | "assistant") if is_turn() => true,
        Some("file-history-snapshot" | "queue-operation") => true,
        Some(_) if fields.has("sessionId") && !has_words() => true,
        Some(_) => fields.has("isSidechain") || fields.has("leafUuid"),
    }
}

pub(super) fn read(fields: &Fields<'_>) -> Result<ParsedRecord, Cause> {
    let role = match fields.label(&["type"]).as_deref() {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        _ => return Ok(ParsedRecord::LeftOut(BOOKKEEPING)),
    };
    let message = fields.object("message")?.ok_or("the line has no message")?;
    let is_made_up = message.label(&["model"]).as_deref() == Some("<synthetic>");
    if is_made_up || NOT_SPOKEN.iter().any(|switch| fields.is_set(switch)) {
        return Ok(ParsedRecord::LeftOut(BOOKKEEPING));
    }
    let mut parts = message.parts(&["content"])?;
    parts.retain(|part| !NOTICES.iter().any(|notice| part.starts_with(notice)));
    let Some(words) = own_words(&parts) else { return Ok(ParsedRecord::LeftOut(NO_WORDS)) };
    let message = Message { id: fields.text(&["uuid"])?, ..Message::new(role, words) };
    let said = FileMessage {
        session_id: fields.text(&["sessionId"])?,
        ..FileMessage::new(message, fields.stamp(&["timestamp"])?)
    };
    Ok(ParsedRecord::Said(ImportFormat::ClaudeCode, said.into()))
}
