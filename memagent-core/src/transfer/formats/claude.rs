//! Claude's `conversations.json` and `memories.json`.

use std::collections::{BTreeMap, HashMap};

use serde_json::value::RawValue;

use super::messages::role;
use super::notes::Outline;
use super::{NO_WORDS, conversation};
use crate::transfer::ImportFormat;
use crate::transfer::fields::{Cause, Fields, string};
use crate::transfer::outlet::{FileFact, FileMessage, Outlet, ParsedRecord};
use crate::{Message, Result};

const PARENT: &str = "parent_message_uuid";

/// Reads one conversation, along the branch that the user last saw.
pub(super) fn read(fields: &Fields<'_>, place: &str, out: &mut Outlet<'_>) -> Result<()> {
    conversation(fields, branch(fields), message, place, out)
}

fn message(record: &RawValue) -> Result<Option<ParsedRecord>, Cause> {
    let message = Fields::of(record)?;
    let sender = message.text(&["sender"])?;
    let role = sender.as_deref().and_then(role).ok_or("sender must be human or assistant")?;
    // `text` also holds the model's thinking and tool use, where `content` tells them apart.
    let text = match message.content(&["content"])? {
        None => message.text(&["text"])?,
        text => text,
    };
    let Some(text) = text else { return Ok(Some(ParsedRecord::LeftOut(NO_WORDS))) };
    let said = FileMessage::new(
        Message { id: message.text(&["uuid"])?, ..Message::new(role, text) },
        message.stamp(&["created_at"])?,
    );
    Ok(Some(ParsedRecord::Said(ImportFormat::Claude, said.into())))
}

/// Returns the messages that lead to the current one or else the newest, and how many do not.
fn branch<'j>(fields: &Fields<'j>) -> Result<(Vec<&'j RawValue>, usize), Cause> {
    let records = fields.list("chat_messages")?;
    let mut nodes = HashMap::new();
    let mut newest = None;
    for &record in &records {
        let link = Fields::of(record).ok().filter(|message| message.has(PARENT));
        let Some((id, message)) = link.and_then(|it| Some((it.label(&["uuid"])?, it))) else {
            // Older exports are a plain list.
            return Ok((records, 0));
        };
        let at = message.stamp(&["created_at"]).ok().flatten().and_then(|at| at.roughly());
        newest = newest.max(Some((at, nodes.len(), id.clone())));
        nodes.insert(id, (record, message.label(&[PARENT])));
    }
    let is_tree = nodes.values().flat_map(|(_, parent)| parent).any(|id| nodes.contains_key(id));
    if !is_tree {
        return Ok((records, 0));
    }
    let leaf = fields.label(&["current_leaf_message_uuid"]).filter(|id| nodes.contains_key(id));
    let mut next = leaf.or(newest.map(|(_, _, id)| id));
    let mut branch = Vec::new();
    while let Some((record, parent)) = next.and_then(|id| nodes.remove(&id)) {
        branch.push(record);
        next = parent;
    }
    branch.reverse();
    Ok((branch, nodes.len()))
}

pub(super) fn claims_memories(fields: &Fields<'_>) -> bool {
    fields.has("conversations_memory") || fields.has("project_memories")
}

/// Reads what Claude remembers of an account and of each project, which it writes as Markdown.
pub(super) fn memories(fields: &Fields<'_>, place: &str, out: &mut Outlet<'_>) -> Result<()> {
    let documents = match documents(fields) {
        Ok(documents) => documents,
        Err(cause) => return out.put(place, Err(cause)),
    };
    for (index, (project, text)) in documents.into_iter().enumerate() {
        let mut put = |line: usize, note: Result<String, &'static str>| {
            let reading = note.map_or_else(ParsedRecord::LeftOut, |note| {
                let mut claim = FileFact::new(note);
                claim.fact.metadata.extend(project.clone().map(|id| ("project".into(), id.into())));
                ParsedRecord::Fact(ImportFormat::Claude, claim.into())
            });
            out.put(&format!("{place}, memory {}, its line {line}", index + 1), Ok(reading))
        };
        let mut outline = Outline::new(true, &mut put);
        outline.read(&text, 1)?;
        outline.finish()?;
    }
    Ok(())
}

/// Returns each text with the project that it is about.
fn documents(fields: &Fields<'_>) -> Result<Vec<(Option<String>, String)>, Cause> {
    let general = fields.parts(&["conversations_memory"])?;
    let mut documents: Vec<_> = general.into_iter().map(|text| (None, text)).collect();
    let projects: Option<BTreeMap<String, &RawValue>> =
        fields.get("project_memories", "an object")?;
    for (project, text) in projects.into_iter().flatten().filter(|(_, text)| text.get() != "null") {
        let text = string(text.get()).ok_or("project_memories must hold text")?;
        documents.push((Some(project), text));
    }
    for file in fields.list("memory_files")? {
        documents.extend(Fields::of(file)?.text(&["content"])?.map(|text| (None, text)));
    }
    Ok(documents)
}
