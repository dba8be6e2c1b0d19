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

func TestAPortLeadsOnlyWhereItWasLastSet(t *testing.T) {
	var port forward.Port[string]
	assert.Nil(t, port.Opponent())
	port.Set(forward.Route[string]{Opponent: new("bo")})
	assert.Equal(t, "bo", *port.Opponent())
	port.Set(forward.Route[string]{})
	assert.Nil(t, port.Opponent())
}

func TestLiveInputsReachTheOpponentAsTheLogHasThem(t *testing.T) {
	var port forward.Port[string]
	now := time.Unix(0, 0)
	log := inputlog.New(now)
	live := func(matchID string, inputs ...rollback.Input) (*string, []byte, bool) {
		return port.Live(now, wire.NewInputs(inputs, 0).AppendLive(nil, matchID))
	}
	_, _, ok := live("abcd", 1)
	assert.False(t, ok, "it is in no match")

	port.Set(forward.Route[string]{Log: log, MatchID: "abcd", Player: 1})
	to, _, ok := live("abcd", 5)
	assert.True(t, ok && to == nil, "the opponent is away")

	port.Set(forward.Route[string]{Opponent: new("bo"), Log: log, MatchID: "abcd", Player: 1})
	to, payload, _ := live("abcd", 9, 6)
	require.Equal(t, "bo", *to)
	passed, err := wire.ParseLive(payload, "abcd")
	require.NoError(t, err)
	assert.Equal(t, []rollback.Input{5, 6}, passed.Extend(nil))

	to, _, ok = live("abcd", 5, 6)
	assert.True(t, ok && to == nil, "nothing is new")
	_, _, ok = live("dcba", 5, 6, 7)
	assert.False(t, ok, "another match")
	assert.Zero(t, log.Snapshot()[0].Frames())
}
