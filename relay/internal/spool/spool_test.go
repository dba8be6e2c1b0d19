package spool

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

// match sets every field. A higher number ended earlier, so that the files' names are not in order.
func match(number int) store.Match {
	started := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	return store.Match{
		ID: fmt.Sprintf("%032x", number), Game: "duel", Rules: 2, Relay: "west", Period: time.Second / 60, Queued: true, Modded: true,
		Players: [2]store.Player{{Key: [32]byte{1}, Name: "Mika", Character: "ash"}, {Key: [32]byte{2}, Name: "Tomás", Character: "brick"}},
		Started: started, Ended: started.Add(time.Hour - time.Duration(number)*time.Second),
		Verdict: store.Forfeit, TimedOut: true, Winner: 1, Blame: 2, Reason: "why", Frames: 3600, Checksum: 1<<63 + 5,
		Health: [][2]uint8{{255, 255}, {90, 0}}, Replay: []byte("a replay"),
	}
}

func reopen(t *testing.T, dir string) (*Spool, []error) {
	t.Helper()
	s, problems, err := Open(dir)
	require.NoError(t, err)
	return s, problems
}

func put(t *testing.T, s *Spool, number int) (withReplay bool) {
	t.Helper()
	withReplay, err := s.Put(match(number))
	require.NoError(t, err)
	return withReplay
}

func golden(tb testing.TB) []byte {
	tb.Helper()
	file, err := os.ReadFile("testdata/v1.result")
	require.NoError(tb, err)
	return file
}

func TestVersion1Opens(t *testing.T) {
	decoded, err := decode(golden(t))
	require.NoError(t, err)
	assert.Equal(t, match(1), decoded)
}

func TestResultsComeBackWholeAndInOrderUntilTheyAreRemoved(t *testing.T) {
	s, _ := reopen(t, filepath.Join(t.TempDir(), "new"))
	for number := range 3 {
		put(t, s, number)
	}
	require.NoError(t, s.Remove(match(1).ID))
	s, problems := reopen(t, s.dir)
	assert.Empty(t, problems)
	waiting := s.Waiting()
	require.Len(t, waiting, 2)
	assert.Equal(t, []string{match(2).ID, match(0).ID}, []string{waiting[0].ID, waiting[1].ID})
	whole, err := s.Read(match(2).ID)
	require.NoError(t, err)
	assert.Equal(t, match(2), whole)
	_, found := s.Find(match(1).ID)
	assert.False(t, found)
}

func TestADamagedFileIsSetAsideAndANewerOneIsLeft(t *testing.T) {
	good := golden(t)
	for complaint, file := range map[string][]byte{
		"first line":    nil,
		"checksum":      good[:len(good)-1],
		"another match": good,
		"newer release": []byte("backstep-result 2 in another form"),
	} {
		s, _ := reopen(t, t.TempDir())
		put(t, s, 3)
		id := match(2).ID
		require.NoError(t, os.WriteFile(s.path(id, resultSuffix), file, 0o600))
		require.NoError(t, os.WriteFile(s.path(id, partialSuffix), file, 0o600))
		s, problems := reopen(t, s.dir)
		require.Len(t, problems, 1)
		require.ErrorContains(t, problems[0], complaint)
		assert.Len(t, s.Waiting(), 1)
		assert.NoFileExists(t, s.path(id, partialSuffix))
		if complaint == "newer release" {
			assert.FileExists(t, s.path(id, resultSuffix))
		} else {
			assert.FileExists(t, s.path(id, damagedSuffix))
		}
	}
}

func TestAFullSpoolDropsReplaysBeforeItRefusesResults(t *testing.T) {
	s, _ := reopen(t, t.TempDir())
	s.maxResults, s.maxBytes = 2, 100
	assert.Equal(t, []bool{true, false}, []bool{put(t, s, 1), put(t, s, 2)})
	_, err := s.Put(match(3))
	require.ErrorContains(t, err, "the spool is full")
	require.NoError(t, s.Remove(match(1).ID))
	require.NoError(t, s.SetAside(match(2).ID))
	assert.True(t, put(t, s, 3))
}

func FuzzWhatDecodesEncodesAgain(f *testing.F) {
	f.Add(golden(f))
	f.Add(bytes.ToUpper(golden(f)))
	f.Fuzz(func(t *testing.T, file []byte) {
		if decoded, err := decode(file); err == nil {
			_, err = encode(decoded)
			require.NoError(t, err)
		}
	})
}
