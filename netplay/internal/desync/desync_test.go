package desync

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

type state struct{ Health uint8 }

func newTracker(t *testing.T, posted *[]wire.Message) *Tracker {
	t.Helper()
	game, err := rollback.Flat(&state{}, func(*state, *rollback.Tick) {})
	require.NoError(t, err)
	return NewTracker(game, 1, 0, func(message wire.Message) { *posted = append(*posted, message) }, func() bool { return false })
}

// desynced is the session's report of a first desync, with the states after frames 10, 11 and so on.
func desynced(healths ...byte) []rollback.Event {
	desync := &rollback.Desync{Number: 1, First: 10, States: slices.Collect(slices.Chunk(healths, 1))}
	for _, state := range desync.States {
		desync.Checksums = append(desync.Checksums, rollback.Checksum(state))
	}
	return []rollback.Event{{Kind: rollback.Desynced, Desync: desync}}
}

func TestBothSidesFindTheSameFrameAndFieldWhoeverNoticesFirst(t *testing.T) {
	var fromA, fromB []wire.Message
	a, b := newTracker(t, &fromA), newTracker(t, &fromB)
	a.Update(0, desynced(9, 8, 7), nil)
	b.Update(0, nil, fromA)
	assert.False(t, b.Pending(), "the opponent's word alone is no desync")
	b.Update(0, desynced(9, 5, 4), nil)
	a.Update(0, nil, fromB)
	b.Update(0, nil, fromA[1:])
	for tracker, want := range map[*Tracker]string{a: "[Health: 8 != 5]", b: "[Health: 5 != 8]"} {
		finding, ok := tracker.Take(0, false)
		require.True(t, ok)
		assert.Equal(t, rollback.Frame(11), finding.Frame)
		assert.Equal(t, want, fmt.Sprint(finding.Differences))
		assert.False(t, tracker.Pending())
	}
}

func TestEvidenceIsWaitedForOnlySoLong(t *testing.T) {
	tracker := newTracker(t, new([]wire.Message))
	tracker.Update(0, desynced(9), nil)
	_, ok := tracker.Take(evidenceTime-1, false)
	assert.False(t, ok)
	finding, _ := tracker.Take(evidenceTime, false)
	assert.Equal(t, Finding{Number: 1, Frame: -1}, finding)
}

func TestEvidenceIsKeptOnlyForTheNextDesync(t *testing.T) {
	tracker := newTracker(t, new([]wire.Message))
	for number := range 100 {
		tracker.Update(0, nil, []wire.Message{{State: &wire.State{Desync: number}}})
	}
	assert.Len(t, tracker.open, 1)
}
