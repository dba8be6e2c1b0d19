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
)

// relayFlags are those of play that have to do with a relay.
type relayFlags struct {
	Room      string        `placeholder:"CODE" xor:"place" help:"Meet in this room of the relay; the first to enter makes it, and is side 1. The code \"new\" has the relay make one up."`
	Queue     bool          `xor:"place" help:"Let the relay find an opponent."`
	RelayOnly bool          `help:"Never go direct, so that the opponent does not learn your address."`
	MaxPing   time.Duration `placeholder:"TIME" help:"In the queue, the longest round trip through the relay to accept."`
	Block     []string      `placeholder:"KEY" help:"In the queue, never meet these players: the opponent_key of a result."`
}

func (f *relayFlags) given() bool {
	return f.Room != "" || f.Queue || f.RelayOnly || f.MaxPing != 0 || len(f.Block) > 0
}

// configureRelay sets the mode and what goes with it. With neither --room nor --queue, there must be
// a match to rejoin.
func (f *relayFlags) configureRelay(config *online.Config) error {
	config.Relay = netplay.RelayConfig{RelayOnly: f.RelayOnly, Journal: config.Profile.Journal()}
	_, journalErr := os.Stat(config.Relay.Journal)
	var err error
	switch {
	case f.Queue:
		config.Mode = online.Queue
		config.QueueLimits, err = f.queueLimits()
	case f.Room == "" && journalErr != nil:
		err = errors.New("--relay needs --room CODE or --queue")
	case f.MaxPing != 0 || len(f.Block) > 0:
		err = errors.New("--max-ping and --block go with --queue")
	case f.Room == "":
		config.Mode = online.Rejoin
	case strings.EqualFold(strings.TrimSpace(f.Room), "new"):
		config.Mode = online.Room
	default:
		config.Mode = online.Room
		config.Code = f.Room
		err = checkRoomFlag(f.Room)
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

func checkRoomFlag(code string) error {
	if err := netplay.CheckCode(code); err != nil {
		return fmt.Errorf("--room: %w", err)
	}
	return nil
}

// checkPinnedKeys finds a damaged file of relays' keys before any window opens.
func checkPinnedKeys(config *online.Config) error {
	_, err := config.Profile.RelayKey(config.Address)
	return err
}

// isURL reports whether a relay's address is left for netplay.DialRelay to check.
func isURL(address string) bool { return strings.Contains(address, "://") }
