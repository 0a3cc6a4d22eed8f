//! One turn, from recall to the queued job.

use std::sync::Arc;

use async_stream::{stream, try_stream};
use chrono::Utc;
use futures::{Stream, StreamExt, TryStreamExt};
use serde_json::json;
use uuid::Uuid;

use super::models::Choice;
use super::tool::ToolOutput;
use super::upsert::{self, Host};
use super::{Agent, Reply, ReplyEvent, Saving, Turn, keyless, prompt};
use crate::{
    ChatMessage, ChatRequest, Chunk, Chunks, Completion, Error, Fault, Finish, Ingest, Kind,
    MemoryApi, Message, Query, Recall, Remembered, Result, Role, ToolCall, ToolChoice, ToolSpec,
};

const CONCURRENT_CALLS: usize = 16;

pub(super) struct Run {
    agent: Agent,
    turn: Turn,
    choice: Option<Choice>,
    recall: Recall,
    streaming: bool,
    /// The conversation, without the system prompt and with this turn's tool calls.
    thread: Vec<ChatMessage>,
    /// What `{time}` becomes. It is the same at every step, since providers cache by the prompt.
    time: String,
    reply: Reply,
    /// Where the message goes if the turn is dropped before it has finished or failed.
    rescue: Option<Arc<dyn MemoryApi>>,
}

impl Run {
    /// Checks the turn and recalls for it.
    pub(super) async fn start(
        agent: Agent,
        memory: &dyn MemoryApi,
        turn: Turn,
        streaming: bool,
        rescue: Option<Arc<dyn MemoryApi>>,
    ) -> Result<Self> {
        let turn = turn.prepared(&*agent.masker)?;
        let choice = agent.models.choose(turn.model.as_deref())?.cloned();
        let earlier = turn.history.iter().map(|it| ChatMessage::new(it.role, &it.content));
        let thread = earlier.chain([ChatMessage::user(&turn.message)]).collect();
        let time =
            prompt::clock(Utc::now(), turn.timezone.or(memory.timezone()).unwrap_or_default());
        let reply = Reply {
            session_id: turn.session_id.clone().unwrap_or_else(|| Uuid::new_v4().to_string()),
            model: choice.as_ref().map(|choice| choice.id.clone()),
            ..Reply::default()
        };
        let recall = Recall::default();
        let mut run = Self { agent, turn, choice, recall, streaming, thread, time, reply, rescue };
        run.recall = memory.recall(run.query()).await.inspect_err(|_| run.rescue = None)?;
        run.reply.memories_used = run.recall.memories.clone();
        Ok(run)
    }

    pub(super) fn events(
        mut self,
        memory: &dyn MemoryApi,
    ) -> impl Stream<Item = Result<ReplyEvent>> + Send + '_ {
        stream! {
            let mut failure = None;
            for await event in self.answer(memory) {
                match event {
                    Ok(event) => yield Ok(event),
                    Err(error) => failure = Some(error),
                }
            }
            let end = match failure {
                Some(error) => Err(error),
                None => self.finish(memory).await,
            };
            self.rescue.take();
            yield end.map(ReplyEvent::Done);
        }
    }

    fn query(&self) -> Query {
        Query {
            explain: self.turn.explain,
            ..prompt::query(&self.turn.message, &self.turn.history)
        }
    }

    /// Yields what was recalled, and then the answer's text.
    fn answer<'a>(
        &'a mut self,
        memory: &'a dyn MemoryApi,
    ) -> impl Stream<Item = Result<ReplyEvent>> + Send + 'a {
        try_stream! {
            yield ReplyEvent::Memories {
                session_id: self.reply.session_id.clone(),
                model: self.reply.model.clone(),
                memories_used: self.reply.memories_used.clone(),
            };
            if let Some(choice) = self.choice.clone() {
                for await text in self.converse(&choice, memory) {
                    yield ReplyEvent::Delta(text?);
                }
            } else {
                let related = memory.recall(prompt::related(self.query())).await?;
                let zone = self.turn.timezone.or(memory.timezone()).unwrap_or_default();
                self.reply.text = keyless::reply(&related, &self.query().text, zone);
                yield ReplyEvent::Delta(self.reply.text.clone());
            }
        }
    }

    /// Asks the model, and runs its tools, until it has answered. Yields the answer's text.
    fn converse<'a>(
        &'a mut self,
        choice: &'a Choice,
        memory: &'a dyn MemoryApi,
    ) -> impl Stream<Item = Result<String>> + Send + 'a {
        try_stream! {
            let mut attempts = prompt::attempts(self.recall.memories.len()).into_iter();
            let mut block = self.show(attempts.next().unwrap_or_default());
            let mut step = 1;
            loop {
                let is_last = step == self.agent.max_steps;
                let said_before = self.reply.text.len();
                let mut chunks = self.ask(choice, &block, is_last).await?;
                let completion = loop {
                    match next_chunk(choice, &mut chunks).await? {
                        Chunk::Text(text) => yield self.say(text, said_before),
                        Chunk::Done(completion) => break completion,
                    }
                };
                self.reply.usage += completion.usage;
                self.reply.truncated = completion.finish == Finish::Length;
                if completion.finish == Finish::Filtered {
                    // Text that has gone out cannot be taken back.
                    let retry = attempts.next().filter(|_| self.reply.text.len() == said_before);
                    block = self.show(retry.ok_or_else(|| blocked(choice))?);
                } else if completion.tool_calls.is_empty() || is_last {
                    break;
                } else {
                    self.call_tools(memory, completion).await?;
                    step += 1;
                }
            }
            if self.reply.text.trim().is_empty() && self.reply.memories_stored.is_empty() {
                Err(choice.model.error(Fault::Unusable, "the model's reply was empty"))?;
            }
        }
    }

    /// Makes this part of the recall the memories in use, and returns their block.
    fn show(&mut self, part: std::ops::Range<usize>) -> String {
        self.reply.memories_used = self.recall.memories[part.clone()].to_vec();
        prompt::memories(&self.recall, part, self.saves_by_tool())
    }

    /// Adds to the reply, starting a new paragraph where an earlier step has spoken.
    fn say(&mut self, mut text: String, said_before: usize) -> String {
        if said_before > 0 && said_before == self.reply.text.len() {
            text.insert_str(0, "\n\n");
        }
        self.reply.text.push_str(&text);
        text
    }

    async fn ask(&self, choice: &Choice, block: &str, is_last: bool) -> Result<Chunks> {
        let template = self.turn.system_prompt.as_deref().unwrap_or(&self.agent.template);
        let system = ChatMessage::system(prompt::fill(template, block, &self.time));
        let request = ChatRequest {
            model: choice.name_override(),
            tools: self.tools(),
            tool_choice: if is_last { ToolChoice::None } else { ToolChoice::Auto },
            ..ChatRequest::new([system].into_iter().chain(self.thread.iter().cloned()))
        };
        if self.streaming {
            return choice.model.stream(request).await;
        }
        let mut completion = choice.model.complete(request).await?;
        if completion.finish == Finish::Filtered {
            completion.text.clear();
        }
        Ok(completion.into_chunks())
    }

    fn saves_by_tool(&self) -> bool {
        self.agent.saving == Saving::Tool && self.choice.is_some()
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let replaced = self.agent.tools.iter().any(|tool| tool.spec.name == upsert::NAME);
        let upsert = (self.saves_by_tool() && !replaced).then(|| self.agent.upsert.spec());
        upsert.into_iter().chain(self.agent.tools.iter().map(|tool| tool.spec.clone())).collect()
    }

    /// Runs one message's calls concurrently, and adds it and their results to the thread.
    async fn call_tools(&mut self, memory: &dyn MemoryApi, completion: Completion) -> Result<()> {
        let stored = self.reply.memories_stored.iter().map(|it| &it.memory);
        let recalled = self.reply.memories_used.iter().map(|it| &it.memory);
        let host = Host {
            memory,
            session_id: &self.reply.session_id,
            turn: &self.turn,
            shown: stored.chain(recalled).filter(|it| it.kind == Kind::Fact).collect(),
        };
        let calls: Vec<_> = completion.tool_calls.iter().map(|it| self.call(&host, it)).collect();
        let results: Vec<_> =
            futures::stream::iter(calls).buffered(CONCURRENT_CALLS).collect().await;

        self.thread.push(ChatMessage::assistant(completion.text, completion.tool_calls.clone()));
        for (call, result) in completion.tool_calls.iter().zip(results) {
            let (answer, saved) = result?;
            let content = answer.unwrap_or_else(|mistake| json!({ "error": mistake }).to_string());
            self.thread.push(ChatMessage::tool_result(&call.id, content));
            if let Some(saved) = saved {
                self.reply.memories_stored.retain(|it| it.memory.id != saved.memory.id);
                self.reply.memories_stored.push(saved);
            }
        }
        Ok(())
    }

    async fn call(
        &self,
        host: &Host<'_>,
        call: &ToolCall,
    ) -> Result<(ToolOutput, Option<Remembered>)> {
        if let Some(tool) = self.agent.tools.iter().find(|tool| tool.spec.name == call.name) {
            return Ok((tool.call(&call.arguments).await, None));
        }
        if call.name != upsert::NAME || !self.saves_by_tool() {
            return Ok((Err("there is no tool of this name".to_owned()), None));
        }
        match self.agent.upsert.call(host, &call.arguments).await {
            Ok(saved) => {
                let answer = json!({ "memory_id": saved.memory.id, "outcome": saved.outcome });
                Ok((Ok(answer.to_string()), Some(saved)))
            }
            Err(
                mistake @ (Error::Invalid(_)
                | Error::TooLarge(_)
                | Error::NotFound(_)
                | Error::Rejected(_)),
            ) => Ok((Err(mistake.to_string()), None)),
            // An outage fails the turn. Told of it, a model might still answer "noted".
            Err(error) => Err(error),
        }
    }

    /// Queues the turn. Only then is it acknowledged.
    async fn finish(&mut self, memory: &dyn MemoryApi) -> Result<Reply> {
        if !self.saves_by_tool() || self.turn.keep_messages {
            self.reply.job_id = Some(memory.enqueue(self.ingest()).await?);
            self.reply.extraction_pending = true;
        }
        self.reply.context_injected = !self.reply.memories_used.is_empty();
        Ok(std::mem::take(&mut self.reply))
    }

    fn ingest(&self) -> Ingest {
        let turn = &self.turn;
        let mut ingest = prompt::extraction(&turn.message, &turn.history);
        ingest.session_id = Some(self.reply.session_id.clone());
        ingest.metadata = turn.metadata.clone();
        ingest.keep_messages = turn.keep_messages;
        for message in &mut ingest.messages {
            (message.at, message.timezone) = (turn.at, turn.timezone);
            message.id = turn.message_id.clone();
        }
        // The reply of an agent without a model is a copy of memories, which must not outlive them.
        if ingest.keep_messages && self.choice.is_some() && !self.reply.text.trim().is_empty() {
            let reply = prompt::storable(Role::Assistant, &self.reply.text);
            ingest.messages.push(Message { id: turn.reply_id(), timezone: turn.timezone, ..reply });
        }
        ingest
    }
}

/// Stopping a reply does not unsay the message.
impl Drop for Run {
    fn drop(&mut self) {
        let is_saved = !self.reply.memories_stored.is_empty() && !self.turn.keep_messages;
        if let Some(memory) = self.rescue.take().filter(|_| !is_saved)
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let ingest = self.ingest();
            runtime.spawn(async move {
                if let Err(error) = memory.enqueue(ingest).await {
                    tracing::warn!(%error, "could not queue the message of a stopped turn");
                }
            });
        }
    }
}

async fn next_chunk(choice: &Choice, chunks: &mut Chunks) -> Result<Chunk> {
    let cut_off = || choice.model.error(Fault::Passing, "the stream ended before the reply did");
    chunks.try_next().await?.ok_or_else(cut_off)
}

fn blocked(choice: &Choice) -> Error {
    choice.model.error(Fault::Permanent, "the provider's moderation blocked this conversation")
}
