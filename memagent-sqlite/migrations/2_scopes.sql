-- Scopes, slots, fences, long histories, the analysis of terms, keys with limits, and logging out.
-- `src/backfill.rs` then fills in the columns that only an entry's cell can tell.

ALTER TABLE entries ADD scope TEXT NOT NULL DEFAULT ''; -- '' for the general memory
ALTER TABLE entries ADD slot INTEGER;                   -- a hash, since text belongs in cells
ALTER TABLE entries ADD other_sessions TEXT;            -- a JSON list, unless there are none
ALTER TABLE entries ADD updated_at INTEGER;
CREATE INDEX entries_by_scope ON entries (user, scope, kind, updated_at);
CREATE INDEX entries_by_slot ON entries (user, slot, scope) WHERE slot IS NOT NULL;
CREATE INDEX entries_restated ON entries (user) WHERE other_sessions IS NOT NULL;

-- The older versions of a long history. `reach` is the number of a chapter's last version.
CREATE TABLE chapters (
    user  INTEGER NOT NULL,
    id    BLOB NOT NULL,
    reach INTEGER NOT NULL,
    cell  INTEGER NOT NULL,
    PRIMARY KEY (user, id, reach)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER chapter_removed AFTER DELETE ON chapters BEGIN
    INSERT INTO free_cells SELECT length(body), id FROM cells WHERE id = old.cell;
END;

-- Raising a fence replaces its row, which gives it the next epoch.
CREATE TABLE fences (
    epoch INTEGER PRIMARY KEY AUTOINCREMENT,
    name  TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE analysis (
    version  INTEGER NOT NULL,
    progress TEXT
) STRICT;
INSERT INTO analysis VALUES (1, NULL);

ALTER TABLE api_keys ADD limits TEXT NOT NULL DEFAULT '{}';
ALTER TABLE api_keys ADD prefix TEXT;
ALTER TABLE api_keys ADD last_used_at INTEGER;

CREATE TABLE revoked_tokens (
    hash       TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX revoked_tokens_by_expiry ON revoked_tokens (expires_at);
