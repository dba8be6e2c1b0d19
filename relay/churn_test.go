//go:build system

package relay_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/relay"
)

// This one needs no system package, only the time for 20,000 handshakes.
func TestSystemTenThousandSessionsLeaveNothingBehind(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		const batch = 250
		var heaps []uint64
		for round := range 10_000 / batch {
			w.players = nil
			for range batch {
				w.player(public)
			}
			each(w.players, func(p *player) {
				if assert.NoError(t, p.tryDial()) {
					assert.NoError(t, p.relay.Enter(t.Context(), fmt.Sprint(round, "x", p.address.As4()[3]/2)))
				}
				p.close()
			})
			if w.players = nil; round == 3 || round == 39 {
				time.Sleep(time.Minute)
				runtime.GC()
				runtime.GC()
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				heaps = append(heaps, memory.HeapAlloc)
			}
		}
		stats := w.server.Stats()
		assert.Zero(t, stats.Clients+stats.Handshakes+stats.Rooms)
		assert.Len(t, stats.Dropped, 8)
		t.Log("heap after 1,000 and 10,000 sessions:", heaps)
		assert.Less(t, heaps[1], heaps[0]+9000*100, "under 100 bytes a session")
	})
}
