package profile_test

import (
	"context"
	"fmt"
	"os"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/profile"
	"github.com/backstep/backstep/relay"
)

// A player connects to a relay, whose key is pinned from then on.
func Example() {
	ctx := context.Background()
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	server, err := relay.Start(relay.Config{Key: netplay.NewKey()}, udp, tcp)
	if err != nil {
		panic(err)
	}
	defer server.Shutdown(ctx) //nolint:errcheck // no match is left to cut short
	dir, err := os.MkdirTemp("", "tug")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only a temporary folder

	player, err := profile.Open("tug", dir) // a game would give "", or its --profile flag
	if err != nil {
		panic(err)
	}
	defer player.Close() //nolint:errcheck // the lock goes with the process
	lobby, err := player.Dial(ctx, tcp.Addr().String(), netplay.Options{Game: "tug"}, netplay.RelayConfig{})
	if err != nil {
		panic(err)
	}
	defer lobby.Close() //nolint:errcheck // it is done with

	_, crashed := lobby.Unfinished()
	pinned, err := player.Relays()
	fmt.Println("match to rejoin:", crashed, "pinned relays:", len(pinned), "error:", err)
	// Output: match to rejoin: false pinned relays: 1 error: <nil>
}

func ExampleParseAddress() {
	fmt.Println(profile.ParseAddress("“example.org”"))
	fmt.Println(profile.ParseAddress("https://example.org/play/#room=DOJO"))
	// Output:
	// example.org:7777  <nil>
	// wss://example.org DOJO <nil>
}
