package relay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

// A relay and two players who meet there. Each would then call Play on its connection.
func Example() {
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

	var players []*netplay.Relay
	for _, name := range []string{"Ada", "Bea"} {
		player, err := netplay.DialRelay(ctx, tcp.Addr().String(), netplay.Options{Game: "tug", Name: name}, netplay.RelayConfig{})
		if err != nil {
			panic(err)
		}
		defer player.Close() //nolint:errcheck // it is done with
		if err := player.Enter(ctx, "dojo"); err != nil {
			panic(err)
		}
		if err := player.Choose([]byte(name+"'s fighter"), true); err != nil {
			panic(err)
		}
		players = append(players, player)
	}
	conn, choices, err := players[0].Await(ctx)
	fmt.Printf("%s plays %s; error: %v\n", conn.Opponent().Name, choices[1], err)
	// Output: Bea plays Bea's fighter; error: <nil>
}
