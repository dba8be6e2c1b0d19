package desync

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
)

func noise(size int, seed byte) []byte {
	state := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(state)
	return state
}

func TestAnyEditOfAStateComesAcrossWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		ours := noise(random.IntN(5000), 1)
		theirs := slices.Clone(ours)
		for range random.IntN(4) {
			at := random.IntN(len(theirs) + 1)
			theirs = slices.Replace(theirs, at, min(at+random.IntN(600), len(theirs)), noise(random.IntN(600), 2)...)
		}
		require.True(t, bytes.Equal(theirs, apply(changesFrom(describe(ours), theirs), ours)))
	}
}

func TestOnlyWhatDiffersInALargeStateIsSent(t *testing.T) {
	ours := noise(8<<20, 1)
	theirs := slices.Insert(slices.Clone(ours), 3<<20, 1, 2, 3)
	theirs[10]++
	changes := changesFrom(describe(ours), theirs)
	assert.Less(t, len(changes.Data), 20<<10)
	assert.True(t, bytes.Equal(theirs, apply(changes, ours)))
}

func TestAStateThatDiffersThroughoutGivesItsFirstDifferencesIfItHasOurSize(t *testing.T) {
	ours, theirs := noise(4<<20, 1), noise(4<<20+1, 2)
	assert.Nil(t, changesFrom(describe(ours), theirs))
	changes := changesFrom(describe(ours), theirs[:len(ours)])
	assert.True(t, bytes.HasPrefix(apply(changes, ours), theirs[:1<<20]))
	encoded, err := wire.Message{State: &wire.State{Changes: changes}}.Encode()
	require.NoError(t, err)
	assert.LessOrEqual(t, len(encoded), wire.MaxMessageBytes)
}

func TestChangesThatDoNotFitCauseNoPanic(t *testing.T) {
	ours := noise(1000, 1)
	assert.Nil(t, apply(&wire.Changes{Bytes: 2000, SharedEnd: 1001}, ours))
	assert.Nil(t, apply(&wire.Changes{Bytes: 10, SharedEnd: -1}, ours))
	assert.Len(t, apply(&wire.Changes{Bytes: 700, Differing: []byte{255, 255}, Data: []byte{1}}, ours), 700)
	assert.Equal(t, ours, changesFrom(&wire.Blocks{FromStart: []byte{1}}, ours).Data)
}
