package duel_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const worstDepth = 15

// BenchmarkRollback15 plays a minute between hard bots in a session that rolls back 15 frames in
// every Update. It times whole Updates: the load, 15 steps and saves, the new frame, a checksum and
// the effects. The worst frame is the one whose quickest time, over all the runs, is longest.
func BenchmarkRollback15(b *testing.B) {
	const frames = 3600
	recording, err := replay.Read(bytes.NewReader(record(b, [2]string{"ash", "wren"}, frames, hardBot)))
	require.NoError(b, err)
	// A bit that the fight ignores, flipped on every frame, makes every prediction wrong.
	remote := make([]rollback.Input, frames)
	for frame := range rollback.Frame(frames) {
		remote[frame] = recording.Input(frame, 1) | rollback.Input(frame&1)<<32
	}

	quickest := slices.Repeat([]time.Duration{time.Hour}, frames)
	for b.Loop() {
		d, err := duel.FromHeader(recording.Header)
		require.NoError(b, err)
		d.Effects = duel.NewEffects()
		session, err := rollback.NewSession(d.Game, rollback.Config{
			Seats: []rollback.Peer{rollback.Local, 1}, Window: worstDepth, Send: func(rollback.Peer, []byte) {},
		})
		require.NoError(b, err)
		read := func(rollback.Player) rollback.Input { return recording.Input(session.Frame(), 0) }
		for frame := range frames {
			start := time.Now()
			session.Supply(1, remote[:max(frame+1-worstDepth, 0)])
			session.Update(time.Unix(0, int64(frame)*int64(rollback.DefaultPeriod)), read)
			d.Effects.Flush(func(rollback.Frame, fight.Event) {}, nil)
			quickest[frame] = min(quickest[frame], time.Since(start))
		}
		require.InDelta(b, frames*worstDepth, session.Stats().RollbackFrames, 2*worstDepth*worstDepth)
		require.Greater(b, d.State.Hits(), 20)
	}
	slices.Sort(quickest)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(quickest[frames/2]), "ns/median-frame")
	b.ReportMetric(float64(quickest[frames-1]), "ns/worst-frame")
	b.ReportMetric(100*float64(quickest[frames-1])/float64(rollback.DefaultPeriod), "%-of-60Hz")
}
