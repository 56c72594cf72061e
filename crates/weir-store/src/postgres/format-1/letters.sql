-- Signals and cancellations on their way to a run. All of these need `lock_ties`, and take keys as they are stored.

-- To a `run`, or else to `keys`. With a `document` it counts once, and is kept as that.
CREATE TYPE post AS (
    item integer, run uuid, document bigint, keys bytea[], may_start boolean, expires bigint,
    signal bytea, data bytea, sent bigint
);

CREATE FUNCTION digests(keys bytea[]) RETURNS bytea[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT sha256(key) FROM unnest(keys) AS key);
END $$;

-- Lets a run be claimed at once, or tells the node that has it. Only a cancellation brings one out of its queue.
CREATE FUNCTION rouse(me bigint, sleeper uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE live_runs SET due = 0 WHERE id = sleeper AND node IS NULL
        AND (+status <> 0 OR EXISTS (SELECT FROM letters WHERE run = sleeper AND signal IS NULL));
    IF NOT FOUND THEN
        PERFORM pg_notify('weir_letters', id::text) FROM live_runs WHERE id = sleeper AND +node <> me;
    END IF;
END $$;

-- Whether a run waits for the signal under any of the keys, or holds one.
CREATE FUNCTION is_wanted(signal bytea, keys bytea[]) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM subscriptions WHERE key = ANY (keys) AND topic IN (sha256(signal), sha256('')));
END $$;

-- Gives the oldest waiting letter to the oldest subscription, under the first key that has both.
CREATE FUNCTION route(about bytea, keys bytea[], moment bigint) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    under bytea;
    taker record;
    oldest bigint;
BEGIN
    FOREACH under IN ARRAY keys LOOP
        SELECT run, number INTO taker FROM subscriptions WHERE key = under AND topic = about ORDER BY place LIMIT 1;
        CONTINUE WHEN NOT FOUND;
        SELECT letter INTO oldest FROM addresses WHERE key = under AND topic = about
            AND (SELECT run IS NULL AND (expires IS NULL OR expires > moment) FROM letters WHERE number = letter)
        ORDER BY place LIMIT 1;
        CONTINUE WHEN NOT FOUND;
        DELETE FROM subscriptions WHERE run = taker.run AND number = taker.number;
        UPDATE letters SET run = taker.run, subscription = taker.number WHERE number = oldest;
        RETURN taker.run;
    END LOOP;
    RETURN NULL;
END $$;

CREATE FUNCTION post_to_run(p post, most bigint) RETURNS outcome LANGUAGE plpgsql AS $$
DECLARE
    kept bigint;
    ended_as bigint;
BEGIN
    IF p.document IS NOT NULL AND EXISTS (SELECT FROM documents WHERE run = p.run AND kind = p.document) THEN
        RETURN (p.item, 'repeated', NULL, NULL)::outcome;
    END IF;
    SELECT kept_signals INTO kept FROM live_runs WHERE id = p.run AND +status < 3;
    IF NOT FOUND THEN
        SELECT status INTO ended_as FROM ended_runs WHERE id = p.run;
        RETURN (p.item, CASE WHEN FOUND THEN 'ended' ELSE 'unknown' END, p.run, ended_as)::outcome;
    ELSIF p.signal IS NOT NULL AND kept + (SELECT count(*) FROM letters WHERE run = p.run) >= most THEN
        RETURN (p.item, 'too many', NULL, NULL)::outcome;
    END IF;
    INSERT INTO letters (run, signal, sent, starts, data) VALUES (p.run, p.signal, p.sent, 0, p.data);
    IF p.document IS NOT NULL THEN
        INSERT INTO documents VALUES (p.run, p.document, p.data);
    END IF;
    RETURN (p.item, 'roused', p.run, NULL)::outcome;
END $$;

CREATE FUNCTION post_to_keys(p post, most bigint) RETURNS outcome LANGUAGE plpgsql AS $$
DECLARE
    keys bytea[] := digests(p.keys);
    about bytea := sha256(coalesce(p.signal, ''));
    under bytea;
    posted bigint;
    taker uuid;
BEGIN
    IF p.may_start AND NOT is_wanted(p.signal, keys) THEN
        RETURN (p.item, 'unwanted', NULL, NULL)::outcome;
    END IF;
    FOREACH under IN ARRAY keys LOOP
        IF (SELECT count(*) FROM addresses WHERE key = under AND topic = about) >= most THEN
            RETURN (p.item, 'too many', NULL, NULL)::outcome;
        END IF;
    END LOOP;
    INSERT INTO letters (signal, sent, expires, starts, data)
    VALUES (coalesce(p.signal, ''), p.sent, p.expires, p.may_start::integer, p.data) RETURNING number INTO posted;
    INSERT INTO addresses (letter, topic, key) SELECT DISTINCT posted, about, unnest(keys);
    taker := route(about, keys, p.sent);
    RETURN (p.item, CASE WHEN taker IS NULL THEN 'kept' ELSE 'roused' END, taker, NULL)::outcome;
END $$;

-- Says whether the signal may start a run. A stray that may is taken.
CREATE FUNCTION may_open(signal bytea, keys bytea[], stray bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF is_wanted(signal, keys) THEN
        UPDATE letters SET starts = 1 WHERE number = stray;
        RETURN false;
    END IF;
    DELETE FROM letters WHERE number = stray AND subscription IS NULL;
    RETURN FOUND OR stray IS NULL;
END $$;

-- A letter that may have become a stray is marked as one, since starting its run checks that again.
CREATE FUNCTION unsubscribe(leaver uuid, numbers bigint[], moment bigint, OUT roused uuid[], OUT has_strays boolean)
LANGUAGE plpgsql AS $$
DECLARE
    former record;
BEGIN
    has_strays := false;
    FOR former IN DELETE FROM subscriptions WHERE run = leaver AND number = ANY (numbers) RETURNING * LOOP
        CONTINUE WHEN former.topic <> sha256('');
        UPDATE letters SET starts = 2
        WHERE number = ANY (ARRAY(SELECT letter FROM addresses WHERE key = former.key)) AND starts = 1;
        has_strays := has_strays OR FOUND;
    END LOOP;
    FOR former IN
        UPDATE letters SET run = NULL, subscription = NULL, starts = least(starts, 1) * 2
        WHERE run = leaver AND subscription = ANY (numbers) RETURNING number, signal, starts
    LOOP
        roused := roused
            || route(sha256(former.signal), ARRAY(SELECT key FROM addresses WHERE letter = former.number), moment);
        has_strays := has_strays OR former.starts > 0;
    END LOOP;
END $$;
