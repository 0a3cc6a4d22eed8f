-- While the table is small, this index looks as good as the primary key for finding one memory,
-- and a kept plan would go on reading all of a user's rows for it. The condition is always true,
-- and leaves the index to the query that repeats it.

DROP INDEX memories_by_scope;
CREATE INDEX memories_by_scope ON memories (owner, scope) INCLUDE (kind, updated_at)
WHERE scope >= '';
