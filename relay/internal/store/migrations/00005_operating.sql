-- Relays of the releases before keep working beside this, since they name the columns that they use.
-- +goose Up

-- The one row says how far upkeep believes the clock. See clock.go.
CREATE TABLE clock (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    seen   BIGINT NOT NULL,
    ahead  BIGINT NOT NULL,
    steady BIGINT NOT NULL
);

-- The rounds that each side won. Both are 0 if that is not known.
ALTER TABLE matches ADD COLUMN rounds1 INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN rounds2 INTEGER NOT NULL DEFAULT 0;

-- Equal for relays with the same password, and empty for those with none.
ALTER TABLE relays ADD COLUMN password_id TEXT NOT NULL DEFAULT '';
