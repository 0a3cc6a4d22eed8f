//! A chat agent that recalls before it replies and saves what it learns.

mod forward;
mod keyless;
mod models;
mod prompt;
mod run;
#[cfg(test)]
mod tests;
mod thread;
mod tool;
mod turn;
mod upsert;

use std::fmt;
use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::forward::{Forwarding, Remembering};
use self::models::Models;
use self::run::Run;
pub use self::tool::Tool;
pub use self::turn::{Reply, ReplyEvent, Turn};
use self::upsert::Upsert;
use crate::{ChatModel, Error, Masker, MemoryApi, Result, SecretMasker};

/// How an [`Agent`] saves what it learns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Saving {
    /// It replies, then queues the user's message for extraction.
    #[default]
    Background,
    /// The model calls `upsert_memory`, and what it saves is permanent.
    /// An agent without a model saves in the background instead.
    Tool,
}

crate::memory::named!(Saving, "the way of saving", { Background => "background", Tool => "tool" });

/// A chat agent with long-term memory.
///
/// It holds no user and no conversation: each call names the memory to use and brings its own
/// history, so one agent serves everybody. [`Agent::default`] has no model, and answers by listing
/// what it recalled.
///
/// # Example: one turn
///
/// ```
/// # use std::sync::Arc;
/// # use memagent_core::{Agent, ChatModel, MemoryApi, Result};
/// # async fn run(model: Arc<dyn ChatModel>, ana: &dyn MemoryApi) -> Result<()> {
/// let reply = Agent::new(model).reply(ana, "I'm allergic to peanuts").await?;
/// assert!(reply.job_id.is_some(), "the fact is extracted in the background");
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Agent {
    models: Models,
    saving: Saving,
    template: Arc<str>,
    tools: Vec<Tool>,
    upsert: Upsert,
    max_steps: usize,
    masker: Arc<dyn Masker>,
}

impl Default for Agent {
    fn default() -> Self {
        Self {
            models: Models::default(),
            saving: Saving::default(),
            template: include_str!("prompts/system.txt").into(),
            tools: Vec::new(),
            upsert: Upsert::default(),
            max_steps: 8,
            masker: Arc::new(SecretMasker),
        }
    }
}

impl Agent {
    /// Makes an agent that replies with `model` and saves in the background.
    pub fn new(model: Arc<dyn ChatModel>) -> Self {
        Self::default().add_model(model)
    }

    /// Lets a turn choose this model, by `provider/name` or by name alone. The first model that an
    /// agent is given is its default.
    #[must_use]
    pub fn add_model(mut self, model: Arc<dyn ChatModel>) -> Self {
        self.models.add(model);
        self
    }

    /// Lets a turn choose these other models of the default model's provider.
    #[must_use]
    pub fn allow_models(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        names.into_iter().for_each(|name| self.models.allow(name.as_ref()));
        self
    }

    /// Sets how it saves.
    #[must_use]
    pub fn saving(self, saving: Saving) -> Self {
        Self { saving, ..self }
    }

    /// Replaces the system prompt.
    ///
    /// `{user_info}` becomes the `<memories>` block and `{time}` the time on the user's clock. Other
    /// braces stay as they are, and a template without `{user_info}` gets the block at its end.
    #[must_use]
    pub fn system_prompt(self, template: &str) -> Self {
        Self { template: template.into(), ..self }
    }

    /// Replaces the description of `upsert_memory`, which tells the model what to save.
    #[must_use]
    pub fn saving_prompt(mut self, description: &str) -> Self {
        self.upsert.description = description.into();
        self
    }

    /// Offers the model a tool, in either way of saving. It replaces any tool of the same name.
    #[must_use]
    pub fn tool(mut self, tool: Tool) -> Self {
        self.tools.retain(|other| other.spec.name != tool.spec.name);
        self.tools.push(tool);
        self
    }

    /// Has the model fill in the fields of `T` on each memory that it saves with `upsert_memory`.
    ///
    /// They are stored as metadata, which [`Memory::fields`](crate::Memory::fields) reads back. A
    /// call whose fields are not a `T` is a tool error, which the model can correct.
    #[must_use]
    pub fn fields<T: JsonSchema + Serialize + DeserializeOwned>(mut self) -> Self {
        self.upsert.ask_for::<T>();
        self
    }

    /// Sets the most model calls in one turn: 8 by default. The last may not call tools.
    #[must_use]
    pub fn max_steps(self, max_steps: usize) -> Self {
        Self { max_steps: max_steps.max(1), ..self }
    }

    /// Sets what hides secrets from the model and the memory: [`SecretMasker`] by default. The
    /// engine masks what it stores with [its own](crate::EngineBuilder::masker).
    #[must_use]
    pub fn masker(self, masker: Arc<dyn Masker>) -> Self {
        Self { masker, ..self }
    }

    /// Returns the default model's `provider/name`.
    pub fn model(&self) -> Option<&str> {
        self.models().next()
    }

    /// Returns the `provider/name` of each model that a turn may choose, the default first.
    pub fn models(&self) -> impl Iterator<Item = &str> {
        self.models.ids()
    }

    /// Recalls, replies and saves. It never waits for extraction.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] or [`Error::TooLarge`] for a bad turn, and any error of the model or the
    /// memory. After an error nothing is queued, so the turn should be sent again.
    pub async fn reply(&self, memory: &dyn MemoryApi, turn: impl Into<Turn>) -> Result<Reply> {
        let pinned = memory.begin().await?;
        let memory = pinned.as_deref().unwrap_or(memory);
        let run = Run::start(self.clone(), memory, turn.into(), false, pinned.clone()).await?;
        let mut events = std::pin::pin!(run.events(memory));
        while let Some(event) = events.try_next().await? {
            if let ReplyEvent::Done(reply) = event {
                return Ok(reply);
            }
        }
        Err(Error::invalid("the turn ended without a reply"))
    }

    /// Does what [`reply`](Self::reply) does, as a stream of [`ReplyEvent`]s.
    ///
    /// The turn is queued just before [`ReplyEvent::Done`]. If the stream is dropped earlier, the
    /// message is queued in a task of its own, with as much of the reply as was given.
    ///
    /// # Errors
    ///
    /// A bad turn or a failed recall is an error here. Any later error is the stream's last item.
    pub async fn stream(
        &self,
        memory: Arc<dyn MemoryApi>,
        turn: impl Into<Turn>,
    ) -> Result<BoxStream<'static, Result<ReplyEvent>>> {
        let memory = memory.begin().await?.unwrap_or(memory);
        let run =
            Run::start(self.clone(), &*memory, turn.into(), true, Some(memory.clone())).await?;
        let events = async_stream::stream! {
            for await event in run.events(&*memory) {
                yield event;
            }
        };
        Ok(events.boxed())
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("model", &self.model())
            .field("saving", &self.saving)
            .field("tools", &self.tools)
            .finish_non_exhaustive()
    }
}
