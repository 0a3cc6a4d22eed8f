//! The `upsert_memory` tool.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Turn;
use super::tool::{read_arguments, schema_of};
use crate::{
    Edit, Error, Expiry, List, Memory, MemoryApi, Metadata, NewFact, Remembered, Result, ToolSpec,
};

pub(super) const NAME: &str = "upsert_memory";

#[derive(Clone)]
pub(super) struct Upsert {
    pub(super) description: Arc<str>,
    fields: Option<AppFields>,
}

/// The application's own fields, which the model fills in.
#[derive(Clone)]
struct AppFields {
    schema: Value,
    read: fn(Value) -> Result<Metadata>,
}

#[derive(Deserialize)]
struct Arguments {
    content: String,
    context: Option<String>,
    memory_id: Option<String>,
    fields: Option<Value>,
}

/// What the host supplies to a call. The model can set none of it.
pub(super) struct Host<'a> {
    pub(super) memory: &'a dyn MemoryApi,
    pub(super) session_id: &'a str,
    pub(super) turn: &'a Turn,
    /// The facts whose ids the model has seen, which are the only ones that it may rewrite.
    pub(super) shown: Vec<&'a Memory>,
}

impl Host<'_> {
    /// Tells whether this turn may rewrite a fact: one that is not newer, and is where it writes.
    /// A recall also shows the facts of the scopes above, and shared knowledge.
    async fn may_replace(&self, fact: &Memory) -> Result<bool> {
        if self.turn.at.is_some_and(|at| at < fact.at) {
            return Ok(false);
        }
        let here = self.memory.list(List { limit: 1, ..List::default() }).await?.memories;
        Ok(here.iter().any(|own| (&own.scope, own.shared) == (&fact.scope, fact.shared)))
    }
}

impl Default for Upsert {
    fn default() -> Self {
        Self { description: include_str!("prompts/upsert.txt").trim_end().into(), fields: None }
    }
}

impl Upsert {
    pub(super) fn ask_for<T: JsonSchema + Serialize + DeserializeOwned>(&mut self) {
        let read = |fields| {
            let fields: T = serde_json::from_value(fields)
                .map_err(|error| Error::invalid(format!("fields is wrong: {error}")))?;
            Ok(NewFact::default().fields(&fields)?.metadata)
        };
        self.fields = Some(AppFields { schema: schema_of::<T>(), read });
    }

    pub(super) fn spec(&self) -> ToolSpec {
        let text = |description| json!({ "type": "string", "description": description });
        let mut parameters = json!({
            "type": "object",
            "properties": {
                "content": text(
                    "One short sentence that stands alone, in the user's voice and language, \
                     with calendar dates for relative ones."
                ),
                "context": text("How the fact came up."),
                "memory_id": text("The id of the memory that this replaces. Omit for a new fact."),
            },
            "required": ["content", "context"],
        });
        if let Some(fields) = &self.fields {
            parameters["properties"]["fields"] = fields.schema.clone();
            parameters["required"] = json!(["content", "context", "fields"]);
        }
        ToolSpec::new(NAME, &*self.description, parameters)
    }

    /// Saves a fact for good. An error about the arguments may quote them, so it is for the model's
    /// eyes only.
    pub(super) async fn call(&self, host: &Host<'_>, arguments: &str) -> Result<Remembered> {
        let Arguments { content, context, memory_id, fields } =
            read_arguments(arguments).map_err(Error::Invalid)?;
        let context = context.filter(|context| !context.trim().is_empty());
        let mut metadata = match &self.fields {
            Some(AppFields { read, .. }) => read(fields.unwrap_or_else(|| json!({})))?,
            None => Metadata::new(),
        };
        metadata.extend(host.turn.metadata.clone());

        let shown = |id: String| {
            let id = id.parse().ok();
            host.shown.iter().find(|fact| Some(fact.id) == id).ok_or_else(|| {
                Error::invalid(
                    "no memory has this memory_id; use a listed id, or omit it for a new fact",
                )
            })
        };
        let known = memory_id.filter(|id| !matches!(id.trim(), "" | "null")).map(shown);
        let known = match known.transpose()? {
            Some(known) if host.may_replace(known).await? => known,
            _ => {
                let session_id = Some(host.session_id.to_owned());
                let Turn { at, timezone, .. } = *host.turn;
                let fact = NewFact {
                    context,
                    session_id,
                    metadata,
                    at,
                    timezone,
                    ..NewFact::new(content)
                };
                return host.memory.remember(fact.expiry(Expiry::Never)).await;
            }
        };
        let edit = Edit {
            context,
            metadata: Some(known.metadata.clone().into_iter().chain(metadata).collect()),
            expiry: Some(Expiry::Never),
            ..Edit::content(content)
        };
        host.memory.revise(known.id, edit).await
    }
}
