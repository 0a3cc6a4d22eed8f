//! `jobs`.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, Subcommand};
use memagent::{Job, JobStatus, limits};

use super::ids::TypedId;
use crate::context::Context;
use crate::output::{Output, counted, line};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Jobs {
    /// Only jobs that are queued, running, done or failed
    #[arg(long)]
    status: Option<JobStatus>,
    /// The most jobs to list
    #[arg(long, default_value_t = 30, value_name = "N")]
    limit: usize,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Queue a failed job again, or without an id all of them
    Retry {
        /// The job's id
        id: Option<TypedId>,
    },
    /// Run everyone's queued jobs now, for when no server is running
    Run,
}

impl Jobs {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory_without_models().await?;
        let jobs = match self.action {
            None => memory.jobs(self.status, self.limit).await?,
            Some(Action::Retry { id: Some(id) }) => {
                let recent =
                    memory.jobs(None, limits::PAGE).await?.into_iter().map(|job| job.id.into());
                vec![memory.retry_job(id.among("job", recent)?.into()).await?]
            }
            Some(Action::Retry { id: None }) => {
                let mut retried = Vec::new();
                for job in memory.jobs(Some(JobStatus::Failed), limits::PAGE).await? {
                    retried.push(memory.retry_job(job.id).await?);
                }
                retried
            }
            Some(Action::Run) => {
                context.engine().await?.drain().await?;
                memory.jobs(None, self.limit).await?
            }
        };
        context.out.show_rows(&jobs, jobs.iter().map(|job| row(context.out, job)), "No jobs.")
    }
}

fn row(out: Output, job: &Job) -> String {
    let detail = match job.status {
        JobStatus::Done => {
            format!("{}, {}", counted(job.messages, "message"), counted(job.facts.len(), "fact"))
        }
        _ => job.reason.as_deref().map(line).unwrap_or_default(),
    };
    format!("{}  {}  {:7}  {detail}", job.id, out.time(job.created_at), job.status)
}

/// Polls a job until it is done or has failed, or `patience` runs out, and returns how it stands.
pub(super) async fn wait<F>(patience: Duration, poll: impl Fn() -> F) -> Result<Job>
where
    F: Future<Output = memagent::Result<Job>>,
{
    let deadline = Instant::now() + patience;
    loop {
        let job = poll().await?;
        if matches!(job.status, JobStatus::Done | JobStatus::Failed) || Instant::now() >= deadline {
            return Ok(job);
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
