//! Storing what files hold, a bounded batch at a time.

mod batch;
mod checks;
mod follow;
mod receipts;
mod restore;
mod running;
mod take_back;

use std::path::PathBuf;
use std::sync::Arc;

use tokio::io::AsyncRead;
use tokio::sync::mpsc;
use tokio_util::io::SyncIoBridge;

use self::batch::Importer;
pub(super) use self::running::RunningImports;
use super::UserMemory;
use crate::transfer::files::{Files, Label, Meter};
use crate::transfer::{Holder, ReadOptions};
use crate::{
    Error, Fault, ImportId, ImportOptions, ImportStatus, Imported, Result, Unreadable, limits,
};

const SOURCE_BYTES: usize = 4_096;

impl UserMemory {
    /// Imports a file in any [`ImportFormat`](crate::ImportFormat), which is detected, or a zip of
    /// such files.
    ///
    /// It streams, calling `progress` after each batch. Importing a file again adds only what is
    /// new in it, so an import that failed half way can simply be repeated. A record that cannot be
    /// read is [reported](Imported::errors) and passed over. Everything goes into this handle's
    /// scope, or beneath it.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if nothing in the file can be imported; [`Error::Rejected`] if the user
    /// or scope is erased meanwhile; and any error of the store or a model. The batches before an
    /// error stay.
    pub async fn import(
        &self,
        input: impl AsyncRead + Send + Unpin + 'static,
        progress: impl FnMut(&Imported) + Send,
    ) -> Result<Imported> {
        self.import_with(input, ImportOptions::default(), progress).await
    }

    /// Does what [`import`](Self::import) does, with options.
    ///
    /// # Errors
    ///
    /// As for [`import`](Self::import); [`Error::Forbidden`] for a whole account, unless this
    /// handle is the account's own and unrestricted.
    ///
    /// # Example: memories follow the edits of a file that has a source
    ///
    /// ```
    /// # async fn run(ana: memagent_core::UserMemory) -> memagent_core::Result<()> {
    /// let mut options = memagent_core::ImportOptions::default();
    /// options.source = Some("notes.md".into());
    /// ana.import_with(&b"- I row.\n- I keep bees."[..], options.clone(), |_| {}).await?;
    /// let again = ana.import_with(&b"- I row."[..], options, |_| {}).await?;
    /// assert_eq!((again.skipped, again.removed), (1, 1));
    /// # Ok(()) }
    /// ```
    pub async fn import_with(
        &self,
        input: impl AsyncRead + Send + Unpin + 'static,
        options: ImportOptions,
        progress: impl FnMut(&Imported) + Send,
    ) -> Result<Imported> {
        let name = options.name.clone().unwrap_or_default();
        let label =
            Label { name, place: None, source: options.source.clone().filter(|_| options.follow) };
        let input = SyncIoBridge::new(input);
        self.run_import(&options, move |files| files.stream(input, &label), progress).await
    }

    /// Imports files, zips and whole folders from this machine, as one import.
    ///
    /// # Errors
    ///
    /// As for [`import_with`](Self::import_with); [`Error::Invalid`] if a path does not exist. One
    /// of several files that cannot be read is only reported.
    pub async fn import_paths(
        &self,
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
        options: ImportOptions,
        progress: impl FnMut(&Imported) + Send,
    ) -> Result<Imported> {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        let (source, follow) = (options.source.clone(), options.follow);
        if source.is_some() && paths.len() > 1 {
            return Err(Error::invalid("a source names one file or folder, but there are several"));
        }
        let read = move |files: &mut Files<'_, '_>| files.paths(&paths, source.as_deref(), follow);
        self.run_import(&options, read, progress).await
    }

    async fn run_import(
        &self,
        options: &ImportOptions,
        read: impl FnOnce(&mut Files<'_, '_>) -> Result<()> + Send + 'static,
        mut progress: impl FnMut(&Imported) + Send,
    ) -> Result<Imported> {
        self.reach.written()?;
        if options.account {
            self.check_is_whole_account()?;
        }
        options.source.as_deref().map_or(Ok(()), check_source)?;
        let id = options.id.unwrap_or_else(ImportId::generate);
        let memory = Self { is_dry_run: options.dry_run, ..self.pinned().await? };
        let mut importer = Importer::new(memory, id);
        let running = self.parts.imports.start(self, id, &importer.report)?;

        let (zone, dates) = (self.zone.unwrap_or_default(), options.dates);
        let purpose = ReadOptions { is_for_account: options.account, zone, dates };
        let (sender, mut steps) = mpsc::channel(8);
        let meter = Arc::new(Meter::default());
        let reading = tokio::task::spawn_blocking({
            let meter = meter.clone();
            let unheard = |_| Error::Rejected("the import has ended".into());
            let mut sink = move |step| sender.blocking_send(step).map_err(unheard);
            move || read(&mut Files { purpose, meter: &meter, sink: &mut sink })
        });
        let mut publish = |report: &mut Imported| {
            (report.bytes_read, report.bytes_total) = meter.bytes();
            running.publish(report);
            progress(report);
        };

        // A batch is never cut off, so the counts of a cancelled import are what it stored.
        while let Some(Some(step)) = running.unless_cancelled(steps.recv()).await {
            if importer.take(step).await? {
                publish(&mut importer.report);
            }
        }
        if running.is_cancelled() {
            importer.report.status = ImportStatus::Cancelled;
        } else {
            importer.flush().await?;
            reading.await.map_err(|panic| Error::backend("import", Fault::Permanent, panic))??;
            check_has_read(&importer)?;
            importer.report.status = ImportStatus::Done;
        }
        publish(&mut importer.report);
        Ok(importer.report)
    }

    /// Checks that this handle may speak for the account's end users and shared knowledge.
    pub(super) fn check_is_whole_account(&self) -> Result<()> {
        if self.user.end_user().is_some() || self.reach.is_held() {
            return Err(Error::Forbidden(
                "a whole account needs an unrestricted credential, with no end user and not `shared`"
                    .into(),
            ));
        }
        if self.reach.is_scoped() {
            return Err(Error::invalid("a whole account has all its scopes; leave out `scope`"));
        }
        Ok(())
    }

    /// Returns the memory of somebody in this handle's account, fenced as this handle is.
    pub(super) fn of_holder(&self, holder: &Holder) -> Result<Self> {
        match holder {
            Holder::Caller => Ok(self.clone()),
            Holder::EndUser(id) => Ok(Self { user: self.user.with_end_user(id)?, ..self.clone() }),
            Holder::Shared => self.shared(),
        }
    }
}

fn check_source(source: &str) -> Result<()> {
    limits::check_text("source", source)?;
    if source.len() > SOURCE_BYTES {
        return Err(Error::invalid("source is longer than the limit of 4,096 bytes"));
    }
    Ok(())
}

/// Refuses an import that has found nothing but faults.
fn check_has_read(importer: &Importer) -> Result<()> {
    let Imported { errors, reasons, files, removed, .. } = &importer.report;
    let cause = match (errors.first(), reasons.first()) {
        _ if importer.has_items || *removed > 0 => return Ok(()),
        (Some(Unreadable { place, cause }), _) => format!("{place}: {cause}"),
        _ if *files > 0 => return Ok(()),
        (None, Some(reason)) => format!("{}: {}", reason.places[0], reason.cause),
        (None, None) => "it is empty".into(),
    };
    Err(Error::invalid(format!("nothing in the file can be imported; {cause}")))
}

#[cfg(test)]
mod tests;
