-- +goose Up
-- Times are microseconds since 1970 by the database's clock.

-- head is the seq of the run's latest pack.
CREATE TABLE rummage_runs (
    id       BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    settings TEXT,
    head     BIGINT NOT NULL DEFAULT 0
);

-- token lets a process that lost its connection find the number it was given.
CREATE TABLE rummage_workers (
    run    BIGINT NOT NULL,
    number BIGINT NOT NULL,
    token  BIGINT NOT NULL,
    PRIMARY KEY (run, number)
);

-- A pack is records or blobs that were compressed together. Packs of records
-- have a seq, and in its order they are the log.
CREATE TABLE rummage_packs (
    id   BIGINT PRIMARY KEY,
    run  BIGINT NOT NULL,
    seq  BIGINT,
    data BYTEA NOT NULL
);
ALTER TABLE rummage_packs ALTER data SET STORAGE EXTERNAL;
CREATE UNIQUE INDEX rummage_log ON rummage_packs (run, seq) WHERE seq IS NOT NULL;

-- One row for each record and blob, which makes the first write win.
CREATE TABLE rummage_names (
    run  BIGINT NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    pack BIGINT NOT NULL,
    PRIMARY KEY (run, name)
);

-- owner is a process, and token one claim by it. A closed lease has an empty token.
CREATE TABLE rummage_leases (
    run     BIGINT NOT NULL,
    name    TEXT COLLATE "C" NOT NULL,
    kind    TEXT NOT NULL,
    key     BYTEA NOT NULL,
    owner   BIGINT NOT NULL,
    token   TEXT NOT NULL,
    expires BIGINT NOT NULL,
    PRIMARY KEY (run, name)
);

CREATE TABLE rummage_pace (
    run          BIGINT PRIMARY KEY,
    next_turn    BIGINT NOT NULL DEFAULT 0,
    paused_until BIGINT NOT NULL DEFAULT 0
);
