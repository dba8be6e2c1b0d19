-- Relays of the releases before keep working beside this, since it changes no table that they use.
-- +goose Up

-- The log of what moderators and organisers have done. Player is 32 zeros for an act that is about no player.
CREATE TABLE acts (
    id      TEXT PRIMARY KEY,
    created BIGINT NOT NULL,
    source  TEXT NOT NULL,
    kind    TEXT NOT NULL,
    player  BYTEA NOT NULL,
    target  TEXT NOT NULL,
    detail  TEXT NOT NULL
);
CREATE INDEX acts_by_age ON acts (created, id);

-- What every relay must enforce, besides bans: kicks, mutes, given names and the announcement.
CREATE TABLE orders (
    player  BYTEA NOT NULL,
    kind    TEXT NOT NULL,
    text    TEXT NOT NULL,
    created BIGINT NOT NULL,
    -- 0 is never.
    expires BIGINT NOT NULL,
    PRIMARY KEY (player, kind)
);

-- The addresses that a player's ban covers too, for as long as it lasts.
CREATE TABLE address_bans (
    subject TEXT NOT NULL REFERENCES bans ON DELETE CASCADE,
    address TEXT NOT NULL,
    PRIMARY KEY (subject, address)
);

-- Each player's present or latest connection.
CREATE TABLE connections (
    player   BYTEA PRIMARY KEY,
    relay    TEXT NOT NULL,
    name     TEXT NOT NULL,
    game     TEXT NOT NULL,
    platform TEXT NOT NULL,
    address  TEXT NOT NULL,
    activity TEXT NOT NULL,
    room     TEXT NOT NULL,
    match_id TEXT NOT NULL,
    started  BIGINT NOT NULL,
    seen     BIGINT NOT NULL,
    online   BOOLEAN NOT NULL
);
CREATE INDEX connections_by_age ON connections (seen);

CREATE TABLE reports (
    id            TEXT PRIMARY KEY,
    created       BIGINT NOT NULL,
    reporter      BYTEA NOT NULL,
    reporter_name TEXT NOT NULL,
    player        BYTEA NOT NULL,
    player_name   TEXT NOT NULL,
    match_id      TEXT NOT NULL,
    text          TEXT NOT NULL,
    -- 0 while it is open.
    closed        BIGINT NOT NULL,
    note          TEXT NOT NULL
);
CREATE INDEX reports_by_age ON reports (created, id);
CREATE INDEX reports_by_reporter ON reports (reporter, created);

CREATE TABLE report_lines (
    id     TEXT NOT NULL REFERENCES reports ON DELETE CASCADE,
    number INTEGER NOT NULL,
    said   BIGINT NOT NULL,
    player BYTEA NOT NULL,
    name   TEXT NOT NULL,
    text   TEXT NOT NULL,
    PRIMARY KEY (id, number)
);

-- Both players' standings from before a match that counted, from which it can be rated again.
CREATE TABLE prior_standings (
    id          TEXT PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    -- When the match went into the standings, which may be long after it ended.
    counted     BIGINT NOT NULL,
    value1      DOUBLE PRECISION NOT NULL,
    deviation1  DOUBLE PRECISION NOT NULL,
    volatility1 DOUBLE PRECISION NOT NULL,
    rated_at1   BIGINT NOT NULL,
    conduct1    DOUBLE PRECISION NOT NULL,
    value2      DOUBLE PRECISION NOT NULL,
    deviation2  DOUBLE PRECISION NOT NULL,
    volatility2 DOUBLE PRECISION NOT NULL,
    rated_at2   BIGINT NOT NULL,
    conduct2    DOUBLE PRECISION NOT NULL
);

CREATE TABLE voided (
    id TEXT PRIMARY KEY REFERENCES matches ON DELETE CASCADE
);

-- The first season has no row until it ends.
CREATE TABLE seasons (
    number  INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    started BIGINT NOT NULL
);

-- The ladders as they stood when a season ended.
CREATE TABLE final_standings (
    season INTEGER NOT NULL REFERENCES seasons,
    game   TEXT NOT NULL,
    place  INTEGER NOT NULL,
    player BYTEA NOT NULL,
    name   TEXT NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    wins   INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    draws  INTEGER NOT NULL,
    PRIMARY KEY (season, game, place)
);
CREATE INDEX final_standings_by_player ON final_standings (player, season);

-- The SHA-256 of each key that was forgotten lately, so that a result which arrives late cannot bring it back.
CREATE TABLE forgotten (
    digest  BYTEA PRIMARY KEY,
    created BIGINT NOT NULL
);
