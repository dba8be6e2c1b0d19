package spool

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

// group sets every field.
func group(number int) store.Group {
	m := match(number)
	return store.Group{
		ID: m.ID, Game: "arena", Rules: 2, Seats: 4, Relay: "west", Started: m.Started, Ended: m.Ended, Period: m.Period, Queued: true, Modded: true,
		Players: []store.GroupPlayer{{Seat: 1, Name: "Mika", Left: 600}, {Seat: 2, Key: [32]byte{2}, Name: "Tomás", Joined: 9, Place: 1, Score: 1<<62 + 1}},
		Verdict: store.Valid, Finished: true, Reason: "why", Winner: 2, Frames: 3600, Checksum: m.Checksum, Replay: m.Replay,
	}
}

func putGroup(t *testing.T, s *Spool, group store.Group) (name string) {
	t.Helper()
	spooled, _, err := s.PutGroup(group)
	require.NoError(t, err)
	return spooled.Name
}

func goldenGroup(tb testing.TB) []byte {
	tb.Helper()
	file, err := os.ReadFile("testdata/v1.group")
	require.NoError(tb, err)
	return file
}

func TestAGroupOfVersion1Opens(t *testing.T) {
	decoded, err := decodeGroup(goldenGroup(t))
	require.NoError(t, err)
	assert.Equal(t, group(1), decoded)
}

func TestEachEndOfAGroupIsKeptAndTheBestIsFound(t *testing.T) {
	s, _ := reopen(t, t.TempDir())
	finished, suspended := group(1), group(1)
	suspended.Finished, suspended.Ended = false, finished.Started
	last, first := putGroup(t, s, finished), putGroup(t, s, suspended)
	s, problems := reopen(t, s.dir)
	require.Empty(t, problems)
	waiting := s.WaitingGroups()
	require.Len(t, waiting, 2)
	assert.Equal(t, []string{first, last}, []string{waiting[0].Name, waiting[1].Name})
	best, _ := s.FindGroup(finished.ID)
	assert.True(t, best.Finished)
	assert.Nil(t, best.Replay)

	require.NoError(t, s.RemoveGroup(first))
	whole, err := s.ReadGroup(last)
	require.NoError(t, err)
	assert.Equal(t, finished, whole)
	require.NoError(t, s.SetGroupAside(last))
	_, found := s.FindGroup(finished.ID)
	assert.False(t, found)
	assert.Zero(t, s.bytes)
}

func TestADamagedGroupIsSetAside(t *testing.T) {
	for complaint, file := range map[string][]byte{"first line": golden(t), "checksum": goldenGroup(t)[:99], "another match": goldenGroup(t)} {
		s, _ := reopen(t, t.TempDir())
		name := putGroup(t, s, group(2))
		require.NoError(t, os.WriteFile(s.path(name, groupSuffix), file, 0o600))
		s, problems := reopen(t, s.dir)
		require.Len(t, problems, 1)
		require.ErrorContains(t, problems[0], complaint)
		assert.FileExists(t, s.path(name, damagedSuffix))
	}
}

func TestGroupsCountTowardsTheSpoolsLimits(t *testing.T) {
	s, _ := reopen(t, t.TempDir())
	s.maxResults, s.maxBytes = 2, 100
	putGroup(t, s, group(1))
	whole, err := s.ReadGroup(putGroup(t, s, group(2)))
	require.NoError(t, err)
	assert.Nil(t, whole.Replay)
	_, err = s.Put(match(3))
	require.ErrorContains(t, err, "the spool is full")
}
