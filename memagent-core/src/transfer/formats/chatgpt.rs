//! ChatGPT's `conversations.json`.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::messages::role;
use super::{NO_WORDS, conversation};
use crate::transfer::ImportFormat;
use crate::transfer::fields::{Cause, Fields};
use crate::transfer::outlet::{FileMessage, Outlet, ParsedRecord};
use crate::{Message, Result, Role};

/// Reads one conversation, along the branch that the user last saw.
pub(super) fn read(fields: &Fields<'_>, place: &str, out: &mut Outlet<'_>) -> Result<()> {
    conversation(fields, branch(fields), message, place, out)
}

fn message(node: &RawValue) -> Result<Option<ParsedRecord>, Cause> {
    let Some(message) = Fields::of(node)?.object("message")? else { return Ok(None) };
    let author = message.object("author")?.ok_or("the message has no author")?;
    let notes = message.object("metadata")?;
    let is_hidden = notes.is_some_and(|notes| notes.is_set("is_visually_hidden_from_conversation"));
    let is_for_a_tool = message.text(&["recipient"])?.is_some_and(|recipient| recipient != "all");
    let role = author.text(&["role"])?.as_deref().and_then(role);
    let role = role.filter(|role| matches!(role, Role::User | Role::Assistant));
    let text = match message.object("content")? {
        Some(content) if role.is_some() && !is_hidden && !is_for_a_tool => {
            content.content(&["parts"])?
        }
        _ => None,
    };
    let Some((role, text)) = role.zip(text) else {
        return Ok(Some(ParsedRecord::LeftOut(NO_WORDS)));
    };
    let said = FileMessage::new(
        Message { id: message.text(&["id"])?, ..Message::new(role, text) },
        message.stamp(&["create_time"])?,
    );
    Ok(Some(ParsedRecord::Said(ImportFormat::ChatGpt, said.into())))
}

/// Returns the nodes that were shown, and how many messages lie on other branches.
fn branch<'j>(fields: &Fields<'j>) -> Result<(Vec<&'j RawValue>, usize), Cause> {
    let mut nodes: BTreeMap<String, &RawValue> =
        fields.get("mapping", "an object")?.unwrap_or_default();
    let message_of = |node: &'j RawValue| Fields::of(node).ok()?.object("message").ok()?;
    let Some(mut id) = fields.text(&["current_node"])?.filter(|id| nodes.contains_key(id)) else {
        let mut all: Vec<_> = nodes.into_values().collect();
        all.sort_by_cached_key(|node| message_of(node)?.stamp(&["create_time"]).ok()??.roughly());
        return Ok((all, 0));
    };
    let mut branch = Vec::new();
    // Taking each node out as it is visited ends the walk even if parents form a loop.
    while let Some(node) = nodes.remove(&id) {
        branch.push(node);
        id = Fields::of(node)?.text(&["parent"])?.unwrap_or_default();
    }
    branch.reverse();
    Ok((branch, nodes.into_values().filter_map(message_of).count()))
}
