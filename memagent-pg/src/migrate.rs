//! Making and upgrading the schema.
//!
//! sqlx's migrator takes a session lock, which a pooler breaks. This does everything in one
//! transaction under a transaction lock, so replicas can start together.

use memagent_core::Result;
use sqlx::{AssertSqlSafe, Executor, PgConnection, Row};

use crate::error::{from_driver, permanent};

/// The script that leads to each format, from 1. A released one is never edited.
const FORMATS: [&str; 4] = [
    include_str!("../migrations/1_tables.sql"),
    include_str!("../migrations/2_scopes.sql"),
    include_str!("../migrations/3_turns.sql"),
    include_str!("../migrations/4_tallies.sql"),
];

/// Drops the functions of whichever format is stored.
const DROP_FUNCTIONS: &str = include_str!("../functions/drop.sql");

/// The functions of the latest format.
const FUNCTIONS: [&str; 5] = [
    include_str!("../functions/conditions.sql"),
    include_str!("../functions/fences.sql"),
    include_str!("../functions/jobs.sql"),
    include_str!("../functions/search.sql"),
    include_str!("../functions/writes.sql"),
];

/// Brings the schema up to date, and returns the quoted name of pgvector's schema.
///
/// After an error, the connection must be dropped.
pub(crate) async fn migrate(connection: &mut PgConnection) -> Result<String> {
    let lock = "BEGIN ISOLATION LEVEL READ COMMITTED;
                SET LOCAL client_min_messages = warning;
                SET LOCAL idle_in_transaction_session_timeout = '30s';
                SELECT pg_advisory_xact_lock(hashtext('memagent.migrate'))";
    connection.execute(lock).await.map_err(from_driver)?;
    let pgvector = pgvector(connection).await?;
    let (stored, known) = (format(connection).await.map_err(from_driver)?, FORMATS.len());
    if stored > known {
        return Err(permanent(format!(
            "the database is in format {stored}, but this memagent knows only up to {known}; \
             upgrade memagent"
        )));
    }
    if stored < known {
        let scripts = [DROP_FUNCTIONS, &FORMATS[stored..].concat(), &FUNCTIONS.concat()].concat();
        let upgrade = format!(
            "SET LOCAL search_path = memagent, {pgvector};
             {scripts}
             UPDATE format SET version = {known}"
        );
        connection.execute(AssertSqlSafe(upgrade)).await.map_err(from_driver)?;
    }
    connection.execute("COMMIT").await.map_err(from_driver)?;
    Ok(pgvector)
}

/// Finds pgvector, installing it if need be.
async fn pgvector(connection: &mut PgConnection) -> Result<String> {
    let find = "CREATE EXTENSION IF NOT EXISTS vector;
                SELECT extnamespace::regnamespace::text, extversion,
                       to_regtype(extnamespace::regnamespace || '.halfvec') IS NOT NULL,
                       current_setting('server_encoding')
                FROM pg_extension WHERE extname = 'vector'";
    let row = connection.fetch_one(find).await.map_err(|error| match error {
        sqlx::Error::Database(cause) => permanent(format!(
            "cannot enable pgvector: {}; install it on the server, and have an administrator run \
             `CREATE EXTENSION vector` in this database",
            cause.message(),
        )),
        error => from_driver(error),
    })?;
    let (schema, version, has_halfvec, encoding): (String, String, bool, String) =
        sqlx::FromRow::from_row(&row).map_err(from_driver)?;
    if !has_halfvec {
        return Err(permanent(format!(
            "pgvector is {version}, but must be 0.7 or newer; run `ALTER EXTENSION vector UPDATE`"
        )));
    }
    if encoding != "UTF8" {
        return Err(permanent(format!("the database's encoding is {encoding}, but must be UTF8")));
    }
    Ok(schema)
}

/// Returns the stored format, which for a new database is 0.
async fn format(connection: &mut PgConnection) -> sqlx::Result<usize> {
    // `IF NOT EXISTS` would need the right to create, even with nothing to do.
    let find = "DO $$ BEGIN
                    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'memagent') THEN
                        CREATE SCHEMA memagent;
                    END IF;
                    IF NOT EXISTS (
                        SELECT FROM pg_tables WHERE schemaname = 'memagent' AND tablename = 'format'
                    ) THEN
                        CREATE TABLE memagent.format AS SELECT 0 AS version;
                    END IF;
                END $$;
                SELECT version FROM memagent.format";
    Ok(connection.fetch_one(find).await?.try_get::<i32, _>(0)? as usize)
}
