package main

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/tools/internal/seat"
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

// place returns what enters the room or the queue.
func (f *relayFlags) place(config seat.Config) (func(context.Context, *netplay.Relay) error, error) {
	switch {
	case f.Queue:
		queue, err := f.queue(config)
		return func(ctx context.Context, relay *netplay.Relay) error { return relay.Queue(ctx, queue) }, err
	case f.MaxPing != 0 || len(f.Block) > 0:
		return nil, errors.New("--max-ping and --block go with --queue")
	case f.Room == "":
		return func(context.Context, *netplay.Relay) error {
			return errors.New("you have no match to rejoin at this relay; add --room CODE or --queue")
		}, nil
	}
	code := f.Room
	if err := netplay.CheckCode(code); err != nil {
		return nil, fmt.Errorf("--room: %w", err)
	} else if strings.EqualFold(strings.TrimSpace(code), "new") {
		code = ""
	}
	return func(ctx context.Context, relay *netplay.Relay) error { return relay.Enter(ctx, code) }, nil
}

func (f *relayFlags) queue(config seat.Config) (netplay.QueueConfig, error) {
	queue, err := config.Choice.Queue(config.Roster)
	if queue.MaxPing = f.MaxPing; f.MaxPing < 0 {
		return queue, errors.New("--max-ping: give a time such as 120ms")
	}
	for _, text := range f.Block {
		key, err := hex.DecodeString(strings.TrimSpace(text))
		if err != nil || len(key) != 32 {
			return queue, fmt.Errorf("--block: %q is not a player's key of 64 hex digits", text)
		}
		queue.Blocked = append(queue.Blocked, [32]byte(key))
	}
	return queue, err
}

// isURL reports whether a relay's address is left for netplay.DialRelay to check.
func isURL(address string) bool { return strings.Contains(address, "://") }

// pinnedDialer connects to a relay, which must have the key that it had on this profile's first use.
func pinnedDialer(dir profile.Dir, address string) (func(context.Context, netplay.Options, netplay.RelayConfig) (*netplay.Relay, error), error) {
	_, err := dir.RelayKey(address) // a damaged file is known before any window opens
	return func(ctx context.Context, options netplay.Options, config netplay.RelayConfig) (*netplay.Relay, error) {
		relay, err := online.Dial(ctx, dir, address, options, config)
		if errors.Is(err, netplay.ErrKeyChanged) {
			err = fmt.Errorf("%w. Someone may be posing as it; if its operator did change the key, delete its line in %s", err, dir.Relays())
		}
		return relay, err
	}, err
}
