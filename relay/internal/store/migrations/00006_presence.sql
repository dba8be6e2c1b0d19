-- These rows last only while their player is connected, or their relay runs. A relay on its own writes none.
-- +goose Up

CREATE TABLE presence (
    player   BYTEA NOT NULL,
    relay    TEXT NOT NULL,
    created  BIGINT NOT NULL,
    name     TEXT NOT NULL,
    activity TEXT NOT NULL,
    PRIMARY KEY (player, relay)
);
CREATE INDEX presence_by_relay ON presence (relay);

-- A row says that player lists friend. With a code, it also invites them to that room.
CREATE TABLE friend_links (
    player     BYTEA NOT NULL,
    relay      TEXT NOT NULL,
    created    BIGINT NOT NULL,
    friend     BYTEA NOT NULL,
    code       TEXT NOT NULL,
    invited_ms BIGINT NOT NULL,
    PRIMARY KEY (player, relay, friend)
);
CREATE INDEX friend_links_by_friend ON friend_links (friend);

-- Each relay's numbers of players, and its public lounges.
CREATE TABLE overviews (
    relay   TEXT PRIMARY KEY,
    created BIGINT NOT NULL,
    data    BYTEA NOT NULL
);
