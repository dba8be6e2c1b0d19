// Package relay is a server at which the players of any game meet, and which carries their packets
// when they cannot reach each other. Package netplay is its client.
//
// It knows nothing of the game. It cannot read what the players send each other, but each gives it
// a copy of their own inputs, which serves spectators, players who rejoin, and its recordings.
package relay

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/backstep/backstep/netplay"
)

// Config sets up a relay. Only Key is required.
type Config struct {
	// Key is the relay's identity. Players pin it, so it must outlive restarts.
	Key    netplay.Key
	Limits Limits
	// Log gets a line for each match's start and end. Nil discards them.
	Log *slog.Logger
	// Rating, if set, gives the rating by which the queue pairs a player, on Elo's scale. It must not
	// block. Without it all players are equal.
	Rating func(publicKey [32]byte) float64
	// Record, if set, is given each match's replay, on a goroutine of its own so that it may be slow.
	// The id is 32 hex digits, chosen by the players. The result and checksums are their word too.
	Record func(matchID string, replay []byte)
}

// Limits bound what strangers can use. A zero field stands for its default. An address is an IPv4
// address or an IPv6 /64, and the defaults let a LAN party of 256 share one.
type Limits struct {
	// Clients bounds connections; by default 4,096.
	Clients int
	// ClientsPerAddress is 256 by default.
	ClientsPerAddress int
	// Rooms, those that the queue makes included, is 2,048 by default.
	Rooms int
	// Spectators is for each room; by default 256.
	Spectators int
	// HandshakesPerSecond counts handshake packets from each address; by default 40.
	HandshakesPerSecond int
	// EntriesPerSecond counts each address's tries at a room or the queue, and so its guesses at
	// codes; by default 2, after a first ClientsPerAddress.
	EntriesPerSecond int
	// PacketsPerSecond is for each client; by default 400. A match needs about 80.
	PacketsPerSecond int
	// MessagesPerSecond is for each client; by default 30. A match needs about 7.
	MessagesPerSecond int
}

// DefaultLimits returns what zero fields stand for.
func DefaultLimits() Limits {
	return Limits{
		Clients: 4096, ClientsPerAddress: 256, Rooms: 2048, Spectators: 256,
		HandshakesPerSecond: 40, EntriesPerSecond: 2, PacketsPerSecond: 400, MessagesPerSecond: 30,
	}
}

func (l *Limits) fields() []*int {
	return []*int{
		&l.Clients, &l.ClientsPerAddress, &l.Rooms, &l.Spectators,
		&l.HandshakesPerSecond, &l.EntriesPerSecond, &l.PacketsPerSecond, &l.MessagesPerSecond,
	}
}

func (l *Limits) complete() error {
	const highest = 1 << 20
	defaults := DefaultLimits()
	for i, field := range l.fields() {
		if *field = cmp.Or(*field, *defaults.fields()[i]); *field < 0 || *field > highest {
			return fmt.Errorf("relay: a limit of %d is outside 1 to %d", *field, highest)
		}
	}
	return nil
}

// Stats describe a relay. Later releases may add reasons to Dropped.
type Stats struct {
	Clients, Handshakes, Rooms, Matches, Queued int
	// Forwarded counts datagrams passed from one player to the other.
	Forwarded int64
	// Dropped counts datagrams thrown away, by reason. Every reason is always present.
	Dropped map[string]int64
	// RecordingsLost counts matches that never reached Config.Record: it was too slow, or the players'
	// data was unusable.
	RecordingsLost int64
}
