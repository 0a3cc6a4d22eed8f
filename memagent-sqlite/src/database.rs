//! The file and the connections to it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io};

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection, SqlitePool, SqliteTransaction};

use crate::error::{Attempt, Failure};
use crate::scrub::Scrubbing;
use crate::{lock, schema};

/// How long a call waits for its turn, in this process and again among processes.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(5);
const READERS: u32 = 4;
/// SQLite's code for a crashed transaction that a read-only connection cannot roll back.
const READONLY_ROLLBACK: i32 = 776;

pub(crate) struct Database {
    path: PathBuf,
    pub(crate) readers: SqlitePool,
    /// One connection, so that writers queue fairly here instead of polling SQLite's lock.
    pub(crate) writer: SqlitePool,
    pub(crate) scrubbing: Scrubbing,
}

impl Database {
    pub(crate) async fn open(path: &Path) -> Attempt<Arc<Self>> {
        // SQLite gives names such as ":memory:" and "file:x" a meaning of their own.
        let path = std::path::absolute(path)?;
        let target = path.clone();
        tokio::task::spawn_blocking(move || create(&target)).await??;
        patiently(|| inspect(&path)).await?;

        let pool = |size| {
            let pool = SqlitePoolOptions::new().max_connections(size).acquire_timeout(PATIENCE);
            pool.test_before_acquire(false).idle_timeout(None).max_lifetime(None)
        };
        // Readers look up a few rows or pass over many once, so a larger cache would only take room.
        let reading = options(&path).pragma("query_only", "ON").pragma("cache_size", "-128");
        let database = Arc::new(Self {
            readers: pool(READERS).connect_lazy_with(reading),
            writer: pool(1).connect_lazy_with(options(&path)),
            scrubbing: Scrubbing::default(),
            path,
        });
        patiently(|| async { schema::migrate(&mut *database.writer.acquire().await?).await })
            .await?;
        database.scrub_on_opening().await;
        Ok(database)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Starts a transaction that holds the write lock, so nothing that it reads can change.
    pub(crate) async fn write(&self) -> Attempt<SqliteTransaction<'static>> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    pub(crate) async fn close(self: &Arc<Self>) {
        self.readers.close().await;
        self.scrub_if_owed().await;
        self.writer.close().await;
    }
}

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(PATIENCE)
        .synchronous(SqliteSynchronous::Full)
        .pragma("fullfsync", "ON")
        .pragma("secure_delete", "ON")
        // Temporary files would hold text too.
        .pragma("temp_store", "MEMORY")
        .pragma("journal_size_limit", "16777216")
        .row_buffer_size(crate::feed::PAGE as usize + 1)
        .disable_statement_logging()
}

/// Connects in a way that cannot change the file, not even by moving its log into it.
pub(crate) async fn connect_read_only(path: &Path) -> Attempt<SqliteConnection> {
    Ok(options(path).read_only(true).connect().await?)
}

async fn inspect(path: &Path) -> Attempt<()> {
    let verdict = async {
        let mut connection = connect_read_only(path).await?;
        let verdict = schema::inspect(&mut connection).await;
        connection.close().await?;
        verdict
    };
    match verdict.await {
        // A process died while creating the store. Migrating rolls that back, then checks again.
        Err(failure) if failure.code() == Some(READONLY_ROLLBACK) => Ok(()),
        verdict => verdict,
    }
}

/// Repeats a step that SQLite fails at once, without waiting, when processes start together.
async fn patiently<F: Future<Output = Attempt<()>>>(step: impl Fn() -> F) -> Attempt<()> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match step().await {
            Err(failure) if failure.is_busy() && Instant::now() < deadline => {}
            outcome => return outcome,
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// Creates an empty file for its owner only, unless it exists. SQLite gives the log the same mode.
fn create(path: &Path) -> Attempt<()> {
    // Closing any descriptor of a file drops this process's locks on it, so no other handle may
    // get as far as locking while the new file is open here.
    static CREATING: Mutex<()> = Mutex::new(());
    let _creating = lock(&CREATING);

    create_folder_of(path)?;
    let mut file = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    match file.write(true).create_new(true).open(path) {
        Err(_) if path.is_dir() => Err(Failure::Refused("it is a folder, not a file".into())),
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error.into()),
        // SQLite takes a file of one byte for an empty one, and would write over it.
        Err(_) if fs::metadata(path)?.len() == 1 => {
            Err(Failure::Refused("it is damaged, or not a memagent store".into()))
        }
        _ => Ok(()),
    }
}

/// Creates the folder that `path` lies in, for its owner only, and returns it.
pub(crate) fn create_folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    Ok(folder)
}
