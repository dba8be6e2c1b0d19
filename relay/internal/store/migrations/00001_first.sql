-- Both SQLite and PostgreSQL run this as it is. Times are microseconds since 1970.
-- +goose Up

CREATE TABLE matches (
    id         TEXT PRIMARY KEY,
    game       TEXT NOT NULL,
    rules      BIGINT NOT NULL,
    key1       BYTEA NOT NULL,
    name1      TEXT NOT NULL,
    character1 TEXT NOT NULL,
    key2       BYTEA NOT NULL,
    name2      TEXT NOT NULL,
    character2 TEXT NOT NULL,
    relay      TEXT NOT NULL,
    started    BIGINT NOT NULL,
    ended      BIGINT NOT NULL,
    period_ns  BIGINT NOT NULL,
    queued     BOOLEAN NOT NULL,
    modded     BOOLEAN NOT NULL,
    verdict    TEXT NOT NULL,
    winner     INTEGER NOT NULL,
    blame      INTEGER NOT NULL,
    reason     TEXT NOT NULL,
    frames     INTEGER NOT NULL,
    checksum   BIGINT NOT NULL,
    rated      BOOLEAN NOT NULL,
    rating1    DOUBLE PRECISION NOT NULL,
    rating2    DOUBLE PRECISION NOT NULL,
    change1    DOUBLE PRECISION NOT NULL,
    change2    DOUBLE PRECISION NOT NULL,
    -- False while the match is live or only abandoned, and so can still be given a result.
    finished   BOOLEAN NOT NULL,
    -- When a relay last said that it serves the match.
    seen       BIGINT NOT NULL
);
CREATE INDEX matches_by_start ON matches (started, id);
CREATE INDEX matches_live ON matches (started, id) WHERE verdict = 'live';
CREATE INDEX matches_by_key1 ON matches (key1, started, id);
CREATE INDEX matches_by_key2 ON matches (key2, started, id);

-- The gameplay data that many replays share.
CREATE TABLE contents (
    hash BYTEA PRIMARY KEY,
    data BYTEA
);

-- A replay is head, then its content's data, then tail.
CREATE TABLE recordings (
    id      TEXT PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    content BYTEA REFERENCES contents,
    health  BYTEA,
    head    BYTEA,
    tail    BYTEA
);
CREATE INDEX recordings_by_content ON recordings (content);

CREATE TABLE standings (
    player        BYTEA NOT NULL,
    game          TEXT NOT NULL,
    name          TEXT NOT NULL,
    rating        DOUBLE PRECISION NOT NULL,
    deviation     DOUBLE PRECISION NOT NULL,
    volatility    DOUBLE PRECISION NOT NULL,
    rated_at      BIGINT NOT NULL DEFAULT 0,
    -- 0 never rated, 1 provisional, 2 settled. The ladder sorts by it first.
    tier          INTEGER NOT NULL DEFAULT 0,
    settled_until BIGINT NOT NULL DEFAULT 0,
    wins          INTEGER NOT NULL DEFAULT 0,
    losses        INTEGER NOT NULL DEFAULT 0,
    draws         INTEGER NOT NULL DEFAULT 0,
    quits         INTEGER NOT NULL DEFAULT 0,
    desyncs       INTEGER NOT NULL DEFAULT 0,
    conduct       DOUBLE PRECISION NOT NULL DEFAULT 0,
    PRIMARY KEY (player, game)
);
CREATE INDEX standings_ladder ON standings (game, tier, rating, player);
CREATE INDEX standings_settled ON standings (settled_until) WHERE tier = 2;

-- The games that have had a rated match.
CREATE TABLE ladders (
    game TEXT PRIMARY KEY
);

-- Each rated match between two players puts forgotten_at off further.
CREATE TABLE rivalries (
    game         TEXT NOT NULL,
    low          BYTEA NOT NULL,
    high         BYTEA NOT NULL,
    forgotten_at BIGINT NOT NULL,
    PRIMARY KEY (game, low, high)
);
CREATE INDEX rivalries_by_age ON rivalries (forgotten_at);

CREATE TABLE bans (
    subject TEXT PRIMARY KEY,
    reason  TEXT NOT NULL,
    created BIGINT NOT NULL,
    -- 0 is never.
    expires BIGINT NOT NULL
);

-- The rest coordinates the relays of one service.

CREATE TABLE service (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    secret BYTEA NOT NULL
);

CREATE TABLE relays (
    name     TEXT PRIMARY KEY,
    address  TEXT NOT NULL,
    region   TEXT NOT NULL,
    free     BIGINT NOT NULL,
    draining BOOLEAN NOT NULL,
    beat     BIGINT NOT NULL,
    expires  BIGINT NOT NULL,
    -- When a sweep first found the lease ended.
    missed   BIGINT
);

CREATE TABLE rooms (
    code    TEXT PRIMARY KEY,
    relay   TEXT NOT NULL,
    created BIGINT NOT NULL
);
CREATE INDEX rooms_by_relay ON rooms (relay);

CREATE TABLE tickets (
    player  BYTEA PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    relay   TEXT NOT NULL,
    place   BIGINT NOT NULL,
    created BIGINT NOT NULL,
    data    BYTEA
);
CREATE INDEX tickets_by_place ON tickets (place);

CREATE TABLE notices (
    ticket  TEXT NOT NULL,
    relay   TEXT NOT NULL,
    side    INTEGER NOT NULL,
    created BIGINT NOT NULL,
    data    BYTEA
);
CREATE INDEX notices_by_relay ON notices (relay);
