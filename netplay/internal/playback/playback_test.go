package playback

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const period = 10 * time.Millisecond

var start = time.Unix(0, 0)

func newGame(t *testing.T, passes map[rollback.Pass]int) rollback.Game {
	t.Helper()
	game, err := rollback.Flat(new(uint64), func(frames *uint64, tick *rollback.Tick) {
		*frames++
		passes[tick.Pass]++
	})
	require.NoError(t, err)
	return game
}

func always() bool { return true }

func feedOf(frames int) *relayclient.FeedStatus {
	inputs := make([]rollback.Input, frames)
	return &relayclient.FeedStatus{Inputs: [2][]rollback.Input{inputs, inputs}}
}

func TestPlayWaitsForHalfASecondOfInputsAndAgainWhenTheyRunOut(t *testing.T) {
	p, game := New(period), newGame(t, map[rollback.Pass]int{})
	p.Update(start, game, feedOf(49), always)
	assert.Equal(t, Buffering, p.Phase())
	p.Update(start, game, feedOf(50), always)
	p.Update(start.Add(10*period), game, feedOf(50), always)
	assert.Equal(t, rollback.Frame(11), p.Frame())
	p.Update(start.Add(60*period), game, feedOf(50), always)
	assert.Equal(t, rollback.Frame(50), p.Frame())
	assert.Equal(t, Buffering, p.Phase())
}

func TestALateSpectatorSkipsToHalfASecondBehind(t *testing.T) {
	passes := map[rollback.Pass]int{}
	New(period).Update(start, newGame(t, passes), feedOf(1000), always)
	assert.Equal(t, map[rollback.Pass]int{rollback.PassResimulated: 950, rollback.PassNew: 1}, passes)
}

func TestAMatchIsFinishedOnlyIfOurStateIsTheRelays(t *testing.T) {
	right := rollback.Checksum(binary.LittleEndian.AppendUint64(nil, 1))
	for checksum, want := range map[uint64]rollback.Outcome{right: rollback.OutcomeFinished, right + 1: rollback.OutcomeDesync} {
		p, feed := New(period), feedOf(1)
		feed.End = &wire.End{Outcome: rollback.OutcomeFinished, Frames: 1, Checksum: checksum}
		p.Update(start, newGame(t, map[rollback.Pass]int{}), feed, always)
		assert.Equal(t, Done, p.Phase())
		assert.Equal(t, want, p.Result().Outcome)
	}
}

// feedFrom has a snapshot after 1,000 frames, and 200 more.
func feedFrom(state []byte, checksum uint64) *relayclient.FeedStatus {
	feed := feedOf(1200)
	feed.Snapshot = &relayclient.Snapshot{Snapshot: wire.Snapshot{Frames: 1000, Checksum: checksum}, Delta: wire.Delta(make([]byte, 8), state)}
	return feed
}

func TestASpectatorGoesOnFromASnapshotAFewStepsAtATime(t *testing.T) {
	state, passes := binary.LittleEndian.AppendUint64(nil, 1000), map[rollback.Pass]int{}
	p, game, feed := New(period), newGame(t, passes), feedFrom(state, rollback.Checksum(state))
	var progress []float64
	for p.Phase() != Playing {
		until := passes[rollback.PassResimulated] + 20
		p.Update(start, game, feed, func() bool { return passes[rollback.PassResimulated] < until })
		if share, catchingUp := p.CatchingUp(); catchingUp {
			progress = append(progress, share)
		}
	}
	assert.Len(t, progress, 7)
	assert.IsIncreasing(t, progress)
	assert.Equal(t, 150, passes[rollback.PassResimulated])
	assert.EqualValues(t, p.Frame(), binary.LittleEndian.Uint64(game.Save(nil)))
}

func TestASnapshotThatDoesNotFitTheGameIsNeverLoaded(t *testing.T) {
	short, right := []byte{1}, make([]byte, 8)
	damaged := feedFrom(right, rollback.Checksum(right))
	damaged.Snapshot.Delta = []byte{255}
	for _, feed := range []*relayclient.FeedStatus{feedFrom(short, rollback.Checksum(short)), feedFrom(right, 1), damaged} {
		p := New(period)
		p.Update(start, newGame(t, map[rollback.Pass]int{}), feed, always)
		assert.Equal(t, Done, p.Phase())
		assert.ErrorContains(t, p.Err(), "snapshot does not fit")
	}
}
