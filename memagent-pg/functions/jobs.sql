-- `JobQueue::enqueue`, with or without a fence. Returns whether the fence let the job in.
CREATE FUNCTION enqueue_job(
    _account text, _end_user text, _job uuid, _payload text, _since bigint, _fences text[]
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF is_fenced_out(_account, _since, _fences) THEN
        RETURN false;
    END IF;
    INSERT INTO jobs (owner, id, payload) VALUES (make_owner(_account, _end_user), _job, _payload)
    ON CONFLICT DO NOTHING;
    RETURN true;
END $$;

CREATE FUNCTION finish_job(_owner bigint, _job uuid, _result text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE jobs SET status = 'done', token = NULL, payload = NULL, reason = NULL, result = _result
    WHERE owner = _owner AND id = _job;
    DELETE FROM jobs WHERE owner = _owner AND status = 'done' AND turn <= (
        SELECT turn FROM jobs WHERE owner = _owner AND status = 'done'
        ORDER BY turn DESC OFFSET 1000 LIMIT 1
    );
END $$;

-- The jobs that may start now: each is due, first in its user's line, and beside no live lease.
CREATE VIEW due_jobs AS
SELECT owner, id, turn FROM jobs job
WHERE status IN ('queued', 'running') AND due_at <= now()
  AND NOT EXISTS (
      SELECT FROM jobs earlier
      WHERE earlier.owner = job.owner AND earlier.status IN ('queued', 'running')
        AND earlier.turn < job.turn
      OFFSET 0 -- probes the index for each job, so the first that is due ends the scan
  )
  AND NOT EXISTS (
      SELECT FROM jobs other
      WHERE other.owner = job.owner AND other.status = 'running' AND other.due_at > now()
      OFFSET 0
  );

-- `JobQueue::claim`, or `claim_for` if an account is named.
CREATE FUNCTION claim_job(_token uuid, _seconds float8, _account text, _end_user text)
RETURNS TABLE (job uuid, account text, end_user text, attempt integer, payload text)
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    _job record;
    _only bigint := owner_of(_account, _end_user);
BEGIN
    FOR _job IN
        (SELECT owner, id FROM due_jobs WHERE _account IS NULL ORDER BY turn)
        UNION ALL (SELECT owner, id FROM due_jobs WHERE owner = _only)
    LOOP
        -- Row locks alone would let two workers start two jobs of one user, when the earlier is
        -- retried between their snapshots. So take the user too, and then look again.
        CONTINUE WHEN
            NOT pg_try_advisory_xact_lock(hashtext('memagent.jobs'), hashint8(_job.owner));
        PERFORM FROM jobs WHERE owner = _job.owner AND id = _job.id FOR UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND;
        CONTINUE WHEN NOT EXISTS (SELECT FROM due_jobs WHERE owner = _job.owner AND id = _job.id);

        UPDATE jobs SET status = 'running', attempts = attempts + 1, token = _token,
            due_at = now() + make_interval(secs => _seconds)
        WHERE owner = _job.owner AND id = _job.id
        RETURNING id, attempts, jobs.payload INTO job, attempt, payload;
        SELECT u.account, u.end_user INTO account, end_user FROM users u WHERE u.id = _job.owner;
        RETURN NEXT;
        RETURN;
    END LOOP;
END $$;
