//! Codex's transcripts, which it calls rollouts.

use super::wrappers::own_words;
use super::{BOOKKEEPING, NO_WORDS};
use crate::transfer::ImportFormat;
use crate::transfer::fields::{Cause, Fields};
use crate::transfer::outlet::{FileConversation, FileMessage, ParsedRecord};
use crate::{Message, Role};

/// How the project's instructions start, which Codex sends as the user.
const INSTRUCTIONS: &str = "# AGENTS.md instructions for";
/// What ends the state of the editor, which comes before the user's words.
const REQUEST: &str = "## My request for Codex:";

pub(super) fn claims(fields: &Fields<'_>) -> bool {
    let kinds = ["session_meta", "response_item", "event_msg", "turn_context", "compacted"];
    let is_wrapped = fields.label(&["type"]).is_some_and(|kind| kinds.contains(&kind.as_str()));
    (is_wrapped && fields.has("payload")) || fields.has("record_type") || is_bare_opening(fields)
}

/// Early versions wrote each payload as a line of its own.
fn is_bare_opening(fields: &Fields<'_>) -> bool {
    ["id", "timestamp", "instructions"].iter().all(|name| fields.has(name))
        && !fields.has("content")
}

pub(super) fn read(fields: &Fields<'_>) -> Result<ParsedRecord, Cause> {
    let payload = fields.object("payload")?;
    let (kind, item) = (fields.label(&["type"]), payload.as_ref().unwrap_or(fields));
    if kind.as_deref() == Some("session_meta") || is_bare_opening(fields) {
        return Ok(ParsedRecord::Begin(FileConversation::described_by(item).into()));
    }
    // Events repeat the messages for the screen.
    if !matches!(kind.as_deref(), Some("response_item" | "message")) {
        return Ok(ParsedRecord::LeftOut(BOOKKEEPING));
    }
    let role = match item.label(&["role"]).as_deref() {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        _ => return Ok(ParsedRecord::LeftOut(NO_WORDS)),
    };
    let mut parts = item.parts(&["content"])?;
    parts.retain(|part| !part.starts_with(INSTRUCTIONS) && !is_picture_frame(part.trim()));
    for part in parts.iter_mut().filter(|part| part.starts_with("# Context from my IDE")) {
        part.drain(..part.rfind(REQUEST).map_or(part.len(), |at| at + REQUEST.len()));
    }
    let Some(words) = own_words(&parts) else { return Ok(ParsedRecord::LeftOut(NO_WORDS)) };
    let said = FileMessage::new(Message::new(role, words), fields.stamp(&["timestamp"])?);
    Ok(ParsedRecord::Said(ImportFormat::Codex, said.into()))
}

/// Tells whether a part is only one of the two tags that Codex puts around a picture.
fn is_picture_frame(part: &str) -> bool {
    let is_one_tag = part.split_once('>').is_some_and(|(_, beyond)| beyond.is_empty());
    is_one_tag && ["<image>", "<image ", "</image>"].iter().any(|start| part.starts_with(start))
}
