package online

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
)

// Venue is where two players are between matches: a netplay.Relay, whose methods these are, or what
// Direct returns.
type Venue interface {
	Room() netplay.Room
	Choose(choice []byte, ready bool) error
	Say(text string) error
	Await(ctx context.Context) (*netplay.Conn, [2][]byte, error)
	Err() error
	Close() error
}

// Dial connects to a relay, which must have the key that it had when the profile first used it.
// The other relays of its service are remembered, to be tried when it does not answer.
func Dial(ctx context.Context, dir profile.Dir, address string, options netplay.Options, config netplay.RelayConfig) (relay *netplay.Relay, err error) {
	if config.Key, err = dir.RelayKey(address); err != nil {
		return nil, err
	}
	if config.Others, err = dir.OtherRelays(address); err != nil {
		return nil, err
	}
	if relay, err = netplay.DialRelay(ctx, address, options, config); err != nil {
		return nil, err
	}
	if others := relay.Others(); config.Key != relay.Key() || !slices.Equal(config.Others, others) {
		if err := dir.PinRelay(address, relay.Key(), others...); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot remember the relay's key: %w", err), relay.Close())
		}
	}
	return relay, nil
}

// DescribeWait says what a player who is ready is waiting for.
func DescribeWait(room netplay.Room) string {
	text := "Waiting for an opponent"
	switch {
	case room.Queued:
		text += " in the queue"
	case room.Seats[0].Taken && room.Seats[1].Taken:
		text = "Waiting for your opponent to be ready"
	case room.Code != "":
		text += " in room " + room.Code
	}
	if room.Notice != "" {
		text += ". " + room.Notice
	}
	return text
}
