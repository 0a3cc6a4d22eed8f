//! Reading, changing and deleting memories by id, one or many at a time.

use axum::Json;
use memagent_core::{Edit, Error, Expiry, MemoryId, UserMemory, Zone};
use serde::Deserialize;
use serde_json::{Value, json};

use super::add::check_text;
use super::names::{read_id, show, user_id, with_owner};
use super::{Mem0Caller, Mem0Reader, Mem0Writer, NoOptions, message};
use crate::error::{ApiError, ApiResult};
use crate::extract::{Params, Payload, Segment};
use crate::wire::{RawMetadata, Tail, Time, parse_metadata, present};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct UpdateOptions {
    /// Only in a batch.
    memory_id: Option<String>,
    text: Option<String>,
    metadata: Option<RawMetadata>,
    #[serde(default, deserialize_with = "present")]
    expiration_date: Option<Option<Time>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DeleteOptions {
    // A fact's earlier versions always go with it.
    #[serde(rename = "delete_linked")]
    _delete_linked: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mem0Batch<T> {
    memories: Tail<T>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BatchItem {
    memory_id: String,
}

impl UpdateOptions {
    fn edit(self, zone: Option<Zone>) -> ApiResult<Edit> {
        let expiry = |day: Option<Time>| {
            day.map_or(Ok(Expiry::Never), |it| it.read_until(zone).map(Expiry::At))
        };
        self.text.as_deref().map_or(Ok(()), check_text)?;
        let mut edit = Edit::default();
        edit.content = self.text;
        edit.metadata = self.metadata.map(|raw| parse_metadata(raw.get())).transpose()?;
        edit.expiry = self.expiration_date.map(expiry).transpose()?;
        if edit == Edit::default() {
            return Err(ApiError::invalid("an update needs text, metadata or expiration_date"));
        }
        Ok(edit)
    }
}

impl<const WRITES: bool> Mem0Caller<WRITES> {
    fn locate(&self, id: &str) -> ApiResult<(UserMemory, MemoryId)> {
        let (id, user) = read_id(id)?;
        Ok((self.open(user.as_deref(), None)?, id))
    }

    /// Checks too that the memory exists, and is no shared one that an end user cannot change.
    async fn locate_own(&self, id: &str) -> ApiResult<(UserMemory, MemoryId)> {
        let (memory, id) = self.locate(id)?;
        if memory.get(id).await?.shared && memory.id().end_user().is_some() {
            return Err(
                Error::Forbidden("an end user cannot change shared knowledge".into()).into()
            );
        }
        Ok((memory, id))
    }
}

pub(super) async fn get(
    caller: Mem0Reader,
    Segment(id): Segment,
    _: Params<NoOptions>,
) -> ApiResult<Json<Value>> {
    let (memory, id) = caller.locate(&id)?;
    let _ticket = caller.app.load.reads.enter(memory.id()).await?;
    Ok(Json(show(&memory.get(id).await?, memory.id())))
}

pub(super) async fn history(
    caller: Mem0Reader,
    Segment(id): Segment,
    _: Params<NoOptions>,
) -> ApiResult<Json<Vec<Value>>> {
    let (memory, id) = caller.locate(&id)?;
    let _ticket = caller.app.load.reads.enter(memory.id()).await?;
    let (memory_id, versions) = (with_owner(id, memory.id()), memory.history(id).await?);
    let entries = versions.iter().enumerate().map(|(number, version)| {
        let before = number.checked_sub(1).map(|before| &versions[before].content);
        json!({
            "id": format!("{id}-{}", number + 1),
            "memory_id": memory_id,
            "user_id": user_id(memory.id()),
            "event": if before.is_some() { "UPDATE" } else { "ADD" },
            "old_memory": before,
            "new_memory": version.content,
            "input": [],
            "categories": [],
            "created_at": version.valid_from,
            "updated_at": version.valid_from,
        })
    });
    Ok(Json(entries.collect()))
}

pub(super) async fn update(
    caller: Mem0Writer,
    Segment(id): Segment,
    _: Params<NoOptions>,
    Payload(options, _share): Payload<UpdateOptions>,
) -> ApiResult<Json<Value>> {
    if options.memory_id.as_ref().is_some_and(|named| *named != id) {
        return Err(ApiError::invalid("memory_id differs between the path and the body"));
    }
    let ((memory, id), edit) = (caller.locate(&id)?, options.edit(caller.place.timezone)?);
    let _ticket = caller.app.load.writes.enter(memory.id()).await?;
    let mut shown = show(&memory.edit(id, edit).await?, memory.id());
    shown["text"] = shown["memory"].clone();
    Ok(Json(shown))
}

pub(super) async fn delete(
    caller: Mem0Writer,
    Segment(id): Segment,
    _: Params<DeleteOptions>,
) -> ApiResult<Json<Value>> {
    let (memory, id) = caller.locate(&id)?;
    let _ticket = caller.app.load.writes.enter(memory.id()).await?;
    memory.delete(id).await?;
    Ok(message("Memory deleted successfully!"))
}

/// Looks every id up before it changes any.
pub(super) async fn update_many(
    caller: Mem0Writer,
    _: Params<NoOptions>,
    Payload(batch, _share): Payload<Mem0Batch<UpdateOptions>>,
) -> ApiResult<Json<Value>> {
    let _ticket = caller.app.load.bulk.enter(&caller.identity.user).await?;
    let mut edits = Vec::new();
    for mut options in batch.memories.whole("memories")? {
        let id =
            options.memory_id.take().ok_or_else(|| ApiError::invalid("memory_id is missing"))?;
        let (memory, id) = caller.locate_own(&id).await?;
        edits.push((memory, id, options.edit(caller.place.timezone)?));
    }
    let count = edits.len();
    for (memory, id, edit) in edits {
        memory.edit(id, edit).await?;
    }
    Ok(message(&format!("Successfully updated {count} memories")))
}

/// Looks every id up before it deletes any.
pub(super) async fn delete_many(
    caller: Mem0Writer,
    _: Params<NoOptions>,
    Payload(batch, _share): Payload<Mem0Batch<BatchItem>>,
) -> ApiResult<Json<Value>> {
    let _ticket = caller.app.load.bulk.enter(&caller.identity.user).await?;
    let mut doomed = Vec::new();
    for item in batch.memories.whole("memories")? {
        doomed.push(caller.locate_own(&item.memory_id).await?);
    }
    let mut count = 0;
    for (memory, id) in doomed {
        match memory.delete(id).await {
            // It was listed twice.
            Err(Error::NotFound(_)) => {}
            deleted => count += deleted.map(|_| 1)?,
        }
    }
    Ok(message(&format!("Successfully deleted {count} memories")))
}
