-- +goose Up

CREATE TABLE tournaments (
    id       TEXT PRIMARY KEY,
    created  BIGINT NOT NULL,
    changed  BIGINT NOT NULL,
    -- True while it is open or running.
    active   BOOLEAN NOT NULL,
    -- Rises with each change, so that a relay can tell cheaply whether its copy is the latest.
    revision BIGINT NOT NULL,
    -- Both are JSON: its line in a list, which names no player, and all of it as package bracket encodes it.
    summary  TEXT NOT NULL,
    data     TEXT NOT NULL
);
CREATE INDEX tournaments_by_age ON tournaments (created, id);
CREATE INDEX tournaments_by_change ON tournaments (active, changed);
