package netplay_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// Tug is the whole game: each player pulls the rope by holding a button.
type Tug struct{ Rope int32 }

func (t *Tug) Step(tick *rollback.Tick) {
	if t.Rope += int32(tick.Inputs[0]&1) - int32(tick.Inputs[1]&1); t.Rope == 10 {
		tick.End(0)
	} else if t.Rope == -10 {
		tick.End(1)
	}
}

type connector func(ctx context.Context, address string, options netplay.Options) (*netplay.Conn, error)

// play is all of the integration. One player connects with netplay.Host, the other with netplay.Dial.
func play(ctx context.Context, connect connector, address string, pad func() rollback.Input) (rollback.Result, error) {
	game, err := rollback.Flat(&Tug{}, (*Tug).Step)
	if err != nil {
		return rollback.Result{}, err
	}
	conn, err := connect(ctx, address, netplay.Options{Game: "tug"})
	if err != nil {
		return rollback.Result{}, err
	}
	defer conn.Close() //nolint:errcheck // the match is over
	match, err := conn.Play(ctx, game, netplay.MatchConfig{Delay: 2, Window: 8})
	if err != nil {
		return rollback.Result{}, err
	}
	for ; !match.Done(); time.Sleep(time.Until(match.Next())) {
		match.Update(pad) // then draw the Tug
	}
	return match.Result(), match.Err()
}

// freeAddress finds a port for the example. A real host would pick its own.
func freeAddress() (string, error) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return socket.LocalAddr().String(), socket.Close()
}

// The smallest online game. Here both players are in one process.
func Example() {
	address, err := freeAddress()
	if err != nil {
		log.Fatal(err)
	}
	var guest sync.WaitGroup
	guest.Go(func() {
		if _, err := play(context.Background(), netplay.Dial, address, func() rollback.Input { return 0 }); err != nil {
			log.Fatal(err)
		}
	})
	result, err := play(context.Background(), netplay.Host, address, func() rollback.Input { return 1 })
	guest.Wait()
	fmt.Println("player", result.Winner, "wins after", result.Frames, "frames; error:", err)
	// Output: player 0 wins after 12 frames; error: <nil>
}
