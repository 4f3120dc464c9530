-- +goose Up
-- The PostgreSQL migration of the same name explains the tables.
CREATE TABLE rummage_runs (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    settings TEXT
);
CREATE TABLE rummage_workers (
    run    INTEGER NOT NULL,
    number INTEGER NOT NULL,
    token  INTEGER NOT NULL,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
CREATE TABLE rummage_packs (
    id   INTEGER NOT NULL UNIQUE,
    run  INTEGER NOT NULL,
    seq  INTEGER,
    data BLOB NOT NULL
);
CREATE UNIQUE INDEX rummage_log ON rummage_packs (run, seq) WHERE seq IS NOT NULL;
CREATE TABLE rummage_names (
    run  INTEGER NOT NULL,
    name TEXT NOT NULL,
    pack INTEGER NOT NULL,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;
CREATE TABLE rummage_leases (
    run     INTEGER NOT NULL,
    name    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    key     BLOB NOT NULL,
    owner   INTEGER NOT NULL,
    token   TEXT NOT NULL,
    expires INTEGER NOT NULL,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;
CREATE TABLE rummage_pace (
    run          INTEGER PRIMARY KEY,
    next_turn    INTEGER NOT NULL DEFAULT 0,
    paused_until INTEGER NOT NULL DEFAULT 0
);
