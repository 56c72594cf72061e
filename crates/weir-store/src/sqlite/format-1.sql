-- Times are microseconds since 1970. Tables with large rows keep their row ids, since comparing a key
-- in a table without them reads the whole row.

CREATE TABLE runs (
    id BLOB PRIMARY KEY,
    flow TEXT NOT NULL,
    version TEXT NOT NULL,
    status INTEGER NOT NULL,
    created INTEGER NOT NULL,
    ended INTEGER,
    key TEXT
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX runs_by_flow ON runs (flow, status, id);
CREATE UNIQUE INDEX runs_by_key ON runs (flow, key) WHERE key IS NOT NULL;

-- The runs that can go on, failed ones among them. `due` is -1 while one is claimed.
CREATE TABLE live (
    run BLOB PRIMARY KEY,
    sequence INTEGER NOT NULL,
    due INTEGER,
    kept_signals INTEGER NOT NULL,
    state BLOB NOT NULL
) STRICT;
CREATE INDEX live_by_due ON live (due) WHERE due IS NOT NULL;

CREATE TABLE pieces (
    run BLOB NOT NULL,
    part INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (run, part, offset)
) STRICT;

CREATE TABLE documents (
    run BLOB NOT NULL,
    kind INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (run, kind)
) STRICT;

CREATE TABLE history (
    run BLOB NOT NULL,
    end INTEGER NOT NULL,
    start INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (run, end)
) STRICT;

-- A letter with no run waits for a subscription to one of its addresses. `starts` is 0 if it cannot start a
-- run, 1 while a run holds one of its keys, and 2 for a stray.
CREATE TABLE letters (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    run BLOB,
    subscription INTEGER,
    signal TEXT,
    sent INTEGER NOT NULL,
    expires INTEGER,
    starts INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX letters_by_run ON letters (run) WHERE run IS NOT NULL;
CREATE INDEX letters_waiting ON letters (starts) WHERE run IS NULL;

CREATE TABLE addresses (
    key TEXT NOT NULL,
    signal TEXT NOT NULL,
    letter INTEGER NOT NULL,
    PRIMARY KEY (key, signal, letter)
) STRICT, WITHOUT ROWID;
CREATE INDEX addresses_by_letter ON addresses (letter);
CREATE TRIGGER addresses_go_with_their_letter AFTER DELETE ON letters BEGIN
    DELETE FROM addresses WHERE letter = old.number;
END;

-- One with an empty signal only holds its key.
CREATE TABLE subscriptions (
    run BLOB NOT NULL,
    number INTEGER NOT NULL,
    signal TEXT NOT NULL,
    key TEXT NOT NULL,
    UNIQUE (run, number)
) STRICT;
CREATE INDEX subscriptions_by_key ON subscriptions (signal, key);

-- `standing` is 0 in the queue, 1 seated, and 2 for a run that has failed and may come back.
CREATE TABLE seats (
    run BLOB NOT NULL UNIQUE,
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    quota INTEGER NOT NULL,
    standing INTEGER NOT NULL
) STRICT;
CREATE INDEX seats_by_key ON seats (flow, key, standing);

CREATE TABLE entries (
    name TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;
