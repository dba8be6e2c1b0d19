package forward_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/forward"
	"github.com/backstep/backstep/relay/internal/inputlog"
	"github.com/backstep/backstep/rollback"
)

func TestOnlyASeatedClientHasAnOpponentAndLookingAllocatesNothing(t *testing.T) {
	var table forward.Table[*int]
	ann, bo := new(1), new(2)
	table.Set(ann, forward.Route[*int]{Opponent: bo})
	assert.Same(t, bo, table.Opponent(ann))
	assert.Nil(t, table.Opponent(bo))
	assert.Zero(t, testing.AllocsPerRun(10, func() { table.Opponent(ann) }))
	table.Remove(ann)
	assert.Nil(t, table.Opponent(ann))
}

func TestLiveInputsReachTheOpponentAsTheLogHasThem(t *testing.T) {
	var table forward.Table[string]
	now := time.Unix(0, 0)
	log := inputlog.New(now)
	live := func(from, matchID string, inputs ...rollback.Input) (string, []byte, bool) {
		return table.Live(now, from, wire.NewInputs(inputs, 0).AppendLive(nil, matchID))
	}
	table.Set("ann", forward.Route[string]{Opponent: "bo", Log: log, MatchID: "abcd", Player: 1})
	to, _, ok := live("ann", "abcd", 5)
	assert.True(t, ok && to == "", "the opponent is not in the match yet")

	table.Set("bo", forward.Route[string]{Opponent: "ann", Log: log, MatchID: "abcd"})
	to, payload, _ := live("ann", "abcd", 9, 6)
	require.Equal(t, "bo", to)
	passed, err := wire.ParseLive(payload, "abcd")
	require.NoError(t, err)
	assert.Equal(t, []rollback.Input{5, 6}, passed.Extend(nil))

	to, _, ok = live("ann", "abcd", 5, 6)
	assert.True(t, ok && to == "", "nothing is new")
	_, _, ok = live("ann", "dcba", 5, 6, 7)
	assert.False(t, ok, "another match")
	_, _, ok = live("cy", "abcd", 1)
	assert.False(t, ok, "a stranger")
	assert.Zero(t, log.Snapshot()[0].Frames())
}
