-- Relays of the releases before keep working beside this, since it changes no table that they use.
-- +goose Up

CREATE TABLE group_matches (
    id        TEXT PRIMARY KEY,
    game      TEXT NOT NULL,
    rules     BIGINT NOT NULL,
    seats     INTEGER NOT NULL,
    relay     TEXT NOT NULL,
    started   BIGINT NOT NULL,
    ended     BIGINT NOT NULL,
    period_ns BIGINT NOT NULL,
    queued    BOOLEAN NOT NULL,
    modded    BOOLEAN NOT NULL,
    verdict   TEXT NOT NULL,
    -- False until the match has been played to its end. Until then it can be resumed.
    finished  BOOLEAN NOT NULL,
    reason    TEXT NOT NULL,
    winner    INTEGER NOT NULL,
    frames    INTEGER NOT NULL,
    checksum  BIGINT NOT NULL,
    -- When a relay last said that it serves the match.
    seen      BIGINT NOT NULL
);
CREATE INDEX group_matches_by_start ON group_matches (started, id);
CREATE INDEX group_matches_live ON group_matches (started, id) WHERE verdict = 'live';

-- A row is one player's time in a seat.
CREATE TABLE group_players (
    id           TEXT NOT NULL REFERENCES group_matches ON DELETE CASCADE,
    number       INTEGER NOT NULL,
    seat         INTEGER NOT NULL,
    player       BYTEA NOT NULL,
    name         TEXT NOT NULL,
    joined_frame INTEGER NOT NULL,
    left_frame   INTEGER NOT NULL,
    place        INTEGER NOT NULL,
    score        BIGINT NOT NULL,
    -- The match's start, and whether this is the key's first row in the match. They let a player's page go by index.
    match_start  BIGINT NOT NULL,
    listed       BOOLEAN NOT NULL,
    PRIMARY KEY (id, number)
);
CREATE INDEX group_players_by_key ON group_players (player, match_start, id) WHERE listed;

-- A replay is head, then its content's data, then tail.
CREATE TABLE group_recordings (
    id      TEXT PRIMARY KEY REFERENCES group_matches ON DELETE CASCADE,
    content BYTEA REFERENCES contents,
    head    BYTEA,
    tail    BYTEA
);
CREATE INDEX group_recordings_by_content ON group_recordings (content);
