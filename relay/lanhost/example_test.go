package lanhost_test

import (
	"context"
	"fmt"
	"os"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/profile"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/lanhost"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func openTug(replay.Header) (relay.Simulation, error) {
	game, err := rollback.Flat(new(int32), func(rope *int32, tick *rollback.Tick) {
		*rope += int32(tick.Inputs[0]&1) - int32(tick.Inputs[1]&1)
	})
	return relay.Simulation{Game: game}, err
}

// A player hosts a relay, and enters a room on it.
func Example() {
	dir, err := os.MkdirTemp("", "tug")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only a temporary folder
	player, err := profile.Open("tug", dir)
	if err != nil {
		panic(err)
	}
	defer player.Close() //nolint:errcheck // the lock goes with the process

	// A game leaves Listen out, so that other machines can connect.
	host, err := lanhost.Start(lanhost.Config{Dir: player.Dir(), Game: relay.Game{Name: "tug", Open: openTug}, Listen: "127.0.0.1:0"})
	if err != nil {
		panic(err)
	}
	defer host.Close() //nolint:errcheck // the game is ending
	for _, address := range host.FriendAddresses() {
		fmt.Println("friends join", address)
	}

	ctx := context.Background()
	lobby, err := player.Dial(ctx, host.Address(), netplay.Options{Game: "tug"}, netplay.RelayConfig{Key: host.Key()})
	if err != nil {
		panic(err)
	}
	defer lobby.Close() //nolint:errcheck // it is done with
	fmt.Println("error:", lobby.Enter(ctx, "dojo"))
	// Output: error: <nil>
}
