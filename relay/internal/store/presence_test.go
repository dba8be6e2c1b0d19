package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func presenceCrossesRelaysAndEndsWithThem(t *testing.T, source string) {
	s, ctx := opened(t, source), t.Context()
	for _, name := range []string{"a", "b"} {
		must(s.Heartbeat(ctx, Relay{Name: name}, time.Minute))(t)
		require.NoError(t, s.SetOverview(ctx, name, []byte(name)))
	}
	invitation := Invitation{"DOJO", 5}
	require.NoError(t, s.SetPresence(ctx, "b", []Presence{{Player: key(2)}}))
	require.NoError(t, s.SetPresence(ctx, "a", []Presence{
		{Player: key(1), Friends: map[[32]byte]Invitation{key(2): invitation, key(3): {}}},
		{Player: key(1), Name: "O'Neil", Activity: "room"},
		{Player: key(4), Friends: map[[32]byte]Invitation{key(2): {}}},
		{Player: key(4), Gone: true},
	}))
	assert.Equal(t, []FriendLink{{key(1), key(2), "O'Neil", "room", invitation}}, must(s.FriendLinks(ctx, "b"))(t))
	assert.Equal(t, [][]byte{[]byte("a")}, must(s.Overviews(ctx, "b"))(t))
	exported := must(s.reader(ctx).personalData(key(1)))(t)
	assert.Len(t, exported["presence"], 1)
	assert.Len(t, exported["friends"], 2)

	require.NoError(t, s.Retire(ctx, "a"))
	assert.Zero(t, rowsOf(t, s, "friend_links"))
	assert.Empty(t, must(s.Overviews(ctx, "b"))(t))
}
