-- Times are microseconds since 1970, by the clocks of the nodes. Only leases go by the database's clock.
-- What users have written is bytea, since text cannot hold U+0000. A key is its SHA-256, so that any fits an index.
-- Statuses: 0 queued, 1 running, 2 waiting, 3 succeeded, 4 failed, 5 cancelled.

CREATE TABLE nodes (
    id bigint PRIMARY KEY,
    expires timestamptz NOT NULL,
    note bytea NOT NULL
);

-- What a write has to say about one of its items.
CREATE TYPE outcome AS (item integer, verdict text, run uuid, number bigint);

-- A node writes on a few lanes, one batch at a time on each. With the receipt for the last, a batch can be sent
-- again when it is not known whether it has arrived.
CREATE TABLE lanes (
    id bigint PRIMARY KEY,
    node bigint NOT NULL REFERENCES nodes ON DELETE CASCADE,
    batch bigint NOT NULL DEFAULT 0,
    receipt outcome[] NOT NULL DEFAULT '{}'
);

-- The runs that can go on, failed ones among them. `node` has the claim; without one, a run is `due` or waits
-- for a letter. A commit that keeps claim and status changes no index, and finds room on its page.
CREATE TABLE live_runs (
    id uuid PRIMARY KEY,
    created bigint NOT NULL,
    sequence bigint NOT NULL,
    node bigint,
    due bigint,
    kept_signals integer NOT NULL,
    status smallint NOT NULL,
    has_seat boolean NOT NULL,
    flow bytea NOT NULL,
    version bytea NOT NULL,
    key bytea,
    state bytea NOT NULL
) WITH (fillfactor = 50, toast_tuple_target = 4000);
CREATE INDEX ON live_runs (due) WHERE due IS NOT NULL;
CREATE INDEX ON live_runs (node) WHERE node IS NOT NULL;
CREATE INDEX ON live_runs (key, flow) WHERE key IS NOT NULL;
-- When a table seems empty, the planner will as soon read the whole of any index that has `id` as look one up.
-- So a query can use one of these two only if it repeats its condition, and other queries say `+status`.
CREATE INDEX ON live_runs (status, id) WHERE status IN (0, 1, 2);
CREATE INDEX ON live_runs (flow, status, id) WHERE status < 3;

-- Rows come and go, and never change.
CREATE TABLE ended_runs (
    id uuid PRIMARY KEY,
    created bigint NOT NULL,
    ended bigint NOT NULL,
    status smallint NOT NULL,
    flow bytea NOT NULL,
    version bytea NOT NULL,
    key bytea
);
CREATE INDEX ON ended_runs (key, flow) WHERE key IS NOT NULL;
CREATE INDEX ON ended_runs (status, id) WHERE status IN (3, 4, 5);
CREATE INDEX ON ended_runs (flow, status, id) WHERE status >= 3;

CREATE VIEW runs AS
    SELECT id, flow, version, status, created, ended, key FROM ended_runs
    UNION ALL SELECT id, flow, version, status, created, NULL, key FROM live_runs WHERE +status < 3;

CREATE TABLE pieces (run uuid NOT NULL, part bigint NOT NULL, start bigint NOT NULL, content bytea NOT NULL);
CREATE INDEX ON pieces (run, part, start);

CREATE TABLE documents (run uuid, kind bigint, content bytea NOT NULL, PRIMARY KEY (run, kind));

CREATE TABLE history (run uuid NOT NULL, start bigint NOT NULL, stop bigint NOT NULL, content bytea NOT NULL);
CREATE INDEX ON history (run, stop);

-- A letter with no run waits for a subscription to one of its addresses. `starts` is 0 if it cannot start a
-- run, 1 while a run holds one of its keys, and 2 for a stray.
CREATE TABLE letters (
    number bigserial PRIMARY KEY,
    run uuid,
    subscription bigint,
    sent bigint NOT NULL,
    expires bigint,
    starts smallint NOT NULL,
    signal bytea,
    data bytea NOT NULL
);
CREATE INDEX ON letters (run) WHERE run IS NOT NULL;
CREATE INDEX ON letters (starts, sent) WHERE run IS NULL;

-- A topic is the SHA-256 of a signal's name. `place` gives the order of arrival.
CREATE TABLE addresses (
    letter bigint NOT NULL REFERENCES letters ON DELETE CASCADE,
    place bigserial,
    topic bytea NOT NULL,
    key bytea NOT NULL
);
CREATE INDEX ON addresses (letter);
CREATE INDEX ON addresses (key, topic, place);

-- One whose signal has the empty name only holds its key.
CREATE TABLE subscriptions (
    run uuid NOT NULL,
    number bigint NOT NULL,
    place bigserial,
    topic bytea NOT NULL,
    key bytea NOT NULL
);
CREATE INDEX ON subscriptions (run, number);
CREATE INDEX ON subscriptions (key, topic, place);

-- `standing` is 0 in the queue, 1 seated, and 2 for a run that has failed and may come back.
CREATE TABLE seats (
    run uuid PRIMARY KEY,
    place bigserial,
    quota bigint NOT NULL,
    standing smallint NOT NULL,
    flow bytea NOT NULL,
    key bytea NOT NULL
);
CREATE INDEX ON seats (key, flow, place) WHERE standing = 0;
CREATE INDEX ON seats (key, flow) WHERE standing = 1;

CREATE TABLE entries (name bytea NOT NULL, content bytea NOT NULL);
CREATE UNIQUE INDEX ON entries (sha256(name));
CREATE INDEX ON entries (substr(name, 1, 500));

-- Tables that turn over quickly are cleaned however large they are, and the others well before the default.
-- Giving pages back would lock a table, which needs them again a moment later.
DO $$
DECLARE
    share real;
    name text;
BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'weir' LOOP
        share := CASE WHEN name IN ('ended_runs', 'documents', 'history') THEN 0.05 ELSE 0.002 END;
        EXECUTE format(
            'ALTER TABLE %I SET (autovacuum_vacuum_scale_factor = %s, autovacuum_vacuum_threshold = 1000,
                autovacuum_vacuum_cost_limit = 2000, vacuum_truncate = off)', name, share);
    END LOOP;
END $$;
