// Probe plays one match with no picture, natively or in a browser, so that a test sees the network and not
// the drawing. It prints each change of path, and at the end a JSON report of when each input was read and
// when each of the opponent's arrived.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

const (
	// pollTime is the shortest that a browser's timers keep to.
	pollTime = 4 * time.Millisecond
	// endInput ends the match. An interrupt presses it.
	endInput rollback.Input = 1 << 8
	// framesPerChange is how long any other input is held.
	framesPerChange = 7
)

type report struct {
	Checksum uint64
	// ReadAt and ArrivedAt are by frame, in microseconds on the machine's clock.
	ReadAt, ArrivedAt []int64
}

// world is a game in which every input changes every later state.
type world struct{ Mix uint64 }

func (w *world) step(tick *rollback.Tick) {
	w.Mix = (w.Mix ^ uint64(tick.Inputs[0]) ^ uint64(tick.Inputs[1])<<16 + 1) * 0x100000001b3
	if (tick.Inputs[0]|tick.Inputs[1])&endInput != 0 {
		tick.End(rollback.NoPlayer)
	}
}

func main() {
	address := flag.String("relay", "", "the relay's address")
	room := flag.String("room", "", "the room's code; one that starts with \"group\" is a group's")
	flag.Parse()
	if err := run(*address, *room); err != nil {
		fmt.Println("error:", err)
		os.Exit(1)
	}
}

func run(address, room string) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	relay, err := netplay.DialRelay(interrupted, address, netplay.Options{Game: "probe"}, netplay.RelayConfig{RelayOnly: true})
	if err != nil {
		return err
	}
	playIn := play
	if strings.HasPrefix(room, "group") {
		playIn = playInGroup
	}
	played, err := playIn(interrupted, relay, room)
	if err = errors.Join(err, relay.Close()); err != nil {
		return err
	}
	line, err := json.Marshal(played)
	fmt.Printf("report: %s\n", line)
	return err
}

func play(interrupted context.Context, relay *netplay.Relay, room string) (played report, err error) {
	if err := errors.Join(relay.Enter(interrupted, room), relay.Choose(nil, true)); err != nil {
		return played, err
	}
	conn, _, err := relay.Await(interrupted)
	if err != nil {
		return played, err
	}
	game, err := rollback.Flat(&world{}, (*world).step)
	if err != nil {
		return played, err
	}
	// With no delay and a wide window, a frame is confirmed as soon as the opponent's input for it arrives.
	match, err := conn.Play(interrupted, game, netplay.MatchConfig{Delay: 0, Window: rollback.MaxWindow})
	if err != nil {
		return played, err
	}
	read := func() rollback.Input {
		played.ReadAt = append(played.ReadAt, time.Now().UnixMicro())
		if interrupted.Err() != nil {
			return endInput
		}
		return rollback.Input(len(played.ReadAt)/framesPerChange) % endInput
	}
	for path := netplay.Path(""); !match.Done(); time.Sleep(min(pollTime, time.Until(match.Next()))) {
		match.Update(read)
		for len(played.ArrivedAt) < int(match.Confirmed()) {
			played.ArrivedAt = append(played.ArrivedAt, time.Now().UnixMicro())
			if len(played.ArrivedAt)%60 == 0 {
				fmt.Println("another second by", path)
			}
		}
		if now := conn.Stats().Path; now != path {
			path = now
			fmt.Println("path:", path)
		}
	}
	played.Checksum = match.Result().Checksum
	return played, match.Err()
}
