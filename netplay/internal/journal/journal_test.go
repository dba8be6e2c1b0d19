package journal

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const matchID = "abababababababababababababababab"

// firstRelease is a journal as the first release wrote it, with the inputs 1 and 300.
const firstRelease = `{"version":1,"began":{"match":2,"id":"` + matchID + `"},"opening":"AQI=","frames":90}` + "\n\x01\xac\x02"

func TestTheBytesAreThoseOfTheFirstRelease(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	head := Head{Began: wire.Began{Match: 2, ID: matchID}, Opening: []byte{1, 2}, Frames: 90}
	w := Create(path, head, []rollback.Input{1})
	w.Add(300)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, firstRelease, string(data)) //nolint:testifylint // only its first line is JSON

	read, inputs, ok := Read(path, time.Now())
	require.True(t, ok)
	assert.Equal(t, head, read)
	assert.Equal(t, []rollback.Input{1, 300}, inputs)
	_, _, ok = Read(path, time.Now().Add(8*time.Hour))
	assert.False(t, ok, "no relay accepts a ticket that old")

	w.Remove()
	assert.NoFileExists(t, path)
}

func TestAJournalCutShortGivesOnlyWholeInputs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	for cut, want := range map[int][]rollback.Input{1: {1}, 3: nil, 20: nil} {
		require.NoError(t, os.WriteFile(path, []byte(firstRelease[:len(firstRelease)-cut]), 0o600))
		_, inputs, ok := Read(path, time.Now())
		assert.Equal(t, cut < 20, ok)
		assert.Equal(t, want, inputs)
	}
}

func TestAJournalThatCannotBeWrittenStopsNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "journal")
	w := Create(path, Head{}, nil)
	w.Add(1)
	w.Remove()
	assert.NoFileExists(t, path)
}

func TestAJournalIsKeptForSevenHoursOrFiveMinutesAfterLeaving(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	head := Head{Began: wire.Began{ID: matchID}}
	w := Create(path, head, nil)
	w.Keep(false)
	for age, want := range map[time.Duration]bool{6*time.Hour + 50*time.Minute: true, 7*time.Hour + 10*time.Minute: false} {
		_, _, ok := Read(path, time.Now().Add(age))
		assert.Equal(t, want, ok, age)
	}
	w = Create(path, head, nil)
	w.Keep(true)
	for age, want := range map[time.Duration]bool{time.Minute: true, 15 * time.Minute: false} {
		_, ok := ReadLeft(path, time.Now().Add(age))
		assert.Equal(t, want, ok, age)
	}
}
