package rollback_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/rollback"
)

// Two sessions on a transport of your own: here a pair of slices, in virtual time. For a ready-made
// transport, see package netplay.
func Example() {
	type score struct{ Points [2]int32 }
	step := func(s *score, tick *rollback.Tick) {
		for player, input := range tick.Inputs {
			s.Points[player] += int32(input)
		}
	}

	const other rollback.Peer = 1
	var scores [2]score
	var sessions [2]*rollback.Session
	var inboxes [2][][]byte
	for side, seats := range [][]rollback.Peer{{rollback.Local, other}, {other, rollback.Local}} {
		game, _ := rollback.Flat(&scores[side], step)
		sessions[side], _ = rollback.NewSession(game, rollback.Config{
			Seats: seats, Delay: 2, Window: 8, Frames: 60,
			Send: func(_ rollback.Peer, packet []byte) { inboxes[1-side] = append(inboxes[1-side], slices.Clone(packet)) },
		})
	}

	pad := func(player rollback.Player) rollback.Input { return rollback.Input(player + 1) }
	for now := time.Unix(0, 0); !sessions[0].Done() || !sessions[1].Done(); now = now.Add(rollback.DefaultPeriod) {
		for side, session := range sessions {
			for _, packet := range inboxes[side] {
				_ = session.Receive(now, other, packet) // a bad packet is counted and dropped
			}
			inboxes[side] = nil
			session.Update(now, pad)
		}
	}
	fmt.Println(scores)
	// Output: [{[58 116]} {[58 116]}]
}
