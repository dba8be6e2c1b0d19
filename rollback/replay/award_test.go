package replay_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestAnAwardIsKeptApartFromTheSimulationsResult(t *testing.T) {
	left := rollback.Result{Outcome: rollback.OutcomeDisconnected, Winner: rollback.NoPlayer}
	record := func(award rollback.Player) []byte {
		var out bytes.Buffer
		writer, err := replay.NewWriter(&out, replay.Header{Game: "g", Players: []string{"a", "b"}})
		require.NoError(t, err)
		writer.Award(award)
		require.NoError(t, writer.Finish(left))
		return out.Bytes()
	}
	golden, err := os.ReadFile("testdata/v1-award.bsr")
	require.NoError(t, err)
	fresh := record(1)
	assert.Equal(t, chunks(golden)[2:], chunks(fresh)[2:], "the bytes of the award and the result never change")
	for _, file := range [][]byte{golden, fresh} {
		r := read(t, file)
		assert.Equal(t, left, r.Result)
		winner, awarded := r.Awarded()
		assert.True(t, awarded)
		assert.EqualValues(t, 1, winner)
	}

	for _, nobody := range []rollback.Player{rollback.NoPlayer, 2} {
		_, awarded := read(t, record(nobody)).Awarded()
		assert.False(t, awarded)
	}
}
