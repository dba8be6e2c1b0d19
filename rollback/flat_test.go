package rollback_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

type holder[T any] struct {
	Fighters [2]struct{ Speed T }
}

func flatten[S any](state *S) (rollback.Game, error) {
	return rollback.Flat(state, func(*S, *rollback.Tick) {})
}

func refusal[T any]() error {
	_, err := flatten(&holder[T]{})
	return err
}

func TestStateThatIsNotFlatIsRefusedByFieldName(t *testing.T) {
	for want, err := range map[string]error{
		"int: its size depends":    refusal[int](),
		"uintptr: its size":        refusal[uintptr](),
		"float32: floats round":    refusal[float32](),
		"*int8: a snapshot":        refusal[*int8](),
		"[]uint8: a snapshot":      refusal[[]byte](),
		"string: a snapshot":       refusal[string](),
		"map[bool]bool: a snapsho": refusal[map[bool]bool](),
		"error: a snapshot":        refusal[error](),
	} {
		assert.ErrorContains(t, err, ".Fighters[].Speed has type "+want)
	}
}

type padded struct {
	On    bool
	Items [2]struct {
		Big   int64
		_     uint16
		small int8
	}
}

func TestPaddingNeverReachesASnapshot(t *testing.T) {
	var state padded
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&state)), unsafe.Sizeof(state))
	for i := range memory {
		memory[i] = 0xEE
	}
	state.On = true
	state.Items[0].Big, state.Items[0].small = 0x0102, 3
	state.Items[1].Big, state.Items[1].small = 4, -1
	game, err := flatten(&state)
	require.NoError(t, err)
	snapshot := game.Save(nil)
	assert.Equal(t, []byte{1, 2, 1, 0, 0, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0xFF}, snapshot)

	want := state
	state = padded{}
	assert.Equal(t, []rollback.Difference{
		{"On", "true", "false"}, {"Items[0].Big", "258", "0"}, {"Items[0].small", "3", "0"},
		{"Items[1].Big", "4", "0"}, {"Items[1].small", "-1", "0"},
	}, rollback.Diff(game, snapshot, game.Save(nil)))
	game.Load(snapshot)
	assert.True(t, want == state) //nolint:testifylint // Equal would compare the blank field too
}

func TestSnapshotsOfUnknownShapeDifferByByteOffset(t *testing.T) {
	game, err := flatten(&padded{})
	require.NoError(t, err)
	assert.Equal(t, []rollback.Difference{{"length", "5", "6"}, {"bytes 1-2", "0x0102", "0x0909"}, {"byte 4", "0x04", "0x09"}},
		rollback.Diff(game, []byte{0, 1, 2, 3, 4}, []byte{0, 9, 9, 3, 9, 5}))
}

func TestFingerprintFollowsTheLayoutAlone(t *testing.T) {
	fingerprint := func(game rollback.Game, err error) uint64 {
		require.NoError(t, err)
		return rollback.Fingerprint(game)
	}
	type meters int16
	base := fingerprint(flatten(&holder[int16]{}))
	assert.Equal(t, rollback.Checksum([]byte("{Fighters [2]{Speed int16;};}")), base)
	assert.Equal(t, base, fingerprint(flatten(&holder[meters]{})))
	assert.NotEqual(t, base, fingerprint(flatten(&holder[uint16]{})))
}

func TestGameWithItsOwnSaveMayGiveAFingerprint(t *testing.T) {
	flat, err := flatten(&holder[int16]{})
	require.NoError(t, err)
	assert.Zero(t, rollback.Fingerprint(struct{ rollback.Game }{flat}))
	assert.Equal(t, uint64(7), rollback.Fingerprint(seventhFormat{flat}))
}

type seventhFormat struct{ rollback.Game }

func (seventhFormat) Fingerprint() uint64 { return 7 }
