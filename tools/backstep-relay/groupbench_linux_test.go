package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// BenchmarkGroups plays groups on two analog sticks through a relay that stores them. It lacks their game, so a
// referee's one step for each frame is to be added.
func BenchmarkGroups(b *testing.B) {
	for _, size := range []struct{ groups, players int }{{1, 8}, {20, 4}, {10, 8}, {5, 16}, {25, 8}} {
		b.Run(fmt.Sprintf("%dgroups-%dplayers", size.groups, size.players), func(b *testing.B) {
			for b.Loop() {
				measureGroups(b, size.groups, size.players)
			}
		})
	}
}

func measureGroups(b *testing.B, groups, players int) {
	b.Helper()
	const settleTime, steadyTime = 4 * time.Second, 20 * time.Second
	relay := serve(b, b.TempDir())
	idleBytes := relay.metric(b, "process_resident_memory_bytes")
	playing, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	stats := make([]netplay.GroupStats, groups*players)
	for index := range stats {
		conn, err := netplay.DialRelay(playing, relay.listen, netplay.Options{Game: "sticks"}, netplay.RelayConfig{})
		require.NoError(b, err)
		group, err := conn.JoinGroup(playing, fmt.Sprint("room", index/players), netplay.GroupConfig{Seats: players, Buttons: 0xff, Open: openSticks})
		require.NoError(b, err)
		running.Go(func() {
			for ; playing.Err() == nil; time.Sleep(time.Until(group.Next())) {
				group.Update(func(int) rollback.Input { return rollback.Input(rand.Uint32()) << 8 })
			}
			stats[index] = group.Stats()
			_ = conn.Close()
		})
	}
	time.Sleep(settleTime)
	before := relay.cpuTime()
	time.Sleep(steadyTime)
	used, grownBytes := relay.cpuTime()-before, relay.metric(b, "process_resident_memory_bytes")-idleBytes
	stop()
	running.Wait()
	inputs, late := 0, 0
	for _, player := range stats {
		require.Greater(b, player.Inputs, int(steadyTime/rollback.DefaultPeriod)*9/10)
		inputs, late = inputs+player.Inputs, late+player.LateInputs
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*used.Seconds()/steadyTime.Seconds()/float64(groups), "%core/group")
	b.ReportMetric(grownBytes/1000/float64(groups), "kB/group")
	b.ReportMetric(100*float64(late)/float64(inputs), "%late")
}

func openSticks(replay.Header) (rollback.Game, error) {
	return rollback.Flat(new(uint64), func(sum *uint64, tick *rollback.Tick) {
		for _, input := range tick.Inputs {
			*sum += uint64(input)
		}
	})
}
