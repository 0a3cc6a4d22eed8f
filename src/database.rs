//! Choosing a store by its path or URL.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;

use crate::{
    AccountStore, Embedder, Engine, EngineBuilder, Error, InMemoryStore, JobQueue, Result,
    VectorStore,
};

/// One database in its three roles: memories, jobs and accounts.
///
/// Its `Display` says where it is, without credentials.
#[derive(Clone)]
pub struct Database {
    all: Arc<dyn Roles>,
    name: String,
    #[cfg(feature = "sqlite")]
    sqlite: Option<Arc<crate::sqlite::SqliteStore>>,
}

trait Roles: VectorStore + JobQueue + AccountStore {}
impl<T: VectorStore + JobQueue + AccountStore> Roles for T {}

#[derive(Debug, PartialEq, Eq)]
enum Location<'l> {
    Memory,
    Sqlite(PathBuf),
    Postgres(&'l str),
}

impl Database {
    /// Opens a database, creating or migrating its tables as needed.
    ///
    /// | `location` | Opens |
    /// |---|---|
    /// | `memory.db`, `~/memory.db`, `sqlite://memory.db` | That SQLite file |
    /// | `postgres://…`, `postgresql://…` | Postgres, with the `postgres` feature |
    /// | `:memory:` | A store that lasts as long as this process |
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for another scheme or one whose feature is off, and the store's own.
    pub async fn open(location: impl AsRef<OsStr>) -> Result<Self> {
        Self::open_at(locate(location.as_ref())?).await
    }

    /// Boxed, so that no caller compiles the stores' long futures again.
    fn open_at(location: Location<'_>) -> Pin<Box<dyn Future<Output = Result<Self>> + Send + '_>> {
        Box::pin(async move {
            match location {
                Location::Memory => Ok(Self::new(Arc::new(InMemoryStore::new()), "memory".into())),
                Location::Sqlite(path) => Self::sqlite(&path).await,
                Location::Postgres(url) => Self::postgres(url).await,
            }
        })
    }

    /// Does what [`open`](Self::open) does, but makes no new SQLite file.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`] without the file, and those of `open`.
    pub async fn open_existing(location: impl AsRef<OsStr>) -> Result<Self> {
        match locate(location.as_ref())? {
            Location::Sqlite(path) if !path.exists() => {
                Err(Error::NotFound(path.display().to_string()))
            }
            _ => Self::open(location).await,
        }
    }

    /// Starts building an engine on this database.
    pub fn engine(&self, embedder: Arc<dyn Embedder>) -> EngineBuilder {
        Engine::builder(self.store(), embedder).queue(self.all.clone())
    }

    /// Returns the store of memories.
    pub fn store(&self) -> Arc<dyn VectorStore> {
        self.all.clone()
    }

    /// Returns the store of accounts and keys.
    pub fn accounts(&self) -> Arc<dyn AccountStore> {
        self.all.clone()
    }

    /// Returns the SQLite store, for backups and a tidy close, if that is what this is.
    #[cfg(feature = "sqlite")]
    pub fn as_sqlite(&self) -> Option<&crate::sqlite::SqliteStore> {
        self.sqlite.as_deref()
    }

    fn new(all: Arc<dyn Roles>, name: String) -> Self {
        Self {
            all,
            name,
            #[cfg(feature = "sqlite")]
            sqlite: None,
        }
    }

    #[cfg(feature = "sqlite")]
    async fn sqlite(path: &Path) -> Result<Self> {
        let store = Arc::new(crate::sqlite::SqliteStore::open(path).await?);
        Ok(Self {
            sqlite: Some(store.clone()),
            all: store,
            name: format!("SQLite at {}", path.display()),
        })
    }

    #[cfg(not(feature = "sqlite"))]
    async fn sqlite(_: &Path) -> Result<Self> {
        Err(Error::invalid("opening a file needs memagent's `sqlite` feature"))
    }

    #[cfg(feature = "postgres")]
    async fn postgres(url: &str) -> Result<Self> {
        let store = crate::postgres::PgStore::connect(url).await?;
        // Credentials stand before the last `@`, or among the parameters.
        let place = without_options(url).rsplit('@').next().unwrap_or_default();
        let place = place.rsplit("://").next().unwrap_or_default();
        Ok(Self::new(Arc::new(store), format!("Postgres at {place}")))
    }

    #[cfg(not(feature = "postgres"))]
    async fn postgres(_: &str) -> Result<Self> {
        Err(Error::invalid("opening Postgres needs memagent's `postgres` feature"))
    }
}

fn locate(location: &OsStr) -> Result<Location<'_>> {
    let Some(text) = location.to_str() else { return Ok(Location::Sqlite(location.into())) };
    let path = match text.split_once("://") {
        Some(("postgres" | "postgresql", _)) => return Ok(Location::Postgres(text.trim())),
        Some(("sqlite", rest)) => without_options(rest),
        Some(_) => {
            return Err(Error::invalid(
                "a database must be a path, or start with sqlite:// or postgres://",
            ));
        }
        None if ["host=", "dbname=", "password="].iter().any(|key| text.contains(key)) => {
            return Err(Error::invalid(
                "give Postgres as a URL: postgres://user:password@host/database",
            ));
        }
        None => text.strip_prefix("sqlite:").map_or(text, without_options),
    };
    match path {
        "" => Err(Error::invalid("the database's path is empty")),
        ":memory:" => Ok(Location::Memory),
        // Neither `.env` nor an MCP client's configuration has a shell to expand this.
        path => match path.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => Ok(Location::Sqlite(home.join(rest))),
            None => Ok(Location::Sqlite(path.into())),
        },
    }
}

fn without_options(url: &str) -> &str {
    url.split('?').next().unwrap_or_default()
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Database").field(&self.name).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_urls_name_their_store() {
        let at = |text: &'static str| locate(text.as_ref()).ok();
        for text in
            ["a/m.db", "sqlite:a/m.db?mode=rwc", "sqlite://a/m.db", "sqlite://a/m.db?mode=rwc"]
        {
            assert_eq!(at(text), Some(Location::Sqlite("a/m.db".into())), "{text}");
        }
        assert_eq!(at("sqlite:///m.db"), Some(Location::Sqlite("/m.db".into())));
        assert_eq!(
            at("~/m.db"),
            Some(Location::Sqlite(std::env::home_dir().unwrap().join("m.db")))
        );
        assert_eq!(at("sqlite::memory:"), Some(Location::Memory));
        assert_eq!(at("postgresql://h/db"), Some(Location::Postgres("postgresql://h/db")));
        assert_eq!(["mysql://h/db", "sqlite://", "host=db password=x"].map(at), [None, None, None]);
    }
}
