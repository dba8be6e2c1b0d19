// Package relay is a server at which the players of any game meet, and which carries their packets
// when they cannot reach each other. Package netplay is its client.
//
// It cannot read what the players send each other, but each gives it a copy of their own inputs. From
// those it records every match, serves spectators and players who rejoin, and, for a [Game] that is
// plugged into it, simulates the match and gives the verdict.
//
// # Inside
//
// This package only connects the parts in relay/internal, each of which has an overview. Package gate
// forwards packets, on the goroutines that read the sockets. One other goroutine owns the lobby and all
// behind it: sessions, rooms, the queue and the referees. Whatever waits for a disk or the database has a
// goroutine and a bounded queue of its own. A [Server]'s methods may be called from any goroutine.
package relay

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// Config sets up a relay. Only Key is required.
type Config struct {
	// Key is the relay's identity. Players pin it, so it must outlive restarts.
	Key    netplay.Key
	Limits Limits
	// Log gets a line for each match's start and end. Nil discards them. The relay never waits for it: up to
	// 1,024 lines queue, and any more are dropped and counted in Stats.
	Log *slog.Logger
	// Games are refereed. A match of any other is only recorded, and its result is the players' word.
	Games []Game

	// Archive, if set, keeps matches, ratings and bans, and gives the relay its web pages. Retention is
	// how long it keeps a match; 0 is for ever.
	Archive   *Archive
	Retention time.Duration
	// Spool, if set, is a folder of this relay's own, in which each result is written before its players hear
	// it, and stays until the Archive has it. The relay can then also start while its service's database is away.
	// Without one, results that wait for the Archive are lost when the process ends.
	Spool string
	// Address, if set, makes this one of several relays that share the Archive and the Key, and work as
	// one service. It is the host and port at which players reach this one. Region names it on web pages.
	Address, Region string
	// CheckAddress has the relay dial its own Address every few seconds, and report in Stats.Faults if that fails.
	CheckAddress bool

	// Password, if set, makes the relay private: games, web pages, the API and Play all need it. See
	// netplay.RelayConfig.Password. The relays of a service must all have the same.
	Password string
	// TrustedProxies are the reverse proxies whose X-Forwarded-For and X-Forwarded-Proto are believed. Limits
	// and bans then apply to each client's own address.
	TrustedProxies []netip.Prefix

	// Play, if set, serves /play/ with that prefix stripped: a game for browsers. A match's page links to
	// /play/#match=ID.
	Play http.Handler
	// NoWebRTC keeps browsers on their WebSockets. Otherwise they move to the UDP socket where they can reach it.
	NoWebRTC bool
	// Rating, if set, replaces the Archive's in pairing the queue. It is on Elo's scale, and must not block.
	Rating func(publicKey [32]byte) float64
	// Record, if set, is given each match's replay, on a goroutine that only Shutdown waits for. The id is 32
	// hex digits. A match that Shutdown cuts short is given as far as it got, and again by any relay that
	// finishes it. If 4,096 replays are waiting for it, it misses the next, which counts as a recording lost.
	Record func(matchID string, replay []byte)
}

func (c *Config) complete() error {
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	switch {
	case c.Key == (netplay.Key{}):
		return errors.New("relay: Config.Key is required")
	case slices.ContainsFunc(c.Games, func(game Game) bool { return game.Open == nil }):
		return errors.New("relay: a Game needs Open")
	case slices.ContainsFunc(c.Games, func(game Game) bool { return game.NewestRules != 0 && game.NewestRules < game.Rules }):
		return errors.New("relay: a Game's NewestRules is below its Rules")
	case c.Retention != 0 && c.Retention < minRetention:
		return fmt.Errorf("relay: a retention of %v is too short; give at least %v, or 0 to keep everything", c.Retention, minRetention)
	case c.Region != wire.CleanText(c.Region, wire.MaxNameRunes):
		return fmt.Errorf("relay: a region is at most %d characters, and none of them a control character", wire.MaxNameRunes)
	case c.Address != "" && c.Archive == nil:
		return errors.New("relay: Config.Address needs an Archive")
	case c.Spool != "" && c.Archive == nil:
		return errors.New("relay: Config.Spool needs an Archive")
	case c.Address != "":
		if err := netplay.CheckAddress(c.Address); err != nil {
			return err
		}
	}
	return c.Limits.complete()
}

// minRetention outlasts a match's ticket, with which its players could otherwise have it rated again.
const minRetention = 24 * time.Hour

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
	// PackBytes is the size of the largest pack that one player in a room can get from the other; by default
	// 8 MiB, and at most 64. If it is negative, none are passed on.
	PackBytes int
}

// DefaultLimits returns what zero fields stand for.
func DefaultLimits() Limits {
	return Limits{
		Clients: 4096, ClientsPerAddress: 256, Rooms: 2048, Spectators: 256,
		HandshakesPerSecond: 40, EntriesPerSecond: 2, PacketsPerSecond: 400, MessagesPerSecond: 30,
		PackBytes: 8 << 20,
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
	l.PackBytes = cmp.Or(l.PackBytes, defaults.PackBytes)
	if l.PackBytes > wire.MaxPackBytes {
		return fmt.Errorf("relay: a limit of %d bytes for a pack is above %d", l.PackBytes, wire.MaxPackBytes)
	}
	units := []string{
		"clients", "clients for each address", "rooms", "spectators",
		"handshake packets a second", "entries a second", "packets a second", "messages a second",
	}
	for i, field := range l.fields() {
		*field = cmp.Or(*field, *defaults.fields()[i])
		if *field < 0 || *field > highest {
			return fmt.Errorf("relay: a limit of %d %s is outside 1 to %d", *field, units[i], highest)
		}
	}
	return nil
}

// Stats describe a relay. Later releases may add reasons to Dropped, and kinds to Faults.
type Stats struct {
	Clients, Handshakes, Rooms, Matches, Queued int
	// Forwarded counts datagrams passed from one player to the other.
	Forwarded int64
	// Dropped counts datagrams thrown away, by reason. Every reason is always present.
	Dropped map[string]int64
	// Verdicts counts the matches that have ended, by kind. Every kind is always present.
	Verdicts map[string]int64
	// RecordingsLost counts matches whose replay or result could not be kept.
	RecordingsLost int64
	// ResultsLost counts those of them whose result is in neither the Archive nor the spool, or is unreadable there.
	ResultsLost int64
	// LogLinesDropped counts the lines that Config.Log was too slow for, or failed to write.
	LogLinesDropped int64
	// ArchiveErr is set while the database is away, full or slow. ArchiveWaiting counts the writes that
	// wait for it, and ArchiveFailures the tries that have failed.
	ArchiveErr      error
	ArchiveWaiting  int
	ArchiveFailures int64
	// Faults has what the relay has found wrong with its setting: "data" if its files have been deleted, "service" if
	// another relay has its Address or another Password, and "address" (see Config.CheckAddress). Each is always
	// present, and nil while all is well.
	Faults map[string]error
	// WrongPasswords counts guesses at the Password.
	WrongPasswords int64
	// WebConnectionsClosed counts the TCP connections that were closed or refused because of the Limits.
	WebConnectionsClosed int64
}

// name is the relay's in the archive. Pages show it, so it does not give the address away.
func (c *Config) name() string {
	if c.Address == "" {
		return c.Region
	}
	digest := sha256.Sum256(append(c.Key[:], c.Address...))
	return fmt.Sprintf("%s-%x", cmp.Or(c.Region, "relay"), digest[:4])
}
