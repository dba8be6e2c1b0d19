package replay_test

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestAnAwardIsKeptApartFromTheSimulationsResult(t *testing.T) {
	left := rollback.Result{Outcome: rollback.OutcomeDisconnected, Winner: rollback.NoPlayer}
	record := func(award rollback.Player) (file []byte, read *replay.Replay) {
		var out bytes.Buffer
		writer, err := replay.NewWriter(&out, replay.Header{Game: "g", Players: []string{"a", "b"}})
		require.NoError(t, err)
		writer.Award(award)
		require.NoError(t, writer.Finish(left))
		read, err = replay.Read(bytes.NewReader(out.Bytes()))
		require.NoError(t, err)
		return out.Bytes(), read
	}
	file, read := record(1)
	assert.Contains(t, hex.EncodeToString(file), "77010000", "a chunk w of one byte")
	assert.Equal(t, left, read.Result)
	winner, awarded := read.Awarded()
	assert.True(t, awarded)
	assert.EqualValues(t, 1, winner)

	for _, nobody := range []rollback.Player{rollback.NoPlayer, 2} {
		_, read = record(nobody)
		_, awarded = read.Awarded()
		assert.False(t, awarded)
	}
}
