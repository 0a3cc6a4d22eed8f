//! `chat`.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use futures::TryStreamExt;
use memagent::{Agent, JobId, JobStatus, List, Message, Reply, ReplyEvent, Turn, UserMemory};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::context::Context;
use crate::output::{Output, describe};

const HELP: &str = "/new starts a conversation, /memories lists what is known, /quit leaves.";
/// How long leaving or listing waits for extraction. What takes longer stays queued.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Args)]
pub(crate) struct Chat {
    /// Keep the messages word for word, beside their facts
    #[arg(long)]
    keep_messages: bool,
}

struct ChatSession {
    agent: Agent,
    memory: UserMemory,
    out: Output,
    keep_messages: bool,
    session_id: Option<String>,
    history: Vec<Message>,
    last_job: Option<JobId>,
}

impl Chat {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let (agent, user, engine) = (context.agent()?, context.user()?, context.engine().await?);
        let worker = engine.start_worker();
        let is_interactive = std::io::stdin().is_terminal();
        if is_interactive {
            eprintln!("Chatting as {user}, with {}.\n{HELP}", agent.model().unwrap_or("no model"));
        }
        let mut chat = ChatSession {
            agent,
            memory: context.memory_in(&engine)?,
            out: context.out,
            keep_messages: self.keep_messages,
            session_id: None,
            history: Vec::new(),
            last_job: None,
        };

        let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
        loop {
            if is_interactive {
                eprint!("\n> ");
            }
            let Some(line) = lines.next_segment().await? else { break };
            let done = match crate::stdin::decoded(&line).trim() {
                "" => Ok(()),
                "/quit" | "/exit" => break,
                "/new" => chat.start_again().await,
                "/memories" => chat.list().await,
                command if command.starts_with('/') && !command.contains(' ') => {
                    Err(anyhow::anyhow!(HELP))
                }
                message => chat.say(message).await,
            };
            match done {
                Err(error) if is_interactive => eprintln!("error: {}", describe(&error)),
                done => done?,
            }
        }
        chat.settle().await?;
        worker.stop().await;
        Ok(())
    }
}

impl ChatSession {
    async fn say(&mut self, message: &str) -> Result<()> {
        let mut turn = Turn::new(message).history(self.history.clone());
        turn.session_id.clone_from(&self.session_id);
        turn.keep_messages = self.keep_messages;
        let mut events = self.agent.stream(Arc::new(self.memory.clone()), turn).await?;
        while let Some(event) = events.try_next().await? {
            match event {
                ReplyEvent::Delta(text) if !self.out.json => {
                    let mut out = std::io::stdout();
                    write!(
                        out,
                        "{}",
                        text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "")
                    )?;
                    out.flush()?;
                }
                ReplyEvent::Done(reply) => self.finish(message, reply)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn finish(&mut self, message: &str, reply: Reply) -> Result<()> {
        self.out.show(&reply, format!("\n[{} recalled]", reply.memories_used.len()))?;
        self.history.extend([Message::user(message), Message::assistant(reply.text)]);
        self.session_id = Some(reply.session_id);
        self.last_job = reply.job_id.or(self.last_job);
        Ok(())
    }

    async fn start_again(&mut self) -> Result<()> {
        self.settle().await?;
        self.history.clear();
        self.session_id = None;
        eprintln!("New conversation. The memories stay.");
        Ok(())
    }

    async fn list(&mut self) -> Result<()> {
        self.settle().await?;
        let page = self.memory.list(List::default()).await?;
        self.out.show_rows(
            &page,
            page.memories.iter().map(|it| self.out.card(it)),
            "No memories yet.",
        )
    }

    /// Waits for the last turn's extraction. A user's jobs run in order, so that covers them all.
    async fn settle(&mut self) -> Result<()> {
        let Some(id) = self.last_job.take() else { return Ok(()) };
        let job = super::jobs::wait(PATIENCE, || self.memory.job(id)).await?;
        if job.status != JobStatus::Done {
            let reason = job.reason.as_deref().unwrap_or("it is taking a while");
            eprintln!(
                "The last message is kept but not learnt yet ({reason}); see `memagent jobs`."
            );
        }
        Ok(())
    }
}
