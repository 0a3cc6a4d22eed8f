//! Adding memories, and the event that says what came of it.

use axum::Json;
use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use memagent_core::limits::TEXT_BYTES;
use memagent_core::{
    Edit, Error, Expiry, Ingest, Memory, Message, NewFact, Outcome, Remembered, Role, UserId,
    UserMemory,
};
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::names::{foreign_id, scope_of, show, split_owner, with_owner};
use super::{Mem0Reader, Mem0Writer, NoOptions, check_format, filters};
use crate::error::{ApiError, ApiResult};
use crate::extract::{Params, Payload, Segment};
use crate::wire::{RawMetadata, Tail, Time, filled, metadata, said};

/// mem0's names for what became of a statement.
const EVENTS: [&str; 3] = ["ADD", "UPDATE", "NONE"];
/// An event's id holds its results, each as an index into [`EVENTS`] and a UUID, so that nothing
/// has to be stored. This many keep it short enough for any URL.
const EVENT_RESULTS: usize = 100;
const RESULT_BYTES: usize = 17;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AddOptions {
    messages: Tail<Mem0Message>,
    user_id: Option<String>,
    agent_id: Option<String>,
    app_id: Option<String>,
    run_id: Option<String>,
    filters: Option<RawMetadata>,
    metadata: Option<RawMetadata>,
    infer: Option<bool>,
    timestamp: Option<Time>,
    expiration_date: Option<Time>,
    output_format: Option<String>,
    // An add is always done when it answers, and the name of the calling program changes nothing.
    #[serde(rename = "async_mode")]
    _async_mode: Option<bool>,
    #[serde(rename = "source")]
    _source: Option<String>,
}

#[derive(Deserialize)]
struct Mem0Message {
    role: Option<Role>,
    content: Option<String>,
    name: Option<String>,
}

impl AddOptions {
    /// Returns the user, agent, app and run, each named at the top or in `filters`.
    fn ids(&mut self) -> ApiResult<[Option<String>; 4]> {
        let top = [
            ("user_id", self.user_id.take()),
            ("agent_id", self.agent_id.take()),
            ("app_id", self.app_id.take()),
            ("run_id", self.run_id.take()),
        ];
        let top = top.into_iter().filter_map(|(key, id)| Some((key.to_owned(), id?.into())));
        let named =
            filters::read(&[top.collect(), metadata(self.filters.take())?], Default::default())?;
        match &named[..] {
            [one] if one.is_plain() => Ok(one.ids().map(|id| id.exact().map(String::from))),
            _ => Err(ApiError::invalid("an add takes at most one of each id, and no other filter")),
        }
    }
}

pub(super) async fn add(
    caller: Mem0Writer,
    _: Params<NoOptions>,
    Payload(mut options, share): Payload<AddOptions>,
) -> ApiResult<Json<Value>> {
    check_format(options.output_format.as_deref())?;
    let [user, agent, app, run] = options.ids()?;
    caller.check_named([&user, &agent, &app, &run].iter().any(|id| id.is_some()))?;
    let memory = caller.open(user.as_deref(), scope_of(agent.as_deref(), app.as_deref())?)?;
    let zone = caller.place.timezone;
    let expiry =
        options.expiration_date.map(|day| day.read_until(zone)).transpose()?.map(Expiry::At);
    let (at, timezone) = said(options.timestamp, zone)?;
    let message = |given: Mem0Message| {
        let mut message = Message::new(given.role.unwrap_or_default(), filled(given.content)?);
        (message.speaker, message.at, message.timezone) = (filled(given.name), at, timezone);
        Some(message)
    };
    let mut ingest = Ingest::new(options.messages.whole("messages")?.filter_map(message));
    (ingest.session_id, ingest.keep_messages) = (run, false);
    ingest.metadata = metadata(options.metadata)?;

    let lane = caller.app.load.for_ingest(ingest.messages.len(), share.is_some());
    let _ticket = lane.enter(memory.id()).await?;
    let facts = match options.infer {
        Some(false) => as_given(&memory, ingest, expiry).await?,
        _ => inferred(&memory, ingest, expiry).await?,
    };
    let results: Vec<_> =
        facts.into_iter().map(|it| (event_index(it.outcome), it.memory)).collect();
    let packed = results
        .iter()
        .take(EVENT_RESULTS)
        .flat_map(|(event, fact)| [*event].into_iter().chain(Uuid::from(fact.id).into_bytes()));
    let event_id = format!("add{}", BASE64_URL_SAFE_NO_PAD.encode(packed.collect::<Vec<_>>()));
    Ok(Json(finished(with_owner(event_id, memory.id()), &results, memory.id())))
}

async fn inferred(
    memory: &UserMemory,
    ingest: Ingest,
    expiry: Option<Expiry>,
) -> ApiResult<Vec<Remembered>> {
    let mut facts = memory.ingest(ingest).await?.facts;
    for fact in facts.iter_mut().filter(|it| expiry.is_some() && it.outcome != Outcome::Duplicate) {
        let mut edit = Edit::default();
        edit.expiry = expiry;
        fact.memory = memory.edit(fact.memory.id, edit).await?;
    }
    Ok(facts)
}

/// Stores each message but the system's as a fact that replaces nothing.
async fn as_given(
    memory: &UserMemory,
    ingest: Ingest,
    expiry: Option<Expiry>,
) -> ApiResult<Vec<Remembered>> {
    // Checked first, so that a refusal stores none of them.
    ingest.messages.iter().try_for_each(|message| check_text(&message.content))?;
    if ingest.messages.is_empty() {
        return Err(ApiError::invalid("messages must have some text"));
    }
    let mut facts = Vec::new();
    for message in ingest.messages.into_iter().filter(|message| message.role != Role::System) {
        let mut fact =
            NewFact::new(message.content).revise(false).expiry(expiry.unwrap_or(Expiry::Never));
        (fact.at, fact.timezone) = (message.at, message.timezone);
        (fact.session_id, fact.metadata) = (ingest.session_id.clone(), ingest.metadata.clone());
        facts.push(memory.remember(fact).await?);
    }
    Ok(facts)
}

/// Refuses a text that could not be stored.
pub(super) fn check_text(text: &str) -> ApiResult<()> {
    if text.len() > TEXT_BYTES {
        return Err(ApiError::too_large("a text is larger than the limit of 64 KiB"));
    }
    if text.trim().is_empty() || text.contains('\0') {
        return Err(ApiError::invalid("a text must have some words, and no NUL character"));
    }
    Ok(())
}

/// Answers with the facts of an add as they stand now, less any deleted since.
pub(super) async fn event(
    caller: Mem0Reader,
    Segment(event_id): Segment,
    _: Params<NoOptions>,
) -> ApiResult<Json<Value>> {
    let (packed, user) = split_owner(&event_id)?;
    let packed = packed.strip_prefix("add").and_then(|it| BASE64_URL_SAFE_NO_PAD.decode(it).ok());
    let packed = packed.ok_or_else(foreign_id)?;
    let (listed, rest) = packed.as_chunks::<RESULT_BYTES>();
    if listed.len() > EVENT_RESULTS || !rest.is_empty() {
        return Err(foreign_id());
    }
    let memory = caller.open(user.as_deref(), None)?;
    let _ticket = caller.app.load.reads.enter(memory.id()).await?;
    let mut results = Vec::new();
    for &[event, id @ ..] in listed {
        match memory.get(Uuid::from_bytes(id).into()).await {
            Err(Error::NotFound(_)) => {}
            fact => results.push((event, fact?)),
        }
    }
    Ok(Json(finished(event_id, &results, memory.id())))
}

fn event_index(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Created => 0,
        Outcome::Updated => 1,
        _ => 2,
    }
}

fn finished(event_id: String, results: &[(u8, Memory)], owner: &UserId) -> Value {
    let result = |(event, fact): &(u8, Memory)| {
        let mut shown = show(fact, owner);
        shown["event"] = EVENTS.get(usize::from(*event)).copied().into();
        shown["data"] = json!({ "memory": fact.content });
        shown
    };
    json!({
        "id": event_id,
        "event_id": event_id,
        "event_type": "ADD",
        "status": "SUCCEEDED",
        "results": results.iter().map(result).collect::<Value>(),
    })
}
