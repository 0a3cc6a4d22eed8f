//! `export`, `import` and `imports`.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use futures::TryStreamExt;
use memagent::{
    DateOrder, ExportFormat, ExportOptions, ImportId, ImportOptions, ImportStatus, Imported,
    PastImport, TakenBack, UserMemory,
};
use serde_json::json;

use super::ids::TypedId;
use crate::context::Context;
use crate::output::{counted, line, progress_bar};

#[derive(Args)]
pub(crate) struct Export {
    /// The file to write [default: standard output]
    file: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// jsonl for everything, or markdown for the current facts
    #[arg(long, default_value_t)]
    format: ExportFormat,
    /// Add the account's end users and shared knowledge
    #[arg(long)]
    account: bool,
}

impl Export {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let path = self.file.filter(|path| path.as_os_str() != "-");
        // This comes before the store is opened, as closing its file would drop SQLite's locks.
        if let Some(taken) = path.as_deref().filter(|path| path.exists()) {
            let name = taken.display();
            ensure!(!is_database(taken), "{name} is a database, which an export never replaces");
            ensure!(self.force, "{name} exists; pass --force to replace it");
        }
        let memory = context.memory_without_models().await?;
        let mut options = ExportOptions::default();
        (options.format, options.account) = (self.format, self.account);
        let Some(path) = path else {
            return write(&memory, options, std::io::stdout()).await.map(drop);
        };

        // Only its owner can read a temporary file, and a failed export leaves no half of one.
        let cannot_write = || format!("cannot write {}", path.display());
        let folder = std::path::absolute(&path)?.parent().map(PathBuf::from).unwrap_or_default();
        let file = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
        let memories = write(&memory, options, file.as_file()).await?;
        file.as_file().sync_all().with_context(cannot_write)?;
        file.persist(&path).with_context(cannot_write)?;
        let text = format!("Exported {memories} memories to {}.", path.display());
        context.out.show(&json!({ "file": path, "memories": memories }), text)
    }
}

fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && &start == b"SQLite format 3\0"
}

/// Writes the export, and returns how many memories it holds.
async fn write(memory: &UserMemory, options: ExportOptions, to: impl Write) -> Result<u64> {
    let header_and_footer = if options.format == ExportFormat::Jsonl { 2 } else { 0 };
    let (mut to, mut lines) = (BufWriter::new(to), memory.export_with(options));
    let bar = progress_bar("Exporting {spinner} {pos} memories")?;
    while let Some(line) = lines.try_next().await? {
        to.write_all(line.as_bytes())?;
        bar.inc(1);
    }
    to.flush()?;
    bar.finish_and_clear();
    Ok(bar.position() - header_and_footer)
}

#[derive(Args)]
#[command(after_help = "\
The format is detected: an export of memagent, ChatGPT, Claude or mem0, a transcript of Claude Code
or Codex, a chat, a table, or notes in Markdown or plain text. Importing a file again adds only what
is new, and the memories of a notes file follow its edits. If some records cannot be read, the rest
are imported and the exit status is 1.")]
pub(crate) struct Import {
    /// The files, zips or folders to read, or - for standard input
    #[arg(required = true)]
    file: Vec<PathBuf>,
    /// Show what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Restore a whole account, or turn mem0's users into end users and its agents into scopes
    #[arg(long)]
    account: bool,
    /// The name under which notes follow their edits [default: the file's full path]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Only add notes, and never update or remove those of an earlier import
    #[arg(long, conflicts_with = "source")]
    no_follow: bool,
    /// How to read 01/02/2024 where the file does not show it: day-first or month-first
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
}

impl Import {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let is_piped = self.file.iter().any(|path| path.as_os_str() == "-");
        ensure!(!is_piped || self.file.len() == 1, "- cannot be imported along with files");
        // A mistyped name should not have to wait for the models.
        for path in self.file.iter().filter(|_| !is_piped) {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        }
        let memory = context.memory().await?;
        let (id, mut options) = (ImportId::generate(), ImportOptions::default());
        (options.id, options.dry_run, options.account) = (Some(id), self.dry_run, self.account);
        (options.source, options.follow, options.dates) =
            (self.source, !self.no_follow, self.dates);

        let bar = progress_bar("Importing [{bar:30}] {bytes}/{total_bytes} {msg}")?;
        let mut has_stored = false;
        let show = |so_far: &Imported| {
            has_stored = !so_far.dry_run && so_far.new + so_far.revised > 0;
            so_far.bytes_total.inspect(|&total| bar.set_length(total));
            bar.set_position(so_far.bytes_read);
            bar.set_message(format!("{} facts, {} messages", so_far.facts, so_far.messages));
        };
        let import = async {
            if is_piped {
                memory.import_with(tokio::io::stdin(), options, show).await
            } else {
                memory.import_paths(self.file, options, show).await
            }
        };
        let report = cancelled_by_ctrl_c(import, || drop(memory.cancel_import(id))).await;
        bar.finish_and_clear();
        let account = if self.account { " --account" } else { "" };
        let take_back = format!("memagent imports --take-back {id}{account}");
        let report = match report {
            Err(error) if has_stored => {
                return Err(error.context(format!(
                    "the import stopped; run it again to go on, or undo it with `{take_back}`"
                )));
            }
            report => report?,
        };

        if !context.out.json {
            for problem in report.errors.iter().chain(&report.warnings) {
                eprintln!("{}: {}", line(&problem.place), line(&problem.cause));
            }
        }
        context.out.show(&report, summary(&report, &take_back))?;
        ensure!(
            report.status == ImportStatus::Done,
            "the import was cancelled; run it again to go on"
        );
        ensure!(report.error_count == 0, "{} of the records could not be read", report.error_count);
        Ok(())
    }
}

/// Lets an import finish its batch at the first Ctrl-C, and gives up on it at the second.
async fn cancelled_by_ctrl_c(
    import: impl Future<Output = memagent::Result<Imported>>,
    cancel: impl Fn(),
) -> Result<Imported> {
    let interrupted = async {
        tokio::signal::ctrl_c().await?;
        cancel();
        tokio::signal::ctrl_c().await
    };
    tokio::select! {
        report = import => Ok(report?),
        Ok(()) = interrupted => anyhow::bail!("it was interrupted"),
    }
}

fn summary(report: &Imported, take_back: &str) -> String {
    let Imported { format, facts, messages, skipped, new, revised, removed, left_out, .. } = report;
    let mut lines: Vec<_> = report
        .preview
        .iter()
        .map(|it| format!("{:8}{:8}{}", it.change, it.kind, line(&it.content)))
        .collect();
    let verb = if report.dry_run { "Would import" } else { "Imported" };
    let (facts, messages) = (counted(facts, "fact"), counted(messages, "message"));
    lines.push(format!("{verb} {facts} and {messages} ({format}); {skipped} known already."));
    lines.push(format!(
        "{new} new, {revised} revised, {removed} removed, {left_out} left out, {} unreadable.",
        report.error_count
    ));
    for reason in &report.reasons {
        let places: Vec<_> = reason.places.iter().take(3).map(|place| line(place)).collect();
        let more = if reason.count > places.len() { "; …" } else { "" };
        lines.push(format!(
            "  {} not stored: {} ({}{more})",
            reason.count,
            reason.cause,
            places.join("; ")
        ));
    }
    if report.dry_run {
        lines.push("Nothing was stored.".into());
    } else if new + revised > 0 {
        lines.push(format!("To take it back: {take_back}"));
    }
    lines.join("\n")
}

#[derive(Args)]
pub(crate) struct Imports {
    /// Erase what this import added, and restore what it revised
    #[arg(long, value_name = "ID")]
    take_back: Option<TypedId>,
    /// Cover the account's end users and shared knowledge too
    #[arg(long)]
    account: bool,
}

impl Imports {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory_without_models().await?;
        let Some(id) = self.take_back else {
            let imports = memory.imports(self.account).await?;
            let row = |PastImport { id, at, facts, messages, sources, .. }: &PastImport| {
                let (at, sources) = (at.format("%F %R UTC"), line(&sources.join(", ")));
                let (facts, messages) = (counted(facts, "fact"), counted(messages, "message"));
                format!("{id}  {at}  {facts}, {messages}  {sources}").trim_end().into()
            };
            return context.out.show_rows(&imports, imports.iter().map(row), "No imports.");
        };
        let id = match id.whole() {
            Some(id) => id,
            None => {
                let imports = memory.imports(self.account).await?;
                id.among("import", imports.iter().map(|it| it.id.into()))?
            }
        };
        let taken = memory.take_back(id.into(), self.account).await?;
        let TakenBack { removed, restored, kept, .. } = taken;
        let noun = if removed == 1 { "memory" } else { "memories" };
        let text = format!(
            "Erased {removed} {noun} and restored {restored}; {kept} had changed since and stay."
        );
        context.out.show(&taken, text)
    }
}
