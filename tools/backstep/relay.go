package main

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// passwordFlag is in every command that dials a relay.
type passwordFlag struct {
	Password string `placeholder:"TEXT" help:"The password of a private relay. Your profile remembers it."`
}

// advise adds the flag's name to a private relay's refusal.
func (f passwordFlag) advise(err error) error {
	if errors.Is(err, netplay.ErrPassword) && f.Password == "" {
		return fmt.Errorf("%w; give it with --password", err)
	}
	return err
}

// relayFlags are those of play that have to do with a relay.
type relayFlags struct {
	Room       string        `placeholder:"CODE" xor:"place" help:"Meet in this room of the relay; the first to enter makes it, and is side 1. The code \"new\" has the relay make one up."`
	Queue      bool          `xor:"place" help:"Let the relay find an opponent."`
	Tournament string        `placeholder:"ID" xor:"place" help:"Enter the tournament with this id or page, and play until your place is certain."`
	RelayOnly  bool          `help:"Never go direct, so that the opponent does not learn your address."`
	MaxPing    time.Duration `placeholder:"TIME" help:"In the queue, the longest round trip through the relay to accept."`
	Block      []string      `placeholder:"KEY" help:"In the queue, never meet these players: the opponent_key of a result."`
	passwordFlag
}

func (f *relayFlags) given() bool {
	return f.Room != "" || f.Queue || f.Tournament != "" || f.RelayOnly || f.MaxPing != 0 || len(f.Block) > 0 || f.Password != ""
}

// configureRelay sets the mode and what goes with it. With neither a room nor --queue, there must be
// a match to rejoin. The config has the code of any invitation, which both flags override.
func (f *relayFlags) configureRelay(config *online.Config) error {
	config.Relay = netplay.RelayConfig{Password: f.Password, RelayOnly: f.RelayOnly, Journal: config.Profile.Journal()}
	_, journalErr := os.Stat(config.Relay.Journal)
	noRoom := f.Room == "" && config.Code == ""
	var err error
	switch {
	case f.Queue:
		config.Mode = online.Queue
		config.QueueLimits, err = f.queueLimits()
	case noRoom && f.Tournament == "" && journalErr != nil:
		err = errors.New("--relay needs --room CODE or --queue")
	case f.MaxPing != 0 || len(f.Block) > 0:
		err = errors.New("--max-ping and --block go with --queue")
	case f.Tournament != "":
		config.Mode = online.Tournament
		config.TournamentID, err = wire.ParseTournamentID(online.Plain(f.Tournament))
	case noRoom:
		config.Mode = online.Rejoin
	case strings.EqualFold(online.Plain(f.Room), "new"):
		config.Mode = online.Room
		config.Code = ""
	default:
		config.Mode = online.Room
		config.Code, err = roomCode(cmp.Or(f.Room, config.Code))
	}
	return cmp.Or(err, checkPinnedKeys(config))
}

func (f *relayFlags) queueLimits() (netplay.QueueConfig, error) {
	limits := netplay.QueueConfig{MaxPing: f.MaxPing}
	if f.MaxPing < 0 {
		return limits, errors.New("--max-ping: give a time such as 120ms")
	}
	for _, text := range f.Block {
		key, err := hex.DecodeString(strings.TrimSpace(text))
		if err != nil || len(key) != 32 {
			return limits, fmt.Errorf("--block: %q is not a player's key of 64 hex digits", text)
		}
		limits.Blocked = append(limits.Blocked, [32]byte(key))
	}
	return limits, nil
}

func roomCode(text string) (string, error) {
	place, err := online.ParseRoom(text)
	if err != nil {
		return "", fmt.Errorf("--room: %w", err)
	}
	if place.MatchID != "" {
		return "", errMatchLink
	}
	return place.Code, nil
}

// relayOrLink lets a link that is given as --room or --tournament stand for --relay too.
func relayOrLink(relay, room string) string {
	if relay == "" && online.IsLink(room) {
		return room
	}
	return relay
}

// checkPinnedKeys finds a damaged file of relays' keys before any window opens.
func checkPinnedKeys(config *online.Config) error {
	_, err := config.Profile.RelayKey(config.Address)
	return err
}
