//! Chat messages that stand as records of their own, under the names that chat programs use.

use unicode_normalization::UnicodeNormalization;

use super::NO_WORDS;
use crate::transfer::ImportFormat;
use crate::transfer::dates::Stamp;
use crate::transfer::fields::{Cause, Fields};
use crate::transfer::outlet::{FileMessage, ParsedRecord};
use crate::{Message, Role};

pub(super) const CONTENT: [&str; 7] =
    ["content", "text", "message", "value", "parts", "body", "msg"];
/// The fields that name a role, or in a chat log a person.
pub(super) const WHO: [&str; 8] =
    ["role", "sender", "from", "author", "sender_name", "username", "user", "who"];
pub(in crate::transfer) const SESSION: [&str; 4] =
    ["session_id", "conversation_id", "thread_id", "chat_id"];
pub(super) const TIME: [&str; 10] = [
    "at",
    "timestamp",
    "created_at",
    "create_time",
    "time",
    "date",
    "sent_at",
    "datetime",
    "timestamp_ms",
    "ts",
];

pub(super) fn read(fields: &Fields<'_>) -> Result<ParsedRecord, Cause> {
    if !CONTENT.iter().chain(&["tool_calls"]).any(|name| fields.has(name)) {
        return Err("this is no message, memory or conversation: it has no content".into());
    }
    let Some(mut message) = fields.content(&CONTENT)?.map(Message::user) else {
        return Ok(ParsedRecord::LeftOut(NO_WORDS));
    };
    // Slack has the person's name beside their id.
    let who = person(fields, &["user_profile"])?.map_or(person(fields, &WHO), |it| Ok(Some(it)))?;
    let by_type = || role(&fields.label(&["type"])?);
    let named = fields.text(&["speaker", "name"])?;
    let known = who.as_deref().or(named.as_deref()).and_then(role);
    message.role = known.or_else(by_type).unwrap_or_default();
    // Chat logs name a person where APIs name a role.
    let beside_the_role = || person(fields, &WHO[1..5]).ok().flatten();
    let is_person = |name: &String| role(name).is_none();
    message.speaker = named
        .filter(is_person)
        .or(who.filter(is_person))
        .or_else(beside_the_role)
        .filter(is_person);
    message.id = fields.text(&["id", "uuid", "message_id"])?;

    let said = FileMessage {
        session_id: fields.text(&SESSION)?,
        metadata: fields.metadata()?,
        ..FileMessage::new(message, when(fields)?)
    };
    Ok(ParsedRecord::Said(ImportFormat::Messages, said.into()))
}

/// Finds the time of a message or a conversation, also under a name that only sounds like one.
pub(in crate::transfer) fn when(fields: &Fields<'_>) -> Result<Option<Stamp>, Cause> {
    if let Some(stamp) = fields.stamp(&TIME)? {
        return Ok(Some(stamp.on(|| fields.label(&["date"]))));
    }
    let sounds_like_one = |name: &str| {
        let name = name.to_lowercase();
        ["time", "date", "when", "sent", "created", "_at"].iter().any(|word| name.contains(word))
    };
    let others = fields.unread().filter(|(name, _)| sounds_like_one(name));
    Ok(others.map(|(name, text)| Stamp::new(name, text)).find(Stamp::is_time))
}

/// Reads a name, or finds it in an object that describes its bearer.
fn person(fields: &Fields<'_>, names: &[&str]) -> Result<Option<String>, Cause> {
    let Some((name, raw)) = fields.first(names) else { return Ok(None) };
    match Fields::of(raw) {
        Ok(about) => about.text(&["role", "real_name", "nickname", "name", "username", "id"]),
        Err(_) => fields.text(&[name]),
    }
}

pub(super) fn role(name: &str) -> Option<Role> {
    let name: String = name.nfkc().collect();
    match name.trim().trim_end_matches(['.', ':']).to_lowercase().as_str() {
        "user" | "human" => Some(Role::User),
        "assistant" | "ai" | "bot" | "gpt" | "chatgpt" | "model" => Some(Role::Assistant),
        "system" | "developer" => Some(Role::System),
        "tool" | "function" => Some(Role::Tool),
        _ => None,
    }
}
