package main

import (
	"context"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// playInGroup is play for a group of two. Its report has only the checksum.
func playInGroup(interrupted context.Context, relay *netplay.Relay, room string) (played report, err error) {
	open := func(replay.Header) (rollback.Game, error) { return rollback.Flat(&world{}, (*world).step) }
	group, err := relay.JoinGroup(interrupted, room, netplay.GroupConfig{Open: open, Seats: 2})
	if err != nil {
		return played, err
	}
	read := func(int) rollback.Input {
		if interrupted.Err() != nil {
			return endInput
		}
		return rollback.Input(group.Frame()/framesPerChange) % endInput
	}
	for seconds := 0; !group.Done(); time.Sleep(max(pollTime, time.Until(group.Next()))) {
		group.Update(read)
		if stats := group.Stats(); (stats.Inputs-stats.LateInputs)/60 > seconds {
			seconds++
			fmt.Println("another second by", relay.Stats().Path)
		}
	}
	played.Checksum = group.Result().Checksum
	return played, group.Err()
}
