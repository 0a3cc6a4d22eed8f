//! Fetching the embedding model without keeping the agent waiting.

use std::fs::File;
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, bail};

use crate::context::Context;

/// Fails if the model is not on this machine yet, after starting a process that fetches it.
pub(super) async fn ensure(context: &Context) -> Result<()> {
    if context.is_embedder_at_hand().await? {
        return Ok(());
    }
    let mut words = context.invocation.launcher.iter().chain(&context.invocation.arguments);
    let mut command = Command::new(words.next().context("this program has no name")?);
    command.args(words).arg("--download");
    // The agent waits until the hook's pipes close, and may end its whole process group.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().context("cannot start downloading the embedding model")?;
    bail!(
        "the embedding model is not downloaded yet; if this lasts, `memagent recall test` shows why"
    )
}

/// Fetches the model, unless an earlier hook's process is doing so.
pub(super) async fn run(context: &Context) -> Result<()> {
    let lock = File::create(crate::folders::cache()?.join("download.lock"))?;
    if lock.try_lock().is_ok() {
        context.embedder().await?;
    }
    Ok(())
}
