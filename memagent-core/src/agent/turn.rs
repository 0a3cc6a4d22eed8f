//! What an agent is told and what it answers.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::prompt;
use crate::text::Echoes;
use crate::{
    JobId, Masker, Message, Metadata, NewFact, Recalled, Remembered, Result, Role, Usage, Zone,
    limits,
};

const HISTORY_MESSAGES: usize = 10;

/// One message to an [`Agent`](crate::Agent). A `&str` converts into one.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Turn {
    /// What the user said. Secrets are masked before the model or the memory sees it.
    pub message: String,
    /// The conversation so far, oldest first. The last ten messages are used, as context only.
    pub history: Vec<Message>,
    /// The conversation's id. One is made up if this is missing or blank.
    pub session_id: Option<String>,
    /// One of the agent's [models](crate::Agent::models), instead of its default.
    pub model: Option<String>,
    /// A template to use instead of the agent's [own](crate::Agent::system_prompt).
    pub system_prompt: Option<String>,
    /// Whether the message and the reply are kept word for word. Kept messages go through
    /// background extraction in either way of saving.
    pub keep_messages: bool,
    /// Whether recalled memories list the parts of their scores.
    pub explain: bool,
    /// The caller's own fields, put on everything that this turn saves.
    pub metadata: Metadata,
    /// When the message was written. `None` is now. One that is sent again later with its first
    /// time replaces no newer fact.
    pub at: Option<DateTime<Utc>>,
    /// The user's zone, if not that of the memory's handle.
    pub timezone: Option<Zone>,
    /// The caller's id for the message. The reply's is this with `:reply` added.
    pub message_id: Option<String>,
}

impl Turn {
    /// Opens a conversation.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Sets the conversation so far.
    #[must_use]
    pub fn history(self, history: impl IntoIterator<Item = Message>) -> Self {
        Self { history: history.into_iter().collect(), ..self }
    }

    /// Names the conversation.
    #[must_use]
    pub fn session(self, session_id: impl Into<String>) -> Self {
        Self { session_id: Some(session_id.into()), ..self }
    }

    /// Chooses one of the agent's models.
    #[must_use]
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: Some(model.into()), ..self }
    }

    /// Sets the system prompt's template.
    #[must_use]
    pub fn system_prompt(self, template: impl Into<String>) -> Self {
        Self { system_prompt: Some(template.into()), ..self }
    }

    /// Sets when the message was written.
    #[must_use]
    pub fn at(self, at: DateTime<Utc>) -> Self {
        Self { at: Some(at), ..self }
    }

    /// Keeps the message and the reply word for word.
    #[must_use]
    pub fn keep_messages(self) -> Self {
        Self { keep_messages: true, ..self }
    }

    /// Puts the caller's own typed fields on everything that this turn saves.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`](crate::Error::Invalid) unless `fields` serialises to a JSON object.
    pub fn fields(mut self, fields: &impl Serialize) -> Result<Self> {
        self.metadata.extend(NewFact::default().fields(fields)?.metadata);
        Ok(self)
    }

    pub(super) fn reply_id(&self) -> Option<String> {
        self.message_id.as_ref().map(|id| format!("{id}:reply"))
    }

    /// Checks the turn before a model is paid to answer it, trims its history and masks secrets.
    pub(super) fn prepared(mut self, masker: &dyn Masker) -> Result<Self> {
        limits::check_text("message", &self.message)?;
        limits::check_size("system_prompt", self.system_prompt.as_deref().unwrap_or_default())?;
        limits::check_name("session_id", self.session_id.as_deref().unwrap_or_default())?;
        limits::check_name("message_id with `:reply`", &self.reply_id().unwrap_or_default())?;
        limits::check_metadata(&self.metadata)?;
        self.at.map_or(Ok(()), crate::text::time::check)?;
        self.session_id.take_if(|id| id.trim().is_empty());
        self.system_prompt.take_if(|template| template.trim().is_empty());

        // Providers refuse blank messages, and a tool's result without the call that it answers.
        self.history.retain(|it| it.role != Role::Tool && !it.content.trim().is_empty());
        self.history.drain(..self.history.len().saturating_sub(HISTORY_MESSAGES));
        let echoes = &mut Echoes::default();
        for earlier in &mut self.history {
            // The caller did not choose how long a model's reply was.
            if earlier.role != Role::Assistant {
                limits::check_size("a message of the history", &earlier.content)?;
            }
            earlier.content =
                prompt::masked(earlier.role, &earlier.content, masker, echoes).content;
        }
        masker.mask_turn(&mut self.message, echoes);
        Ok(self)
    }
}

impl From<&str> for Turn {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for Turn {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

/// An agent's answer to a [`Turn`]. It serialises as the agent API's reply does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// What the agent said.
    #[serde(rename = "reply")]
    pub text: String,
    /// Whether the model stopped at its limit on length.
    #[serde(default)]
    pub truncated: bool,
    /// The conversation's id.
    pub session_id: String,
    /// The `provider/name` of the model that answered, if there is one.
    pub model: Option<String>,
    /// The memories that the answer could draw on.
    pub memories_used: Vec<Recalled>,
    /// Whether there were any.
    pub context_injected: bool,
    /// What the model saved with `upsert_memory`.
    pub memories_stored: Vec<Remembered>,
    /// Whether the message waits for extraction.
    pub extraction_pending: bool,
    /// The job that extracts it, which is safely queued.
    pub job_id: Option<JobId>,
    /// The tokens that the answer took, without those of extraction.
    #[serde(default)]
    pub usage: Usage,
}

/// One step of a streamed reply: `Memories`, any number of `Delta`s, then `Done`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ReplyEvent {
    /// What was recalled, sent before the model is asked.
    #[non_exhaustive]
    Memories {
        /// The conversation's id.
        session_id: String,
        /// The `provider/name` of the model that will answer, if there is one.
        model: Option<String>,
        /// The recalled memories.
        memories_used: Vec<Recalled>,
    },
    /// More text. The pieces add up to the reply's.
    Delta(String),
    /// The whole reply.
    Done(Reply),
}
