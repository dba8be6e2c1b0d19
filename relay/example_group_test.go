package relay_test

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Boat is the whole game: everyone rows by holding a button, and all win when it has gone far enough.
type Boat struct{ Strokes int32 }

func (b *Boat) Step(tick *rollback.Tick) {
	for seat, input := range tick.Inputs {
		if input != rollback.Absent {
			b.Strokes += int32(input & 1)
			tick.SetStanding(rollback.Player(seat), rollback.Standing{Place: 1})
		}
	}
	if b.Strokes >= 30 {
		tick.End(rollback.NoPlayer)
	}
}

// row is all of the integration.
func row(ctx context.Context, address string, pad func(local int) rollback.Input) (netplay.GroupResult, error) {
	conn, err := netplay.DialRelay(ctx, address, netplay.Options{Game: "boat"}, netplay.RelayConfig{})
	if err != nil {
		return netplay.GroupResult{}, err
	}
	defer conn.Close() //nolint:errcheck // the match is over
	var boat Boat
	group, err := conn.JoinGroup(ctx, "lake", netplay.GroupConfig{
		Seats: 4, MinPlayers: 3,
		Open: func(replay.Header) (rollback.Game, error) { return rollback.Flat(&boat, (*Boat).Step) },
	})
	if err != nil {
		return netplay.GroupResult{}, err
	}
	for ; !group.Done(); time.Sleep(time.Until(group.Next())) {
		group.Update(pad) // then draw the boat
	}
	return group.Result(), group.Err()
}

// The smallest group game. Here the relay and three players are in one process. Any relay will do, though only
// one that has the game referees it.
func Example_group() {
	ctx := context.Background()
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server, err := relay.Start(relay.Config{Key: netplay.NewKey()}, udp, tcp)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Shutdown(ctx) //nolint:errcheck // no match is left to cut short

	var crew sync.WaitGroup
	for range 3 {
		crew.Go(func() {
			result, err := row(ctx, tcp.Addr().String(), func(int) rollback.Input { return 1 })
			fmt.Println(result.Outcome, result.Standings, err)
		})
	}
	crew.Wait()
	// Output:
	// finished [{1 0} {1 0} {1 0} {0 0}] <nil>
	// finished [{1 0} {1 0} {1 0} {0 0}] <nil>
	// finished [{1 0} {1 0} {1 0} {0 0}] <nil>
}
