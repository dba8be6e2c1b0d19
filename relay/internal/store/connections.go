package store

import (
	"context"
	"time"
)

const (
	// ConnectionRefresh is how often a relay must say that its players are still there.
	ConnectionRefresh = 30 * time.Second
	// connectedNow outlasts two refreshes. It leaves out the players of a relay that has died.
	connectedNow = `(online AND seen > {now} - 75000000)`
)

// Activity is what a connected player is doing.
type Activity string

// The activities.
const (
	Idle     Activity = "idle"
	Queued   Activity = "queued"
	Seated   Activity = "seated"
	Playing  Activity = "playing"
	Watching Activity = "watching"
)

// Connection is a player's present or latest connection to a relay.
type Connection struct {
	Player                        [32]byte
	Name, Game, Platform, Address string
	Activity                      Activity
	// Room and MatchID may be empty.
	Room, MatchID string
	Started       time.Time

	// The store sets these.
	Relay  string
	Seen   time.Time
	Online bool
}

// ConnectionChanges is what has happened at a relay since it last said.
type ConnectionChanges struct {
	Relay   string
	Changed []Connection
	Left    [][32]byte
	// Whole says that Changed has all who are connected, and Refresh that those not listed are still there.
	Whole, Refresh bool
}

// PutConnections brings a relay's connections up to date.
func (s *Store) PutConnections(ctx context.Context, changes ConnectionChanges) error {
	const offline = `UPDATE connections SET online = false, activity = 'idle', room = '', match_id = ''`
	relay := clean(changes.Relay)
	return s.transact(ctx, func(tx querier) error {
		err := tx.lockConnections()
		if err == nil && changes.Whole {
			err = tx.exec(offline+` WHERE relay = $1 AND online`, relay)
		} else if err == nil && changes.Refresh {
			err = tx.exec(`UPDATE connections SET seen = {now} WHERE relay = $1 AND online`, relay)
		}
		for _, player := range changes.Left {
			if err == nil {
				err = tx.exec(offline+`, seen = {now} WHERE player = $1 AND relay = $2`, player[:], relay)
			}
		}
		for _, connection := range changes.Changed {
			if err == nil {
				err = tx.putConnection(relay, connection)
			}
		}
		return err
	})
}

// lockConnections has the relays of a service write in turn, since two that exchange players would otherwise
// deadlock. It also waits for a player to be forgotten.
func (s querier) lockConnections() error {
	if !s.Shared() {
		return nil
	}
	return s.exec(`LOCK TABLE connections IN EXCLUSIVE MODE`)
}

func (s querier) putConnection(relay string, c Connection) error {
	digest := KeyDigest(c.Player)
	forgotten, err := scanValue[int](s.row(`SELECT count(*) FROM forgotten WHERE digest = $1 AND created >= $2`, digest[:], micros(c.Started)))
	if err != nil || forgotten > 0 {
		return err
	}
	return s.exec(`INSERT INTO connections (player, relay, name, game, platform, address, activity, room, match_id, started, seen, online)
		VALUES (`+parameters(1, 10)+`, {now}, true) ON CONFLICT (player) DO UPDATE
		SET (relay, name, game, platform, address, activity, room, match_id, started, seen, online) = (`+parameters(2, 9)+`, {now}, true)`,
		c.Player[:], relay, clean(c.Name), clean(c.Game), clean(c.Platform), c.Address, string(c.Activity), clean(c.Room), c.MatchID, micros(c.Started))
}

const connectionQuery = `SELECT player, relay, name, game, platform, address, activity, room, match_id, started, seen, ` + connectedNow + ` FROM connections`

func scanConnection(row scanner) (c Connection, err error) {
	err = row.Scan((*keyColumn)(&c.Player), &c.Relay, &c.Name, &c.Game, &c.Platform, &c.Address, &c.Activity, &c.Room, &c.MatchID,
		(*timeColumn)(&c.Started), (*timeColumn)(&c.Seen), &c.Online)
	return c, err
}

// Connections returns the players who are connected to any relay, room by room.
func (s *Store) Connections(ctx context.Context) ([]Connection, error) {
	return list(s.reader(ctx), scanConnection, connectionQuery+` WHERE `+connectedNow+` ORDER BY room, relay, activity, started, player`)
}

// Connection returns a player's latest, or ErrNotFound.
func (s *Store) Connection(ctx context.Context, player [32]byte) (Connection, error) {
	return s.reader(ctx).connection(player)
}

func (s querier) connection(player [32]byte) (Connection, error) {
	return scanConnection(s.row(connectionQuery+` WHERE player = $1`, player[:]))
}
