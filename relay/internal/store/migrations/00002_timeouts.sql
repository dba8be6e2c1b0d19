-- Relays of the release before keep working beside this, since it changes no table that they use.
-- +goose Up

-- Two rows mark a match as a forfeit by the clock, which a stronger verdict may replace. Each has one side's
-- standing from before the match, from which the stronger verdict is then rated.
CREATE TABLE timeouts (
    id         TEXT NOT NULL REFERENCES matches ON DELETE CASCADE,
    side       INTEGER NOT NULL,
    rating     DOUBLE PRECISION NOT NULL,
    deviation  DOUBLE PRECISION NOT NULL,
    volatility DOUBLE PRECISION NOT NULL,
    rated_at   BIGINT NOT NULL,
    tier       INTEGER NOT NULL,
    played     INTEGER NOT NULL,
    PRIMARY KEY (id, side)
);
