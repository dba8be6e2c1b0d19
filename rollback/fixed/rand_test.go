package fixed_test

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

type table struct {
	Round int32
	Dice  fixed.Rand
}

func TestRandRoundTripsThroughTheStandardEncoders(t *testing.T) {
	want := table{Round: 3, Dice: fixed.NewRand(1<<63 + 12345)}
	var fromJSON, fromGob, fromBinary table
	var stream bytes.Buffer

	require.NoError(t, json.NewEncoder(&stream).Encode(want))
	require.NoError(t, json.NewDecoder(&stream).Decode(&fromJSON))
	stream.Reset()
	require.NoError(t, gob.NewEncoder(&stream).Encode(want))
	require.NoError(t, gob.NewDecoder(&stream).Decode(&fromGob))
	require.NoError(t, binary.Write(&stream, binary.LittleEndian, want))
	require.NoError(t, binary.Read(&stream, binary.LittleEndian, &fromBinary))

	assert.Equal(t, []table{want, want, want}, []table{fromJSON, fromGob, fromBinary})
}

func TestAStateWithARandKeepsItsReleasedSnapshotAndFingerprint(t *testing.T) {
	type released struct {
		Round int32
		Dice  struct{ state uint64 }
	}
	state := &table{Round: 3, Dice: fixed.NewRand(0x0807060504030201)}
	game, err := rollback.Flat(state, func(*table, *rollback.Tick) {})
	require.NoError(t, err)
	old, err := rollback.FlatAs[released](state, func(*table, *rollback.Tick) {})
	require.NoError(t, err)

	assert.Equal(t, []byte{3, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8}, game.Save(nil))
	assert.Equal(t, old.Save(nil), game.Save(nil))
	assert.Equal(t, rollback.Checksum([]byte("{Round int32;Dice {state uint64;};}")), rollback.Fingerprint(game))
}
