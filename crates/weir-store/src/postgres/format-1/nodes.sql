-- Leases, receipts and locks.
--
-- Every write is one statement, so a node that freezes holds no lock. A node's own runs are its own to change.
-- Whatever ties runs together (keys, letters, seats, entries, and giving up a claim) is changed under one lock,
-- taken before any row. So writes cannot deadlock, and the functions for those ties can ignore each other.

CREATE FUNCTION lock_ties() RETURNS void LANGUAGE sql RETURN pg_advisory_xact_lock(1466263922, 1);

-- The fence. Claiming a run, committing it and losing its node all advance its sequence number.
CREATE FUNCTION is_current(stored bigint, given bigint) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN stored = given;

-- Says whether the node still has its lease.
CREATE FUNCTION renew(me bigint, is_new boolean, lease_ms bigint, my_note bytea) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    until timestamptz := clock_timestamp() + lease_ms * interval '1 ms';
BEGIN
    IF is_new THEN
        INSERT INTO nodes VALUES (me, until, my_note);
        INSERT INTO lanes (id, node) SELECT me + lane, me FROM generate_series(0, 2) AS lane;
    ELSE
        -- Nodes give each other time after a failover, so a renewal need not wait for a standby.
        SET LOCAL synchronous_commit = local;
    END IF;
    IF is_new OR EXISTS (SELECT FROM nodes WHERE id = me AND note <> my_note) THEN
        NOTIFY weir_nodes;
    END IF;
    UPDATE nodes SET expires = until, note = my_note WHERE id = me;
    RETURN FOUND;
END $$;

-- Frees the runs of the nodes whose leases have run out.
CREATE FUNCTION dismiss_expired() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    gone bigint;
    busy bigint[];
BEGIN
    FOR gone IN SELECT id FROM nodes WHERE expires < clock_timestamp() LOOP
        busy := ARRAY(SELECT id FROM lanes WHERE node = gone AND NOT pg_try_advisory_xact_lock(id));
        IF busy <> '{}' THEN
            -- A write whose last bytes never came would keep its locks for ever.
            PERFORM pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
            WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ANY (busy)
                AND usename = current_user AND wait_event IN ('ClientRead', 'ClientWrite');
            CONTINUE;
        END IF;
        PERFORM lock_ties();
        DELETE FROM nodes WHERE id = gone AND expires < clock_timestamp();
        CONTINUE WHEN NOT FOUND;
        UPDATE live_runs SET node = NULL, due = 0, sequence = sequence + 1 WHERE node = gone;
        NOTIFY weir_nodes;
    END LOOP;
END $$;

-- Gives the receipt if the batch has been written before, and else null.
CREATE FUNCTION open_batch(lane bigint, number bigint) RETURNS outcome[] LANGUAGE plpgsql AS $$
DECLARE
    latest record;
BEGIN
    PERFORM pg_advisory_xact_lock(lane);
    SELECT batch, receipt INTO latest FROM lanes WHERE id = lane;
    IF latest.batch = number - 1 THEN
        RETURN NULL;
    ELSIF latest.batch = number THEN
        RETURN latest.receipt;
    END IF;
    -- It has been dismissed, or a failover has lost some of its commits.
    RAISE 'the node has lost its lease' USING ERRCODE = 'WR001';
END $$;

-- A receipt that is only repeated is written all the same, so that its commit waits for a standby to have it.
CREATE FUNCTION close_batch(lane bigint, number bigint, told outcome[]) RETURNS outcome[] LANGUAGE plpgsql AS $$
BEGIN
    UPDATE lanes SET batch = number, receipt = told WHERE id = lane;
    RETURN told;
END $$;
