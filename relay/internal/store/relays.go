package store

import (
	"context"
	"errors"
	"strings"
	"time"
)

// Relay is one member of a service.
type Relay struct {
	Name, Address, Region string
	// Free is how many more rooms it can hold.
	Free     int
	Draining bool
	// Beat rises with each heartbeat. The store sets it.
	Beat int64
	// PasswordID is the same for relays with the same password.
	PasswordID string
}

// relayTables hold rows that are of no use without their relay.
func relayTables() []string {
	return []string{"rooms", "tickets", "notices", "presence", "friend_links", "overviews"}
}

const leased = `(SELECT name FROM relays WHERE expires > {now})`

// Heartbeat renews a relay's lease, and returns by name all the relays that hold one.
func (s *Store) Heartbeat(ctx context.Context, relay Relay, lease time.Duration) ([]Relay, error) {
	db := s.writer(ctx)
	err := db.exec(`INSERT INTO relays (name, address, region, free, draining, beat, expires, password_id) VALUES ($1, $2, $3, $4, $5, 1, {now} + $6, $7)
		ON CONFLICT (name) DO UPDATE SET address = excluded.address, region = excluded.region, free = excluded.free,
		draining = excluded.draining, beat = relays.beat + 1, expires = excluded.expires, missed = NULL, password_id = excluded.password_id`,
		relay.Name, relay.Address, relay.Region, relay.Free, relay.Draining, lease.Microseconds(), relay.PasswordID)
	if err != nil {
		return nil, err
	}
	return list(db, func(row scanner) (r Relay, err error) {
		err = row.Scan(&r.Name, &r.Address, &r.Region, &r.Free, &r.Draining, &r.Beat, &r.PasswordID)
		return r, err
	}, `SELECT name, address, region, free, draining, beat, password_id FROM relays WHERE expires > {now} ORDER BY name`)
}

// Retire ends a relay's lease, and drops its rooms and queue entries. Its matches stay live, for
// any relay to claim.
func (s *Store) Retire(ctx context.Context, name string) error {
	return s.transact(ctx, func(tx querier) error {
		for _, table := range relayTables() {
			if err := tx.exec(`DELETE FROM `+table+` WHERE relay = $1`, name); err != nil {
				return err
			}
		}
		return tx.exec(`UPDATE relays SET expires = 0 WHERE name = $1`, name)
	})
}

// ServiceKey returns the secret that the service's relays share: the first that was proposed.
func (s *Store) ServiceKey(ctx context.Context, proposed [32]byte) ([32]byte, error) {
	if err := s.writer(ctx).exec(`INSERT INTO service (id, secret) VALUES (1, $1) ON CONFLICT DO NOTHING`, proposed[:]); err != nil {
		return [32]byte{}, err
	}
	return s.StoredKey(ctx)
}

// StoredKey returns the service's secret, or ErrNotFound if none was ever proposed.
func (s *Store) StoredKey(ctx context.Context) ([32]byte, error) {
	return scanValue[keyColumn](s.reader(ctx).row(`SELECT secret FROM service`))
}

// ClaimRoom takes a room's code for a relay, if it is free or its owner's lease has ended. It
// returns the owner afterwards.
func (s *Store) ClaimRoom(ctx context.Context, code, relay string) (owner string, err error) {
	code = clean(code)
	err = s.transact(ctx, func(tx querier) error {
		// The update changes nothing, but locks the row, so that the lease is read after any rival's claim.
		owner, err = scanValue[string](tx.row(`INSERT INTO rooms (code, relay, created) VALUES ($1, $2, {now})
			ON CONFLICT (code) DO UPDATE SET relay = rooms.relay RETURNING relay`, code, relay))
		if err != nil || owner == relay {
			return err
		}
		taken, err := tx.change(`UPDATE rooms SET relay = $2, created = {now} WHERE code = $1 AND relay NOT IN `+leased, code, relay)
		if taken > 0 {
			owner = relay
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return owner, nil
}

// FindRoom returns a room's owner, or "" if there is none or its lease has ended.
func (s *Store) FindRoom(ctx context.Context, code string) (owner string, err error) {
	owner, err = scanValue[string](s.writer(ctx).row(`SELECT relay FROM rooms WHERE code = $1 AND relay IN `+leased, clean(code)))
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return owner, err
}

// GiveRoom hands a room on. If it is no longer from's, nothing happens.
func (s *Store) GiveRoom(ctx context.Context, code, from, to string) error {
	return s.writer(ctx).exec(`UPDATE rooms SET relay = $3 WHERE code = $1 AND relay = $2`, clean(code), from, to)
}

// ReleaseRoom frees a room's code. If it is no longer that relay's, nothing happens.
func (s *Store) ReleaseRoom(ctx context.Context, code, relay string) error {
	return s.writer(ctx).exec(`DELETE FROM rooms WHERE code = $1 AND relay = $2`, clean(code), relay)
}

// ClaimMatch takes a match for a relay, if it was abandoned, or its owner is draining or has no
// lease. It returns the owner afterwards, or ErrNotFound or ErrFinished.
func (s *Store) ClaimMatch(ctx context.Context, id, relay string) (owner string, err error) {
	id = clean(strings.ToLower(id))
	err = s.transact(ctx, func(tx querier) error {
		var finished bool
		if err := tx.row(`SELECT relay, finished FROM matches WHERE id = $1 {lock}`, id).Scan(&owner, &finished); err != nil {
			return err
		}
		if finished {
			return ErrFinished
		}
		taken, err := tx.change(`UPDATE matches SET relay = $2, `+markLive+` WHERE id = $1 AND (relay = $2 OR verdict <> 'live'
			OR relay NOT IN (SELECT name FROM relays WHERE expires > {now} AND NOT draining))`, id, relay)
		if taken > 0 {
			owner = relay
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return owner, nil
}
