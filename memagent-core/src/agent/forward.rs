//! Adding memory to a request in OpenAI's shape.

use std::sync::Arc;

use futures::StreamExt;
use serde_json::{Map, Value, json};

use super::models::Choice;
use super::thread::Thread;
use super::{Agent, keyless, prompt};
use crate::text::Echoes;
use crate::traits::chat::openai::{Translation, role_of, text_of};
use crate::{Completion, Forwarded, Ingest, Masker, MemoryApi, Recall, Result, Role, limits};

/// The `model` of an answer from an agent that has none.
const NO_MODEL: &str = "memagent";

/// How much a forwarded request uses memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remembering {
    /// Not at all.
    Off,
    /// It recalls, and saves nothing.
    Read,
    /// It also saves the facts of the newest message.
    #[default]
    Facts,
    /// It also keeps that message and the reply word for word.
    Messages,
}

crate::memory::named!(Remembering, "the use of memory", {
    Off => "off", Read => "read", Facts => "facts", Messages => "messages",
});

impl Remembering {
    /// Tells whether it writes to memory.
    pub fn saves(self) -> bool {
        matches!(self, Self::Facts | Self::Messages)
    }
}

/// The settings of one [forwarded](Agent::forward_with) request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forwarding {
    /// How much it uses memory.
    pub remembering: Remembering,
    /// The conversation's id. Without one, kept messages are grouped by the conversation's first.
    pub session_id: Option<String>,
}

impl Agent {
    /// Answers the body of an OpenAI `chat/completions` request, with memory added.
    ///
    /// It recalls, adds the `<memories>` block to the system message, forwards the request and
    /// queues the newest message for extraction. Earlier messages are only context, and a request
    /// that ends with anything but a user's message queues nothing. `model` is honoured if it is
    /// one of [`models`](Self::models), and otherwise the default answers. The agent's tools,
    /// template and way of saving play no part: the conversation is the caller's. A chat
    /// application's own request, such as Open WebUI's for a title, uses no memory.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Error::Invalid) without a list of messages, and any error of the model or
    /// the memory.
    pub async fn forward(
        &self,
        memory: &dyn MemoryApi,
        body: Map<String, Value>,
    ) -> Result<Forwarded> {
        let pinned = memory.begin().await?;
        Ok(self.relay(pinned.as_deref().unwrap_or(memory), body, Forwarding::default()).await?.0)
    }

    /// Does what [`forward`](Self::forward) does, with more or less use of memory.
    ///
    /// A streamed reply is kept once it has ended.
    ///
    /// # Errors
    ///
    /// As for [`forward`](Self::forward).
    pub async fn forward_with(
        &self,
        memory: Arc<dyn MemoryApi>,
        body: Map<String, Value>,
        forwarding: Forwarding,
    ) -> Result<Forwarded> {
        let pinned = if forwarding.remembering.saves() { memory.begin().await? } else { None };
        let memory = pinned.unwrap_or(memory);
        match self.relay(&*memory, body, forwarding).await? {
            (answer, Some(keeping)) => keep_reply(memory, keeping, answer).await,
            (answer, None) => Ok(answer),
        }
    }

    /// Recalls, asks and queues. Returns the answer, and how to keep it, if it is to be kept.
    async fn relay(
        &self,
        memory: &dyn MemoryApi,
        mut body: Map<String, Value>,
        Forwarding { remembering, session_id }: Forwarding,
    ) -> Result<(Forwarded, Option<Keeping>)> {
        let thread = Thread::read(&body, &*self.masker)?;
        let remembering = if thread.is_chore { Remembering::Off } else { remembering };
        let keep_messages = remembering == Remembering::Messages;
        limits::check_name("session_id", session_id.as_deref().unwrap_or_default())?;
        let session_id = session_id.filter(|id| !id.trim().is_empty());
        let session_id = session_id.or(keep_messages.then_some(thread.name));

        let wanted = body.remove("model");
        let choice = self.models.choose_or_default(wanted.as_ref().and_then(Value::as_str));
        let query = match thread.spoken.split_last() {
            Some((newest, earlier)) => prompt::query(&newest.content, earlier),
            // An image alone says nothing to search with, and still deserves the profile.
            None => prompt::query("hello", &[]),
        };
        let question = query.text.clone();
        let recall = match (remembering, choice) {
            (Remembering::Off, _) => Recall::default(),
            (_, Some(_)) => memory.recall(query).await?,
            (_, None) => memory.recall(prompt::related(query)).await?,
        };
        let answer = match choice {
            Some(choice) => ask(choice, body, &recall).await?,
            None => {
                let zone = memory.timezone().unwrap_or_default();
                answer_without_model(&body, keyless::reply(&recall, &question, zone))
            }
        };
        // Queued before the first chunk, since clients may hang up as soon as they have the text.
        if let Some((newest, earlier)) = thread.spoken.split_last()
            && thread.has_news
            && remembering.saves()
            && !matches!(answer, Forwarded::Refused { .. })
        {
            let (ingest, session_id) =
                (prompt::extraction(&newest.content, earlier), session_id.clone());
            memory.enqueue(Ingest { session_id, keep_messages, ..ingest }).await?;
        }
        // The reply of an agent without a model is a copy of memories, which must not outlive them.
        let session_id = session_id.filter(|_| keep_messages && choice.is_some());
        let (masker, echoes) = (self.masker.clone(), thread.echoes);
        Ok((answer, session_id.map(|session_id| Keeping { session_id, masker, echoes })))
    }
}

/// Where a reply is kept, and the secrets that the model was shown and may have repeated.
struct Keeping {
    session_id: String,
    masker: Arc<dyn Masker>,
    echoes: Echoes,
}

async fn keep_reply(
    memory: Arc<dyn MemoryApi>,
    Keeping { session_id, masker, mut echoes }: Keeping,
    answer: Forwarded,
) -> Result<Forwarded> {
    let keep = async move |text: String| -> Result<()> {
        let reply = prompt::masked(Role::Assistant, &text, &*masker, &mut echoes);
        if !reply.content.trim().is_empty() {
            memory.enqueue(Ingest::new([reply]).session(session_id)).await?;
        }
        Ok(())
    };
    let chunks = match answer {
        Forwarded::Stream(chunks) => chunks,
        Forwarded::Whole(whole) => {
            keep(text_of(&whole["choices"][0]["message"])).await?;
            return Ok(Forwarded::Whole(whole));
        }
        refused => return Ok(refused),
    };
    let chunks = async_stream::try_stream! {
        let mut text = String::new();
        for await chunk in chunks {
            let chunk = chunk?;
            let choice = &chunk["choices"][0];
            if choice["index"].as_u64().unwrap_or_default() == 0 {
                text.push_str(&text_of(&choice["delta"]));
            }
            yield chunk;
        }
        keep(text).await?;
    };
    Ok(Forwarded::Stream(chunks.boxed()))
}

async fn ask(choice: &Choice, mut body: Map<String, Value>, recall: &Recall) -> Result<Forwarded> {
    body.insert("model".to_owned(), choice.name().into());
    let block = prompt::memories(recall, 0..recall.memories.len(), false);
    if !block.is_empty() {
        let answer = choice.model.forward(with_block(body.clone(), &block)).await?;
        // A flagged memory, or one too many for the context, must not break a request that would
        // have worked without us.
        if !is_blocked(&answer) {
            return Ok(answer);
        }
    }
    choice.model.forward(body).await
}

fn is_blocked(answer: &Forwarded) -> bool {
    match answer {
        Forwarded::Refused { .. } => true,
        Forwarded::Whole(whole) => whole["choices"][0]["finish_reason"] == "content_filter",
        Forwarded::Stream(_) => false,
    }
}

/// Adds to the opening system message, since many chat templates accept only one. The caller's
/// own text stays first, where a provider's prompt cache can still match it.
fn with_block(mut body: Map<String, Value>, block: &str) -> Map<String, Value> {
    if let Some(Value::Array(messages)) = body.get_mut("messages") {
        let system = messages.first_mut().filter(|first| role_of(first) == Some(Role::System));
        match system.and_then(|system| system.get_mut("content")) {
            Some(Value::String(text)) => *text = format!("{text}\n\n{block}"),
            Some(Value::Array(parts)) => parts.push(json!({ "type": "text", "text": block })),
            _ => messages.insert(0, json!({ "role": "system", "content": block })),
        }
    }
    body
}

fn answer_without_model(body: &Map<String, Value>, reply: String) -> Forwarded {
    let completion = Completion::new(reply);
    let translation = Translation::new(body, NO_MODEL);
    if translation.is_stream() {
        translation.stream(completion.into_chunks())
    } else {
        translation.whole(&completion)
    }
}
