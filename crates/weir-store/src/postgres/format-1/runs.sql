-- Making, committing, claiming and removing runs.
--
-- No statement here joins tables, so each has one plan whatever the statistics say.

-- A commit. With a `flow` it makes its run, and with only a `version` it reopens it. An empty list is null.
CREATE TYPE change AS (
    item integer, run uuid, sequence bigint, moment bigint, status smallint, keeps_claim boolean, due bigint,
    kept_signals integer, state bytea, discarded_parts bigint[], taken_letters bigint[],
    unsubscribed bigint[], subscribed bigint[], signals bytea[], keys bytea[], entry_names bytea[], entries bytea[],
    version bytea, flow bytea, created bigint, key bytea,
    seat bytea, quota bigint, queues boolean, opening_signal bytea, opening_keys bytea[], stray bigint
);

-- A piece of state, a document or a chapter of history, with the two numbers that place it.
CREATE TYPE attachment AS (item integer, run uuid, major bigint, minor bigint, content bytea);

-- What a run is given when it is made.
CREATE TYPE particulars AS (created bigint, flow bytea, version bytea, key bytea, has_seat boolean);

CREATE FUNCTION set_entry(entry bytea, new_content bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF new_content IS NULL THEN
        DELETE FROM entries WHERE sha256(name) = sha256(entry);
    ELSE
        INSERT INTO entries VALUES (entry, new_content)
        ON CONFLICT (sha256(name)) DO UPDATE SET content = excluded.content;
    END IF;
END $$;

-- Says why a run is not to be made, or that it is to be queued. Null lets it start.
CREATE FUNCTION admit(c change) RETURNS outcome LANGUAGE plpgsql AS $$
DECLARE
    twin uuid;
    is_seated boolean;
BEGIN
    IF c.key IS NOT NULL THEN
        SELECT id INTO twin FROM runs WHERE key = sha256(c.key) AND flow = c.flow;
        IF FOUND THEN
            RETURN (c.item, 'duplicate', twin, NULL)::outcome;
        END IF;
    END IF;
    IF c.opening_signal IS NOT NULL AND NOT may_open(c.opening_signal, digests(c.opening_keys), c.stray) THEN
        RETURN (c.item, 'forestalled', NULL, NULL)::outcome;
    ELSIF c.seat IS NULL THEN
        RETURN NULL;
    END IF;
    is_seated := has_room(c.flow, sha256(c.seat), c.quota);
    IF NOT is_seated AND NOT c.queues THEN
        RETURN (c.item, 'skipped', NULL, NULL)::outcome;
    END IF;
    INSERT INTO seats (run, flow, key, quota, standing)
    VALUES (c.run, c.flow, sha256(c.seat), c.quota, is_seated::integer);
    RETURN CASE WHEN NOT is_seated THEN (c.item, 'queued', NULL, NULL)::outcome END;
END $$;

-- Writes what a commit means to other runs, and says which have something new to do.
CREATE FUNCTION settle(me bigint, c change, has_seat boolean) RETURNS outcome[] LANGUAGE plpgsql AS $$
DECLARE
    roused uuid[];
    has_strays boolean;
    sleeper uuid;
    told outcome[];
BEGIN
    IF c.unsubscribed IS NOT NULL THEN
        SELECT * INTO roused, has_strays FROM unsubscribe(c.run, c.unsubscribed, c.moment);
    END IF;
    FOR n IN 1 .. coalesce(cardinality(c.subscribed), 0) LOOP
        INSERT INTO subscriptions (run, number, topic, key)
        VALUES (c.run, c.subscribed[n], sha256(c.signals[n]), sha256(c.keys[n]));
        roused := roused || route(sha256(c.signals[n]), ARRAY[sha256(c.keys[n])], c.moment);
    END LOOP;
    IF c.status >= 3 THEN
        roused := roused || CASE WHEN has_seat THEN leave_seat(c.run, c.state IS NOT NULL) END;
    ELSIF NOT c.keeps_claim AND EXISTS (SELECT FROM letters WHERE run = c.run) THEN
        roused := roused || c.run;
    END IF;
    FOREACH sleeper IN ARRAY coalesce(array_remove(roused, NULL), '{}') LOOP
        PERFORM rouse(me, sleeper);
        told := told || (c.item, 'roused', sleeper, NULL)::outcome;
    END LOOP;
    RETURN CASE WHEN has_strays THEN told || (c.item, 'roused', c.run, NULL)::outcome ELSE told END;
END $$;

CREATE FUNCTION reopen(c change) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_seated boolean := rejoin(c.run);
BEGIN
    UPDATE live_runs SET version = c.version, status = is_seated::integer, node = NULL,
        due = CASE WHEN is_seated THEN 0 END
    WHERE id = c.run;
    DELETE FROM ended_runs WHERE id = c.run;
    DELETE FROM documents WHERE run = c.run AND kind = 2;
END $$;

-- Writes a batch. Unless it `has_ties`, it waits for no other node, and calls 'fenced' any commit that turns out to
-- concern a seat; that one is then sent again among those with ties.
CREATE FUNCTION write(
    me bigint, lane bigint, batch bigint, has_ties boolean, most_signals bigint, posts post[], changes change[],
    new_pieces attachment[], new_documents attachment[], chapters attachment[]
) RETURNS outcome[] LANGUAGE plpgsql AS $$
DECLARE
    told outcome[] := open_batch(lane, batch);
    p post;
    c change;
    said outcome;
    known particulars;
    refused integer[] := '{}';
    finished uuid[] := '{}';
    emptied uuid[] := '{}';
BEGIN
    IF told IS NOT NULL THEN
        RETURN close_batch(lane, batch, told);
    ELSIF has_ties THEN
        PERFORM lock_ties();
    END IF;
    told := '{}';

    FOREACH p IN ARRAY posts LOOP
        said := CASE WHEN p.run IS NULL THEN post_to_keys(p, most_signals) ELSE post_to_run(p, most_signals) END;
        told := told || said;
        IF said.verdict = 'roused' THEN
            PERFORM rouse(me, said.run);
        END IF;
    END LOOP;

    FOREACH c IN ARRAY changes LOOP
        said := NULL;
        IF c.flow IS NOT NULL THEN
            IF has_ties THEN
                said := admit(c);
                IF said.verdict = 'queued' THEN
                    c.status := 0;
                    c.keeps_claim := false;
                    c.due := NULL;
                END IF;
            END IF;
        ELSIF c.state IS NULL THEN
            DELETE FROM live_runs
            WHERE id = c.run AND is_current(sequence, c.sequence) AND (has_ties OR NOT has_seat)
            RETURNING created, flow, version, key, has_seat INTO known;
        ELSE
            UPDATE live_runs SET sequence = c.sequence + 1, state = c.state, kept_signals = c.kept_signals,
                status = coalesce(c.status, status), node = CASE WHEN c.keeps_claim THEN me END, due = c.due
            WHERE id = c.run AND is_current(sequence, c.sequence)
                AND (has_ties OR NOT has_seat OR (c.keeps_claim AND +status <> 0))
            RETURNING created, flow, version, key, has_seat INTO known;
        END IF;
        IF c.flow IS NULL AND NOT FOUND THEN
            said := (c.item, 'fenced', NULL, NULL);
        END IF;

        IF c.entry_names IS NOT NULL AND coalesce(said.verdict NOT IN ('fenced', 'forestalled'), true) THEN
            PERFORM set_entry(name, content) FROM unnest(c.entry_names, c.entries) AS entry (name, content);
        END IF;
        IF said.verdict IS NOT NULL THEN
            told := told || said;
            IF said.verdict <> 'queued' THEN
                refused := refused || c.item;
                CONTINUE;
            END IF;
        END IF;

        IF c.flow IS NOT NULL THEN
            known := (c.created, c.flow, c.version, sha256(c.key), c.seat IS NOT NULL);
            IF c.state IS NOT NULL THEN
                INSERT INTO live_runs VALUES (
                    c.run, c.created, c.sequence + 1, CASE WHEN c.keeps_claim THEN me END, c.due, c.kept_signals,
                    coalesce(c.status, 1), known.has_seat, c.flow, c.version, known.key, c.state
                );
            END IF;
        END IF;
        IF c.status >= 3 THEN
            INSERT INTO ended_runs
            VALUES (c.run, known.created, c.moment, c.status, known.flow, known.version, known.key);
            finished := finished || c.run;
        END IF;
        IF c.state IS NULL THEN
            emptied := emptied || c.run;
        ELSIF c.discarded_parts IS NOT NULL THEN
            DELETE FROM pieces WHERE run = c.run AND part = ANY (c.discarded_parts);
        END IF;
        IF c.taken_letters IS NOT NULL THEN
            DELETE FROM letters WHERE number = ANY (c.taken_letters);
        END IF;
        IF has_ties THEN
            told := told || settle(me, c, known.has_seat);
            IF c.flow IS NULL AND c.version IS NOT NULL THEN
                PERFORM reopen(c);
            END IF;
        END IF;
    END LOOP;

    IF finished <> '{}' THEN
        DELETE FROM letters WHERE run = ANY (finished);
        DELETE FROM pieces WHERE run = ANY (emptied);
    END IF;
    IF cardinality(new_pieces) > 0 THEN
        INSERT INTO pieces SELECT run, major, minor, content FROM unnest(new_pieces) WHERE item <> ALL (refused);
    END IF;
    IF cardinality(new_documents) > 0 THEN
        INSERT INTO documents SELECT run, major, content FROM unnest(new_documents) WHERE item <> ALL (refused)
        ON CONFLICT DO NOTHING;
    END IF;
    IF cardinality(chapters) > 0 THEN
        INSERT INTO history SELECT run, major, minor, content FROM unnest(chapters) WHERE item <> ALL (refused);
    END IF;
    RETURN close_batch(lane, batch, told);
END $$;

-- Tells of each run that it has claimed, of when the next is due, and of whether there are strays.
CREATE FUNCTION claim(me bigint, lane bigint, batch bigint, moment bigint, most bigint) RETURNS outcome[]
LANGUAGE plpgsql AS $$
DECLARE
    told outcome[] := open_batch(lane, batch);
    ready record;
BEGIN
    IF told IS NULL THEN
        FOR ready IN
            SELECT id, sequence + 1 AS sequence FROM live_runs WHERE due <= moment ORDER BY due LIMIT most
            FOR NO KEY UPDATE SKIP LOCKED
        LOOP
            UPDATE live_runs SET node = me, due = NULL, sequence = ready.sequence WHERE id = ready.id;
            told := told || (0, 'claimed', ready.id, ready.sequence)::outcome;
        END LOOP;
        told := told || (0, 'next', NULL, (SELECT min(due) FROM live_runs))::outcome;
        IF EXISTS (SELECT FROM letters WHERE run IS NULL AND starts = 2) THEN
            told := told || (0, 'strays', NULL, NULL)::outcome;
        END IF;
    END IF;
    RETURN close_batch(lane, batch, told);
END $$;

-- Gives the runs that have gone, in the order of their ids. It looks only between two ids, so that it passes
-- neither young runs nor those that it has just removed. One node prunes at a time.
CREATE FUNCTION prune(after uuid, below uuid, moment bigint, most bigint) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    old uuid[];
    failed uuid[];
BEGIN
    IF NOT pg_try_advisory_xact_lock(1466263922, 2) THEN
        RETURN '{}';
    END IF;
    old := ARRAY(SELECT id FROM ended_runs WHERE id > after AND id < below AND ended < moment ORDER BY id LIMIT most);
    failed := ARRAY(SELECT id FROM live_runs WHERE id = ANY (old));
    IF failed <> '{}' OR EXISTS (SELECT FROM letters WHERE run IS NULL AND starts IN (0, 1, 2) AND sent < moment) THEN
        PERFORM lock_ties();
        -- One of them may have been reopened meanwhile.
        old := ARRAY(SELECT id FROM ended_runs WHERE id = ANY (old) AND ended < moment ORDER BY id);
        failed := ARRAY(SELECT id FROM live_runs WHERE id = ANY (old));
        DELETE FROM live_runs WHERE id = ANY (failed);
        DELETE FROM pieces WHERE run = ANY (failed);
        DELETE FROM seats WHERE run = ANY (failed);
        DELETE FROM letters WHERE run IS NULL AND starts IN (0, 1, 2) AND sent < moment;
    END IF;
    DELETE FROM ended_runs WHERE id = ANY (old);
    DELETE FROM documents WHERE run = ANY (old);
    DELETE FROM history WHERE run = ANY (old);
    -- A letter that was posted while its run was ending.
    DELETE FROM letters WHERE run = ANY (old);
    RETURN old;
END $$;
